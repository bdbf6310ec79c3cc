//! Resource types. Each is a way of spelling one manifest.

mod manifest;
mod namespace;
mod wait;

use std::sync::Arc;

use hullform_model::schema::Block;
use hullform_model::{Diagnostics, Json, Path, Value};

use crate::readiness::Readiness;

/// Translates between a resource's attributes and a Kubernetes object. It does no I/O.
pub trait ResourceType: Send + Sync {
    fn name(&self) -> &str;

    /// Without `timeouts` and `field_manager`, which every type is given.
    fn block(&self) -> Block;

    /// Its `apiVersion` and `kind`, unless the user chooses them.
    fn kind(&self) -> Option<(&str, &str)>;

    /// The manifest that `value` stands for, with its unknowns and marks.
    fn manifest(&self, value: &Value) -> Value;

    /// The argument that sets a field of the manifest.
    fn argument(&self, field: &Path) -> Option<Path>;

    /// `value` with the arguments that spell `manifest`.
    fn with_manifest(&self, value: Value, manifest: &Json) -> Value;

    /// `value` with its computed attributes taken from `live`.
    fn with_live(&self, value: Value, live: &Json) -> Value;

    /// Like [`Self::with_live`], for an object that still is as it was declared.
    fn refreshed(&self, value: Value, live: &Json) -> Value {
        self.with_live(value, live)
    }

    /// `value` with marks on the secrets that its schema cannot know of.
    fn marked(&self, value: Value) -> Value {
        value
    }

    fn validate(&self, _config: &Value) -> Diagnostics {
        Diagnostics::new()
    }

    /// Whether `live` is what the arguments ask to wait for, beyond what its kind demands.
    fn readiness(&self, _value: &Value, _live: &Json) -> Readiness {
        Readiness::Ready
    }
}

pub(crate) fn built_in() -> [Arc<dyn ResourceType>; 3] {
    [
        Arc::new(manifest::Manifest),
        Arc::new(namespace::Namespace("kubernetes_namespace")),
        Arc::new(namespace::Namespace("kubernetes_namespace_v1")),
    ]
}
