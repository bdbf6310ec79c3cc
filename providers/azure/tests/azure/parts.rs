//! Resources that share a document with others, and data sources.

use hullform_model::provider::Applied;
use hullform_model::{Json, Mode};
use serde_json::json;

use crate::harness::*;
use crate::server::on;

const BALANCER: &str = "azurerm_lb";
const PROBE: &str = "azurerm_lb_probe";
const PASSWORD: &str = "azurerm_container_registry_token_password";

#[tokio::test]
async fn a_network_keeps_its_subnets_and_they_are_no_drift() {
    let (server, azure) = keeping().await;
    let (id, config) = (
        id_of("Network/virtualNetworks/net"),
        with(regional("net"), json!({"address_space": ["a"]})),
    );
    let object = azure.converge(NETWORK, None, &azure.config(NETWORK, config.clone())).await;
    let subnets = json!([{"name": "a", "properties": {"addressPrefix": "b"}}]);
    server.store(|store| {
        store.get(&id)["properties"]["subnets"] = subnets.clone();
        store.get(&id)["etag"] = json!("W/1");
    });
    assert_eq!(azure.refreshed(NETWORK, &object).await.value, object.value);
    let found = azure.look_up(NETWORK, json!({"name": "net", "resource_group_name": "rg"})).await;
    assert_eq!(found.unwrap().get("subnets").to_json(), json!(["a"]));

    let tagged = azure.config(NETWORK, with(config, json!({"tags": {"a": "b"}})));
    azure.converge(NETWORK, Some(&object), &tagged).await;
    let put = server.puts().pop().unwrap();
    assert_eq!(put.body["properties"]["subnets"], subnets);
    assert_eq!(put.headers["if-match"], "W/1");
}

#[tokio::test]
async fn a_subnet_keeps_its_security_group_and_a_second_association_is_refused() {
    let (subnet, association) =
        ("azurerm_subnet", "azurerm_subnet_network_security_group_association");
    let (_server, azure) = keeping().await;
    let config = |prefixes: Json| {
        let names =
            json!({"name": "a", "resource_group_name": "rg", "virtual_network_name": "net"});
        azure.config(subnet, with(names, json!({"address_prefixes": prefixes})))
    };
    let made = azure.converge(subnet, None, &config(json!(["x"]))).await;
    let group = id_of("Network/networkSecurityGroups/nsg");
    let link =
        json!({"subnet_id": made.value.get("id").to_json(), "network_security_group_id": group});
    let link = azure.config(association, link);
    let linked = azure.converge(association, None, &link).await;
    assert_ne!(linked.identity, made.identity);
    let network = id_of("Network/virtualNetworks/net").to_lowercase();
    assert_eq!(azure.session.delete_locks(association, &linked), [network, group.to_lowercase()]);

    azure.converge(subnet, Some(&made), &config(json!(["x", "y"]))).await;
    assert_eq!(azure.refreshed(association, &linked).await.value, linked.value);
    assert_eq!(
        failed(azure.create(association, &link, None).await).summary,
        "resource already exists"
    );
}

#[tokio::test]
async fn what_others_add_to_a_load_balancer_survives_our_writes() {
    let (server, azure) = keeping().await;
    let id = id_of("Network/loadBalancers/lb");
    let config = |name: &str| {
        let frontend =
            json!({"frontend_ip_configuration": {"name": name, "public_ip_address_id": "/ip"}});
        azure.config(BALANCER, with(regional("lb"), frontend))
    };
    let balancer = azure.converge(BALANCER, None, &config("old")).await;
    server.store(|store| {
        let live = &mut store.get(&id)["properties"];
        live["frontendIPConfigurations"].as_array_mut().unwrap().push(json!({"name": "theirs"}));
        live["probes"] = json!([{"name": "theirs"}]);
    });
    assert_eq!(azure.refreshed(BALANCER, &balancer).await.value, balancer.value);

    let names = |list: &str| -> Vec<Json> {
        let live = server.store(|store| store.get(&id)["properties"][list].clone());
        live.as_array().unwrap().iter().map(|part| part["name"].clone()).collect()
    };
    let probe = azure.config(PROBE, json!({"name": "ours", "loadbalancer_id": id, "port": 80}));
    let probe = azure.converge(PROBE, None, &probe).await;
    azure.converge(BALANCER, Some(&balancer), &config("new")).await;
    assert_eq!(names("frontendIPConfigurations"), ["theirs", "new"]);
    assert_eq!(names("probes"), ["theirs", "ours"]);
    assert!(matches!(azure.delete(PROBE, &probe).await, Applied::Deleted));
    assert_eq!(names("probes"), ["theirs"]);
}

#[tokio::test]
async fn a_tokens_password_is_kept_until_its_own_expiry_changes() {
    let (server, azure) = keeping().await;
    let token = id_of("ContainerRegistry/registries/acr/tokens/t");
    server.store(|store| store.put(&token, json!({"properties": {}})));
    let config = |expiry: &str| {
        let both = json!({"container_registry_token_id": token, "password1": {}, "password2": {"expiry": expiry}});
        azure.config(PASSWORD, both)
    };
    let first = azure.converge(PASSWORD, None, &config("2031-01-01T00:00:00Z")).await;
    azure.assert_unchanged(PASSWORD, &first, &config("2031-01-01T02:00:00+02:00")).await;
    let second = azure.converge(PASSWORD, Some(&first), &config("2032-01-01T00:00:00Z")).await;
    let is_kept = |name| {
        first.value.get(name).item(0).get("value") == second.value.get(name).item(0).get("value")
    };
    assert_eq!(["password1", "password2"].map(is_kept), [true, false]);
    assert!(first.value.get("password1").item(0).get("value").is_sensitive());
}

#[tokio::test]
async fn an_actions_result_is_fetched_after_its_operation() {
    let (server, azure) = keeping().await;
    let token = id_of("ContainerRegistry/registries/acr/tokens/t");
    let credentials = json!({"passwords": [{"name": "password1"}]});
    server.expect([
        on("POST /generateCredentials", 202, Json::Null)
            .header("azure-asyncoperation", "/status")
            .header("location", "/result"),
        on("GET /status", 200, json!({"status": "Succeeded"})),
        on("GET /result", 200, json!({"passwords": [{"name": "password1", "value": "made"}]})),
        on("GET /t", 200, json!({"properties": {"credentials": credentials}})),
    ]);
    let config =
        azure.config(PASSWORD, json!({"container_registry_token_id": token, "password1": {}}));
    let object = succeeded(azure.create(PASSWORD, &config, None).await);
    assert_eq!(object.value.get("password1").item(0).get("value").as_str(), Some("made"));
}

#[tokio::test]
async fn a_registrys_admin_password_is_fetched_on_use() {
    let ty = "azurerm_container_registry";
    let (server, azure) = keeping().await;
    let config =
        azure.config(ty, with(regional("images"), json!({"sku": "Basic", "admin_enabled": true})));
    let object = azure.converge(ty, None, &config).await;
    assert_eq!(object.value.get("admin_username").as_str(), Some("images"));
    server.expect([on("POST /listCredentials", 200, json!({"passwords": [{"value": "secret"}]}))]);
    let opened = azure.session.open(Mode::Managed, ty, &object).await.unwrap();
    assert_eq!(opened.get("admin_password").as_str(), Some("secret"));
}

#[tokio::test]
async fn a_maintenance_window_is_a_resource_of_its_own_to_azure() {
    let (server, azure) = keeping().await;
    let window =
        json!({"frequency": "AbsoluteMonthly", "interval": 2, "duration": 4, "day_of_month": 9});
    let config = |window: &Json| {
        azure.config(CLUSTER, with(cluster(), json!({"maintenance_window_node_os": window})))
    };
    let object = azure.converge(CLUSTER, None, &config(&window)).await;
    let schedule = json!({"absoluteMonthly": {"intervalMonths": 2, "dayOfMonth": 9}});
    let expected = json!({"durationHours": 4, "startTime": "00:00", "utcOffset": "+00:00", "schedule": schedule});
    assert_eq!(server.puts()[1].body, json!({"properties": {"maintenanceWindow": expected}}));

    let weekly = config(&with(window, json!({"frequency": "Weekly"})));
    assert_eq!(azure.plan(CLUSTER, Some(&object), &weekly).await.unwrap_err().len(), 2);
    azure.converge(CLUSTER, Some(&object), &azure.config(CLUSTER, cluster())).await;
    assert_eq!(server.writes(), ["DELETE aksManagedNodeOSUpgradeSchedule"]);
}

#[tokio::test]
async fn pools_are_looked_up_by_their_clusters_name() {
    let (_server, azure) = keeping().await;
    azure.converge(CLUSTER, None, &azure.config(CLUSTER, cluster())).await;
    let names =
        json!({"name": "system", "kubernetes_cluster_name": "aks", "resource_group_name": "rg"});
    assert_eq!(azure.look_up(POOL, names).await.unwrap().get("vm_size").as_str(), Some("Small"));
    let found = azure.look_up(CLUSTER, json!({"name": "aks", "resource_group_name": "rg"})).await;
    assert_eq!(found.unwrap().get("agent_pool_profile").item(0).get("count").as_i64(), Some(1));
}

#[tokio::test]
async fn a_data_source_has_a_block_whose_settings_are_all_defaults() {
    let (server, azure) = keeping().await;
    azure.converge(CLUSTER, None, &azure.config(CLUSTER, cluster())).await;
    let drivers = json!({"diskCSIDriver": {"enabled": true}});
    server.store(|store| store.get(&cluster_id())["properties"]["storageProfile"] = drivers);
    let names = json!({"name": "aks", "resource_group_name": "rg"});
    let found = azure.look_up(CLUSTER, names).await.unwrap();
    let storage = found.get("storage_profile").item(0);
    assert_eq!(storage.get("disk_driver_enabled").as_bool(), Some(true));
    assert_eq!(found.get("workload_autoscaler_profile").to_json(), json!([]));
}

#[tokio::test]
async fn a_zone_is_found_by_name_unless_two_have_it() {
    let (server, azure) = keeping().await;
    let id = id_of("Network/dnsZones/example.com");
    server.store(|store| store.put(&id, json!({"properties": {"nameServers": ["ns"]}})));
    let zone = json!({"id": id, "name": "example.com"});
    let zones = |all: Json| on("GET /dnsZones", 200, json!({"value": all}));
    server.expect([
        zones(json!([zone, {"id": id, "name": "other.com"}])),
        zones(json!([zone, zone])),
    ]);
    let look_up = || azure.look_up("azurerm_dns_zone", json!({"name": "example.com"}));
    assert_eq!(look_up().await.unwrap().get("resource_group_name").as_str(), Some("rg"));
    assert!(look_up().await.unwrap_err().detail.starts_with("2 zones"));
}

#[tokio::test]
async fn resources_are_filtered_by_azure_and_then_by_tags() {
    let (server, azure) = keeping().await;
    let resource = |name: &str, team: &str| json!({"id": id_of(&format!("X/y/{name}")), "name": name, "tags": {"team": team}});
    let all = json!({"value": [resource("c", "ml"), resource("b", "web"), resource("a", "ml")]});
    server.expect([on("GET /resourceGroups/rg/resources", 200, all)]);
    let search =
        json!({"type": "X/y", "resource_group_name": "rg", "required_tags": {"team": "ml"}});
    let found = azure.look_up("azurerm_resources", search).await.unwrap();
    let names = found.get("resources").children().map(|resource| resource.get("name").to_json());
    assert_eq!(names.collect::<Vec<_>>(), ["a", "c"]);
    assert!(server.finish()[0].uri.ends_with("resourceType+eq+%27X%2Fy%27"));
    assert!(azure.look_up("azurerm_resources", json!({})).await.is_err());
}

#[tokio::test]
async fn a_network_and_a_group_hold_the_subnets_that_name_them() {
    let azure = Harness::new(host(&[]), None, json!({"subscription_id": "sub"}));
    let plan = async |ty, json| azure.plan(ty, None, &azure.config(ty, json)).await.unwrap().links;
    let network = plan(NETWORK, with(regional("Net"), json!({"address_space": ["a"]}))).await;
    let subnet = json!({"name": "a", "resource_group_name": "rg", "virtual_network_name": "net"});
    let subnet = plan("azurerm_subnet", with(subnet, json!({"address_prefixes": ["a"]}))).await;
    let group = plan(GROUP, json!({"name": "RG", "location": "x"})).await;
    for holder in [network, group] {
        assert!(subnet.needs.iter().any(|need| holder.holds.contains(&need.capability)));
    }
}
