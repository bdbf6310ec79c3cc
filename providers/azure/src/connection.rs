//! Turning settings into a client, on first use.

use std::time::Duration;

use hullform_model::host::Host;
use hullform_model::{Diagnostic, Json};
use hullform_net::trace::Service;
use reqwest::{Client, ClientBuilder, Response};
use tokio::sync::OnceCell;
use url::Url;

use crate::arm::{Arm, Pace};
use crate::principals::Principals;
use crate::settings::{Cloud, Endpoints, Settings};
use crate::sign_in::Tokens;

const CONNECT_LIMIT: Duration = Duration::from_secs(10);
const NEARBY_CONNECT_LIMIT: Duration = Duration::from_secs(3);
/// Resource Manager gives up on a service after a minute, and then says so.
const REQUEST_LIMIT: Duration = Duration::from_secs(90);

pub(crate) struct Connection {
    host: Host,
    /// `None` while the provider block is not known.
    settings: Option<Settings>,
    arm: OnceCell<Arm>,
}

impl Connection {
    pub(crate) fn new(host: Host, settings: Option<Settings>) -> Self {
        Self { host, settings, arm: OnceCell::new() }
    }

    pub(crate) fn settings(&self) -> Option<&Settings> {
        self.settings.as_ref()
    }

    pub(crate) fn subscription_id(&self) -> Option<&str> {
        self.settings()?.subscription_id.as_deref()
    }

    pub(crate) async fn arm(&self) -> Result<&Arm, Diagnostic> {
        self.arm.get_or_try_init(|| self.connect()).await
    }

    async fn connect(&self) -> Result<Arm, Diagnostic> {
        let settings = self.settings().ok_or_else(|| {
            Diagnostic::error("provider configuration is not known yet")
                .detail("The `azurerm` block depends on a value that only apply can tell.")
                .hint("if that is a variable's, pass it with -var or -var-file")
        })?;
        let subscription_id = settings.subscription_id.clone().ok_or_else(|| {
            Diagnostic::error("no Azure subscription")
                .detail("The provider does not know which subscription to work in.")
                .hint("set ARM_SUBSCRIPTION_ID, or `subscription_id` in the provider block")
        })?;
        let http = http_client(&self.host)?;
        let endpoints = endpoints(&settings.cloud, &http, &self.host).await?;
        Ok(Arm {
            tokens: Tokens::new(settings, &endpoints.authority, &http, &self.host)?,
            host: self.host.clone(),
            endpoint: endpoints.resource_manager,
            http,
            subscription_id,
            pace: Pace::default(),
            principals: Principals::default(),
        })
    }
}

pub(crate) async fn endpoints(
    cloud: &Cloud,
    http: &Client,
    host: &Host,
) -> Result<Endpoints, Diagnostic> {
    let url = match cloud {
        Cloud::Known(endpoints) => return Ok(endpoints.clone()),
        Cloud::Described(url) => url,
    };
    host.may_reach(url)?;
    let problem = || Diagnostic::error("cannot read cloud metadata").argument("metadata_host");
    let failed = |error: reqwest::Error| {
        let mut problem = problem().caused_by(&error);
        problem.hint = hullform_net::advice(&problem.detail).map(str::to_owned);
        problem
    };
    let response = hullform_net::send(Service::SignIn, http.get(url.clone())).await;
    let response = response.and_then(Response::error_for_status);
    let metadata: Json = response.map_err(failed)?.json().await.map_err(failed)?;
    let endpoint = |pointer: &str| {
        let found = metadata.pointer(pointer).and_then(Json::as_str);
        found
            .and_then(|text| Url::parse(text).ok())
            .ok_or_else(|| problem().detail(format!("{url} gives no URL at `{pointer}`.")))
    };
    Ok(Endpoints {
        resource_manager: endpoint("/resourceManager")?,
        authority: endpoint("/authentication/loginEndpoint")?,
    })
}

pub(crate) fn http_client(host: &Host) -> Result<Client, Diagnostic> {
    hullform_net::client(host, |builder| with_limits(builder).https_only(true))
}

/// For a service on this machine or beside it, which may speak plain HTTP.
pub(crate) fn direct_client(host: &Host) -> Result<Client, Diagnostic> {
    let adjust = |builder| with_limits(builder).connect_timeout(NEARBY_CONNECT_LIMIT).no_proxy();
    hullform_net::client(host, adjust)
}

fn with_limits(builder: ClientBuilder) -> ClientBuilder {
    builder.connect_timeout(CONNECT_LIMIT).timeout(REQUEST_LIMIT)
}
