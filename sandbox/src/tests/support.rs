use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::header::HeaderMap;
use reqwest::{Client, Method, RequestBuilder};
use serde_json::{Value, json};
use sysinfo::ProcessesToUpdate;
use tempfile::TempDir;

use crate::folder::Folder;
use crate::json::Json;
use crate::{Charts, Conditions, Error, Sandbox, UpOptions, down, https, processes, serve, up};

pub(super) const SUBSCRIPTION: &str = "/subscriptions/5a4db0c5-0000-4000-8000-000000000001";
pub(super) const GROUP: &str =
    "/subscriptions/5a4db0c5-0000-4000-8000-000000000001/resourceGroups/rg";
pub(super) const CONTRIBUTOR: &str = "b24988ac-6180-42a0-ab88-20f7382dd24c";

const DAEMON_TEST: &str = "tests::support::serve_needs_a_prepared_folder";

/// Doubles as the daemon: `up` runs this executable with only this test selected, and appends
/// the folder.
#[tokio::test]
async fn serve_needs_a_prepared_folder() {
    if let Some(folder) = env::args_os().next_back().and_then(|it| Folder::find(it.as_ref())) {
        return serve(folder.path()).await.unwrap();
    }
    let empty = TempDir::new().unwrap();
    assert!(matches!(serve(empty.path()).await, Err(Error::NotRunning(_))));
}

pub(super) fn options(dir: &Path) -> UpOptions {
    let test = env::current_exe().unwrap().into();
    let daemon = vec![test, "--nocapture".into(), "--exact".into(), DAEMON_TEST.into()];
    UpOptions { dir: dir.to_owned(), allow: Vec::new(), charts: Charts::StandIn, daemon }
}

/// A place for a sandbox, which is taken down even if the test fails.
pub(super) struct Scratch(TempDir);

impl Scratch {
    pub(super) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub(super) fn file(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Has spaces, and is too long for a Unix socket's address.
    pub(super) fn sandbox(&self) -> PathBuf {
        self.file(&format!("{}folder", "deep ".repeat(24)))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let dir = self.sandbox();
        if thread::panicking() {
            eprintln!("{}", fs::read_to_string(dir.join("daemon.log")).unwrap_or_default());
        }
        let stop = move || tokio::runtime::Runtime::new().unwrap().block_on(down(&dir));
        thread::spawn(stop).join().unwrap().unwrap();
    }
}

/// A running sandbox, signed in as its owner, with the resource group [`GROUP`].
pub(super) struct Azure {
    pub(super) sandbox: Sandbox,
    pub(super) client: Client,
    pub(super) token: String,
    pub(super) scratch: Scratch,
}

#[derive(Debug)]
pub(super) struct Answer {
    pub(super) status: u16,
    pub(super) headers: HeaderMap,
    pub(super) body: Value,
}

impl Azure {
    pub(super) async fn start() -> Self {
        let scratch = Scratch::new();
        let sandbox = up(options(&scratch.sandbox()), &|_| {}).await.unwrap();
        let client = https::client(sandbox.ca_pem()).unwrap();
        let mut azure = Self { sandbox, client, token: String::new(), scratch };
        let secret = ("client_secret", azure.sandbox.client_secret());
        let signed_in = azure.sign_in(azure.sandbox.client_id(), secret).await;
        azure.token = signed_in.body["access_token"].text().to_owned();
        assert_eq!(azure.put(GROUP, json!({"location": "East US"})).await.status, 201);
        azure
    }

    pub(super) async fn sign_in(&self, client: &str, proof: (&str, &str)) -> Answer {
        let audience = self.sandbox.resource_manager().as_str().trim_end_matches('/');
        self.sign_in_to(audience, client, proof).await
    }

    pub(super) async fn sign_in_to(
        &self,
        audience: &str,
        client: &str,
        proof: (&str, &str),
    ) -> Answer {
        let (root, scope) = (self.sandbox.authority(), format!("{audience}/.default"));
        let form =
            [("grant_type", "client_credentials"), ("scope", &scope), ("client_id", client), proof];
        let url = format!("{root}{}/oauth2/v2.0/token", self.sandbox.tenant_id());
        send(self.client.post(url).form(&form)).await
    }

    /// `target` is a resource ID or a whole URL.
    pub(super) fn request(&self, method: Method, target: &str) -> RequestBuilder {
        let url = self.sandbox.resource_manager().join(target).unwrap();
        let versioned = url.as_str().contains("api-version");
        let request = self.client.request(method, url).bearer_auth(&self.token);
        if versioned { request } else { request.query(&[("api-version", "2025-10-01")]) }
    }

    pub(super) async fn get(&self, target: &str) -> Answer {
        send(self.request(Method::GET, target)).await
    }

    pub(super) async fn put(&self, id: &str, body: Value) -> Answer {
        send(self.request(Method::PUT, id).json(&body)).await
    }

    /// A PUT and its whole operation.
    pub(super) async fn make(&self, id: &str, body: Value) {
        self.complete(&self.put(id, body).await).await;
    }

    pub(super) async fn post(&self, action: &str, body: Value) -> Answer {
        send(self.request(Method::POST, action).json(&body)).await
    }

    pub(super) async fn set(&self, conditions: Conditions) {
        self.sandbox.set_conditions(&conditions).await.unwrap();
    }

    pub(super) async fn delete(&self, id: &str) -> Answer {
        send(self.request(Method::DELETE, id)).await
    }

    /// Waits for the operation that an answer began, and demands success.
    pub(super) async fn complete(&self, begun: &Answer) {
        assert!(begun.status < 300, "{begun:?}");
        if let Some(url) = begun.header("azure-asyncoperation") {
            eventually("the operation ends", async || {
                self.get(url).await.body["status"] != "InProgress"
            })
            .await;
            let ended = self.get(url).await.body;
            assert_eq!(ended["status"], "Succeeded", "{ended}");
        } else {
            let url = begun.header("location").unwrap();
            eventually("the operation ends", async || self.get(url).await.status == 200).await;
        }
    }

    /// Returns the identity's `properties`.
    pub(super) async fn create_identity(&self) -> Value {
        self.put(&identity(), json!({"location": "eastus"})).await.body["properties"].clone()
    }

    pub(super) async fn federate(&self, name: &str, issuer: &str, subject: &str) -> Answer {
        let audiences = ["api://AzureADTokenExchange"];
        let body =
            json!({"properties": {"issuer": issuer, "subject": subject, "audiences": audiences}});
        self.put(&format!("{}/federatedIdentityCredentials/{name}", identity()), body).await
    }

    pub(super) async fn kubeconfig(&self) -> String {
        let action = format!("{}/listClusterUserCredential", cluster());
        let answer = send(self.request(Method::POST, &action)).await;
        let encoded = answer.body["kubeconfigs"][0]["value"].text();
        String::from_utf8(BASE64_STANDARD.decode(encoded).unwrap()).unwrap()
    }

    pub(super) fn server_count(&self) -> usize {
        let folder = Folder::find(self.sandbox.dir()).unwrap();
        processes::servers(&processes::inspect(ProcessesToUpdate::All).unwrap(), &folder).count()
    }
}

impl Answer {
    pub(super) fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(|value| value.to_str().unwrap())
    }

    /// The status and the code of an error in the standard envelope.
    pub(super) fn error(&self) -> (u16, &str) {
        (self.status, self.body["error"]["code"].text())
    }

    /// The same for AKS, which has no envelope.
    pub(super) fn bare_error(&self) -> (u16, &str) {
        (self.status, self.body["code"].text())
    }
}

pub(super) async fn send(request: RequestBuilder) -> Answer {
    let reply = request.timeout(Duration::from_secs(120)).send().await.unwrap();
    let (status, headers) = (reply.status().as_u16(), reply.headers().clone());
    Answer { status, headers, body: reply.json().await.unwrap_or_default() }
}

/// The limit only turns a hang into a failure.
pub(super) async fn eventually(what: &str, holds: impl AsyncFn() -> bool) {
    let started = Instant::now();
    while !holds().await {
        assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        tokio::time::sleep(Duration::from_millis(150)).await;
    }
}

pub(super) fn identity() -> String {
    format!("{GROUP}/providers/Microsoft.ManagedIdentity/userAssignedIdentities/robot")
}

pub(super) fn network(path: &str) -> String {
    format!("{GROUP}/providers/Microsoft.Network/{path}")
}

pub(super) fn cluster() -> String {
    format!("{GROUP}/providers/Microsoft.ContainerService/managedClusters/aks")
}

pub(super) fn cluster_body() -> Value {
    json!({
        "location": "eastus",
        "identity": {"type": "SystemAssigned"},
        "properties": {
            "dnsPrefix": "aks",
            "kubernetesVersion": "",
            "agentPoolProfiles": [{"name": "system", "mode": "System", "count": 1}],
            "oidcIssuerProfile": {"enabled": true},
            "securityProfile": {"workloadIdentity": {"enabled": true}},
        },
    })
}

pub(super) fn assignment(scope: &str, number: u8) -> String {
    let name = format!("00000000-0000-4000-8000-{number:012}");
    format!("{scope}/providers/Microsoft.Authorization/roleAssignments/{name}")
}

pub(super) fn contributor(principal: &Value, principal_type: Option<&str>) -> Value {
    let role = format!("/providers/Microsoft.Authorization/roleDefinitions/{CONTRIBUTOR}");
    json!({"properties": {"roleDefinitionId": role, "principalId": principal, "principalType": principal_type}})
}
