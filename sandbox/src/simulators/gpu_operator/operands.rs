//! The DaemonSets that the operator runs on GPU nodes.

use serde_json::{Value, json};

use super::PRESENT_LABEL;
use crate::control_plane::api::{Api, ApiError};
use crate::simulators::Snapshot;
use crate::simulators::kinds::DAEMON_SET;
use crate::simulators::kubelet::{DRIVER_ANNOTATION, has_driver};
use crate::simulators::object::{Object, owned_by};

const DRIVER: &str = "nvidia-driver-daemonset";
const MANAGED_BY: &str = "app.kubernetes.io/managed-by";

/// Each one's section in a ClusterPolicy, its name and its image.
const OPERANDS: [(&str, &str, &str); 4] = [
    ("driver", DRIVER, "driver"),
    ("toolkit", "nvidia-container-toolkit-daemonset", "container-toolkit"),
    ("devicePlugin", "nvidia-device-plugin-daemonset", "k8s-device-plugin"),
    ("validator", "nvidia-operator-validator", "gpu-operator-validator"),
];

/// Returns the names of those that are not ready.
pub(super) async fn reconcile(
    api: &Api,
    policy: &Value,
    namespace: &str,
) -> Result<Vec<&'static str>, ApiError> {
    let mut unready = Vec::new();
    for (section, name, image) in OPERANDS {
        let live = api.get(DAEMON_SET, namespace, name).await?;
        if policy["spec"][section]["enabled"] == false {
            if live["metadata"]["ownerReferences"][0]["uid"] == policy.uid() {
                api.delete(DAEMON_SET, &live).await?;
            }
            continue;
        }
        let wanted = daemon_set(policy, namespace, name, image);
        let differs = |place: &str| live.pointer(place) != wanted.pointer(place);
        if live.is_null() {
            api.create(DAEMON_SET, &wanted).await?;
        } else if differs("/metadata/annotations/sandbox.hullform~1tolerations")
            || differs("/metadata/ownerReferences")
        {
            api.patch(DAEMON_SET, &live, wanted).await?;
        } else if is_ready(&live) {
            continue;
        }
        unready.push(name);
    }
    Ok(unready)
}

pub(in crate::simulators) fn is_driver(pod: &Value) -> bool {
    is_operand(pod) && pod.label("app") == DRIVER
}

/// Why the init container of `pod` fails, if it is an operand and it does.
pub(super) fn stall(snapshot: &Snapshot, pod: &Value, node: &Value) -> Option<String> {
    let reason = if is_driver(pod) {
        (node.annotation(DRIVER_ANNOTATION) == "true")
            .then_some("the node came with an NVIDIA driver, and a second cannot be loaded")
    } else {
        (is_operand(pod) && !has_driver(snapshot, node)).then_some("the node has no NVIDIA driver")
    };
    reason.map(str::to_owned)
}

fn is_operand(pod: &Value) -> bool {
    pod.label(MANAGED_BY) == super::PROGRAM
}

fn is_ready(daemon_set: &Value) -> bool {
    let status = &daemon_set["status"];
    status["observedGeneration"] == daemon_set["metadata"]["generation"]
        && status["numberReady"] == status["desiredNumberScheduled"]
}

fn daemon_set(policy: &Value, namespace: &str, name: &str, image: &str) -> Value {
    let tolerations = &policy["spec"]["daemonsets"]["tolerations"];
    let labels = json!({"app": name, MANAGED_BY: super::PROGRAM});
    let image = format!("stand-in.invalid/nvidia/{image}");
    json!({
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "metadata": {
            "name": name,
            "namespace": namespace,
            // The server respells tolerations, so this is how a change to them is seen.
            "annotations": {"sandbox.hullform/tolerations": tolerations.to_string()},
            "ownerReferences": owned_by(policy),
        },
        "spec": {
            "selector": {"matchLabels": labels},
            "template": {
                "metadata": {"labels": labels},
                "spec": {
                    "nodeSelector": {PRESENT_LABEL: "true"},
                    "tolerations": tolerations,
                    "initContainers": [{"name": "driver-validation", "image": image}],
                    "containers": [{"name": "main", "image": image}],
                },
            },
        },
    })
}
