//! The least that must be written for the types that many tests use.

use hullform_model::Json;
use serde_json::json;

use crate::harness::GROUP_ID;

/// Such as `Network/virtualNetworks/net`, in the tests' group.
pub(crate) fn id_of(path: &str) -> String {
    format!("{GROUP_ID}/providers/Microsoft.{path}")
}

pub(crate) fn cluster_id() -> String {
    id_of("ContainerService/managedClusters/aks")
}

/// `config` with more arguments, or other values.
pub(crate) fn with(mut config: Json, more: Json) -> Json {
    config.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    config
}

pub(crate) fn regional(name: &str) -> Json {
    json!({"name": name, "resource_group_name": "rg", "location": "eastus"})
}

pub(crate) fn cluster() -> Json {
    let pool = json!({"name": "system", "vm_size": "Small", "node_count": 1});
    let identity = json!({"type": "SystemAssigned"});
    with(
        regional("aks"),
        json!({"dns_prefix": "aks", "identity": identity, "default_node_pool": pool}),
    )
}

pub(crate) fn pool(name: &str) -> Json {
    json!({"name": name, "kubernetes_cluster_id": cluster_id(), "vm_size": "Small"})
}

pub(crate) fn credential(identity: &str, name: &str) -> Json {
    json!({
        "name": name, "issuer": "https://issuer/", "subject": name, "audience": ["a"],
        "user_assigned_identity_id": id_of(&format!("ManagedIdentity/userAssignedIdentities/{identity}")),
    })
}
