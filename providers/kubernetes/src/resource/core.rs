//! The typed resources of the core group: one `metadata` block, and a body for each kind.

use std::sync::Arc;

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, PathStep, Type, Value};

use super::ResourceType;
use super::metadata::{self, entries, text_map};
use crate::ObjectRef;
use crate::readiness::Readiness;
use crate::text::is_dns_label;

const VERSIONED: &str = "_v1";

/// What one kind has besides its metadata. Its methods are those of [`ResourceType`].
pub(super) trait Body: Send + Sync {
    fn kind(&self) -> &'static str;

    fn is_namespaced(&self) -> bool {
        true
    }

    fn block(&self) -> Block;

    /// Each argument, and the top-level field that it sets.
    fn fields(&self) -> &'static [(&'static str, &'static str)];

    /// What `argument` puts in its field.
    fn field(&self, value: &Value, argument: &str) -> Value {
        value.get(argument).clone()
    }

    fn with_manifest(&self, value: Value, manifest: &Json) -> Value;

    fn completed(&self, _config: &Value, proposed: Value) -> Value {
        proposed
    }

    fn with_live(&self, value: Value, _live: &Json) -> Value {
        value
    }

    fn inherited(&self, value: Value) -> Value {
        value
    }

    fn volatile(&self, _value: &Value) -> Vec<Path> {
        Vec::new()
    }

    fn validate(&self, _config: &Value) -> Diagnostics {
        Diagnostics::new()
    }

    fn readiness(&self, _value: &Value, _live: &Json) -> Readiness {
        Readiness::Ready
    }

    fn companion(&self, _value: &Value) -> Option<ObjectRef> {
        None
    }
}

/// `kubernetes_{noun}`, under both of its names.
pub(super) fn types(noun: &str, body: &'static dyn Body) -> [Arc<dyn ResourceType>; 2] {
    ["", VERSIONED]
        .map(|suffix| Arc::new(Core { name: format!("kubernetes_{noun}{suffix}"), body }) as _)
}

struct Core {
    name: String,
    body: &'static dyn Body,
}

impl Core {
    fn metadata(&self) -> Block {
        metadata::block(self.body.is_namespaced())
            .attribute("name", Attribute::optional_computed(Type::String))
            .attribute("generate_name", Attribute::optional(Type::String))
            .attribute("labels", Attribute::optional(Type::map(Type::String)))
            .attribute("annotations", Attribute::optional(Type::map(Type::String)))
    }

    fn validate_name(&self, written: &Value) -> Result<(), Diagnostic> {
        let (name, prefix) = (written.get("name"), written.get("generate_name"));
        if name.is_null() && prefix.is_null() {
            return Err(Diagnostic::error("the object has no name")
                .hint("set `name` or `generate_name`")
                .path(metadata::path()));
        } else if !name.may_be_null() && !prefix.may_be_null() {
            return Err(Diagnostic::error("conflicting arguments")
                .detail("`generate_name` cannot be used with `name`.")
                .path(metadata::path().key("generate_name")));
        }
        match name.as_str() {
            Some(name) if !self.body.is_namespaced() && !is_dns_label(name) => {
                Err(Diagnostic::error("invalid namespace name")
                    .detail("It must be at most 63 lower-case letters, digits and inner hyphens.")
                    .path(metadata::path().key("name")))
            }
            _ => Ok(()),
        }
    }
}

impl ResourceType for Core {
    fn name(&self) -> &str {
        &self.name
    }

    fn alias_of(&self) -> Option<&str> {
        self.name.strip_suffix(VERSIONED)
    }

    fn block(&self) -> Block {
        (self.body.block())
            .attribute("id", Attribute::computed(Type::String))
            .block("metadata", NestedBlock::at_most_one(self.metadata()).required())
    }

    fn kind(&self) -> Option<(&str, &str)> {
        Some(("v1", self.body.kind()))
    }

    fn completed(&self, config: &Value, proposed: Value) -> Result<Value, Diagnostic> {
        Ok(self.body.completed(config, proposed))
    }

    fn manifest(&self, value: &Value) -> Value {
        let written = value.at(&metadata::path());
        let is_set = |(_, field): &(&str, Value)| !field.is_null();
        let metadata =
            metadata::ARGUMENTS.map(|(argument, field)| (field, written.get(argument).clone()));
        let body = self.body.fields().iter();
        let body = body.map(|(argument, field)| (*field, self.body.field(value, argument)));
        Value::object(body.filter(is_set))
            .with("apiVersion", "v1")
            .with("kind", self.body.kind())
            .with("metadata", Value::object(metadata.into_iter().filter(is_set)))
    }

    fn argument(&self, field: &Path) -> Option<Path> {
        let find = |table: &[(&'static str, &str)], step: &PathStep| {
            let sets = |field: &str| matches!(step, PathStep::Key(key) if key == field);
            table.iter().find(|(_, field)| sets(field)).map(|(argument, _)| *argument)
        };
        let (start, rest) = match field.0.as_slice() {
            [PathStep::Key(first), second, rest @ ..] if first == "metadata" => {
                (metadata::path().key(find(&metadata::ARGUMENTS, second)?), rest)
            }
            [first, rest @ ..] => (Path::attribute(find(self.body.fields(), first)?), rest),
            [] => return None,
        };
        Some(rest.iter().cloned().fold(start, Path::then))
    }

    fn with_manifest(&self, value: Value, manifest: &Json) -> Value {
        let block = self.metadata();
        let before = Some(value.at(&metadata::path()).clone()).filter(|before| !before.is_null());
        let read = |written: Value, (argument, field): (&str, &str)| {
            let field = &manifest["metadata"][field];
            let read = match block.attributes.get(argument).map(|attribute| &attribute.ty) {
                None => return written,
                Some(Type::String) => field.as_str().map_or(Value::null(Type::String), Value::from),
                Some(_) => text_map(entries(field), written.get(argument)),
            };
            written.with(argument, read)
        };
        let after = metadata::ARGUMENTS.into_iter().fold(before.unwrap_or(block.empty()), read);
        self.body.with_manifest(value.with("metadata", Value::list(block.ty(), [after])), manifest)
    }

    fn inherited(&self, value: Value) -> Value {
        self.body.inherited(value)
    }

    fn with_name(&self, value: Value, name: &str) -> Value {
        value.update_at(&metadata::path().key("name").0, |_| name.into())
    }

    fn with_live(&self, value: Value, live: &Json) -> Value {
        self.body.with_live(metadata::with_live(value, live), live)
    }

    fn unsettled(&self, value: Value) -> Value {
        value.update_at(&metadata::path().0, |written| {
            written
                .with("generation", Value::unknown(Type::Number))
                .with("resource_version", Value::unknown(Type::String))
        })
    }

    fn volatile(&self, value: &Value) -> Vec<Path> {
        let counters = metadata::COUNTERS.map(|name| metadata::path().key(name));
        counters.into_iter().chain(self.body.volatile(value)).collect()
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        let mut problems = self.body.validate(config);
        problems.keep(self.validate_name(config.at(&metadata::path())));
        problems
    }

    fn readiness(&self, value: &Value, live: &Json) -> Readiness {
        self.body.readiness(value, live)
    }

    fn companion(&self, value: &Value) -> Option<ObjectRef> {
        self.body.companion(value)
    }
}
