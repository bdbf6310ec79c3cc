//! Built-in roles, their assignments, and what those permit.

use std::time::Duration;

use axum::http::{Method, StatusCode};
use serde_json::{Value, json};
use uuid::Uuid;

use super::address::is_within;
use super::reply::{Fault, Outcome, Reply};
use super::{Call, OWNER_PRINCIPAL, SUBSCRIPTION, State, kind};
use crate::json::{Json, now};

/// A principal younger than this is missed by its first lookups, as if still replicating.
const REPLICATION_WINDOW: Duration = Duration::from_secs(60);
const MISSED_LOOKUPS: u8 = 2;

/// A name, a GUID and what it permits.
struct Role(&'static str, &'static str, Access);

enum Access {
    Everything,
    AllButGranting,
    Read,
    /// Anything on kinds with this prefix.
    Manage(&'static str),
    /// Reading kinds with this prefix.
    View(&'static str),
}

#[rustfmt::skip]
const ROLES: [Role; 10] = {
    use Access::{AllButGranting, Everything, Manage, Read, View};
    [
        Role("Owner", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635", Everything),
        Role("Contributor", "b24988ac-6180-42a0-ab88-20f7382dd24c", AllButGranting),
        Role("Reader", "acdd72a7-3385-48ef-bd42-f606fba81ae7", Read),
        Role("User Access Administrator", "18d7d88d-d35e-4fb5-a5c3-7773c20a72d9", Manage("microsoft.authorization/")),
        Role("Network Contributor", "4d97b98b-1d4f-4787-a291-c67834d212e7", Manage("microsoft.network/")),
        Role("Virtual Machine Contributor", "9980e02c-c2be-4d73-94e8-173b1dc7cf3c", Manage("microsoft.compute/")),
        Role("Managed Identity Contributor", "e40ec5ca-96e0-45a2-b4ff-59039f2c2b59", Manage("microsoft.managedidentity/")),
        Role("Managed Identity Operator", "f1a07417-d97a-45cb-824c-7a7467783830", View("microsoft.managedidentity/")),
        Role("Azure Kubernetes Service Contributor Role", "ed7f3fbd-7b88-4dd4-9017-9adb7ce333f8", Manage(kind::CLUSTER)),
        Role("AcrPull", "7f951dda-4ed3-4680-a7ca-43fe172d538d", View("microsoft.containerregistry/")),
    ]
};

impl Role {
    /// Only the last segment of a definition's ID counts.
    fn find(id: &str) -> Option<&'static Self> {
        let guid = id.rsplit('/').next()?;
        ROLES.iter().find(|Role(_, known, _)| known.eq_ignore_ascii_case(guid))
    }

    fn id(&self) -> String {
        let Self(_, guid, _) = self;
        format!(
            "/subscriptions/{SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions/{guid}"
        )
    }

    fn document(&self) -> Value {
        let Self(name, guid, _) = self;
        json!({
            "id": self.id(),
            "name": guid,
            "type": "Microsoft.Authorization/roleDefinitions",
            "properties": {"roleName": name, "type": "BuiltInRole", "assignableScopes": ["/"]},
        })
    }

    fn permits(&self, method: &Method, kind: &str) -> bool {
        let Self(_, _, access) = self;
        match access {
            Access::Everything => true,
            Access::AllButGranting => method.is_safe() || kind != kind::ASSIGNMENT,
            Access::Read => method.is_safe(),
            Access::Manage(prefix) => kind.starts_with(prefix),
            Access::View(prefix) => method.is_safe() && kind.starts_with(prefix),
        }
    }
}

pub(super) fn authorize(call: &Call<'_>, state: &State) -> Result<(), Fault> {
    let Call { principal, method, address, .. } = call;
    let permits = |assignment: &Value| {
        let grant = &assignment["properties"];
        grant["principalId"] == *principal
            && is_within(&address.path, grant["scope"].text())
            && Role::find(grant["roleDefinitionId"].text())
                .is_some_and(|role| role.permits(method, &address.kind))
    };
    // Outside groups there is only metadata and operations to read.
    let public = method.is_safe()
        && address.group.is_none()
        && (address.kind.contains("/operation") || address.kind == kind::SUBSCRIPTION);
    if *principal == OWNER_PRINCIPAL
        || public
        || state.list(kind::ASSIGNMENT, "").into_iter().any(permits)
    {
        return Ok(());
    }
    let message =
        format!("No role of the principal '{principal}' permits {method} on '{}'.", address.path);
    Err(Fault::new(StatusCode::FORBIDDEN, "AuthorizationFailed", message))
}

pub(super) fn list_definitions(call: &Call<'_>, _: &mut State) -> Outcome {
    let wanted = filter(call, "roleName");
    let matches = |Role(name, ..): &&Role| wanted.is_none_or(|it| it.eq_ignore_ascii_case(name));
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
    let principal = filter(call, "principalId");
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
    look_up(state, &principal, wanted["principalType"].text())?;

    let assignment = json!({
        "id": address.path,
        "name": address.name,
        "type": "Microsoft.Authorization/roleAssignments",
        "properties": {
            "scope": address.parent,
            "roleDefinitionId": role.id(),
            "principalId": principal,
            "principalType": "ServicePrincipal",
            "description": wanted["description"],
            "condition": wanted["condition"],
            "conditionVersion": wanted["conditionVersion"],
            "delegatedManagedIdentityResourceId": null,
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

/// The value in `$filter=<field> eq '<value>'`.
fn filter<'a>(call: &'a Call<'_>, field: &str) -> Option<&'a str> {
    let (_, rest) = call.parameter("$filter")?.split_once(&format!("{field} eq '"))?;
    Some(rest.split_once('\'')?.0)
}
