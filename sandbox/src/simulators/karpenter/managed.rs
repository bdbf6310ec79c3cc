//! Node auto-provisioning: the Karpenter that AKS runs while a cluster's mode is Auto.

use std::time::Duration;

use serde_json::{Value, json};

use super::{CAPACITY_TYPE_LABEL, NODE_CLASS, NODE_POOL, Site, install_crds, missing_crd};
use crate::azure::{group_id, node_subnet};
use crate::control_plane::api::{Api, ApiError};
use crate::json::{Json, merged};
use crate::simulators::Cluster;

/// About how long the API server takes to establish a CRD.
const ESTABLISHING: Duration = Duration::from_millis(100);

#[derive(Default)]
pub(in crate::simulators) struct Managed {
    installed: bool,
}

impl Managed {
    /// None unless it is on and installed.
    pub(in crate::simulators) async fn site(
        &mut self,
        cluster: &Cluster,
    ) -> Result<Option<Site>, ApiError> {
        let document = cluster.document();
        let settings = &document["properties"];
        if settings["nodeProvisioningProfile"]["mode"] != "Auto" {
            self.installed = false;
            return Ok(None);
        }
        if !self.installed {
            install_crds(&cluster.api).await?;
            if missing_crd(&cluster.api).await?.is_some() {
                cluster.wake_in(ESTABLISHING);
                return Ok(None);
            }
            if settings["nodeProvisioningProfile"]["defaultNodePools"] == "Auto" {
                create_defaults(&cluster.api).await?;
            }
            self.installed = true;
        }
        let kubelet = settings["identityProfile"]["kubeletidentity"]["resourceId"].as_str();
        let subnet = node_subnet(&cluster.cloud.state(), &cluster.id);
        Ok(subnet.map(|subnet_id| Site {
            principal: None,
            resource_group_id: group_id(settings["nodeResourceGroup"].text()),
            subnet_id,
            location: document["location"].text().to_owned(),
            cluster_name: document["name"].text().to_owned(),
            node_identities: kubelet.into_iter().map(str::to_owned).collect(),
            cilium: settings["networkProfile"]["networkDataplane"] == "cilium",
            static_capacity: true,
        }))
    }
}

async fn create_defaults(api: &Api) -> Result<(), ApiError> {
    let for_add_ons = json!({
        "metadata": {"labels": {"kubernetes.azure.com/mode": "system"}},
        "spec": {"taints": [{"key": "CriticalAddonsOnly", "value": "true", "effect": "NoSchedule"}]},
    });
    for (name, template) in [("default", json!({})), ("system-surge", for_add_ons)] {
        for (kind, object) in [(NODE_CLASS, class(name)), (NODE_POOL, pool(name, template))] {
            if api.get(kind, "", name).await?.is_null() {
                api.create(kind, &object).await?;
            }
        }
    }
    Ok(())
}

fn class(name: &str) -> Value {
    json!({
        "apiVersion": "karpenter.azure.com/v1beta1",
        "kind": "AKSNodeClass",
        "metadata": {"name": name},
        "spec": {},
    })
}

fn pool(name: &str, template: Value) -> Value {
    let requirements = [
        ("kubernetes.io/arch", "amd64"),
        ("kubernetes.io/os", "linux"),
        (CAPACITY_TYPE_LABEL, "on-demand"),
        ("karpenter.azure.com/sku-family", "D"),
    ]
    .map(|(key, value)| json!({"key": key, "operator": "In", "values": [value]}));
    let shared = json!({"spec": {
        "nodeClassRef": {"group": "karpenter.azure.com", "kind": "AKSNodeClass", "name": name},
        "requirements": requirements,
        "expireAfter": "Never",
    }});
    json!({
        "apiVersion": "karpenter.sh/v1",
        "kind": "NodePool",
        "metadata": {"name": name},
        "spec": {"template": merged(shared, template)},
    })
}
