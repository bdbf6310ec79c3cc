//! Trying a change at plan time. Nothing is written, and reading the object is all that it needs.

use hullform_crd::Fault;
use hullform_model::provider::{Note, NoteKind};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};

use super::immutable;
use super::submission::Submission;
use crate::field::{find_field, parse_path};
use crate::{ApiError, Cluster};

/// What a trial found. Paths, in diagnostics too, lead into the manifest.
#[derive(Default)]
pub(super) struct Trial {
    /// The fields that only a new object can have as they are declared.
    pub(super) immutable: Vec<Path>,
    /// Whether the server has spoken, so that nothing need be guessed of immutable fields.
    pub(super) is_conclusive: bool,
    pub(super) problems: Diagnostics,
    /// What the server said against a custom resource.
    pub(super) refusal: Option<String>,
    pub(super) notes: Vec<Note>,
}

/// How the server answered a dry run.
enum Answer {
    Accepted,
    /// By the kind's own validation: each field, if one is named, and what is wrong with it.
    Invalid(Vec<(Option<Path>, String)>),
    /// By a webhook, a policy or the state of the cluster, which an earlier step may change.
    Objected(String),
    /// Completes "how it fits the cluster, as …".
    None(String),
}

impl Trial {
    /// `is_taken` says that an object of its name exists now.
    pub(super) async fn of_create(
        cluster: &Cluster,
        submission: &Submission,
        is_taken: bool,
    ) -> Self {
        let answer = match is_taken {
            _ if !submission.manifest.is_wholly_known() => Answer::unknown(),
            true => as_new(cluster, submission).await,
            false => Answer::of(submission.apply(cluster, None, true).await, submission),
        };
        let mut trial = Self::default();
        trial.report(answer, submission);
        trial
    }

    pub(super) async fn of_update(cluster: &Cluster, submission: &Submission, live: &Json) -> Self {
        let mut trial = Self::default();
        let has_conflicts = trial.note_other_managers(submission, live);
        if submission.object.is_custom() {
            trial.ask_definition(cluster, submission, live).await;
        }
        if !trial.immutable.is_empty() {
            return trial;
        } else if !submission.manifest.is_wholly_known() {
            trial.report(Answer::unknown(), submission);
            return trial;
        }
        let mut reply = submission.apply(cluster, Some(live), true).await;
        if let Some(conflict) = reply.as_ref().err().filter(|error| error.has_code(409)) {
            if !has_conflicts {
                trial.report(Answer::Objected(conflict.to_string()), submission);
            }
            // The server validates nothing while there is a conflict.
            reply = submission.forced().apply(cluster, Some(live), true).await;
        }
        let answer = Answer::of(reply, submission);
        trial.is_conclusive = matches!(answer, Answer::Accepted | Answer::Invalid(_));
        let answer = match answer {
            Answer::Invalid(causes) if !submission.object.is_custom() => {
                trial.weigh(cluster, submission, live, causes).await
            }
            other => other,
        };
        trial.report(answer, submission);
        trial
    }

    /// Tells a change that needs a new object from one that no object could have.
    async fn weigh(
        &mut self,
        cluster: &Cluster,
        submission: &Submission,
        live: &Json,
        causes: Vec<(Option<Path>, String)>,
    ) -> Answer {
        let (fixed, others): (Vec<_>, Vec<_>) =
            causes.into_iter().partition(|(_, message)| immutable::is_the_cause(message));
        if fixed.is_empty() && submission.has_shared_leftovers(live) {
            let why = "a dry run keeps the fields that apply will remove";
            return Answer::None(why.to_owned());
        } else if fixed.is_empty() {
            return Answer::Invalid(others);
        }
        match as_new(cluster, submission).await {
            invalid @ Answer::Invalid(_) => invalid,
            Answer::None(_) if !others.is_empty() => Answer::Invalid(others),
            _ => {
                self.immutable = fixed.into_iter().map(|(at, _)| at.unwrap_or_default()).collect();
                self.immutable.dedup();
                Answer::Accepted
            }
        }
    }

    async fn ask_definition(&mut self, cluster: &Cluster, submission: &Submission, live: &Json) {
        let definition = match cluster.definition(&submission.object).await {
            Ok(definition) => definition,
            Err(error) => {
                let text = format!("which of its fields are immutable, as {error}");
                return self.notes.push(Note::new(NoteKind::Unchecked, text));
            }
        };
        let Some(definition) = definition else { return };
        let check = |before| {
            definition
                .check_as(&submission.handling.manager, &submission.manifest, before)
                .violations
        };
        let found = check(Some(live));
        if found.iter().all(|violation| violation.fault == Fault::Immutable)
            && (found.is_empty() || check(None).is_empty())
        {
            self.immutable = found.into_iter().map(|violation| violation.path).collect();
        }
    }

    /// Returns whether any field is in conflict.
    fn note_other_managers(&mut self, submission: &Submission, live: &Json) -> bool {
        let conflicts = submission.conflicts(live);
        for field in &conflicts {
            let (path, holders) = (&field.path, submission.rivals(&field.holders).join(", "));
            self.notes.push(if submission.handling.force {
                Note::new(NoteKind::Info, format!("{path} is taken from {holders}"))
            } else {
                let way_out = submission.handling.force_argument;
                let text = format!(
                    "{path} is held by {holders}, so apply will be refused: \
                     stop declaring it, or set `{way_out}`"
                );
                Note::new(NoteKind::Warning, text)
            });
        }
        for field in submission.leftovers(live) {
            let holders = submission.rivals(&field.holders).join(", ");
            if !holders.is_empty() {
                let text =
                    format!("{} is no longer declared, and stays: {holders} holds it", field.path);
                self.notes.push(Note::new(NoteKind::Info, text));
            }
        }
        !conflicts.is_empty()
    }

    pub(super) fn skip(&mut self, why: &str) {
        self.notes
            .push(Note::new(NoteKind::Unchecked, format!("how it fits the cluster, as {why}")));
    }

    fn report(&mut self, answer: Answer, submission: &Submission) {
        let is_custom = submission.object.is_custom();
        match answer {
            Answer::Accepted => {}
            Answer::None(why) => self.skip(&submission.scrubbed(&why)),
            Answer::Invalid(causes) if !is_custom && submission.handling.validates => {
                self.problems.extend(causes.into_iter().map(|(field, message)| {
                    let said = format!("{}: {}", submission.object, submission.scrubbed(&message));
                    let problem = Diagnostic::error("the cluster would refuse this object");
                    problem.detail(said).path(field.unwrap_or_default())
                }));
            }
            Answer::Invalid(causes) => {
                let said: Vec<_> = causes.into_iter().map(|(_, message)| message).collect();
                self.report(Answer::Objected(said.join("; ")), submission);
            }
            Answer::Objected(said) if is_custom && submission.handling.validates => {
                self.refusal = Some(submission.scrubbed(&said));
            }
            Answer::Objected(said) => {
                let text =
                    format!("the cluster would refuse this now: {}", submission.scrubbed(&said));
                self.notes.push(Note::new(NoteKind::Warning, text));
            }
        }
    }
}

/// The answer to creating it, were its name free. The server validates before it looks.
async fn as_new(cluster: &Cluster, submission: &Submission) -> Answer {
    match cluster.try_create(&submission.object, &submission.body(None)).await {
        Err(error) if error.has_code(409) || is_only_in_use(&error) => Answer::Accepted,
        reply => Answer::of(reply, submission),
    }
}

/// An address or a port that another Service has, which the same plan may free.
fn is_only_in_use(error: &ApiError) -> bool {
    let causes = error.causes();
    !causes.is_empty() && causes.iter().all(|cause| cause.message.contains("already allocated"))
}

impl Answer {
    fn unknown() -> Self {
        Self::None("some of its values are known only after apply".to_owned())
    }

    fn of(reply: Result<Json, ApiError>, submission: &Submission) -> Self {
        let Err(error) = reply else { return Self::Accepted };
        let said = error.to_string();
        let says = |signs: &[&str]| signs.iter().any(|sign| said.contains(sign));
        let lacks_right = error.has_code(403) && says(&[" cannot ", "attempting to grant"]);
        if matches!(error, ApiError::BadName(_)) {
            Self::Invalid(vec![(parse_path("metadata.name"), said)])
        } else if !matches!(error, ApiError::Refused(_))
            || error.is_transient()
            || lacks_right
            || error.has_code(401)
            || error.has_code(404)
        {
            Self::None(said)
        } else if says(&["admission webhook", "AdmissionPolicy"]) || is_only_in_use(&error) {
            Self::Objected(said)
        } else if error.has_code(422) && !error.causes().is_empty() {
            let causes = error.causes().iter().map(|cause| {
                let field = nearest_field(&submission.manifest, &cause.field);
                (field, format!("{}: {}", cause.field, cause.message))
            });
            Self::Invalid(causes.collect())
        } else if error.has_code(400) || says(&["failed to create typed patch object"]) {
            // As in "… (default/a; apps/v1, Kind=Deployment): .spec.replica: field not declared".
            let field = said.split_whitespace().find_map(|word| word.strip_prefix('.'));
            let field =
                field.and_then(|at| nearest_field(&submission.manifest, at.trim_end_matches(':')));
            Self::Invalid(vec![(field, said)])
        } else {
            Self::Objected(said)
        }
    }
}

/// The declared field that the server means, or else the innermost one around it.
fn nearest_field(manifest: &Value, named: &str) -> Option<Path> {
    let ends = named.match_indices(['.', '[']).map(|(at, _)| at).chain([named.len()]);
    ends.rev().find_map(|end| find_field(manifest, &named[..end]))
}
