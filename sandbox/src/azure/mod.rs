//! An emulated Azure: one tenant with one subscription, held in memory.
//!
//! It copies the awkward habits of the real one on purpose. A request is answered by a plain
//! function under the one lock on [`State`]; anything slow is an [`operations`] task. To add a
//! resource type, give it a row in [`documents`]; if it is more than a document, write its
//! functions in a module and list them in [`dispatch`].

mod address;
mod aks;
mod built_in_roles;
mod compute;
mod control;
mod directory;
mod dispatch;
mod documents;
mod durations;
mod groups;
mod http;
mod identities;
mod login;
mod mishaps;
mod operations;
mod prices;
mod registration;
mod reply;
mod roles;
mod state;
mod subscription;
mod system_data;
mod virtual_machines;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::http::{HeaderMap, Method, StatusCode};
use serde_json::Value;
use tokio::sync::watch;

use self::address::kind;
pub(crate) use self::address::{Address, group_id};
pub(crate) use self::aks::node_group::node_subnet;
pub(crate) use self::aks::pools::{grow_pool, pools_of};
pub(crate) use self::control::PATH as CONTROL_PATH;
pub(crate) use self::http::router;
pub(crate) use self::identities::{Assertion, TOKEN_EXCHANGE_AUDIENCE, federate};
pub(crate) use self::reply::Fault;
use self::reply::Outcome;
pub(crate) use self::state::State;
use crate::folder::Endpoint;
use crate::programs::Programs;

// Fixed, so that examples and transcripts can name them.
pub(crate) const SUBSCRIPTION: &str = "5a4db0c5-0000-4000-8000-000000000001";
pub(crate) const TENANT: &str = "5a4db0c5-0000-4000-8000-000000000002";
pub(crate) const OWNER_CLIENT: &str = "5a4db0c5-0000-4000-8000-000000000003";
pub(crate) const OWNER_PRINCIPAL: &str = "5a4db0c5-0000-4000-8000-000000000004";

pub(crate) struct Cloud {
    /// Has no trailing slash.
    url: String,
    owner_secret: String,
    pub(crate) clusters_dir: PathBuf,
    pub(crate) programs: Programs,
    state: Mutex<State>,
    changes: watch::Sender<()>,
}

/// A request to Resource Manager from a caller who has signed in.
struct Call<'a> {
    cloud: &'a Arc<Cloud>,
    principal: &'a str,
    method: Method,
    address: Address,
    query: Vec<(String, String)>,
    headers: HeaderMap,
    body: Value,
    /// Whether an operation that it begins is doomed.
    operation_fails: bool,
}

impl Cloud {
    pub(crate) fn new(endpoint: &Endpoint, clusters_dir: PathBuf, programs: Programs) -> Self {
        Self {
            url: endpoint.url.clone(),
            owner_secret: endpoint.client_secret.clone(),
            clusters_dir,
            programs,
            state: Mutex::default(),
            changes: watch::Sender::new(()),
        }
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Fires after every change to a resource.
    pub(crate) fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    /// A request from a simulated controller, under the same rules as one over HTTPS.
    pub(crate) fn call_as(
        self: &Arc<Self>,
        principal: &str,
        method: Method,
        id: &str,
        body: Value,
    ) -> Result<Value, Fault> {
        let call = Call {
            cloud: self,
            principal,
            method,
            address: Address::parse(id),
            query: Vec::new(),
            headers: HeaderMap::new(),
            body,
            operation_fails: false,
        };
        Ok(self.answer(&call)?.body)
    }

    /// Whether the principal's roles would allow such a request.
    pub(crate) fn permits(&self, principal: &str, method: &Method, id: &str) -> bool {
        roles::permit(&self.state(), principal, method, &Address::parse(id))
    }

    fn answer(&self, call: &Call<'_>) -> Outcome {
        let outcome = dispatch::dispatch(call, &mut self.state());
        if outcome.is_ok() && !call.method.is_safe() {
            self.changes.send_replace(());
        }
        outcome
    }
}

impl Call<'_> {
    fn parameter(&self, name: &str) -> Option<&str> {
        let found = self.query.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// The value in `$filter=<field> eq '<value>'`.
    fn filter(&self, field: &str) -> Option<&str> {
        let (_, rest) = self.parameter("$filter")?.split_once(&format!("{field} eq '"))?;
        Some(rest.split_once('\'')?.0)
    }

    /// `etag` is null if the resource does not exist.
    fn check_preconditions(&self, etag: &Value) -> Result<(), Fault> {
        let header = |name| self.headers.get(name)?.to_str().ok().filter(|it| !it.is_empty());
        let matches = |wanted: &str| {
            let same = |etag: &str| etag.trim_matches('"') == wanted.trim_matches('"');
            etag.as_str().is_some_and(|etag| wanted == "*" || same(etag))
        };
        if header("if-match").is_none_or(matches) && !header("if-none-match").is_some_and(matches) {
            return Ok(());
        }
        let message = "The resource is not in the state that the conditional header demands.";
        Err(Fault::new(StatusCode::PRECONDITION_FAILED, "PreconditionFailed", message))
    }
}
