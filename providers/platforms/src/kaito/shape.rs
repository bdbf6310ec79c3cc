//! What KAITO's webhook refuses in a Workspace, whatever the model and the machines.

use hullform_kubernetes::field_path;
use hullform_kubernetes::text::is_dns_label;
use hullform_model::{Diagnostic, Diagnostics, Path, Value};

use super::sizing::uses_vllm;
use crate::manifest::{Manifest, unlisted};
use crate::rules::{KAITO_IMAGE_FAMILY, KAITO_WORKSPACE};

pub(crate) const LABELS: &str = "resource.labelSelector.matchLabels";
/// An annotation.
pub(crate) const IMAGE_FAMILY: &str = "kaito.sh/node-image-family";

pub(super) fn check(workspace: &Value) -> Diagnostics {
    let exactly_one = |parent: &str, names: &[&str]| exactly_one(workspace, parent, names);
    let problems = [
        invalid_name(workspace),
        exactly_one("", &["inference", "tuning"]),
        exactly_one("inference.", &["preset", "template"]),
        exactly_one("tuning.input.", &["urls", "image", "volumeSource"]),
        exactly_one("tuning.output.", &["image", "volumeSource"]),
        unlisted_annotation(
            workspace,
            "performance-mode",
            &["balanced", "interactivity", "throughput"],
        ),
        unlisted_annotation(workspace, "use-local-weights", &["true", "false"]),
        invalid_image_family(workspace),
        selects_by_own_labels(workspace),
    ];
    problems.into_iter().flatten().chain(clashes(workspace)).chain(adapters(workspace)).collect()
}

fn invalid_name(workspace: &Value) -> Option<Diagnostic> {
    workspace.name().filter(|name| !is_dns_label(name))?;
    let fix = "use at most 63 lower-case letters, digits and inner hyphens";
    Some(KAITO_WORKSPACE.error(field_path("metadata.name"), "invalid Workspace name", fix))
}

/// `parent` is empty or ends with a dot. One that is absent is no problem.
fn exactly_one(workspace: &Value, parent: &str, names: &[&str]) -> Option<Diagnostic> {
    let fields: Vec<_> = names.iter().map(|name| format!("{parent}{name}")).collect();
    let mut present = fields.iter().filter(|field| workspace.has(field));
    let is_absent = parent.strip_suffix('.').is_some_and(|parent| workspace.lacks(parent));
    let (field, fix) = match present.nth(1) {
        Some(second) => (second, "remove the others"),
        None if !is_absent && fields.iter().all(|field| workspace.lacks(field)) => {
            (&fields[0], "add one")
        }
        None => return None,
    };
    let summary = format!("a Workspace takes exactly one of `{}`", fields.join("`, `"));
    Some(KAITO_WORKSPACE.error(field_path(field), summary, fix))
}

fn clashes(workspace: &Value) -> impl Iterator<Item = Diagnostic> {
    let (is_tuning, is_partitioned) =
        (workspace.has("tuning"), workspace.has("resource.partition"));
    let clashes = [
        (
            is_tuning && workspace.lacks("tuning.preset"),
            "tuning.preset",
            "tuning needs a preset",
            "name the model",
        ),
        (
            is_tuning && workspace.count("resource.count") > Some(1),
            "resource.count",
            "tuning runs on one node",
            "remove `count`",
        ),
        (
            is_partitioned && is_tuning,
            "resource.partition",
            "tuning takes whole nodes",
            "remove the partition",
        ),
        (
            is_partitioned && workspace.has("resource.instanceType"),
            "resource.partition",
            "only nodes that you bring can be partitioned",
            "remove the partition or the instance type",
        ),
        (
            workspace.has("tuning.output.image")
                && workspace.lacks("tuning.output.imagePushSecret"),
            "tuning.output.image",
            "the tuned image cannot be pushed",
            "name the Secret that allows the push",
        ),
    ];
    let found = clashes.into_iter().filter(|(applies, ..)| *applies);
    found.map(|(_, field, summary, fix)| KAITO_WORKSPACE.error(field_path(field), summary, fix))
}

fn adapters(workspace: &Value) -> Vec<Diagnostic> {
    let (mut names, mut problems) = (Vec::new(), Vec::new());
    for (index, adapter) in workspace.field("inference.adapters").children().enumerate() {
        let path = field_path("inference.adapters").index(index);
        if let Some(name) = adapter.text("source.name") {
            if names.contains(&name) {
                let (path, summary) = (
                    path.clone().key("source").key("name"),
                    format!("two adapters are called `{name}`"),
                );
                problems.push(KAITO_WORKSPACE.error(path, summary, "rename one"));
            }
            names.push(name);
        }
        if adapter.has("strength") && uses_vllm(workspace) == Some(true) {
            let fix = "remove it, or set the annotation `kaito.sh/runtime` to `transformers`";
            problems.push(KAITO_WORKSPACE.error(
                path.key("strength"),
                "vLLM takes no adapter strength",
                fix,
            ));
        }
    }
    problems
}

fn unlisted_annotation(workspace: &Value, name: &str, words: &[&str]) -> Option<Diagnostic> {
    let key = format!("kaito.sh/{name}");
    let (path, text) =
        (field_path("metadata.annotations").key(&key), workspace.annotation(&key).as_str()?);
    unlisted(KAITO_WORKSPACE, &key, (path, text), words)
}

fn invalid_image_family(workspace: &Value) -> Option<Diagnostic> {
    let path = field_path("metadata.annotations").key(IMAGE_FAMILY);
    unknown_image_family(path.clone(), workspace.at(&path).as_str()?)
}

pub(crate) fn unknown_image_family(path: Path, family: &str) -> Option<Diagnostic> {
    let family = family.trim().to_lowercase();
    unlisted(KAITO_IMAGE_FAMILY, "node image family", (path, &family), &["ubuntu", "azurelinux"])
}

fn selects_by_own_labels(workspace: &Value) -> Option<Diagnostic> {
    const OWN: [&str; 4] = ["workspace", "workspacenamespace", "ragengine", "ragenginenamespace"];
    let is_own =
        |key: &String| key.strip_prefix("kaito.sh/").is_some_and(|name| OWN.contains(&name));
    workspace
        .field(LABELS)
        .entries()
        .filter(|labels| !labels.is_empty() && labels.keys().all(is_own))?;
    Some(KAITO_WORKSPACE.error(
        field_path(LABELS),
        "the selector has only KAITO's own labels",
        "add one of yours",
    ))
}
