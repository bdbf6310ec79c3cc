//! What Resource Manager answers, before it becomes HTTP.

use std::time::Duration;

use axum::http::StatusCode;
use serde_json::{Value, json};

use super::Call;

pub(super) type Outcome = Result<Reply, Fault>;

pub(super) struct Reply {
    pub(super) status: StatusCode,
    pub(super) headers: Vec<(&'static str, String)>,
    /// Null for no body.
    pub(super) body: Value,
    /// How long the answer is held back.
    pub(super) latency: Duration,
}

impl Reply {
    pub(super) fn new(status: StatusCode, body: Value) -> Self {
        Self { status, headers: Vec::new(), body, latency: Duration::ZERO }
    }

    pub(super) fn ok(body: Value) -> Self {
        Self::new(StatusCode::OK, body)
    }

    pub(super) fn empty(status: StatusCode) -> Self {
        Self::new(status, Value::Null)
    }

    /// The answer to a PUT.
    pub(super) fn written(existed: bool, body: Value) -> Self {
        Self::new(if existed { StatusCode::OK } else { StatusCode::CREATED }, body)
    }

    /// All items on the first page, and a link to a second page that is empty.
    pub(super) fn paged(call: &Call<'_>, items: Vec<Value>) -> Self {
        if items.is_empty() || call.parameter("$skiptoken").is_some() {
            return Self::ok(json!({"value": []}));
        }
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs(&call.query)
            .append_pair("$skiptoken", "last")
            .finish();
        let next = format!("{}{}?{query}", call.cloud.url, call.address.path);
        Self::ok(json!({"value": items, "nextLink": next}))
    }

    pub(super) fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }
}

#[derive(Clone, Debug, thiserror::Error)]
#[error("{code}: {message}")]
pub(crate) struct Fault {
    pub(crate) status: StatusCode,
    pub(crate) code: &'static str,
    pub(super) message: String,
    origin: Origin,
}

/// Who refused, which decides the error's shape.
#[derive(Clone, Copy, Debug)]
enum Origin {
    Provider,
    Gateway,
    Aks,
}

impl Fault {
    pub(super) fn new(status: StatusCode, code: &'static str, message: impl Into<String>) -> Self {
        Self { status, code, message: message.into(), origin: Origin::Provider }
    }

    pub(super) fn bad_request(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, code, message)
    }

    pub(super) fn not_found(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, code, message)
    }

    pub(super) fn conflict(code: &'static str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::CONFLICT, code, message)
    }

    /// A top-level resource that does not exist.
    pub(super) fn no_resource(id: &str) -> Self {
        Self::not_found("ResourceNotFound", format!("There is no resource '{id}'.")).at_gateway()
    }

    pub(super) fn at_gateway(self) -> Self {
        Self { origin: Origin::Gateway, ..self }
    }

    /// AKS leaves out the `error` wrapper. What the gateway refused never reached it.
    pub(super) fn in_aks(self) -> Self {
        match self.origin {
            Origin::Gateway => self,
            Origin::Provider | Origin::Aks => Self { origin: Origin::Aks, ..self },
        }
    }
}

impl From<Fault> for Reply {
    fn from(Fault { status, code, message, origin }: Fault) -> Self {
        let wrapped = || Self::new(status, json!({"error": {"code": code, "message": message}}));
        match origin {
            Origin::Provider => wrapped(),
            Origin::Gateway => wrapped().header("x-ms-failure-cause", "gateway"),
            Origin::Aks => Self::new(
                status,
                json!({"code": code, "message": message, "details": null, "subcode": ""}),
            ),
        }
    }
}
