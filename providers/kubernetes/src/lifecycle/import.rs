//! Adopting an object that exists.

use hullform_model::provider::{Object, Transcript};
use hullform_model::{Diagnostic, Json, Value};
use serde_json::json;

use super::{Lifecycle, Memo, block};
use crate::compare::{project, without_servers_fields};
use crate::field::remove_at;
use crate::resource::LAST_APPLIED;
use crate::{ObjectRef, field_path};

impl Lifecycle<'_> {
    /// The result declares nothing but which object it is. [`Self::fit_import`] adds the rest.
    pub(crate) async fn import(&self, id: &str) -> Result<Object, Diagnostic> {
        let asked = self.ty.parse_import_id(id)?;
        let cluster = self.connector.current().await?;
        let live = cluster.get(&asked).await?.ok_or_else(|| {
            Diagnostic::error("nothing to import").detail(format!("There is no {asked}."))
        })?;
        let object = ObjectRef::of(&live).unwrap_or(asked);
        let value = self.ty.with_manifest(block(&**self.ty).empty(), &bare(&object));
        let value = self.ty.with_live(value, &live);
        let memo = Memo { imported: Some(live.clone()), ..Memo::about(&live) };
        Ok(self.record(cluster.target().clone(), &object, value, memo))
    }

    /// Makes it look as if it had been written from `proposed` and then refreshed. So a field that
    /// is not declared is never taken for one that was, and removed.
    pub(crate) fn fit_import(&self, imported: Object, proposed: &Value) -> Object {
        let mut memo = Memo::of(&imported);
        let fitted = memo.imported.take().and_then(|live| {
            let value = self.ty.completed(proposed, proposed.clone()).ok()?.unknowns_as_null();
            let (declared, found) = (self.ty.manifest(&value), ObjectRef::of(&live)?);
            let mut meant = ObjectRef::of(&declared.to_json())?;
            // The server ignores the namespace of a kind that has none.
            meant.namespace = meant.namespace.filter(|_| found.namespace.is_some());
            let is_meant = meant.identity("") == found.identity("");
            is_meant.then(|| self.ty.with_live(self.as_seen(value, &live, None), &live))
        });
        let value = fitted.map_or(imported.value.clone(), |value| self.ty.marked(value));
        Object { value, private: json!(memo), ..imported }
    }

    pub(crate) fn transcribe(&self, imported: &Object) -> Transcript {
        let mut manifest = authored(&Memo::of(imported).imported.unwrap_or_default());
        let mut remarks = Vec::new();
        if manifest["kind"] == "Secret" {
            ["data", "stringData"].iter().for_each(|it| remove_at(&mut manifest, &field_path(it)));
            remarks
                .push("Its data is secret, so it is not written here and stays as it is.".into());
        }
        Transcript { value: self.ty.with_manifest(block(&**self.ty).empty(), &manifest), remarks }
    }
}

/// The fields of `live` that somebody wrote. `kubectl apply` has noted which those are.
fn authored(live: &Json) -> Json {
    let note = live["metadata"]["annotations"][LAST_APPLIED].as_str();
    let applied = note.and_then(|text| serde_json::from_str::<Json>(text).ok());
    let applied = applied.filter(|it| it["apiVersion"] == live["apiVersion"]);
    let manifest = applied.map_or_else(|| live.clone(), |applied| project(&applied, live, None));
    let mut manifest = without_servers_fields(manifest);
    let controllers = ["status", "metadata.finalizers", "metadata.ownerReferences"].map(field_path);
    let notes = [
        field_path("metadata.annotations").key(LAST_APPLIED),
        field_path("metadata.labels").key("kubernetes.io/metadata.name"),
    ];
    let of_kind = (live["kind"] == "Namespace").then(|| field_path("spec"));
    for field in controllers.into_iter().chain(notes).chain(of_kind) {
        remove_at(&mut manifest, &field);
    }
    if let Some(metadata) = manifest.get_mut("metadata").and_then(Json::as_object_mut) {
        metadata.retain(|_, field| !field.is_null() && *field != json!({}));
    }
    manifest
}

fn bare(object: &ObjectRef) -> Json {
    let ObjectRef { api_version, kind, namespace, name } = object;
    let mut manifest = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    if let Some(namespace) = namespace {
        manifest["metadata"]["namespace"] = namespace.as_str().into();
    }
    manifest
}
