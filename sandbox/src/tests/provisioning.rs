//! The cluster autoscaler and Karpenter on a real control plane, within their bounds.

use std::fs;

use serde_json::{Value, json};

use super::support::{Azure, SUBSCRIPTION, cluster, cluster_body, eventually};
use crate::Conditions;
use crate::json::{Json, merged};

const A100: &str = "Standard_NC24ads_A100_v4";
const FAMILY: &str = "StandardNCADSA100v4Family";

#[tokio::test]
async fn pending_pods_get_no_more_machines_than_they_need_and_may_have() {
    let azure = Azure::start().await;
    azure.use_new_cluster(cluster_body()).await;
    the_autoscaler_stops_at_its_quota_and_at_its_maximum(&azure).await;
    self_hosted_karpenter_needs_the_bootstrap_token(&azure).await;

    let auto = json!({"properties": {"nodeProvisioningProfile": {"mode": "Auto"}}});
    azure.make(&cluster(), merged(cluster_body(), auto)).await;
    azure.shows("nodepools", "system-surge").await;
    a_claim_beyond_the_quota_leaves_only_an_event(&azure).await;
    a_node_that_awaits_its_gpus_is_not_joined_by_another(&azure).await;

    let manual = json!({"properties": {"nodeProvisioningProfile": {"mode": "Manual"}}});
    let refusal = azure.put(&cluster(), merged(cluster_body(), manual)).await.body;
    assert!(refusal["message"].text().contains("while it has nodes"), "{refusal}");
    azure.kubectl("delete pod first second").await.unwrap();
    eventually("the empty node has gone", async || machines(&azure).await.is_empty()).await;
}

async fn the_autoscaler_stops_at_its_quota_and_at_its_maximum(azure: &Azure) {
    let id = format!("{}/agentPools/gpu", cluster());
    let count = async || azure.get(&id).await.body["properties"]["count"].clone();
    let pool = json!({"vmSize": A100, "count": 0, "enableAutoScaling": true, "minCount": 0, "maxCount": 2});
    azure.make(&id, json!({"properties": pool})).await;
    set_quota(azure, 24).await;
    for name in ["a", "b", "c"] {
        ask_for_a_gpu(azure, name).await;
    }
    azure.shows("events", "FailedScaleUp").await;
    assert_eq!(count().await, 1);

    set_quota(azure, 2000).await;
    azure.shows("nodes -l agentpool=gpu", "vmss000001").await;
    assert_eq!(count().await, 2);
    azure.kubectl("delete pod a b c").await.unwrap();
    azure.complete(&azure.delete(&id).await).await;
}

async fn self_hosted_karpenter_needs_the_bootstrap_token(azure: &Azure) {
    let host = azure.get(&cluster()).await.body["properties"]["fqdn"].clone();
    let env = [
        ("CLUSTER_NAME", "aks"),
        ("CLUSTER_ENDPOINT", &format!("https://{}:443", host.text())),
        ("AZURE_SUBSCRIPTION_ID", azure.sandbox.subscription_id()),
        ("LOCATION", "eastus"),
        ("AZURE_NODE_RESOURCE_GROUP", "MC_rg_aks_eastus"),
        ("SSH_PUBLIC_KEY", "a key"),
        ("VNET_SUBNET_ID", "a subnet"),
        ("KUBELET_BOOTSTRAP_TOKEN", "abcdef.0123456789abcdef"),
    ]
    .map(|(name, value)| json!({"name": name, "value": value}));
    azure.install("karpenter", json!({"controller": {"env": env}}), "--skip-crds").await;
    azure.shows("pods -n karpenter", "is none of the cluster's bootstrap tokens").await;
    azure.helm("uninstall karpenter -n karpenter").await.unwrap();
}

async fn a_claim_beyond_the_quota_leaves_only_an_event(azure: &Azure) {
    set_quota(azure, 0).await;
    let size = json!({"key": "karpenter.azure.com/sku-name", "operator": "In", "values": [A100]});
    let class = json!({"group": "karpenter.azure.com", "kind": "AKSNodeClass", "name": "default"});
    let spec = json!({
        "limits": {"nvidia.com/gpu": 1},
        "template": {"spec": {"nodeClassRef": class, "requirements": [size]}},
    });
    create(azure, "karpenter.sh/v1", "NodePool", "gpu", spec).await;
    ask_for_a_gpu(azure, "first").await;
    azure.shows("events", "SubscriptionQuotaReached").await;
    azure.shows("nodeclaims", r#""items": []"#).await;
    assert_eq!(machines(azure).await, [Value::Null; 0]);
}

async fn a_node_that_awaits_its_gpus_is_not_joined_by_another(azure: &Azure) {
    set_quota(azure, 2000).await;
    azure.shows("nodeclaims", "ResourceNotRegistered").await;
    // The first pod's node is spoken for, and the limit allows no other.
    ask_for_a_gpu(azure, "second").await;
    let events = "events --field-selector=involvedObject.name=second";
    azure.shows(events, "no NodePool can launch a node").await;
    assert_eq!(machines(azure).await.len(), 1);

    // Only for its device plugin. The controller could land on the node, and keep it in use.
    azure.install("workspace", json!({"replicaCount": 0}), "--skip-crds").await;
    azure.kubectl("wait nodeclaims --all --for=condition=Ready --timeout=120s").await.unwrap();
    azure.shows("pods", r#""phase": "Running""#).await;
}

async fn set_quota(azure: &Azure, cpus: u64) {
    azure
        .set(Conditions { quota: [(FAMILY.to_owned(), cpus)].into(), ..Conditions::default() })
        .await;
}

async fn machines(azure: &Azure) -> Vec<Value> {
    let all = format!("{SUBSCRIPTION}/providers/Microsoft.Compute/virtualMachines");
    azure.get(&all).await.body["value"].items().to_vec()
}

async fn ask_for_a_gpu(azure: &Azure, name: &str) {
    let resources = json!({"limits": {"nvidia.com/gpu": 1}});
    let spec = json!({"containers": [{"name": "work", "image": "work", "resources": resources}]});
    create(azure, "v1", "Pod", name, spec).await;
}

async fn create(azure: &Azure, api_version: &str, kind: &str, name: &str, spec: Value) {
    let object =
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec});
    fs::write(azure.scratch.file("object.json"), object.to_string()).unwrap();
    // A new cluster refuses pods until it has its default ServiceAccount.
    eventually("it is admitted", async || azure.kubectl("create -f object.json").await.is_ok())
        .await;
}
