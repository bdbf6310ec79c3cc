//! Between Azure's cluster document and the one that the schema file's paths describe.

use hullform_model::Json;
use hullform_schemas::JsonPath;
use serde_json::json;

use crate::id::ResourceId;

const DEFAULT_POOL: &str = "defaultPool";
const NODE_GROUP_ID: &str = "nodeResourceGroupId";
const IDENTITY_IDS: &str = "identity.ids";
const IDENTITIES: &str = "identity.userAssignedIdentities";
const POOLS: &str = "properties.agentPoolProfiles";

/// Adds the places that Azure does not have. The default pool is the one called `pool_name`,
/// or else the first system pool; any other pool is somebody else's business.
pub(super) fn expose(document: &mut Json, id: &ResourceId, pool_name: Option<&str>) {
    let pools = || at(POOLS).get(document).as_array().into_iter().flatten();
    let is_system = |pool: &&Json| {
        pool["mode"].as_str().is_some_and(|mode| mode.eq_ignore_ascii_case("System"))
    };
    let named = pool_name.and_then(|name| pools().find(|pool| pool["name"] == name));
    let pool = named.or_else(|| pools().find(is_system)).cloned();

    let group =
        id.name_in("subscriptions").zip(document["properties"]["nodeResourceGroup"].as_str());
    let group = group.map(|(owner, name)| format!("/subscriptions/{owner}/resourceGroups/{name}"));
    let identities = identity_ids(document);

    *at(DEFAULT_POOL).entry(document) = json!(pool);
    *at(NODE_GROUP_ID).entry(document) = json!(group);
    *at(IDENTITY_IDS).entry(document) = identities;
}

pub(super) fn for_create(document: &mut Json) {
    let pool = at(DEFAULT_POOL).remove(document);
    *at(POOLS).entry(document) = json!([pool]);
    restore_identities(document);
}

/// The pools stay as Azure just listed them: they change only through their own API.
pub(super) fn for_update(document: &mut Json) {
    at(DEFAULT_POOL).remove(document);
    at(NODE_GROUP_ID).remove(document);
    restore_identities(document);
}

fn identity_ids(document: &Json) -> Json {
    let identities = at(IDENTITIES).get(document).as_object().into_iter().flatten();
    identities.map(|(id, _)| id.as_str()).collect()
}

fn restore_identities(document: &mut Json) {
    let wanted = at(IDENTITY_IDS).remove(document).unwrap_or_else(|| json!([]));
    if wanted != identity_ids(document) {
        let ids = wanted.as_array().into_iter().flatten().filter_map(Json::as_str);
        let identities: Json = ids.map(|id| (id, json!({}))).collect();
        *at(IDENTITIES).entry(document) = if wanted == json!([]) { Json::Null } else { identities };
    }
}

fn at(path: &str) -> JsonPath {
    path.into()
}
