//! The names by which users see and waive rules. They are a contract, and `docs/rules.md` lists them.

use hullform_model::provider::machines;
use hullform_model::{Diagnostic, Path};

#[derive(Clone, Copy)]
pub(crate) struct Rule(&'static str);

macro_rules! rules {
    ($($constant:ident = $name:expr,)*) => {
        $(pub(crate) const $constant: Rule = Rule($name);)*
        pub(crate) const NAMES: &[&str] = &[$($name),*];
    };
}

rules! {
    KAITO_WORKSPACE = "kaito-workspace",
    KAITO_IMAGE_FAMILY = "kaito-image-family",
    KAITO_GPU_TOO_OLD = "kaito-gpu-too-old",
    KAITO_SIZE = "kaito-size",
    KAITO_MODEL = "kaito-model",
    KAITO_MODEL_FIT = "kaito-model-fit",
    KAITO_NODE_SOURCE = "kaito-node-source",
    KARPENTER_V1BETA1 = "karpenter-v1beta1",
    KARPENTER_REQUIREMENT = "karpenter-requirement",
    KARPENTER_RESTRICTED_LABEL = "karpenter-restricted-label",
    KARPENTER_NODE_POOL = "karpenter-node-pool",
    KARPENTER_IMAGE_FAMILY = "karpenter-image-family",
    KARPENTER_NODE_CLASS = "karpenter-node-class",
    OPENSHIFT_NODE_CLASS = "openshift-node-class",
    OPENSHIFT_DEFAULT_CLASS = "openshift-default-class",
    OPENSHIFT_GENERATED_CLASS = "openshift-generated-class",
    HYPERSHIFT_CLUSTER = "hypershift-cluster",
    TWO_NODE_PROVISIONERS = "two-node-provisioners",
    TWO_DEVICE_PLUGINS = "two-device-plugins",
    TWO_NFDS = "two-nfds",
    TWO_KAITOS = "two-kaitos",
    NAP_AND_AUTOSCALER = machines::NAP_AND_AUTOSCALER,
    ABANDONED_MACHINES = "abandoned-machines",
    GPU_DRIVER_SOURCES = "gpu-driver-sources",
    GPU_TAINT_NOT_TOLERATED = "gpu-taint-not-tolerated",
}

impl Rule {
    /// Every finding names the field at fault, and the fix.
    pub(crate) fn error(
        self,
        field: Path,
        summary: impl Into<String>,
        fix: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::error(summary).hint(fix).path(field).rule(self.0)
    }

    pub(crate) fn warning(
        self,
        field: Path,
        summary: impl Into<String>,
        fix: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::warning(summary).hint(fix).path(field).rule(self.0)
    }
}
