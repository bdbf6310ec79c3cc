//! User-assigned identities and their federated credentials.

use std::time::{Duration, Instant};

use axum::http::StatusCode;
use serde_json::{Value, json};
use uuid::Uuid;

use super::reply::{Fault, Outcome, Reply};
use super::{Address, Call, State, TENANT, kind, subscription};
use crate::json::{Json, merged};

pub(crate) const TOKEN_EXCHANGE_AUDIENCE: &str = "api://AzureADTokenExchange";

const MOST_CREDENTIALS: usize = 20;
const LONGEST_CLAIM: usize = 600;
const CREDENTIAL_WRITE_LATENCY: Duration = Duration::from_millis(150);

/// A managed identity's entry in the directory.
pub(super) struct Principal {
    /// The resource that it lives and dies with.
    pub(super) resource: String,
    pub(super) created: Instant,
    pub(super) failed_lookups: u8,
}

/// The claims of a token from another issuer.
pub(crate) struct Assertion<'a> {
    pub(crate) issuer: &'a str,
    pub(crate) subject: &'a str,
    pub(crate) audience: &'a str,
}

pub(super) fn put(call: &Call<'_>, state: &mut State) -> Outcome {
    check_name(&call.address.name, 128)?;
    let location = subscription::location(call, state)?;
    let existing = state.get(&call.address.path).cloned();
    let existed = existing.is_some();
    let mut identity = existing.unwrap_or_else(|| create(state, &call.address, &location));
    identity.extract("tags");
    let tags = call.body["tags"].as_object().cloned().unwrap_or_default();
    let isolation = call.body["properties"]["isolationScope"].as_str().unwrap_or("None");
    let settings = json!({"tags": tags, "properties": {"isolationScope": isolation}});
    Ok(store(state, existed, merged(identity, settings)))
}

/// Enters a new identity in the directory and returns its document.
pub(super) fn create(state: &mut State, address: &Address, location: &str) -> Value {
    json!({
        "id": address.with_lower_case_groups(),
        "name": address.name,
        "type": "Microsoft.ManagedIdentity/userAssignedIdentities",
        "location": location,
        "tags": {},
        "properties": {
            "tenantId": TENANT,
            "principalId": new_principal(state, &address.path),
            "clientId": Uuid::new_v4().to_string(),
        },
    })
}

/// The `identity` of the resource `id` after a request for `wanted`. Null is none.
pub(super) fn attach(
    state: &mut State,
    id: &str,
    wanted: &Value,
    before: &Value,
) -> Result<Value, Fault> {
    let kind = wanted["type"].text();
    let mut identity = json!({"type": kind});
    if kind.contains("UserAssigned") {
        for (id, _) in wanted["userAssignedIdentities"].fields() {
            let missing =
                || Fault::bad_request("InvalidParameter", format!("There is no identity '{id}'."));
            let found = &state.get(id).ok_or_else(missing)?["properties"];
            let ids = json!({"clientId": found["clientId"], "principalId": found["principalId"]});
            identity = merged(identity, json!({"userAssignedIdentities": {id: ids}}));
        }
    }
    if kind.contains("SystemAssigned") {
        let kept = before["identity"]["principalId"].as_str().map(str::to_owned);
        let principal = kept.unwrap_or_else(|| new_principal(state, id));
        identity = merged(identity, json!({"principalId": principal, "tenantId": TENANT}));
    }
    Ok(if kind.contains("Assigned") { identity } else { Value::Null })
}

fn new_principal(state: &mut State, resource: &str) -> String {
    let (id, resource) = (Uuid::new_v4().to_string(), resource.to_lowercase());
    state
        .principals
        .insert(id.clone(), Principal { resource, created: Instant::now(), failed_lookups: 0 });
    id
}

pub(super) fn delete(call: &Call<'_>, state: &mut State) -> Outcome {
    let existed = state.get(&call.address.path).is_some();
    state.remove(&call.address.path);
    Ok(Reply::empty(if existed { StatusCode::OK } else { StatusCode::NO_CONTENT }))
}

pub(super) fn get_credential(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = &call.address.path;
    let missing = || Fault::not_found("NotFound", format!("There is no credential '{id}'."));
    state.get(id).cloned().map(Reply::ok).ok_or_else(missing)
}

pub(super) fn put_credential(call: &Call<'_>, state: &mut State) -> Outcome {
    let (address, wanted) = (&call.address, &call.body["properties"]);
    check_name(&address.name, 120)?;
    let mut others = state.list(kind::CREDENTIAL, &address.parent);
    others.retain(|other| !other["name"].text().eq_ignore_ascii_case(&address.name));
    check_credential(wanted, &others)
        .map_err(|problem| Fault::bad_request("BadRequest", problem))?;
    begin_credential_write(state, &address.parent)?;

    let credential = json!({
        "id": address.with_lower_case_groups(),
        "name": address.name,
        "type": "Microsoft.ManagedIdentity/userAssignedIdentities/federatedIdentityCredentials",
        "properties": {
            "issuer": wanted["issuer"],
            "subject": wanted["subject"],
            "audiences": wanted["audiences"],
        },
    });
    let existed = state.get(&address.path).is_some();
    Ok(Reply { latency: CREDENTIAL_WRITE_LATENCY, ..store(state, existed, credential) })
}

pub(super) fn delete_credential(call: &Call<'_>, state: &mut State) -> Outcome {
    begin_credential_write(state, &call.address.parent)?;
    Ok(Reply { latency: CREDENTIAL_WRITE_LATENCY, ..delete(call, state)? })
}

/// Exchanges an assertion for the principal of the identity with this client ID, or says why not.
pub(crate) fn federate(
    state: &State,
    client: &str,
    Assertion { issuer, subject, audience }: &Assertion<'_>,
) -> Result<String, String> {
    let mut identities = state.list(kind::IDENTITY, "").into_iter();
    let identity = identities
        .find(|identity| identity["properties"]["clientId"].text().eq_ignore_ascii_case(client))
        .ok_or_else(|| format!("AADSTS700016: No identity has the client ID '{client}'."))?;
    let trusts = |credential: &Value| {
        credential["properties"]
            == json!({"issuer": issuer, "subject": subject, "audiences": [audience]})
    };
    if !state.list(kind::CREDENTIAL, identity["id"].text()).into_iter().any(trusts) {
        return Err(format!(
            "AADSTS700213: The identity '{}' has no federated credential for the issuer \
             '{issuer}', the subject '{subject}' and the audience '{audience}'.",
            identity["name"].text()
        ));
    }
    Ok(identity["properties"]["principalId"].text().to_owned())
}

/// A creation is answered with a relative `Location`, which is no operation to poll.
fn store(state: &mut State, existed: bool, document: Value) -> Reply {
    let id = document["id"].text().to_owned();
    state.put(document.clone());
    let reply = Reply::written(existed, document);
    if existed { reply } else { reply.header("location", id) }
}

fn begin_credential_write(state: &mut State, identity: &str) -> Result<(), Fault> {
    let now = Instant::now();
    let busy_until = state.credential_writes.entry(identity.to_lowercase()).or_insert(now);
    if *busy_until > now {
        return Err(Fault::conflict(
            "ConcurrentFederatedIdentityCredentialsWritesForSingleManagedIdentity",
            "Another federated credential of this identity is being written.",
        ));
    }
    *busy_until = now + CREDENTIAL_WRITE_LATENCY;
    Ok(())
}

fn check_credential(wanted: &Value, others: &[&Value]) -> Result<(), String> {
    let [audience] = wanted["audiences"].items() else {
        return Err("A federated credential has exactly one audience.".to_owned());
    };
    let claims =
        [("issuer", &wanted["issuer"]), ("subject", &wanted["subject"]), ("audience", audience)];
    for (name, claim) in claims {
        if !(1..=LONGEST_CLAIM).contains(&claim.text().len()) || claim.text().contains('*') {
            return Err(format!(
                "The {name} must have 1 to {LONGEST_CLAIM} characters and no wildcard."
            ));
        }
    }
    let same =
        |other: &Value| ["issuer", "subject"].iter().all(|claim| other[claim] == wanted[claim]);
    if others.iter().any(|other| same(&other["properties"])) {
        return Err(
            "The identity already has a credential with this issuer and subject.".to_owned()
        );
    }
    if others.len() >= MOST_CREDENTIALS {
        return Err(format!("An identity has at most {MOST_CREDENTIALS} federated credentials."));
    }
    Ok(())
}

fn check_name(name: &str, longest: usize) -> Result<(), Fault> {
    if (3..=longest).contains(&name.len())
        && name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    {
        return Ok(());
    }
    let message = format!(
        "'{name}' must have 3 to {longest} letters, digits, hyphens and underscores, \
         and start with a letter or digit."
    );
    Err(Fault::bad_request("BadRequest", message))
}
