//! Requests to one API server, and finding the URL of a kind.

use std::collections::HashMap;
use std::time::Duration;

use futures::AsyncReadExt;
use http::{Method, Request, header};
use hullform_model::Json;
use hullform_model::secrets::Secrets;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use tokio::sync::{Mutex, Semaphore};

use super::ApiError;
use crate::field::items;
use crate::object::group_of;
use crate::{ObjectRef, Poll};

/// Longer than the 30 seconds for which the server waits for a webhook.
const REQUEST_TIMEOUT: Duration = Duration::from_secs(45);
/// For how long a read is tried again before a hiccup counts as a failure.
const READ_PATIENCE: Duration = Duration::from_secs(2);
/// Each takes a socket, and any number of waiting steps may poll at once.
const MOST_REQUESTS: usize = 48;
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

pub(crate) struct Api {
    client: kube::Client,
    credentials: Secrets,
    requests: Semaphore,
    /// By `apiVersion` and kind. Only what was found is kept: the rest may be served any moment.
    discovered: Mutex<HashMap<(String, String), Endpoint>>,
}

/// Where the objects of one kind are served.
#[derive(Clone)]
pub(super) struct Endpoint {
    root: String,
    pub(super) plural: String,
    pub(super) namespaced: bool,
}

impl Api {
    pub(crate) fn new(client: kube::Client, credentials: Secrets) -> Self {
        let requests = Semaphore::new(MOST_REQUESTS);
        Self { client, credentials, requests, discovered: Mutex::default() }
    }

    pub(super) async fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<&Json>,
    ) -> Result<Json, ApiError> {
        let media_type = if method == Method::PATCH {
            "application/apply-patch+yaml"
        } else {
            "application/json"
        };
        let request = Request::builder()
            .method(method)
            .uri(path)
            .header(header::CONTENT_TYPE, media_type)
            .body(body.map(|body| body.to_string().into_bytes()).unwrap_or_default())
            .map_err(kube::Error::HttpError)?;
        let _turn = self.requests.acquire().await;
        let reply = tokio::time::timeout(REQUEST_TIMEOUT, self.client.request(request)).await;
        let reply = reply.map_err(|_| ApiError::Unreachable("the request timed out".to_owned()))?;
        reply.map_err(|error| self.scrubbed(error))
    }

    fn scrubbed(&self, mut error: kube::Error) -> ApiError {
        if let kube::Error::Api(status) = &mut error {
            self.credentials.scrub(&mut status.message);
        }
        error.into()
    }

    /// `None` if the server says that there is no such thing.
    pub(super) async fn get(&self, path: &str) -> Result<Option<Json>, ApiError> {
        let poll = Poll::new(READ_PATIENCE);
        loop {
            match self.send(Method::GET, path, None).await {
                Err(error) if error.has_code(404) => return Ok(None),
                Err(error) if error.is_transient() && poll.again().await => {}
                reply => return reply.map(Some),
            }
        }
    }

    /// The first `limit` bytes of a reply that is not JSON, and need not be UTF-8.
    pub(super) async fn text(&self, path: &str, limit: u64) -> Result<String, ApiError> {
        let request = Request::get(path).body(Vec::new()).map_err(kube::Error::HttpError)?;
        let read = async {
            let reply = self.client.request_stream(request).await;
            let (reply, mut bytes) = (reply.map_err(|error| self.scrubbed(error))?, Vec::new());
            let end = std::pin::pin!(reply).take(limit).read_to_end(&mut bytes).await;
            end.map_err(|error| ApiError::Unreachable(error.to_string()))?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        };
        let _turn = self.requests.acquire().await;
        let text = tokio::time::timeout(REQUEST_TIMEOUT, read).await;
        text.map_err(|_| ApiError::Unreachable("the request timed out".to_owned()))?
    }

    /// The kinds of one version of a group. Null, if it is not served.
    pub(super) async fn listing(&self, api_version: &str) -> Result<Json, ApiError> {
        Ok(self.get(&root_of(api_version)?).await?.unwrap_or_default())
    }

    /// The endpoint of exactly this version.
    pub(super) async fn endpoint(
        &self,
        api_version: &str,
        kind: &str,
    ) -> Result<Option<Endpoint>, ApiError> {
        let key = (api_version.to_owned(), kind.to_owned());
        // Held over the request, so that many objects of one kind ask once.
        let mut discovered = self.discovered.lock().await;
        if !discovered.contains_key(&key) {
            let (root, listing) = (root_of(api_version)?, self.listing(api_version).await?);
            discovered.extend(items(&listing["resources"]).iter().filter_map(|resource| {
                let plural = resource["name"].as_str().filter(|name| !name.contains('/'))?;
                let endpoint = Endpoint {
                    root: root.clone(),
                    plural: plural.to_owned(),
                    namespaced: resource["namespaced"] == true,
                };
                Some(((api_version.to_owned(), resource["kind"].as_str()?.to_owned()), endpoint))
            }));
        }
        Ok(discovered.get(&key).cloned())
    }

    /// The endpoint of this version, or else of another: objects outlive a retired version.
    pub(super) async fn any_endpoint(
        &self,
        api_version: &str,
        kind: &str,
    ) -> Result<Option<Endpoint>, ApiError> {
        let (exact, group) = (self.endpoint(api_version, kind).await?, group_of(api_version));
        if exact.is_some() || group.is_empty() {
            return Ok(exact);
        }
        let group = self.get(&format!("/apis/{}", segment(group)?)).await?.unwrap_or_default();
        for version in items(&group["versions"]) {
            let version = version["groupVersion"].as_str().unwrap_or(api_version);
            if let Some(endpoint) = self.endpoint(version, kind).await? {
                return Ok(Some(endpoint));
            }
        }
        Ok(None)
    }
}

impl Endpoint {
    /// With no namespace, the objects of all.
    pub(super) fn collection(&self, namespace: Option<&str>) -> Result<String, ApiError> {
        let Self { root, plural, namespaced } = self;
        Ok(match namespace.filter(|_| *namespaced) {
            Some(namespace) => format!("{root}/namespaces/{}/{plural}", segment(namespace)?),
            None => format!("{root}/{plural}"),
        })
    }

    pub(super) fn object(&self, object: &ObjectRef) -> Result<String, ApiError> {
        let collection = self.collection(Some(object.namespace_or_default()))?;
        Ok(format!("{collection}/{}", segment(&object.name)?))
    }
}

fn root_of(api_version: &str) -> Result<String, ApiError> {
    Ok(match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", segment(group)?, segment(version)?),
        None => format!("/api/{}", segment(api_version)?),
    })
}

pub(super) fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}

/// Refuses the names that would address something else, such as a whole collection.
fn segment(name: &str) -> Result<String, ApiError> {
    if matches!(name, "" | "." | "..") || name.contains(['/', '%']) {
        return Err(ApiError::BadName(name.to_owned()));
    }
    Ok(escape(name))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_addresses_one_object_or_none() {
        let pods = Endpoint { root: "/api/v1".into(), plural: "pods".into(), namespaced: true };
        let path = |name| pods.object(&ObjectRef::new("v1", "Pod", None, name)).ok();
        assert_eq!(path("a?b").unwrap(), "/api/v1/namespaces/default/pods/a%3Fb");
        assert_eq!([path(""), path(".."), path("a/exec")], [None, None, None]);
    }
}
