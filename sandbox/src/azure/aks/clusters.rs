//! Managed clusters, each with a real control plane behind it.

use std::sync::Arc;

use axum::http::StatusCode;
use serde_json::{Value, json};
use uuid::Uuid;

use super::pools::pools_of;
use super::runtime::{self, Running};
use super::{
    LATENCY, check_idle, cluster_rules, cluster_settings, invalid, is_name, node_group,
    pool_settings,
};
use crate::azure::address::group_id;
use crate::azure::reply::{Fault, Outcome, Reply};
use crate::azure::{Call, State, compute, groups, identities, kind, operations, subscription};
use crate::json::{Json, merge, merged};
use crate::{Error, error};

pub(in crate::azure) fn list(call: &Call<'_>, state: &mut State) -> Outcome {
    let clusters = state.list(kind::CLUSTER, &call.address.parent);
    Ok(Reply::paged(call, clusters.into_iter().map(|it| with_pools(state, it)).collect()))
}

pub(in crate::azure) fn get(call: &Call<'_>, state: &mut State) -> Outcome {
    Ok(Reply::ok(with_pools(state, find(state, &call.address.path)?)))
}

pub(in crate::azure) fn put(call: &Call<'_>, state: &mut State) -> Outcome {
    let (address, body) = (&call.address, &call.body);
    if !is_name(&address.name, 63, "-_") {
        return Err(invalid("A cluster's name has up to 63 letters, digits and inner - or _."));
    }
    let location = subscription::location(call, state)?;
    let before = state.get(&address.path).cloned();
    let existed = before.is_some();
    let before = before.unwrap_or_default();
    call.check_preconditions(&before["eTag"])?;
    check_idle(state, &address.path)?;

    let previous = existed.then(|| &before["properties"]);
    let mut properties =
        cluster_settings::settle(address, &location, &body["properties"], previous)?;
    if body["sku"]["name"] == "Automatic" && cluster_rules::host_prefix(&properties).is_empty() {
        merge(&mut properties, json!({"dnsPrefix": "automatic"}));
    }
    let mut cluster = json!({
        "id": before["id"].as_str().map_or_else(|| address.with_lower_case_groups(), str::to_owned),
        "name": before["name"].as_str().unwrap_or(&address.name),
        "type": "Microsoft.ContainerService/ManagedClusters",
        "location": location,
        "sku": {"name": "Base", "tier": "Free"},
        "properties": properties,
    });
    for sku in [&before["sku"], &body["sku"]].into_iter().filter(|sku| sku.is_object()) {
        merge(&mut cluster, json!({"sku": sku}));
    }
    let identity = settle_identity(call, state, &before)?;
    merge(&mut cluster, json!({"identity": identity, "tags": tags(body)}));
    cluster_rules::check(&cluster)?;
    previous.map_or(Ok(()), |previous| cluster_rules::check_change(previous, &properties))?;
    cluster_rules::check_machines(state, &before["properties"], &properties)?;
    let pools = settle_pools(state, &cluster, &body["properties"]["agentPoolProfiles"], existed)?;
    compute::check_capacity(state, &location, &pools)?;
    let node_group = properties["nodeResourceGroup"].text();
    if !existed && state.get(&group_id(node_group)).is_some() {
        return Err(invalid(format!("The node resource group '{node_group}' already exists.")));
    }

    if !existed {
        let managed = json!({"managedBy": cluster["id"]});
        state.put(merged(groups::document(node_group, &location), managed));
    }
    pools.into_iter().for_each(|pool| state.put(pool));
    Ok(provision(call, state, cluster, existed))
}

/// PATCH changes tags only.
pub(in crate::azure) fn patch(call: &Call<'_>, state: &mut State) -> Outcome {
    let mut cluster = find(state, &call.address.path)?.clone();
    call.check_preconditions(&cluster["eTag"])?;
    check_idle(state, &call.address.path)?;
    cluster.extract("tags");
    Ok(provision(call, state, merged(cluster, json!({"tags": tags(&call.body)})), true))
}

pub(in crate::azure) fn delete(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = &call.address.path;
    let Some(cluster) = state.get(id) else {
        return Ok(Reply::empty(StatusCode::NO_CONTENT));
    };
    call.check_preconditions(&cluster["eTag"])?;
    check_idle(state, id)?;
    let location = cluster["location"].text().to_owned();
    state.set_provisioning_state(id, "Deleting");

    let (cloud, doomed) = (Arc::clone(call.cloud), id.clone());
    let work = async move {
        tokio::join!(runtime::stop(&cloud, &doomed), tokio::time::sleep(LATENCY));
        doomed
    };
    let ticket = operations::begin(call, state, id, work, |state, id| {
        forget(state, &id);
        Ok(())
    });
    Ok(ticket.announce(Reply::empty(StatusCode::ACCEPTED), call, &location))
}

/// Removes the cluster's documents and its node resource group.
pub(in crate::azure) fn forget(state: &mut State, id: &str) {
    if let Some(cluster) = state.get(id) {
        state.remove(&group_id(cluster["properties"]["nodeResourceGroup"].text()));
    }
    state.remove(id);
}

/// Stores the cluster and begins the operation that makes it so.
fn provision(call: &Call<'_>, state: &mut State, cluster: Value, existed: bool) -> Reply {
    let id = call.address.path.to_lowercase();
    let phase = if existed { "Updating" } else { "Creating" };
    let stamp =
        json!({"eTag": Uuid::new_v4().to_string(), "properties": {"provisioningState": phase}});
    let cluster = merged(cluster, stamp);
    state.put(cluster.clone());
    let reply = Reply::written(existed, with_pools(state, &cluster));
    let location = cluster["location"].text().to_owned();

    // After a failed creation, the next write tries again.
    let (cloud, needs_start) = (Arc::clone(call.cloud), !state.running.contains_key(&id));
    let work = async move {
        if needs_start {
            return runtime::start(cloud, &cluster).await.map(Some);
        }
        tokio::time::sleep(LATENCY).await;
        Ok(None)
    };
    let finish = move |state: &mut State, started| conclude(state, id, started);
    let ticket = operations::begin(call, state, &call.address.path, work, finish);
    ticket.announce(reply, call, &location)
}

fn conclude(
    state: &mut State,
    id: String,
    started: Result<Option<Running>, Error>,
) -> Result<(), Fault> {
    let phase = if started.is_ok() { "Succeeded" } else { "Failed" };
    let pools = pools_of(state, &id).into_iter().map(|pool| pool["id"].text().to_owned());
    for resource in pools.chain([id.clone()]).collect::<Vec<_>>() {
        state.set_provisioning_state(&resource, phase);
    }
    let failed = |cause| {
        Fault::new(StatusCode::INTERNAL_SERVER_ERROR, "ControlPlaneNotReady", error::chain(&cause))
    };
    if let Some(running) = started.map_err(failed)? {
        state.running.insert(id.clone(), running);
    }
    node_group::furnish(state, &id)
}

/// A cluster PUT creates the first pools. Later it can change pools, but not add or remove them.
fn settle_pools(
    state: &State,
    cluster: &Value,
    profiles: &Value,
    existed: bool,
) -> Result<Vec<Value>, Fault> {
    let current = pools_of(state, cluster["id"].text());
    let mut pools: Vec<Value> = Vec::new();
    for profile in profiles.items() {
        let name = profile["name"].text();
        let before = current.iter().copied().find(|pool| pool["name"] == name);
        if existed && before.is_none() {
            let message =
                format!("A new agent pool was introduced: add '{name}' through agentPools.");
            return Err(Fault::bad_request("BadRequest", message));
        }
        let mut pool = pool_settings::settle(cluster, name, profile, before)?;
        if !existed
            && pools.is_empty()
            && pool["properties"]["upgradeSettings"]["maxSurge"].is_null()
        {
            merge(&mut pool, json!({"properties": {"upgradeSettings": {"maxSurge": "10%"}}}));
        }
        pools.push(pool);
    }
    let untouched =
        current.into_iter().filter(|old| pools.iter().all(|new| new["name"] != old["name"]));
    let all: Vec<_> = untouched.chain(&pools).collect();
    if !all.iter().any(|pool| pool["properties"]["mode"] == "System") {
        return Err(invalid("agentPoolProfiles must include a System pool."));
    }
    all.into_iter().try_for_each(|pool| cluster_rules::check_pool(state, cluster, pool))?;
    Ok(pools)
}

fn settle_identity(call: &Call<'_>, state: &mut State, before: &Value) -> Result<Value, Fault> {
    let wanted = &call.body["identity"];
    match (wanted["type"].text(), wanted["userAssignedIdentities"].fields().count()) {
        ("", _) if before.is_object() => Ok(before["identity"].clone()),
        ("SystemAssigned", _) | ("UserAssigned", 1) => {
            identities::attach(state, &call.address.path, wanted, before)
        }
        _ => Err(invalid("A cluster's identity is SystemAssigned, or one that is UserAssigned.")),
    }
}

/// Empty tags vanish.
fn tags(body: &Value) -> Option<&Value> {
    Some(&body["tags"]).filter(|tags| tags.fields().next().is_some())
}

fn with_pools(state: &State, cluster: &Value) -> Value {
    let profile = |pool: &Value| merged(pool["properties"].clone(), json!({"name": pool["name"]}));
    let profiles: Vec<_> = pools_of(state, cluster["id"].text()).into_iter().map(profile).collect();
    merged(cluster.clone(), json!({"properties": {"agentPoolProfiles": profiles}}))
}

fn find<'a>(state: &'a State, id: &str) -> Result<&'a Value, Fault> {
    state.get(id).ok_or_else(|| Fault::no_resource(id))
}
