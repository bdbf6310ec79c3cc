//! The Karpenter that a user installs from its chart, and what it checks on starting.

use axum::http::Method;
use serde_json::Value;

use super::Site;
use crate::azure::{Address, SUBSCRIPTION, group_id};
use crate::control_plane::api::ApiError;
use crate::json::Json;
use crate::simulators::environment::Environment;
use crate::simulators::object::{Object, variable};
use crate::simulators::{Cluster, Snapshot, bootstrap, workload_identity};

const TOKEN: &str = "KUBELET_BOOTSTRAP_TOKEN";

/// What it must be able to do in the node resource group, and the role that is meant to allow it.
const ROLES: [(Method, &str, &str); 3] = [
    (Method::PUT, "Microsoft.Compute/virtualMachines", "Virtual Machine Contributor"),
    (Method::PUT, "Microsoft.Network/networkInterfaces", "Network Contributor"),
    (Method::GET, "Microsoft.ManagedIdentity/userAssignedIdentities", "Managed Identity Operator"),
];

/// Where it will work, or why it exits.
type Start = Result<Site, String>;

/// None unless it is deployed and has started.
pub(in crate::simulators) async fn site(
    cluster: &Cluster,
    snapshot: &Snapshot,
) -> Result<Option<Site>, ApiError> {
    let deployed = snapshot.deployments.iter().any(|deployment| {
        container(&deployment["spec"]["template"]).is_some() && !deployment.is_terminating()
    });
    let runs = |pod: &&Value| container(pod).is_some() && pod.is("Ready") && !pod.is_terminating();
    match snapshot.pods.iter().find(runs).filter(|_| deployed) {
        Some(pod) => Ok(start(cluster, pod).await?.and_then(Result::ok)),
        None => Ok(None),
    }
}

/// None if the pod is not Karpenter's.
pub(in crate::simulators) async fn start(
    cluster: &Cluster,
    pod: &Value,
) -> Result<Option<Start>, ApiError> {
    let Some(container) = container(pod) else { return Ok(None) };
    let environment = Environment::read(&cluster.api, pod, container).await?;
    let tokens = bootstrap::tokens(&cluster.api).await?;
    let signed_in = workload_identity::sign_in(cluster, pod).await?;
    Ok(Some(environment.and_then(|environment| {
        let site = configure(cluster, &environment, &tokens)?;
        let principal =
            signed_in.map_err(|cause| format!("could not get an Azure token: {cause}"))?;
        check_roles(cluster, &principal, &site.resource_group_id)?;
        Ok(Site { principal: Some(principal), ..site })
    })))
}

/// The image has too common a name to go by alone.
fn container(pod: &Value) -> Option<&Value> {
    pod.container("controller").filter(|it| !variable(it, "KARPENTER_SERVICE").is_empty())
}

fn configure(cluster: &Cluster, environment: &Environment, tokens: &[String]) -> Start {
    let document = cluster.document();
    for name in ["CLUSTER_ENDPOINT", TOKEN, "SSH_PUBLIC_KEY", "VNET_SUBNET_ID"] {
        if environment.get(name).is_empty() {
            return Err(format!("{name} is required"));
        }
    }
    check_facts(cluster, &document, environment)?;
    let (endpoint, host) =
        (environment.get("CLUSTER_ENDPOINT"), document["properties"]["fqdn"].text());
    let by_name = endpoint.trim_end_matches(":443").strip_prefix("https://") == Some(host);
    if !by_name && endpoint != cluster.api.server() {
        return Err(format!("CLUSTER_ENDPOINT is '{endpoint}', which is not this cluster's"));
    }
    if !tokens.iter().any(|token| token == environment.get(TOKEN)) {
        return Err(format!("{TOKEN} is none of the cluster's bootstrap tokens"));
    }
    check_network(cluster, environment)?;
    let identities = environment.get("NODE_IDENTITIES").split(',').filter(|id| !id.is_empty());
    Ok(Site {
        principal: None,
        resource_group_id: group_id(environment.get("AZURE_NODE_RESOURCE_GROUP")),
        subnet_id: environment.get("VNET_SUBNET_ID").to_owned(),
        location: document["location"].text().to_owned(),
        cluster_name: document["name"].text().to_owned(),
        node_identities: identities.map(str::to_owned).collect(),
        cilium: document["properties"]["networkProfile"]["networkDataplane"] == "cilium",
        static_capacity: environment.get("FEATURE_GATES").contains("StaticCapacity=true"),
    })
}

/// The variables that restate the cluster's own settings.
fn check_facts(
    cluster: &Cluster,
    document: &Value,
    environment: &Environment,
) -> Result<(), String> {
    let (address, settings) = (Address::parse(&cluster.id), &document["properties"]);
    let network = |field: &str| settings["networkProfile"][field].text();
    let kubelet = &settings["identityProfile"]["kubeletidentity"];
    // The last of each row is what it assumes if the variable is absent, where it assumes anything.
    for (name, expected, default) in [
        ("CLUSTER_NAME", address.name.as_str(), Some("")),
        ("AZURE_SUBSCRIPTION_ID", SUBSCRIPTION, Some(environment.get("ARM_SUBSCRIPTION_ID"))),
        ("LOCATION", document["location"].text(), Some("")),
        ("AZURE_NODE_RESOURCE_GROUP", settings["nodeResourceGroup"].text(), Some("")),
        ("NETWORK_PLUGIN", network("networkPlugin"), Some("azure")),
        ("NETWORK_PLUGIN_MODE", network("networkPluginMode"), Some("overlay")),
        ("NETWORK_DATAPLANE", network("networkDataplane"), None),
        ("ARM_RESOURCE_GROUP", address.group.as_deref().unwrap_or_default(), None),
        ("KUBELET_IDENTITY_CLIENT_ID", kubelet["clientId"].text(), None),
    ] {
        // One that it can do without may as well be empty.
        let given = environment.find(name).filter(|text| !text.is_empty() || default.is_some());
        let actual = given.or(default).unwrap_or(expected);
        if !actual.replace(' ', "").eq_ignore_ascii_case(expected) {
            return Err(format!("{name} is '{actual}', but this cluster's is '{expected}'"));
        }
    }
    match network("networkPlugin") {
        "azure" | "none" => Ok(()),
        other => Err(format!("NETWORK_PLUGIN must be azure or none, not '{other}'")),
    }
}

fn check_network(cluster: &Cluster, environment: &Environment) -> Result<(), String> {
    let (azure, subnet) = (cluster.cloud.state(), environment.get("VNET_SUBNET_ID"));
    let network = subnet.rsplit_once("/subnets/").and_then(|(network, _)| azure.get(network));
    let Some(network) = network.filter(|_| azure.get(subnet).is_some()) else {
        return Err(format!("VNET_SUBNET_ID is '{subnet}', but there is no such subnet"));
    };
    match (environment.get("VNET_GUID"), network["properties"]["resourceGuid"].text()) {
        (given, real) if given.is_empty() || given == real => Ok(()),
        (given, real) => Err(format!("VNET_GUID is '{given}', but the network's is '{real}'")),
    }
}

fn check_roles(cluster: &Cluster, principal: &str, group: &str) -> Result<(), String> {
    for (method, kind, role) in ROLES {
        if !cluster.cloud.permits(principal, &method, &format!("{group}/providers/{kind}/any")) {
            return Err(format!("AuthorizationFailed: its identity needs {role} on '{group}'"));
        }
    }
    Ok(())
}
