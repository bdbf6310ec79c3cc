//! Tokens of other issuers. They last minutes, so each sign-in gets a new one.
//!
//! azure_identity has no credential for GitHub Actions, and its credential for Azure Pipelines
//! reads this process's environment.

use std::fmt;

use async_trait::async_trait;
use azure_core::http::ClientMethodOptions;
use azure_identity::ClientAssertion;
use hullform_model::Json;
use hullform_model::diagnostic::error_chain;
use hullform_model::host::Host;
use hullform_net::trace::Service;
use reqwest::header::CONTENT_LENGTH;
use url::Url;

use super::adapters::refusal;
use crate::arm::Backoff;
use crate::settings::Assertion;

const AUDIENCE: &str = "api://AzureADTokenExchange";
const RETRIES: u32 = 5;

#[derive(Clone)]
pub(super) struct Issuer {
    pub assertion: Assertion,
    pub http: reqwest::Client,
    pub host: Host,
}

#[async_trait]
impl ClientAssertion for Issuer {
    async fn secret(&self, _: Option<ClientMethodOptions<'_>>) -> azure_core::Result<String> {
        let text = match &self.assertion {
            Assertion::Given(token) => Ok(token.clone()),
            Assertion::File(path) => tokio::fs::read_to_string(path)
                .await
                .map_err(|error| format!("Cannot read {}: {error}", path.display())),
            Assertion::Requested { url, token, service_connection } => {
                let name =
                    if service_connection.is_some() { "Azure Pipelines" } else { "GitHub Actions" };
                let asked = self.request(url, token, service_connection.as_deref()).await;
                asked.map_err(|reason| format!("{name} gave no OIDC token: {reason}"))
            }
        };
        text.map(|text| text.trim().to_owned()).map_err(refusal)
    }
}

impl Issuer {
    async fn request(
        &self,
        url: &str,
        token: &str,
        service_connection: Option<&str>,
    ) -> Result<String, String> {
        let url = Url::parse(url).map_err(|error| format!("its URL is invalid: {error}"))?;
        self.host.may_reach(&url).map_err(|problem| problem.to_string())?;
        let request = || match service_connection {
            Some(id) => (self.http.post(url.clone()))
                .query(&[("api-version", "7.1"), ("serviceConnectionId", id)])
                .header(CONTENT_LENGTH, 0)
                // Without this, a wrong token is answered with a sign-in page.
                .header("x-tfs-fedauthredirect", "Suppress"),
            None => self.http.get(url.clone()).query(&[("audience", AUDIENCE)]),
        };
        let mut backoff = Backoff::limited(RETRIES);
        let reply: Json = loop {
            let sent = async {
                let response = hullform_net::send(Service::SignIn, request().bearer_auth(token));
                response.await?.error_for_status()?.json().await
            };
            let error = match sent.await {
                Ok(reply) => break reply,
                Err(error) => error,
            };
            let is_final =
                error.status().is_some_and(|status| status.is_client_error() && status != 429);
            if is_final || !backoff.pause().await {
                return Err(error_chain(&error.without_url()));
            }
        };
        let found = reply["value"].as_str().or(reply["oidcToken"].as_str());
        found.map(str::to_owned).ok_or_else(|| "its answer holds none".to_owned())
    }
}

/// Leaves out the tokens.
impl fmt::Debug for Issuer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Issuer").finish_non_exhaustive()
    }
}
