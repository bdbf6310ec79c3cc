//! Managed clusters, each with a real control plane behind it.

use std::sync::Arc;

use axum::http::StatusCode;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use uuid::Uuid;

use super::pools::pools_of;
use super::{
    LATENCY, check_idle, check_preconditions, cluster_settings, invalid, pool_settings,
    with_operation,
};
use crate::azure::address::group_id;
use crate::azure::reply::{Fault, Outcome, Reply};
use crate::azure::{
    Address, Call, Cloud, State, TENANT, groups, identities, kind, operations, subscription,
};
use crate::control_plane::ControlPlane;
use crate::json::{Json, merge, merged};
use crate::simulators::Simulators;
use crate::{Error, error};

/// What runs on this machine for one cluster.
pub(in crate::azure) struct Running {
    control_plane: ControlPlane,
    simulators: Simulators,
}

pub(in crate::azure) fn list(call: &Call<'_>, state: &mut State) -> Outcome {
    let clusters = state.list(kind::CLUSTER, &call.address.parent);
    Ok(Reply::paged(call, clusters.into_iter().map(|it| with_pools(state, it)).collect()))
}

pub(in crate::azure) fn get(call: &Call<'_>, state: &mut State) -> Outcome {
    Ok(Reply::ok(with_pools(state, find(state, &call.address.path)?)))
}

pub(in crate::azure) fn put(call: &Call<'_>, state: &mut State) -> Outcome {
    let (address, body) = (&call.address, &call.body);
    if !cluster_settings::is_name(&address.name, 63, "-_") {
        return Err(invalid("A cluster's name has up to 63 letters, digits and inner - or _."));
    }
    let location = subscription::location(call, state)?;
    let before = state.get(&address.path).cloned();
    let existed = before.is_some();
    let before = before.unwrap_or_default();
    check_preconditions(call, &before["eTag"])?;
    check_idle(state, &address.path)?;

    let previous = existed.then(|| &before["properties"]);
    let properties = cluster_settings::settle(address, &location, &body["properties"], previous)?;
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
    let pools = settle_pools(state, &cluster, &body["properties"]["agentPoolProfiles"], existed)?;
    let node_group = properties["nodeResourceGroup"].text();
    if !existed && state.get(&group_id(node_group)).is_some() {
        return Err(invalid(format!("The node resource group '{node_group}' already exists.")));
    }
    let identity = settle_identity(call, state, &before["identity"])?;

    if !existed {
        let managed = json!({"managedBy": cluster["id"]});
        state.put(merged(groups::document(node_group, &location), managed));
    }
    pools.into_iter().for_each(|pool| state.put(pool));
    merge(&mut cluster, json!({"identity": identity, "tags": tags(body)}));
    Ok(provision(call, state, cluster, existed))
}

/// PATCH changes tags only.
pub(in crate::azure) fn patch(call: &Call<'_>, state: &mut State) -> Outcome {
    let mut cluster = find(state, &call.address.path)?.clone();
    check_preconditions(call, &cluster["eTag"])?;
    check_idle(state, &call.address.path)?;
    cluster.extract("tags");
    Ok(provision(call, state, merged(cluster, json!({"tags": tags(&call.body)})), true))
}

pub(in crate::azure) fn delete(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = &call.address.path;
    let Some(cluster) = state.get(id) else {
        return Ok(Reply::empty(StatusCode::NO_CONTENT));
    };
    check_preconditions(call, &cluster["eTag"])?;
    check_idle(state, id)?;
    let location = cluster["location"].text().to_owned();
    state.set_provisioning_state(id, "Deleting");

    let (cloud, doomed) = (Arc::clone(call.cloud), id.clone());
    let work = async move {
        tokio::join!(stop(&cloud, &doomed), tokio::time::sleep(LATENCY));
        doomed
    };
    let ticket = operations::begin(call.cloud, state, id, work, |state, id| {
        forget(state, &id);
        Ok(())
    });
    Ok(with_operation(Reply::empty(StatusCode::ACCEPTED), call, &location, &ticket))
}

pub(in crate::azure) fn user_credential(call: &Call<'_>, state: &mut State) -> Outcome {
    credential(call, state, "clusterUser")
}

pub(in crate::azure) fn admin_credential(call: &Call<'_>, state: &mut State) -> Outcome {
    if find(state, &call.address.parent)?["properties"]["disableLocalAccounts"] == true {
        let message = "Getting static credential is not allowed: local accounts are disabled.";
        return Err(Fault::bad_request("BadRequest", message));
    }
    credential(call, state, "clusterAdmin")
}

/// Ends the cluster's processes.
pub(in crate::azure) async fn stop(cloud: &Cloud, id: &str) {
    let running = cloud.state().running.remove(&id.to_lowercase());
    if let Some(Running { control_plane, simulators }) = running {
        drop(simulators);
        control_plane.stop().await;
    }
}

/// Removes the cluster's documents and its node resource group.
pub(in crate::azure) fn forget(state: &mut State, id: &str) {
    if let Some(cluster) = state.get(id) {
        state.remove(&group_id(cluster["properties"]["nodeResourceGroup"].text()));
    }
    state.remove(id);
}

fn credential(call: &Call<'_>, state: &State, role: &str) -> Outcome {
    let cluster = Address::parse(&call.address.parent);
    let Some(running) = state.running.get(&cluster.path.to_lowercase()) else {
        let message =
            "The cluster has no control plane: an operation is in progress or has failed.";
        return Err(Fault::conflict("OperationNotAllowed", message));
    };
    let user = format!("{role}_{}_{}", cluster.group.unwrap_or_default(), cluster.name);
    let kubeconfig = BASE64_STANDARD.encode(running.control_plane.kubeconfig(&cluster.name, &user));
    Ok(Reply::ok(json!({"kubeconfigs": [{"name": role, "value": kubeconfig}]})))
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
            return start(cloud, &cluster).await.map(Some);
        }
        tokio::time::sleep(LATENCY).await;
        Ok(None)
    };
    let finish = move |state: &mut State, started| conclude(state, id, started);
    let ticket = operations::begin(call.cloud, state, &call.address.path, work, finish);
    with_operation(reply, call, &location, &ticket)
}

async fn start(cloud: Arc<Cloud>, cluster: &Value) -> Result<Running, Error> {
    let properties = &cluster["properties"];
    let dir = cloud.clusters_dir.join(properties["resourceUID"].text());
    let issuer = cluster_settings::issuer(properties, cluster["location"].text());
    let control_plane = ControlPlane::start(&cloud.programs, &dir, &issuer).await?;
    let simulators = Simulators::start(cloud, cluster["id"].text(), &control_plane).await;
    Ok(Running { control_plane, simulators })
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
        add_late_fields(state, &id)?;
        state.running.insert(id, running);
    }
    Ok(())
}

/// What a client sees only if it reads the cluster again after creation.
fn add_late_fields(state: &mut State, id: &str) -> Result<(), Fault> {
    let cluster = find(state, id)?.clone();
    let providers = group_id(cluster["properties"]["nodeResourceGroup"].text()) + "/providers";
    let address = Address::parse(&format!(
        "{providers}/Microsoft.ManagedIdentity/userAssignedIdentities/{}-agentpool",
        cluster["name"].text()
    ));
    let kubelet = identities::create(state, &address, cluster["location"].text());
    let outbound = format!("{providers}/Microsoft.Network/publicIPAddresses/{}", Uuid::new_v4());
    let late = json!({
        "identityProfile": {"kubeletidentity": {
            "resourceId": kubelet["id"],
            "clientId": kubelet["properties"]["clientId"],
            "objectId": kubelet["properties"]["principalId"],
        }},
        "networkProfile": {"loadBalancerProfile": {"effectiveOutboundIPs": [{"id": outbound}]}},
    });
    state.patch(id, json!({"properties": late}));
    state.put(kubelet);
    Ok(())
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
    if !untouched.chain(&pools).any(|pool| pool["properties"]["mode"] == "System") {
        return Err(invalid("agentPoolProfiles must include a System pool."));
    }
    Ok(pools)
}

fn settle_identity(call: &Call<'_>, state: &mut State, before: &Value) -> Result<Value, Fault> {
    let wanted = &call.body["identity"];
    match wanted["type"].text() {
        "" if before.is_object() => Ok(before.clone()),
        "SystemAssigned" if before["type"] == "SystemAssigned" => Ok(before.clone()),
        "SystemAssigned" => {
            let principal = identities::new_principal(state, &call.address.path);
            Ok(json!({"type": "SystemAssigned", "principalId": principal, "tenantId": TENANT}))
        }
        "UserAssigned" => {
            let ids: Vec<_> = wanted["userAssignedIdentities"].fields().map(|(id, _)| id).collect();
            let [id] = ids[..] else {
                return Err(invalid("A cluster takes exactly one user-assigned identity."));
            };
            let missing = || invalid(format!("There is no identity '{id}'."));
            let found = &state.get(id).ok_or_else(missing)?["properties"];
            let ids = json!({"clientId": found["clientId"], "principalId": found["principalId"]});
            Ok(json!({"type": "UserAssigned", "userAssignedIdentities": {id: ids}}))
        }
        _ => Err(invalid("identity.type must be SystemAssigned or UserAssigned.")),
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
