//! Creating or updating an object, and waiting until it is usable.

use std::time::Duration;

use hullform_model::provider::{Applied, ApplyRequest, Operation, StepContext};
use hullform_model::{Diagnostic, Json, Value};
use serde_json::json;

use super::step::Step;
use super::{Lifecycle, Memo, is_terminating, written_timeout};
use crate::cluster::{ApplyOptions, MANAGER};
use crate::compare::{project, with_string_data_encoded};
use crate::field::items;
use crate::readiness::{self, Readiness};
use crate::text::{already_exists, digest, scrub, secrets_in};
use crate::{ApiError, Cluster, ObjectRef, Poll, ResourceType};

/// A kind that is still missing after this long is more likely misspelt than on its way.
const KIND_PATIENCE: Duration = Duration::from_secs(2 * 60);

/// A manifest, ready to be sent.
pub(super) struct Submission {
    pub(super) object: ObjectRef,
    pub(super) secrets: Vec<String>,
    manifest: Value,
    manager: String,
    force: bool,
}

impl Submission {
    pub(super) fn new(ty: &dyn ResourceType, value: &Value) -> Option<Self> {
        let manifest = ty.manifest(&ty.marked(value.clone()));
        let field_manager = value.get("field_manager").item(0);
        Some(Self {
            object: ObjectRef::of(&manifest.to_json())?,
            secrets: secrets_in(&manifest),
            manifest,
            manager: field_manager.get("name").as_str().unwrap_or(MANAGER).to_owned(),
            force: field_manager.get("force_conflicts").as_bool() == Some(true),
        })
    }

    pub(super) fn is_known(&self) -> bool {
        self.manifest.is_wholly_known()
    }

    /// Takes back fields that were edited with kubectl, since undoing such drift is what the plan
    /// showed. A controller's fields are taken only when the user says so.
    pub(super) async fn send(&self, cluster: &Cluster, dry_run: bool) -> Result<Json, ApiError> {
        let body = with_string_data_encoded(without_nulls(self.manifest.to_json()));
        let options = ApplyOptions { manager: &self.manager, force: self.force, dry_run };
        match cluster.apply(&self.object, &body, options).await {
            Err(error) if error.conflicts_only_with_kubectl() => {
                cluster.apply(&self.object, &body, ApplyOptions { force: true, ..options }).await
            }
            reply => reply,
        }
    }

    /// Sends until the server gives a verdict on the object itself.
    async fn deliver(&self, step: Step<'_>, kind_poll: Poll) -> Result<Json, Diagnostic> {
        loop {
            let error = match self.send(step.cluster, false).await {
                Ok(live) => return Ok(live),
                Err(error) => error,
            };
            let said = scrub(&error.to_string(), &self.secrets);
            let lacks_kind = matches!(error, ApiError::NotServed { .. })
                || (error.has_code(404) && !error.is_missing_namespace());
            if lacks_kind || error.is_transient() {
                step.context.progress(&format!("retrying: {said}"));
                let poll = if lacks_kind { kind_poll } else { step.poll };
                if poll.again().await {
                    continue;
                }
            }
            let is_conflict = error.has_code(409);
            let problem = Diagnostic::from(error).detail(format!("{}: {said}", self.object));
            return Err(if lacks_kind {
                problem.hint("check `apiVersion` and `kind`, and that something installs the CRD")
            } else if is_conflict {
                problem.hint(
                    "stop declaring the field, or set `field_manager { force_conflicts = true }`",
                )
            } else {
                problem
            });
        }
    }
}

/// A null argument is an unwritten one, whereas the server reads null as "remove".
fn without_nulls(json: Json) -> Json {
    match json {
        Json::Object(fields) => {
            let written = fields.into_iter().filter(|(_, field)| !field.is_null());
            written.map(|(name, field)| (name, without_nulls(field))).collect()
        }
        Json::Array(items) => items.into_iter().map(without_nulls).collect(),
        scalar => scalar,
    }
}

impl Lifecycle<'_> {
    pub(crate) async fn write(
        &self,
        value: &Value,
        request: ApplyRequest<'_>,
        context: &dyn StepContext,
    ) -> Result<Applied, Diagnostic> {
        let submission = Submission::new(self.ty, value).ok_or_else(super::incomplete)?;
        let (cluster, object) = (self.connector.current().await?, &submission.object);
        let is_new = matches!(request.operation, Operation::Create { .. });
        let operation = if is_new { "create" } else { "update" };
        let poll = self.poll(value, object, operation)?;
        let step = Step { cluster: &cluster, object, context, operation, poll };

        if is_new {
            self.claim(step, &submission.manager, request).await?;
        }
        let patience = written_timeout(value, operation)?.unwrap_or(KIND_PATIENCE);
        let delivered = submission.deliver(step, poll.at_most(patience)).await;
        if is_new && delivered.is_err() && matches!(cluster.get(object).await, Ok(None)) {
            context.checkpoint(Json::Null).await?;
        }
        let mut live = delivered?;
        let accepted = Some(digest(&project(&submission.manifest.to_json(), &live, None)));

        let outcome = self.await_ready(step, value, &mut live).await;
        let memo = Memo { accepted, unready: outcome.is_err(), ..Memo::default() };
        let written = self.record(&cluster, object, self.ty.with_live(value.clone(), &live), memo);
        Ok(match outcome {
            Ok(()) => Applied::Written(written),
            Err(problem) => Applied::Partial(written, problem),
        })
    }

    /// Apply is an upsert, so a create first proves the name free and then says so durably.
    /// An object found after such a checkpoint, and written by our manager, is our own.
    async fn claim(
        &self,
        step: Step<'_>,
        manager: &str,
        request: ApplyRequest<'_>,
    ) -> Result<(), Diagnostic> {
        let claim = json!({"creating": step.object.identity(&step.cluster.target().incarnation)});
        while let Some(live) = step.cluster.get(step.object).await? {
            let mut managers = items(&live["metadata"]["managedFields"]).iter();
            if is_terminating(&live) {
                step.wait("the name is still in use", "an object of this name is being deleted")
                    .await?;
            } else if request.resume == Some(&claim) && managers.any(|m| m["manager"] == manager) {
                break;
            } else {
                let id = self.import_id(step.object);
                return Err(already_exists(&step.object.to_string(), request.address, &id));
            }
        }
        step.context.checkpoint(claim).await
    }

    /// Leaves the last state that it saw in `live`.
    async fn await_ready(
        &self,
        step: Step<'_>,
        value: &Value,
        live: &mut Json,
    ) -> Result<(), Diagnostic> {
        let failed = |reason: &str| {
            Diagnostic::error("the object failed").detail(format!("{}: {reason}", step.object))
        };
        loop {
            let pending = match self.readiness(value, step.object, live) {
                Readiness::Ready => return Ok(()),
                Readiness::Failed(reason) => return Err(failed(&reason)),
                Readiness::Pending(reason) => reason,
            };
            let obstacle = match self.rules(step.object) {
                Some(rules) => rules.obstacle(step.cluster, step.object).await,
                None => readiness::pod_trouble(step.cluster, live).await,
            };
            step.wait("not ready in time", &obstacle.unwrap_or(pending)).await?;
            match step.cluster.get(step.object).await {
                Ok(Some(now)) => *live = now,
                Ok(None) => return Err(failed("it was deleted before it became ready")),
                Err(error) if error.is_transient() => {}
                Err(error) => return Err(error.into()),
            }
        }
    }
}
