//! `kubernetes_workload_check`: a workload that must be available, on the right nodes.

use std::collections::BTreeSet;

use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, Json, Type, Value};

use super::wait::Wait;
use crate::readiness::{Readiness, condition, has_rollout, is_terminating, pod_trouble, rollout};
use crate::text::label_selector;
use crate::{ApiError, Cluster, ObjectRef, items};

const ANY_VALUE: &str = "*";

/// The names of the nodes that it runs on, or what is still amiss.
type Verdict = Result<BTreeSet<String>, String>;

pub(super) fn block() -> Block {
    Block::new()
        .attribute("kind", Attribute::defaulted("Deployment"))
        .attribute("node_labels", Attribute::optional(Type::map(Type::String)))
        .attribute("nodes", Attribute::computed(Type::list(Type::String)))
}

pub(super) fn validate(config: &Value) -> Diagnostics {
    let unknown = config.get("kind").as_str().filter(|kind| !has_rollout(kind));
    let problem = unknown.map(|_| {
        Diagnostic::error("invalid `kind`")
            .detail("It must be \"Deployment\", \"StatefulSet\" or \"DaemonSet\".")
            .argument("kind")
    });
    problem.into_iter().collect()
}

/// The spec of a pod that must run where the workload must.
pub(super) fn placement(value: &Value) -> Value {
    Value::object([("nodeSelector", value.get("node_labels").clone())])
}

/// Returns `value` with the nodes that the workload was seen on.
pub(super) async fn run(wait: Wait<'_>, value: &Value) -> Result<Value, Diagnostic> {
    let labels = value.get("node_labels").to_json();
    loop {
        match inspect(wait.cluster, wait.object, &labels).await {
            Ok(Ok(nodes)) => {
                let nodes = Value::list(Type::String, nodes.into_iter().map(Value::from));
                return Ok(value.clone().with("nodes", nodes));
            }
            Ok(Err(reason)) => wait.because(&reason).await?,
            Err(error) => wait.despite(error).await?,
        }
    }
}

async fn inspect(
    cluster: &Cluster,
    object: &ObjectRef,
    labels: &Json,
) -> Result<Verdict, ApiError> {
    let Some(workload) = cluster.get(object).await? else {
        return Ok(Err("it does not exist".to_owned()));
    };
    if let Readiness::Pending(reason) | Readiness::Failed(reason) = rollout(&workload) {
        return Ok(Err(match pod_trouble(cluster, &workload).await {
            Some(trouble) => format!("{reason}: {trouble}"),
            None => reason,
        }));
    }
    let namespace = Some(object.namespace_or_default());
    // It only narrows the list: `serves` decides.
    let selector = label_selector(&workload["spec"]["selector"]["matchLabels"]);
    let mut pods = cluster.list("v1", "Pod", namespace, &selector).await?;
    pods.retain(|pod| serves(pod, &workload));
    let nodes = cluster.list("v1", "Node", None, "").await?;
    Ok(verdict(&workload, &pods, &nodes, labels))
}

/// Whether `pod` is the workload's own, and has neither ended nor been told to.
fn serves(pod: &Json, workload: &Json) -> bool {
    let (metadata, own) = (&pod["metadata"], &workload["metadata"]);
    // A Deployment owns its pods through ReplicaSets, which it names after itself.
    let replica_set = own["name"]
        .as_str()
        .zip(metadata["labels"]["pod-template-hash"].as_str())
        .map(|(name, hash)| format!("{name}-{hash}"));
    let is_owner = |owner: &Json| {
        owner["uid"] == own["uid"]
            || (workload["kind"] == "Deployment"
                && owner["name"].as_str() == replica_set.as_deref())
    };
    items(&metadata["ownerReferences"]).iter().any(is_owner)
        && !is_terminating(pod)
        && !matches!(pod["status"]["phase"].as_str(), Some("Succeeded" | "Failed"))
}

/// The pods are counted again, since a workload's status lags behind the loss of a node.
fn verdict(workload: &Json, pods: &[Json], nodes: &[Json], labels: &Json) -> Verdict {
    let wanted = workload["spec"]["replicas"].as_u64();
    let wanted = wanted.or(workload["status"]["desiredNumberScheduled"].as_u64()).unwrap_or(0);
    if wanted == 0 {
        return Err("it asks for no pods".to_owned());
    } else if (pods.len() as u64) < wanted {
        return Err(format!("{} of {wanted} pods exist", pods.len()));
    }
    pods.iter().map(|pod| node_of(pod, nodes, labels)).collect()
}

fn node_of(pod: &Json, nodes: &[Json], labels: &Json) -> Result<String, String> {
    let name = pod["metadata"]["name"].as_str().unwrap_or_default();
    let host = pod["spec"]["nodeName"].as_str().unwrap_or_default();
    let node = nodes.iter().find(|node| node["metadata"]["name"] == host);
    let Some(node) = node.filter(|_| condition(pod, "Ready", "True") == Readiness::Ready) else {
        return Err(format!("pod {name} is not ready"));
    };
    for (key, wanted) in labels.as_object().into_iter().flatten() {
        let (actual, Some(wanted)) = (&node["metadata"]["labels"][key], wanted.as_str()) else {
            continue;
        };
        if actual.is_null() || (wanted != ANY_VALUE && actual != wanted) {
            return Err(format!("pod {name} is on {host}, which lacks the label {key}={wanted}"));
        }
    }
    Ok(host.to_owned())
}
