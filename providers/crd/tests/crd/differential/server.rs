//! The real API server, as far as these tests use it.

use std::time::{Duration, Instant};

use hullform_model::Json;
use hullform_sandbox::BareApiServer;
use reqwest::{Certificate, Client};
use tempfile::TempDir;

pub(super) struct Server {
    client: Client,
    server: BareApiServer,
    _dir: TempDir,
}

/// The object, or the server's reason for refusing it.
pub(super) type Answer = Result<Json, Json>;

impl Server {
    pub(super) async fn start() -> Self {
        let dir = TempDir::new().unwrap();
        let server = BareApiServer::start(dir.path()).await.unwrap();
        let authority = Certificate::from_pem(server.ca_pem().as_bytes()).unwrap();
        let client = Client::builder().no_proxy().tls_certs_only([authority]).build().unwrap();
        Self { client, server, _dir: dir }
    }

    pub(super) async fn install(&self, crd: &Json) {
        let name = crd["metadata"]["name"].as_str().unwrap();
        let path = format!("apiextensions.k8s.io/v1/customresourcedefinitions/{name}");
        let stored = self.send(&path, crd, "fieldManager=test").await.unwrap();
        let definitions = [crd, &stored].map(|crd| hullform_crd::Definition::parse(crd).unwrap());
        assert_eq!(definitions[0].changes_from(&definitions[1]), None, "{name} as it is stored");
    }

    pub(super) async fn apply(&self, crd: &Json, object: &Json, manager: &str) -> Answer {
        self.send(&path(crd, object), object, &format!("fieldManager={manager}")).await
    }

    pub(super) async fn dry_run(&self, crd: &Json, object: &Json) -> Answer {
        self.send(&path(crd, object), object, "fieldManager=hullform&dryRun=All").await
    }

    /// A definition takes effect a moment after it is stored.
    pub(super) async fn wait_until(
        &self,
        crd: &Json,
        probe: &Json,
        ready: impl Fn(&Answer) -> bool,
    ) {
        let started = Instant::now();
        loop {
            let answer = self.dry_run(crd, probe).await;
            if ready(&answer) {
                return;
            }
            assert!(started.elapsed() < Duration::from_secs(120), "{answer:?}");
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    async fn send(&self, path: &str, object: &Json, options: &str) -> Answer {
        let url = self.server.url();
        let url = format!("{url}/apis/{path}?{options}&force=true&fieldValidation=Strict");
        let request = self.client.patch(url).bearer_auth(self.server.token());
        let request = request.header("content-type", "application/apply-patch+yaml");
        let response = request.body(object.to_string()).send().await.unwrap();
        let accepted = response.status().is_success();
        let text = response.text().await.unwrap();
        let body = serde_json::from_str(&text).unwrap_or(Json::String(text));
        if accepted { Ok(body) } else { Err(body) }
    }
}

fn path(crd: &Json, object: &Json) -> String {
    let text = |json: &Json| json.as_str().unwrap().to_owned();
    let namespace = if crd["spec"]["scope"] == "Namespaced" { "/namespaces/default" } else { "" };
    let (version, plural) = (text(&object["apiVersion"]), text(&crd["spec"]["names"]["plural"]));
    format!("{version}{namespace}/{plural}/{}", text(&object["metadata"]["name"]))
}
