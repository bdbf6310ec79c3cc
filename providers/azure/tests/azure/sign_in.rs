//! Credentials and endpoints.

use hullform_azure::Pinned;
use hullform_model::Value;
use serde_json::json;

use crate::harness::*;
use crate::server::{SECRET, Server, on};

#[tokio::test]
async fn a_wrong_secret_is_tried_once_and_gives_entras_reason() {
    let server = Server::start().await;
    let pinned = Pinned { client_secret: "wrong-secret".into(), ..pinned(&server) };
    let azure = Harness::new(host(&[&server]), Some(pinned), json!({}));
    let problem = azure.session.ready().await.unwrap_err();
    assert_eq!(problem.to_string(), "cannot sign in to Azure: AADSTS7000215: Wrong. Trace ID: 1");
    assert_eq!(server.sign_ins(), 1);
}

#[tokio::test]
async fn what_is_missing_is_named() {
    for (config, summary) in [
        (json!({"use_cli": false}), "no Azure subscription"),
        (json!({"use_cli": false, "subscription_id": "s"}), "no Azure credential"),
        (json!({"client_secret": "x", "subscription_id": "s"}), "incomplete Azure credential"),
    ] {
        let azure = Harness::new(host(&[]), None, config);
        assert_eq!(azure.session.ready().await.unwrap_err().summary, summary);
    }
}

#[tokio::test]
async fn the_token_endpoint_must_be_on_the_allow_list() {
    let server = Server::start().await;
    let azure = Harness::new(host(&[]), Some(pinned(&server)), json!({}));
    assert_eq!(azure.session.ready().await.unwrap_err().summary, "not allowed");
}

#[tokio::test]
async fn a_token_file_signs_in_to_a_described_cloud() {
    let server = Server::start().await;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{SECRET}\n")).unwrap();
    let mut host = host(&[&server]);
    let variables = [
        ("ARM_SUBSCRIPTION_ID", "sub"),
        ("AZURE_TENANT_ID", "tenant"),
        ("ARM_CLIENT_ID", "overruled"),
        ("AZURE_FEDERATED_TOKEN_FILE", file.path().to_str().unwrap()),
    ];
    host.env = variables.map(|(name, value)| (name.into(), value.into())).into();
    let authentication = json!({"loginEndpoint": server.url});
    let metadata = json!({"resourceManager": server.url, "authentication": authentication});
    server.expect([on("GET /metadata/endpoints", 200, metadata)]);

    let metadata_host = server.url.strip_prefix("https://");
    let config = json!({"metadata_host": metadata_host, "client_id": "app", "use_cli": false});
    let azure = Harness::new(host, None, config);
    let caller = azure.session.read_data("azurerm_client_config", &Value::NULL).await.unwrap();
    let names = ["client_id", "object_id", "tenant_id", "subscription_id"];
    assert_eq!(names.map(|name| caller.value.get(name).to_json()), ["app", "me", "tenant", "sub"]);
}
