//! Refreshing a stored object.

use hullform_model::Diagnostic;
use hullform_model::provider::Object;

use super::{Lifecycle, Memo, is_terminating};
use crate::compare::project;
use crate::readiness::Readiness;
use crate::text::digest;

impl Lifecycle<'_> {
    pub(crate) async fn read(&self, stored: &Object) -> Result<Option<Object>, Diagnostic> {
        let Some(cluster) = self.connector.holder(stored).await? else { return Ok(None) };
        let (object, mut memo) = (self.stored_ref(stored)?, Memo::of(stored));
        let value = stored.value.clone();
        let Some(live) = cluster.get(&object).await? else {
            // Forgetting it now would let a destroy remove the controller that frees its machines.
            let remains = self.remains(&cluster, &object).await?;
            memo.departing = Some(format!("it was deleted, leaving {}", remains.join(", ")));
            return Ok((!remains.is_empty()).then(|| self.record(&cluster, &object, value, memo)));
        };
        memo.departing = is_terminating(&live).then(|| "it is being deleted".to_owned());
        memo.unready &= self.readiness(&value, &object, &live) != Readiness::Ready;

        let declared = self.ty.manifest(&value).to_json();
        let seen = project(&declared, &live, None);
        let value = if seen == declared || memo.accepted == Some(digest(&seen)) {
            self.ty.refreshed(value, &live)
        } else {
            memo.accepted = None;
            self.ty.with_live(self.ty.with_manifest(value, &seen), &live)
        };
        Ok(Some(self.record(&cluster, &object, value, memo)))
    }
}
