//! The rules of a Workspace.

use std::time::Duration;

use async_trait::async_trait;
use hullform_kubernetes::readiness::{Condition, Readiness, condition};
use hullform_kubernetes::{Cluster, Facility, KindRules, ObjectRef, field_path};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};
use serde_json::json;

use super::{machines, shape, sizing};
use crate::manifest::{Manifest, changed};

/// The fields that KAITO's webhook refuses to change.
const IMMUTABLE: [&str; 14] = [
    "resource.instanceType",
    "resource.count",
    "resource.labelSelector",
    "resource.partition",
    "inference.preset.name",
    "inference.preset.accessMode",
    "inference.preset.presetOptions.image",
    "inference.preset.presetOptions.imagePullSecrets",
    "inference.preset.presetOptions.modelAccessSecret",
    "tuning.preset.name",
    "tuning.preset.accessMode",
    "tuning.preset.presetOptions",
    "tuning.method",
    "tuning.input.name",
];

/// The conditions on the way to success, in the order in which they come true.
const STAGES: [&str; 6] = [
    "NodeClaimReady",
    "NodesReady",
    "ResourceReady",
    "JobStarted",
    "InferenceReady",
    "BenchmarkCompleted",
];

pub(super) struct Workspace;

#[async_trait]
impl KindRules for Workspace {
    fn validate(&self, manifest: &Value) -> Diagnostics {
        shape::check(manifest).into_iter().chain(sizing::check(manifest)).collect()
    }

    fn immutable_changes(&self, before: &Value, after: &Value) -> Vec<Path> {
        let defaults = [
            ("resource.count", json!(1)),
            ("inference.preset.accessMode", json!("public")),
            ("tuning.preset.accessMode", json!("public")),
        ];
        let mut fields = changed([before, after], &IMMUTABLE, &defaults);
        // A template may be edited, but neither added nor removed.
        let template = "inference.template";
        fields.extend(
            (before.lacks(template) != after.lacks(template)).then(|| field_path(template)),
        );
        fields
    }

    /// A GPU machine, its driver and a model's weights can take most of an hour.
    fn timeout(&self) -> Duration {
        Duration::from_secs(60 * 60)
    }

    fn readiness(&self, live: &Json) -> Readiness {
        let Readiness::Pending(overall) = condition(live, "WorkspaceSucceeded", "True") else {
            return Readiness::Ready;
        };
        // Only tuning ends. Inference is tried for ever.
        if live["tuning"].is_object() && live["status"]["state"] == "Failed" {
            return Readiness::Failed(overall);
        }
        let mut stages = STAGES.into_iter().filter_map(|stage| Condition::find(live, stage));
        Readiness::Pending(stages.find(|stage| !stage.is("True")).map_or(overall, |s| s.describe()))
    }

    async fn remains(
        &self,
        cluster: &Cluster,
        object: &ObjectRef,
    ) -> Result<Vec<String>, Diagnostic> {
        machines::survivors(cluster, object).await
    }
}

/// The Secrets and ConfigMaps that a Workspace reads.
pub(super) fn inputs(manifest: &Json) -> impl Iterator<Item = Facility> {
    let namespace = manifest["metadata"]["namespace"].as_str().unwrap_or("default");
    let qualified = move |name: &Json| Some(format!("{namespace}/{}", name.as_str()?));
    let read_by = move |job: &Json| {
        let secrets = [
            &job["preset"]["presetOptions"]["modelAccessSecret"],
            &job["output"]["imagePushSecret"],
        ];
        let secrets = secrets.map(|name| qualified(name).map(Facility::Secret));
        secrets.into_iter().chain([qualified(&job["config"]).map(Facility::ConfigMap)])
    };
    [&manifest["inference"], &manifest["tuning"]].into_iter().flat_map(read_by).flatten()
}

#[cfg(test)]
mod tests {
    use hullform_model::Type;

    use super::*;

    #[test]
    fn only_a_real_or_possible_change_of_a_fixed_field_replaces() {
        let before = Value::from_json(&json!({"resource": {"instanceType": "A"}, "inference": {}}));
        let changes = |field: &str, to: Value| {
            let path = field_path(field);
            let after = before
                .clone()
                .update_at(&path.0[..1], |part| part.with(field.split_once('.').unwrap().1, to));
            Workspace.immutable_changes(&before, &after) == [path]
        };
        assert!(changes("resource.instanceType", "B".into()));
        assert!(changes("resource.instanceType", Value::unknown(Type::String)));
        assert!(changes("resource.count", 2_i64.into()));
        assert!(!changes("resource.count", 1_i64.into()));
        assert!(!changes("inference.config", "other".into()));
    }

    #[test]
    fn the_earliest_pending_stage_is_the_reason() {
        let live = |succeeded: &str| {
            json!({"status": {"conditions": [
                {"type": "WorkspaceSucceeded", "status": succeeded},
                {"type": "InferenceReady", "status": "False"},
                {"type": "NodesReady", "status": "False", "message": "0 of 1"},
                {"type": "NodeClaimReady", "status": "True"},
            ]}})
        };
        let pending = Readiness::Pending("NodesReady is False: 0 of 1".into());
        assert_eq!(Workspace.readiness(&live("False")), pending);
        assert_eq!(Workspace.readiness(&live("True")), Readiness::Ready);
    }

    #[test]
    fn a_bad_name_and_a_bad_image_family_are_both_reported() {
        let problems = |name: &str, family: &str| {
            let metadata =
                json!({"name": name, "annotations": {"kaito.sh/node-image-family": family}});
            Workspace.validate(&Value::from_json(
                &json!({"metadata": metadata, "inference": {"template": {}}}),
            ))
        };
        assert!(problems("phi-4", " AzureLinux").is_empty());
        let found = problems("phi.4", "ubunto");
        assert_eq!(found[0].summary, "invalid Workspace name");
        assert_eq!(found[1].hint.as_deref(), Some("did you mean `ubuntu`?"));
    }
}
