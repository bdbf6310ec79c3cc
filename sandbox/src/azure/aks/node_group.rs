//! What AKS makes in a cluster's node resource group, and the cluster's fields that point there.
//! A client sees those only if it reads the cluster again after the operation.

use serde_json::{Value, json};

use super::pools::pools_of;
use crate::azure::address::group_id;
use crate::azure::{Address, Fault, State, documents, identities, kind};
use crate::json::Json;

/// The add-ons that get an identity of their own, in lower case.
const WITH_IDENTITY: [&str; 5] = [
    "azurekeyvaultsecretsprovider",
    "azurepolicy",
    "httpapplicationrouting",
    "ingressapplicationgateway",
    "omsagent",
];

struct NodeGroup<'a> {
    state: &'a mut State,
    cluster: &'a Value,
}

/// Adds whatever the cluster's settings call for and is not there yet.
pub(super) fn furnish(state: &mut State, id: &str) -> Result<(), Fault> {
    let cluster = state.get(id).cloned().ok_or_else(|| Fault::no_resource(id))?;
    let brings_network =
        pools_of(state, id).iter().any(|pool| pool["properties"]["vnetSubnetID"].is_string());
    let (mut group, settings) = (NodeGroup { state, cluster: &cluster }, &cluster["properties"]);
    if !brings_network {
        group.network()?;
    }
    let name = cluster["name"].text();
    if settings["identityProfile"]["kubeletidentity"].is_null() {
        let kubelet = group.identity(&format!("{name}-agentpool"));
        group.record(json!({"identityProfile": {"kubeletidentity": kubelet}}));
    }
    for (addon, profile) in settings["addonProfiles"].fields() {
        let lower_case = addon.to_lowercase();
        let needed = profile["enabled"] == true && WITH_IDENTITY.contains(&lower_case.as_str());
        let identity = needed.then(|| group.identity(&format!("{lower_case}-{name}")));
        group.record(json!({"addonProfiles": {addon: {"identity": identity}}}));
    }
    if settings["ingressProfile"]["webAppRouting"]["enabled"] == true {
        let identity = group.identity(&format!("webapprouting-{name}"));
        group.record(json!({"ingressProfile": {"webAppRouting": {"identity": identity}}}));
    }
    if settings["networkProfile"]["outboundType"] == "loadBalancer" {
        let profile = json!({"effectiveOutboundIPs": group.outbound_addresses()?});
        group.record(json!({"networkProfile": {"loadBalancerProfile": profile}}));
    }
    Ok(())
}

/// The subnet of the cluster's first pool: its own, or else the one that AKS made.
pub(crate) fn node_subnet(state: &State, cluster: &str) -> Option<String> {
    let own =
        pools_of(state, cluster).into_iter().find_map(|it| it["properties"].get("vnetSubnetID"));
    let group = group_id(state.get(cluster)?["properties"]["nodeResourceGroup"].text());
    let made = state.list(kind::SUBNET, &group).into_iter().map(|subnet| &subnet["id"]);
    own.into_iter().chain(made).next().map(|id| id.text().to_owned())
}

impl NodeGroup<'_> {
    fn record(&mut self, properties: Value) {
        self.state.patch(self.cluster["id"].text(), json!({"properties": properties}));
    }

    fn network(&mut self) -> Result<(), Fault> {
        let suffix = format!("{:.8}", self.cluster["properties"]["resourceUID"].text());
        let guard = format!("networkSecurityGroups/aks-agentpool-{suffix}-nsg");
        let subnet = json!({
            "addressPrefix": "10.224.0.0/16",
            "networkSecurityGroup": self.provide(&guard, json!({}))?,
        });
        let network = json!({
            "addressSpace": {"addressPrefixes": ["10.224.0.0/12"]},
            "subnets": [{"name": "aks-subnet", "properties": subnet}],
        });
        self.provide(&format!("virtualNetworks/aks-vnet-{suffix}"), network).map(drop)
    }

    fn outbound_addresses(&mut self) -> Result<Vec<Value>, Fault> {
        let profile = &self.cluster["properties"]["networkProfile"]["loadBalancerProfile"];
        let Some(count) = profile["managedOutboundIPs"]["count"].as_u64() else {
            return Ok(profile["outboundIPs"]["publicIPs"].items().to_vec());
        };
        let address = |number| {
            let path = format!("publicIPAddresses/outbound-{number}");
            self.provide(&path, json!({"publicIPAllocationMethod": "Static"}))
        };
        (0..count).map(address).collect()
    }

    /// Returns a reference to the network resource.
    fn provide(&mut self, path: &str, properties: Value) -> Result<Value, Fault> {
        let id = self.id(&format!("Microsoft.Network/{path}"));
        if self.state.get(&id).is_none() {
            let body = json!({"location": self.cluster["location"], "properties": properties});
            documents::provide(self.state, &id, &body)?;
        }
        Ok(json!({"id": id}))
    }

    fn identity(&mut self, name: &str) -> Value {
        let id = self.id(&format!("Microsoft.ManagedIdentity/userAssignedIdentities/{name}"));
        let identity = self.state.get(&id).cloned().unwrap_or_else(|| {
            identities::create(self.state, &Address::parse(&id), self.cluster["location"].text())
        });
        let summary = json!({
            "resourceId": identity["id"],
            "clientId": identity["properties"]["clientId"],
            "objectId": identity["properties"]["principalId"],
        });
        self.state.put(identity);
        summary
    }

    fn id(&self, path: &str) -> String {
        let group = group_id(self.cluster["properties"]["nodeResourceGroup"].text());
        format!("{group}/providers/{path}")
    }
}
