//! The subscription, and the providers and regions that it offers.

use serde_json::{Value, json};

use super::reply::{Fault, Outcome, Reply};
use super::{Call, SUBSCRIPTION, State, TENANT};
use crate::json::Json;

const PROVIDERS: [&str; 6] = [
    "Microsoft.Authorization",
    "Microsoft.Compute",
    "Microsoft.ContainerService",
    "Microsoft.ManagedIdentity",
    "Microsoft.Network",
    "Microsoft.Resources",
];

const REGIONS: &str = "australiacentral australiaeast australiasoutheast austriaeast \
    belgiumcentral brazilsouth canadacentral canadaeast centralindia centralus chilecentral \
    eastasia eastus eastus2 francecentral germanywestcentral indonesiacentral israelcentral \
    italynorth japaneast japanwest koreacentral koreasouth malaysiawest mexicocentral \
    newzealandnorth northcentralus northeurope norwayeast polandcentral qatarcentral \
    southafricanorth southcentralus southeastasia southindia spaincentral swedencentral \
    switzerlandnorth uaenorth uksouth ukwest westcentralus westeurope westindia westus westus2 \
    westus3";

pub(super) fn tenants(_: &Call<'_>, _: &mut State) -> Outcome {
    Ok(Reply::ok(json!({"value": [{"id": format!("/tenants/{TENANT}"), "tenantId": TENANT}]})))
}

pub(super) fn list(_: &Call<'_>, _: &mut State) -> Outcome {
    Ok(Reply::ok(json!({"value": [document()]})))
}

pub(super) fn get(_: &Call<'_>, _: &mut State) -> Outcome {
    Ok(Reply::ok(document()))
}

fn document() -> Value {
    json!({
        "id": format!("/subscriptions/{SUBSCRIPTION}"),
        "subscriptionId": SUBSCRIPTION,
        "tenantId": TENANT,
        "displayName": "Hullform sandbox",
        "state": "Enabled",
    })
}

pub(super) fn providers(_: &Call<'_>, _: &mut State) -> Outcome {
    Ok(Reply::ok(json!({"value": PROVIDERS.map(registration)})))
}

pub(super) fn provider(call: &Call<'_>, _: &mut State) -> Outcome {
    let name = &call.address.name;
    let found = PROVIDERS.into_iter().find(|known| known.eq_ignore_ascii_case(name));
    found.map(registration).map(Reply::ok).ok_or_else(|| {
        Fault::not_found("InvalidResourceNamespace", format!("There is no provider '{name}'."))
    })
}

fn registration(namespace: &str) -> Value {
    json!({
        "id": format!("/subscriptions/{SUBSCRIPTION}/providers/{namespace}"),
        "namespace": namespace,
        "registrationState": "Registered",
        "resourceTypes": [],
    })
}

/// The region that a PUT asks for, in its short spelling. A resource never changes region.
pub(super) fn location(call: &Call<'_>, state: &State) -> Result<String, Fault> {
    let (unknown, moved) = if call.address.kind == super::kind::GROUP {
        ("LocationNotAvailableForResourceGroup", "InvalidResourceGroupLocation")
    } else {
        ("LocationNotAvailableForResourceType", "InvalidResourceLocation")
    };
    let location = call.body["location"].text().to_lowercase().replace(' ', "");
    let fault = match state.get(&call.address.path).map(|existing| existing["location"].text()) {
        _ if location.is_empty() => {
            Fault::bad_request("LocationRequired", "A location is required.")
        }
        _ if !REGIONS.split(' ').any(|region| region == location) => Fault::bad_request(
            unknown,
            format!("'{location}' is not one of the regions: {REGIONS}."),
        ),
        Some(current) if current != location => {
            Fault::conflict(moved, format!("'{}' already exists in {current}.", call.address.name))
        }
        _ => return Ok(location),
    };
    Err(fault.at_gateway())
}
