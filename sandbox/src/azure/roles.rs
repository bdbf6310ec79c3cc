//! Role assignments, and what those permit.

use std::time::Duration;

use axum::http::{Method, StatusCode};
use serde_json::{Value, json};
use uuid::Uuid;

use super::address::is_within;
use super::built_in_roles::{ROLES, Role};
use super::reply::{Fault, Outcome, Reply};
use super::{Address, Call, OWNER_PRINCIPAL, State, kind};
use crate::json::{Json, now};

/// A principal younger than this is missed by its first lookups, as if still replicating.
const REPLICATION_WINDOW: Duration = Duration::from_secs(60);
const MISSED_LOOKUPS: u8 = 2;

pub(super) fn authorize(call: &Call<'_>, state: &State) -> Result<(), Fault> {
    let Call { principal, method, address, .. } = call;
    // Outside groups there is only metadata and operations to read.
    let public = method.is_safe()
        && address.group.is_none()
        && (address.kind.contains("/operation")
            || [kind::SUBSCRIPTION, kind::SKU, kind::PERMISSION].contains(&address.kind.as_str()));
    if public || permit(state, principal, method, address) {
        return Ok(());
    }
    let message =
        format!("No role of the principal '{principal}' permits {method} on '{}'.", address.path);
    Err(Fault::new(StatusCode::FORBIDDEN, "AuthorizationFailed", message))
}

/// Whether the principal's roles allow this request.
pub(super) fn permit(state: &State, principal: &str, method: &Method, address: &Address) -> bool {
    principal == OWNER_PRINCIPAL
        || held(state, principal, &address.path).any(|role| role.permits(method, &address.kind))
}

pub(super) fn administers_kubernetes(state: &State, principal: &str, cluster: &str) -> bool {
    held(state, principal, cluster).any(Role::administers_kubernetes)
}

/// The roles that a principal has at `id`, inherited ones included.
fn held(state: &State, principal: &str, id: &str) -> impl Iterator<Item = &'static Role> {
    let grants = state.list(kind::ASSIGNMENT, "").into_iter().map(|it| &it["properties"]);
    grants
        .filter(move |it| it["principalId"] == principal && is_within(id, it["scope"].text()))
        .filter_map(|grant| Role::find(grant["roleDefinitionId"].text()))
}

/// What the caller's own roles allow at a scope.
pub(super) fn list_permissions(call: &Call<'_>, state: &mut State) -> Outcome {
    let owner =
        ROLES.iter().filter(|role| call.principal == OWNER_PRINCIPAL && role.is_named("Owner"));
    let roles = owner.chain(held(state, call.principal, &call.address.parent));
    Ok(Reply::ok(json!({"value": roles.map(Role::permissions).collect::<Value>()})))
}

pub(super) fn list_definitions(call: &Call<'_>, _: &mut State) -> Outcome {
    let wanted = call.filter("roleName");
    let matches = |role: &&Role| wanted.is_none_or(|name| role.is_named(name));
    let found: Vec<_> = ROLES.iter().filter(matches).map(Role::document).collect();
    Ok(Reply::ok(json!({"value": found})))
}

pub(super) fn get_definition(call: &Call<'_>, _: &mut State) -> Outcome {
    let name = &call.address.name;
    let role = Role::find(name).ok_or_else(|| no_role(StatusCode::NOT_FOUND, name))?;
    Ok(Reply::ok(role.document()))
}

/// Assignments at and above the scope and, unless `atScope()` is asked for, below it.
pub(super) fn list_assignments(call: &Call<'_>, state: &mut State) -> Outcome {
    let scope = &call.address.parent;
    let below_too = !call.parameter("$filter").is_some_and(|filter| filter.contains("atScope()"));
    let principal = call.filter("principalId");
    let mut found = state.list(kind::ASSIGNMENT, "");
    found.retain(|assignment| {
        let grant = &assignment["properties"];
        let granted_at = grant["scope"].text();
        (is_within(scope, granted_at) || below_too && is_within(granted_at, scope))
            && principal.is_none_or(|it| it.eq_ignore_ascii_case(grant["principalId"].text()))
    });
    Ok(Reply::paged(call, found.into_iter().cloned().collect()))
}

pub(super) fn get_assignment(call: &Call<'_>, state: &mut State) -> Outcome {
    state.get(&call.address.path).cloned().map(Reply::ok).ok_or_else(|| {
        let message = format!("There is no role assignment '{}'.", call.address.name);
        Fault::not_found("RoleAssignmentNotFound", message)
    })
}

pub(super) fn put_assignment(call: &Call<'_>, state: &mut State) -> Outcome {
    let (address, wanted) = (&call.address, &call.body["properties"]);
    if Uuid::try_parse(&address.name).is_err() || address.subscription.is_none() {
        let message = "A role assignment is named by a GUID, in the subscription or below it.";
        return Err(Fault::bad_request("InvalidRoleAssignmentId", message));
    }
    let role = wanted["roleDefinitionId"].text();
    let role = Role::find(role).ok_or_else(|| no_role(StatusCode::BAD_REQUEST, role))?;
    let principal = wanted["principalId"].text().to_lowercase();
    let principal_type = match wanted["principalType"].text() {
        // The directory has no people, so any that a request names are taken on trust.
        human @ ("User" | "Group") if !state.principals.contains_key(&principal) => human,
        stated => look_up(state, &principal, stated).map(|()| "ServicePrincipal")?,
    };

    let assignment = json!({
        "id": address.path,
        "name": address.name,
        "type": "Microsoft.Authorization/roleAssignments",
        "properties": {
            "scope": address.parent,
            "roleDefinitionId": role.id(),
            "principalId": principal,
            "principalType": principal_type,
            "description": wanted["description"].as_str().filter(|text| !text.is_empty()),
            "condition": wanted["condition"],
            "conditionVersion": wanted["conditionVersion"],
            "delegatedManagedIdentityResourceId": wanted["delegatedManagedIdentityResourceId"],
            "createdOn": now(),
            "updatedOn": now(),
            "createdBy": call.principal,
            "updatedBy": call.principal,
        },
    });
    for other in state.list(kind::ASSIGNMENT, "") {
        check_distinct(&assignment, other)?;
    }
    state.put(assignment.clone());
    // Azure answers 201 to a repeated PUT too.
    Ok(Reply::new(StatusCode::CREATED, assignment))
}

pub(super) fn delete_assignment(call: &Call<'_>, state: &mut State) -> Outcome {
    let existing = state.get(&call.address.path).cloned();
    state.remove(&call.address.path);
    Ok(existing.map_or_else(|| Reply::empty(StatusCode::NO_CONTENT), Reply::ok))
}

/// One name stands for one grant, and one grant has one name.
fn check_distinct(new: &Value, other: &Value) -> Result<(), Fault> {
    let same = |a: &Value, b: &Value| a.text().eq_ignore_ascii_case(b.text());
    let same_grant = ["scope", "roleDefinitionId", "principalId"]
        .iter()
        .all(|field| same(&new["properties"][field], &other["properties"][field]));
    match (same(&new["name"], &other["name"]), same_grant) {
        (true, false) => Err(Fault::bad_request(
            "RoleAssignmentUpdateNotPermitted",
            "The scope, role and principal of a role assignment cannot change.",
        )),
        (false, true) => Err(Fault::conflict(
            "RoleAssignmentExists",
            format!("The role is already assigned, as {}.", other["name"].text().replace('-', "")),
        )),
        _ => Ok(()),
    }
}

/// Naming the principal's type spares a new one the wait for replication.
fn look_up(state: &mut State, id: &str, stated_type: &str) -> Result<(), Fault> {
    let resource = state.principals.get(id).and_then(|principal| state.get(&principal.resource));
    let alive = resource.is_some_and(|it| {
        it["properties"]["principalId"] == id || it["identity"]["principalId"] == id
    });
    let found = match state.principals.get_mut(id) {
        Some(principal)
            if stated_type.is_empty()
                && principal.created.elapsed() < REPLICATION_WINDOW
                && principal.failed_lookups < MISSED_LOOKUPS =>
        {
            principal.failed_lookups += 1;
            false
        }
        _ => alive || id == OWNER_PRINCIPAL,
    };
    if !found {
        let message = format!(
            "The directory has no principal {}. If it is new, try again or set principalType.",
            id.replace('-', "")
        );
        return Err(Fault::bad_request("PrincipalNotFound", message));
    }
    if !stated_type.is_empty() && !stated_type.eq_ignore_ascii_case("ServicePrincipal") {
        let message = format!("The principal {id} is a ServicePrincipal, not a {stated_type}.");
        return Err(Fault::bad_request("UnmatchedPrincipalType", message));
    }
    Ok(())
}

fn no_role(status: StatusCode, id: &str) -> Fault {
    Fault::new(status, "RoleDefinitionDoesNotExist", format!("There is no role definition '{id}'."))
}
