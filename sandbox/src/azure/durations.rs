//! How long operations take in Azure. These are round estimates of our own, not measurements.

use std::time::Duration;

/// `kind` is a resource type in lower case.
pub(super) fn typical(kind: &str) -> Duration {
    Duration::from_secs(match kind.split_once('/').map_or(kind, |(_, name)| name) {
        "managedclusters" => 300,
        "managedclusters/agentpools" => 180,
        "virtualmachines" => 60,
        "privatednszones" | "privatednszones/virtualnetworklinks" => 30,
        "registries" | "resourcegroups" => 15,
        _ => 4,
    })
}
