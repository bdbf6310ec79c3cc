//! Azure Kubernetes Service.

mod cluster_settings;
pub(super) mod clusters;
mod pool_settings;
pub(super) mod pools;

use std::time::Duration;

use axum::http::StatusCode;
use serde_json::Value;

use super::operations::{self, Ticket};
use super::reply::{Fault, Reply};
use super::{Call, State};
use crate::json::{Json, at};
use crate::programs::KUBERNETES_VERSION;

/// How long an operation takes when there is no real work behind it.
const LATENCY: Duration = Duration::from_millis(400);

/// A cluster and its pools admit one operation at a time.
fn check_idle(state: &State, cluster: &str) -> Result<(), Fault> {
    if operations::is_busy(state, cluster) {
        let message = "Another operation is in progress on this cluster. Wait until it has ended.";
        return Err(Fault::conflict("OperationNotAllowed", message));
    }
    Ok(())
}

/// `etag` is null if the resource does not exist.
fn check_preconditions(call: &Call<'_>, etag: &Value) -> Result<(), Fault> {
    let header = |name| Some(call.headers.get(name)?.to_str().ok()?.trim_matches('"'));
    let matches = |wanted: &str| etag.is_string() && (wanted == "*" || etag == wanted);
    if header("if-match").is_none_or(matches) && !header("if-none-match").is_some_and(matches) {
        return Ok(());
    }
    let message = "The resource is not in the state that the conditional header demands.";
    Err(Fault::new(StatusCode::PRECONDITION_FAILED, "PreconditionFailed", message))
}

fn check_unchanged(paths: &[&str], before: &Value, after: &Value) -> Result<(), Fault> {
    let spelling = |document, path| at(document, path).to_string().to_lowercase();
    // An unsent `false` stays absent, and is no change when it is sent later.
    let unset = |document, path| matches!(&*spelling(document, path), "null" | "false" | "[]");
    let changed = paths.iter().find(|path| {
        spelling(before, path) != spelling(after, path)
            && !(unset(before, path) && unset(after, path))
    });
    changed.map_or(Ok(()), |path| {
        Err(Fault::bad_request("PropertyChangeNotAllowed", format!("'{path}' cannot be changed.")))
    })
}

fn invalid(message: impl Into<String>) -> Fault {
    Fault::bad_request("InvalidParameter", message)
}

/// Drops the nulls and empty strings that clients send to mean "the default".
fn without_blanks(value: &Value) -> Value {
    if !value.is_object() {
        return value.clone();
    }
    let given = value.fields().filter(|(_, value)| !value.is_null() && *value != "");
    given
        .map(|(name, value)| match name.as_str() {
            "tags" | "nodeLabels" => (name.clone(), value.clone()),
            _ => (name.clone(), without_blanks(value)),
        })
        .collect()
}

/// The minor number and full version that a request for `1.34` or `1.34.3` yields.
fn resolve_version(asked: &Value) -> Result<(u32, String), Fault> {
    let numbers: Result<Vec<u32>, _> = asked.text().split('.').map(str::parse).collect();
    match numbers.as_deref() {
        Ok(&[1, minor, _]) => Ok((minor, asked.text().to_owned())),
        Ok(&[1, minor]) if asked == default_version() => Ok((minor, KUBERNETES_VERSION.to_owned())),
        Ok(&[1, minor]) => Ok((minor, format!("1.{minor}.0"))),
        _ => Err(invalid(format!("{asked} is not a Kubernetes version."))),
    }
}

fn default_version() -> &'static str {
    KUBERNETES_VERSION.rsplit_once('.').map_or(KUBERNETES_VERSION, |(minor, _)| minor)
}

/// Adds the poll URLs. AKS sends no `Retry-After`.
fn with_operation(reply: Reply, call: &Call<'_>, location: &str, ticket: &Ticket) -> Reply {
    let url = |collection| {
        let provider = "providers/Microsoft.ContainerService";
        ticket.url(call.cloud, &format!("{provider}/locations/{location}/{collection}"))
    };
    let reply = reply.header("azure-asyncoperation", url("operations"));
    if reply.status == StatusCode::ACCEPTED {
        return reply.header("location", url("operationresults"));
    }
    reply
}
