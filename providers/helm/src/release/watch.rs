//! Finding out what helm is waiting for, since it does not say.

use std::time::Duration;

use hullform_kubernetes::readiness::{Readiness, has_rollout, pod_trouble, rollout};
use hullform_kubernetes::{Cluster, ObjectRef, Poll};
use hullform_model::Json;
use hullform_model::provider::StepContext;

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
    let in_namespace = |(mut object, _): (ObjectRef, _)| {
        object.namespace.get_or_insert_with(|| namespace.to_owned());
        object
    };
    let workloads: Vec<_> =
        named(objects).map(in_namespace).filter(|o| has_rollout(&o.kind)).collect();
    let mut last = None;
    let report = async {
        // helm's own deadline ends this wait.
        let poll = Poll::new(Duration::MAX);
        while poll.again().await {
            // An atomic release is gone by the time that helm fails, so a reason is never cleared.
            if let Some(reason) = first_unready(cluster, &workloads).await {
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

/// A workload whose pod gives a reason comes before one that is merely slow.
async fn first_unready(cluster: &Cluster, workloads: &[ObjectRef]) -> Option<String> {
    let mut slow = None;
    for workload in workloads {
        let Ok(Some(live)) = cluster.get(workload).await else { continue };
        if let Readiness::Pending(count) = rollout(&live) {
            match pod_trouble(cluster, &live).await {
                Some(trouble) => return Some(format!("{workload}: {trouble}")),
                None => slow = slow.or(Some(format!("{workload}: {count}"))),
            }
        }
    }
    slow
}
