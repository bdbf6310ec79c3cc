//! How a Workspace asks for machines: NodeClaims for gpu-provisioner, a NodePool for Karpenter.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{IMAGE_FAMILY, Mode, NAMESPACE_LABEL, WORKSPACE_LABEL, image_family, node_class};
use crate::control_plane::api::{Api, ApiError};
use crate::json::{Json, merged};
use crate::simulators::karpenter::{NODE_POOL, POOL_LABEL};
use crate::simulators::kinds::NODE_CLAIM;
use crate::simulators::nodes::INSTANCE_TYPE_LABEL;
use crate::simulators::object::Object;

pub(super) const MANAGER_LABEL: &str = "karpenter.kaito.sh/managed-by";

pub(super) struct Supply<'a> {
    pub(super) api: &'a Api,
    pub(super) mode: &'a Mode,
    pub(super) workspace: &'a Value,
}

impl Supply<'_> {
    /// The labels of the Workspace's nodes, and of their claims.
    pub(super) fn labels(&self) -> Value {
        let selector = &self.workspace["resource"]["labelSelector"];
        let pairs = selector["matchLabels"].fields().map(|(key, it)| (key.as_str(), it.clone()));
        let expressions = selector["matchExpressions"].items().iter();
        let expressions = expressions.map(|it| (it["key"].text(), it["values"][0].clone()));
        merged(pairs.chain(expressions).collect(), self.marks())
    }

    pub(super) fn has_labels(&self, object: &Value) -> bool {
        self.labels().fields().all(|(key, value)| value == object.label(key))
    }

    pub(super) async fn request(&self, target: usize, claims: &[&Value]) -> Result<(), ApiError> {
        match self.mode {
            Mode::GpuProvisioner { image_family } => {
                for _ in claims.len()..target {
                    self.api.create(NODE_CLAIM, &self.claim(image_family)).await?;
                }
            }
            Mode::Karpenter { classes } if self.live_pool().await?.is_null() => {
                let class = node_class(self.workspace, classes).unwrap_or_default();
                self.api.create(NODE_POOL, &self.pool(class, target)).await?;
            }
            Mode::Karpenter { .. } | Mode::OwnNodes => {}
        }
        Ok(())
    }

    /// Only asks for them to go.
    pub(super) async fn release(&self, claims: &[&Value]) -> Result<(), ApiError> {
        if let Mode::Karpenter { .. } = self.mode {
            let pool = self.live_pool().await?;
            return if pool.is_null() { Ok(()) } else { self.api.delete(NODE_POOL, &pool).await };
        }
        for claim in claims {
            self.api.delete(NODE_CLAIM, claim).await?;
        }
        Ok(())
    }

    fn marks(&self) -> Value {
        let (name, namespace) = (self.workspace.name(), self.workspace.namespace());
        match self.mode {
            Mode::GpuProvisioner { .. } => {
                json!({WORKSPACE_LABEL: name, NAMESPACE_LABEL: namespace})
            }
            Mode::Karpenter { .. } => json!({
                "karpenter.kaito.sh/workspace-name": name,
                "karpenter.kaito.sh/workspace-namespace": namespace,
            }),
            Mode::OwnNodes => json!({}),
        }
    }

    fn claim(&self, default_family: &str) -> Value {
        let family = image_family(self.workspace.annotation(IMAGE_FAMILY));
        let class = json!({"group": "kaito.sh", "kind": "KaitoNodeClass", "name": "default"});
        json!({
            "apiVersion": "karpenter.sh/v1",
            "kind": "NodeClaim",
            "metadata": {
                // The name becomes an agent pool's, so it has at most 12 characters.
                "name": format!("ws{:.9}", Uuid::new_v4().simple().to_string()),
                "labels": merged(self.labels(), json!({POOL_LABEL: "kaito"})),
                "annotations": {
                    "karpenter.sh/do-not-disrupt": "true",
                    IMAGE_FAMILY: family.unwrap_or(default_family),
                },
            },
            "spec": self.machine(class, &[(POOL_LABEL, "kaito"), ("kubernetes.io/os", "linux")]),
        })
    }

    fn pool(&self, class: &str, replicas: usize) -> Value {
        let class = json!({"group": "karpenter.azure.com", "kind": "AKSNodeClass", "name": class});
        let machine = self.machine(class, &[("karpenter.azure.com/placement-scope", "regional")]);
        json!({
            "apiVersion": "karpenter.sh/v1",
            "kind": "NodePool",
            "metadata": {
                "name": self.pool_name(),
                "labels": merged(self.marks(), json!({MANAGER_LABEL: "kaito"})),
            },
            "spec": {
                "replicas": replicas,
                "template": {"metadata": {"labels": self.labels()}, "spec": machine},
                "disruption": {
                    "consolidateAfter": "0s",
                    "budgets": [{"nodes": "1", "reasons": ["Drifted"]}],
                },
            },
        })
    }

    fn machine(&self, class: Value, labels: &[(&str, &str)]) -> Value {
        let size = [(INSTANCE_TYPE_LABEL, self.workspace["resource"]["instanceType"].text())];
        let demand =
            |(key, value): &(_, _)| json!({"key": key, "operator": "In", "values": [value]});
        json!({
            "nodeClassRef": class,
            "requirements": size.iter().chain(labels).map(demand).collect::<Vec<_>>(),
            "taints": [{"key": "sku", "value": "gpu", "effect": "NoSchedule"}],
        })
    }

    async fn live_pool(&self) -> Result<Value, ApiError> {
        self.api.get(NODE_POOL, "", &self.pool_name()).await
    }

    /// It becomes a label's value, so it has at most 63 characters.
    fn pool_name(&self) -> String {
        let name = format!("{}-{}", self.workspace.namespace(), self.workspace.name());
        match name.len() {
            ..=63 => name,
            _ => format!("{name:.53}-{:.9}", hex::encode(Sha256::digest(&name))),
        }
    }
}
