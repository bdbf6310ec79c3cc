//! `kubernetes_manifest`: any object, written as it is sent.

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, PathStep, Type, Value};
use serde_json::json;

use super::{ResourceType, wait};
use crate::compare::project;
use crate::field_path;
use crate::readiness::Readiness;

pub(super) struct Manifest;

impl ResourceType for Manifest {
    fn name(&self) -> &str {
        "kubernetes_manifest"
    }

    fn block(&self) -> Block {
        Block::new()
            .attribute("manifest", Attribute::required(Type::Dynamic))
            .attribute("object", Attribute::computed(Type::Dynamic))
            .block("wait", NestedBlock::at_most_one(wait::block()))
    }

    fn kind(&self) -> Option<(&str, &str)> {
        None
    }

    fn manifest(&self, value: &Value) -> Value {
        value.get("manifest").clone()
    }

    fn argument(&self, field: &Path) -> Option<Path> {
        Some(field.0.iter().cloned().fold(Path::attribute("manifest"), Path::then))
    }

    fn with_manifest(&self, value: Value, manifest: &Json) -> Value {
        let secrets = secret_places(value.get("manifest"));
        value.with("manifest", Value::from_json(manifest).with_sensitive_paths(&secrets))
    }

    /// `object` leaves out what controllers keep rewriting: the status, and most metadata.
    fn with_live(&self, value: Value, live: &Json) -> Value {
        let declared = json!({"metadata": value.get("manifest").get("metadata").to_json()});
        let metadata = Value::from_json(&project(&declared, live, None)["metadata"])
            .with("uid", Value::from_json(&live["metadata"]["uid"]));
        let fields = live.as_object().into_iter().flatten().filter(|(name, _)| *name != "status");
        let object =
            Value::object(fields.map(|(name, field)| (name.clone(), Value::from_json(field))));
        value.with("object", object.with("metadata", metadata))
    }

    /// Fields that were not declared are other managers' to change, and no drift.
    fn refreshed(&self, value: Value, live: &Json) -> Value {
        let uid = value.get("object").get("metadata").get("uid").as_str();
        if uid == live["metadata"]["uid"].as_str() { value } else { self.with_live(value, live) }
    }

    fn marked(&self, value: Value) -> Value {
        let manifest = value.get("manifest");
        let is_secret = manifest.get("kind").as_str() == Some("Secret");
        let data = if is_secret { &["data", "stringData"].map(Path::attribute)[..] } else { &[] };
        let manifest = manifest.clone().with_sensitive_paths(data);
        let object = value.get("object").clone().with_sensitive_paths(&secret_places(&manifest));
        value.with("manifest", manifest).with("object", object.with_sensitive_paths(data))
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        let manifest = config.get("manifest");
        let is_missing = |field: &&str| {
            let written = manifest.at(&field_path(field));
            !written.is_unknown() && written.as_str().is_none_or(str::is_empty)
        };
        let missing: Vec<_> =
            ["apiVersion", "kind", "metadata.name"].into_iter().filter(is_missing).collect();
        let mut problems =
            wait::validate(config.get("wait").item(0), manifest.get("kind").as_str());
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
}

/// Where the secrets of `manifest` are in the server's copy. A list that holds one counts whole,
/// since its items may have moved.
fn secret_places(manifest: &Value) -> Vec<Path> {
    let is_key = |step: &PathStep| matches!(step, PathStep::Key(_));
    let outside_lists = |path: Path| Path(path.0.into_iter().take_while(is_key).collect());
    manifest.sensitive_paths().into_iter().map(outside_lists).collect()
}

#[cfg(test)]
mod tests {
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
