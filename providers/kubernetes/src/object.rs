//! Naming one object in a cluster.

use std::fmt;

use hullform_model::Json;

/// The API server's own groups that end in `.k8s.io`. CRDs use that suffix too.
const BUILT_IN_GROUPS: [&str; 17] = [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "authentication",
    "authorization",
    "certificates",
    "coordination",
    "discovery",
    "events",
    "flowcontrol.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
    "storagemigration",
];

/// The API server's own kinds whose objects are in no namespace.
const CLUSTER_KINDS: [&str; 29] = [
    "APIService",
    "CSIDriver",
    "CSINode",
    "CertificateSigningRequest",
    "ClusterRole",
    "ClusterRoleBinding",
    "ClusterTrustBundle",
    "CustomResourceDefinition",
    "DeviceClass",
    "FlowSchema",
    "IPAddress",
    "IngressClass",
    "MutatingAdmissionPolicy",
    "MutatingAdmissionPolicyBinding",
    "MutatingWebhookConfiguration",
    "Namespace",
    "Node",
    "PersistentVolume",
    "PriorityClass",
    "PriorityLevelConfiguration",
    "ResourceSlice",
    "RuntimeClass",
    "ServiceCIDR",
    "StorageClass",
    "ValidatingAdmissionPolicy",
    "ValidatingAdmissionPolicyBinding",
    "ValidatingWebhookConfiguration",
    "VolumeAttachment",
    "VolumeAttributesClass",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ObjectRef {
    pub api_version: String,
    pub kind: String,
    /// As written. Without one, an object of a namespaced kind is in `default`.
    pub namespace: Option<String>,
    pub name: String,
}

impl ObjectRef {
    pub fn new(api_version: &str, kind: &str, namespace: Option<&str>, name: &str) -> Self {
        Self {
            api_version: api_version.to_owned(),
            kind: kind.to_owned(),
            namespace: namespace.filter(|namespace| !namespace.is_empty()).map(str::to_owned),
            name: name.to_owned(),
        }
    }

    pub fn crd(name: &str) -> Self {
        Self::new("apiextensions.k8s.io/v1", "CustomResourceDefinition", None, name)
    }

    pub fn of(manifest: &Json) -> Option<Self> {
        let metadata = &manifest["metadata"];
        Some(Self::new(
            manifest["apiVersion"].as_str()?,
            manifest["kind"].as_str()?,
            metadata["namespace"].as_str(),
            metadata["name"].as_str()?,
        ))
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        group_of(&self.api_version)
    }

    /// Such as `kaito.sh/Workspace`.
    pub fn group_kind(&self) -> String {
        format!("{}/{}", self.group(), self.kind)
    }

    pub fn is_crd(&self) -> bool {
        self.group() == "apiextensions.k8s.io" && self.kind == "CustomResourceDefinition"
    }

    pub fn is_namespace(&self) -> bool {
        self.group().is_empty() && self.kind == "Namespace"
    }

    /// Whether its kind needs a CRD.
    pub fn is_custom(&self) -> bool {
        is_custom_group(self.group())
    }

    /// Whether its kind is a built-in one with no namespaces. Only a cluster can tell for others.
    pub(crate) fn is_known_as_cluster_scoped(&self) -> bool {
        !self.is_custom() && CLUSTER_KINDS.contains(&self.kind.as_str())
    }

    /// Without its namespace if it `is_cluster_scoped`, since the server then ignores that.
    pub(crate) fn scoped(&self, is_cluster_scoped: bool) -> Self {
        Self { namespace: self.namespace.clone().filter(|_| !is_cluster_scoped), ..self.clone() }
    }

    pub fn namespace_or_default(&self) -> &str {
        self.namespace.as_deref().unwrap_or("default")
    }

    /// `namespace/name`, or the name alone.
    pub fn qualified_name(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("{namespace}/{}", self.name),
            None => self.name.clone(),
        }
    }

    /// The same for every spelling of this object in the cluster at `host`, whatever its version.
    pub fn identity(&self, host: &str) -> String {
        let object = self.scoped(self.is_known_as_cluster_scoped());
        format!("{host}#{}/{}/{}", self.group_kind(), object.namespace_or_default(), self.name)
    }
}

pub(crate) fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}

pub(crate) fn is_custom_group(group: &str) -> bool {
    let is_built_in = group.strip_suffix(".k8s.io").is_some_and(|g| BUILT_IN_GROUPS.contains(&g));
    group.contains('.') && !is_built_in
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.kind, self.qualified_name())
    }
}
