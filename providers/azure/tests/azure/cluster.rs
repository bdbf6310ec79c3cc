//! Clusters and their pools.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hullform_model::provider::{ManagedClusters, Object};
use hullform_model::{Json, Mode, Type, Value};
use serde_json::json;

use crate::harness::*;
use crate::server::{Server, absent, on};

const ID: &str =
    "/subscriptions/sub/resourceGroups/rg/providers/Microsoft.ContainerService/managedClusters/aks";

fn written() -> Json {
    json!({
        "name": "aks", "resource_group_name": "rg", "location": "East US", "dns_prefix": "aks",
        "oidc_issuer_enabled": true, "identity": {"type": "SystemAssigned"},
        "default_node_pool": {"name": "system", "vm_size": "Standard_D4s_v5", "node_count": 2},
    })
}

fn live() -> Json {
    json!({
        "location": "eastus", "eTag": "v1", "sku": {"name": "Base", "tier": "Free"},
        "identity": {"type": "SystemAssigned", "principalId": "p", "tenantId": "t"},
        "properties": {
            "provisioningState": "Succeeded", "dnsPrefix": "aks", "kubernetesVersion": "1.34",
            "nodeResourceGroup": "MC_rg", "novelty": 1,
            "oidcIssuerProfile": {"enabled": true, "issuerURL": "https://issuer/"},
            "networkProfile": {"networkPlugin": "azure", "networkPolicy": "none"},
            "agentPoolProfiles": [
                {"name": "kaito", "mode": "User", "count": 1},
                {"name": "system", "mode": "System", "count": 2, "vmSize": "standard_d4s_v5",
                 "maxPods": 250, "upgradeSettings": {"maxSurge": "10%"}},
            ],
        },
    })
}

async fn created() -> (Server, Harness, Object) {
    let (server, azure) = connected().await;
    server.expect([absent("GET /aks"), on("PUT /aks", 201, live()), on("GET /aks", 200, live())]);
    let object = succeeded(azure.create(CLUSTER, &azure.config(CLUSTER, written()), None).await);
    (server, azure, object)
}

fn edited(azure: &Harness, edit: impl FnOnce(&mut Json)) -> Value {
    let mut json = written();
    edit(&mut json);
    azure.config(CLUSTER, json)
}

#[tokio::test]
async fn a_new_or_imported_cluster_has_no_diff() {
    let (server, azure, object) = created().await;
    let expected = json!({
        "location": "East US", "sku": {"name": "Base", "tier": "Free"},
        "identity": {"type": "SystemAssigned"},
        "properties": {
            "dnsPrefix": "aks", "enableRBAC": true, "oidcIssuerProfile": {"enabled": true},
            "securityProfile": {"workloadIdentity": {"enabled": false}},
            "agentPoolProfiles": [{
                "name": "system", "mode": "System", "count": 2, "vmSize": "Standard_D4s_v5",
                "type": "VirtualMachineScaleSets", "osType": "Linux", "enableAutoScaling": false,
            }],
        },
    });
    assert_eq!(server.puts()[0].body, expected);

    server.expect([on("GET /aks", 200, live()), on("GET /aks", 200, live())]);
    server.expect([absent("GET AutoUpgradeSchedule"), absent("GET NodeOSUpgradeSchedule")]);
    assert_eq!(azure.session.read(CLUSTER, &object).await.unwrap().unwrap(), object);
    let imported = azure.session.import(CLUSTER, &ID.to_lowercase()).await.unwrap();
    assert_eq!(imported.value.get("id").as_str(), Some(ID));
    for prior in [object, imported] {
        azure.assert_unchanged(CLUSTER, &prior, &azure.config(CLUSTER, written())).await;
    }
}

#[tokio::test]
async fn an_update_waits_its_turn_and_scales_through_the_pools_own_api() {
    let (server, azure, object) = created().await;
    server.finish();
    let config = edited(&azure, |json| {
        json["tags"] = json!({"team": "ml"});
        json["default_node_pool"]["node_count"] = json!(3);
    });
    let planned = azure.plan(CLUSTER, Some(&object), &config).await.unwrap();
    assert!(planned.value.is_wholly_known() && planned.replace.is_empty());
    assert_eq!(planned.links.locks, [ID.to_lowercase()]);

    let pool = |count: i64| json!({"properties": {"count": count, "vmSize": "standard_d4s_v5"}});
    let pools = |state: &str| json!({"value": [{"properties": {"provisioningState": state}}]});
    let busy = json!({"code": "OperationNotAllowed", "message": "An operation is in progress."});
    server.expect([
        on("GET /aks", 200, live()),
        on("PUT /aks", 409, busy),
        on("GET /aks", 200, live()),
        on("GET /agentPools", 200, pools("Creating")),
        on("GET /aks", 200, live()),
        on("GET /agentPools", 200, pools("Succeeded")),
        on("GET /aks", 200, live()),
        on("PUT /aks", 200, live()),
        on("GET /agentPools/system", 200, pool(2)),
        on("PUT /agentPools/system", 200, pool(3)),
        on("GET /agentPools/system", 200, pool(3)),
        on("GET /aks", 200, live()),
    ]);
    assert_eq!(succeeded(azure.update(CLUSTER, &object, &config).await).value, planned.value);

    let mut expected = live();
    expected["tags"] = json!({"team": "ml"});
    expected.as_object_mut().unwrap().remove("eTag");
    expected["properties"].as_object_mut().unwrap().remove("provisioningState");
    let puts = server.puts();
    assert_eq!(puts[1].body, expected);
    assert_eq!(puts[1].headers["if-match"], "v1");
    assert_eq!(puts[2].body, pool(3));
}

#[tokio::test]
async fn a_cluster_is_replaced_for_its_own_arguments_and_never_for_its_pools() {
    let (_server, azure, object) = created().await;
    let causes = async |config: Value| -> Vec<String> {
        let planned = azure.plan(CLUSTER, Some(&object), &config).await.unwrap();
        planned.replace.iter().map(|cause| cause.path.as_ref().unwrap().to_string()).collect()
    };
    let network = |profile: Json| edited(&azure, |json| json["network_profile"] = profile);
    let same = || edited(&azure, |_| ());
    assert_eq!(causes(same().with("oidc_issuer_enabled", false)).await, ["oidc_issuer_enabled"]);
    assert_eq!(
        causes(same().with("dns_prefix", Value::unknown(Type::String))).await,
        ["dns_prefix"]
    );
    let kubenet = network(json!({"network_plugin": "kubenet"}));
    assert_eq!(causes(kubenet).await, ["network_profile[0].network_plugin"]);
    let cilium = network(json!({"network_plugin": "azure", "network_data_plane": "cilium"}));
    assert!(causes(cilium).await.is_empty());

    let resized = edited(&azure, |json| json["default_node_pool"]["vm_size"] = json!("Larger"));
    assert!(causes(resized.clone()).await.is_empty());
    assert_eq!(causes(resized.with("location", "westus")).await, ["location"]);
}

#[tokio::test]
async fn the_count_is_the_autoscalers_until_that_is_off() {
    let (server, azure) = connected().await;
    let fixed = azure.config(POOL, json!({"name": "gpu", "kubernetes_cluster_id": ID}));
    let scaled = fixed.clone().with("auto_scaling_enabled", true);
    let scaled = scaled.with("min_count", 0_i64).with("max_count", 5_i64);
    let auto = |count: i64| json!({"properties": {"count": count, "enableAutoScaling": true, "minCount": 0, "maxCount": 5}});
    let manual = |count: i64| json!({"properties": {"count": count, "enableAutoScaling": false}});
    server.expect([absent("GET /gpu"), on("PUT /gpu", 201, auto(0)), on("GET /gpu", 200, auto(0))]);
    let object = succeeded(azure.create(POOL, &scaled, None).await);
    assert_eq!(server.puts()[0].body["properties"]["count"], 0);
    assert_eq!(azure.session.delete_locks(POOL, &object), [ID.to_lowercase()]);

    server.expect([on("GET /gpu", 200, auto(4))]);
    let object = azure.refreshed(POOL, &object).await;
    assert_eq!(object.value.get("node_count").as_i64(), Some(4));
    assert_eq!(object.findings.not_drift, [hullform_model::Path::attribute("node_count")]);

    server.expect([
        on("GET /gpu", 200, auto(4)),
        on("PUT /gpu", 200, manual(4)),
        on("GET /gpu", 200, manual(4)),
        on("PUT /gpu", 200, manual(0)),
        on("GET /gpu", 200, manual(0)),
    ]);
    succeeded(azure.update(POOL, &object, &fixed.with("node_count", 0_i64)).await);
    let bodies: Vec<_> = server.puts().into_iter().map(|seen| seen.body).collect();
    assert_eq!(bodies, [manual(4), manual(0)]);
}

#[tokio::test]
async fn pools_are_listed_across_pages() {
    let (server, azure) = connected().await;
    let pool = |name: &str| json!({"name": name, "properties": {"nodeLabels": {"of": name}}});
    server.expect([
        on("GET /agentPools", 200, json!({"value": [pool("a")], "nextLink": "/2"})),
        on("GET /2", 200, json!({"value": [], "nextLink": format!("{}/3", server.url)})),
        on("GET /3", 200, json!({"value": [pool("b")], "nextLink": ""})),
    ]);
    let pools = azure.azure.node_pools(&Value::NULL, ID).await.unwrap();
    assert_eq!(pools.iter().map(|pool| &pool.node_labels["of"]).collect::<Vec<_>>(), ["a", "b"]);
}

#[tokio::test]
async fn an_entra_clusters_kubeconfig_needs_no_kubelogin() {
    let (server, azure, object) = created().await;
    let yaml = "clusters: [{cluster: {server: 'https://api'}}]\n\
                users: [{name: u, user: {exec: {command: kubelogin}}}]";
    let reply = json!({"kubeconfigs": [{"value": BASE64_STANDARD.encode(yaml)}]});
    server.expect([
        on("POST /listClusterUserCredential", 200, reply.clone()),
        absent("POST /listClusterUserCredential"),
        on("POST /listClusterUserCredential", 200, reply),
        on("POST /listClusterAdminCredential", 400, Json::Null),
    ]);
    let text = azure.azure.kubeconfig(&Value::NULL, ID).await.unwrap().unwrap();
    assert!(text.contains("6dae42f8-4368-4678-94ff-3960e28e3630") && !text.contains("kubelogin"));
    assert_eq!(azure.azure.kubeconfig(&Value::NULL, ID).await, Ok(None));

    let opened = azure.session.open(Mode::Managed, CLUSTER, &object).await.unwrap();
    assert_eq!(opened.get("kube_config").item(0).get("host").as_str(), Some("https://api"));
    assert!(
        opened.get("kube_admin_config_raw").is_null() && object.value.get("kube_config").is_null()
    );
    assert_eq!(server.sign_ins(), 2, "one token for each audience, shared with the session");

    for (state, is_excused) in [("Succeeded", false), ("Failed", true), ("Deleting", true)] {
        server.expect([on("POST /listClusterUserCredential", 400, Json::Null)]);
        let mut object = object.clone();
        object.private["provisioning_state"] = state.into();
        let opened = azure.session.open(Mode::Managed, CLUSTER, &object).await;
        assert_eq!(opened.is_ok_and(|it| it.is_unknown()), is_excused, "{state}");
    }
}
