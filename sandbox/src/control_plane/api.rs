//! The little of the Kubernetes API that simulators need, on plain JSON.

use std::time::Duration;

use reqwest::{Client, Method, RequestBuilder, StatusCode};
use serde_json::{Value, json};

use crate::json::{Json, merged};
use crate::{Error, https};

const REQUEST_LIMIT: Duration = Duration::from_secs(15);

/// A kind of object, by its place in the API.
#[derive(Clone, Copy)]
pub(crate) struct Kind {
    pub(crate) root: &'static str,
    pub(crate) plural: &'static str,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum ApiError {
    #[error("the API server did not answer")]
    Transport(#[from] reqwest::Error),
    #[error("the API server answered {status}: {message}")]
    Refused { status: StatusCode, message: String },
}

impl ApiError {
    /// The object changed or went after it was read. That is routine, and brings another pass.
    pub(crate) fn is_stale(&self) -> bool {
        matches!(self, Self::Refused { status: StatusCode::NOT_FOUND | StatusCode::CONFLICT, .. })
    }
}

#[derive(Clone)]
pub(crate) struct Api {
    client: Client,
    server: String,
    token: String,
}

impl Kind {
    fn collection(self, namespace: &str) -> String {
        let Self { root, plural } = self;
        match namespace {
            "" => format!("{root}/{plural}"),
            _ => format!("{root}/namespaces/{namespace}/{plural}"),
        }
    }

    fn path_of(self, object: &Value) -> String {
        let metadata = &object["metadata"];
        format!("{}/{}", self.collection(metadata["namespace"].text()), metadata["name"].text())
    }
}

impl Api {
    pub(super) fn new(port: u16, ca_pem: &str, token: &str) -> Result<Self, Error> {
        let server = format!("https://127.0.0.1:{port}");
        Ok(Self { client: https::client(ca_pem)?, server, token: token.to_owned() })
    }

    pub(crate) fn server(&self) -> &str {
        &self.server
    }

    pub(super) async fn answers(&self, path: &str) -> bool {
        let reply = self.request(Method::GET, path).timeout(REQUEST_LIMIT).send().await;
        reply.is_ok_and(|reply| reply.status().is_success())
    }

    /// In all namespaces. A kind whose CRD is not installed has no objects.
    pub(crate) async fn list(&self, kind: Kind) -> Result<Vec<Value>, ApiError> {
        let mut list = or_null(send(self.request(Method::GET, &kind.collection(""))).await)?;
        Ok(if let Value::Array(items) = list.extract("items") { items } else { Vec::new() })
    }

    /// Null if there is no such object.
    pub(crate) async fn get(
        &self,
        kind: Kind,
        namespace: &str,
        name: &str,
    ) -> Result<Value, ApiError> {
        let path = format!("{}/{name}", kind.collection(namespace));
        or_null(send(self.request(Method::GET, &path)).await)
    }

    pub(crate) async fn create(&self, kind: Kind, object: &Value) -> Result<(), ApiError> {
        let path = kind.collection(object["metadata"]["namespace"].text());
        send(self.request(Method::POST, &path).json(object)).await.map(drop)
    }

    /// Fails if the object has changed since it was read.
    pub(crate) async fn replace(&self, kind: Kind, object: &Value) -> Result<(), ApiError> {
        send(self.request(Method::PUT, &kind.path_of(object)).json(object)).await.map(drop)
    }

    /// A merge patch that fails if the object has changed since it was read.
    pub(crate) async fn patch(
        &self,
        kind: Kind,
        object: &Value,
        patch: Value,
    ) -> Result<(), ApiError> {
        self.merge_patch(&kind.path_of(object), object, patch).await
    }

    pub(crate) async fn patch_status(
        &self,
        kind: Kind,
        object: &Value,
        status: Value,
    ) -> Result<(), ApiError> {
        let path = format!("{}/status", kind.path_of(object));
        self.merge_patch(&path, object, json!({"status": status})).await
    }

    /// Deletes this very object and no successor of the same name, with no grace period.
    pub(crate) async fn delete(&self, kind: Kind, object: &Value) -> Result<(), ApiError> {
        let options =
            json!({"gracePeriodSeconds": 0, "preconditions": {"uid": object["metadata"]["uid"]}});
        or_null(send(self.request(Method::DELETE, &kind.path_of(object)).json(&options)).await)
            .map(drop)
    }

    /// Calls `changed` once the watch is in place and then on each event, until the server ends it.
    pub(crate) async fn watch(&self, kind: Kind, changed: impl Fn()) -> Result<(), ApiError> {
        let list = || self.request(Method::GET, &kind.collection(""));
        let first = send(list().query(&[("limit", "1")])).await?;
        let from =
            [("watch", "true"), ("resourceVersion", first["metadata"]["resourceVersion"].text())];
        let mut events = list().query(&from).send().await?.error_for_status()?;
        changed();
        while events.chunk().await?.is_some() {
            changed();
        }
        Ok(())
    }

    async fn merge_patch(&self, path: &str, object: &Value, patch: Value) -> Result<(), ApiError> {
        let guard = json!({"metadata": {"resourceVersion": object["metadata"]["resourceVersion"]}});
        let request = self
            .request(Method::PATCH, path)
            .header("content-type", "application/merge-patch+json");
        send(request.body(merged(patch, guard).to_string())).await.map(drop)
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.client.request(method, format!("{}{path}", self.server));
        // The API server names the field manager after it.
        request.bearer_auth(&self.token).header("user-agent", "hullform-sandbox")
    }
}

async fn send(request: RequestBuilder) -> Result<Value, ApiError> {
    let reply = request.timeout(REQUEST_LIMIT).send().await?;
    let status = reply.status();
    if status.is_success() {
        return Ok(reply.json().await?);
    }
    let body: Value = reply.json().await.unwrap_or_default();
    Err(ApiError::Refused { status, message: body["message"].text().to_owned() })
}

fn or_null(result: Result<Value, ApiError>) -> Result<Value, ApiError> {
    match result {
        Err(ApiError::Refused { status: StatusCode::NOT_FOUND, .. }) => Ok(Value::Null),
        other => other,
    }
}
