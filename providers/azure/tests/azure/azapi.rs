//! Types that have no schema.

use hullform_model::provider::{Applied, Provider};
use hullform_model::{Json, Path, Value};
use serde_json::json;

use crate::harness::*;

const RESOURCE: &str = "azapi_resource";
const UPDATE: &str = "azapi_update_resource";
const TYPE: &str = "Microsoft.App/jobs@2025-01-01";

fn job(properties: Json) -> Json {
    json!({
        "type": TYPE, "name": "job", "parent_id": GROUP_ID, "location": "East US",
        "body": {"properties": properties},
    })
}

fn containers() -> Json {
    json!({"containers": [{"name": "a", "args": ["-x", "-y"]}, {"name": "b"}]})
}

#[tokio::test]
async fn named_items_may_be_shuffled_but_arguments_may_not() {
    let (server, azure) = keeping().await;
    let object = azure.converge(RESOURCE, None, &azure.config(RESOURCE, job(containers()))).await;
    assert!(server.puts()[0].uri.ends_with("/Microsoft.App/jobs/job?api-version=2025-01-01"));
    let reverse = |pointer: &str| {
        server.store(|store| {
            let live = store.get(&id_of("App/jobs/job"));
            live["properties"]["added"] = json!(1);
            live.pointer_mut(pointer).unwrap().as_array_mut().unwrap().reverse();
        });
    };
    reverse("/properties/containers");
    assert_eq!(azure.refreshed(RESOURCE, &object).await.value, object.value);
    reverse("/properties/containers/1/args");
    assert_ne!(azure.refreshed(RESOURCE, &object).await.value, object.value);
}

#[tokio::test]
async fn an_update_drops_what_we_wrote_and_keeps_what_others_did() {
    let (server, azure) = keeping().await;
    let config = |properties| azure.config(RESOURCE, job(properties));
    let object = azure.converge(RESOURCE, None, &config(json!({"old": 1, "kept": 1}))).await;
    server.store(|store| store.get(&id_of("App/jobs/job"))["properties"]["theirs"] = json!(1));
    let object = azure.converge(RESOURCE, Some(&object), &config(json!({"kept": 2}))).await;
    assert_eq!(server.puts()[1].body["properties"], json!({"kept": 2, "theirs": 1}));
    assert_eq!(object.value.get("output").get("properties").to_json(), json!({"theirs": 1}));

    let causes = async |kind: &str| {
        let retyped = config(json!({"kept": 2})).with("type", kind);
        azure.plan(RESOURCE, Some(&object), &retyped).await.unwrap().replace.len()
    };
    assert_eq!(causes("Microsoft.App/jobs@2026-01-01").await, 0);
    assert_eq!(causes("Microsoft.App/other@2025-01-01").await, 1);
}

#[tokio::test]
async fn a_name_in_use_prints_an_id_that_imports_with_no_diff() {
    let (server, azure) = keeping().await;
    let live = json!({"location": "eastus", "properties": with(containers(), json!({"more": 1}))});
    server.store(|store| store.put(&id_of("App/jobs/job"), live));
    let config = azure.config(RESOURCE, job(containers()));
    let hint = failed(azure.create(RESOURCE, &config, None).await).hint.clone().unwrap();
    let imported = azure.session.import(RESOURCE, hint.split('"').nth(1).unwrap()).await.unwrap();
    let planned = azure.plan(RESOURCE, Some(&imported), &config).await.unwrap();
    assert_eq!(planned.value, imported.value);

    let changed = azure.config(RESOURCE, job(json!({"new": 1})));
    azure.converge(RESOURCE, Some(&imported), &changed).await;
    assert_eq!(server.puts()[0].body["properties"]["more"], 1);
}

#[tokio::test]
async fn an_update_resource_owns_only_what_it_writes() {
    let (server, azure) = keeping().await;
    let id = id_of("App/jobs/job");
    server.store(|store| store.put(&id, json!({"properties": containers()})));
    let body = json!({"properties": {"containers": [{"name": "b", "image": "new"}]}});
    let config = azure.config(UPDATE, json!({"type": TYPE, "resource_id": id, "body": body}));
    let object = azure.converge(UPDATE, None, &config).await;
    assert_eq!(object.identity, None);
    assert_eq!(azure.session.delete_locks(UPDATE, &object), [id.to_lowercase()]);
    assert!(matches!(azure.delete(UPDATE, &object).await, Applied::Deleted));

    let mut expected = containers();
    expected["containers"][1]["image"] = json!("new");
    assert_eq!(server.store(|store| store.get(&id)["properties"].clone()), expected);
}

#[tokio::test]
async fn exports_are_paths_or_queries() {
    let (server, azure) = keeping().await;
    server.store(|store| store.put(&id_of("App/jobs/job"), json!({"properties": containers()})));
    let look_up = async |more: Json| {
        let address = json!({"type": TYPE, "name": "job", "parent_id": GROUP_ID});
        azure.look_up(RESOURCE, with(address, more)).await
    };
    let output = async |exports: Json| {
        look_up(json!({"response_export_values": exports})).await.unwrap().get("output").to_json()
    };
    assert_eq!(output(json!(["name"])).await, json!({"name": "job"}));
    assert_eq!(
        output(json!({"all": "properties.containers[].name"})).await,
        json!({"all": ["a", "b"]})
    );
    assert_eq!(look_up(json!({"name": "none"})).await.unwrap_err().summary, "resource not found");
    let missing = look_up(json!({"name": "none", "ignore_not_found": true})).await.unwrap();
    assert_eq!(missing.get("exists").as_bool(), Some(false));
}

#[tokio::test]
async fn a_secret_that_azure_repeats_in_the_output_stays_secret() {
    let (_server, azure) = keeping().await;
    let config = with(job(json!({"key": "hunter2"})), json!({"response_export_values": ["*"]}));
    let place = |root| Path::attribute(root).key("properties").key("key");
    let config = azure.config(RESOURCE, config).update_at(&place("body").0, Value::sensitive);
    let object = azure.converge(RESOURCE, None, &config).await;
    assert!(object.value.at(&place("output")).is_sensitive());
}

#[tokio::test]
async fn mistakes_are_found_at_plan_time() {
    let azure = Harness::new(host(&[]), None, json!({}));
    for (change, summary) in [
        (
            json!({"type": "Microsoft.Network/virtualNetworks/subnets@1"}),
            "the ID does not fit the type",
        ),
        (json!({"type": "Microsoft.App/jobs"}), "invalid value"),
        (json!({"body": "{}"}), "invalid combination of arguments"),
        (json!({"body": {"location": "x"}}), "invalid combination of arguments"),
        (json!({"response_export_values": {"a": "b["}}), "invalid JMESPath query"),
    ] {
        let config = azure.config(RESOURCE, with(job(json!({})), change));
        assert_eq!(azure.plan(RESOURCE, None, &config).await.unwrap_err()[0].summary, summary);
    }
}

#[tokio::test]
async fn azapi_signs_in_as_azurerm_unless_it_has_settings_of_its_own() {
    let harness = Harness::new(host(&[]), None, json!({}));
    let azapi = harness.azure.azapi();
    assert_eq!(azapi.borrows(&[]), ["azurerm"]);
    assert!(azapi.borrows(&["subscription_id"]).is_empty());
    let types: Vec<_> = azapi.schema().resources.keys().collect();
    assert_eq!(types, [RESOURCE, UPDATE]);
}
