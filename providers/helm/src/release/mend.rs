//! Undoing edits to the objects of a release.
//!
//! An upgrade is the wrong tool: it runs hooks, makes generated secrets anew, and in Helm 3 does
//! not restore a custom resource. So the fields are put back directly, in helm's name.

use hullform_kubernetes::compare::{
    Difference, abandoned, differences, remove, restore, with_string_data_encoded,
};
use hullform_kubernetes::readiness::{blocker, is_terminating};
use hullform_kubernetes::text::scrub;
use hullform_kubernetes::{ApiError, Cluster, ObjectRef, Poll};
use hullform_model::provider::StepContext;
use hullform_model::{Diagnostic, Json, Path, PathStep};

use super::custody::mark_as_helms;
use super::failure::secrets_of;
use super::inventory::{Entry, Sighting, edits, look, manifests};
use super::{Release, crds};
use crate::record::HELM;
use crate::rendering::{key, placed};

/// What was found in a release's objects before a step wrote anything.
pub(super) struct Condition {
    /// By [`key`].
    drifted: Vec<String>,
    filled: Vec<Filling>,
}

/// A key that a chart leaves empty in a Secret, and that a controller has filled.
struct Filling {
    secret: ObjectRef,
    key: String,
    data: Json,
    controller: String,
}

impl Condition {
    pub(super) async fn of(
        cluster: &Cluster,
        entries: &[Entry],
        namespace: &str,
    ) -> Result<Self, ApiError> {
        let seen = look(cluster, manifests(entries), namespace).await?;
        let mut condition = Self { drifted: Vec::new(), filled: Vec::new() };
        for (entry, seen) in entries.iter().zip(&seen) {
            if !matches!(seen, Sighting::Hidden) && entry.drift(seen.live()).is_some() {
                condition.drifted.extend(key(&entry.manifest, namespace));
            } else if let Some(live) = seen.live().filter(|live| live["kind"] == "Secret") {
                condition.filled.extend(fillings(&entry.manifest, live));
            }
        }
        Ok(condition)
    }

    pub(super) fn had_drifted(&self, manifest: &Json, namespace: &str) -> bool {
        key(manifest, namespace).is_some_and(|key| self.drifted.contains(&key))
    }

    /// Makes those of `objects` that had drifted as they are declared there, and puts back what
    /// an upgrade has blanked.
    pub(super) async fn mend(
        &self,
        cluster: &Cluster,
        release: Release<'_>,
        objects: &[Json],
        context: &dyn StepContext,
    ) -> Result<(), Diagnostic> {
        // helm keeps objects in the order of installation, so CRDs come before their resources.
        for manifest in objects.iter().filter(|it| self.had_drifted(it, release.namespace())) {
            mend(cluster, release, manifest, context).await?;
        }
        for Filling { secret, key, data, controller } in &self.filled {
            let refill = |live: &mut Json| {
                let slot = live.get_mut("data").and_then(|data| data.get_mut(key));
                if let Some(slot) = slot.filter(|slot| **slot == "") {
                    slot.clone_from(data);
                }
            };
            cluster.edit(secret, controller, refill).await?;
        }
        Ok(())
    }
}

/// Removes the fields that only an `unfinished` revision declared. helm would leave them, as it
/// goes from the last `good` revision to the `next`, and they may be why nothing became ready.
pub(super) async fn retract(
    cluster: &Cluster,
    namespace: &str,
    unfinished: &[Json],
    good: &[Entry],
    next: &[Json],
) -> Result<(), ApiError> {
    for manifest in unfinished {
        let is_it = |other: &&Json| key(other, namespace) == key(manifest, namespace);
        let Some((object, next)) = placed(manifest, namespace).zip(next.iter().find(is_it)) else {
            continue;
        };
        let good = good.iter().map(|entry| &entry.manifest).find(is_it).unwrap_or(&Json::Null);
        let [manifest, good, next] =
            [manifest, good, next].map(|it| with_string_data_encoded(it.clone()));
        let take_back = |live: &mut Json| {
            let helms = abandoned(&good, &next, live);
            let mut fields = abandoned(&manifest, &next, live);
            fields.retain(|field| {
                field.holders.iter().all(|holder| holder.name == HELM)
                    && helms.iter().all(|other| other.path != field.path)
            });
            remove(live, fields);
        };
        match cluster.edit(&object, HELM, take_back).await {
            // It makes sense only together with what the upgrade brings.
            Err(error) if error.has_code(422) => {}
            edited => drop(edited?),
        }
    }
    Ok(())
}

fn fillings(declared: &Json, live: &Json) -> Vec<Filling> {
    let open = differences(declared, live, None).into_iter().filter(|found| found.declared == "");
    let filling = |found: Difference| {
        let [_, PathStep::Key(key)] = found.declared_at.0.as_slice() else {
            return None;
        };
        let (secret, controller) = (ObjectRef::of(live)?, found.author()?.name);
        Some(Filling { secret, key: key.clone(), data: found.live, controller })
    };
    open.filter_map(filling).collect()
}

async fn mend(
    cluster: &Cluster,
    release: Release<'_>,
    manifest: &Json,
    context: &dyn StepContext,
) -> Result<(), Diagnostic> {
    let Some(object) = placed(manifest, release.namespace()) else { return Ok(()) };
    let poll = Poll::new(release.timeout());
    let put_back = |live: &mut Json, is_thorough: bool| {
        let found = edits(manifest, live, Some(&Default::default()));
        let gone = found.iter().filter(|found| is_thorough && found.live.is_null());
        let fields: Vec<_> = gone.map(|found| found.declared_at.clone()).collect();
        restore(live, found);
        for field in fields.iter().filter(|field| matches!(field.0.last(), Some(PathStep::Key(_))))
        {
            restore_enclosing(live, manifest, field);
        }
    };
    let mut whole = manifest.clone();
    mark_as_helms(&mut whole, release);
    context.progress(&format!("restoring {object}"));
    loop {
        let mut edited = cluster.edit(&object, HELM, |live| put_back(live, false)).await;
        if edited.as_ref().is_err_and(|error| error.has_code(422)) {
            edited = cluster.edit(&object, HELM, |live| put_back(live, true)).await;
        }
        let outcome = match edited {
            Ok(None) => cluster.create(&object, &whole, HELM).await,
            edited => edited.map(Option::unwrap_or_default),
        };
        let (reason, may_pass) = match outcome {
            Ok(live) if is_terminating(&live) => (blocker(cluster, &live).await, true),
            Ok(_) if object.is_crd() => return crds::await_served(cluster, &object, poll).await,
            Ok(_) => return Ok(()),
            Err(error) => {
                let is_unserved = matches!(error, ApiError::NotServed { .. });
                (error.to_string(), is_unserved || error.is_transient() || error.has_code(409))
            }
        };
        let reason = scrub(&reason, &[release.secrets(), secrets_of(manifest, &[])].concat());
        context.progress(&format!("restoring {object}: {reason}"));
        if !(may_pass && poll.again().await) {
            let detail = format!("{object}: {reason}");
            return Err(Diagnostic::error("cannot restore an object").detail(detail));
        }
    }
}

/// An edit may have swapped a field for one that cannot stand beside it, as `valueFrom` for
/// `value`. Then what encloses the field is put back whole.
fn restore_enclosing(live: &mut Json, manifest: &Json, field: &Path) -> Option<()> {
    let (_, parent) = field.0.split_last().filter(|(_, parent)| parent.len() > 1)?;
    let (mut live, mut declared) = (live, manifest);
    for step in parent {
        (live, declared) = match step {
            PathStep::Key(key) => (live.get_mut(key)?, &declared[key]),
            PathStep::Index(index) => {
                let (items, name) = (live.as_array_mut()?, &declared[index]["name"]);
                let named = items.iter().position(|item| !name.is_null() && item["name"] == *name);
                (items.get_mut(named.unwrap_or(*index))?, &declared[index])
            }
        };
    }
    live.clone_from(declared);
    Some(())
}
