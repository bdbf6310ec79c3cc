//! What is a difference and what is not.

use hullform_model::Value;
use serde_json::json;

use crate::harness::*;

const SUBNET: &str = "/subscriptions/sub/resourceGroups/rg/providers/Microsoft.Network/virtualNetworks/net/subnets/a";

#[tokio::test]
async fn a_server_default_is_no_diff_and_removing_an_argument_is_exactly_one() {
    let (server, azure) = keeping().await;
    let plain = azure.config(POOL, pool("gpu"));
    let object = azure.converge(POOL, None, &plain).await;
    let id = format!("{}/agentPools/gpu", cluster_id());
    let surge = || {
        server.store(|store| store.get(&id)["properties"]["upgradeSettings"]["maxSurge"].clone())
    };
    server.store(|store| {
        store.get(&id)["properties"]["upgradeSettings"] = json!({"maxSurge": "25%"})
    });
    let object = azure.refreshed(POOL, &object).await;
    azure.assert_unchanged(POOL, &object, &plain).await;

    let declared = with(pool("gpu"), json!({"upgrade_settings": {"max_surge": "50%"}}));
    let object = azure.converge(POOL, Some(&object), &azure.config(POOL, declared)).await;
    assert_eq!(surge(), "50%");
    assert_ne!(azure.plan(POOL, Some(&object), &plain).await.unwrap().value, object.value);
    azure.converge(POOL, Some(&object), &plain).await;
    assert_eq!(surge(), "10%");
}

#[tokio::test]
async fn an_add_on_is_turned_off_only_if_we_turned_it_on() {
    let (server, azure) = keeping().await;
    let monitored = with(cluster(), json!({"oms_agent": {"log_analytics_workspace_id": "/w"}}));
    let object = azure.converge(CLUSTER, None, &azure.config(CLUSTER, monitored)).await;
    server.store(|store| {
        let add_ons = &mut store.get(&cluster_id())["properties"]["addonProfiles"];
        *add_ons = json!({"omsAgent": add_ons["omsagent"], "azurePolicy": {"enabled": true}});
    });
    let object = azure.refreshed(CLUSTER, &object).await;
    assert_eq!(object.value.get("oms_agent").children().count(), 1);

    azure.converge(CLUSTER, Some(&object), &azure.config(CLUSTER, cluster())).await;
    assert_eq!(
        server.store(|store| store.get(&cluster_id())["properties"]["addonProfiles"].clone()),
        json!({"omsagent": {"enabled": false}, "azurepolicy": {"enabled": true}})
    );
}

#[tokio::test]
async fn ids_and_sizes_ignore_case_but_a_federated_subject_does_not() {
    let (server, azure) = keeping().await;
    let config = azure.config(POOL, with(pool("gpu"), json!({"vnet_subnet_id": SUBNET})));
    let object = azure.converge(POOL, None, &config).await;
    server.store(|store| {
        let live = &mut store.get(&format!("{}/agentPools/gpu", cluster_id()))["properties"];
        (live["vnetSubnetID"], live["vmSize"]) = (json!(SUBNET.to_uppercase()), json!("small"));
    });
    assert_eq!(azure.refreshed(POOL, &object).await.value, object.value);
    let shouted = config.with("kubernetes_cluster_id", cluster_id().to_uppercase());
    azure.assert_unchanged(POOL, &object, &shouted).await;

    let config = azure.config(CREDENTIAL, credential("one", "fed"));
    let object = azure.converge(CREDENTIAL, None, &config).await;
    for name in ["subject", "issuer"] {
        let shouted = config.clone().with(name, config.get(name).as_str().unwrap().to_uppercase());
        let planned = azure.plan(CREDENTIAL, Some(&object), &shouted).await.unwrap();
        assert_ne!(planned.value, object.value);
    }
}

#[tokio::test]
async fn keyed_blocks_and_set_like_lists_may_come_back_in_any_order() {
    let (server, azure) = keeping().await;
    let subnet = |name: &str| json!({"name": name, "address_prefixes": [format!("{name}/1"), format!("{name}/2")]});
    let network = |subnets| {
        let config = json!({"address_space": ["10.0.0.0/8"], "subnet": subnets});
        azure.config(NETWORK, with(regional("net"), config))
    };
    let object = azure.converge(NETWORK, None, &network([subnet("a"), subnet("b")])).await;
    server.store(|store| {
        let live = &mut store.get(&id_of("Network/virtualNetworks/net"))["properties"]["subnets"];
        live[0]["properties"]["addressPrefixes"].as_array_mut().unwrap().reverse();
        live.as_array_mut().unwrap().reverse();
    });
    assert_eq!(azure.refreshed(NETWORK, &object).await.value, object.value);
    azure.assert_unchanged(NETWORK, &object, &network([subnet("b"), subnet("a")])).await;

    let object = azure.converge(NETWORK, Some(&object), &network([subnet("c"), subnet("a")])).await;
    let names = object.value.get("subnet").children().map(|subnet| subnet.get("name").to_json());
    assert_eq!(names.collect::<Vec<_>>(), ["c", "a"]);
}

#[tokio::test]
async fn an_argument_never_written_replaces_nothing_even_after_an_import() {
    let (server, azure) = keeping().await;
    let id = format!("{}/agentPools/gpu", cluster_id());
    let live = json!({"properties": {
        "vmSize": "Small", "count": 1, "gpuProfile": {"driver": "Install"}, "enableFIPS": true,
        "osDiskType": "Ephemeral", "podSubnetID": SUBNET, "kubeletConfig": {"podMaxPids": 9},
    }});
    server.store(|store| store.put(&id, live));
    let imported = azure.session.import(POOL, &id).await.unwrap();
    let config = azure.config(POOL, pool("gpu"));
    azure.assert_unchanged(POOL, &imported, &config).await;

    // State from a version that had none of these arguments.
    let mut older = imported.clone();
    for name in ["gpu_driver", "fips_enabled", "pod_subnet_id"] {
        older.value = older.value.clone().with(name, Value::null(older.value.get(name).ty()));
    }
    azure.assert_unchanged(POOL, &azure.refreshed(POOL, &older).await, &config).await;

    let written = config.with("gpu_driver", "None");
    assert_eq!(azure.plan(POOL, Some(&imported), &written).await.unwrap().replace.len(), 1);
}

#[tokio::test]
async fn an_unrelated_update_keeps_the_autoscalers_count() {
    let (server, azure) = keeping().await;
    let scaling =
        json!({"auto_scaling_enabled": true, "min_count": 1, "max_count": 9, "node_count": 1});
    let config = with(pool("gpu"), scaling);
    let object = azure.converge(POOL, None, &azure.config(POOL, config.clone())).await;
    let id = format!("{}/agentPools/gpu", cluster_id());
    server.store(|store| store.get(&id)["properties"]["count"] = json!(7));
    let object = azure.refreshed(POOL, &object).await;
    azure.assert_unchanged(POOL, &object, &azure.config(POOL, config.clone())).await;

    let fixed = azure.config(POOL, with(pool("gpu"), json!({"node_count": 1})));
    let planned = azure.plan(POOL, Some(&object), &fixed).await.unwrap();
    let counts = [&object.value, &planned.value].map(|pool| pool.get("node_count").as_i64());
    assert_eq!(counts, [Some(7), Some(1)], "the plan shows the nodes that would go");

    let raised = azure.config(POOL, with(config, json!({"min_count": 2})));
    assert!(azure.plan(POOL, None, &raised).await.unwrap_err()[0].detail.contains("node_count"));
    azure.converge(POOL, Some(&object), &raised).await;
    assert_eq!(server.puts().last().unwrap().body["properties"]["count"], 7);
}

#[tokio::test]
async fn a_linux_image_and_a_first_network_policy_change_in_place() {
    let (_server, azure) = keeping().await;
    let imaged = |sku| azure.config(POOL, with(pool("gpu"), json!({"os_sku": sku})));
    let object = azure.converge(POOL, None, &imaged("Ubuntu")).await;
    let object = azure.converge(POOL, Some(&object), &imaged("AzureLinux3")).await;
    assert_eq!(
        azure.plan(POOL, Some(&object), &imaged("Windows2022")).await.unwrap().replace.len(),
        1
    );

    let policed = |policy| {
        let network = json!({"network_plugin": "azure", "network_policy": policy});
        azure.config(CLUSTER, with(cluster(), json!({"network_profile": network})))
    };
    let object = azure.converge(CLUSTER, None, &policed(None)).await;
    let object = azure.converge(CLUSTER, Some(&object), &policed(Some("calico"))).await;
    let planned = azure.plan(CLUSTER, Some(&object), &policed(Some("azure"))).await.unwrap();
    assert_eq!(planned.replace.len(), 1);
}

#[tokio::test]
async fn removing_zones_or_a_price_cap_replaces_the_pool() {
    let (_server, azure) = keeping().await;
    let spot = with(pool("gpu"), json!({"priority": "Spot"}));
    let limited = with(spot.clone(), json!({"zones": ["1"], "spot_max_price": 2}));
    let object = azure.converge(POOL, None, &azure.config(POOL, limited)).await;
    let planned = azure.plan(POOL, Some(&object), &azure.config(POOL, spot)).await.unwrap();
    assert_eq!(planned.replace.len(), 2);
}

#[tokio::test]
async fn the_marks_that_aks_gives_a_spot_pool_are_no_diff_and_survive_an_update() {
    let (server, azure) = keeping().await;
    let taint = "kubernetes.azure.com/scalesetpriority=spot:NoSchedule";
    let spot = with(pool("gpu"), json!({"priority": "Spot"}));
    let object = azure.converge(POOL, None, &azure.config(POOL, spot.clone())).await;
    let id = format!("{}/agentPools/gpu", cluster_id());
    server.store(|store| store.get(&id)["properties"]["nodeTaints"] = json!([taint]));
    assert_eq!(azure.refreshed(POOL, &object).await.value, object.value);

    let tainted = with(spot, json!({"node_taints": ["a=b:NoSchedule"]}));
    azure.converge(POOL, Some(&object), &azure.config(POOL, tainted)).await;
    let sent = server.puts().pop().unwrap().body;
    assert_eq!(sent["properties"]["nodeTaints"], json!(["a=b:NoSchedule", taint]));
}

#[tokio::test]
async fn a_name_from_azurerm_3_gives_its_successor() {
    let azure = Harness::new(host(&[]), None, json!({}));
    let (cluster, pool) = (azure.block(CLUSTER), azure.block(POOL));
    let default_pool = &cluster.blocks["default_node_pool"].block;
    for (block, old, new) in [
        (cluster, "automatic_channel_upgrade", "automatic_upgrade_channel"),
        (cluster, "api_server_authorized_ip_ranges", "authorized_ip_ranges"),
        (default_pool, "enable_auto_scaling", "auto_scaling_enabled"),
        (default_pool, "node_taints", "only_critical_addons_enabled"),
        (pool, "enable_node_public_ip", "node_public_ip_enabled"),
    ] {
        assert!(block.renamed[old].contains(new), "{old}");
    }
}

#[tokio::test]
async fn a_repair_takes_in_what_azure_fills_in_late() {
    let (server, azure) = keeping().await;
    let config = azure.config(CLUSTER, cluster());
    let object = azure.converge(CLUSTER, None, &config).await;
    server.store(|store| {
        let live = &mut store.get(&cluster_id())["properties"];
        live["provisioningState"] = json!("Failed");
        live["networkProfile"] = json!({"networkPlugin": "azure", "loadBalancerProfile": {}});
    });
    let broken = azure.refreshed(CLUSTER, &object).await;
    let planned = azure.plan(CLUSTER, Some(&broken), &config).await.unwrap().value;
    let balancer = planned.get("network_profile").item(0).get("load_balancer_profile").item(0);
    assert!(balancer.get("effective_outbound_ips").is_unknown());
    assert!(planned.get("kubelet_identity").is_unknown() && !planned.get("name").is_unknown());
}

#[tokio::test]
async fn an_upgrade_either_surges_or_takes_nodes_down() {
    let (server, azure) = keeping().await;
    let mut object = None;
    for (written, sent) in [
        (json!({"max_surge": "2"}), json!({"maxSurge": "2"})),
        (json!({"max_unavailable": "1"}), json!({"maxSurge": "0", "maxUnavailable": "1"})),
        (json!({}), json!({"maxSurge": "10%", "maxUnavailable": "0"})),
    ] {
        let config = azure.config(POOL, with(pool("gpu"), json!({"upgrade_settings": written})));
        object = Some(azure.converge(POOL, object.as_ref(), &config).await);
        assert_eq!(server.puts()[0].body["properties"]["upgradeSettings"], sent);
    }
}
