//! Taking turns, and retrying within bounds. The clock is simulated.

use std::time::Duration;

use futures::future::join_all;
use hullform_model::Json;
use hullform_model::provider::Applied;
use serde_json::json;
use tokio::time::Instant;

use crate::harness::*;
use crate::server::{absent, on, refuse};

const ROLE: &str = "azurerm_role_assignment";
const IDENTITY: &str = "azurerm_user_assigned_identity";

#[tokio::test]
async fn five_pools_and_a_cluster_update_take_turns_after_a_foreign_operation() {
    let (server, azure) = keeping().await;
    let object = azure.converge(CLUSTER, None, &azure.config(CLUSTER, cluster())).await;
    server.store(|store| {
        store.polls = 3;
        store.running.insert(cluster_id().to_lowercase(), 20);
    });
    let pools = ["a", "b", "c", "d", "e"].map(|name| azure.config(POOL, pool(name)));
    let tagged = azure.config(CLUSTER, with(cluster(), json!({"tags": {"a": "b"}})));
    let steps = pools.iter().map(|pool| azure.converge(POOL, None, pool));
    join_all(steps.chain([azure.converge(CLUSTER, Some(&object), &tagged)])).await;
    assert_eq!(server.store(|store| store.pools(&cluster_id()).len()), 6);
    assert_eq!(server.store(|store| store.conflicts), 1, "the foreign one is awaited by reading");
}

#[tokio::test]
async fn credentials_are_written_in_turn_on_one_identity_and_at_once_on_two() {
    let (server, azure) = keeping().await;
    server.store(|store| store.polls = 3);
    let names = (0..10).flat_map(|n| ["one", "two"].map(|identity| (identity, format!("fed{n}"))));
    let configs: Vec<_> =
        names.map(|(of, name)| azure.config(CREDENTIAL, credential(of, &name))).collect();
    join_all(configs.iter().map(|config| azure.converge(CREDENTIAL, None, config))).await;
    assert_eq!(server.store(|s| (s.documents.len(), s.conflicts, s.most_running)), (20, 0, 2));
}

fn grant(principal: &str) -> Json {
    json!({"scope": GROUP_ID, "role_definition_id": "/x/roleDefinitions/r", "principal_id": principal})
}

#[tokio::test]
async fn a_principal_made_in_this_run_is_sent_with_its_type_and_waited_for() {
    let (server, azure) = keeping().await;
    let live = json!({"location": "eastus", "properties": {"clientId": "c", "principalId": "New"}});
    server.expect([
        absent("GET /gpu"),
        on("PUT /gpu", 201, live.clone()),
        on("GET /gpu", 200, live),
    ]);
    succeeded(azure.create(IDENTITY, &azure.config(IDENTITY, regional("gpu")), None).await);

    server.expect((0..25).map(|_| refuse("PUT ", 400, "PrincipalNotFound")));
    succeeded(azure.create(ROLE, &azure.config(ROLE, grant("new")), None).await);
    assert_eq!(server.puts()[1].body["properties"]["principalType"], "ServicePrincipal");
}

#[tokio::test]
async fn any_other_principal_fails_within_a_minute_and_the_reason_is_shown_meanwhile() {
    let (server, azure) = keeping().await;
    server.expect((0..25).map(|_| refuse("PUT ", 400, "PrincipalNotFound")));
    let started = Instant::now();
    let problem = failed(azure.create(ROLE, &azure.config(ROLE, grant("typo")), None).await);
    assert!(started.elapsed() < Duration::from_secs(60));
    assert!(problem.detail.contains("PrincipalNotFound"));
    assert!(azure.statuses.lock().unwrap()[0].contains("PrincipalNotFound"));
}

#[tokio::test]
async fn throttling_holds_back_other_requests_and_outlasts_the_usual_retries() {
    let (server, azure) = keeping().await;
    let object = azure
        .converge(GROUP, None, &azure.config(GROUP, json!({"name": "rg", "location": "x"})))
        .await;
    let throttled = |seconds| {
        refuse("GET /rg", 429, "SubscriptionRequestsThrottled").header("retry-after", seconds)
    };
    server.expect([throttled("100")]);
    let started = Instant::now();
    let bystander = async {
        tokio::time::sleep(Duration::from_secs(50)).await;
        azure.refreshed(GROUP, &object).await;
        started.elapsed()
    };
    assert!(tokio::join!(azure.refreshed(GROUP, &object), bystander).1 >= Duration::from_secs(100));

    let started = Instant::now();
    join_all((0..101).map(|_| azure.refreshed(GROUP, &object))).await;
    assert!(started.elapsed() >= Duration::from_secs(4), "25 reads a second");

    server.expect((0..12).map(|_| throttled("1")));
    azure.refreshed(GROUP, &object).await;
    server.finish();
}

#[tokio::test]
async fn reads_keep_within_the_limit_without_being_told_to() {
    let (_server, azure) = keeping().await;
    let config = azure.config(GROUP, json!({"name": "rg", "location": "x"}));
    let (object, started) = (azure.converge(GROUP, None, &config).await, Instant::now());
    for _ in 0..500 {
        azure.refreshed(GROUP, &object).await;
    }
    assert!(started.elapsed() >= Duration::from_secs(10), "250 at once, and then 25 a second");
}

#[tokio::test]
async fn a_subnet_that_was_in_use_a_moment_ago_is_deleted_once_azure_agrees() {
    let (server, azure) = keeping().await;
    let subnet = stored(&id_of("Network/virtualNetworks/net/subnets/a"));
    let in_use = |times| (0..times).map(|_| refuse("DELETE /a", 400, "InUseSubnetCannotBeDeleted"));
    server.expect(in_use(5));
    assert!(matches!(azure.delete("azurerm_subnet", &subnet).await, Applied::Deleted));
    server.finish();
    server.expect(in_use(100));
    assert!(failed(azure.delete("azurerm_subnet", &subnet).await).detail.contains("InUseSubnet"));
}

#[tokio::test]
async fn a_feature_is_registered_before_its_namespace_and_neither_is_undone() {
    let ty = "azurerm_resource_provider_registration";
    let (server, azure) = keeping().await;
    let feature = |state| json!({"properties": {"state": state}});
    let namespace = |state| json!({"registrationState": state});
    let config = json!({"name": "Microsoft.X", "feature": {"name": "New", "registered": true}});
    let config = azure.config(ty, config);
    server.expect([
        on("GET /Microsoft.X/features/New", 200, feature("NotRegistered")),
        on("POST /New/register", 200, feature("Registering")),
        on("GET /New", 200, feature("Registered")),
        on("POST /Microsoft.X/register", 200, namespace("Registering")),
        on("GET /Microsoft.X", 200, namespace("Registered")),
        on("GET /Microsoft.X", 200, namespace("Registered")),
        on("GET /New", 200, feature("Registered")),
    ]);
    let object = succeeded(azure.create(ty, &config, None).await);
    azure.assert_unchanged(ty, &object, &config).await;
    server.finish();
    assert!(matches!(azure.delete(ty, &object).await, Applied::Deleted));
    assert!(server.finish().is_empty());

    server.expect([
        on("GET /New", 200, feature("NotRegistered")),
        on("POST /New/register", 200, feature("Pending")),
    ]);
    assert!(failed(azure.create(ty, &config, None).await).summary.contains("approval"));
}

#[tokio::test]
async fn a_name_that_is_taken_while_we_wait_is_not_taken_over() {
    let (server, azure) = keeping().await;
    let config = azure.config(POOL, pool("gpu"));
    let taken = || refuse("PUT /gpu", 412, "PreconditionFailed");
    server.expect([refuse("PUT /gpu", 409, "AnotherOperationInProgress"), taken()]);
    assert_eq!(failed(azure.create(POOL, &config, None).await).summary, "resource already exists");
    assert!(server.puts().iter().all(|put| put.headers["if-none-match"] == "*"));
    assert_eq!(azure.checkpoints.lock().unwrap().last(), Some(&Json::Null));

    // After a try whose fate is unknown, the resource that is in the way may be our own.
    server.expect([refuse("PUT /gpu", 504, "GatewayTimeout"), taken()]);
    succeeded(azure.create(POOL, &config, None).await);
    assert!(!server.puts()[2].headers.contains_key("if-none-match"));
}

#[tokio::test]
async fn an_operation_is_followed_through_an_outage() {
    let (server, azure) = keeping().await;
    server.store(|store| store.polls = 2);
    let poll = format!("GET /operations{}", cluster_id().to_lowercase());
    server.expect((0..40).map(|_| refuse(&poll, 503, "ServiceUnavailable")));
    succeeded(azure.create(POOL, &azure.config(POOL, pool("gpu")), None).await);
    assert_eq!(server.puts().len(), 1);
    assert!(azure.statuses.lock().unwrap().iter().any(|it| it.contains("ServiceUnavailable")));
}
