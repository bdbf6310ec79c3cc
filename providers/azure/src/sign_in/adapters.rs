//! How azure_identity reaches the network and programs.

use std::ffi::OsStr;
use std::io;
use std::process::{Output, Stdio};

use async_trait::async_trait;
use azure_core::Error;
use azure_core::error::ErrorKind;
use azure_core::http::{AsyncRawResponse, Body, HttpClient, Request};
use azure_identity::Executor;
use hullform_model::Json;
use hullform_model::diagnostic::error_chain;
use hullform_model::host::Host;
use hullform_model::secrets::Secrets;
use hullform_net::SdkClient;
use hullform_net::trace::Service;
use url::Url;

/// Reports refusals itself: the SDK cannot parse one that has a line break, as Entra's do.
#[derive(Debug)]
pub(super) struct EntraTransport(SdkClient);

impl EntraTransport {
    pub(super) fn new(http: reqwest::Client) -> Self {
        Self(SdkClient(Service::SignIn, http))
    }
}

#[async_trait]
impl HttpClient for EntraTransport {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        let response = self.0.execute_request(request).await?;
        let status = u16::from(response.status());
        if !matches!(status, 400..=404) {
            return Ok(response);
        }
        let body = response.into_body().collect().await?;
        let body: Json = serde_json::from_slice(&body).unwrap_or_default();
        let mut reason = match body["error_description"].as_str() {
            Some(text) => text.lines().collect::<Vec<_>>().join(" "),
            None => format!("The token endpoint answered with HTTP {status}."),
        };
        proofs_in(request).scrub(&mut reason);
        Err(refusal(reason))
    }
}

fn proofs_in(request: &Request) -> Secrets {
    let Body::Bytes(form) = request.body() else { return Secrets::default() };
    let fields = url::form_urlencoded::parse(form);
    let proofs = fields.filter(|(name, _)| name == "client_secret" || name == "client_assertion");
    Secrets::new(proofs.map(|(_, proof)| proof))
}

/// Reaches the machine's identity service, or `endpoint` in its place. That is plain HTTP, and
/// must not pass through a proxy.
#[derive(Debug)]
pub(super) struct IdentityTransport {
    pub http: EntraTransport,
    pub endpoint: Option<Url>,
    pub host: Host,
}

#[async_trait]
impl HttpClient for IdentityTransport {
    async fn execute_request(&self, request: &Request) -> azure_core::Result<AsyncRawResponse> {
        let mut request = request.clone();
        if let Some(mut endpoint) = self.endpoint.clone() {
            endpoint.set_query(request.url().query());
            *request.url_mut() = endpoint;
        }
        self.host.may_reach(request.url()).map_err(refusal)?;
        // The SDK would keep trying for over a minute on a machine that has no such service.
        self.http.execute_request(&request).await.map_err(|error| refusal(error_chain(&error)))
    }
}

/// An error that the SDK does not retry.
pub(super) fn refusal(reason: impl ToString) -> Error {
    Error::with_message(ErrorKind::Credential, reason.to_string())
}

/// Runs the Azure CLI in the host's environment instead of this process's.
#[derive(Debug)]
pub(super) struct HostExecutor(pub Host);

#[async_trait]
impl Executor for HostExecutor {
    async fn run(&self, program: &OsStr, args: &[&OsStr]) -> io::Result<Output> {
        let mut command = tokio::process::Command::new(program);
        command.args(args).env_clear().envs(&self.0.env).stdin(Stdio::null());
        command.kill_on_drop(true).output().await
    }
}
