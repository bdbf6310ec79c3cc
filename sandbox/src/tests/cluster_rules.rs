//! Rules of AKS that need no control plane.

use serde_json::{Value, json};

use super::support::{Azure, GROUP, SUBSCRIPTION, cluster, cluster_body, network};
use crate::Conditions;
use crate::json::{Json, merged};

const A100: &str = "StandardNCADSA100v4Family";

async fn hollow_azure() -> Azure {
    let azure = Azure::start().await;
    let quota = [(A100.to_lowercase(), 48)].into();
    azure.set(Conditions { hollow_clusters: true, quota, ..Conditions::default() }).await;
    azure
}

fn with(properties: Value) -> Value {
    merged(cluster_body(), json!({"properties": properties}))
}

#[tokio::test]
async fn settings_that_do_not_go_together_are_refused() {
    let azure = hollow_azure().await;
    let nap =
        |network| json!({"nodeProvisioningProfile": {"mode": "Auto"}, "networkProfile": network});
    let closed = json!({"enablePrivateCluster": true, "authorizedIPRanges": ["192.0.2.0/24"]});
    for (settings, named) in [
        (nap(json!({"networkPlugin": "kubenet"})), "networkPlugin"),
        (nap(json!({"networkPolicy": "calico"})), "Calico"),
        (nap(json!({"loadBalancerSku": "basic"})), "loadBalancerSku"),
        (nap(json!({"ipFamilies": ["IPv4", "IPv6"]})), "IPv6"),
        (json!({"disableLocalAccounts": true}), "aadProfile"),
        (json!({"apiServerAccessProfile": closed}), "private"),
        (json!({"networkProfile": {"serviceCidr": "172.16.0.0/16"}}), "dnsServiceIP"),
        (json!({"metricsProfile": {"costAnalysis": {"enabled": true}}}), "tier"),
    ] {
        let refused = azure.put(&cluster(), with(settings)).await;
        assert_eq!(refused.bare_error(), (400, "InvalidParameter"), "{named}");
        assert!(refused.body["message"].text().contains(named), "{refused:?}");
    }
}

#[tokio::test]
async fn nap_excludes_the_autoscaler_until_the_feature_has_reached_the_provider() {
    let azure = hollow_azure().await;
    azure.make(&cluster(), cluster_body()).await;
    let scaling = json!({"count": 1, "enableAutoScaling": true, "minCount": 0, "maxCount": 2});
    azure.make(&format!("{}/agentPools/user", cluster()), json!({"properties": scaling})).await;
    let nap = with(json!({"nodeProvisioningProfile": {"mode": "Auto"}}));
    assert_eq!(azure.put(&cluster(), nap.clone()).await.bare_error(), (400, "InvalidParameter"));

    let provider = "providers/Microsoft.ContainerService";
    let feature = format!(
        "{SUBSCRIPTION}/providers/Microsoft.Features/{provider}/features/AllowClusterAutoscalerAndNAP"
    );
    azure.post(&format!("{feature}/register"), json!({})).await;
    assert_eq!(azure.get(&feature).await.body["properties"]["state"], "Registered");
    assert_eq!(azure.put(&cluster(), nap.clone()).await.status, 400);
    azure.post(&format!("{SUBSCRIPTION}/{provider}/register"), json!({})).await;
    azure.make(&cluster(), nap).await;
}

#[tokio::test]
async fn pools_draw_on_their_familys_quota_and_spot_pools_on_their_own() {
    let azure = hollow_azure().await;
    azure.make(&cluster(), cluster_body()).await;
    let put = async |name, count, priority| {
        let pool = json!({"vmSize": "Standard_NC24ads_A100_v4", "count": count, "scaleSetPriority": priority});
        azure.put(&format!("{}/agentPools/{name}", cluster()), json!({"properties": pool})).await
    };
    azure.complete(&put("gpu", 2, "Regular").await).await;
    let short = (400, "ErrCode_InsufficientVCPUQuota");
    assert_eq!(put("gpu", 3, "Regular").await.bare_error(), short);
    assert_eq!(put("more", 1, "Regular").await.bare_error(), short);
    azure.complete(&put("spot", 3, "Spot").await).await;

    let compute = format!("{SUBSCRIPTION}/providers/Microsoft.Compute");
    let usages = azure.get(&format!("{compute}/locations/eastus/usages")).await.body;
    let usage = |name| {
        let found = usages["value"].items().iter().find(|it| it["name"]["value"] == name).unwrap();
        (found["currentValue"].as_u64().unwrap(), found["limit"].as_u64().unwrap())
    };
    assert_eq!(
        [A100, "standardDSv5Family", "lowPriorityCores"].map(usage),
        [(48, 48), (4, 2000), (72, 2000)]
    );
    let skus = azure.get(&format!("{compute}/skus?$filter=location eq 'eastus'")).await.body;
    let offers = skus["value"].items().iter().filter(|sku| sku["size"] == "NC24ads_A100_v4");
    assert_eq!(offers.map(|sku| sku["family"].text()).collect::<Vec<_>>(), [A100]);
}

#[tokio::test]
async fn a_cluster_holds_its_subnet_or_gets_a_network_of_its_own() {
    let azure = hollow_azure().await;
    let node_networks =
        GROUP.replace("/rg", "/MC_rg_aks_eastus/providers/Microsoft.Network/virtualNetworks");
    azure.make(&cluster(), cluster_body()).await;
    let found = azure.get(&node_networks).await.body;
    assert_eq!(found["value"][0]["properties"]["subnets"][0]["name"], "aks-subnet");
    azure.complete(&azure.delete(&cluster()).await).await;

    let (id, subnet) = (network("virtualNetworks/net"), network("virtualNetworks/net/subnets/a"));
    let pool = json!({"name": "system", "mode": "System", "vnetSubnetID": subnet});
    let body = with(json!({"agentPoolProfiles": [pool]}));
    assert_eq!(azure.put(&cluster(), body.clone()).await.status, 400);
    let range = json!({"addressPrefixes": ["10.1.0.0/16"]});
    azure.make(&id, json!({"location": "eastus", "properties": {"addressSpace": range}})).await;
    azure.make(&subnet, json!({"properties": range})).await;
    azure.make(&cluster(), body).await;
    assert_eq!(azure.get(&node_networks).await.body["value"], json!([]));
    assert_eq!(azure.delete(&subnet).await.error(), (400, "InUseSubnetCannotBeDeleted"));
}

#[tokio::test]
async fn an_update_keeps_the_add_ons_and_the_private_zone_that_it_does_not_name() {
    let azure = hollow_azure().await;
    let (on, off) = (json!({"enabled": true}), json!({"enabled": false}));
    let settings = |addons| {
        with(
            json!({"addonProfiles": addons, "apiServerAccessProfile": {"enablePrivateCluster": true}}),
        )
    };
    let zone = json!({"properties": {"apiServerAccessProfile": {"privateDNSZone": "None"}}});
    azure
        .make(&cluster(), merged(settings(json!({"azurepolicy": on, "omsagent": on})), zone))
        .await;
    azure.make(&cluster(), settings(json!({"azurepolicy": off}))).await;

    let read = &azure.get(&cluster()).await.body["properties"];
    assert_eq!(read["addonProfiles"]["azurepolicy"], off);
    assert!(read["addonProfiles"]["omsagent"]["identity"]["objectId"].is_string());
    assert_eq!(read["apiServerAccessProfile"]["privateDNSZone"], "none");
    assert!(read["privateFQDN"].is_string());
}
