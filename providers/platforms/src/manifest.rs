//! Reading manifests, of which any part may be unknown, and checks that several kinds share.

use std::ops::RangeInclusive;

use hullform_kubernetes::{field_path, prune};
use hullform_model::{Diagnostic, Json, Path, Value};
use serde_json::json;

use crate::rules::Rule;

pub(crate) trait Manifest {
    /// By keys with dots between them.
    fn field(&self, dotted: &str) -> &Value;

    fn text(&self, dotted: &str) -> Option<&str> {
        self.field(dotted).as_str()
    }

    /// A whole number, be it written as one or as text.
    fn count(&self, dotted: &str) -> Option<u64> {
        let value = self.field(dotted);
        value.as_str().map_or_else(|| value.as_i64()?.try_into().ok(), |text| text.parse().ok())
    }

    /// Whether it is certain to be there. What is unknown may turn out null.
    fn has(&self, dotted: &str) -> bool {
        !self.field(dotted).is_null() && !self.field(dotted).is_unknown()
    }

    fn lacks(&self, dotted: &str) -> bool {
        self.field(dotted).is_null()
    }

    fn annotation(&self, key: &str) -> &Value {
        self.field("metadata.annotations").get(key)
    }

    fn name(&self) -> Option<&str> {
        self.text("metadata.name")
    }

    fn namespace(&self) -> &str {
        self.text("metadata.namespace").unwrap_or("default")
    }

    fn is(&self, group_kind: &str) -> bool {
        let group =
            self.text("apiVersion").map(|it| it.rsplit_once('/').map_or("", |(group, _)| group));
        group.zip(self.text("kind")) == group_kind.split_once('/')
    }
}

impl Manifest for Value {
    fn field(&self, dotted: &str) -> &Value {
        dotted.split('.').fold(self, Self::get)
    }
}

/// Those of `fields` that differ or may turn out to. Spelling out one of `defaults` is no change.
pub(crate) fn changed(
    [before, after]: [&Value; 2],
    fields: &[&str],
    defaults: &[(&str, Json)],
) -> Vec<Path> {
    let effective = |manifest: &Value, field: &str| {
        let default = defaults.iter().find(|(name, _)| *name == field);
        match (prune(manifest.field(field)), default) {
            (written, _) if !written.is_wholly_known() => None,
            (written, Some((_, default))) if written.is_null() => Some(default.clone()),
            (written, _) => Some(written.to_json()),
        }
    };
    let differs = |field: &&str| effective(before, field) != effective(after, field);
    fields.iter().copied().filter(differs).map(field_path).collect()
}

pub(crate) fn outside(
    rule: Rule,
    manifest: &Value,
    field: &str,
    range: RangeInclusive<i64>,
) -> Option<Diagnostic> {
    let number = manifest.field(field).as_i64().filter(|number| !range.contains(number))?;
    let fix = format!("choose from {} to {}", range.start(), range.end());
    Some(rule.error(field_path(field), format!("`{field}` cannot be {number}"), fix))
}

/// For the `text` at `path`, which `what` names.
pub(crate) fn unlisted(
    rule: Rule,
    what: &str,
    (path, text): (Path, &str),
    words: &[&str],
) -> Option<Diagnostic> {
    let listed = format!("`{}`", words.join("`, `"));
    let error = rule.error(path, format!("unknown {what} `{text}`"), "choose one of those");
    (!words.contains(&text))
        .then(|| error.detail(format!("The choices are {listed}.")).suggest(text, words))
}

/// The kubelet's image clean-up must start above where it stops.
pub(crate) fn inverted_image_gc(rule: Rule, class: &Value) -> Option<Diagnostic> {
    const HIGH: &str = "spec.kubelet.imageGCHighThresholdPercent";
    let (high, low) = (class.count(HIGH)?, class.count("spec.kubelet.imageGCLowThresholdPercent")?);
    let fix = format!("raise `imageGCHighThresholdPercent` above {low}");
    (high <= low)
        .then(|| rule.error(field_path(HIGH), "the image clean-up's thresholds are inverted", fix))
}

/// Whether a Deployment or DaemonSet runs `program`. It goes by label or by image, since users
/// override the one and mirror the other under new names.
pub(crate) fn runs(workload: &Json, program: &str) -> bool {
    let ends_in_it = |image: &str| {
        let (folder, last) = image.rsplit_once('/').unwrap_or(("", image));
        let name = last.split([':', '@']).next().unwrap_or_default();
        name == program || (name == "controller" && folder.rsplit('/').next() == Some(program))
    };
    workload["metadata"]["labels"]["app.kubernetes.io/name"] == program
        || containers(workload).filter_map(|container| container["image"].as_str()).any(ends_in_it)
}

pub(crate) fn is_controller(manifest: &Json, program: &str) -> bool {
    manifest["kind"] == "Deployment" && runs(manifest, program)
}

pub(crate) fn containers(workload: &Json) -> impl Iterator<Item = &Json> {
    hullform_kubernetes::items(&workload["spec"]["template"]["spec"]["containers"]).iter()
}

/// Pieces of a [`Sketch`](hullform_kubernetes::Sketch).
pub(crate) mod sketch {
    use super::{Json, json};

    pub(crate) fn crd(group: &str, kind: &str) -> Json {
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{kind}.{group}")},
            "spec": {"group": group, "names": {"kind": kind}},
        })
    }

    pub(crate) fn workload(kind: &str, image: &str, args: &[String], tolerations: &Json) -> Json {
        let pod =
            json!({"containers": [{"image": image, "args": args}], "tolerations": tolerations});
        json!({
            "apiVersion": "apps/v1",
            "kind": kind,
            "metadata": {"name": image},
            "spec": {"template": {"spec": pod}},
        })
    }

    pub(crate) fn account(name: &str, client_id: &Json) -> Json {
        let annotations = json!({"azure.workload.identity/client-id": client_id});
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": name, "annotations": annotations}})
    }

    /// A chart's value, or else the chart's `default`.
    pub(crate) fn or(value: &Json, default: Json) -> Json {
        if value.is_null() { default } else { value.clone() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_renamed_controller_is_known_by_its_image() {
        let running = |image: &str| sketch::workload("Deployment", image, &[], &Json::Null);
        assert!(runs(&running("mirror:5000/a/gpu-provisioner:1"), "gpu-provisioner"));
        assert!(!runs(&running("gpu-provisioner/other:1"), "gpu-provisioner"));
        assert!(runs(&running("mirror/karpenter/controller:1@sha256:ab"), "karpenter"));
        assert!(!runs(&running("mirror/ingress/controller:1"), "karpenter"));
    }
}
