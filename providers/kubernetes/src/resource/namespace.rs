//! `kubernetes_namespace`.

use hullform_model::schema::{Attribute, Block};
use hullform_model::{Json, Type, Value};

use super::core::Body;
use super::metadata;
use crate::ObjectRef;

const WAIT: &str = "wait_for_default_service_account";

pub(super) struct Namespace;

impl Body for Namespace {
    fn kind(&self) -> &'static str {
        "Namespace"
    }

    fn is_namespaced(&self) -> bool {
        false
    }

    fn block(&self) -> Block {
        Block::new().attribute(WAIT, Attribute::optional(Type::Bool))
    }

    fn fields(&self) -> &'static [(&'static str, &'static str)] {
        &[]
    }

    fn with_manifest(&self, value: Value, _manifest: &Json) -> Value {
        value
    }

    fn companion(&self, value: &Value) -> Option<ObjectRef> {
        let name = value.at(&metadata::path()).get("name").as_str();
        let is_wanted = value.get(WAIT).as_bool() == Some(true);
        is_wanted.then(|| ObjectRef::new("v1", "ServiceAccount", name, "default"))
    }
}
