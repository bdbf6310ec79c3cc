//! The rules of an AKSNodeClass.

use std::time::Duration;

use hullform_kubernetes::readiness::{Condition, Readiness, condition};
use hullform_kubernetes::{KindRules, field_path, items};
use hullform_model::{Diagnostic, Diagnostics, Json, Value};

use crate::manifest::{Manifest, inverted_image_gc, outside, unlisted};
use crate::rules::{KARPENTER_IMAGE_FAMILY, KARPENTER_NODE_CLASS};

const IMAGE_FAMILY: &str = "spec.imageFamily";
pub(crate) const GPU_MODE: &str = "spec.gpu.mode";

/// Reasons that only an edit cures. A subnet that is not found may be on its way.
const MISTAKES: [&str; 2] = ["SubnetIDInvalid", "SIGRequiredForFIPS"];

pub(super) struct NodeClass;

impl KindRules for NodeClass {
    fn validate(&self, class: &Value) -> Diagnostics {
        let mode = class.text(GPU_MODE).map(|mode| (field_path(GPU_MODE), mode));
        let problems = [
            invalid_image_family(class),
            outside(KARPENTER_NODE_CLASS, class, "spec.osDiskSizeGB", 30..=2048),
            outside(KARPENTER_NODE_CLASS, class, "spec.maxPods", 10..=250),
            mode.and_then(|mode| {
                unlisted(KARPENTER_NODE_CLASS, "GPU mode", mode, &["Driver", "None"])
            }),
            inverted_image_gc(KARPENTER_NODE_CLASS, class),
        ];
        problems.into_iter().flatten().collect()
    }

    fn is_held_by_its_users(&self) -> bool {
        true
    }

    /// Its nodes may have to drain first.
    fn timeout(&self) -> Duration {
        Duration::from_secs(30 * 60)
    }

    fn readiness(&self, live: &Json) -> Readiness {
        // The controllers that serve only this version report nothing.
        if live["apiVersion"] == "karpenter.azure.com/v1alpha2" {
            return Readiness::Ready;
        }
        let kinds =
            items(&live["status"]["conditions"]).iter().filter_map(|it| it["type"].as_str());
        let mut parts =
            kinds.filter(|kind| *kind != "Ready").filter_map(|kind| Condition::find(live, kind));
        match (condition(live, "Ready", "True"), parts.find(|part| part.is("False"))) {
            (Readiness::Ready, _) => Readiness::Ready,
            (_, Some(part)) if MISTAKES.contains(&part.reason()) => {
                Readiness::Failed(part.describe())
            }
            (_, Some(part)) => Readiness::Pending(part.describe()),
            (overall, None) => overall,
        }
    }
}

fn invalid_image_family(class: &Value) -> Option<Diagnostic> {
    let (path, family) = (field_path(IMAGE_FAMILY), class.text(IMAGE_FAMILY)?);
    if class.text("spec.fipsMode") == Some("FIPS") && matches!(family, "Ubuntu2204" | "Ubuntu2404")
    {
        return Some(KARPENTER_IMAGE_FAMILY.error(
            path,
            format!("{family} has no FIPS image"),
            "use `Ubuntu` or `AzureLinux`",
        ));
    }
    let families = ["Ubuntu", "Ubuntu2204", "Ubuntu2404", "AzureLinux"];
    unlisted(KARPENTER_IMAGE_FAMILY, "image family", (path, family), &families)
}
