//! VM sizes on offer, and the vCPU quotas that agent pools draw on.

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

pub(super) fn skus(call: &Call<'_>, _: &mut State) -> Outcome {
    let wanted = call.filter("location").map(subscription::short_spelling);
    let regions =
        subscription::regions().filter(|it| wanted.as_ref().is_none_or(|only| only == it));
    let offers = regions.flat_map(|region| machines::catalog().map(move |name| (region, name)));
    Ok(Reply::paged(call, offers.filter_map(|(region, name)| sku(region, &name)).collect()))
}

pub(super) fn usages(call: &Call<'_>, state: &mut State) -> Outcome {
    let region = subscription::short_spelling(&Address::parse(&call.address.parent).name);
    let used = usage(pools_in(state, &region));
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

/// Refuses to store `pools` if they grow past a limit. Shrinking is always allowed.
pub(super) fn check_quota(state: &State, region: &str, pools: &[Value]) -> Result<(), Fault> {
    let before = usage(pools_in(state, region));
    let others = pools_in(state, region).filter(|old| pools.iter().all(|it| it["id"] != old["id"]));
    for (name, needed) in usage(others.chain(pools)) {
        let (used, limit) = (before.get(&name).copied().unwrap_or(0), limit(state, &name));
        if needed > used.max(limit) {
            let message = format!(
                "The quota '{name}' in {region} is {limit} vCPUs. {used} are in use, \
                 and this request needs {} more.",
                needed - used
            );
            return Err(Fault::bad_request("ErrCode_InsufficientVCPUQuota", message));
        }
    }
    Ok(())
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

fn pools_in<'a>(state: &'a State, region: &str) -> impl Iterator<Item = &'a Value> {
    let clusters = state.list(kind::CLUSTER, "").into_iter();
    clusters
        .filter(move |cluster| cluster["location"] == region)
        .flat_map(|cluster| state.list(kind::POOL, cluster["id"].text()))
}

fn usage<'a>(pools: impl Iterator<Item = &'a Value>) -> Usage {
    let mut usage = Usage::new();
    for pool in pools.map(|pool| &pool["properties"]) {
        let size = pool["vmSize"].text();
        let cpus = Size::of(size).map_or(0, |size| size.cpus.into());
        let quotas = match pool["scaleSetPriority"].text() {
            "Spot" => vec![SPOT.to_owned()],
            _ => vec![REGIONAL.to_owned(), machines::family(size)],
        };
        for quota in quotas {
            *usage.entry(quota).or_default() += pool["count"].as_u64().unwrap_or(0) * cpus;
        }
    }
    usage
}

fn sku(region: &str, name: &str) -> Option<Value> {
    let size = Size::of(name)?;
    let numbers = [("vCPUs", size.cpus), ("MemoryGB", size.memory_gib()), ("GPUs", size.gpus)];
    // Numbers are strings here, and a size with no GPU does not say so.
    let present = numbers.into_iter().filter(|(_, number)| *number > 0);
    let capabilities = present.map(|(name, it)| json!({"name": name, "value": it.to_string()}));
    Some(json!({
        "resourceType": "virtualMachines",
        "name": name,
        "tier": "Standard",
        "size": name.strip_prefix("Standard_"),
        "family": machines::family(name),
        "locations": [region],
        "locationInfo": [{"location": region, "zones": ["2", "3", "1"], "zoneDetails": []}],
        "capabilities": capabilities.collect::<Value>(),
        "restrictions": [],
    }))
}
