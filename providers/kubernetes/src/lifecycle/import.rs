//! Adopting an object that exists.

use hullform_model::provider::Object;
use hullform_model::{Diagnostic, Json};
use serde_json::json;

use super::{Lifecycle, Memo, block};
use crate::ObjectRef;

/// Labels and annotations that the server and kubectl add.
const BOOKKEEPING: [&str; 2] =
    ["kubernetes.io/metadata.name", "kubectl.kubernetes.io/last-applied-configuration"];

impl Lifecycle<'_> {
    pub(crate) async fn import(&self, id: &str) -> Result<Object, Diagnostic> {
        let asked = self.parse_id(id)?;
        let cluster = self.connector.current().await?;
        let live = cluster.get(&asked).await?.ok_or_else(|| {
            Diagnostic::error("nothing to import").detail(format!("There is no {asked}."))
        })?;
        let value = self.ty.with_manifest(block(self.ty).empty(), &declarable(&live));
        let object = ObjectRef::of(&live).unwrap_or(asked);
        Ok(self.record(&cluster, &object, self.ty.with_live(value, &live), Memo::default()))
    }

    pub(super) fn import_id(&self, object: &ObjectRef) -> String {
        let ObjectRef { api_version, kind, namespace, name } = object;
        match (self.ty.kind(), namespace) {
            (Some(_), _) => object.qualified_name(),
            (None, Some(namespace)) => {
                format!("apiVersion={api_version},kind={kind},namespace={namespace},name={name}")
            }
            (None, None) => format!("apiVersion={api_version},kind={kind},name={name}"),
        }
    }

    fn parse_id(&self, id: &str) -> Result<ObjectRef, Diagnostic> {
        if let Some((api_version, kind)) = self.ty.kind() {
            let (namespace, name) = id.split_once('/').unwrap_or(("", id));
            return Ok(ObjectRef::new(api_version, kind, Some(namespace), name));
        }
        let part =
            |key: &str| id.split(',').find_map(|p| p.trim().strip_prefix(key)?.strip_prefix('='));
        match (part("apiVersion"), part("kind"), part("name")) {
            (Some(api_version), Some(kind), Some(name)) => {
                Ok(ObjectRef::new(api_version, kind, part("namespace"), name))
            }
            _ => Err(Diagnostic::error("invalid import ID").hint(
                "write it like \"apiVersion=v1,kind=ConfigMap,namespace=default,name=settings\"",
            )),
        }
    }
}

/// The fields of `live` that a user could have written.
fn declarable(live: &Json) -> Json {
    let mut metadata = json!({});
    for field in ["name", "namespace", "labels", "annotations"] {
        let mut value = live["metadata"][field].clone();
        if let Some(entries) = value.as_object_mut() {
            entries.retain(|key, _| !BOOKKEEPING.contains(&key.as_str()));
        }
        if !value.is_null() && value != json!({}) {
            metadata[field] = value;
        }
    }
    let mut manifest = live.as_object().cloned().unwrap_or_default();
    manifest.remove("status");
    manifest.insert("metadata".to_owned(), metadata);
    Json::Object(manifest)
}
