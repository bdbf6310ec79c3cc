//! The Resource Manager protocol, for any resource type.

mod backoff;
mod error;
mod operation;
mod pace;

use std::time::Duration;

use azure_core::credentials::Secret;
use hullform_model::host::Host;
use hullform_model::secrets::Secrets;
use hullform_model::{Diagnostic, Json};
use hullform_net::trace::Service;
use reqwest::header::{AUTHORIZATION, CONTENT_LENGTH, HeaderMap, IF_MATCH, IF_NONE_MATCH};
use reqwest::{Method, StatusCode};
use url::Url;

use crate::document;
use crate::id::ResourceId;
use crate::principals::Principals;
use crate::sign_in::Tokens;
pub(crate) use backoff::Backoff;
pub(crate) use error::{ArmError, Result};
pub(crate) use operation::{Progress, provisioning_state};
pub(crate) use pace::Pace;

/// How often a request is repeated after a failure that may pass.
const RETRIES: u32 = 7;
/// Being told to slow down is no failure, so it has a larger allowance of its own.
const THROTTLED_RETRIES: u32 = 30;

pub(crate) struct Arm {
    pub http: reqwest::Client,
    pub host: Host,
    pub endpoint: Url,
    pub tokens: Tokens,
    pub subscription_id: String,
    pub pace: Pace,
    pub principals: Principals,
}

/// A resource, collection or action, and the API version to address it in.
#[derive(Clone)]
pub(crate) struct Route {
    pub id: ResourceId,
    pub api_version: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Payload<'a> {
    pub document: &'a Json,
    pub condition: Option<Condition<'a>>,
}

/// What must hold of a resource for a write to go ahead.
#[derive(Clone, Copy)]
pub(crate) enum Condition<'a> {
    Absent,
    HasEtag(&'a str),
}

struct Reply {
    status: StatusCode,
    headers: HeaderMap,
    /// Null if it is empty or not JSON.
    body: Json,
}

/// A string in a `$filter`.
pub(crate) fn odata_string(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}

impl Route {
    pub(crate) fn parent(&self) -> Result<Self, Diagnostic> {
        let orphan =
            || Diagnostic::error("invalid Azure ID").detail(format!("{} has no parent.", self.id));
        Ok(Self { id: self.id.parent().ok_or_else(orphan)?, api_version: self.api_version.clone() })
    }

    pub(crate) fn child(&self, path: &str) -> Result<Self, Diagnostic> {
        let id = ResourceId::parse(&format!("{}/{path}", self.id))?;
        Ok(Self { id, api_version: self.api_version.clone() })
    }
}

impl Arm {
    pub(crate) async fn token(&self) -> Result<Secret, Diagnostic> {
        self.tokens.get(&format!("{}/.default", self.endpoint.origin().ascii_serialization())).await
    }

    /// `None` only if Azure says that the resource does not exist.
    pub(crate) async fn get(&self, route: &Route) -> Result<Option<Json>> {
        self.fetch(Method::GET, &self.url(route)).await
    }

    /// Calls an action that answers at once. `None` if its resource does not exist.
    pub(crate) async fn post(&self, route: &Route) -> Result<Option<Json>> {
        self.fetch(Method::POST, &self.url(route)).await
    }

    /// The items of every page. A collection whose parent is gone has none.
    pub(crate) async fn list(&self, route: &Route, filter: Option<&str>) -> Result<Vec<Json>> {
        let mut url = self.url(route);
        url.query_pairs_mut().extend_pairs(filter.map(|filter| ("$filter", filter)));
        let Some(mut page) = self.fetch(Method::GET, &url).await? else { return Ok(Vec::new()) };
        let mut items = Vec::new();
        loop {
            items.extend(document::items(&page["value"]).cloned());
            match page["nextLink"].as_str().filter(|link| !link.is_empty()) {
                Some(link) => {
                    page = self.send(Method::GET, &self.link(link)?, None).await?.object()?
                }
                None => return Ok(items),
            }
        }
    }

    async fn fetch(&self, method: Method, url: &Url) -> Result<Option<Json>> {
        match self.send(method, url, None).await {
            Ok(reply) => reply.object().map(Some),
            Err(error) if error.is_gone() => Ok(None),
            Err(error) => Err(error),
        }
    }

    fn url(&self, route: &Route) -> Url {
        let mut url = self.endpoint.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(route.id.segments());
        }
        url.query_pairs_mut().append_pair("api-version", &route.api_version);
        url
    }

    /// A URL that Azure gave. It may be signed, so it is neither rebuilt nor shown.
    fn link(&self, text: &str) -> Result<Url> {
        self.endpoint.join(text).map_err(|_| ArmError::garbled("It holds a link that is no URL."))
    }

    /// Sends a request until it succeeds or fails for good. All of ours are safe to repeat.
    async fn send(&self, method: Method, url: &Url, payload: Option<Payload<'_>>) -> Result<Reply> {
        let mut failures = Backoff::limited(RETRIES);
        let mut throttles = Backoff::limited(THROTTLED_RETRIES);
        let mut is_in_doubt = false;
        loop {
            let turn = self.pace.await_turn(&method, url).await;
            let request = self.request(method.clone(), url, payload).await?;
            let reply = Reply::receive(request).await;
            drop(turn);
            let (error, wait) = match reply {
                Ok(reply) if reply.status.is_success() => return Ok(reply),
                Ok(reply) if reply.may_pass() => (ArmError::refusal(&reply), reply.retry_after()),
                Ok(reply) => match ArmError::refusal(&reply) {
                    // Our clock and Azure's may disagree about when a token ends.
                    error if error.has_code("ExpiredAuthenticationToken") => {
                        self.tokens.forget().await;
                        (error, None)
                    }
                    error => return Err(error.after_doubt(is_in_doubt)),
                },
                Err(error) => (ArmError::unreachable(url, error), None),
            };
            if error.is_subscription_throttled() {
                self.pace.ran_dry(&method, wait.unwrap_or_default().min(backoff::LONGEST_ASKED));
            }
            is_in_doubt |= !error.is_rejection();
            let backoff = if error.has_status(429) { &mut throttles } else { &mut failures };
            if !backoff.pause_for(wait).await {
                return Err(error.after_doubt(is_in_doubt));
            }
        }
    }

    async fn request(
        &self,
        method: Method,
        url: &Url,
        payload: Option<Payload<'_>>,
    ) -> Result<reqwest::RequestBuilder> {
        self.host.may_reach(url)?;
        let mut request = self.http.request(method.clone(), url.clone());
        if url.origin() == self.endpoint.origin() {
            request = request.bearer_auth(self.token().await?.secret());
        }
        Ok(match payload {
            Some(Payload { document, condition }) => match condition {
                Some(Condition::Absent) => request.json(document).header(IF_NONE_MATCH, "*"),
                Some(Condition::HasEtag(etag)) => request.json(document).header(IF_MATCH, etag),
                None => request.json(document),
            },
            None if method == Method::POST => request.header(CONTENT_LENGTH, 0),
            None => request,
        })
    }
}

impl Reply {
    async fn receive(request: reqwest::RequestBuilder) -> reqwest::Result<Self> {
        let (client, request) = request.build_split();
        let request = request?;
        let authorization = request.headers().get(AUTHORIZATION).cloned();
        let request = reqwest::RequestBuilder::from_parts(client, request);
        let response = hullform_net::send(Service::ResourceManager, request).await?;
        let (status, headers) = (response.status(), response.headers().clone());
        let mut text = String::from_utf8_lossy(&response.bytes().await?).into_owned();
        // A proxy's refusal may repeat the request.
        if let Some(sent) = authorization.filter(|_| !status.is_success()) {
            let token = sent.to_str().ok().and_then(|sent| sent.strip_prefix("Bearer "));
            Secrets::new(token).scrub(&mut text);
        }
        Ok(Self { status, headers, body: serde_json::from_str(&text).unwrap_or_default() })
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok().filter(|text| !text.is_empty())
    }

    fn retry_after(&self) -> Option<Duration> {
        self.header("retry-after")?.parse().ok().map(Duration::from_secs)
    }

    fn may_pass(&self) -> bool {
        matches!(self.status.as_u16(), 408 | 429 | 500..) || self.retry_after().is_some()
    }

    fn object(self) -> Result<Json> {
        match self.body {
            Json::Object(_) => Ok(self.body),
            _ => Err(ArmError::garbled("It is not a JSON object.")),
        }
    }
}
