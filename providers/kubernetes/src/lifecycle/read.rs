//! Refreshing a stored object.

use hullform_model::provider::Object;
use hullform_model::{Diagnostic, Json, Value};

use super::submission::ceded_fields;
use super::{Lifecycle, Memo, is_terminating};
use crate::compare::{Baseline, project};
use crate::field::{json_at, remove_at, set_at};
use crate::readiness::Readiness;
use crate::text::digest;

impl Lifecycle<'_> {
    pub(crate) async fn read(&self, stored: &Object) -> Result<Option<Object>, Diagnostic> {
        let Some(cluster) = self.connector.holder(stored).await? else { return Ok(None) };
        let (object, mut memo) = (self.stored_ref(stored)?, Memo::of(stored));
        let (value, target) = (stored.value.clone(), cluster.target_after(stored.target.as_ref()));
        let Some(live) = cluster.get(&object).await? else {
            // Forgetting it now would let a destroy remove the controller that frees its machines.
            let remains = self.remains(&cluster, &object).await?;
            memo.departing = Some(format!("it was deleted, leaving {}", remains.join(", ")));
            return Ok((!remains.is_empty()).then(|| self.record(target, &object, value, memo)));
        };
        memo.is_cluster_scoped = Memo::about(&live).is_cluster_scoped;
        memo.departing = is_terminating(&live).then(|| "it is being deleted".to_owned());
        memo.unready &= self.readiness(&value, &object, &live) != Readiness::Ready
            || self.missing_companion(&cluster, &value).await?.is_some();

        if let Some(accepted) = memo.accepted.take() {
            let declared = self.ty.manifest(&value).to_json();
            let is_as_written = accepted == digest(&project(&declared, &live, None));
            memo.baseline = is_as_written.then(|| Baseline::of(&declared, &live));
        }
        let value = self.as_seen(value, &live, memo.baseline.as_ref());
        Ok(Some(self.record(target, &object, value, memo)))
    }

    /// `value` with the live value of each declared field that really differs.
    pub(super) fn as_seen(&self, value: Value, live: &Json, baseline: Option<&Baseline>) -> Value {
        let manifest = self.ty.manifest(&value);
        let handling = self.ty.handling(&value);
        let ceded = ceded_fields(&handling, &manifest);
        let declared = manifest.to_json();
        let mut watched = declared.clone();
        ceded.iter().for_each(|field| set_at(&mut watched, field, Json::Null));
        let mut seen = project(&watched, live, baseline);
        // A ceded field need not be declared: it may be one that others add to a selector.
        for field in ceded_fields(&handling, &Value::from_json(&seen)) {
            if !ceded.contains(&field) {
                remove_at(&mut seen, &field);
            }
        }
        if seen == watched {
            return self.ty.refreshed(value, live);
        }
        ceded.iter().for_each(|field| set_at(&mut seen, field, json_at(&declared, field).clone()));
        self.ty.with_live(self.ty.with_manifest(value, &seen), live)
    }
}
