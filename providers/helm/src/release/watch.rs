//! Finding out what helm is waiting for, since it does not say.

use std::time::Duration;

use hullform_kubernetes::readiness::{
    Readiness, blocker, condition, has_rollout, is_terminating, pod_trouble, rollout,
};
use hullform_kubernetes::text::scrub;
use hullform_kubernetes::{Cluster, KindRules, ObjectRef, Platforms, Poll};
use hullform_model::provider::StepContext;
use hullform_model::{Diagnostic, Json};
use serde_json::json;

use super::Release;
use super::inventory::{Sighting, look};
use crate::rendering::placed;

/// Runs `helm`, and reports on the workloads among `objects` meanwhile.
/// Returns its result, and what was unready at the last look.
pub(super) async fn while_running<T>(
    helm: impl Future<Output = T>,
    cluster: &Cluster,
    objects: &[Json],
    release: Release<'_>,
    context: &dyn StepContext,
) -> (T, Option<String>) {
    let (awaited, secrets) = (awaited(objects, release.namespace()), release.secrets());
    let look = || first_unready(cluster, &awaited, readiness, &secrets);
    reporting(helm, look, context).await
}

/// Runs `helm`, and reports what each `look` finds. Returns its result, and the last finding.
pub(super) async fn reporting<T, F: Future<Output = Option<String>>>(
    helm: impl Future<Output = T>,
    look: impl Fn() -> F,
    context: &dyn StepContext,
) -> (T, Option<String>) {
    let mut last = None;
    let report = async {
        // helm's own deadline ends this wait.
        let poll = Poll::new(Duration::MAX);
        while poll.again().await {
            // An atomic release is gone by the time that helm fails, so a reason is never cleared.
            if let Some(reason) = look().await {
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

pub(super) fn timed_out(error: &Diagnostic) -> bool {
    ["deadline", "timed out", "was stopped"].iter().any(|sign| error.detail.contains(sign))
}

/// The first of `objects` whose deletion has begun and not ended, with what holds it.
pub(super) async fn first_blocked(
    cluster: &Cluster,
    objects: &[Json],
    namespace: &str,
) -> Option<String> {
    let seen = look(cluster, objects.iter().collect(), namespace).await.ok()?;
    let live = seen.iter().filter_map(Sighting::live).find(|live| is_terminating(live))?;
    Some(format!("{}: {}", ObjectRef::of(live)?, blocker(cluster, live).await))
}

/// Waits until each Deployment has a pod, and then for the kinds that hold up their release.
/// Returns what is still not ready when time is up.
///
/// helm allows for `maxUnavailable`, so to it a lone pod that only ever crashes is ready.
pub(super) async fn until_serving(
    cluster: &Cluster,
    objects: &[Json],
    release: Release<'_>,
    platforms: &Platforms,
    poll: Poll,
    context: &dyn StepContext,
) -> Option<String> {
    let (namespace, secrets) = (release.namespace(), release.secrets());
    let mut watched = awaited(objects, namespace);
    watched.retain(|workload| workload.kind == "Deployment");
    let rules = |object: &ObjectRef| platforms.rules(&object.api_version, &object.kind);
    let custom = objects.iter().filter_map(|object| placed(object, namespace));
    watched
        .extend(custom.filter(|object| rules(object).is_some_and(KindRules::holds_up_its_release)));
    let readiness = |live: &Json| match ObjectRef::of(live).as_ref().and_then(rules) {
        Some(rules) => rules.readiness(live),
        None => serving(live),
    };
    loop {
        let reason = first_unready(cluster, &watched, readiness, &secrets).await?;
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

/// The objects that helm may wait for.
fn awaited(objects: &[Json], namespace: &str) -> Vec<ObjectRef> {
    let is_awaited = |object: &&Json| match object["kind"].as_str().unwrap_or_default() {
        "Service" => object["spec"]["type"] == "LoadBalancer",
        kind => has_rollout(kind) || matches!(kind, "Job" | "Pod" | "PersistentVolumeClaim"),
    };
    objects.iter().filter(is_awaited).filter_map(|object| placed(object, namespace)).collect()
}

fn readiness(live: &Json) -> Readiness {
    let (status, pending) = (&live["status"], |why: &str| Readiness::Pending(why.to_owned()));
    match live["kind"].as_str().unwrap_or_default() {
        "Job" => condition(live, "Complete", "True"),
        "Pod" if status["phase"] != "Succeeded" => condition(live, "Ready", "True"),
        "PersistentVolumeClaim" if status["phase"] != "Bound" => pending("it has no volume yet"),
        "Service" if status["loadBalancer"]["ingress"].is_null() => {
            pending("it has no address yet")
        }
        kind if has_rollout(kind) => rollout(live),
        _ => Readiness::Ready,
    }
}

/// A workload whose pod gives a reason comes before one that is merely slow.
async fn first_unready(
    cluster: &Cluster,
    workloads: &[ObjectRef],
    readiness: impl Fn(&Json) -> Readiness,
    secrets: &[String],
) -> Option<String> {
    let mut slow = None;
    for workload in workloads {
        let Ok(Some(live)) = cluster.get(workload).await else { continue };
        if let Readiness::Pending(count) = readiness(&live) {
            match pod_trouble(cluster, &live).await {
                Some(trouble) => return Some(finding(workload, &trouble, secrets)),
                None => slow = slow.or(Some(finding(workload, &count, secrets))),
            }
        }
    }
    slow
}

/// Any value in a sensitive YAML string may be the secret, so `secrets` has them all, names too.
/// The workload goes by the name that the plan shows, and only the cluster's words are struck.
fn finding(workload: &ObjectRef, said: &str, secrets: &[String]) -> String {
    format!("{workload}: {}", scrub(said, secrets))
}

#[cfg(test)]
mod tests {
    use hullform_model::Value;

    use super::*;

    #[test]
    fn a_secret_in_the_values_does_not_hide_which_workload_is_awaited() {
        let document = Value::from("name: frontend\npassword: hunter22\n").sensitive();
        let release = crate::release::block().empty().with("values", Value::tuple([document]));
        let workload = ObjectRef::new("apps/v1", "Deployment", Some("shop"), "frontend");
        assert_eq!(
            finding(&workload, "hunter22 is refused", &Release(&release).secrets()),
            "Deployment shop/frontend: (sensitive) is refused"
        );
    }
}
