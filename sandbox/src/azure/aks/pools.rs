//! Agent pools. Their nodes are the simulators' business.

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{LATENCY, check_idle, cluster_rules, pool_settings, resolve_version};
use crate::azure::reply::{Fault, Outcome, Reply};
use crate::azure::{Address, Call, Cloud, State, compute, kind, operations};
use crate::json::{Json, merged};

pub(crate) fn pools_of<'a>(state: &'a State, cluster: &str) -> Vec<&'a Value> {
    state.list(kind::POOL, cluster)
}

/// Adds one machine as the cluster autoscaler does: through Compute, with no AKS operation.
pub(crate) fn grow_pool(cloud: &Cloud, id: &str) -> Result<(), Fault> {
    let mut state = cloud.state();
    let found = state.get(id).zip(state.get(&Address::parse(id).parent));
    let (pool, cluster) = found.ok_or_else(|| Fault::no_resource(id))?;
    let count = pool["properties"]["count"].as_u64().unwrap_or(0) + 1;
    let grown = merged(pool.clone(), json!({"properties": {"count": count}}));
    compute::check_capacity(&state, cluster["location"].text(), std::slice::from_ref(&grown))?;
    state.put(grown);
    cloud.changes.send_replace(());
    Ok(())
}

pub(in crate::azure) fn get(call: &Call<'_>, state: &mut State) -> Outcome {
    state.get(&call.address.path).cloned().map(Reply::ok).ok_or_else(|| {
        Fault::not_found(
            "NotFound",
            format!("The cluster has no agent pool '{}'.", call.address.name),
        )
    })
}

/// The control plane's version, and the three minor versions before it.
pub(in crate::azure) fn versions(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = &call.address.parent;
    let cluster = state.get(id).ok_or_else(|| Fault::no_resource(id))?;
    let (minor, current) = resolve_version(&cluster["properties"]["kubernetesVersion"])?;
    let older = (minor.saturating_sub(3)..minor).map(|minor| format!("1.{minor}.0"));
    let versions = older.chain([current]).map(|version| json!({"kubernetesVersion": version}));
    Ok(Reply::ok(json!({
        "id": call.address.path,
        "name": "default",
        "properties": {"agentPoolVersions": versions.collect::<Value>()},
    })))
}

pub(in crate::azure) fn put(call: &Call<'_>, state: &mut State) -> Outcome {
    let address = &call.address;
    let cluster = idle_cluster(call, state)?;
    let before = state.get(&address.path);
    let pool = pool_settings::settle(cluster, &address.name, &call.body["properties"], before)?;
    if pool["properties"]["mode"] != "System" {
        check_another_system_pool(call, state)?;
    }
    let (existed, location) = (before.is_some(), cluster["location"].text().to_owned());
    cluster_rules::check_pool(state, cluster, &pool)?;
    compute::check_capacity(state, &location, std::slice::from_ref(&pool))?;
    state.put(pool.clone());

    let id = address.path.clone();
    let work = tokio::time::sleep(LATENCY);
    let ticket = operations::begin(call, state, &address.parent, work, move |state, ()| {
        state.set_provisioning_state(&id, "Succeeded");
        Ok(())
    });
    Ok(ticket.announce(Reply::written(existed, pool), call, &location))
}

pub(in crate::azure) fn delete(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = call.address.path.clone();
    if state.get(&id).is_none() {
        return Ok(Reply::empty(StatusCode::NO_CONTENT));
    }
    let location = idle_cluster(call, state)?["location"].text().to_owned();
    check_another_system_pool(call, state)?;
    state.set_provisioning_state(&id, "Deleting");

    let work = tokio::time::sleep(LATENCY);
    let ticket = operations::begin(call, state, &call.address.parent, work, move |state, ()| {
        state.remove(&id);
        Ok(())
    });
    Ok(ticket.announce(Reply::empty(StatusCode::ACCEPTED), call, &location))
}

fn idle_cluster<'a>(call: &Call<'_>, state: &'a State) -> Result<&'a Value, Fault> {
    let address = &call.address;
    let pool = state.get(&address.path).unwrap_or(&Value::Null);
    call.check_preconditions(&pool["properties"]["eTag"])?;
    check_idle(state, &address.parent)?;
    state.get(&address.parent).ok_or_else(|| Fault::no_resource(&address.parent))
}

fn check_another_system_pool(call: &Call<'_>, state: &State) -> Result<(), Fault> {
    let remains = |pool: &Value| {
        pool["properties"]["mode"] == "System"
            && !pool["name"].text().eq_ignore_ascii_case(&call.address.name)
    };
    if pools_of(state, &call.address.parent).into_iter().any(remains) {
        return Ok(());
    }
    Err(Fault::bad_request("OperationNotAllowed", "A cluster must keep at least one System pool."))
}
