//! Refreshing a stored object.

use hullform_model::provider::Object;
use hullform_model::{Diagnostic, Json, Path, PathStep, Type, Value};

use super::submission::ceded_fields;
use super::{Lifecycle, Memo};
use crate::compare::{Baseline, Difference, differences, project};
use crate::field::{json_at, remove_at, set_at};
use crate::readiness::{Readiness, is_terminating};
use crate::text::digest;

impl Lifecycle<'_> {
    pub(crate) async fn read(&self, stored: &Object) -> Result<Option<Object>, Diagnostic> {
        let Some(cluster) = self.connector.holder(stored).await? else { return Ok(None) };
        let (object, mut memo) = (self.stored_ref(stored)?, Memo::of(stored));
        let (value, target) = (stored.value.clone(), cluster.target_after(stored.target.as_ref()));
        let Some(live) = cluster.observe(&object).await? else {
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
        let found = differences(&self.ty.manifest(&value).to_json(), &live, memo.baseline.as_ref());
        let value = self.as_seen(value, &live, memo.baseline.as_ref());
        let mut object = self.record(target, &object, value, memo);
        self.attribute(&found, &mut object);
        Ok(Some(object))
    }

    /// Notes who made each difference, and excuses those that are a controller's business.
    fn attribute(&self, found: &[Difference], Object { value, findings, .. }: &mut Object) {
        let manager = self.ty.handling(value).manager;
        let (excused, edits): (Vec<_>, Vec<_>) =
            found.iter().partition(|found| found.is_a_controllers_business(&manager));
        let place = |found: &Difference| self.place_of(&found.declared_at, value);
        findings.authors.extend(edits.iter().filter_map(|it| Some((place(it)?, it.author()?))));
        // One argument may hold several fields, and an edit to any of them must show.
        let edited: Vec<_> = edits.into_iter().filter_map(place).collect();
        let excused = excused.into_iter().filter_map(place);
        findings.not_drift.extend(excused.filter(|path| !edited.contains(path)));
    }

    /// The attribute that shows `field`, down to its key if that is a map.
    fn place_of(&self, field: &Path, value: &Value) -> Option<Path> {
        let attribute = self.ty.shown_in(field)?;
        Some(match (field.0.last(), value.at(&attribute).ty()) {
            (Some(key @ PathStep::Key(_)), Type::Map(_)) => attribute.then(key.clone()),
            _ => attribute,
        })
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
