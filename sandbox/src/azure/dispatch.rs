//! Resource Manager's gateway: the checks common to all types, then the table of handlers.

use axum::http::{Method, StatusCode};
use serde_json::json;

use super::address::group_id;
use super::aks::{clusters, pools};
use super::kind::{self, ASSIGNMENT, CLUSTER, CREDENTIAL, GROUP, IDENTITY, POOL, ROLE};
use super::reply::{Fault, Outcome, Reply};
use super::{Call, SUBSCRIPTION, State, groups, identities, operations, roles, subscription};

type Handler = fn(&Call<'_>, &mut State) -> Outcome;

pub(super) fn dispatch(call: &Call<'_>, state: &mut State) -> Outcome {
    admit(call, state).map_err(Fault::at_gateway)?;
    let address = &call.address;
    let verb = match call.method.as_str() {
        "GET" if address.name.is_empty() => "LIST",
        "PUT" | "PATCH" | "DELETE" if address.name.is_empty() => "",
        method => method,
    };
    let Some(handler) = handler(&address.kind, verb) else {
        let message = format!("The sandbox does not emulate {} {}.", call.method, address.path);
        // Whatever cannot be created truly does not exist, and clients do probe for such things.
        let status = if verb == "GET" { StatusCode::NOT_FOUND } else { StatusCode::BAD_REQUEST };
        return Err(Fault::new(status, "InvalidResourceType", message).at_gateway());
    };
    let outcome = handler(call, state);
    if address.kind.starts_with(CLUSTER) { outcome.map_err(Fault::in_aks) } else { outcome }
}

fn handler(kind: &str, verb: &str) -> Option<Handler> {
    let action = |parent: &str| kind.strip_prefix(parent)?.strip_prefix('/');
    Some(match (kind, verb) {
        ("tenants", "LIST") => subscription::tenants,
        (kind::SUBSCRIPTION, "LIST") => subscription::list,
        (kind::SUBSCRIPTION, "GET") => subscription::get,
        ("subscriptions/providers", "LIST") => subscription::providers,
        ("subscriptions/providers", "GET") => subscription::provider,
        ("subscriptions/resources" | "subscriptions/resourcegroups/resources", "LIST") => {
            groups::contents
        }
        ("microsoft.containerservice/locations/operations", "GET") => operations::status,
        (
            "microsoft.containerservice/locations/operationresults"
            | "subscriptions/operationresults",
            "GET",
        ) => operations::result,

        (GROUP | IDENTITY | CREDENTIAL | POOL, "LIST") => list,
        (GROUP | IDENTITY, "GET") => get,
        (GROUP | IDENTITY, "PATCH") => patch_tags,
        (GROUP, "HEAD") => |_, _| Ok(Reply::empty(StatusCode::NO_CONTENT)),
        (GROUP, "PUT") => groups::put,
        (GROUP, "DELETE") => groups::delete,

        (CLUSTER, "LIST") => clusters::list,
        (CLUSTER, "GET") => clusters::get,
        (CLUSTER, "PUT") => clusters::put,
        (CLUSTER, "PATCH") => clusters::patch,
        (CLUSTER, "DELETE") => clusters::delete,
        (_, "POST") => match action(CLUSTER)? {
            "listclusterusercredential" => clusters::user_credential,
            "listclusteradmincredential" => clusters::admin_credential,
            _ => return None,
        },
        (POOL, "GET") => pools::get,
        (POOL, "PUT") => pools::put,
        (POOL, "DELETE") => pools::delete,

        (IDENTITY, "PUT") => identities::put,
        (IDENTITY, "DELETE") => identities::delete,
        (CREDENTIAL, "GET") => identities::get_credential,
        (CREDENTIAL, "PUT") => identities::put_credential,
        (CREDENTIAL, "DELETE") => identities::delete_credential,

        (ROLE, "LIST") => roles::list_definitions,
        (ROLE, "GET") => roles::get_definition,
        (ASSIGNMENT, "LIST") => roles::list_assignments,
        (ASSIGNMENT, "GET") => roles::get_assignment,
        (ASSIGNMENT, "PUT") => roles::put_assignment,
        (ASSIGNMENT, "DELETE") => roles::delete_assignment,
        _ => return None,
    })
}

/// Checks the subscription, the caller's roles, and that everything above the resource exists.
fn admit(call: &Call<'_>, state: &State) -> Result<(), Fault> {
    let address = &call.address;
    if let Some(other) =
        address.subscription.as_ref().filter(|id| id.to_lowercase() != SUBSCRIPTION)
    {
        let message =
            format!("There is no subscription '{other}'. The sandbox's is {SUBSCRIPTION}.");
        return Err(Fault::not_found("SubscriptionNotFound", message));
    }
    roles::authorize(call, state)?;
    let writes = matches!(call.method, Method::PUT | Method::PATCH);
    let Some(name) = &address.group else {
        let needs_group = writes && address.kind != ASSIGNMENT;
        let message = format!("'{}' is not in a resource group.", address.path);
        return if needs_group {
            Err(Fault::bad_request("InvalidResourceId", message))
        } else {
            Ok(())
        };
    };
    let group = group_id(name);
    match state.get(&group) {
        None if address.kind == GROUP && call.method == Method::PUT => return Ok(()),
        None => {
            let message = format!("There is no resource group '{name}'.");
            return Err(Fault::not_found("ResourceGroupNotFound", message));
        }
        Some(found) if writes && found["properties"]["provisioningState"] == "Deleting" => {
            let message = format!("The resource group '{name}' is being deleted.");
            return Err(Fault::conflict("ResourceGroupBeingDeleted", message));
        }
        Some(_) => {}
    }
    if address.kind != GROUP && state.get(&address.parent).is_none() {
        return Err(Fault::no_resource(&address.parent));
    }
    Ok(())
}

fn list(call: &Call<'_>, state: &mut State) -> Outcome {
    let found = state.list(&call.address.kind, &call.address.parent);
    Ok(Reply::paged(call, found.into_iter().cloned().collect()))
}

fn get(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = &call.address.path;
    state.get(id).cloned().map(Reply::ok).ok_or_else(|| Fault::no_resource(id))
}

fn patch_tags(call: &Call<'_>, state: &mut State) -> Outcome {
    if call.body["tags"].is_object() {
        state.patch(&call.address.path, json!({"tags": null}));
        state.patch(&call.address.path, json!({"tags": call.body["tags"]}));
    }
    get(call, state)
}
