//! A claim's virtual machine in Azure, and the Node that it becomes.

use axum::http::Method;
use serde_json::{Value, json};

use super::{CAPACITY_TYPE_LABEL, FINALIZER, POOL_LABEL, Pass, offers};
use crate::azure::{Fault, OWNER_PRINCIPAL};
use crate::json::{Json, merged};
use crate::machines::Size;
use crate::programs::KUBERNETES_VERSION;
use crate::simulators::kubelet::DRIVER_ANNOTATION;
use crate::simulators::nodes::{INSTANCE_TYPE_LABEL, ready_status};
use crate::simulators::object::Object;

/// Cilium's agent lifts it, where there is one.
const CILIUM_TAINT: &str = "node.cilium.io/agent-not-ready";

pub(super) struct Machine<'a> {
    pass: &'a Pass<'a>,
    claim: &'a Value,
    /// Null if it has been deleted.
    class: &'a Value,
    id: String,
}

/// Of the machine and of its Node.
pub(super) fn name(claim: &Value) -> String {
    format!("aks-{}", claim.name())
}

impl<'a> Machine<'a> {
    pub(super) fn of(pass: &'a Pass<'a>, claim: &'a Value) -> Self {
        let group = &pass.site.resource_group_id;
        let id = format!("{group}/providers/Microsoft.Compute/virtualMachines/{}", name(claim));
        Self { pass, claim, class: pass.class_of(claim).unwrap_or(&Value::Null), id }
    }

    /// Its provisioning state, if it exists.
    pub(super) fn state(&self) -> Option<String> {
        let azure = self.pass.cluster.cloud.state();
        Some(azure.get(&self.id)?["properties"]["provisioningState"].text().to_owned())
    }

    pub(super) fn provider_id(&self) -> String {
        format!("azure://{}", self.id)
    }

    pub(super) fn launch(&self) -> Result<(), Fault> {
        let (site, claim, class) = (self.pass.site, self.claim, &self.class["spec"]);
        let tags = json!({
            "karpenter.sh_nodepool": claim.label(POOL_LABEL),
            "karpenter.azure.com_cluster": site.cluster_name,
        });
        let identities: Value = site.node_identities.iter().map(|id| (id, json!({}))).collect();
        let identity = json!({"type": "UserAssigned", "userAssignedIdentities": identities});
        let subnet = class["vnetSubnetID"].as_str().unwrap_or(&site.subnet_id);
        let address = json!({"name": "primary", "properties": {"subnet": {"id": subnet}}});
        let interface = json!({"name": name(claim), "properties": {"ipConfigurations": [address]}});
        let spot = claim.label(CAPACITY_TYPE_LABEL) == "spot";
        let machine = json!({
            "location": site.location,
            "tags": merged(class["tags"].clone(), tags),
            "identity": (!site.node_identities.is_empty()).then_some(identity),
            "properties": {
                "hardwareProfile": {"vmSize": claim.label(INSTANCE_TYPE_LABEL)},
                "priority": if spot { "Spot" } else { "Regular" },
                "storageProfile": {"osDisk": {"diskSizeGB": class["osDiskSizeGB"]}},
                "networkProfile": {"networkInterfaceConfigurations": [interface]},
            },
        });
        self.call(Method::PUT, machine)
    }

    pub(super) fn delete(&self) -> Result<(), Fault> {
        self.call(Method::DELETE, Value::Null)
    }

    /// It has no GPUs until a device plugin finds them.
    pub(super) fn node(&self) -> Value {
        let (claim, class) = (self.claim, &self.class["spec"]);
        let size = Size::of(claim.label(INSTANCE_TYPE_LABEL));
        let labels = json!({
            "kubernetes.io/hostname": format!("{:.63}", name(claim)).trim_end_matches(['-', '.']),
            "kubernetes.azure.com/role": "agent",
            "karpenter.sh/registered": "true",
            "accelerator": claim["metadata"]["labels"]["kubernetes.azure.com/accelerator"],
        });
        let driver = size.is_some_and(|size| size.gpus > 0) && class["gpu"]["mode"] != "None";
        let lifted = |taint: &Value| self.pass.site.cilium && taint["key"] == CILIUM_TAINT;
        let at_start = claim["spec"]["startupTaints"].items().iter().filter(|it| !lifted(it));
        let capacity = json!({
            "cpu": size.map(|size| size.cpus.to_string()),
            "memory": size.map(|size| format!("{}Gi", size.memory_gib())),
            "ephemeral-storage": format!("{}Gi", class["osDiskSizeGB"].as_u64().unwrap_or(128)),
            "pods": offers::most_pods(self.class).to_string(),
        });
        json!({
            "apiVersion": "v1",
            "kind": "Node",
            "metadata": {
                "name": name(claim),
                "labels": merged(claim["metadata"]["labels"].clone(), labels),
                "annotations": driver.then(|| json!({DRIVER_ANNOTATION: "true"})),
                "finalizers": [FINALIZER],
            },
            "spec": {
                "providerID": self.provider_id(),
                "taints": claim["spec"]["taints"].items().iter().chain(at_start).collect::<Vec<_>>(),
            },
            "status": ready_status(&capacity, KUBERNETES_VERSION, class["imageFamily"].text()),
        })
    }

    fn call(&self, method: Method, body: Value) -> Result<(), Fault> {
        let principal = self.pass.site.principal.as_deref().unwrap_or(OWNER_PRINCIPAL);
        self.pass.cluster.cloud.call_as(principal, method, &self.id, body).map(drop)
    }
}
