//! A cluster's maintenance windows, which are kept and never acted on.

use serde_json::{Value, json};

use super::{Place, Type, UNLISTED, require};
use crate::azure::{Fault, State};
use crate::json::{Json, now};

const NAMES: [&str; 3] =
    ["default", "aksManagedAutoUpgradeSchedule", "aksManagedNodeOSUpgradeSchedule"];

pub(super) const TYPES: &[Type] = &[Type {
    name: "Microsoft.ContainerService/managedClusters/maintenanceConfigurations",
    place: Place::Child,
    computed: complete_window,
    check,
    ..UNLISTED
}];

fn complete_window(configuration: &Value, _: &Value) -> Value {
    let (window, today) = (&configuration["properties"]["maintenanceWindow"], now());
    json!({"maintenanceWindow": window.is_object().then(|| json!({
        "startDate": window["startDate"].as_str().or(today.split('T').next()),
        "utcOffset": window["utcOffset"].as_str().unwrap_or("+00:00"),
    }))})
}

fn check(configuration: &Value, _: &State) -> Result<(), Fault> {
    let rule = |holds, rule: &str| require(holds, "InvalidParameter", rule);
    let name = configuration["name"].text();
    rule(NAMES.contains(&name), &format!("The name must be one of {}.", NAMES.join(", ")))?;
    let window = &configuration["properties"]["maintenanceWindow"];
    if name == "default" && window.is_null() {
        return Ok(());
    }
    rule(window["schedule"].fields().count() == 1, "A window has exactly one schedule.")?;
    rule(
        window["durationHours"].as_u64().is_some_and(|hours| (4..=24).contains(&hours)),
        "A window lasts 4 to 24 hours.",
    )
}
