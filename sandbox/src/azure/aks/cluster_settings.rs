//! The defaults that turn a request into a cluster's document.

use serde_json::{Value, json};
use uuid::Uuid;

use super::cluster_rules::host_prefix;
use super::{default_version, resolve_version};
use crate::azure::{Address, Fault, TENANT};
use crate::json::{Json, merge, merged, without_blanks};

/// Ignored in requests. Pools are stored as resources of their own.
const NOT_SETTABLE: [&str; 7] = [
    "agentPoolProfiles",
    "provisioningState",
    "powerState",
    "currentKubernetesVersion",
    "fqdn",
    "resourceUID",
    "maxAgentPools",
];

/// The cluster's `properties` after a PUT. What the request omits is kept.
pub(super) fn settle(
    address: &Address,
    location: &str,
    requested: &Value,
    before: Option<&Value>,
) -> Result<Value, Fault> {
    let mut requested = without_blanks(requested);
    for field in NOT_SETTABLE {
        requested.extract(field);
    }
    let mut after = before.cloned().unwrap_or_else(|| defaults(address, location));
    if before.is_none() && requested["networkProfile"]["networkPlugin"].is_null() {
        merge(&mut after, json!({"networkProfile": {"networkPluginMode": "overlay"}}));
    }
    // These are replaced whole, so that they can shrink. An add-on that is not named stays:
    // azurerm relies on that.
    for (addon, _) in requested["addonProfiles"].fields() {
        merge(&mut after, json!({"addonProfiles": {addon: null}}));
    }
    if requested["aadProfile"].is_object() {
        after.extract("aadProfile");
    }
    if requested["apiServerAccessProfile"].is_object() {
        merge(&mut after, json!({"apiServerAccessProfile": {"authorizedIPRanges": null}}));
    }
    if requested.is_object() {
        merge(&mut after, requested);
    }
    for derive in [network, access, autoscaler] {
        let patch = derive(&after, location);
        merge(&mut after, patch);
    }
    let (_, version) = resolve_version(&after["kubernetesVersion"])?;
    Ok(merged(after, json!({"currentKubernetesVersion": version})))
}

/// Known from the start, so that the API server can issue tokens before OIDC is turned on.
pub(super) fn issuer(properties: &Value, location: &str) -> String {
    let id = Uuid::try_parse(properties["resourceUID"].text()).unwrap_or_default();
    format!("https://{location}.oic.prod-aks.azure.com/{TENANT}/{id}/")
}

fn defaults(address: &Address, location: &str) -> Value {
    let group = address.group.as_deref().unwrap_or_default();
    json!({
        "resourceUID": Uuid::new_v4().simple().to_string(),
        "powerState": {"code": "Running"},
        "kubernetesVersion": default_version(),
        "nodeResourceGroup": format!("MC_{group}_{}_{location}", address.name),
        "servicePrincipalProfile": {"clientId": "msi"},
        "windowsProfile": {"adminUsername": "azureuser", "enableCSIProxy": true},
        "enableRBAC": true,
        "supportPlan": "KubernetesOfficial",
        "maxAgentPools": 100,
        "autoUpgradeProfile": {"nodeOSUpgradeChannel": "NodeImage"},
        "securityProfile": {},
        "oidcIssuerProfile": {"enabled": false},
        "nodeProvisioningProfile": {"mode": "Manual", "defaultNodePools": "Auto"},
        "workloadAutoScalerProfile": {},
        "metricsProfile": {"costAnalysis": {"enabled": false}},
        "storageProfile": {
            "diskCSIDriver": {"enabled": true},
            "fileCSIDriver": {"enabled": true},
            "snapshotController": {"enabled": true},
        },
        "networkProfile": {
            "networkPlugin": "azure",
            "networkPolicy": "none",
            "networkDataplane": "azure",
            "loadBalancerSku": "standard",
            "loadBalancerProfile": {"backendPoolType": "nodeIPConfiguration"},
            "serviceCidr": "10.0.0.0/16",
            "dnsServiceIP": "10.0.0.10",
            "outboundType": "loadBalancer",
            "ipFamilies": ["IPv4"],
        },
    })
}

// The functions below give the fields that follow from others, as patches.

fn network(properties: &Value, _: &str) -> Value {
    let network = &properties["networkProfile"];
    let overlay =
        network["networkPluginMode"] == "overlay" || network["networkPlugin"] == "kubenet";
    let pod_cidr = network["podCidr"].as_str().or(network["podCidrs"][0].as_str());
    let pod_cidr = pod_cidr.or(overlay.then_some("10.244.0.0/16"));
    // The plural holds a second range only on a dual-stack cluster.
    let plural = |field: &str, first: Option<&str>| match network[field].items() {
        [_, _, ..] => network[field].clone(),
        _ => json!(first.map(|cidr| [cidr])),
    };
    let balancer = &network["loadBalancerProfile"];
    let own_addresses =
        ["outboundIPs", "outboundIPPrefixes"].iter().any(|it| balancer[it].is_object());
    let managed = (network["outboundType"] == "loadBalancer" && !own_addresses)
        .then(|| json!({"count": balancer["managedOutboundIPs"]["count"].as_u64().unwrap_or(1)}));
    // AKS does not spell it as its own schema does.
    let pool_type = balancer["backendPoolType"].text().replace("NodeIPConf", "nodeIPConf");
    let cilium = network["networkDataplane"] == "cilium";
    json!({"networkProfile": {
        "networkPolicy": if cilium { "cilium" } else { network["networkPolicy"].text() },
        "serviceCidrs": plural("serviceCidrs", network["serviceCidr"].as_str()),
        "podCidr": pod_cidr,
        "podCidrs": plural("podCidrs", pod_cidr),
        "loadBalancerProfile": {"managedOutboundIPs": managed, "backendPoolType": pool_type},
    }})
}

/// The names are Azure's, but every kubeconfig points to loopback.
fn access(properties: &Value, location: &str) -> Value {
    let (access, entra) = (&properties["apiServerAccessProfile"], &properties["aadProfile"]);
    let private = access["enablePrivateCluster"] == true;
    let public = !private || access["enablePrivateClusterPublicFQDN"] != false;
    let host = format!("{}-{:.8}", host_prefix(properties), properties["resourceUID"].text());
    let oidc = properties["oidcIssuerProfile"]["enabled"] == true;
    let zone = access["privateDNSZone"].as_str().unwrap_or("system");
    let zone = if zone.starts_with('/') { zone.to_owned() } else { zone.to_lowercase() };
    let privacy = if private {
        json!({"privateDNSZone": zone, "enablePrivateClusterPublicFQDN": public})
    } else {
        access.clone()
    };
    json!({
        "apiServerAccessProfile": privacy,
        "fqdn": public.then(|| format!("{host}.hcp.{location}.azmk8s.io")),
        "privateFQDN": private.then(|| format!("{host}.privatelink.{location}.azmk8s.io")),
        "azurePortalFQDN": format!("{host}.portal.hcp.{location}.azmk8s.io"),
        "oidcIssuerProfile": {"issuerURL": oidc.then(|| issuer(properties, location))},
        "aadProfile": entra.is_object().then(|| {
            json!({"tenantID": entra["tenantID"].as_str().unwrap_or(TENANT)})
        }),
    })
}

/// Setting one of the autoscaler's options makes them all appear.
fn autoscaler(properties: &Value, _: &str) -> Value {
    let defaults = json!({
        "balance-similar-node-groups": "false",
        "daemonset-eviction-for-empty-nodes": false,
        "daemonset-eviction-for-occupied-nodes": true,
        "expander": "random",
        "ignore-daemonsets-utilization": false,
        "max-empty-bulk-delete": "10",
        "max-graceful-termination-sec": "600",
        "max-node-provision-time": "15m",
        "max-total-unready-percentage": "45",
        "new-pod-scale-up-delay": "0s",
        "ok-total-unready-count": "3",
        "scale-down-delay-after-add": "10m",
        "scale-down-delay-after-delete": "10s",
        "scale-down-delay-after-failure": "3m",
        "scale-down-unneeded-time": "10m",
        "scale-down-unready-time": "20m",
        "scale-down-utilization-threshold": "0.5",
        "scan-interval": "10s",
        "skip-nodes-with-local-storage": "false",
        "skip-nodes-with-system-pods": "true",
    });
    let chosen = properties.get("autoScalerProfile").cloned();
    json!({"autoScalerProfile": chosen.map(|chosen| merged(defaults, chosen))})
}
