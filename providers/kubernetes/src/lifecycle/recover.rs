//! What an unfinished create has left.

use hullform_model::provider::{Leftover, RecoverRequest};
use hullform_model::{Diagnostic, Json};

use super::name::is_claimed;
use super::submission::Submission;
use super::{Lifecycle, Memo};
use crate::compare::Baseline;
use crate::readiness::is_terminating;
use crate::{Cluster, field_path};

impl Lifecycle<'_> {
    pub(crate) async fn recover(
        &self,
        RecoverRequest { address, draft, checkpoint, .. }: RecoverRequest<'_>,
    ) -> Result<Leftover, Diagnostic> {
        let Some(cluster) = self.connector.holder(draft).await? else {
            return Ok(Leftover::Nothing);
        };
        let is_unnamed = self.ty.manifest(&draft.value).at(&field_path("metadata.name")).is_null();
        let value = match checkpoint["name"].as_str().filter(|_| is_unnamed) {
            Some(name) => self.ty.with_name(draft.value.clone(), name),
            None => draft.value.clone(),
        };
        let Some(submission) = Submission::new(&**self.ty, &value, None) else {
            return Ok(Leftover::Nothing);
        };
        let object = &submission.object;
        let live = cluster.get(object).await?;
        let Some(live) = live.filter(|live| !is_terminating(live)) else {
            return Ok(Leftover::Nothing);
        };
        let has_fields = |baseline: Option<Baseline>| {
            let seen = self.as_seen(value.clone(), &live, baseline.as_ref());
            self.ty.manifest(&seen).to_json() == submission.manifest.to_json()
        };
        let is_ours = is_claimed(&cluster, &submission, &live, Some(checkpoint))
            && (checkpoint["adopted"] == live["metadata"]["uid"]
                || has_fields(None)
                || has_fields(respelling(&cluster, &submission).await));
        if !is_ours {
            return Ok(Leftover::Foreign(self.name_in_use(&submission, address)));
        }
        let target = cluster.target_after(draft.target.as_ref());
        Ok(self.record(target, object, self.ty.with_live(value, &live), Memo::about(&live)).into())
    }
}

/// What the server and its webhooks make of the submission, if this identity may ask.
async fn respelling(cluster: &Cluster, submission: &Submission) -> Option<Baseline> {
    let result: Json = submission.forced().apply(cluster, None, true).await.ok()?;
    Some(Baseline::of(&submission.manifest.to_json(), &result))
}
