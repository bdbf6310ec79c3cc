//! Keeps one Node for each machine of each agent pool.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::kubelet::DRIVER_ANNOTATION;
use super::object::Object;
use super::{Cluster, Snapshot, kinds, report};
use crate::azure::{SUBSCRIPTION, pools_of};
use crate::control_plane::api::ApiError;
use crate::json::{Json, merge, merged, now};
use crate::machines::{Size, Taint};

pub(super) const POOL_LABEL: &str = "kubernetes.azure.com/agentpool";
pub(super) const INSTANCE_TYPE_LABEL: &str = "node.kubernetes.io/instance-type";
pub(super) const GPU: &str = "nvidia.com/gpu";

/// Marks a Node as ours, and records the labels and taints that came from its pool.
const FROM_POOL: &str = "sandbox.hullform/from-pool";

pub(super) async fn reconcile(cluster: &Cluster, snapshot: &Snapshot) {
    let wanted = wanted(cluster);
    for node in &wanted {
        report(match snapshot.nodes.iter().find(|live| live.name() == node.name()) {
            None => cluster.api.create(kinds::NODE, node).await,
            Some(live) => update(cluster, live, node).await,
        });
    }
    for live in snapshot.nodes.iter().filter(|live| !live.annotation(FROM_POOL).is_empty()) {
        if wanted.iter().all(|node| node.name() != live.name()) {
            report(cluster.api.delete(kinds::NODE, live).await);
        }
    }
}

/// Follows a change to the pool, and keeps the labels and taints that others have added.
async fn update(cluster: &Cluster, live: &Value, node: &Value) -> Result<(), ApiError> {
    if live.annotation(FROM_POOL) == node.annotation(FROM_POOL) {
        return Ok(());
    }
    let old: Value = serde_json::from_str(live.annotation(FROM_POOL)).unwrap_or_default();
    let removed = old["labels"].fields().map(|(key, _)| (key.clone(), Value::Null));
    let current =
        node["metadata"]["labels"].fields().map(|(key, value)| (key.clone(), value.clone()));
    let from_pool = |taint: &Value| {
        let mut ours = old["taints"].items().iter().chain(node["spec"]["taints"].items());
        ours.any(|it| it["key"] == taint["key"] && it["effect"] == taint["effect"])
    };
    let foreign = live["spec"]["taints"].items().iter().filter(|taint| !from_pool(taint));
    let patch = json!({
        "metadata": {
            "labels": removed.chain(current).collect::<Value>(),
            "annotations": node["metadata"]["annotations"],
        },
        "spec": {"taints": foreign.chain(node["spec"]["taints"].items()).collect::<Vec<_>>()},
    });
    cluster.api.patch(kinds::NODE, live, patch).await
}

fn wanted(cluster: &Cluster) -> Vec<Value> {
    let document = cluster.document();
    let state = cluster.cloud.state();
    let mut nodes = Vec::new();
    for pool in pools_of(&state, &cluster.id) {
        let settings = &pool["properties"];
        if let Some(size) = Size::of(settings["vmSize"].text())
            && settings["provisioningState"] != "Deleting"
        {
            let count = settings["count"].as_u64().unwrap_or_default();
            nodes.extend((0..count).map(|index| node(&document, pool, size, index)));
        }
    }
    nodes
}

pub(super) fn node(cluster: &Value, pool: &Value, size: Size, index: u64) -> Value {
    let settings = &pool["properties"];
    // A pool made again with another size must not inherit the old one's Nodes.
    let seed = format!("{}{}", cluster["properties"]["resourceUID"], settings["vmSize"]);
    let digest = hex::encode(&Sha256::digest(seed.to_lowercase())[..4]);
    let scale_set = format!("aks-{}-{digest}-vmss", pool["name"].text());
    let name = format!("{scale_set}{index:06}");
    let labels = labels(cluster, pool, size, &name, index);

    let taints = settings["nodeTaints"].items().iter().map(Json::text);
    let taints: Vec<_> = taints.filter_map(Taint::parse).collect();

    let capacity = json!({
        "cpu": size.cpus.to_string(),
        "memory": format!("{}Gi", size.memory_gib()),
        "ephemeral-storage": format!("{}Gi", settings["osDiskSizeGB"]),
        "pods": settings["maxPods"].to_string(),
    });
    let has_driver = size.gpus > 0 && settings["gpuProfile"]["driver"] != "None";
    let annotations = json!({
        FROM_POOL: json!({"labels": labels, "taints": taints}).to_string(),
        DRIVER_ANNOTATION: has_driver.to_string(),
    });
    let provider_id = format!(
        "azure:///subscriptions/{SUBSCRIPTION}/resourceGroups/{}/providers/Microsoft.Compute\
         /virtualMachineScaleSets/{scale_set}/virtualMachines/{index}",
        cluster["properties"]["nodeResourceGroup"].text().to_lowercase(),
    );
    json!({
        "apiVersion": "v1",
        "kind": "Node",
        "metadata": {
            "name": name,
            "labels": labels,
            "annotations": annotations,
        },
        "spec": {"providerID": provider_id, "taints": taints},
        "status": ready_status(
            &capacity,
            settings["currentOrchestratorVersion"].text(),
            settings["osSKU"].text(),
        ),
    })
}

/// The status that a Node registers with.
pub(super) fn ready_status(capacity: &Value, version: &str, system: &str) -> Value {
    json!({
        "capacity": capacity,
        "allocatable": capacity,
        "conditions": [{
            "type": "Ready", "status": "True", "reason": "KubeletReady",
            "message": "simulated by the sandbox",
            "lastHeartbeatTime": now(), "lastTransitionTime": now(),
        }],
        "nodeInfo": {
            "kubeletVersion": format!("v{version}"),
            "operatingSystem": "linux",
            "architecture": "amd64",
            "osImage": system,
        },
    })
}

fn labels(cluster: &Value, pool: &Value, size: Size, node: &str, index: u64) -> Value {
    let (settings, region) = (&pool["properties"], cluster["location"].text());
    let mut zones = settings["availabilityZones"].items().iter().cycle();
    let zone = usize::try_from(index).ok().and_then(|index| zones.nth(index));
    let group = group_label(cluster["properties"]["nodeResourceGroup"].text());
    let accelerator = (size.gpus > 0).then_some("nvidia");

    let mut labels: Value =
        settings["nodeLabels"].fields().map(|(k, v)| (k.clone(), v.clone())).collect();
    let from_aks = json!({
        "agentpool": pool["name"],
        POOL_LABEL: pool["name"],
        INSTANCE_TYPE_LABEL: settings["vmSize"],
        "accelerator": accelerator,
        "kubernetes.azure.com/accelerator": accelerator,
        "kubernetes.azure.com/cluster": group.trim_matches(['-', '_', '.']),
        "kubernetes.azure.com/mode": settings["mode"].text().to_lowercase(),
        "kubernetes.azure.com/os-sku": settings["osSKU"],
        "kubernetes.azure.com/role": "agent",
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/hostname": node,
        "kubernetes.io/os": "linux",
        "topology.kubernetes.io/region": region,
        "topology.kubernetes.io/zone": zone.map_or("0".to_owned(), |zone| format!("{region}-{}", zone.text())),
    });
    merge(&mut labels, merged(json!({}), from_aks));
    labels
}

/// A label's value is shorter and plainer than a resource group's name may be.
pub(super) fn group_label(name: &str) -> String {
    name.chars().filter(|c| c.is_ascii_alphanumeric() || "-_.".contains(*c)).take(63).collect()
}
