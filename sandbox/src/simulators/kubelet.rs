//! Plays every node's kubelet. No container runs: a placed pod simply reports how it would fare.

use serde_json::{Value, json};

use super::object::Object;
use super::{Cluster, Snapshot, kinds, provisioning, report};
use crate::control_plane::api::ApiError;
use crate::json::{Json, now};

#[derive(PartialEq)]
enum Fate {
    Runs,
    Completes,
    /// With the program's last words.
    Crashes(String),
}

pub(super) async fn reconcile(cluster: &Cluster, snapshot: &Snapshot) {
    for pod in snapshot.pods.iter().filter(|pod| pod["spec"]["nodeName"].is_string()) {
        report(tend(cluster, snapshot, pod).await);
    }
}

async fn tend(cluster: &Cluster, snapshot: &Snapshot, pod: &Value) -> Result<(), ApiError> {
    // Only a finalizer can be holding a pod whose grace period is over.
    if pod["metadata"]["deletionGracePeriodSeconds"] == 0 {
        return Ok(());
    }
    let stranded = snapshot.nodes.iter().all(|node| pod["spec"]["nodeName"] != node.name());
    if pod.is_terminating() || stranded {
        return cluster.api.delete(kinds::POD, pod).await;
    }
    if matches!(pod["status"]["phase"].text(), "Succeeded" | "Failed") {
        return Ok(());
    }
    let fate = fate(cluster, pod).await?;
    if reported(pod).as_ref() == Some(&fate) {
        return Ok(());
    }
    cluster.api.patch_status(kinds::POD, pod, status(pod, &fate)).await
}

/// Judged afresh on every pass, so a crashing pod recovers as soon as its cause is mended.
async fn fate(cluster: &Cluster, pod: &Value) -> Result<Fate, ApiError> {
    if pod["spec"]["restartPolicy"] != "Always" {
        return Ok(Fate::Completes);
    }
    Ok(provisioning::crash(cluster, pod).await?.map_or(Fate::Runs, Fate::Crashes))
}

fn reported(pod: &Value) -> Option<Fate> {
    let state = &pod["status"]["containerStatuses"][0]["state"];
    match state["waiting"]["message"].as_str() {
        Some(message) => Some(Fate::Crashes(message.to_owned())),
        None => state["running"].is_object().then_some(Fate::Runs),
    }
}

fn status(pod: &Value, fate: &Fate) -> Value {
    let (phase, ready, reason) = match fate {
        Fate::Runs => ("Running", "True", ""),
        Fate::Completes => ("Succeeded", "False", "PodCompleted"),
        Fate::Crashes(_) => ("Running", "False", "ContainersNotReady"),
    };
    let conditions = [
        ("PodScheduled", "True", ""),
        ("Initialized", "True", ""),
        ("ContainersReady", ready, reason),
        ("Ready", ready, reason),
    ]
    .map(|(kind, status, reason)| {
        json!({"type": kind, "status": status, "reason": reason, "lastTransitionTime": now()})
    });
    let restarts =
        pod["status"]["containerStatuses"][0]["restartCount"].as_u64().unwrap_or_default();
    let containers: Vec<_> =
        pod["spec"]["containers"].items().iter().map(|it| container(it, fate, restarts)).collect();
    let initializers = pod["spec"]["initContainers"].items().iter().map(|it| {
        let sidecar = it["restartPolicy"] == "Always" && *fate != Fate::Completes;
        container(it, if sidecar { &Fate::Runs } else { &Fate::Completes }, 0)
    });
    json!({
        "phase": phase,
        "startTime": pod["status"]["startTime"].as_str().map_or_else(now, str::to_owned),
        "conditions": conditions,
        "containerStatuses": containers,
        "initContainerStatuses": initializers.collect::<Vec<_>>(),
    })
}

fn container(container: &Value, fate: &Fate, restarts: u64) -> Value {
    let ended = |code: u8, reason: &str, message: &str| {
        json!({"terminated": {
            "exitCode": code, "reason": reason, "message": message,
            "startedAt": now(), "finishedAt": now(),
        }})
    };
    let (state, last_state, restarts) = match fate {
        Fate::Runs => (json!({"running": {"startedAt": now()}}), json!({}), restarts),
        Fate::Completes => (ended(0, "Completed", ""), json!({}), restarts),
        Fate::Crashes(message) => (
            json!({"waiting": {"reason": "CrashLoopBackOff", "message": message}}),
            ended(1, "Error", message),
            restarts + 1,
        ),
    };
    json!({
        "name": container["name"],
        "image": container["image"],
        "imageID": "",
        "ready": *fate == Fate::Runs,
        "started": *fate == Fate::Runs,
        "restartCount": restarts,
        "state": state,
        "lastState": last_state,
    })
}
