//! Resource groups.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::address::group_id;
use super::aks::{clusters, runtime};
use super::reply::{Fault, Outcome, Reply};
use super::{Address, Call, Cloud, State, documents, kind, operations, subscription};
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
    let manager = call.body["managedBy"].as_str().or(group["managedBy"].as_str());
    let settings = json!({"tags": call.body["tags"], "managedBy": manager});
    let group = merged(group, settings);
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
        let shown = ["id", "name", "type", "location", "tags", "sku", "kind"];
        let fields = resource.fields().filter(|(name, _)| shown.contains(&name.as_str()));
        fields.map(|(name, value)| (name.clone(), value.clone())).collect()
    };
    let mut resources = state.tracked(&call.address.parent);
    let filter = call.parameter("$filter").unwrap_or_default();
    for clause in filter.split(" and ").filter(|clause| !clause.trim().is_empty()) {
        let passes = condition(clause).ok_or_else(|| {
            let message = format!("The sandbox cannot filter by \"{clause}\".");
            Fault::bad_request("InvalidFilterInQueryString", message)
        })?;
        resources.retain(|resource| passes(resource));
    }
    Ok(Reply::paged(call, resources.into_iter().map(summary).collect()))
}

/// Reads `<field> eq '<value>'`.
fn condition(clause: &str) -> Option<impl Fn(&Value) -> bool> {
    let (field, quoted) = clause.split_once(" eq ")?;
    let wanted = quoted.trim().strip_prefix('\'')?.strip_suffix('\'')?;
    let values: fn(&Value) -> Vec<String> = match field.trim().to_lowercase().as_str() {
        "resourcetype" => |it| vec![it["type"].text().to_owned()],
        "name" => |it| vec![it["name"].text().to_owned()],
        "location" => |it| vec![it["location"].text().to_owned()],
        "resourcegroup" => |it| Vec::from_iter(Address::parse(it["id"].text()).group),
        "tagname" => |it| it["tags"].fields().map(|(name, _)| name.clone()).collect(),
        "tagvalue" => |it| it["tags"].fields().map(|(_, value)| value.text().to_owned()).collect(),
        _ => return None,
    };
    Some(move |resource: &Value| values(resource).iter().any(|it| it.eq_ignore_ascii_case(wanted)))
}

pub(super) fn delete(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = call.address.path.clone();
    // A repeated DELETE joins the first, or it could remove a later group of this name.
    let ticket = match operations::running(state, &id) {
        Some(first) => first,
        None => {
            documents::check_unused(state, &id).map_err(|Fault { message, .. }| {
                Fault::conflict("ResourceGroupDeletionBlocked", message)
            })?;
            state.set_provisioning_state(&id, "Deleting");
            let work = empty(Arc::clone(call.cloud), id.clone());
            operations::begin(call, state, &call.address.path, work, move |state, ()| {
                state.remove(&id);
                Ok(())
            })
        }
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
        runtime::stop(&cloud, &id).await;
        clusters::forget(&mut cloud.state(), &id);
    }
}
