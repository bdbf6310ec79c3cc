//! The subscription, and the regions that it offers.

use serde_json::{Value, json};

use super::reply::{Fault, Outcome, Reply};
use super::{Call, SUBSCRIPTION, State, TENANT};
use crate::json::Json;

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
        "subscriptionPolicies": {
            "locationPlacementId": "Public_2014-09-01",
            "quotaId": "PayAsYouGo_2014-09-01",
            "spendingLimit": "Off",
        },
    })
}

pub(super) fn locations(_: &Call<'_>, _: &mut State) -> Outcome {
    let entry = |name| {
        let id = format!("/subscriptions/{SUBSCRIPTION}/locations/{name}");
        json!({"id": id, "name": name, "displayName": name, "type": "Region"})
    };
    Ok(Reply::ok(json!({"value": regions().map(entry).collect::<Value>()})))
}

pub(super) fn regions() -> impl Iterator<Item = &'static str> {
    REGIONS.split(' ')
}

/// `East US` as `eastus`.
pub(super) fn short_spelling(region: &str) -> String {
    region.to_lowercase().replace(' ', "")
}

/// The region that a PUT asks for, in its short spelling. A resource never changes region.
pub(super) fn location(call: &Call<'_>, state: &State) -> Result<String, Fault> {
    let (unknown, moved) = if call.address.kind == super::kind::GROUP {
        ("LocationNotAvailableForResourceGroup", "InvalidResourceGroupLocation")
    } else {
        ("LocationNotAvailableForResourceType", "InvalidResourceLocation")
    };
    let location = short_spelling(call.body["location"].text());
    let fault = match state.get(&call.address.path).map(|existing| existing["location"].text()) {
        _ if location.is_empty() => {
            Fault::bad_request("LocationRequired", "A location is required.")
        }
        _ if !regions().any(|region| region == location) => Fault::bad_request(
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
