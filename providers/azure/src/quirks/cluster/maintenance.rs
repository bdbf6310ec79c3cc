//! Maintenance windows, which are blocks to the user and resources of their own to Azure.

use hullform_model::{Diagnostic, Json, Path, Value};
use serde_json::json;

use crate::arm::{Arm, Result, Route};
use crate::document::{at, merge, writable};
use crate::job::Job;
use crate::quirks::invalid;

/// Where the schema file has the windows, each under the name that AKS looks for.
pub(super) const PLACE: &str = "maintenance";
const WINDOWS: [(&str, &str); 2] = [
    ("maintenance_window_auto_upgrade", "aksManagedAutoUpgradeSchedule"),
    ("maintenance_window_node_os", "aksManagedNodeOSUpgradeSchedule"),
];
const WINDOW: &str = "properties.maintenanceWindow";

struct Schedule {
    frequency: &'static str,
    key: &'static str,
    interval: &'static str,
    /// The arguments that pick a day, which it needs and no other schedule takes.
    days: &'static [(&'static str, &'static str)],
}

const DAY_OF_WEEK: (&str, &str) = ("day_of_week", "dayOfWeek");
const DAY_OF_MONTH: (&str, &str) = ("day_of_month", "dayOfMonth");
const WEEK: (&str, &str) = ("week_index", "weekIndex");
const SCHEDULES: [Schedule; 4] = [
    Schedule { frequency: "Daily", key: "daily", interval: "intervalDays", days: &[] },
    Schedule {
        frequency: "Weekly",
        key: "weekly",
        interval: "intervalWeeks",
        days: &[DAY_OF_WEEK],
    },
    Schedule {
        frequency: "AbsoluteMonthly",
        key: "absoluteMonthly",
        interval: "intervalMonths",
        days: &[DAY_OF_MONTH],
    },
    Schedule {
        frequency: "RelativeMonthly",
        key: "relativeMonthly",
        interval: "intervalMonths",
        days: &[DAY_OF_WEEK, WEEK],
    },
];

fn schedule(frequency: Option<&str>) -> Option<&'static Schedule> {
    let frequency = frequency?;
    SCHEDULES.iter().find(|schedule| schedule.frequency.eq_ignore_ascii_case(frequency))
}

pub(super) fn validate(config: &Value) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for (block, _) in WINDOWS {
        let window = config.get(block).item(0);
        let Some(schedule) = schedule(window.get("frequency").as_str()) else { continue };
        for day @ (name, _) in [DAY_OF_WEEK, DAY_OF_MONTH, WEEK] {
            let (value, is_needed) = (window.get(name), schedule.days.contains(&day));
            if !value.is_unknown() && value.is_null() == is_needed {
                let rule = if is_needed { "needs" } else { "takes no" };
                let detail = format!("A `{}` window {rule} `{name}`.", schedule.frequency);
                problems.push(invalid(Path::attribute(block).index(0).key(name), detail));
            }
        }
    }
    problems
}

/// Adds the windows to a cluster's document. Most clusters have none, so unless the cluster is
/// new to us, only those that it is known to have are asked for.
pub(super) async fn expose(
    arm: &Arm,
    cluster: &Route,
    like: &Value,
    document: &mut Json,
) -> Result<()> {
    for (_, name) in WINDOWS.iter().filter(|(block, _)| like.get(block).items() != Some(&[])) {
        let found = arm.get(&route(cluster, name)?).await?.unwrap_or_default();
        *at(&format!("{PLACE}.{name}")).entry(document) = flat(at(WINDOW).get(&found));
    }
    Ok(())
}

pub(super) async fn write(job: &Job<'_>, config: &Value) -> Result<()> {
    for (block, name) in WINDOWS.into_iter().filter(|(block, _)| job.fields.get(block).is_some()) {
        let route = route(&job.route, name)?;
        let found = job.arm.get(&route).await?.unwrap_or_default();
        let before = flat(at(WINDOW).get(&found));
        let mut document = json!({ PLACE: { name: before } });
        job.fields.only(block).overlay(config, &mut document);
        match &document[PLACE][name] {
            after if *after == before => {}
            Json::Null => job.delete_at(&route).await?,
            after => {
                let mut window = nested(after.clone());
                // The date that AKS chose has passed, and it takes no such date.
                if config.get(block).item(0).get("start_date").is_null() {
                    at("startDate").remove(&mut window);
                }
                let document = json!({"properties": {"maintenanceWindow": window}});
                job.put_at(&route, &writable(document)).await?;
            }
        }
    }
    Ok(())
}

fn route(cluster: &Route, name: &str) -> Result<Route, Diagnostic> {
    cluster.child(&format!("maintenanceConfigurations/{name}"))
}

fn flat(window: &Json) -> Json {
    let is_used = |schedule: &&Schedule| window["schedule"][schedule.key].is_object();
    let Some(schedule) = SCHEDULES.iter().find(is_used) else { return Json::Null };
    let (mut flat, details) = (window.clone(), &window["schedule"][schedule.key]);
    at("schedule").remove(&mut flat);
    let days = schedule.days.iter().map(|(_, key)| (*key, details[key].clone()));
    merge(&mut flat, days.collect());
    merge(
        &mut flat,
        json!({"frequency": schedule.frequency, "interval": details[schedule.interval]}),
    );
    flat
}

fn nested(mut window: Json) -> Json {
    let mut take = |key| at(key).remove(&mut window).unwrap_or_default();
    let (frequency, interval) = (take("frequency"), take("interval"));
    let days = [DAY_OF_WEEK, DAY_OF_MONTH, WEEK].map(|(_, key)| (key, take(key)));
    if let Some(schedule) = schedule(frequency.as_str()) {
        let details: Json = days.into_iter().chain([(schedule.interval, interval)]).collect();
        merge(&mut window, json!({"schedule": { schedule.key: details }}));
    }
    window
}
