//! VM sizes on offer, and the vCPU quotas that agent pools and single machines draw on.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::reply::{Fault, Outcome, Reply};
use super::{Address, Call, State, kind, subscription};
use crate::json::Json;
use crate::machines::{self, Size};

const REGIONAL: &str = "cores";
const SPOT: &str = "lowPriorityCores";
const DEFAULT_REGIONAL_LIMIT: u64 = 10_000;
const DEFAULT_LIMIT: u64 = 2_000;

/// vCPUs by quota.
type Usage = BTreeMap<String, u64>;

/// The machines of an agent pool, or a single one.
struct Holding<'a> {
    size: &'a str,
    spot: bool,
    count: u64,
}

pub(super) fn skus(call: &Call<'_>, state: &mut State) -> Outcome {
    let wanted = call.filter("location").map(subscription::short_spelling);
    let regions =
        subscription::regions().filter(|it| wanted.as_ref().is_none_or(|only| only == it));
    let offers = regions.flat_map(|region| machines::catalog().map(move |name| (region, name)));
    Ok(Reply::paged(call, offers.filter_map(|(region, name)| sku(state, region, &name)).collect()))
}

pub(super) fn usages(call: &Call<'_>, state: &mut State) -> Outcome {
    let region = subscription::short_spelling(&Address::parse(&call.address.parent).name);
    let used = usage(holders_in(state, &region));
    let names: BTreeSet<_> = quota_names().chain(used.keys().cloned()).collect();
    let entry = |name: &String| {
        json!({
            "name": {"value": name, "localizedValue": format!("{name} vCPUs")},
            "unit": "Count",
            "currentValue": used.get(name).unwrap_or(&0),
            "limit": limit(state, name),
        })
    };
    Ok(Reply::ok(json!({"value": names.iter().map(entry).collect::<Value>()})))
}

/// Refuses to store pools or machines that grow in a restricted size or past a limit.
/// Shrinking is always allowed.
pub(super) fn check_capacity(state: &State, region: &str, holders: &[Value]) -> Result<(), Fault> {
    for holder in holders {
        let Holding { size, count, .. } = Holding::of(holder);
        let before = state.get(holder["id"].text()).map(Holding::of);
        if is_restricted(state, size) && before.is_none_or(|before| before.count < count) {
            let message =
                format!("The size {size} is not available to this subscription in {region}.");
            return Err(Fault::bad_request("SkuNotAvailable", message));
        }
    }
    let before = usage(holders_in(state, region));
    let others =
        holders_in(state, region).filter(|old| holders.iter().all(|it| it["id"] != old["id"]));
    for (name, needed) in usage(others.chain(holders)) {
        let (used, limit) = (before.get(&name).copied().unwrap_or(0), limit(state, &name));
        if needed > used.max(limit) {
            let message = format!(
                "The quota '{name}' in {region} is {limit} vCPUs. {used} are in use, \
                 and this request needs {} more.",
                needed - used
            );
            return Err(match holders.iter().any(is_machine) {
                true => Fault::conflict("QuotaExceeded", message),
                false => Fault::bad_request("ErrCode_InsufficientVCPUQuota", message),
            });
        }
    }
    Ok(())
}

pub(super) fn check_size_name(name: &str) -> Result<(), String> {
    if machines::catalog().any(|known| known.eq_ignore_ascii_case(name)) {
        return Ok(());
    }
    Err(format!("'{name}' is not a listed size, such as Standard_NC24ads_A100_v4"))
}

pub(super) fn check_quota_name(name: &str) -> Result<(), String> {
    let known: BTreeSet<_> = quota_names().collect();
    if known.iter().any(|known| same_quota(known, name)) {
        return Ok(());
    }
    Err(format!("'{name}' is none of the quotas: {}", Vec::from_iter(known).join(", ")))
}

fn quota_names() -> impl Iterator<Item = String> {
    let families = machines::catalog().map(|name| machines::family(&name));
    families.chain([REGIONAL, SPOT].map(str::to_owned))
}

fn same_quota(a: &str, b: &str) -> bool {
    a.replace(' ', "").eq_ignore_ascii_case(&b.replace(' ', ""))
}

fn limit(state: &State, name: &str) -> u64 {
    let chosen = state.mishaps.conditions.quota.iter().find(|(it, _)| same_quota(it, name));
    let default = if name == REGIONAL { DEFAULT_REGIONAL_LIMIT } else { DEFAULT_LIMIT };
    chosen.map_or(default, |(_, limit)| *limit)
}

fn is_restricted(state: &State, size: &str) -> bool {
    state.mishaps.conditions.restricted.iter().any(|it| it.eq_ignore_ascii_case(size))
}

/// The pools and single machines of a region.
fn holders_in<'a>(state: &'a State, region: &str) -> impl Iterator<Item = &'a Value> {
    let here =
        move |kind| state.list(kind, "").into_iter().filter(move |it| it["location"] == region);
    let pools =
        here(kind::CLUSTER).flat_map(|cluster| state.list(kind::POOL, cluster["id"].text()));
    pools.chain(here(kind::MACHINE))
}

fn is_machine(holder: &Value) -> bool {
    holder["properties"]["hardwareProfile"].is_object()
}

impl<'a> Holding<'a> {
    fn of(holder: &'a Value) -> Self {
        let settings = &holder["properties"];
        if is_machine(holder) {
            let size = settings["hardwareProfile"]["vmSize"].text();
            return Self { size, spot: settings["priority"] == "Spot", count: 1 };
        }
        Self {
            size: settings["vmSize"].text(),
            spot: settings["scaleSetPriority"] == "Spot",
            count: settings["count"].as_u64().unwrap_or(0),
        }
    }
}

fn usage<'a>(holders: impl Iterator<Item = &'a Value>) -> Usage {
    let mut usage = Usage::new();
    for Holding { size, spot, count } in holders.map(Holding::of) {
        let cpus = Size::of(size).map_or(0, |size| size.cpus.into());
        let quotas = match spot {
            true => vec![SPOT.to_owned()],
            false => vec![REGIONAL.to_owned(), machines::family(size)],
        };
        for quota in quotas {
            *usage.entry(quota).or_default() += count * cpus;
        }
    }
    usage
}

fn sku(state: &State, region: &str, name: &str) -> Option<Value> {
    let size = Size::of(name)?;
    let numbers = [("vCPUs", size.cpus), ("MemoryGB", size.memory_gib()), ("GPUs", size.gpus)];
    // Numbers are strings here, and a size with no GPU does not say so.
    let present = numbers.into_iter().filter(|(_, number)| *number > 0);
    let capabilities = present.map(|(name, it)| json!({"name": name, "value": it.to_string()}));
    let restriction = is_restricted(state, name).then(|| {
        json!({
            "type": "Location",
            "values": [region],
            "restrictionInfo": {"locations": [region]},
            "reasonCode": "NotAvailableForSubscription",
        })
    });
    Some(json!({
        "resourceType": "virtualMachines",
        "name": name,
        "tier": "Standard",
        "size": name.strip_prefix("Standard_"),
        "family": machines::family(name),
        "locations": [region],
        "locationInfo": [{"location": region, "zones": ["2", "3", "1"], "zoneDetails": []}],
        "capabilities": capabilities.collect::<Value>(),
        "restrictions": restriction.as_slice(),
    }))
}
