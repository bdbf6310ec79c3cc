//! `kubernetes_namespace`, under both of its names.

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Type, Value};

use super::ResourceType;
use crate::text::is_dns_label;

pub(super) struct Namespace(pub(super) &'static str);

fn metadata() -> Path {
    Path::attribute("metadata").index(0)
}

impl ResourceType for Namespace {
    fn name(&self) -> &str {
        self.0
    }

    fn block(&self) -> Block {
        let metadata = Block::new()
            .attribute("name", Attribute::required(Type::String))
            .attribute("labels", Attribute::optional(Type::map(Type::String)))
            .attribute("annotations", Attribute::optional(Type::map(Type::String)))
            .attribute("uid", Attribute::computed(Type::String));
        Block::new()
            .attribute("id", Attribute::computed(Type::String))
            .block("metadata", NestedBlock::at_most_one(metadata).required())
    }

    fn kind(&self) -> Option<(&str, &str)> {
        Some(("v1", "Namespace"))
    }

    fn manifest(&self, value: &Value) -> Value {
        let field = |name| (name, value.at(&metadata()).get(name).clone());
        let metadata = Value::object(["name", "labels", "annotations"].map(field));
        Value::object([
            ("apiVersion", "v1".into()),
            ("kind", "Namespace".into()),
            ("metadata", metadata),
        ])
    }

    fn argument(&self, field: &Path) -> Option<Path> {
        Some(field.0.iter().skip(1).cloned().fold(metadata(), Path::then))
    }

    fn with_manifest(&self, value: Value, manifest: &Json) -> Value {
        let map = |name: &str| match manifest["metadata"][name].as_object() {
            Some(entries) => {
                let entries =
                    entries.iter().map(|(key, text)| (key.clone(), Value::from_json(text)));
                Value::map(Type::String, entries)
            }
            None => Value::null(Type::map(Type::String)),
        };
        let block = Value::object([
            ("name", Value::from_json(&manifest["metadata"]["name"])),
            ("labels", map("labels")),
            ("annotations", map("annotations")),
            ("uid", Value::null(Type::String)),
        ]);
        value.with("metadata", Value::list(block.ty(), [block]))
    }

    fn with_live(&self, value: Value, live: &Json) -> Value {
        let field = |name: &str| Value::from_json(&live["metadata"][name]);
        value.with("id", field("name")).update_at(&metadata().0, |m| m.with("uid", field("uid")))
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        let path = metadata().key("name");
        match config.at(&path).as_str() {
            Some(name) if !is_dns_label(name) => Diagnostic::error("invalid namespace name")
                .detail("It must be at most 63 lower-case letters, digits and inner hyphens.")
                .path(path)
                .into(),
            _ => Diagnostics::new(),
        }
    }
}
