//! Plays NVIDIA's GPU Operator, and Node Feature Discovery, through which it finds GPUs.

mod discovery;
mod operands;

use serde_json::{Value, json};

pub(super) use self::operands::is_driver;
use super::kubelet::Fate;
use super::object::{Object, condition, set_labels, set_status};
use super::{Cluster, Snapshot, report};
use crate::control_plane::api::{Api, ApiError, Kind};
use crate::json::Json;

pub(super) const CLUSTER_POLICY: Kind =
    Kind { root: "/apis/nvidia.com/v1", plural: "clusterpolicies" };

const PROGRAM: &str = "gpu-operator";
const PRESENT_LABEL: &str = "nvidia.com/gpu.present";

pub(super) async fn reconcile(cluster: &Cluster, snapshot: &Snapshot) {
    discovery::reconcile(&cluster.api, snapshot).await;
    if let Some(operator) = snapshot.running(PROGRAM) {
        report(operate(&cluster.api, snapshot, operator.namespace()).await);
    }
}

/// What keeps `pod` from running on `node`, if it is one of theirs and something does.
pub(super) async fn trouble(
    cluster: &Cluster,
    snapshot: &Snapshot,
    pod: &Value,
    node: &Value,
) -> Result<Option<Fate>, ApiError> {
    let crash = discovery::crash(&cluster.api, pod).await?.map(Fate::Crashes);
    Ok(crash.or_else(|| operands::stall(snapshot, pod, node).map(Fate::Stalls)))
}

async fn operate(api: &Api, snapshot: &Snapshot, namespace: &str) -> Result<(), ApiError> {
    let mut policies = api.list(CLUSTER_POLICY).await?;
    policies.sort_by_key(|policy| policy["metadata"]["creationTimestamp"].text().to_owned());
    let Some((policy, later)) = policies.split_first() else { return Ok(()) };
    for policy in later {
        set_status(api, CLUSTER_POLICY, policy, json!({"state": "ignored"})).await?;
    }
    for node in &snapshot.nodes {
        let has_gpu = discovery::found_gpu(node);
        if has_gpu || !node.label(PRESENT_LABEL).is_empty() {
            report(set_labels(api, node, json!({PRESENT_LABEL: has_gpu.to_string()})).await);
        }
    }
    let gpu_nodes = snapshot.nodes.iter().filter(|node| discovery::found_gpu(node)).count();
    let verdict = match operands::reconcile(api, policy, namespace).await {
        Err(problem) if problem.is_stale() => return Ok(()),
        Err(problem) => Err(("ReconcileFailed", problem.to_string())),
        Ok(unready) if !unready.is_empty() => {
            Err(("OperandNotReady", format!("not ready: {}", unready.join(", "))))
        }
        // As with the real one, "ready" does not mean that there is a GPU.
        Ok(_) if !snapshot.nodes.iter().any(discovery::has_visited) => Ok("NFDLabelsMissing"),
        Ok(_) if gpu_nodes == 0 => Ok("NoGPUNodes"),
        Ok(_) => Ok("Reconciled"),
    };
    let (state, ready, error) = match &verdict {
        Ok(reason) => ("ready", ("True", *reason, ""), ("False", "Ready", "")),
        Err((reason, why)) => ("notReady", ("False", "Error", ""), ("True", *reason, &**why)),
    };
    let conditions = [("Ready", ready), ("Error", error)]
        .map(|(kind, (status, reason, why))| condition(policy, kind, status, reason, why));
    let status = json!({"state": state, "namespace": namespace, "conditions": conditions});
    set_status(api, CLUSTER_POLICY, policy, status).await
}
