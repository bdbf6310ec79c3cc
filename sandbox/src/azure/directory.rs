//! The two Microsoft Graph queries with which `az` turns an ID into a principal.

use serde_json::{Value, json};

use super::reply::{Outcome, Reply};
use super::{Call, OWNER_CLIENT, OWNER_PRINCIPAL, State, kind};
use crate::json::Json;

/// Finds those whose client ID the filter mentions.
pub(super) fn service_principals(call: &Call<'_>, state: &State) -> Outcome {
    let filter = call.parameter("$filter").unwrap_or_default().to_lowercase();
    Ok(matching(state, |principal| filter.contains(principal["appId"].text())))
}

pub(super) fn objects_by_id(call: &Call<'_>, state: &State) -> Outcome {
    Ok(matching(state, |principal| call.body["ids"].items().contains(&principal["id"])))
}

fn matching(state: &State, wanted: impl Fn(&Value) -> bool) -> Reply {
    let identities = state.list(kind::IDENTITY, "").into_iter().map(|identity| {
        let ids = &identity["properties"];
        entry(identity["name"].text(), ids["principalId"].text(), ids["clientId"].text())
    });
    let all = identities.chain([entry("owner", OWNER_PRINCIPAL, OWNER_CLIENT)]);
    Reply::ok(json!({"value": all.filter(wanted).collect::<Value>()}))
}

fn entry(name: &str, principal: &str, client: &str) -> Value {
    json!({
        "@odata.type": "#microsoft.graph.servicePrincipal",
        "id": principal,
        "appId": client,
        "displayName": name,
        "servicePrincipalNames": [client],
    })
}
