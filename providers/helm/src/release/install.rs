//! Installing or upgrading a release.

use std::time::Duration;

use hullform_kubernetes::text::{already_exists, scrub};
use hullform_kubernetes::{Cluster, Poll};
use hullform_model::Diagnostic;
use hullform_model::provider::{Applied, ApplyRequest, Operation, Planned, StepContext};
use serde_json::json;

use super::claim::Claim;
use super::render::Inputs;
use super::{Memo, Pin, Release, Releases, crds, flags, object, watch};
use crate::chart::Chart;
use crate::program::{Invocation, Scratch};
use crate::record::{FAILED, Record};
use crate::rendering::Rendering;
use crate::values::Values;

/// When to stop a helm that hangs. Its own timeout applies afresh to each hook, to the wait and to
/// a rollback.
pub(super) fn hang_limit(release: Release<'_>) -> Duration {
    release.timeout().saturating_mul(6).saturating_add(Duration::from_secs(5 * 60))
}

impl Releases {
    pub(crate) async fn install(
        &self,
        planned: &Planned,
        request: ApplyRequest<'_>,
        context: &dyn StepContext,
    ) -> Result<Applied, Diagnostic> {
        let release = Release(&planned.value);
        let (name, namespace) = (release.name(), release.namespace());
        let (values, chart) = (Values::of(release.0)?.json, self.pinned_chart(planned).await?);
        let mut flags = flags::upgrade(release, self.program.version().await?);
        let cluster = self.connector.current().await?;

        // A chart that only renders against a live cluster leaves its CRDs to helm.
        let is_upgrade = matches!(request.operation, Operation::Update { .. });
        let inputs = Inputs { release, values: &values, cluster: Some(&cluster), is_upgrade };
        let rendering = self.render(&chart, inputs).await.unwrap_or_default();
        flags.extend((!rendering.crds.is_empty()).then(|| "--skip-crds".to_owned()));

        let (revision, earlier) = claim_revision(&cluster, release, request, context).await?;
        let upgrade = async {
            crds::install(&cluster, &rendering.crds, Poll::new(release.timeout()), context).await?;
            context
                .progress(&format!("running helm with {} {}", chart.metadata.name, chart.version));
            let scratch = Scratch::new()?;
            let upgrade = Invocation {
                command: "upgrade",
                flags,
                operands: vec![name.into(), chart.stage(&scratch)?.into()],
                stdin: values.to_string(),
                kubeconfig: Some(cluster.kubeconfig()),
                limit: hang_limit(release),
            };
            self.program.run(upgrade).await
        };
        let poll = Poll::new(release.timeout());
        let (outcome, unready) =
            watch::while_running(upgrade, &cluster, &rendering.templated, namespace, context).await;
        let failure = outcome.err().map(|error| explain(error, unready, release));

        let mut idle = None;
        if failure.is_none() && (release.is_on("wait") || release.is_on("atomic")) {
            idle = watch::until_serving(&cluster, &rendering.templated, namespace, poll, context)
                .await;
        }

        let record = Record::latest(&cluster, namespace, name).await;
        let record = record.map_err(|error| failure.clone().unwrap_or(error))?;
        let written = |record: &Record| {
            let installed = Rendering::parse(&record.manifest).unwrap_or_default();
            let memo = Memo {
                pin: Pin::from_json(&planned.private),
                written: Some(record.fingerprint()),
                footprint: self.footprint(&rendering.crds, &installed.templated, namespace),
                drift: None,
                unready: idle.is_some(),
            };
            object(&cluster, planned.value.clone(), record, &memo)
        };
        match (record.filter(|record| record.revision >= revision), failure) {
            (Some(record), None) => Ok(match &idle {
                None => Applied::Written(written(&record)),
                Some(reason) => {
                    Applied::Partial(written(&record), not_ready(scrub(reason, &release.secrets())))
                }
            }),
            (Some(record), Some(failure))
                if record.revision == revision && record.status() == FAILED =>
            {
                Ok(Applied::Partial(written(&record), failure))
            }
            // It was rolled back, or is still pending and covered by the checkpoint.
            (Some(_), Some(failure)) => Err(failure),
            (None, failure) => {
                // The revision stays free, and whoever writes it next is not us.
                context.checkpoint(json!(earlier)).await?;
                Err(failure.unwrap_or_else(|| {
                    Diagnostic::error("the release vanished after helm wrote it")
                }))
            }
        }
    }

    async fn pinned_chart(&self, planned: &Planned) -> Result<Chart, Diagnostic> {
        let chosen = Release(&planned.value).source()?.zip(Pin::from_json(&planned.private));
        let (source, pin) = chosen
            .ok_or_else(|| Diagnostic::error("the plan chose no chart").hint("plan again"))?;
        let chart = self.charts().find(&source, Some(&pin.version)).await?;
        pin.check(&chart)?;
        Ok(chart)
    }
}

/// Makes sure that the next revision is ours to write, and says so durably.
/// Returns its number, and the claim of an earlier run that wrote the revision before it.
async fn claim_revision(
    cluster: &Cluster,
    release: Release<'_>,
    request: ApplyRequest<'_>,
    context: &dyn StepContext,
) -> Result<(i64, Option<Claim>), Diagnostic> {
    let id = release.qualified_name().unwrap_or_default();
    let identity = release.identity(&cluster.target().incarnation).unwrap_or_default();
    let record = Record::latest(cluster, release.namespace(), release.name()).await?;
    let earlier = Claim::resumed(request.resume, &identity).filter(|claim| {
        record.as_ref().is_some_and(|record| claim.covers(record.revision, record.status()))
    });
    match (&record, &earlier) {
        (Some(_), None) if matches!(request.operation, Operation::Create { .. }) => {
            return Err(already_exists(&format!("The release {id}"), request.address, &id));
        }
        (Some(record), None) if record.is_pending() => {
            return Err(Diagnostic::error("someone else is changing the release")
                .detail(format!("Revision {} of {id} is {}.", record.revision, record.status()))
                .hint("let it finish or, if it was abandoned, undo it with `helm rollback`"));
        }
        (Some(record), Some(_)) if record.is_pending() => record.mark_failed(cluster).await?,
        _ => {}
    }
    let revision = record.map_or(1, |record| record.revision + 1);
    context.checkpoint(json!(Claim::new(identity, revision, earlier.as_ref()))).await?;
    Ok((revision, earlier))
}

/// Adds what a wait that ran out was waiting for, and takes out secrets.
pub(super) fn explain(
    mut error: Diagnostic,
    unready: Option<String>,
    release: Release<'_>,
) -> Diagnostic {
    let timed_out = ["deadline", "timed out"].iter().any(|sign| error.detail.contains(sign));
    if let Some(unready) = unready.filter(|_| timed_out) {
        error = not_ready(format!("{unready}\nhelm said: {}", error.detail));
    }
    error.detail = scrub(&error.detail, &release.secrets());
    error
}

fn not_ready(detail: String) -> Diagnostic {
    Diagnostic::error("the release was not ready in time")
        .detail(detail)
        .hint("mend the cause and run again, or raise `timeout`")
}
