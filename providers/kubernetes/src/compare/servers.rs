//! The fields that only the control plane writes. An exported manifest has them all the same.

use hullform_model::{Json, Path};

use crate::field::{json_at, remove_at};
use crate::{ObjectRef, field_path};

const METADATA: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

/// Those that `manifest` declares. They are neither sent nor compared.
pub(super) fn servers_fields(manifest: &Json) -> Vec<Path> {
    let mut fields = Vec::from(METADATA.map(|name| Path::attribute("metadata").key(name)));
    fields.extend(match ObjectRef::of(manifest).map(|object| object.group_kind()).as_deref() {
        Some("rbac.authorization.k8s.io/ClusterRole")
            if manifest["aggregationRule"].is_object() =>
        {
            Some(field_path("rules"))
        }
        Some("apps/Deployment") => {
            Some(field_path("metadata.annotations").key("deployment.kubernetes.io/revision"))
        }
        _ => None,
    });
    fields.retain(|field| !json_at(manifest, field).is_null());
    fields
}

pub(crate) fn without_servers_fields(mut manifest: Json) -> Json {
    servers_fields(&manifest).iter().for_each(|field| remove_at(&mut manifest, field));
    manifest
}
