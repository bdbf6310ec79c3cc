//! Which objects helm deletes, and seeing to it that those are the ones that the plan listed.
//!
//! helm decides by its last good revision and by marks on the live objects. Neither tells it of a
//! failed revision's objects, or of a CRD that moves between `templates/` and `crds/`.

use std::collections::HashSet;

use hullform_kubernetes::facts::Contents;
use hullform_kubernetes::{ApiError, Cluster, ObjectRef};
use hullform_model::{Diagnostic, Json};
use serde_json::{Map, json};

use super::crds::OWNER;
use super::inventory::{Sighting, look};
use super::{Memo, Release};
use crate::record::{HELM, Record};
use crate::rendering::{KEEP, Rendering, is_kept, key, placed};

pub(super) const RELEASE_NAME: &str = "meta.helm.sh/release-name";
pub(super) const RELEASE_NAMESPACE: &str = "meta.helm.sh/release-namespace";

/// The objects that a release may have now, by its newest `record` and by the state.
pub(super) fn present(memo: &Memo, record: Option<&Record>, namespace: &str) -> Vec<Json> {
    let newest = record.and_then(|record| record.objects().ok()).unwrap_or_default();
    let recorded = memo.objects().iter().map(|entry| &entry.manifest).chain(&memo.strays);
    let mut seen = HashSet::new();
    let all = newest.into_iter().chain(recorded.cloned());
    all.filter(|object| seen.insert(key(object, namespace))).collect()
}

/// Those of `objects` that are not among the `others`.
pub(super) fn besides<'a, 'b>(
    objects: &'a [Json],
    others: impl IntoIterator<Item = &'b Json>,
    namespace: &str,
) -> Vec<&'a Json> {
    let others: HashSet<_> = others.into_iter().map(|object| key(object, namespace)).collect();
    objects.iter().filter(|object| !others.contains(&key(object, namespace))).collect()
}

/// Those of the `present` objects that are deleted on the way to `next`.
pub(super) fn dropped(present: &[Json], next: &Rendering, namespace: &str) -> Vec<Json> {
    let left = besides(present, next.templated.iter().chain(&next.crds), namespace);
    left.into_iter().filter(|object| !is_kept(object)).cloned().collect()
}

/// Only the server knows which kinds have a namespace, so each object is listed with and without.
pub(super) fn contents(cluster: &Cluster, objects: &[Json], namespace: &str) -> Contents {
    let placed = objects.iter().filter_map(|object| placed(object, namespace));
    let both = placed.flat_map(|object| [ObjectRef { namespace: None, ..object.clone() }, object]);
    Contents(both.map(|object| object.identity(&cluster.target().host)).collect())
}

/// Marks the live objects so that helm spares those that are to stay, and takes over a CRD that
/// came from `crds/`.
pub(super) async fn prepare(
    cluster: &Cluster,
    release: Release<'_>,
    before: &Memo,
    present: &[Json],
    next: &Rendering,
) -> Result<(), ApiError> {
    let namespace = release.namespace();
    let dropped = dropped(present, next, namespace);
    let spared = besides(present, next.templated.iter().chain(&dropped), namespace);
    for (object, is_moving) in
        spared.iter().filter_map(|it| Some((placed(it, namespace)?, !is_kept(it))))
    {
        let spare = |live: &mut Json| {
            if is_of(release, live) {
                edit_map(live, "annotations", |annotations| {
                    annotations.insert(KEEP.0.to_owned(), KEEP.1.into());
                    annotations.retain(|name, _| !(is_moving && name.starts_with("meta.helm.sh/")));
                });
            }
        };
        cluster.edit(&object, HELM, spare).await?;
    }
    let arriving =
        besides(&next.templated, present, namespace).into_iter().filter_map(ObjectRef::of);
    for crd in arriving.filter(ObjectRef::is_crd) {
        let hand_over = |live: &mut Json| {
            let annotations = &live["metadata"]["annotations"];
            let is_from_a_chart =
                annotations[OWNER].is_string() || before.crds.iter().any(|it| it.name == crd.name);
            if is_from_a_chart && annotations[RELEASE_NAME].is_null() {
                edit_map(live, "annotations", |all| {
                    all.retain(|name, _| name != OWNER && name != KEEP.0)
                });
                mark_as_helms(live, release);
            }
        };
        cluster.edit(&crd, HELM, hand_over).await?;
    }
    Ok(())
}

/// Fails if undoing a failed revision would delete custom resources that are there already.
pub(super) async fn check_atomic(
    cluster: &Cluster,
    release: Release<'_>,
    present: &[Json],
    next: &Rendering,
) -> Result<(), Diagnostic> {
    let arriving = besides(&next.templated, present, release.namespace()).into_iter();
    for holder in arriving.filter(|_| release.is_on("atomic")).filter_map(ObjectRef::of) {
        if !cluster.held_by(&holder).await?.is_empty() {
            return Err(Diagnostic::error("`atomic` could delete custom resources")
                .detail(format!(
                    "{holder} exists and holds some, and undoing a failure would delete it"
                ))
                .hint("apply once without `atomic`")
                .argument("atomic"));
        }
    }
    Ok(())
}

/// Deletes those of the `dropped` objects that helm has left behind.
pub(super) async fn sweep(
    cluster: &Cluster,
    release: Release<'_>,
    dropped: &[Json],
) -> Result<(), ApiError> {
    let seen = look(cluster, dropped.iter().collect(), release.namespace()).await?;
    let left =
        seen.iter().filter_map(Sighting::live).filter(|it| is_of(release, it) && !is_kept(it));
    for object in left.filter_map(ObjectRef::of) {
        cluster.delete(&object).await?;
    }
    Ok(())
}

fn is_of(release: Release<'_>, live: &Json) -> bool {
    let annotations = &live["metadata"]["annotations"];
    annotations[RELEASE_NAME] == release.name()
        && annotations[RELEASE_NAMESPACE] == release.namespace()
}

/// helm adds these marks as it writes, and refuses to upgrade an object that lacks them.
pub(super) fn mark_as_helms(object: &mut Json, release: Release<'_>) {
    edit_map(object, "labels", |labels| {
        labels.insert("app.kubernetes.io/managed-by".to_owned(), json!("Helm"));
    });
    edit_map(object, "annotations", |annotations| {
        annotations.insert(RELEASE_NAME.to_owned(), release.name().into());
        annotations.insert(RELEASE_NAMESPACE.to_owned(), release.namespace().into());
    });
}

fn edit_map(object: &mut Json, name: &str, change: impl FnOnce(&mut Map<String, Json>)) {
    if let Some(Json::Object(metadata)) = object.get_mut("metadata") {
        let mut entries = metadata.get(name).and_then(Json::as_object).cloned().unwrap_or_default();
        change(&mut entries);
        metadata.insert(name.to_owned(), entries.into());
    }
}
