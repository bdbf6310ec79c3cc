//! Between Azure's cluster document and the one that the schema file's paths describe.

use hullform_model::Json;
use serde_json::json;

use super::maintenance;
use crate::document::{at, items, says};
use crate::id::ResourceId;

pub(super) const DEFAULT_POOL: &str = "defaultPool";
const POOLS: &str = "properties.agentPoolProfiles";
const NETWORK: &str = "properties.networkProfile";
/// Azure keeps these keys in whichever case the client that wrote them used.
const ADD_ON_KEYS: [&str; 9] = [
    "azureKeyvaultSecretsProvider",
    "azurepolicy",
    "httpApplicationRouting",
    "ingressApplicationGateway",
    "omsagent",
    "openServiceMesh",
    "HTTPApplicationRoutingZoneName",
    "logAnalyticsWorkspaceResourceID",
    "useAADAuth",
];

pub(super) fn system_pools(document: &Json) -> impl Iterator<Item = &Json> {
    items(at(POOLS).get(document)).filter(|pool| says(&pool["mode"], "System"))
}

/// The pool called `name`, or with no name the first system pool. Any other is somebody else's.
pub(super) fn default_pool<'a>(document: &'a Json, name: Option<&str>) -> Option<&'a Json> {
    match name {
        Some(name) => items(at(POOLS).get(document)).find(|pool| pool["name"] == name),
        None => system_pools(document).next(),
    }
}

/// What rules out auto-provisioning, of the things that a cluster's value does not show.
pub(super) fn against_auto_provisioning(document: &Json) -> Vec<String> {
    let of_pool = |pool: &Json| {
        let name = pool["name"].as_str().unwrap_or_default();
        let windows = says(&pool["osType"], "Windows").then_some("runs Windows");
        let pod_subnet = pool["podSubnetID"].is_string().then_some("has a pod subnet");
        windows.or(pod_subnet).map(|what| format!("pool `{name}` {what}"))
    };
    items(at(POOLS).get(document)).filter_map(of_pool).collect()
}

/// Adds the places that Azure does not have.
pub(super) fn expose(document: &mut Json, id: &ResourceId, pool_name: Option<&str>) {
    let pool = json!(default_pool(document, pool_name));
    let group =
        id.name_in("subscriptions").zip(document["properties"]["nodeResourceGroup"].as_str());
    let group = group.map(|(owner, name)| format!("/subscriptions/{owner}/resourceGroups/{name}"));

    *at(DEFAULT_POOL).entry(document) = pool;
    *at("nodeResourceGroupId").entry(document) = json!(group);
    respell_add_ons(document);
}

pub(super) fn for_create(document: &mut Json) {
    let pool = at(DEFAULT_POOL).remove(document);
    *at(POOLS).entry(document) = json!([pool]);
    at(maintenance::PLACE).remove(document);
}

/// Changes a cluster's own settings. Its pools stay as Azure just listed them.
pub(super) fn edit(document: &mut Json, overlay: impl FnOnce(&mut Json)) {
    let mut edited = document.clone();
    respell_add_ons(&mut edited);
    let before = edited.clone();
    overlay(&mut edited);
    at(DEFAULT_POOL).remove(&mut edited);
    at(maintenance::PLACE).remove(&mut edited);
    if at(NETWORK).get(&edited) != at(NETWORK).get(&before) {
        keep_one_way_out(at(NETWORK).entry(&mut edited));
    }
    if edited != before {
        *document = edited;
    }
}

/// AKS refuses a network that still describes its previous way out.
fn keep_one_way_out(network: &mut Json) {
    let mut has_own_addresses = false;
    for (place, list) in [("outboundIPs", "publicIPs"), ("outboundIPPrefixes", "publicIPPrefixes")]
    {
        let place = at(&format!("loadBalancerProfile.{place}"));
        if place.get(network)[list][0].is_null() {
            place.remove(network);
        } else {
            has_own_addresses = true;
        }
    }
    let way = network["outboundType"].clone();
    if has_own_addresses || way.is_string() && !says(&way, "loadBalancer") {
        at("loadBalancerProfile.managedOutboundIPs").remove(network);
        at("loadBalancerProfile.effectiveOutboundIPs").remove(network);
    }
    if !says(&way, "managedNATGateway") {
        at("natGatewayProfile").remove(network);
    }
}

fn respell_add_ons(document: &mut Json) {
    document.pointer_mut("/properties/addonProfiles").into_iter().for_each(respell_keys);
}

fn respell_keys(json: &mut Json) {
    let Json::Object(entries) = json else { return };
    let respell = |(key, mut value): (String, Json)| {
        respell_keys(&mut value);
        let known = ADD_ON_KEYS.into_iter().find(|known| known.eq_ignore_ascii_case(&key));
        (known.map_or(key, str::to_owned), value)
    };
    *entries = std::mem::take(entries).into_iter().map(respell).collect();
}
