//! Choosing the name of a new object, and proving that it is free.

use hullform_model::provider::ApplyRequest;
use hullform_model::{Diagnostic, InstanceAddress, Json, Value};
use serde_json::json;

use super::Lifecycle;
use super::step::Step;
use super::submission::Submission;
use crate::compare::is_blank;
use crate::field::{items, remove_at};
use crate::readiness::is_terminating;
use crate::text::already_exists;
use crate::{Cluster, field_path};

/// Without vowels, so that no suffix spells a word.
const ALPHABET: &[u8] = b"bcdfghjklmnpqrstvwxz2456789";
const SUFFIX_LENGTH: usize = 5;
const LONGEST_PREFIX: usize = 63 - SUFFIX_LENGTH;

impl Lifecycle<'_> {
    /// `value` with a name, if it has only a prefix. The server could choose one too, but an object
    /// that it named could not be found again after a crash.
    pub(super) fn named(&self, value: &Value, resume: Option<&Json>) -> Value {
        let manifest = self.ty.manifest(value);
        let prefix = manifest.at(&field_path("metadata.generateName")).as_str();
        let Some(prefix) =
            prefix.filter(|_| manifest.at(&field_path("metadata.name")).is_unknown())
        else {
            return value.clone();
        };
        let prefix: String = prefix.chars().take(LONGEST_PREFIX).collect();
        let has_prefix =
            |name: &&str| name.strip_prefix(&prefix).is_some_and(|s| s.len() == SUFFIX_LENGTH);
        let chosen = resume.and_then(|resume| resume["name"].as_str()).filter(has_prefix);
        let letter = |byte: u8| char::from(ALPHABET[usize::from(byte) % ALPHABET.len()]);
        let suffix = uuid::Uuid::new_v4().into_bytes().into_iter().take(SUFFIX_LENGTH).map(letter);
        let name = chosen.map_or_else(|| prefix.chars().chain(suffix).collect(), str::to_owned);
        self.ty.with_name(value.clone(), &name)
    }

    /// Apply is an upsert, so a create first proves the name free and then says so durably.
    pub(super) async fn claim(
        &self,
        step: Step<'_>,
        submission: &Submission,
        request: ApplyRequest<'_>,
    ) -> Result<(), Diagnostic> {
        let mut checkpoint =
            json!({"creating": claim(step.cluster, submission), "name": step.object.name});
        while let Some(live) = step.cluster.get(step.object).await? {
            if is_terminating(&live) {
                step.wait("the name is still in use", "an object of this name is being deleted")
                    .await?;
            } else if is_claimed(step.cluster, submission, &live, request.resume) {
                checkpoint["adopted"] = live["metadata"]["uid"].clone();
                break;
            } else {
                return Err(self.name_in_use(submission, request.address));
            }
        }
        step.context.aim_at(step.cluster.target());
        step.context.checkpoint(checkpoint).await
    }

    pub(super) fn name_in_use(
        &self,
        submission: &Submission,
        address: &InstanceAddress,
    ) -> Diagnostic {
        let object = &submission.object;
        already_exists(&object.to_string(), address, &self.ty.import_id(object))
    }
}

fn claim(cluster: &Cluster, submission: &Submission) -> String {
    submission.object.identity(&cluster.target().incarnation)
}

/// An object that is found after our checkpoint, and was written by our manager, is our own.
pub(super) fn is_claimed(
    cluster: &Cluster,
    submission: &Submission,
    live: &Json,
    resume: Option<&Json>,
) -> bool {
    let managers = items(&live["metadata"]["managedFields"]);
    let is_ours = |entry: &Json| entry["manager"] == submission.handling.manager;
    // An apply that declares no field leaves no manager, while a plain create is credited with
    // the server's defaults, such as a namespace's label.
    let is_creator = |entry: &Json| {
        entry["fieldsV1"]["f:metadata"]["f:labels"].get("f:kubernetes.io/metadata.name").is_some()
    };
    resume.is_some_and(|resume| resume["creating"] == claim(cluster, submission))
        && (managers.iter().any(is_ours)
            || (is_bare(submission.manifest.to_json()) && !managers.iter().any(is_creator)))
}

fn is_bare(mut manifest: Json) -> bool {
    for naming in
        ["apiVersion", "kind", "metadata.name", "metadata.generateName", "metadata.namespace"]
    {
        remove_at(&mut manifest, &field_path(naming));
    }
    is_blank(&manifest)
}
