//! The controllers that make machines for pending work.

use serde_json::Value;

use super::karpenter::managed::Managed;
use super::karpenter::{self, Karpenter, self_hosted};
use super::object::Object;
use super::{Cluster, Snapshot, autoscaler, bootstrap, kaito, kinds, provisioner, report};
use crate::control_plane::api::{ApiError, Kind};

/// The kinds whose changes wake them.
pub(super) const WATCHED: &[Kind] =
    &[kinds::WORKSPACE, kinds::NODE_CLAIM, karpenter::NODE_POOL, karpenter::NODE_CLASS];

/// What they remember between passes.
#[derive(Default)]
pub(super) struct Provisioning {
    has_token: bool,
    kaito: kaito::Kaito,
    provisioner: provisioner::Provisioner,
    managed: Managed,
    karpenter: Karpenter,
}

impl Provisioning {
    pub(super) async fn reconcile(&mut self, cluster: &Cluster, snapshot: &Snapshot) {
        if !self.has_token {
            let issued = bootstrap::issue_token(&cluster.api).await;
            self.has_token = issued.is_ok();
            report(issued);
        }
        self.kaito.reconcile(cluster, snapshot).await;
        self.provisioner.reconcile(cluster, snapshot).await;
        report(autoscaler::reconcile(cluster, snapshot).await);
        report(self.run_karpenter(cluster, snapshot).await);
    }

    async fn run_karpenter(
        &mut self,
        cluster: &Cluster,
        snapshot: &Snapshot,
    ) -> Result<(), ApiError> {
        let site = match self.managed.site(cluster).await? {
            None => self_hosted::site(cluster, snapshot).await?,
            managed => managed,
        };
        match site {
            Some(site) => self.karpenter.reconcile(cluster, snapshot, &site).await,
            None => self.karpenter = Karpenter::default(),
        }
        Ok(())
    }
}

/// Why `pod` exits on starting, if it is one of theirs and does.
pub(super) async fn crash(cluster: &Cluster, pod: &Value) -> Result<Option<String>, ApiError> {
    if pod.container(provisioner::PROGRAM).is_some() {
        return Ok(provisioner::sign_in(cluster, pod).await?.err());
    }
    if let Some(start) = self_hosted::start(cluster, pod).await? {
        return Ok(start.err());
    }
    kaito::crash(cluster, pod).await
}
