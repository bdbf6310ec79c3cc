//! Adopting an object that exists.

use hullform_model::provider::Object;
use hullform_model::{Diagnostic, Json, Value};
use serde_json::json;

use super::{Lifecycle, Memo, block};
use crate::ObjectRef;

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
}

fn bare(object: &ObjectRef) -> Json {
    let ObjectRef { api_version, kind, namespace, name } = object;
    let mut manifest = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
    if let Some(namespace) = namespace {
        manifest["metadata"]["namespace"] = namespace.as_str().into();
    }
    manifest
}
