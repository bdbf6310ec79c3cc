//! Finding out what helm is waiting for, since it does not say.

use std::time::Duration;

use hullform_kubernetes::readiness::{Readiness, has_rollout, pod_trouble, rollout};
use hullform_kubernetes::{Cluster, ObjectRef, Poll};
use hullform_model::Json;
use hullform_model::provider::StepContext;
use serde_json::json;

use crate::rendering::named;

/// Runs `helm`, and reports on the workloads among `objects` meanwhile.
/// Returns its result, and what was unready at the last look.
pub(super) async fn while_running<T>(
    helm: impl Future<Output = T>,
    cluster: &Cluster,
    objects: &[Json],
    namespace: &str,
    context: &dyn StepContext,
) -> (T, Option<String>) {
    let workloads = workloads(objects, namespace);
    let mut last = None;
    let report = async {
        // helm's own deadline ends this wait.
        let poll = Poll::new(Duration::MAX);
        while poll.again().await {
            // An atomic release is gone by the time that helm fails, so a reason is never cleared.
            if let Some(reason) = first_unready(cluster, &workloads, rollout).await {
                context.progress(&reason);
                last = Some(reason);
            }
        }
        std::future::pending().await
    };
    let result = tokio::select! {
        result = helm => result,
        never = report => never,
    };
    (result, last)
}

/// Waits until each Deployment has a pod, or returns why one still has none.
///
/// helm allows for `maxUnavailable`, so to it a lone pod that only ever crashes is ready.
pub(super) async fn until_serving(
    cluster: &Cluster,
    objects: &[Json],
    namespace: &str,
    poll: Poll,
    context: &dyn StepContext,
) -> Option<String> {
    let mut deployments = workloads(objects, namespace);
    deployments.retain(|workload| workload.kind == "Deployment");
    loop {
        let reason = first_unready(cluster, &deployments, serving).await?;
        context.progress(&reason);
        if !poll.again().await {
            return Some(reason);
        }
    }
}

fn serving(deployment: &Json) -> Readiness {
    if deployment["spec"]["replicas"] == 0 || deployment["spec"]["paused"] == true {
        return Readiness::Ready;
    }
    rollout(
        &json!({ "metadata": deployment["metadata"], "spec": { "replicas": 1 }, "status": deployment["status"] }),
    )
}

fn workloads(objects: &[Json], namespace: &str) -> Vec<ObjectRef> {
    let in_namespace = |(mut object, _): (ObjectRef, _)| {
        object.namespace.get_or_insert_with(|| namespace.to_owned());
        object
    };
    named(objects).map(in_namespace).filter(|object| has_rollout(&object.kind)).collect()
}

/// A workload whose pod gives a reason comes before one that is merely slow.
async fn first_unready(
    cluster: &Cluster,
    workloads: &[ObjectRef],
    readiness: fn(&Json) -> Readiness,
) -> Option<String> {
    let mut slow = None;
    for workload in workloads {
        let Ok(Some(live)) = cluster.get(workload).await else { continue };
        if let Readiness::Pending(count) = readiness(&live) {
            match pod_trouble(cluster, &live).await {
                Some(trouble) => return Some(format!("{workload}: {trouble}")),
                None => slow = slow.or(Some(format!("{workload}: {count}"))),
            }
        }
    }
    slow
}
