//! Changes that take a new pool.

use hullform_model::provider::{Applied, Object, Operation, Planned};
use hullform_model::{Json, Value};
use serde_json::json;

use crate::harness::*;
use crate::server::{Server, on};

const PHASES: [&str; 4] = ["add-pool", "remove-old-pool", "rebuild-pool", "remove-temporary-pool"];

fn with_pool(azure: &Harness, changes: Json) -> Value {
    let mut config = cluster();
    config["default_node_pool"] = with(config["default_node_pool"].take(), changes);
    azure.config(CLUSTER, config)
}

async fn running() -> (Server, Harness, Object) {
    let (server, azure) = keeping().await;
    let object = azure.converge(CLUSTER, None, &with_pool(&azure, json!({}))).await;
    server.finish();
    (server, azure, object)
}

fn pools(server: &Server) -> Vec<String> {
    let pools = server.store(|store| store.pools(&cluster_id()));
    let text = |json: &Json| json.as_str().unwrap().to_owned();
    pools
        .iter()
        .map(|pool| text(&pool["name"]) + " " + &text(&pool["properties"]["vmSize"]))
        .collect()
}

fn phases(planned: &Planned) -> Vec<&str> {
    planned.phases.iter().map(|phase| phase.name.as_str()).collect()
}

#[tokio::test]
async fn resizing_the_default_pool_rotates_it_and_keeps_the_cluster() {
    let (server, azure, object) = running().await;
    server.store(|store| {
        let live = &mut store.get(&format!("{}/agentPools/system", cluster_id()))["properties"];
        (live["messageOfTheDay"], live["osDiskType"]) = (json!("theirs"), json!("Ephemeral"));
    });
    let resized = with_pool(&azure, json!({"vm_size": "Large"}));
    let planned = azure.plan(CLUSTER, Some(&object), &resized).await.unwrap();
    assert!(planned.replace.is_empty());
    assert_eq!(phases(&planned), PHASES);

    azure.converge(CLUSTER, Some(&object), &resized).await;
    assert_eq!(
        server.writes(),
        ["PUT systemtmp", "DELETE system", "PUT system", "DELETE systemtmp"]
    );
    let live = &server.store(|store| store.pools(&cluster_id()))[0]["properties"];
    assert_eq!(
        [&live["vmSize"], &live["mode"], &live["messageOfTheDay"]],
        ["Large", "System", "theirs"]
    );
    assert!(live["osDiskType"].is_null(), "Azure picks the disk to suit the new size");
}

#[tokio::test]
async fn replacing_a_cluster_names_its_cause_and_its_loss() {
    let (_server, azure, object) = running().await;
    let private = with_pool(&azure, json!({})).with("private_cluster_enabled", true);
    let planned = azure.plan(CLUSTER, Some(&object), &private).await.unwrap();
    assert_eq!(planned.replace[0].reason, "private_cluster_enabled cannot be changed in place");
    assert!(planned.loss.is_some());
}

#[tokio::test]
async fn a_rotation_that_is_killed_in_any_phase_is_finished_by_the_next_run() {
    for (killed, phase) in PHASES.into_iter().enumerate() {
        let (server, azure, mut stored) = running().await;
        let config = &with_pool(&azure, json!({"vm_size": "Large"}));
        let planned = &azure.plan(CLUSTER, Some(&stored), config).await.unwrap();
        for name in &PHASES[..=killed] {
            azure.checkpoints.lock().unwrap().clear();
            let operation = Operation::Update { prior: &stored, config, planned };
            let result = succeeded(azure.apply(CLUSTER, operation, Some(name), None).await);
            // The last one's writes happen, but its result is never stored.
            stored = if *name == phase { stored } else { result };
        }
        let checkpoint = azure.checkpoints.lock().unwrap().pop();

        let stored = azure.refreshed(CLUSTER, &stored).await;
        let planned = azure.plan(CLUSTER, Some(&stored), config).await.unwrap();
        assert_eq!(phases(&planned), PHASES[killed..]);
        azure.resume(CLUSTER, Some(&stored), config, checkpoint.as_ref()).await;
        assert_eq!(pools(&server), ["system Large"], "{phase}");
        assert_eq!(server.puts().len(), 2, "no pool is built twice after {phase}");
    }
}

#[tokio::test]
async fn a_spare_that_fails_is_removed_when_the_change_is_taken_back() {
    let (server, azure, object) = running().await;
    let config = &with_pool(&azure, json!({"vm_size": "Scarce"}));
    let planned = &azure.plan(CLUSTER, Some(&object), config).await.unwrap();
    server.store(|store| store.polls = 1);
    let poll = format!("GET /operations{}", cluster_id().to_lowercase());
    server.expect([on(&poll, 200, json!({"status": "Failed"}))]);
    let operation = Operation::Update { prior: &object, config, planned };
    let applied = azure.apply(CLUSTER, operation, Some(PHASES[0]), None).await;
    let Applied::Partial(stored, _) = applied else { panic!("{applied:?}") };
    assert_eq!(pools(&server), ["system Small", "systemtmp Scarce"]);

    azure.converge(CLUSTER, Some(&stored), &with_pool(&azure, json!({}))).await;
    assert_eq!(pools(&server), ["system Small"]);
}

#[tokio::test]
async fn somebody_elses_pool_is_never_used_as_the_spare() {
    let (server, azure, object) = running().await;
    azure.converge(POOL, None, &azure.config(POOL, pool("theirs"))).await;
    let config =
        &with_pool(&azure, json!({"vm_size": "Large", "temporary_name_for_rotation": "theirs"}));
    let planned = &azure.plan(CLUSTER, Some(&object), config).await.unwrap();
    let operation = Operation::Update { prior: &object, config, planned };
    assert_eq!(
        failed(azure.apply(CLUSTER, operation, Some(PHASES[0]), None).await).summary,
        "name is in use"
    );
    assert_eq!(pools(&server), ["system Small", "theirs Small"]);
}

#[tokio::test]
async fn a_renamed_default_pool_needs_no_spare() {
    let (server, azure, object) = running().await;
    azure.converge(CLUSTER, Some(&object), &with_pool(&azure, json!({"name": "core"}))).await;
    assert_eq!(server.writes(), ["PUT core", "DELETE system"]);
}

#[tokio::test]
async fn a_default_pool_that_has_gone_is_made_again_and_no_other_is_taken_for_it() {
    let (server, azure, object) = running().await;
    azure
        .converge(POOL, None, &azure.config(POOL, with(pool("other"), json!({"mode": "System"}))))
        .await;
    server.store(|store| store.documents.retain(|id, _| !id.ends_with("/system")));
    let object = azure.refreshed(CLUSTER, &azure.refreshed(CLUSTER, &object).await).await;
    azure.converge(CLUSTER, Some(&object), &with_pool(&azure, json!({}))).await;
    assert_eq!(pools(&server), ["other Small", "system Small"]);
}

#[tokio::test]
async fn any_other_pool_is_replaced_unless_it_names_a_spare() {
    let (server, azure) = keeping().await;
    let object = azure.converge(POOL, None, &azure.config(POOL, pool("gpu"))).await;
    let resized = azure.config(POOL, pool("gpu")).with("vm_size", "Large");
    assert_eq!(azure.plan(POOL, Some(&object), &resized).await.unwrap().replace.len(), 1);

    server.finish();
    azure
        .converge(POOL, Some(&object), &resized.with("temporary_name_for_rotation", "spare"))
        .await;
    assert_eq!(server.writes(), ["PUT spare", "DELETE gpu", "PUT gpu", "DELETE spare"]);
}

#[tokio::test]
async fn the_old_pool_goes_only_while_its_spare_exists() {
    let (server, azure, object) = running().await;
    let config = &with_pool(&azure, json!({"vm_size": "Large"}));
    let planned = &azure.plan(CLUSTER, Some(&object), config).await.unwrap();
    let operation = Operation::Update { prior: &object, config, planned };
    let stored = succeeded(azure.apply(CLUSTER, operation, Some(PHASES[0]), None).await);
    server.store(|store| store.documents.retain(|id, _| !id.ends_with("/systemtmp")));
    server.finish();

    azure.converge(CLUSTER, Some(&azure.refreshed(CLUSTER, &stored).await), config).await;
    assert_eq!(server.writes()[..2], ["PUT systemtmp", "DELETE system"]);
}

#[tokio::test]
async fn a_failed_default_pool_is_drift_and_is_repaired() {
    let (server, azure, object) = running().await;
    let id = format!("{}/agentPools/system", cluster_id());
    server.store(|store| store.get(&id)["properties"]["provisioningState"] = json!("Failed"));
    let object = azure.refreshed(CLUSTER, &object).await;
    assert_eq!(object.findings.drift[0].summary.as_deref(), Some("Failed"));
    let config = with_pool(&azure, json!({}));
    assert!(azure.plan(CLUSTER, Some(&object), &config).await.unwrap().repair.is_some());
    azure.converge(CLUSTER, Some(&object), &config).await;
    assert_eq!(server.writes(), ["PUT system"]);
}

#[tokio::test]
async fn an_import_that_guessed_the_wrong_system_pool_says_how_to_name_the_right_one() {
    let (_server, azure, _) = running().await;
    let other = with(pool("aux"), json!({"mode": "System"}));
    azure.converge(POOL, None, &azure.config(POOL, other)).await;
    let config = with_pool(&azure, json!({}));
    let guessed = azure.session.import(CLUSTER, &cluster_id()).await.unwrap();
    let problems = azure.plan(CLUSTER, Some(&guessed), &config).await.unwrap_err();
    let id = problems[0].hint.as_deref().unwrap().rsplit(' ').next().unwrap();
    let named = azure.session.import(CLUSTER, id).await.unwrap();
    azure.assert_unchanged(CLUSTER, &named, &config).await;
}
