//! Credentials and endpoints.

use std::sync::Arc;

use hullform_azure::Pinned;
use hullform_model::host::{AllowList, Host};
use hullform_model::{Diagnostic, Json, Value};
use serde_json::json;

use crate::harness::*;
use crate::server::{SECRET, Server, absent, on, refuse};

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
async fn a_refusal_does_not_repeat_the_secret_or_the_token() {
    let (server, azure) = connected().await;
    let group = || azure.look_up(GROUP, json!({"name": "rg"}));
    server.expect([absent("GET /rg")]);
    group().await.unwrap_err();
    let sent = server.finish()[0].headers["authorization"].to_str().unwrap().to_owned();
    server.expect([on("GET /rg", 403, json!({"error": {"code": "Blocked", "message": sent}}))]);
    let problem = group().await.unwrap_err();
    assert!(problem.detail.contains("Bearer (sensitive)"), "{problem}");

    // The server's refusal has these words in it.
    let pinned = Pinned { client_secret: "Trace ID".into(), ..pinned(&server) };
    let azure = Harness::new(host(&[&server]), Some(pinned), json!({}));
    let problem = azure.session.ready().await.unwrap_err();
    assert_eq!(problem.detail, "AADSTS7000215: Wrong. (sensitive): 1");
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

/// A provider that finds the server through its metadata, as one with no pinned settings must.
fn described(server: &Server, variables: &[(&str, &str)], config: Json) -> Harness {
    let mut host = host(&[server]);
    let common =
        [("ARM_SUBSCRIPTION_ID", "sub"), ("ARM_TENANT_ID", "tenant"), ("ARM_CLIENT_ID", "app")];
    host.env = common
        .iter()
        .chain(variables)
        .map(|(name, value)| (name.to_string(), value.to_string()))
        .collect();
    let metadata =
        json!({"resourceManager": server.url, "authentication": {"loginEndpoint": server.url}});
    server.expect([on("GET /metadata/endpoints", 200, metadata)]);
    let cloud = json!({"metadata_host": server.url.strip_prefix("https://"), "use_cli": false});
    Harness::new(host, None, with(cloud, config))
}

#[tokio::test]
async fn a_two_hour_apply_gets_a_new_assertion_for_each_token() {
    let (server, _) = keeping().await;
    let url = format!("{}/oidc?job=1", server.url);
    let github = [
        ("ACTIONS_ID_TOKEN_REQUEST_URL", url.as_str()),
        ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "job-token"),
    ];
    let azure = described(&server, &github, json!({"use_oidc": true}));
    // Polls come up to ten seconds apart, and the server refuses tokens and assertions that are stale.
    server.store(|store| store.polls = 800);
    let config = json!({"name": "rg", "location": "eastus", "timeouts": {"create": "5h"}});
    let started = tokio::time::Instant::now();
    succeeded(azure.create(GROUP, &azure.config(GROUP, config), None).await);
    assert!(started.elapsed().as_secs() > 2 * 3600);

    let asked: Vec<_> =
        server.finish().into_iter().filter(|seen| seen.uri.starts_with("/oidc")).collect();
    assert!(asked.len() >= 3 && asked.len() == server.sign_ins());
    assert_eq!(asked[0].uri, "/oidc?job=1&audience=api%3A%2F%2FAzureADTokenExchange");
    assert_eq!(asked[0].headers["authorization"], "Bearer job-token");
}

#[tokio::test]
async fn azure_pipelines_is_asked_for_its_service_connections_token() {
    let server = Server::start().await;
    let url = format!("{}/oidc", server.url);
    let variables = [
        ("ARM_USE_OIDC", "true"),
        ("SYSTEM_OIDCREQUESTURI", url.as_str()),
        ("SYSTEM_ACCESSTOKEN", "job-token"),
        ("ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID", "connection"),
    ];
    described(&server, &variables, json!({})).session.ready().await.unwrap();
    let asked = server.finish().pop().unwrap();
    assert_eq!(
        format!("{} {}", asked.method, asked.uri),
        "POST /oidc?api-version=7.1&serviceConnectionId=connection"
    );

    let azure = described(&server, &variables, json!({}));
    server.expect([on("POST /oidc", 401, Json::Null)]);
    let problem = azure.session.ready().await.unwrap_err();
    assert!(
        problem.detail.starts_with("Azure Pipelines gave no OIDC token")
            && problem.detail.contains("401")
    );
}

#[tokio::test]
async fn a_pipelines_variables_and_a_managed_identity_are_used_only_when_asked_for() {
    let server = Server::start().await;
    let url = format!("{}/identity", server.url);
    let variables = [
        ("ARM_MSI_ENDPOINT", url.as_str()),
        ("ACTIONS_ID_TOKEN_REQUEST_URL", url.as_str()),
        ("ACTIONS_ID_TOKEN_REQUEST_TOKEN", "job-token"),
    ];
    let problem = described(&server, &variables, json!({})).session.ready().await.unwrap_err();
    assert_eq!(problem.summary, "no Azure credential");

    // The allow-list, too, keeps this from any address but the server's.
    let azure = described(&server, &variables, json!({"use_msi": true}));
    let token = json!({"access_token": "from-vm", "expires_on": "99999999999", "token_type": "Bearer", "resource": ""});
    server.expect([on("GET /identity", 200, token), absent("GET /rg")]);
    azure.session.read(GROUP, &stored(GROUP_ID)).await.unwrap();
    let seen = server.finish();
    assert!(seen[2].uri.contains("client_id=app") && seen[2].headers["metadata"] == "true");
    assert_eq!(seen[3].headers["authorization"], "Bearer from-vm");
}

#[cfg(unix)]
#[tokio::test]
async fn the_azure_cli_is_run_once_and_its_complaint_is_shown() {
    use std::os::unix::fs::PermissionsExt;

    let (server, folder) = (Server::start().await, tempfile::tempdir().unwrap());
    let script = r#"#!/bin/sh
[ -n "$LOG" ] || { echo "Please run 'az login'." >&2; exit 1; }
echo "$@" >> "$LOG"
echo '{"accessToken": "from-az", "tokenType": "Bearer", "expires_on": 99999999999}'
"#;
    let (az, log) = (folder.path().join("az"), folder.path().join("log"));
    std::fs::write(&az, script).unwrap();
    std::fs::set_permissions(&az, std::fs::Permissions::from_mode(0o755)).unwrap();
    let variables = [("PATH", folder.path().to_str().unwrap()), ("LOG", log.to_str().unwrap())];

    let azure = described(&server, &variables, json!({"use_cli": true}));
    server.expect([absent("GET /rg"), absent("GET /rg")]);
    for _ in 0..2 {
        azure.session.read(GROUP, &stored(GROUP_ID)).await.unwrap();
    }
    assert_eq!(server.finish()[2].headers["authorization"], "Bearer from-az");
    assert_eq!(std::fs::read_to_string(&log).unwrap().matches("get-access-token").count(), 1);

    let signed_out = described(&server, &variables[..1], json!({"use_cli": true}));
    assert!(
        signed_out.session.ready().await.unwrap_err().detail.contains("Please run 'az login'.")
    );
}

#[tokio::test]
async fn a_sovereign_cloud_has_its_own_sign_in() {
    /// Refuses every address, by name.
    struct Nowhere;
    impl AllowList for Nowhere {
        fn check(&self, url: &url::Url) -> Result<(), Diagnostic> {
            Err(Diagnostic::error(url.host_str().unwrap()))
        }
    }
    for (environment, login) in
        [("usgovernment", "login.microsoftonline.us"), ("china", "login.chinacloudapi.cn")]
    {
        let host = Host { allow_list: Some(Arc::new(Nowhere)), ..Host::default() };
        let config = json!({"environment": environment, "subscription_id": "s", "tenant_id": "t", "client_id": "c", "client_secret": "x"});
        assert_eq!(
            Harness::new(host, None, config).session.ready().await.unwrap_err().summary,
            login
        );
    }
}

#[tokio::test]
async fn a_token_that_azure_calls_expired_is_renewed() {
    let (server, azure) = keeping().await;
    server.expect([refuse("GET /rg", 401, "ExpiredAuthenticationToken")]);
    assert_eq!(azure.session.read(GROUP, &stored(GROUP_ID)).await, Ok(None));
    assert_eq!(server.sign_ins(), 2);
}

#[tokio::test]
async fn a_certificate_is_refused_rather_than_passed_over_for_the_cli() {
    let mut host = host(&[]);
    host.env.insert("ARM_CLIENT_CERTIFICATE_PATH".into(), "app.pfx".into());
    let azure = Harness::new(host, None, json!({"subscription_id": "s"}));
    assert_eq!(azure.session.ready().await.unwrap_err().summary, "unsupported Azure credential");
}

#[tokio::test]
async fn a_token_that_cannot_be_renewed_serves_until_it_ends() {
    let (server, _) = keeping().await;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, SECRET).unwrap();
    let azure = described(&server, &[], json!({"oidc_token_file_path": file.path()}));
    azure.session.ready().await.unwrap();
    std::fs::write(&file, "revoked").unwrap();
    tokio::time::sleep(std::time::Duration::from_secs(57 * 60)).await;
    azure.session.ready().await.unwrap();
    assert_eq!(server.sign_ins(), 2);
    tokio::time::sleep(std::time::Duration::from_secs(4 * 60)).await;
    assert_eq!(azure.session.ready().await.unwrap_err().summary, "cannot sign in to Azure");
}
