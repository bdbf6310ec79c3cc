//! Node Feature Discovery: a worker on each node reports, and the master labels the node.

use serde_json::{Value, json};

use crate::control_plane::api::{Api, ApiError};
use crate::simulators::object::{Object, set_labels};
use crate::simulators::{Snapshot, kinds, kubelet, report};

const IMAGE: &str = "node-feature-discovery";
const REPORTS: &str = "nodefeatures.nfd.k8s-sigs.io";

/// Stands for the many features that every machine has.
const COMMON_LABEL: &str = "feature.node.kubernetes.io/cpu-cpuid.AVX2";
/// `10de` is NVIDIA's PCI vendor ID.
const GPU_LABEL: &str = "feature.node.kubernetes.io/pci-10de.present";

pub(super) async fn reconcile(api: &Api, snapshot: &Snapshot) {
    if !snapshot.pods.iter().any(|pod| runs(pod, "nfd-master") && pod.is("Ready")) {
        return;
    }
    for node in &snapshot.nodes {
        let is_seen = snapshot.ready_on(node).any(|pod| runs(pod, "nfd-worker"));
        let labels = json!({
            COMMON_LABEL: is_seen.then_some("true"),
            GPU_LABEL: (is_seen && kubelet::gpus(node) > 0).then_some("true"),
        });
        report(set_labels(api, node, labels).await);
    }
}

pub(super) fn has_visited(node: &Value) -> bool {
    node.label(COMMON_LABEL) == "true"
}

pub(super) fn found_gpu(node: &Value) -> bool {
    node.label(GPU_LABEL) == "true"
}

/// Why `pod` exits on starting, if it is a worker and does.
pub(super) async fn crash(api: &Api, pod: &Value) -> Result<Option<String>, ApiError> {
    let crashes = runs(pod, "nfd-worker") && api.get(kinds::CRD, "", REPORTS).await?.is_null();
    Ok(crashes.then(|| format!("cannot report this node's features: {REPORTS} is not served")))
}

fn runs(pod: &Value, program: &str) -> bool {
    pod.container(IMAGE).is_some_and(|container| container["command"][0] == program)
}
