//! Resource groups.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::address::group_id;
use super::aks::clusters;
use super::reply::{Fault, Outcome, Reply};
use super::{Call, Cloud, State, kind, operations, subscription};
use crate::json::{Json, merged};

const DELETE_LATENCY: Duration = Duration::from_millis(300);

pub(super) fn put(call: &Call<'_>, state: &mut State) -> Outcome {
    let name = &call.address.name;
    let allowed = |c: char| c.is_alphanumeric() || "-_.()".contains(c);
    if name.chars().count() > 90 || name.ends_with('.') || !name.chars().all(allowed) {
        let message = format!(
            "'{name}' is no resource group name: use up to 90 letters, digits and -_.(), \
             and do not end with a full stop."
        );
        return Err(Fault::bad_request("InvalidResourceGroup", message));
    }
    let location = subscription::location(call, state)?;
    let existing = state.get(&call.address.path).cloned();
    let existed = existing.is_some();
    let mut group = existing.unwrap_or_else(|| document(name, &location));
    group.extract("tags");
    let group = merged(group, json!({"tags": call.body["tags"]}));
    state.put(group.clone());
    Ok(Reply::written(existed, group))
}

pub(super) fn document(name: &str, location: &str) -> Value {
    json!({
        "id": group_id(name),
        "name": name,
        "type": "Microsoft.Resources/resourceGroups",
        "location": location,
        "properties": {"provisioningState": "Succeeded"},
    })
}

/// Summaries of the resources in a group or in the subscription.
pub(super) fn contents(call: &Call<'_>, state: &mut State) -> Outcome {
    let summary = |resource: &Value| {
        let shown = ["id", "name", "type", "location", "tags"];
        let fields = resource.fields().filter(|(name, _)| shown.contains(&name.as_str()));
        fields.map(|(name, value)| (name.clone(), value.clone())).collect()
    };
    let resources = state.top_level(&call.address.parent);
    Ok(Reply::paged(call, resources.into_iter().map(summary).collect()))
}

pub(super) fn delete(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = call.address.path.clone();
    // A repeated DELETE only waits for the first, or it could remove a later group of this name.
    let first = !operations::is_busy(state, &id);
    state.set_provisioning_state(&id, "Deleting");
    let work = empty(Arc::clone(call.cloud), id.clone());
    let ticket = if first {
        operations::begin(call.cloud, state, &call.address.path, work, move |state, ()| {
            state.remove(&id);
            Ok(())
        })
    } else {
        let cloud = Arc::clone(call.cloud);
        let wait = async move { operations::idle(&cloud, &id).await };
        operations::begin(call.cloud, state, "", wait, |_, ()| Ok(()))
    };
    Ok(Reply::empty(StatusCode::ACCEPTED)
        .header("location", ticket.url(call.cloud, "operationresults"))
        .header("retry-after", "1"))
}

/// Deletes what has more to it than a document.
async fn empty(cloud: Arc<Cloud>, group: String) {
    tokio::time::sleep(DELETE_LATENCY).await;
    let id = |cluster: &Value| cluster["id"].text().to_owned();
    let ids: Vec<_> = cloud.state().list(kind::CLUSTER, &group).into_iter().map(id).collect();
    for id in ids {
        operations::idle(&cloud, &id).await;
        clusters::stop(&cloud, &id).await;
        clusters::forget(&mut cloud.state(), &id);
    }
}
