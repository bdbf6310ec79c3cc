//! The controllers that make machines for pending work.

use serde_json::Value;

use super::object::Object;
use super::{Cluster, Snapshot, kaito, kinds, provisioner};
use crate::control_plane::api::{ApiError, Kind};

/// The kinds whose changes wake them.
pub(super) const WATCHED: &[Kind] = &[kinds::WORKSPACE, kinds::NODE_CLAIM];

/// What they remember between passes.
#[derive(Default)]
pub(super) struct Provisioning {
    kaito: kaito::Kaito,
    provisioner: provisioner::Provisioner,
}

impl Provisioning {
    pub(super) async fn reconcile(&mut self, cluster: &Cluster, snapshot: &Snapshot) {
        self.kaito.reconcile(cluster, snapshot).await;
        self.provisioner.reconcile(cluster, snapshot).await;
    }
}

/// Why `pod` exits on starting, if it is one of theirs and does.
pub(super) async fn crash(cluster: &Cluster, pod: &Value) -> Result<Option<String>, ApiError> {
    if pod.container(provisioner::PROGRAM).is_some() {
        return Ok(provisioner::sign_in(cluster, pod).await?.err());
    }
    Ok(kaito::Settings::of(pod).and_then(Result::err))
}
