//! Plays every node's kubelet. No container runs: a placed pod simply reports how it would fare.

mod command;
mod devices;
mod logs;
mod status;

use serde_json::Value;

pub(super) use self::devices::{DRIVER_ANNOTATION, gpus, has_driver};
pub(super) use self::logs::serve as serve_logs;
use super::object::{Object, set_status};
use super::{Cluster, Snapshot, gpu_operator, kinds, provisioning, report};
use crate::control_plane::api::ApiError;
use crate::json::{Json, merged};

#[derive(PartialEq)]
pub(super) enum Fate {
    Runs,
    /// For good, with each container's own [`command::Exit`].
    Ends,
    /// With the program's last words.
    Crashes(String),
    /// With the last words of its first init container.
    Stalls(String),
}

pub(super) async fn reconcile(cluster: &Cluster, snapshot: &Snapshot) {
    for node in &snapshot.nodes {
        let status = merged(devices::status(snapshot, node), logs::endpoint());
        report(set_status(&cluster.api, kinds::NODE, node, status).await);
    }
    for pod in snapshot.pods.iter().filter(|pod| pod["spec"]["nodeName"].is_string()) {
        report(tend(cluster, snapshot, pod).await);
    }
}

async fn tend(cluster: &Cluster, snapshot: &Snapshot, pod: &Value) -> Result<(), ApiError> {
    // Only a finalizer can be holding a pod whose grace period is over.
    if pod["metadata"]["deletionGracePeriodSeconds"] == 0 {
        return Ok(());
    }
    let node = snapshot.nodes.iter().find(|node| pod["spec"]["nodeName"] == node.name());
    let Some(node) = node.filter(|_| !pod.is_terminating()) else {
        return cluster.api.delete(kinds::POD, pod).await;
    };
    if matches!(pod["status"]["phase"].text(), "Succeeded" | "Failed") {
        return Ok(());
    }
    let fate = fate(cluster, snapshot, pod, node).await?;
    if status::reported(pod).as_ref() == Some(&fate) {
        return Ok(());
    }
    cluster.api.patch_status(kinds::POD, pod, status::of(pod, &fate)).await
}

/// Judged afresh on every pass, so a crashing pod recovers as soon as its cause is mended.
async fn fate(
    cluster: &Cluster,
    snapshot: &Snapshot,
    pod: &Value,
    node: &Value,
) -> Result<Fate, ApiError> {
    let mut exits = pod["spec"]["containers"].items().iter().map(command::run);
    match (pod["spec"]["restartPolicy"].text(), exits.find(|exit| exit.code != 0)) {
        ("Never", _) | ("OnFailure", None) => return Ok(Fate::Ends),
        (_, Some(failure)) => return Ok(Fate::Crashes(failure.output)),
        (_, None) => {}
    }
    if let Some(trouble) = gpu_operator::trouble(cluster, snapshot, pod, node).await? {
        return Ok(trouble);
    }
    Ok(provisioning::crash(cluster, pod).await?.map_or(Fate::Runs, Fate::Crashes))
}
