//! The GPUs that a node offers to the scheduler.

use serde_json::{Value, json};

use crate::machines::Size;
use crate::simulators::nodes::{GPU, INSTANCE_TYPE_LABEL};
use crate::simulators::object::Object;
use crate::simulators::{Snapshot, gpu_operator};

/// Is `true` on a Node whose image came with NVIDIA's driver.
pub(in crate::simulators) const DRIVER_ANNOTATION: &str = "sandbox.hullform/gpu-driver";

const PLUGINS: [&str; 2] = ["k8s-device-plugin", "nvidia-device-plugin"];

/// How many the machine has, whether or not pods can use them.
pub(in crate::simulators) fn gpus(node: &Value) -> u32 {
    Size::of(node.label(INSTANCE_TYPE_LABEL)).map_or(0, |size| size.gpus)
}

pub(in crate::simulators) fn has_driver(snapshot: &Snapshot, node: &Value) -> bool {
    node.annotation(DRIVER_ANNOTATION) == "true"
        || snapshot.ready_on(node).any(gpu_operator::is_driver)
}

/// A patch for the node's status.
pub(super) fn status(snapshot: &Snapshot, node: &Value) -> Value {
    let offers =
        gpus(node) > 0 && has_driver(snapshot, node) && snapshot.ready_on(node).any(is_plugin);
    let offered = json!({GPU: offers.then(|| gpus(node).to_string())});
    json!({"capacity": offered, "allocatable": offered})
}

/// The plugin's image holds GPU Feature Discovery too.
fn is_plugin(pod: &Value) -> bool {
    let mut containers = PLUGINS.into_iter().filter_map(|image| pod.container(image));
    containers.any(|container| container["command"][0] != "gpu-feature-discovery")
}
