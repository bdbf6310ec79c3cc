use reqwest::Method;
use serde_json::{Value, json};

use super::support::{Azure, GROUP, eventually, network, send};
use crate::json::Json;

fn vnet(subnets: Value) -> Value {
    let space = json!({"addressPrefixes": ["10.1.0.0/16"]});
    json!({"location": "eastus", "properties": {"addressSpace": space, "subnets": subnets}})
}

fn subnet(name: &str, range: &str) -> Value {
    json!({"name": name, "properties": {"addressPrefix": range}})
}

fn names(list: &Value) -> Vec<&str> {
    list.items().iter().map(|item| item["name"].text()).collect()
}

#[tokio::test]
async fn a_network_put_drops_the_subnets_that_it_does_not_list() {
    let azure = Azure::start().await;
    let id = network("virtualNetworks/net");
    let subnets = async || azure.get(&id).await.body["properties"]["subnets"].clone();
    let created = azure.put(&id, vnet(json!([subnet("a", "10.1.0.0/24")]))).await;
    assert_eq!(created.body["properties"]["provisioningState"], "Updating");
    azure.complete(&created).await;
    azure.make(&format!("{id}/subnets/b"), subnet("b", "10.1.1.0/24")).await;

    azure.make(&id, vnet(Value::Null)).await;
    assert_eq!(names(&subnets().await), ["a", "b"]);
    azure.make(&id, vnet(json!([subnet("b", "10.1.1.0/24")]))).await;
    assert_eq!(names(&subnets().await), ["b"]);
    azure.make(&format!("{id}?api-version=2020-11-01"), vnet(Value::Null)).await;
    assert_eq!(subnets().await, json!([]));
}

#[tokio::test]
async fn a_network_has_one_etag_and_one_operation_and_a_refusal_changes_nothing() {
    let azure = Azure::start().await;
    let id = network("virtualNetworks/net");
    azure.make(&id, vnet(json!([subnet("a", "10.1.0.0/24")]))).await;
    let before = azure.get(&id).await;
    let put =
        async |name, range| azure.put(&format!("{id}/subnets/{name}"), subnet(name, range)).await;
    for (range, code) in [
        ("10.2.0.0/24", "NetcfgSubnetRangeOutsideVnet"),
        ("10.1.0.128/25", "NetcfgSubnetRangesOverlap"),
        ("10.1.1.1/24", "InvalidCIDRNotation"),
    ] {
        assert_eq!(put("b", range).await.error(), (400, code));
    }
    assert_eq!(azure.get(&id).await.body, before.body);

    eventually("two writes overlap", async || {
        let (b, c) = tokio::join!(put("b", "10.1.1.0/24"), put("c", "10.1.2.0/24"));
        [b, c].iter().any(|answer| answer.error() == (409, "AnotherOperationInProgress"))
    })
    .await;
    let stale = azure.request(Method::PUT, &id).header("if-match", before.header("etag").unwrap());
    assert_eq!(send(stale.json(&before.body)).await.error(), (412, "PreconditionFailed"));
}

#[tokio::test]
async fn what_is_referred_to_must_exist_and_cannot_be_deleted() {
    let azure = Azure::start().await;
    let (id, guard) = (network("virtualNetworks/net"), network("networkSecurityGroups/guard"));
    let properties = json!({"addressPrefix": "10.1.0.0/24", "networkSecurityGroup": {"id": guard}});
    let guarded = vnet(json!([{"name": "a", "properties": properties}]));
    assert_eq!(azure.put(&id, guarded.clone()).await.error(), (400, "InvalidResourceReference"));
    assert_eq!(azure.get(&id).await.error(), (404, "ResourceNotFound"));
    azure.make(&guard, json!({"location": "eastus"})).await;
    azure.make(&id, guarded).await;
    let a = format!("{id}/subnets/a");
    assert_eq!(azure.get(&guard).await.body["properties"]["subnets"], json!([{"id": a}]));
    let in_use = "InUseNetworkSecurityGroupCannotBeDeleted";
    assert_eq!(azure.delete(&guard).await.error(), (400, in_use));

    let balancer = network("loadBalancers/inner");
    let frontend = json!({"name": "front", "properties": {"subnet": {"id": a}}});
    let properties = json!({"frontendIPConfigurations": [frontend]});
    azure.make(&balancer, json!({"location": "eastus", "properties": properties})).await;
    for refused in
        [azure.delete(&a).await, azure.delete(&id).await, azure.put(&id, vnet(json!([]))).await]
    {
        assert_eq!(refused.error(), (400, "InUseSubnetCannotBeDeleted"));
    }
    assert_eq!(azure.put(&format!("{balancer}/probes/p"), json!({})).await.status, 405);
    for id in [balancer, id, guard] {
        azure.complete(&azure.delete(&id).await).await;
    }
    assert_eq!(azure.get(&format!("{GROUP}/resources")).await.body["value"], json!([]));
}

#[tokio::test]
async fn security_rules_have_distinct_priorities_and_go_with_a_put_that_omits_them() {
    let azure = Azure::start().await;
    let guard = network("networkSecurityGroups/guard");
    let rule = json!({"properties": {
        "priority": 100, "direction": "Inbound", "access": "Allow", "protocol": "Tcp",
        "sourcePortRange": "*", "destinationPortRange": "443",
        "sourceAddressPrefix": "*", "destinationAddressPrefix": "*",
    }});
    azure.make(&guard, json!({"location": "eastus"})).await;
    azure.make(&format!("{guard}/securityRules/a"), rule.clone()).await;
    let twin = azure.put(&format!("{guard}/securityRules/b"), rule).await;
    assert_eq!(twin.error(), (400, "SecurityRuleConflict"));
    azure.make(&guard, json!({"location": "eastus"})).await;
    assert_eq!(azure.get(&format!("{guard}/securityRules/a")).await.error(), (404, "NotFound"));
}

#[tokio::test]
async fn a_private_zone_answers_with_no_body_and_outlives_its_links() {
    let azure = Azure::start().await;
    let (id, zone) = (network("virtualNetworks/net"), network("privateDnsZones/a.example"));
    azure.make(&id, vnet(Value::Null)).await;
    let created = azure.put(&zone, json!({"location": "global"})).await;
    assert_eq!((created.status, &created.body), (202, &Value::Null));
    azure.complete(&created).await;
    let link = json!({"location": "global", "properties": {"virtualNetwork": {"id": id}}});
    azure.make(&format!("{zone}/virtualNetworkLinks/one"), link.clone()).await;
    assert_eq!(azure.put(&format!("{zone}/virtualNetworkLinks/two"), link).await.status, 409);
    assert_eq!(azure.delete(&zone).await.error(), (409, "CannotDeleteResource"));
}
