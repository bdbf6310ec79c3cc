//! How azure_identity reaches the network, files and programs.

use std::ffi::OsStr;
use std::io;
use std::path::PathBuf;
use std::process::{Output, Stdio};

use async_trait::async_trait;
use azure_core::Error;
use azure_core::error::ErrorKind;
use azure_core::http::{AsyncRawResponse, ClientMethodOptions, HttpClient, Request};
use azure_identity::{ClientAssertion, Executor};
use hullform_model::Json;
use hullform_model::host::Host;

/// Reports refusals itself: the SDK cannot parse one that has a line break, as Entra's do.
#[derive(Debug)]
pub(super) struct EntraTransport(pub reqwest::Client);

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
        let reason = match body["error_description"].as_str() {
            Some(text) => text.lines().collect::<Vec<_>>().join(" "),
            None => format!("The token endpoint answered with HTTP {status}."),
        };
        Err(Error::with_message(ErrorKind::Credential, reason))
    }
}

/// A federated token, read at each renewal because whoever issues it also rotates it.
#[derive(Debug)]
pub(super) struct TokenFile(pub PathBuf);

#[async_trait]
impl ClientAssertion for TokenFile {
    async fn secret(&self, _: Option<ClientMethodOptions<'_>>) -> azure_core::Result<String> {
        let text = tokio::fs::read_to_string(&self.0).await.map_err(|error| {
            let reason = format!("Cannot read {}: {error}", self.0.display());
            Error::with_message(ErrorKind::Credential, reason)
        })?;
        Ok(text.trim().to_owned())
    }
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
