use reqwest::Method;
use serde_json::json;

use super::support::{Azure, GROUP, cluster, cluster_body, eventually, identity};
use crate::json::Json;
use crate::{Conditions, Error};

#[tokio::test]
async fn a_refused_request_has_no_effect_and_a_dropped_reply_hides_one() {
    let azure = Azure::start().await;
    let body = json!({"location": "eastus"});
    let count = async || azure.sandbox.inventory().await.unwrap().resources.len();

    azure.set(Conditions { throttled: 100, ..Conditions::default() }).await;
    let throttled = azure.put(&identity(), body.clone()).await;
    assert_eq!((throttled.status, throttled.header("retry-after")), (429, Some("1")));
    azure.set(Conditions { server_errors: 100, ..Conditions::default() }).await;
    assert!(azure.put(&identity(), body.clone()).await.status >= 500);
    assert_eq!(count().await, 1);

    azure.set(Conditions { dropped_replies: 100, ..Conditions::default() }).await;
    assert!(azure.request(Method::PUT, &identity()).json(&body).send().await.is_err());
    assert_eq!(count().await, 2);
}

#[tokio::test]
async fn a_seed_repeats_its_failures() {
    let azure = Azure::start().await;
    let run = async |seed| {
        azure
            .set(Conditions { seed, throttled: 20, server_errors: 20, ..Conditions::default() })
            .await;
        let mut statuses = Vec::new();
        for _ in 0..50 {
            statuses.push(azure.get(GROUP).await.status);
        }
        statuses
    };
    let first = run(1).await;
    let failures = first.iter().filter(|status| **status != 200).count() as u64;
    let inventory = azure.sandbox.inventory().await.unwrap();
    assert_eq!((inventory.requests, inventory.disturbed), (50, failures));
    assert!((10..=30).contains(&failures));
    assert_eq!(run(1).await, first);
    assert_ne!(run(2).await, first);
}

#[tokio::test]
async fn a_failed_operation_leaves_a_resource_that_the_next_write_mends() {
    let azure = Azure::start().await;
    let hollow = Conditions { hollow_clusters: true, ..Conditions::default() };
    azure.set(Conditions { failed_operations: 100, ..hollow.clone() }).await;
    let begun = azure.put(&cluster(), cluster_body()).await;
    let poll = begun.header("azure-asyncoperation").unwrap();
    eventually("it fails", async || azure.get(poll).await.body["status"] == "Failed").await;
    let phase =
        async || azure.get(&cluster()).await.body["properties"]["provisioningState"].clone();
    assert_eq!(phase().await.text(), "Failed");

    azure.set(hollow).await;
    azure.make(&cluster(), cluster_body()).await;
    assert_eq!(phase().await.text(), "Succeeded");
    assert_eq!(azure.server_count(), 0);
}

#[tokio::test]
async fn impossible_conditions_and_strangers_are_refused() {
    let azure = Azure::start().await;
    for conditions in [
        Conditions { throttled: 200, server_errors: 200, ..Conditions::default() },
        Conditions { failed_operations: 101, ..Conditions::default() },
        Conditions { quota: [("coers".to_owned(), 1)].into(), ..Conditions::default() },
    ] {
        let refused = azure.sandbox.set_conditions(&conditions).await;
        assert!(matches!(refused, Err(Error::Refused(_))), "{conditions:?}");
    }
    assert_eq!(azure.get("/sandbox").await.status, 401);
}
