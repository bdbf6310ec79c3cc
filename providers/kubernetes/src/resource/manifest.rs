//! `kubernetes_manifest`: any object, written as it is sent.

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, PathStep, Type, Value};

use super::text_maps::{spelt_as, with_text_converted};
use super::{Handling, ResourceType, outline, wait};
use crate::readiness::Readiness;
use crate::{ObjectRef, field_path};

pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub(super) struct Manifest;

impl ResourceType for Manifest {
    fn name(&self) -> &str {
        "kubernetes_manifest"
    }

    fn block(&self) -> Block {
        Block::new()
            .attribute("manifest", Attribute::required(Type::Dynamic))
            .attribute("object", Attribute::computed(Type::Dynamic))
            .attribute("computed_fields", Attribute::optional(Type::list(Type::String)))
            .block("wait", NestedBlock::at_most_one(wait::block()))
    }

    fn kind(&self) -> Option<(&str, &str)> {
        None
    }

    fn manifest(&self, value: &Value) -> Value {
        with_text_converted(value.get("manifest"))
    }

    fn argument(&self, field: &Path) -> Option<Path> {
        Some(field.0.iter().cloned().fold(Path::attribute("manifest"), Path::then))
    }

    fn with_manifest(&self, value: Value, manifest: &Json) -> Value {
        let secrets = secret_places(value.get("manifest"));
        let mut seen = manifest.clone();
        spelt_as(value.get("manifest"), &self.manifest(&value).to_json(), &mut seen);
        value.with("manifest", Value::from_json(&seen).with_sensitive_paths(&secrets))
    }

    fn with_live(&self, value: Value, live: &Json) -> Value {
        let object = outline::found(&self.manifest(&value), value.get("object"), live);
        value.with("object", object)
    }

    /// Terraform's `object` has every field of the kind's schema. The next read gives ours.
    fn inherited(&self, value: Value) -> Value {
        value.with("object", Value::NULL)
    }

    fn unsettled(&self, value: Value) -> Value {
        let object = outline::planned(value.get("manifest"), value.get("object"));
        value.with("object", object)
    }

    /// Fields that were not declared are other managers' to change, and no drift.
    fn refreshed(&self, value: Value, live: &Json) -> Value {
        let uid = value.get("object").get("metadata").get("uid").as_str();
        if uid == live["metadata"]["uid"].as_str() { value } else { self.with_live(value, live) }
    }

    fn marked(&self, value: Value) -> Value {
        let manifest = with_secret_data_marked(value.get("manifest").clone());
        let mut object =
            value.get("object").clone().with_sensitive_paths(&secret_places(&manifest));
        if is_secret(&manifest) {
            object = object.with_sensitive_paths(&secret_data());
        }
        value.with("manifest", manifest).with("object", object)
    }

    fn handling(&self, value: &Value) -> Handling {
        Handling { ceded: Handling::paths(value.get("computed_fields")), ..Handling::of(value) }
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        let manifest = config.get("manifest");
        let missing = missing_fields(manifest);
        let mut problems =
            wait::validate(config.get("wait").item(0), manifest.get("kind").as_str());
        problems.extend(Handling::validate_paths(config, "computed_fields"));
        if !missing.is_empty() {
            let mut problem = Diagnostic::error("incomplete manifest")
                .detail(format!(
                    "It must be an object with a string in `{}`.",
                    missing.join("`, `")
                ))
                .argument("manifest");
            if manifest.as_str().is_some() {
                problem = problem.hint("turn YAML into an object with `yamldecode`");
            }
            problems.push(problem);
        }
        problems
    }

    fn readiness(&self, value: &Value, live: &Json) -> Readiness {
        wait::readiness(value.get("wait").item(0), live)
    }

    fn import_id(&self, object: &ObjectRef) -> String {
        let ObjectRef { api_version, kind, namespace, name } = object;
        let within =
            namespace.as_ref().map(|name| format!("namespace={name},")).unwrap_or_default();
        format!("apiVersion={api_version},kind={kind},{within}name={name}")
    }

    fn parse_import_id(&self, id: &str) -> Result<ObjectRef, Diagnostic> {
        let part =
            |key: &str| id.split(',').find_map(|p| p.trim().strip_prefix(key)?.strip_prefix('='));
        match (part("apiVersion"), part("kind"), part("name")) {
            (Some(api_version), Some(kind), Some(name)) => {
                Ok(ObjectRef::new(api_version, kind, part("namespace"), name))
            }
            _ => Err(Diagnostic::error("invalid import ID").hint(
                "write it like \"apiVersion=v1,kind=ConfigMap,namespace=default,name=settings\"",
            )),
        }
    }
}

/// The fields that every object must have, and that `manifest` certainly lacks.
pub(crate) fn missing_fields(manifest: &Value) -> Vec<&'static str> {
    let is_missing = |field: &&str| {
        let written = manifest.at(&field_path(field));
        !written.is_unknown() && written.as_str().is_none_or(str::is_empty)
    };
    ["apiVersion", "kind", "metadata.name"].into_iter().filter(is_missing).collect()
}

fn is_secret(object: &Value) -> bool {
    object.get("kind").as_str() == Some("Secret")
}

fn secret_data() -> [Path; 2] {
    ["data", "stringData"].map(Path::attribute)
}

/// If `object` is a Secret, marks its contents, and the copy of them that kubectl keeps.
pub(crate) fn with_secret_data_marked(object: Value) -> Value {
    if !is_secret(&object) {
        return object;
    }
    let copy = field_path("metadata.annotations").key(LAST_APPLIED);
    object.with_sensitive_paths(&secret_data()).update_at(&copy.0, Value::sensitive)
}

/// Where the secrets of `manifest` are in the server's copy. A list that holds one counts whole,
/// since its items may have moved.
pub(crate) fn secret_places(manifest: &Value) -> Vec<Path> {
    let is_key = |step: &PathStep| matches!(step, PathStep::Key(_));
    let outside_lists = |path: Path| Path(path.0.into_iter().take_while(is_key).collect());
    manifest.sensitive_paths().into_iter().map(outside_lists).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_part_of_a_secret_is_left_unmarked() {
        let manifest =
            json!({"kind": "Secret", "metadata": {"name": "a"}, "stringData": {"k": "hunter2"}});
        let live = json!({"kind": "Secret", "data": {"k": "aHVudGVyMg=="},
            "metadata": {"name": "a", "annotations": {"last-applied": "hunter2"}}});
        let value = Manifest.with_manifest(Manifest.block().empty(), &manifest);
        let shown = format!("{:?}", Manifest.marked(Manifest.with_live(value, &live)));
        assert!(!shown.contains("hunter2") && !shown.contains("aHVudGVyMg"), "{shown}");
    }

    #[test]
    fn a_secret_that_moved_in_its_list_stays_marked() {
        let args = Value::tuple(["--token".into(), Value::from("hunter2").sensitive()]);
        let value = Manifest.block().empty().with("manifest", Value::object([("args", args)]));
        let drifted = Manifest.with_manifest(value, &json!({"args": ["hunter2"]}));
        assert!(!format!("{drifted:?}").contains("hunter2"));
    }
}
