//! The verbs, for every type in the table and every type outside it.

use std::time::Duration;

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::store::{self, Request, view};
use super::{Place, Service, Type, check_unused, require};
use crate::azure::reply::{Fault, Outcome, Reply};
use crate::azure::{Call, State, operations, subscription};
use crate::json::{Json, merge, merged};

const LATENCY: Duration = Duration::from_millis(200);

pub(in crate::azure) fn list(call: &Call<'_>, state: &mut State) -> Outcome {
    let found = state.list(&call.address.kind, &call.address.parent);
    Ok(Reply::paged(call, found.into_iter().map(|document| view(state, document)).collect()))
}

pub(in crate::azure) fn get(call: &Call<'_>, state: &mut State) -> Outcome {
    let document = view(state, find(call, state)?);
    let etag = document["etag"].as_str().map(str::to_owned);
    Ok(etag.into_iter().fold(Reply::ok(document), |reply, etag| reply.header("etag", etag)))
}

pub(in crate::azure) fn put(call: &Call<'_>, state: &mut State) -> Outcome {
    let location = location(call, state)?;
    write(call, state, &merged(call.body.clone(), json!({"location": location})))
}

/// Tags are replaced and the rest is merged, except that Network patches tags only.
pub(in crate::azure) fn patch(call: &Call<'_>, state: &mut State) -> Outcome {
    let mut document = view(state, find(call, state)?);
    let mut patch = call.body.clone();
    patch.extract("location");
    if Type::of(&call.address).service == Service::Network {
        patch = json!({"tags": patch["tags"]});
    }
    if patch["tags"].is_object() {
        document.extract("tags");
    }
    merge(&mut document, merged(json!({}), patch));
    write(call, state, &document)
}

pub(in crate::azure) fn delete(call: &Call<'_>, state: &mut State) -> Outcome {
    let (row, id) = (Type::of(&call.address), call.address.path.clone());
    if state.get(&id).is_none() {
        return Ok(Reply::empty(StatusCode::NO_CONTENT));
    }
    admit(call, state)?;
    check_unused(state, &id)?;
    if state.within(&id).skip(1).any(|child| child["location"].is_string())
        && row.service == Service::PrivateDns
    {
        let message = format!("'{id}' cannot be deleted before the resources nested in it.");
        return Err(Fault::conflict("CannotDeleteResource", message).at_gateway());
    }
    if matches!(row.service, Service::Plain | Service::Dns) {
        state.remove(&id);
        return Ok(Reply::empty(StatusCode::OK));
    }
    state.set_provisioning_state(&id, "Deleting");
    let address = call.address.clone();
    Ok(begin(call, state, Reply::empty(StatusCode::ACCEPTED), move |state| {
        state.remove(&id);
        store::renew_etag(state, &address);
    }))
}

fn write(call: &Call<'_>, state: &mut State, body: &Value) -> Outcome {
    let (row, id) = (Type::of(&call.address), call.address.path.clone());
    let existed = state.get(&id).is_some();
    admit(call, state)?;
    let api_version = call.parameter("api-version").unwrap_or_default();
    store::write(state, &call.address, &Request { body, api_version })?;

    let phase = match row.service {
        Service::Plain | Service::Dns => {
            return Ok(Reply::written(existed, view(state, find(call, state)?)));
        }
        Service::Registry | Service::PrivateDns if !existed => "Creating",
        // Network says so of a creation too.
        _ => "Updating",
    };
    // It also calls an update done in the answer that begins its operation.
    if !(existed && row.service == Service::Network) {
        state.set_provisioning_state(&id, phase);
    }
    let reply = match row.service {
        Service::PrivateDns => Reply::empty(StatusCode::ACCEPTED),
        _ => Reply::written(existed, view(state, find(call, state)?)),
    };
    state.set_provisioning_state(&id, phase);
    Ok(begin(call, state, reply, move |state| state.set_provisioning_state(&id, "Succeeded")))
}

/// The checks before any change.
fn admit(call: &Call<'_>, state: &State) -> Result<(), Fault> {
    let (address, row) = (&call.address, Type::of(&call.address));
    if row.place == Place::Part {
        let message = format!("'{}' is written only as a part of its parent.", address.path);
        return Err(Fault::new(StatusCode::METHOD_NOT_ALLOWED, "MethodNotAllowed", message));
    }
    if !matches!(row.service, Service::Plain | Service::Registry) {
        call.check_preconditions(&state.get(&address.path).unwrap_or(&Value::Null)["etag"])?;
    }
    let head = row.head(address);
    if operations::is_busy(state, head) {
        let message = format!("Another operation is in progress on '{head}'.");
        let (status, code) = row.when_busy;
        return Err(Fault::new(status, code, message));
    }
    Ok(())
}

fn begin(
    call: &Call<'_>,
    state: &mut State,
    reply: Reply,
    finish: impl FnOnce(&mut State) + Send + 'static,
) -> Reply {
    let head = Type::of(&call.address).head(&call.address);
    let location = state.get(head).and_then(|it| it["location"].as_str()).unwrap_or("global");
    let location = location.to_owned();
    let ticket = operations::begin(call, state, head, tokio::time::sleep(LATENCY), |state, ()| {
        finish(state);
        Ok(())
    });
    ticket.announce(reply, call, &location).header("retry-after", "1")
}

fn location(call: &Call<'_>, state: &State) -> Result<Option<String>, Fault> {
    let asked = call.body["location"].text();
    let global = asked.eq_ignore_ascii_case("global");
    match Type::of(&call.address).place {
        Place::Child | Place::Part => Ok(None),
        Place::Anywhere if asked.is_empty() => Ok(None),
        Place::Anywhere if !global => subscription::location(call, state).map(Some),
        Place::Regional => subscription::location(call, state).map(Some),
        Place::Global | Place::Anywhere => {
            let rule = "The location of this type is 'global'.";
            require(global, "LocationNotAvailableForResourceType", rule)?;
            Ok(Some("global".to_owned()))
        }
    }
}

/// The gateway knows which top-level resources exist. Only their provider knows the children.
fn find<'a>(call: &Call<'_>, state: &'a State) -> Result<&'a Value, Fault> {
    let id = &call.address.path;
    state.get(id).ok_or_else(|| match Type::of(&call.address).place {
        Place::Child | Place::Part => Fault::not_found("NotFound", format!("There is no '{id}'.")),
        _ => Fault::no_resource(id),
    })
}
