//! Single virtual machines, such as Karpenter launches.

use std::time::Duration;

use axum::http::{Method, StatusCode};
use serde_json::{Value, json};

use super::reply::{Fault, Outcome, Reply};
use super::{Address, Call, State, compute, kind, operations, roles, subscription};
use crate::json::{Json, merged};
use crate::machines::Size;

const LATENCY: Duration = Duration::from_millis(300);

pub(super) fn put(call: &Call<'_>, state: &mut State) -> Outcome {
    let (address, body) = (&call.address, &call.body);
    let location = subscription::location(call, state)?;
    let size = &body["properties"]["hardwareProfile"]["vmSize"];
    if Size::of(size.text()).is_none() {
        return Err(Fault::bad_request("InvalidParameter", format!("{size} is not a VM size.")));
    }
    check_idle(state, &address.path)?;
    check_links(call, state)?;
    let existed = state.get(&address.path).is_some();
    let frame = json!({
        "id": address.path,
        "name": address.name,
        "type": "Microsoft.Compute/virtualMachines",
        "location": location,
        "properties": {"provisioningState": if existed { "Updating" } else { "Creating" }},
    });
    let machine = merged(body.clone(), frame);
    compute::check_capacity(state, &location, std::slice::from_ref(&machine))?;
    state.put(machine.clone());

    let (id, work) = (address.path.clone(), tokio::time::sleep(LATENCY));
    let ticket = operations::begin(call, state, &address.path, work, move |state, ()| {
        state.set_provisioning_state(&id, "Succeeded");
        Ok(())
    });
    Ok(ticket.announce(Reply::written(existed, machine), call, &location))
}

pub(super) fn delete(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = call.address.path.clone();
    let Some(location) = state.get(&id).map(|it| it["location"].text().to_owned()) else {
        return Ok(Reply::empty(StatusCode::NO_CONTENT));
    };
    check_idle(state, &id)?;
    state.set_provisioning_state(&id, "Deleting");
    let work = tokio::time::sleep(LATENCY);
    let ticket = operations::begin(call, state, &call.address.path, work, move |state, ()| {
        state.remove(&id);
        Ok(())
    });
    Ok(ticket.announce(Reply::empty(StatusCode::ACCEPTED), call, &location))
}

fn check_idle(state: &State, id: &str) -> Result<(), Fault> {
    if operations::is_busy(state, id) {
        let message = format!("Another operation is in progress on '{id}'.");
        return Err(Fault::conflict("OperationNotAllowed", message));
    }
    Ok(())
}

/// The caller must be allowed to join the machine's subnets and to assign its identities.
fn check_links(call: &Call<'_>, state: &State) -> Result<(), Fault> {
    let interfaces = &call.body["properties"]["networkProfile"]["networkInterfaceConfigurations"];
    let addresses =
        interfaces.items().iter().flat_map(|it| it["properties"]["ipConfigurations"].items());
    let subnets = addresses.map(|address: &Value| address["properties"]["subnet"]["id"].text());
    let identities = call.body["identity"]["userAssignedIdentities"].fields();
    for id in subnets.chain(identities.map(|(id, _)| id.as_str())) {
        let linked = Address::parse(id);
        let (verb, as_much_as) = match linked.kind.as_str() {
            kind::IDENTITY => ("assign", Method::GET),
            _ => ("join", Method::PUT),
        };
        if !roles::permit(state, call.principal, &as_much_as, &linked) {
            let message = format!(
                "No role of the principal '{}' permits it to {verb} '{id}'.",
                call.principal
            );
            return Err(Fault::new(StatusCode::FORBIDDEN, "LinkedAuthorizationFailed", message));
        }
        if state.get(id).is_none() {
            let message = format!("The referenced resource '{id}' does not exist.");
            return Err(Fault::bad_request("InvalidResourceReference", message));
        }
    }
    Ok(())
}
