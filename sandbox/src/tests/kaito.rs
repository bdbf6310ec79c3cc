//! The KAITO stack on a real control plane: each wrong order fails, and mending it works.

use std::fs;

use serde_json::{Value, json};

use super::support::{Azure, GROUP, assignment, cluster, cluster_body, contributor, eventually};
use crate::json::{Json, merged};

const SUBJECT: &str = "system:serviceaccount:gpu-provisioner:gpu-provisioner";
const A100: &str = "Standard_NC24ads_A100_v4";

#[tokio::test]
async fn wrong_order_fails_and_right_order_works() {
    let azure = Azure::start().await;
    azure.use_new_cluster(cluster_body()).await;
    let stack = Stack { robot: azure.create_identity().await, azure };

    kaito_needs_a_known_image_family(&stack).await;
    the_provisioner_needs_its_credential(&stack).await;
    a_node_needs_the_role(&stack).await;
    the_webhook_refuses_bad_changes(&stack).await;
    a_pool_outlives_a_provisioner_removed_early(&stack).await;

    stack.azure.helm("uninstall gpu-provisioner -n gpu-provisioner --wait").await.unwrap();
    stack.azure.helm("uninstall workspace -n workspace --wait").await.unwrap();
    stack.azure.complete(&stack.azure.delete(GROUP).await).await;
    assert_eq!(stack.azure.get(GROUP.trim_end_matches("/rg")).await.body, json!({"value": []}));
    assert_eq!(stack.azure.server_count(), 0);
}

async fn kaito_needs_a_known_image_family(stack: &Stack) {
    stack.azure.install("workspace", json!({"defaultNodeImageFamily": "windows"}), "").await;
    stack.azure.shows("pods -n workspace", "must be ubuntu or azurelinux").await;
    assert!(stack.apply(json!({})).await.unwrap_err().contains("failed calling webhook"));
    stack
        .azure
        .install("workspace", json!({"defaultNodeImageFamily": "azurelinux"}), "--wait")
        .await;
}

async fn the_provisioner_needs_its_credential(stack: &Stack) {
    stack.install_provisioner("").await;
    stack.azure.shows("pods -n gpu-provisioner", "AADSTS700213").await;
    let cluster = stack.azure.get(&cluster()).await.body;
    let issuer = cluster["properties"]["oidcIssuerProfile"]["issuerURL"].text();
    assert_eq!(stack.azure.federate("kaito", issuer, SUBJECT).await.status, 201);
    stack.install_provisioner("--wait").await;
}

async fn a_node_needs_the_role(stack: &Stack) {
    eventually("the webhook serves", async || stack.apply(json!({})).await.is_ok()).await;
    stack.azure.shows("nodeclaims", "AuthorizationFailed").await;
    assert!(stack.gpu_pools().await.is_empty());

    stack.grant().await;
    stack.azure.shows("workspaces", r#""state": "Ready""#).await;
    let pool = &stack.gpu_pools().await[0];
    assert_eq!(pool["properties"]["vmSize"], A100);
    assert_eq!(pool["properties"]["osSKU"], "AzureLinux");
    let node = stack.azure.kubectl("get pod phi-0 -o jsonpath={.spec.nodeName}").await.unwrap();
    assert!(node.starts_with(&format!("aks-{}-", pool["name"].text())), "{node}");
}

async fn the_webhook_refuses_bad_changes(stack: &Stack) {
    let resized = json!({"resource": {"instanceType": "Standard_NC48ads_A100_v4"}});
    assert!(stack.apply(resized).await.unwrap_err().contains("immutable: resource.instanceType"));
    let idle = json!({"metadata": {"name": "idle"}, "inference": null});
    assert!(stack.apply(idle).await.unwrap_err().contains("exactly one of inference and tuning"));
}

async fn a_pool_outlives_a_provisioner_removed_early(stack: &Stack) {
    stack.azure.helm("uninstall gpu-provisioner -n gpu-provisioner --wait").await.unwrap();
    stack.azure.kubectl("delete workspace phi --timeout=120s").await.unwrap();
    stack.azure.shows("nodeclaims", "deletionTimestamp").await;

    // Back again but without its role, it finds the pool still there and cannot delete it.
    stack.azure.delete(&assignment(&cluster(), 1)).await;
    stack.install_provisioner("--wait").await;
    stack.azure.shows("nodeclaims", "could not delete the agent pool: AuthorizationFailed").await;
    assert_eq!(stack.gpu_pools().await.len(), 1);

    stack.grant().await;
    stack.azure.shows("nodeclaims", r#""items": []"#).await;
    assert!(stack.gpu_pools().await.is_empty());
    assert_eq!(stack.azure.kubectl("get nodes -o name").await.unwrap().lines().count(), 1);
}

struct Stack {
    azure: Azure,
    robot: Value,
}

impl Stack {
    async fn grant(&self) {
        let body = contributor(&self.robot["principalId"], Some("ServicePrincipal"));
        assert_eq!(self.azure.put(&assignment(&cluster(), 1), body).await.status, 201);
    }

    async fn gpu_pools(&self) -> Vec<Value> {
        let pools = self.azure.get(&format!("{}/agentPools", cluster())).await.body;
        pools["value"].items().iter().filter(|pool| pool["name"] != "system").cloned().collect()
    }

    async fn install_provisioner(&self, flags: &str) {
        let env = [
            ("ARM_SUBSCRIPTION_ID", self.azure.sandbox.subscription_id()),
            ("ARM_RESOURCE_GROUP", "rg"),
            ("AZURE_CLUSTER_NAME", "aks"),
            ("LOCATION", "eastus"),
        ]
        .map(|(name, value)| json!({"name": name, "value": value}));
        let identity =
            json!({"clientId": self.robot["clientId"], "tenantId": self.robot["tenantId"]});
        let values = json!({"controller": {"env": env}, "workloadIdentity": identity});
        self.azure.install("gpu-provisioner", values, flags).await;
    }

    /// Applies a good Workspace with `changes` merged in.
    async fn apply(&self, changes: Value) -> Result<String, String> {
        let workspace = json!({
            "apiVersion": "kaito.sh/v1beta1",
            "kind": "Workspace",
            "metadata": {"name": "phi"},
            "resource": {"instanceType": A100, "labelSelector": {"matchLabels": {"apps": "phi"}}},
            "inference": {"preset": {"name": "phi-4-mini-instruct"}},
        });
        fs::write(
            self.azure.scratch.file("workspace.json"),
            merged(workspace, changes).to_string(),
        )
        .unwrap();
        self.azure.kubectl("apply --server-side -f workspace.json").await
    }
}
