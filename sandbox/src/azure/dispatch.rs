//! Resource Manager's gateway: the checks common to all types, then the table of handlers.

use axum::http::{Method, StatusCode};
use serde_json::json;

use super::address::group_id;
use super::aks::{clusters, pools, runtime};
use super::documents::{handlers as documents, registry};
use super::kind::{
    self, ASSIGNMENT, CLUSTER, CREDENTIAL, FEATURE, GROUP, IDENTITY, MACHINE, POOL, REGISTRY, ROLE,
};
use super::reply::{Fault, Outcome, Reply};
use super::{
    Call, SUBSCRIPTION, State, compute, groups, identities, operations, registration, roles,
    subscription, system_data, virtual_machines,
};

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
    let existed = state.get(&address.path).is_some();
    let mut outcome = handler(call, state);
    if let Ok(reply) = &mut outcome {
        system_data::stamp(call, state, existed, &mut reply.body);
    }
    if address.kind.starts_with(CLUSTER) { outcome.map_err(Fault::in_aks) } else { outcome }
}

fn handler(kind: &str, verb: &str) -> Option<Handler> {
    Some(match (kind, verb) {
        ("tenants", "LIST") => subscription::tenants,
        (kind::SUBSCRIPTION, "LIST") => subscription::list,
        (kind::SUBSCRIPTION, "GET") => subscription::get,
        ("subscriptions/locations", "LIST") => subscription::locations,
        ("subscriptions/providers", "LIST") => registration::providers,
        ("subscriptions/providers", "GET") => registration::provider,
        (FEATURE, "LIST") => registration::features,
        (FEATURE, "GET") => registration::feature,
        (kind::SKU, "LIST") => compute::skus,
        ("microsoft.compute/locations/usages", "LIST") => compute::usages,
        ("subscriptions/resources" | "subscriptions/resourcegroups/resources", "LIST") => {
            groups::contents
        }
        (_, "GET") if kind.ends_with("/locations/operations") => operations::status,
        (_, "GET") if kind.ends_with("/operationresults") => operations::result,

        (GROUP | IDENTITY | CREDENTIAL | POOL | MACHINE, "LIST") => list,
        (GROUP | IDENTITY | MACHINE, "GET") => get,
        (GROUP | IDENTITY | MACHINE, "PATCH") => patch_tags,
        (GROUP, "HEAD") => |_, _| Ok(Reply::empty(StatusCode::NO_CONTENT)),
        (GROUP, "PUT") => groups::put,
        (GROUP, "DELETE") => groups::delete,

        (CLUSTER, "LIST") => clusters::list,
        (CLUSTER, "GET") => clusters::get,
        (CLUSTER, "PUT") => clusters::put,
        (CLUSTER, "PATCH") => clusters::patch,
        (CLUSTER, "DELETE") => clusters::delete,
        (_, "LIST") if kind.ends_with("/availableagentpoolversions") => pools::versions,
        (POOL, "GET") => pools::get,
        (POOL, "PUT") => pools::put,
        (POOL, "DELETE") => pools::delete,

        (MACHINE, "PUT") => virtual_machines::put,
        (MACHINE, "DELETE") => virtual_machines::delete,

        (IDENTITY, "PUT") => identities::put,
        (IDENTITY, "DELETE") => identities::delete,
        (CREDENTIAL, "GET") => identities::get_credential,
        (CREDENTIAL, "PUT") => identities::put_credential,
        (CREDENTIAL, "DELETE") => identities::delete_credential,

        (kind::PERMISSION, "LIST") => roles::list_permissions,
        (ROLE, "LIST") => roles::list_definitions,
        (ROLE, "GET") => roles::get_definition,
        (ASSIGNMENT, "LIST") => roles::list_assignments,
        (ASSIGNMENT, "GET") => roles::get_assignment,
        (ASSIGNMENT, "PUT") => roles::put_assignment,
        (ASSIGNMENT, "DELETE") => roles::delete_assignment,

        (_, "POST") => action(kind)?,
        (CLUSTER | POOL | IDENTITY | CREDENTIAL | ROLE | ASSIGNMENT | FEATURE, _) => return None,
        _ if !is_provided(kind) => return None,
        (_, "LIST") => documents::list,
        (_, "GET") => documents::get,
        (_, "PUT") => documents::put,
        (_, "PATCH") => documents::patch,
        (_, "DELETE") => documents::delete,
        _ => return None,
    })
}

fn action(kind: &str) -> Option<Handler> {
    Some(match kind.rsplit_once('/')? {
        (CLUSTER, "listclusterusercredential") => runtime::user_credential,
        (CLUSTER, "listclusteradmincredential") => runtime::admin_credential,
        (REGISTRY, "listcredentials") => registry::list_credentials,
        (REGISTRY, "generatecredentials") => registry::generate_credentials,
        ("microsoft.containerregistry", "checknameavailability") => registry::check_name,
        (FEATURE, "register" | "unregister") => registration::change_feature,
        (owner, "register" | "unregister") if !owner.contains('/') => registration::change_provider,
        _ => return None,
    })
}

/// Whether the kind starts with something like a provider's namespace.
fn is_provided(kind: &str) -> bool {
    kind.split_once('/').is_some_and(|(namespace, _)| namespace.contains('.'))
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
    if writes && is_provided(&address.kind) {
        registration::check_registered(state, address.namespace())?;
    }
    let Some(name) = &address.group else {
        // Policies, locks and the like may belong to the subscription itself.
        let needs_group = writes && !address.kind.starts_with("microsoft.authorization/");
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
