//! Resource types. Each is a way of spelling one manifest.

mod config_map;
mod core;
mod handling;
mod manifest;
pub(crate) mod metadata;
mod namespace;
mod outline;
mod secret;
mod service_account;
mod text_maps;
mod wait;

use std::sync::Arc;

use hullform_model::schema::{Block, Presence};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};

pub use self::handling::Handling;
pub(crate) use self::handling::{Deletion, invalid_path};
pub(crate) use self::manifest::{
    LAST_APPLIED, missing_fields, secret_places, with_secret_data_marked,
};
pub(crate) use self::secret::{decoded, open_token};
pub(crate) use self::wait::matches;
use crate::ObjectRef;
use crate::readiness::Readiness;

/// Translates between a resource's attributes and a Kubernetes object. It does no I/O.
pub trait ResourceType: Send + Sync {
    fn name(&self) -> &str;

    /// The type of which this is only another name.
    fn alias_of(&self) -> Option<&str> {
        None
    }

    /// Without `timeouts`, which every type is given, as is `field_manager` unless it has one.
    fn block(&self) -> Block;

    /// Its `apiVersion` and `kind`, unless the user chooses them.
    fn kind(&self) -> Option<(&str, &str)>;

    /// `proposed` with the computed attributes that follow from what the user wrote.
    fn completed(&self, _config: &Value, proposed: Value) -> Result<Value, Diagnostic> {
        Ok(proposed)
    }

    /// The manifest that `value` stands for, with its unknowns and marks.
    fn manifest(&self, value: &Value) -> Value;

    /// The argument that sets a field of the manifest.
    fn argument(&self, field: &Path) -> Option<Path>;

    /// The attribute in which a read shows an edit to a field of the manifest.
    fn shown_in(&self, field: &Path) -> Option<Path> {
        self.argument(field)
    }

    /// `value` with the arguments that spell `manifest`.
    fn with_manifest(&self, value: Value, manifest: &Json) -> Value;

    /// `value`, which is from Terraform's state, less what Hullform would not have stored.
    fn inherited(&self, value: Value) -> Value {
        value
    }

    /// `value` with a name that was generated for it.
    fn with_name(&self, value: Value, _name: &str) -> Value {
        value
    }

    /// `value` with its computed attributes taken from `live`.
    fn with_live(&self, value: Value, live: &Json) -> Value;

    /// Like [`Self::with_live`], for an object that still is as it was declared.
    fn refreshed(&self, value: Value, live: &Json) -> Value {
        self.with_live(value, live)
    }

    /// `value` with what a write may change left unknown: every computed attribute but the ID.
    fn unsettled(&self, value: Value) -> Value {
        let attributes = self.block().attributes.into_iter();
        attributes
            .filter(|(name, attribute)| attribute.presence == Presence::Computed && name != "id")
            .fold(value, |value, (name, attribute)| value.with(&name, Value::unknown(attribute.ty)))
    }

    /// The places in `value` that change by themselves, and are no drift.
    fn volatile(&self, _value: &Value) -> Vec<Path> {
        Vec::new()
    }

    /// `value` with marks on the secrets that its schema cannot know of.
    fn marked(&self, value: Value) -> Value {
        value
    }

    fn handling(&self, value: &Value) -> Handling {
        Handling::of(value)
    }

    fn validate(&self, _config: &Value) -> Diagnostics {
        Diagnostics::new()
    }

    /// Whether `live` is what the arguments ask to wait for, beyond what its kind demands.
    fn readiness(&self, _value: &Value, _live: &Json) -> Readiness {
        Readiness::Ready
    }

    /// Another object that must exist before this one counts as written.
    fn companion(&self, _value: &Value) -> Option<ObjectRef> {
        None
    }

    fn import_id(&self, object: &ObjectRef) -> String {
        object.qualified_name()
    }

    fn parse_import_id(&self, id: &str) -> Result<ObjectRef, Diagnostic> {
        let (api_version, kind) = self.kind().unwrap_or_default();
        let (namespace, name) = id.split_once('/').unwrap_or(("", id));
        Ok(ObjectRef::new(api_version, kind, Some(namespace), name))
    }
}

pub(crate) fn built_in() -> impl Iterator<Item = Arc<dyn ResourceType>> {
    let manifest: Arc<dyn ResourceType> = Arc::new(manifest::Manifest);
    let typed = [
        core::types("config_map", &config_map::ConfigMap),
        core::types("namespace", &namespace::Namespace),
        core::types("secret", &secret::Secret),
        core::types("service_account", &service_account::ServiceAccount),
    ];
    typed.into_iter().flatten().chain([manifest])
}
