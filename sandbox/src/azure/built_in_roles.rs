//! The built-in roles that the sandbox knows, and roughly what each permits.

use axum::http::Method;
use serde_json::{Value, json};

use super::{SUBSCRIPTION, kind};

/// A name, a GUID and what it permits.
pub(super) struct Role(&'static str, &'static str, Access);

enum Access {
    Everything,
    AllButGranting,
    Read,
    /// Anything on kinds with this prefix.
    Manage(&'static str),
    /// Reading kinds with this prefix.
    View(&'static str),
    /// Reading a cluster, and this action on it.
    Connect(&'static str),
    /// Everything in a cluster's Kubernetes API.
    Kubernetes,
    /// Nothing that the sandbox serves.
    Elsewhere,
}

#[rustfmt::skip]
pub(super) const ROLES: &[Role] = {
    use Access::{AllButGranting, Connect, Elsewhere, Everything, Kubernetes, Manage, Read, View};
    &[
        Role("Owner", "8e3af657-a8ff-443c-a75c-2fe8c4bcb635", Everything),
        Role("Contributor", "b24988ac-6180-42a0-ab88-20f7382dd24c", AllButGranting),
        Role("Reader", "acdd72a7-3385-48ef-bd42-f606fba81ae7", Read),
        Role("User Access Administrator", "18d7d88d-d35e-4fb5-a5c3-7773c20a72d9", Manage("microsoft.authorization/")),
        Role("Network Contributor", "4d97b98b-1d4f-4787-a291-c67834d212e7", Manage("microsoft.network/")),
        Role("Virtual Machine Contributor", "9980e02c-c2be-4d73-94e8-173b1dc7cf3c", Manage("microsoft.compute/")),
        Role("Managed Identity Contributor", "e40ec5ca-96e0-45a2-b4ff-59039f2c2b59", Manage("microsoft.managedidentity/")),
        Role("Managed Identity Operator", "f1a07417-d97a-45cb-824c-7a7467783830", View("microsoft.managedidentity/")),
        Role("Azure Kubernetes Service Contributor Role", "ed7f3fbd-7b88-4dd4-9017-9adb7ce333f8", Manage(kind::CLUSTER)),
        Role("AcrPull", "7f951dda-4ed3-4680-a7ca-43fe172d538d", View("microsoft.containerregistry/")),
        Role("AcrPush", "8311e382-0749-4cb8-b61a-304f252e45ec", View("microsoft.containerregistry/")),
        Role("DNS Zone Contributor", "befefa01-2a29-4197-83a8-272ff33ce314", Manage("microsoft.network/dnszones")),
        Role("Private DNS Zone Contributor", "b12aa53e-6015-4669-85d0-8515ebb3ae7f", Manage("microsoft.network/privatednszones")),
        Role("Azure Kubernetes Service Cluster User Role", "4abbcc35-e782-43d8-92c5-2d3f1bd2253f", Connect("listclusterusercredential")),
        Role("Azure Kubernetes Service Cluster Admin Role", "0ab0b1a8-8aac-4efd-b8c2-3ee1fb270be8", Connect("listclusteradmincredential")),
        Role("Azure Kubernetes Service RBAC Cluster Admin", "b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b", Kubernetes),
        Role("Key Vault Secrets User", "4633458b-17de-408a-b874-0445c86b69e6", Elsewhere),
        Role("Storage Blob Data Contributor", "ba92f5b4-2d11-453d-a403-e96b0029c9fe", Elsewhere),
        Role("Azure Red Hat OpenShift Cloud Controller Manager", "a1f96423-95ce-4224-ab27-4e3dc72facd4", Manage("microsoft.network/")),
        Role("Azure Red Hat OpenShift Cluster Ingress Operator", "0336e1d3-7a87-462b-b6db-342b63f7802c", Manage("microsoft.network/")),
        Role("Azure Red Hat OpenShift Network Operator", "be7a6435-15ae-4171-8f30-4a343eff9e8f", Manage("microsoft.network/")),
        Role("Azure Red Hat OpenShift Disk Storage Operator", "5b7237c5-45e1-49d6-bc18-a1f62f400748", Manage("microsoft.compute/")),
        Role("Azure Red Hat OpenShift File Storage Operator", "0d7aedc0-15fd-4a67-a412-efad370c947e", Manage("microsoft.storage/")),
        Role("Azure Red Hat OpenShift Image Registry Operator", "8b32b316-c2f5-4ddf-b05b-83dacd2d08b5", Manage("microsoft.storage/")),
    ]
};

impl Role {
    /// Only the last segment of a definition's ID counts.
    pub(super) fn find(id: &str) -> Option<&'static Self> {
        let guid = id.rsplit('/').next()?;
        ROLES.iter().find(|Role(_, known, _)| known.eq_ignore_ascii_case(guid))
    }

    pub(super) fn is_named(&self, wanted: &str) -> bool {
        let Self(name, ..) = self;
        name.eq_ignore_ascii_case(wanted)
    }

    pub(super) fn id(&self) -> String {
        let Self(_, guid, _) = self;
        format!(
            "/subscriptions/{SUBSCRIPTION}/providers/Microsoft.Authorization/roleDefinitions/{guid}"
        )
    }

    pub(super) fn document(&self) -> Value {
        let Self(name, guid, _) = self;
        json!({
            "id": self.id(),
            "name": guid,
            "type": "Microsoft.Authorization/roleDefinitions",
            "properties": {"roleName": name, "type": "BuiltInRole", "assignableScopes": ["/"]},
        })
    }

    pub(super) fn permits(&self, method: &Method, kind: &str) -> bool {
        let Self(_, _, access) = self;
        match access {
            Access::Everything => true,
            Access::AllButGranting => method.is_safe() || kind != kind::ASSIGNMENT,
            Access::Read => method.is_safe(),
            Access::Manage(prefix) => kind.starts_with(prefix),
            Access::View(prefix) => method.is_safe() && kind.starts_with(prefix),
            Access::Connect(action) => {
                kind.ends_with(action) || method.is_safe() && kind == kind::CLUSTER
            }
            Access::Kubernetes => kind.ends_with("listclusterusercredential"),
            Access::Elsewhere => false,
        }
    }

    /// As patterns of actions, roughly.
    pub(super) fn permissions(&self) -> Value {
        let Self(_, _, access) = self;
        let (actions, excluded) = match access {
            Access::Everything => (json!(["*"]), json!([])),
            Access::AllButGranting => (json!(["*"]), json!(["Microsoft.Authorization/*/Write"])),
            Access::Read => (json!(["*/read"]), json!([])),
            Access::Manage(prefix) => (json!([format!("{prefix}*")]), json!([])),
            Access::View(prefix) => (json!([format!("{prefix}*/read")]), json!([])),
            Access::Connect(_) | Access::Kubernetes | Access::Elsewhere => (json!([]), json!([])),
        };
        json!({"actions": actions, "notActions": excluded})
    }

    pub(super) fn administers_kubernetes(&self) -> bool {
        matches!(self, Self(_, _, Access::Kubernetes))
    }
}
