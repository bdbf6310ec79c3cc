//! The rules of a HyperShift NodePool.

use std::time::Duration;

use hullform_kubernetes::readiness::{Readiness, condition};
use hullform_kubernetes::{KindRules, field_path};
use hullform_model::provider::machines::Fleet;
use hullform_model::{Diagnostics, Json, Path, Value};
use serde_json::json;

use super::explained;
use crate::manifest::{Manifest, changed};
use crate::rules::HYPERSHIFT_CLUSTER;

pub(crate) const SIZE: &str = "spec.platform.azure.vmSize";
const IMMUTABLE: [&str; 5] = [
    "spec.clusterName",
    "spec.arch",
    "spec.management.upgradeType",
    "spec.platform.type",
    "spec.platform.azure.subnetID",
];
const CHECKS: [&str; 5] = [
    "ValidReleaseImage",
    "ValidPlatformConfig",
    "ValidMachineConfig",
    "ValidGeneratedPayload",
    "AllMachinesReady",
];

pub(super) struct NodePool;

impl KindRules for NodePool {
    fn validate(&self, pool: &Value) -> Diagnostics {
        let bounds = pool.count("spec.autoScaling.min").zip(pool.count("spec.autoScaling.max"));
        let (summary, fix) = if pool.has("spec.replicas") && pool.has("spec.autoScaling") {
            ("`replicas` and `autoScaling` exclude each other", "remove one")
        } else if bounds.is_some_and(|(least, most)| least > most) {
            ("`min` is above `max`", "swap them")
        } else {
            return Diagnostics::new();
        };
        HYPERSHIFT_CLUSTER.error(field_path("spec.autoScaling"), summary, fix).into()
    }

    fn immutable_changes(&self, before: &Value, after: &Value) -> Vec<Path> {
        changed([before, after], &IMMUTABLE, &[("spec.arch", json!("amd64"))])
    }

    fn timeout(&self) -> Duration {
        Duration::from_secs(60 * 60)
    }

    /// A pool of no nodes is never `Ready`.
    fn readiness(&self, live: &Json) -> Readiness {
        let spec = &live["spec"];
        if spec["replicas"].as_u64().or(spec["autoScaling"]["min"].as_u64()).unwrap_or(0) == 0 {
            return Readiness::Ready;
        }
        let stages = ["Ready", "AllMachinesReady", "AllNodesHealthy"].into_iter();
        explained(
            live,
            stages.fold(Readiness::Ready, |so_far, it| so_far.and(|| condition(live, it, "True"))),
            &CHECKS,
        )
    }
}

pub(crate) fn fleet(pool: &Value) -> Fleet {
    let count = |field| pool.count(field).or(pool.lacks(field).then_some(0)).into();
    let (least, most) = match pool.lacks("spec.autoScaling") {
        true => (count("spec.replicas"), count("spec.replicas")),
        false => (count("spec.autoScaling.min"), count("spec.autoScaling.max")),
    };
    let surge = pool.count("spec.management.replace.rollingUpdate.maxSurge").unwrap_or(1);
    let is_in_place = pool.text("spec.management.upgradeType") == Some("InPlace");
    Fleet { surge: if is_in_place { 0 } else { surge }, ..Fleet::of(pool.text(SIZE), least, most) }
}

/// The edits that make each node anew, or restart it.
pub(crate) fn rolling_edits(before: &Value, after: &Value) -> Vec<Path> {
    changed(
        [before, after],
        &["spec.release", "spec.platform", "spec.config", "spec.tuningConfig"],
        &[],
    )
}
