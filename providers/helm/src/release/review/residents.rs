//! Showing a release's objects to the platforms' rules, as if each were a resource.

use hullform_kubernetes::facts::{Resident, Source, Venue};
use hullform_model::provider::Facts;
use hullform_model::{Json, Path, Value};

use super::describe::with_holes;
use super::{Outlook, Work};
use crate::release::Release;
use crate::release::inventory::Entry;
use crate::rendering::key;
use crate::values::Values;

impl Release<'_> {
    /// Where an object that comes from `file` is written down.
    pub(super) fn template(self, file: &str) -> Source {
        let has_values = !self.0.get("values").is_null();
        Source::Template {
            argument: Path::attribute(if has_values { "values" } else { "chart" }),
            file: file.to_owned(),
            may_be_pruned: self.is_on("disable_openapi_validation"),
        }
    }
}

impl Work<'_> {
    pub(super) fn add_residents(&mut self, values: &Values, namespace: &str) {
        let sketch;
        let mut recorded: Vec<&Entry> = self.memo.objects().iter().collect();
        let next: Vec<(&Json, &str)> = match &self.outlook {
            Outlook::Rendered { rendering, .. } => {
                rendering.templated.iter().zip(rendering.files.iter().map(String::as_str)).collect()
            }
            Outlook::Unchanged => {
                recorded.iter().map(|entry| (&entry.manifest, "its last revision")).collect()
            }
            // A default must not be taken for a value that is merely not known yet.
            Outlook::Unrendered(_) => {
                sketch = self.sketch().filter(|_| values.is_complete);
                recorded.clear();
                let objects = sketch.iter().flat_map(|(sketch, _)| &sketch.templated);
                objects.map(|object| (object, "its chart")).collect()
            }
        };
        let (facts, venue) = (&mut self.proposal.facts, &self.draft.venue);
        let release = Release(&self.draft.value);
        for (manifest, file) in next {
            let wanted = key(manifest, namespace);
            let at = recorded.iter().position(|entry| key(&entry.manifest, namespace) == wanted);
            let before = at.map(|at| recorded.swap_remove(at).value());
            let after = with_holes(&Value::from_json(manifest), &values.holes);
            add(facts, venue, release, file, [before, Some(after)]);
        }
        for entry in recorded {
            add(facts, venue, release, "its last revision", [Some(entry.value()), None]);
        }
    }
}

/// `sides` are the object before and after the change.
pub(in crate::release) fn add(
    facts: &mut Facts,
    venue: &Venue,
    release: Release<'_>,
    file: &str,
    sides: [Option<Value>; 2],
) {
    let placed = |metadata: Value| match metadata.get("namespace").is_null() {
        true => metadata.with("namespace", release.0.get("namespace").clone()),
        false => metadata,
    };
    let [before, after] = sides.map(|side| {
        Some(side.filter(Resident::covers)?.update_at(&Path::attribute("metadata").0, placed))
    });
    if before.is_some() || after.is_some() {
        facts.add(Resident { venue: venue.clone(), before, after, source: release.template(file) });
    }
}
