//! Events, which are all that some failures leave behind.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::object::Object;
use crate::control_plane::api::{Api, ApiError, Kind};
use crate::json::now;

const EVENT: Kind = Kind { root: "/api/v1", plural: "events" };

pub(super) struct Warning<'a> {
    pub(super) source: &'a str,
    pub(super) reason: &'a str,
    pub(super) message: &'a str,
}

impl Warning<'_> {
    /// Records it once for each object. Only a pod lacks its `kind`, having come from a list.
    pub(super) async fn about(&self, api: &Api, object: &Value) -> Result<(), ApiError> {
        let Self { source, reason, message } = self;
        let digest = Sha256::digest(format!("{} {message}", object.uid()));
        let event = json!({
            "metadata": {
                "name": format!("{}.{}", object.name(), hex::encode(&digest[..8])),
                "namespace": object["metadata"]["namespace"].as_str().unwrap_or("default"),
            },
            "involvedObject": {
                "apiVersion": object["apiVersion"].as_str().unwrap_or("v1"),
                "kind": object["kind"].as_str().unwrap_or("Pod"),
                "namespace": object.namespace(),
                "name": object.name(),
                "uid": object.uid(),
            },
            "type": "Warning",
            "reason": reason,
            "message": message,
            "source": {"component": source},
            "count": 1,
            "firstTimestamp": now(),
            "lastTimestamp": now(),
        });
        api.create(EVENT, &event).await.or_else(|it| if it.is_stale() { Ok(()) } else { Err(it) })
    }
}
