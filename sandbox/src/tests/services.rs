use reqwest::Method;
use serde_json::json;

use super::support::{Azure, GROUP, SUBSCRIPTION, send};
use crate::json::Json;

#[tokio::test]
async fn an_unlisted_type_is_stored_as_sent_and_found_by_filters() {
    let azure = Azure::start().await;
    azure.create_identity().await;
    let id = format!("{GROUP}/providers/Microsoft.Storage/storageAccounts/models");
    let child = format!("{id}/blobServices/default");
    assert_eq!(azure.put(&child, json!({})).await.error(), (404, "ResourceNotFound"));
    let body = json!({"location": "East US", "tags": {"a": "1"}, "properties": {"note": ""}});
    let created = azure.put(&id, body).await.body;
    assert_eq!(created["type"], "Microsoft.Storage/storageAccounts");
    assert_eq!(created["properties"], json!({"note": "", "provisioningState": "Succeeded"}));
    assert_eq!(azure.put(&child, json!({})).await.status, 201);
    let patch = json!({"tags": {"b": "2"}, "kind": "StorageV2"});
    let patched = send(azure.request(Method::PATCH, &id).json(&patch)).await.body;
    assert_eq!((&patched["tags"], &patched["kind"]), (&patch["tags"], &patch["kind"]));

    let list =
        async |filter| azure.get(&format!("{SUBSCRIPTION}/resources?$filter={filter}")).await;
    for (filter, count) in [
        ("resourceGroup eq 'RG'", 2),
        ("resourceGroup eq 'rg' and resourceType eq 'microsoft.storage/storageaccounts'", 1),
        ("tagName eq 'a'", 0),
    ] {
        assert_eq!(list(filter).await.body["value"].items().len(), count, "{filter}");
    }
    assert_eq!(list("colour eq 'red'").await.error(), (400, "InvalidFilterInQueryString"));
    assert_eq!(azure.delete(&id).await.status, 200);
    assert_eq!(azure.get(&child).await.status, 404);
}

#[tokio::test]
async fn a_provider_must_be_registered_before_use() {
    let azure = Azure::start().await;
    let id = format!("{GROUP}/providers/Microsoft.Monitor/accounts/metrics");
    let put = async || azure.put(&id, json!({"location": "eastus"})).await;
    assert_eq!(put().await.error(), (409, "MissingSubscriptionRegistration"));
    let register = format!("{SUBSCRIPTION}/providers/microsoft.monitor/register");
    assert_eq!(azure.post(&register, json!({})).await.body["registrationState"], "Registering");
    assert_eq!(put().await.status, 201);
}

#[tokio::test]
async fn a_tokens_password_is_shown_only_once() {
    let azure = Azure::start().await;
    let id = format!("{GROUP}/providers/Microsoft.ContainerRegistry/registries/images");
    let (map, token) = (format!("{id}/scopeMaps/pull"), format!("{id}/tokens/robot"));
    azure.make(&id, json!({"location": "eastus", "sku": {"name": "Basic"}})).await;
    let body = json!({"properties": {"scopeMapId": map}});
    assert_eq!(azure.put(&token, body.clone()).await.error(), (400, "InvalidScopeMapId"));
    azure.make(&map, json!({"properties": {"actions": ["repositories/a/content/read"]}})).await;
    azure.make(&token, body).await;
    assert_eq!(azure.delete(&map).await.error(), (400, "ScopeMapInUse"));

    let request = json!({"tokenId": token, "name": "password2"});
    let generated = azure.post(&format!("{id}/generateCredentials"), request).await.body;
    assert!(generated["passwords"][0]["value"].is_string());
    let stored = &azure.get(&token).await.body["properties"]["credentials"]["passwords"];
    assert_eq!((stored.items().len(), stored[0]["name"].text()), (1, "password2"));
    assert!(stored[0]["value"].is_null());
}
