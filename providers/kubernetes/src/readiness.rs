//! Whether an object is usable yet: pure predicates, and the reasons that pods give.

use hullform_model::Json;

use crate::field::items;
use crate::text::label_selector;
use crate::{Cluster, ObjectRef};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Readiness {
    Ready,
    /// What it is waiting for.
    Pending(String),
    /// Why waiting longer cannot help.
    Failed(String),
}

impl Readiness {
    /// This verdict, or the next one if this is `Ready`.
    #[must_use]
    pub fn and(self, next: impl FnOnce() -> Self) -> Self {
        if self == Self::Ready { next() } else { self }
    }
}

/// One entry of `status.conditions`.
#[derive(Clone, Copy, Debug)]
pub struct Condition<'a>(&'a Json);

impl<'a> Condition<'a> {
    /// A condition that describes an earlier generation of the object is not found.
    pub fn find(object: &'a Json, kind: &str) -> Option<Self> {
        let generation = object["metadata"]["generation"].as_i64().unwrap_or(0);
        let is_current =
            |c: &&Json| c["observedGeneration"].as_i64().is_none_or(|g| g >= generation);
        let conditions = items(&object["status"]["conditions"]).iter();
        conditions.filter(is_current).find(|c| c["type"] == kind).map(Self)
    }

    pub fn is(&self, status: &str) -> bool {
        self.0["status"].as_str().is_some_and(|actual| actual.eq_ignore_ascii_case(status))
    }

    pub fn reason(&self) -> &'a str {
        self.0["reason"].as_str().unwrap_or_default()
    }

    /// Such as `Launched is Unknown: LaunchFailed: quota exceeded`.
    pub fn describe(&self) -> String {
        let text = |field: &str| self.0[field].as_str().unwrap_or_default();
        explained(format!("{} is {}", text("type"), text("status")), self.0)
    }
}

/// `headline`, followed by the reason and the message of `status`, where it has them.
fn explained(headline: String, status: &Json) -> String {
    let parts = ["reason", "message"].into_iter().filter_map(|field| status[field].as_str());
    parts.filter(|part| !part.is_empty()).fold(headline, |text, part| format!("{text}: {part}"))
}

/// Ready once the condition `kind` has `status`.
pub fn condition(object: &Json, kind: &str, status: &str) -> Readiness {
    match Condition::find(object, kind) {
        Some(found) if found.is(status) => Readiness::Ready,
        Some(found) => Readiness::Pending(found.describe()),
        None => Readiness::Pending(format!("{kind} is not reported yet")),
    }
}

/// Ready once a CRD is served.
pub fn established(crd: &Json) -> Readiness {
    match Condition::find(crd, "NamesAccepted") {
        Some(names) if names.is("False") => Readiness::Failed(names.describe()),
        _ => condition(crd, "Established", "True"),
    }
}

/// Whether its deletion has begun.
pub fn is_terminating(live: &Json) -> bool {
    !live["metadata"]["deletionTimestamp"].is_null()
}

pub fn has_rollout(kind: &str) -> bool {
    matches!(kind, "Deployment" | "StatefulSet" | "DaemonSet")
}

/// Ready once every pod of a Deployment, StatefulSet or DaemonSet is available, and is current
/// unless its update strategy leaves it as it is.
pub fn rollout(workload: &Json) -> Readiness {
    let count = |field: &str| workload["status"][field].as_i64().unwrap_or(0);
    let replicas = workload["spec"]["replicas"].as_i64().unwrap_or(1);
    if count("observedGeneration") < workload["metadata"]["generation"].as_i64().unwrap_or(0) {
        return Readiness::Pending("its controller has not seen the change yet".to_owned());
    }
    let is_daemon_set = workload["kind"] == "DaemonSet";
    let wanted = if is_daemon_set { count("desiredNumberScheduled") } else { replicas };
    let strategy = &workload["spec"]["updateStrategy"];
    let left_as_they_are = match strategy["type"].as_str() {
        Some("OnDelete") => wanted,
        _ => strategy["rollingUpdate"]["partition"].as_i64().unwrap_or(0),
    };
    let (updated, available) = if is_daemon_set {
        (count("updatedNumberScheduled"), count("numberAvailable"))
    } else {
        // Pods of the previous version count as available too.
        let outgoing = count("replicas") - count("updatedReplicas") - left_as_they_are;
        (count("updatedReplicas"), count("availableReplicas") - outgoing.max(0))
    };
    let ready = (updated + left_as_they_are).min(available).max(0);
    if ready >= wanted {
        Readiness::Ready
    } else {
        Readiness::Pending(format!("{ready} of {wanted} pods are ready"))
    }
}

/// What holds back a `live` object or its pods: their status, or else the latest warning event.
/// It only adds to a message, so failing to ask is no error.
pub async fn pod_trouble(cluster: &Cluster, live: &Json) -> Option<String> {
    let pods = pods_of(cluster, live).await.unwrap_or_default();
    let stuck = pods.iter().find_map(|pod| Some((pod, trouble_of(pod)?)));
    if let Some((pod, trouble)) = stuck {
        // A pod that cannot mount a volume says no more than this. Its events say why.
        let is_vague =
            trouble.ends_with("ContainerCreating") || trouble.ends_with("PodInitializing");
        let event = if is_vague { last_warning(cluster, pod).await } else { None };
        return Some(event.unwrap_or(trouble));
    }
    if let Some(refused) = Condition::find(live, "ReplicaFailure") {
        return Some(refused.describe());
    }
    let unready = pods.iter().find(|pod| condition(pod, "Ready", "True") != Readiness::Ready);
    last_warning(cluster, unready.unwrap_or(live)).await
}

async fn pods_of(cluster: &Cluster, live: &Json) -> Option<Vec<Json>> {
    let owner = ObjectRef::of(live)?;
    if owner.kind == "Pod" {
        return Some(vec![live.clone()]);
    }
    let labels = &live["spec"]["selector"]["matchLabels"];
    let selector = labels.is_object().then(|| label_selector(labels))?;
    cluster.list("v1", "Pod", Some(owner.namespace_or_default()), &selector).await.ok()
}

async fn last_warning(cluster: &Cluster, live: &Json) -> Option<String> {
    let object = ObjectRef::of(live)?;
    let about = format!("involvedObject.uid={},type=Warning", live["metadata"]["uid"].as_str()?);
    let namespace = Some(object.namespace_or_default());
    let events = cluster.list_where("v1", "Event", namespace, "", &about).await.ok()?;
    let time = |event: &'_ Json| {
        ["lastTimestamp", "eventTime"].map(|field| event[field].as_str().map(str::to_owned))
    };
    Some(explained(format!("event on {object}"), events.iter().max_by_key(|event| time(event))?))
}

/// What keeps a terminating object in the cluster: its finalizers, or those of something in it.
pub async fn blocker(cluster: &Cluster, live: &Json) -> String {
    let held = match ObjectRef::of(live) {
        Some(holder) => cluster.held_by(&holder).await.unwrap_or_default(),
        None => Vec::new(),
    };
    let inside = held.iter().find_map(|object| {
        Some(format!("waiting for {}, {}", ObjectRef::of(object)?, finalizers(object)?))
    });
    let reported = || {
        ["NamespaceContentRemaining", "NamespaceFinalizersRemaining"]
            .into_iter()
            .filter_map(|kind| Condition::find(live, kind).filter(|found| found.is("True")))
            .filter_map(|found| found.0["message"].as_str().map(str::to_owned))
            .reduce(|all, message| format!("{all}; {message}"))
    };
    inside.or_else(|| finalizers(live)).or_else(reported).unwrap_or_else(|| "terminating".into())
}

fn finalizers(live: &Json) -> Option<String> {
    let names: Vec<_> =
        items(&live["metadata"]["finalizers"]).iter().filter_map(Json::as_str).collect();
    (!names.is_empty()).then(|| format!("held by finalizer {}", names.join(", ")))
}

/// Those of its init containers come first.
pub(crate) fn container_statuses(pod: &Json) -> impl Iterator<Item = &Json> {
    let lists = ["initContainerStatuses", "containerStatuses"];
    lists.into_iter().flat_map(|list| items(&pod["status"][list]))
}

fn trouble_of(pod: &Json) -> Option<String> {
    let headline = format!("pod {}", pod["metadata"]["name"].as_str()?);
    let stuck = container_statuses(pod).find_map(|container| {
        let state = &container["state"];
        state.get("waiting").or_else(|| state.get("terminated").filter(|end| end["exitCode"] != 0))
    });
    let unscheduled =
        || Condition::find(pod, "PodScheduled").filter(|c| c.is("False")).map(|c| c.0);
    Some(explained(headline, stuck.or_else(unscheduled)?))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_stale_condition_does_not_count() {
        let object = |observed: i64| {
            json!({"metadata": {"generation": 2}, "status": {"conditions": [
                {"type": "Ready", "status": "True", "observedGeneration": observed},
            ]}})
        };
        assert_eq!(condition(&object(2), "Ready", "True"), Readiness::Ready);
        assert_ne!(condition(&object(1), "Ready", "True"), Readiness::Ready);
    }

    #[test]
    fn an_old_pod_does_not_finish_a_rollout() {
        let deployment = |replicas: i64| {
            json!({"kind": "Deployment", "spec": {"replicas": 1}, "status":
                {"replicas": replicas, "updatedReplicas": 1, "availableReplicas": 1}})
        };
        assert_eq!(rollout(&deployment(2)), Readiness::Pending("0 of 1 pods are ready".into()));
        assert_eq!(rollout(&deployment(1)), Readiness::Ready);
    }

    #[test]
    fn a_rollout_does_not_wait_for_pods_that_its_strategy_leaves() {
        let is_ready = |kind: &str, strategy: &Json, updated: i64, available: i64| {
            let status = json!({"replicas": 3, "updatedReplicas": updated, "availableReplicas": available,
                "desiredNumberScheduled": 3, "updatedNumberScheduled": updated, "numberAvailable": available});
            let spec = json!({"replicas": 3, "updateStrategy": strategy});
            rollout(&json!({"kind": kind, "spec": spec, "status": status})) == Readiness::Ready
        };
        let partition = json!({"rollingUpdate": {"partition": 2}});
        assert!(is_ready("StatefulSet", &partition, 1, 3));
        assert!(!is_ready("StatefulSet", &partition, 0, 3));
        assert!(!is_ready("StatefulSet", &partition, 1, 2));
        for kind in ["StatefulSet", "DaemonSet"] {
            assert!(is_ready(kind, &json!({"type": "OnDelete"}), 0, 3));
            assert!(!is_ready(kind, &json!({"type": "OnDelete"}), 0, 2));
        }
    }

    #[test]
    fn a_pod_says_why_it_is_stuck() {
        let pod = json!({"metadata": {"name": "a"}, "status": {"containerStatuses": [
            {"state": {"running": {}}},
            {"state": {"waiting": {"reason": "CrashLoopBackOff", "message": "no token"}}},
        ]}});
        assert_eq!(trouble_of(&pod).unwrap(), "pod a: CrashLoopBackOff: no token");
        assert_eq!(trouble_of(&json!({"metadata": {"name": "a"}})), None);
    }
}
