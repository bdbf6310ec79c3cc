//! Whether a pod would fit a node that may not exist yet. Only the real scheduler places it.

use std::iter::Sum;

use serde_json::Value;

use super::kinds::DAEMON_SET;
use super::nodes::{GPU, INSTANCE_TYPE_LABEL};
use super::object::Object;
use crate::control_plane::api::{Api, ApiError};
use crate::json::Json;
use crate::machines::Size;

const GIB: f64 = (1 << 30) as f64;

#[derive(Clone, Copy, Default)]
pub(super) struct Resources {
    pub(super) cpus: f64,
    pub(super) bytes: f64,
    pub(super) gpus: f64,
}

/// A node, and the pods that are on it or meant for it.
#[derive(Clone)]
pub(super) struct Room<'a> {
    pub(super) labels: Value,
    taints: Vec<Value>,
    size: Size,
    most_pods: usize,
    pods: Vec<&'a Value>,
}

/// The pods that the scheduler has tried and failed to place, and that a new node could help.
pub(super) fn unschedulable(pods: &[Value]) -> impl Iterator<Item = &Value> {
    pods.iter().filter(|pod| {
        pod.condition("PodScheduled")["reason"] == "Unschedulable"
            && pod["spec"]["nodeName"].is_null()
            && is_work(pod)
            && !pod.is_terminating()
    })
}

/// Whether the pod is unfinished, and more than a part of its node.
pub(super) fn is_work(pod: &Value) -> bool {
    pod["metadata"]["ownerReferences"][0]["kind"] != "DaemonSet" && !has_ended(pod)
}

pub(super) fn pods_on<'a>(pods: &'a [Value], node: &str) -> impl Iterator<Item = &'a Value> {
    pods.iter().filter(move |pod| pod["spec"]["nodeName"] == node && !has_ended(pod))
}

fn has_ended(pod: &Value) -> bool {
    matches!(pod["status"]["phase"].text(), "Succeeded" | "Failed")
}

/// The pod templates of all DaemonSets.
pub(super) async fn daemons(api: &Api) -> Result<Vec<Value>, ApiError> {
    Ok(api.list(DAEMON_SET).await?.iter().map(|set| set["spec"]["template"].clone()).collect())
}

impl<'a> Room<'a> {
    /// Its GPUs count from the start, so that a node which awaits its device plugin is not
    /// joined by another. None unless the labels name a size.
    pub(super) fn new(labels: Value, taints: Vec<Value>, most_pods: f64) -> Option<Self> {
        let size = Size::of(labels[INSTANCE_TYPE_LABEL].text())?;
        Some(Self { labels, taints, size, most_pods: most_pods as usize, pods: Vec::new() })
    }

    /// None if the node takes no more pods.
    pub(super) fn of(node: &Value, pods: &'a [Value]) -> Option<Self> {
        let open = node["spec"]["unschedulable"] != true && !node.is_terminating();
        let labels = open.then(|| node["metadata"]["labels"].clone())?;
        let taints = node["spec"]["taints"].items().to_vec();
        let room = Self::new(labels, taints, quantity(&node["status"]["allocatable"]["pods"]))?;
        Some(Self { pods: pods_on(pods, node.name()).collect(), ..room })
    }

    pub(super) fn with_daemons(mut self, daemons: &'a [Value]) -> Self {
        for daemon in daemons {
            self.take(daemon);
        }
        self
    }

    /// As it will be once these taints have been lifted.
    pub(super) fn without(mut self, taints: &[Value]) -> Self {
        self.taints.retain(|taint| taints.iter().all(|lifted| lifted["key"] != taint["key"]));
        self
    }

    pub(super) fn size(&self) -> Size {
        self.size
    }

    pub(super) fn requested(&self) -> Resources {
        self.pods.iter().map(|pod| Resources::requested_by(pod)).sum()
    }

    /// Reserves a place for the pod, if it fits.
    pub(super) fn take(&mut self, pod: &'a Value) -> bool {
        let fits = self.fits(pod);
        self.pods.extend(fits.then_some(pod));
        fits
    }

    pub(super) fn fits(&self, pod: &Value) -> bool {
        let needed = || [self.requested(), Resources::requested_by(pod)].into_iter().sum();
        selects(pod, &self.labels)
            && self.taints.iter().all(|taint| tolerates(pod, taint))
            && self.pods.len() < self.most_pods
            && Resources::of(self.size).cover(needed())
            && !self.pods.iter().any(|other| shuns(pod, other) || shuns(other, pod))
    }
}

impl Resources {
    pub(super) fn of(size: Size) -> Self {
        let bytes = f64::from(size.memory_gib()) * GIB;
        Self { cpus: size.cpus.into(), bytes, gpus: size.gpus.into() }
    }

    /// Reads a list such as `{cpu: 500m}`, with `absent` for what it does not name.
    pub(super) fn read(list: &Value, absent: f64) -> Self {
        let amount = |name| list.get(name).map_or(absent, quantity);
        Self { cpus: amount("cpu"), bytes: amount("memory"), gpus: amount(GPU) }
    }

    /// The API server copies a pod's limits into the requests that it lacks.
    fn requested_by(pod: &Value) -> Self {
        let containers = pod["spec"]["containers"].items().iter();
        containers.map(|container| Self::read(&container["resources"]["requests"], 0.0)).sum()
    }

    pub(super) fn cover(self, needed: Self) -> bool {
        // Thousandths of a CPU do not add up exactly.
        needed.cpus <= self.cpus + 1e-6 && needed.bytes <= self.bytes && needed.gpus <= self.gpus
    }
}

impl Sum for Resources {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |a, b| Self {
            cpus: a.cpus + b.cpus,
            bytes: a.bytes + b.bytes,
            gpus: a.gpus + b.gpus,
        })
    }
}

/// A number, or a string such as `500m` or `2Gi`. Anything else is zero.
pub(super) fn quantity(value: &Value) -> f64 {
    let digits = value.text().trim_end_matches(char::is_alphabetic);
    let unit = &value.text()[digits.len()..];
    let base: f64 = if unit.ends_with('i') { 1024.0 } else { 1000.0 };
    let power = match unit.trim_end_matches('i') {
        "m" => -1,
        "k" | "K" => 1,
        "M" => 2,
        "G" => 3,
        "T" => 4,
        "P" => 5,
        _ => 0,
    };
    value.as_f64().or(digits.parse().ok()).unwrap_or(0.0) * base.powi(power)
}

/// Whether labels meet a requirement: a `key`, an `operator` and its `values`.
pub(super) fn meets(labels: &Value, requirement: &Value) -> bool {
    let (label, values) = (&labels[requirement["key"].text()], &requirement["values"]);
    let number = |value: &Value| value.text().parse::<i64>().ok();
    let order = number(label).zip(number(&values[0])).map(|(label, bound)| label.cmp(&bound));
    match requirement["operator"].text() {
        "In" => values.items().contains(label),
        "NotIn" => !values.items().contains(label),
        "Exists" => !label.is_null(),
        "DoesNotExist" => label.is_null(),
        "Gt" => order.is_some_and(|it| it.is_gt()),
        "Gte" => order.is_some_and(|it| it.is_ge()),
        "Lt" => order.is_some_and(|it| it.is_lt()),
        "Lte" => order.is_some_and(|it| it.is_le()),
        _ => false,
    }
}

const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";

fn selects(pod: &Value, labels: &Value) -> bool {
    let terms = pod["spec"]["affinity"]["nodeAffinity"][REQUIRED]["nodeSelectorTerms"].items();
    matches(labels, &pod["spec"]["nodeSelector"], &Value::Null)
        && (terms.is_empty()
            || terms.iter().any(|term| matches(labels, &Value::Null, &term["matchExpressions"])))
}

fn matches(labels: &Value, pairs: &Value, requirements: &Value) -> bool {
    pairs.fields().all(|(key, value)| labels[key] == *value)
        && requirements.items().iter().all(|requirement| meets(labels, requirement))
}

fn tolerates(pod: &Value, taint: &Value) -> bool {
    let covers = |toleration: &Value| {
        let agrees =
            |field| toleration[field].text().is_empty() || toleration[field] == taint[field];
        agrees("key")
            && agrees("effect")
            && (toleration["operator"] == "Exists"
                || toleration["value"].text() == taint["value"].text())
    };
    taint["effect"] == "PreferNoSchedule" || pod["spec"]["tolerations"].items().iter().any(covers)
}

/// Whether `pod` refuses to share a node with `other`.
fn shuns(pod: &Value, other: &Value) -> bool {
    pod["spec"]["affinity"]["podAntiAffinity"][REQUIRED].items().iter().any(|term| {
        let (labels, selector) = (&other["metadata"]["labels"], &term["labelSelector"]);
        pod.namespace() == other.namespace()
            && matches(labels, &selector["matchLabels"], &selector["matchExpressions"])
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::json::merged;

    fn gpu_room<'a>() -> Room<'a> {
        let labels = json!({INSTANCE_TYPE_LABEL: "Standard_NC24ads_A100_v4", "cpus": "24"});
        let taint = json!({"key": "sku", "value": "gpu", "effect": "NoSchedule"});
        Room::new(labels, vec![taint], 30.0).unwrap()
    }

    fn pod(requests: Value, spec: Value) -> Value {
        let base = json!({
            "containers": [{"resources": {"requests": requests}}],
            "tolerations": [{"key": "sku", "operator": "Exists"}],
        });
        json!({"metadata": {"labels": {"app": "a"}}, "spec": merged(base, spec)})
    }

    #[test]
    fn a_pod_needs_its_labels_tolerations_and_resources() {
        let needs = |operator, value| {
            let term = json!({"matchExpressions": [{"key": "cpus", "operator": operator, "values": [value]}]});
            json!({"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}})
        };
        for (requests, spec, fits) in [
            (json!({"cpu": "24000m", "memory": "192Gi", GPU: "1"}), json!({}), true),
            (json!({"cpu": "24001m"}), json!({}), false),
            (json!({"memory": "1Ti"}), json!({}), false),
            (json!({GPU: "2"}), json!({}), false),
            (json!({}), json!({"tolerations": null}), false),
            (json!({}), json!({"tolerations": [{"key": "sku", "value": "cpu"}]}), false),
            (json!({}), json!({"nodeSelector": {"team": "a"}}), false),
            (json!({}), needs("Gte", "24"), true),
            (json!({}), needs("Gt", "24"), false),
        ] {
            let pod = pod(requests, spec);
            assert_eq!(gpu_room().fits(&pod), fits, "{pod}");
        }
    }

    #[test]
    fn a_reserved_place_is_taken() {
        let term = json!({"labelSelector": {"matchLabels": {"app": "a"}}});
        let loner = pod(json!({}), json!({"affinity": {"podAntiAffinity": {REQUIRED: [term]}}}));
        for pod in [pod(json!({GPU: "1"}), json!({})), loner] {
            let mut room = gpu_room();
            assert_eq!([room.take(&pod), room.take(&pod)], [true, false]);
        }
    }
}
