//! The Kubernetes kinds that simulators use.

use crate::control_plane::api::Kind;

pub(super) const NODE: Kind = Kind { root: "/api/v1", plural: "nodes" };
pub(super) const POD: Kind = Kind { root: "/api/v1", plural: "pods" };
pub(super) const SECRET: Kind = Kind { root: "/api/v1", plural: "secrets" };
pub(super) const CONFIG_MAP: Kind = Kind { root: "/api/v1", plural: "configmaps" };
pub(super) const SERVICE: Kind = Kind { root: "/api/v1", plural: "services" };
pub(super) const SERVICE_ACCOUNT: Kind = Kind { root: "/api/v1", plural: "serviceaccounts" };
pub(super) const DEPLOYMENT: Kind = Kind { root: "/apis/apps/v1", plural: "deployments" };
pub(super) const DAEMON_SET: Kind = Kind { root: "/apis/apps/v1", plural: "daemonsets" };
pub(super) const CRD: Kind =
    Kind { root: "/apis/apiextensions.k8s.io/v1", plural: "customresourcedefinitions" };
pub(super) const VALIDATING_WEBHOOKS: Kind = Kind {
    root: "/apis/admissionregistration.k8s.io/v1",
    plural: "validatingwebhookconfigurations",
};
pub(super) const WORKSPACE: Kind = Kind { root: "/apis/kaito.sh/v1beta1", plural: "workspaces" };
pub(super) const NODE_CLAIM: Kind = Kind { root: "/apis/karpenter.sh/v1", plural: "nodeclaims" };
