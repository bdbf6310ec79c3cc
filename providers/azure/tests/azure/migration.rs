//! Moving a cluster to overlay, to Cilium and to node auto-provisioning.

use hullform_model::provider::{Capability, Object, Operation, Planned};
use hullform_model::{Json, Value};
use serde_json::json;

use crate::harness::*;
use crate::server::Server;

const PHASES: [&str; 5] = ["settings", "overlay", "cilium", "autoscaler-off", "auto-provisioning"];
const MODE: &str = "node_provisioning_profile[0].mode";

fn autoscaled(pool: Json) -> Json {
    with(pool, json!({"auto_scaling_enabled": true, "min_count": 1, "max_count": 3}))
}

fn auto(azure: &Harness, more: Json) -> Value {
    let auto = with(cluster(), json!({"node_provisioning_profile": {"mode": "Auto"}}));
    azure.config(CLUSTER, with(auto, more))
}

fn cilium() -> Json {
    let network = json!({"network_plugin": "azure", "network_plugin_mode": "overlay", "network_data_plane": "cilium"});
    json!({"network_profile": network})
}

async fn on_kubenet() -> (Server, Harness, Object) {
    let (server, azure) = keeping().await;
    let mut old = with(cluster(), json!({"network_profile": {"network_plugin": "kubenet"}}));
    old["default_node_pool"] = autoscaled(old["default_node_pool"].take());
    let object = azure.converge(CLUSTER, None, &azure.config(CLUSTER, old)).await;
    server.finish();
    (server, azure, object)
}

fn phases(planned: &Planned) -> Vec<&str> {
    planned.phases.iter().map(|phase| phase.name.as_str()).collect()
}

#[tokio::test]
async fn a_move_goes_in_the_order_that_aks_accepts_wherever_a_run_stops() {
    for stop in 0..PHASES.len() {
        let (server, azure, mut object) = on_kubenet().await;
        let config = &auto(&azure, cilium());
        let planned = &azure.plan(CLUSTER, Some(&object), config).await.unwrap();
        assert_eq!(phases(planned), PHASES);
        for phase in &PHASES[..stop] {
            let operation = Operation::Update { prior: &object, config, planned };
            object = succeeded(azure.apply(CLUSTER, operation, Some(phase), None).await);
        }
        assert_eq!(azure.refreshed(CLUSTER, &object).await.value, object.value, "after {stop}");
        let rest = azure.plan(CLUSTER, Some(&object), config).await.unwrap();
        assert_eq!(phases(&rest)[1..], PHASES[stop.max(1)..]);

        azure.converge(CLUSTER, Some(&object), config).await;
        let puts = server.puts();
        let first = |text: &str| puts.iter().position(|put| put.body.to_string().contains(text));
        let order =
            ["overlay", "cilium", r#""enableAutoScaling":false"#, r#""mode":"Auto""#].map(first);
        assert_eq!(order, [0, 1, 2, 3].map(Some));
    }
}

#[tokio::test]
async fn a_pool_stops_autoscaling_before_auto_provisioning_and_shrinks_after_a_node_pool() {
    let (_server, azure, cluster) = on_kubenet().await;
    let user = azure.converge(POOL, None, &azure.config(POOL, autoscaled(pool("user")))).await;
    let emptied = azure.config(POOL, with(pool("user"), json!({"node_count": 0})));
    let of_pool = azure.plan(POOL, Some(&user), &emptied).await.unwrap();
    let of_cluster = azure.plan(CLUSTER, Some(&cluster), &auto(&azure, cilium())).await.unwrap();

    assert_eq!(phases(&of_pool), ["autoscaler-off", "resize"]);
    let awaited = of_cluster.phases[4].links.needs[0].capability.kind;
    assert_eq!(of_pool.phases[0].links.provides[0].kind, awaited);
    assert_eq!(of_pool.phases[1].links.needs[0].capability.kind, Capability::NODE_SUPPLY);
    let yields = |name: &str| of_cluster.phases[3].yields.iter().any(|it| it == name);
    assert!(yields("id") && !yields("node_provisioning_profile"));
    assert!(of_cluster.links.provides.iter().any(|it| it.kind == Capability::KARPENTER));
    azure.converge(POOL, Some(&user), &emptied).await;
}

#[tokio::test]
async fn an_imported_cluster_that_cannot_take_auto_provisioning_fails_the_plan() {
    let (server, azure) = keeping().await;
    let plain = with(cluster(), json!({"network_profile": {"network_plugin": "azure"}}));
    azure.converge(CLUSTER, None, &azure.config(CLUSTER, plain)).await;
    azure.converge(POOL, None, &azure.config(POOL, pool("user"))).await;
    let plan = async || {
        let imported = azure.session.import(CLUSTER, &cluster_id()).await.unwrap();
        azure.plan(CLUSTER, Some(&imported), &auto(&azure, json!({}))).await
    };
    assert_eq!(phases(&plan().await.unwrap()), ["settings", "auto-provisioning"]);

    let network = "/properties/networkProfile";
    for (child, place, key, value, named) in [
        ("", network, "networkPlugin", json!("kubenet"), "kubenet"),
        ("", network, "networkPolicy", json!("calico"), "calico"),
        ("", network, "loadBalancerSku", json!("basic"), "basic"),
        ("", network, "ipFamilies", json!(["IPv4", "IPv6"]), "IPv6"),
        ("", "", "identity", Json::Null, "service principal"),
        ("/agentPools/user", "/properties", "osType", json!("Windows"), "`user` runs Windows"),
        ("/agentPools/user", "/properties", "podSubnetID", json!("/a"), "`user` has a pod subnet"),
    ] {
        let id = cluster_id() + child;
        let set = |value: Json| {
            server.store(|store| {
                std::mem::replace(&mut store.get(&id).pointer_mut(place).unwrap()[key], value)
            })
        };
        let before = set(value);
        let problems = plan().await.unwrap_err();
        assert!(problems[0].detail.contains(named), "{problems:?}");
        assert_eq!(problems[0].path.as_ref().unwrap().to_string(), MODE);
        set(before);
    }
}

#[tokio::test]
async fn cilium_cannot_come_after_auto_provisioning() {
    let (_server, azure) = keeping().await;
    let overlay = json!({"network_plugin": "azure", "network_plugin_mode": "overlay"});
    let config = auto(&azure, json!({"network_profile": overlay}));
    let object = azure.converge(CLUSTER, None, &config).await;
    let problems = azure.plan(CLUSTER, Some(&object), &auto(&azure, cilium())).await.unwrap_err();
    let path = problems[0].path.as_ref().unwrap();
    assert_eq!(path.to_string(), "network_profile[0].network_data_plane");
}
