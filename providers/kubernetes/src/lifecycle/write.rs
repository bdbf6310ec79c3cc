//! Creating or updating an object, and waiting until it is usable.

use std::time::{Duration, Instant};

use hullform_model::provider::{Applied, ApplyRequest, Object, StepContext};
use hullform_model::{Diagnostic, Json, Value};

use super::step::Step;
use super::submission::Submission;
use super::{Lifecycle, Memo, incomplete};
use crate::compare::Baseline;
use crate::readiness::{self, Readiness};
use crate::{ApiError, Poll, written_timeout};

/// A kind that is still missing after this long is more likely misspelt than on its way.
const KIND_PATIENCE: Duration = Duration::from_secs(2 * 60);
/// An obstacle that stopped an earlier run is still reported until the controller tries again.
const RETRY_GRACE: Duration = Duration::from_secs(5 * 60);

impl Lifecycle<'_> {
    pub(crate) async fn write(
        &self,
        prior: Option<&Object>,
        value: &Value,
        request: ApplyRequest<'_>,
        context: &dyn StepContext,
    ) -> Result<Applied, Diagnostic> {
        let value = &self.named(value, request.resume);
        let submission = Submission::new(&**self.ty, value, prior).ok_or_else(incomplete)?;
        let (cluster, object) = (self.connector.current_for(prior).await?, &submission.object);
        let operation = if prior.is_none() { "create" } else { "update" };
        let poll = self.poll(value, object, operation)?;
        let step = Step { cluster: &cluster, object, context, operation, poll };

        if prior.is_none() {
            self.claim(step, &submission, request).await?;
        }
        let patience = written_timeout(value, operation)?.unwrap_or(KIND_PATIENCE);
        let delivered = deliver(step, &submission, poll.at_most(patience)).await;
        if prior.is_none() && delivered.is_err() && matches!(cluster.get(object).await, Ok(None)) {
            context.checkpoint(Json::Null).await?;
        }
        let mut live = delivered?;
        let baseline = Some(Baseline::of(&submission.manifest.to_json(), &live));

        let outcome = self.await_ready(step, value, &mut live).await;
        let memo = Memo { baseline, unready: outcome.is_err(), ..Memo::about(&live) };
        let target = cluster.target_after(prior.and_then(|prior| prior.target.as_ref()));
        let written = self.record(target, object, self.ty.with_live(value.clone(), &live), memo);
        Ok(match outcome {
            Ok(()) => Applied::Written(written),
            Err(problem) => Applied::Partial(written, problem),
        })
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
        let grace = if step.operation == "create" { Duration::ZERO } else { RETRY_GRACE };
        let started = Instant::now();
        loop {
            let pending = match self.readiness(value, step.object, live) {
                Readiness::Ready => match self.missing_companion(step.cluster, value).await? {
                    Some(companion) => format!("waiting for {companion}"),
                    None => return Ok(()),
                },
                Readiness::Failed(reason) => return Err(failed(&reason)),
                Readiness::Pending(reason) => reason,
            };
            let obstacle = match self.platforms.obstacle(step.cluster, live).await {
                Some(Readiness::Failed(reason)) if started.elapsed() >= grace => {
                    return Err(failed(&reason));
                }
                Some(Readiness::Failed(reason) | Readiness::Pending(reason)) => Some(reason),
                _ if self.rules(step.object).is_some() => None,
                _ => readiness::pod_trouble(step.cluster, live).await,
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

/// Sends until the server gives a verdict on the object itself.
async fn deliver(
    step: Step<'_>,
    submission: &Submission,
    kind_poll: Poll,
) -> Result<Json, Diagnostic> {
    loop {
        let error = match submission.write(step.cluster).await {
            Ok(live) => return Ok(live),
            Err(error) => error,
        };
        let said = submission.scrubbed(&error.to_string());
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
        let problem = Diagnostic::from(error).detail(format!("{}: {said}", step.object));
        return Err(if lacks_kind {
            problem.hint("check `apiVersion` and `kind`, and that something installs the CRD")
        } else if is_conflict {
            let way_out = submission.handling.force_argument;
            problem.hint(format!("stop declaring the field, or set `{way_out}`"))
        } else {
            problem
        });
    }
}
