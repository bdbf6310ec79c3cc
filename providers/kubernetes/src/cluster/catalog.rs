//! What a cluster serves, and what its CRDs and namespaces hold.

use std::sync::Arc;

use futures::future::join_all;
use hullform_crd::Definition;
use hullform_model::Json;

use super::{ApiError, Cluster};
use crate::ObjectRef;
use crate::field::items;
use crate::object::{group_of, is_custom_group};

/// A kind in one version.
pub struct ServedKind {
    pub api_version: String,
    pub kind: String,
    /// Whether its objects are in namespaces and can be deleted, in its group's preferred version.
    goes_with_namespace: bool,
}

impl Cluster {
    /// Every kind, as of the first call. A group whose server is down is left out.
    pub async fn kinds(&self) -> Result<&[ServedKind], ApiError> {
        let discover = || async {
            let groups = self.api.get("/apis").await?.unwrap_or_default();
            let versions = items(&groups["groups"]).iter().flat_map(|group| {
                items(&group["versions"]).iter().filter_map(move |version| {
                    Some((version["groupVersion"].as_str()?, *version == group["preferredVersion"]))
                })
            });
            let listings =
                versions.chain([("v1", true)]).map(|(api_version, is_preferred)| async move {
                    let listing = self.api.listing(api_version).await.unwrap_or_default();
                    let kind = |resource: &Json| {
                        resource["name"].as_str().filter(|name| !name.contains('/'))?;
                        Some(ServedKind {
                            api_version: api_version.to_owned(),
                            kind: resource["kind"].as_str()?.to_owned(),
                            goes_with_namespace: is_preferred
                                && resource["namespaced"] == true
                                && items(&resource["verbs"]).contains(&"delete".into()),
                        })
                    };
                    items(&listing["resources"]).iter().filter_map(kind).collect::<Vec<_>>()
                });
            Ok(join_all(listings).await.into_iter().flatten().collect())
        };
        self.kinds.get_or_try_init(discover).await.map(Vec::as_slice)
    }

    /// The CRD of `object`'s kind, as of the first call that found it. It is for plans.
    pub async fn definition(
        &self,
        object: &ObjectRef,
    ) -> Result<Option<Arc<Definition>>, ApiError> {
        // Held over the request, so that many objects of one kind ask once.
        let mut definitions = self.definitions.lock().await;
        if !definitions.contains_key(&object.group_kind())
            && let Some(endpoint) = self.api.any_endpoint(&object.api_version, &object.kind).await?
        {
            let crd = ObjectRef::crd(&format!("{}.{}", endpoint.plural, object.group()));
            let definition = self.get(&crd).await?.as_ref().and_then(Definition::parse);
            definitions.extend(definition.map(|it| (object.group_kind(), Arc::new(it))));
        }
        Ok(definitions.get(&object.group_kind()).cloned())
    }

    /// The custom resources that deleting a CRD or a namespace deletes. Nothing else holds any.
    pub async fn held_by(&self, holder: &ObjectRef) -> Result<Vec<Json>, ApiError> {
        if holder.is_crd() {
            let Some(crd) = self.get(holder).await? else { return Ok(Vec::new()) };
            let text =
                |pointer: &str| crd.pointer(pointer).and_then(Json::as_str).unwrap_or_default();
            // Reading the stored version needs no conversion webhook, which may be gone.
            let stored = items(&crd["spec"]["versions"]).iter().find(|v| v["storage"] == true);
            let version = stored.and_then(|version| version["name"].as_str()).unwrap_or("v1");
            let api_version = format!("{}/{version}", text("/spec/group"));
            return self.list(&api_version, text("/spec/names/kind"), None, "").await;
        }
        let mut held = Vec::new();
        if holder.is_namespace() {
            for ServedKind { api_version, kind, goes_with_namespace } in self.kinds().await? {
                if *goes_with_namespace && is_custom_group(group_of(api_version)) {
                    held.extend(self.list(api_version, kind, Some(&holder.name), "").await?);
                }
            }
        }
        Ok(held)
    }
}
