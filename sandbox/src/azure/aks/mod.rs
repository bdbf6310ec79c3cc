//! Azure Kubernetes Service.

mod cluster_rules;
mod cluster_settings;
pub(super) mod clusters;
mod entra;
pub(super) mod node_group;
mod pool_settings;
pub(super) mod pools;
pub(super) mod runtime;

use std::time::Duration;

use serde_json::Value;

use super::{Fault, State, operations};
use crate::json::{Json, first_change};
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

fn check_unchanged(paths: &[&str], before: &Value, after: &Value) -> Result<(), Fault> {
    first_change(paths, before, after).map_or(Ok(()), |path| {
        Err(Fault::bad_request("PropertyChangeNotAllowed", format!("'{path}' cannot be changed.")))
    })
}

fn invalid(message: impl Into<String>) -> Fault {
    Fault::bad_request("InvalidParameter", message)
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

/// Letters and digits, with `inner` characters allowed except at the ends.
fn is_name(name: &str, longest: usize, inner: &str) -> bool {
    let plain = |c: char| c.is_ascii_alphanumeric();
    name.len() <= longest
        && name.starts_with(plain)
        && name.ends_with(plain)
        && name.chars().all(|c| plain(c) || inner.contains(c))
}
