//! Plays Karpenter's Azure provider: NodeClaims for pending pods, and a machine for each claim.
//!
//! [`Karpenter`] knows only a [`Site`]. Who runs it, and where, is the business of [`self_hosted`]
//! and [`managed`].

mod claims;
mod crds;
mod demand;
mod disruption;
mod machine;
pub(super) mod managed;
mod offers;
mod readiness;
pub(super) mod self_hosted;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use serde_json::Value;

pub(super) use self::crds::{NODE_CLASS, NODE_POOL, install_crds, missing_crd};
use self::offers::Shortages;
use super::object::Object;
use super::{Cluster, Snapshot, report};
use crate::control_plane::api::ApiError;
use crate::json::Json;

pub(super) const POOL_LABEL: &str = "karpenter.sh/nodepool";
const CAPACITY_TYPE_LABEL: &str = "karpenter.sh/capacity-type";
const DO_NOT_DISRUPT: &str = "karpenter.sh/do-not-disrupt";
/// Held by claims and by their Nodes.
pub(super) const FINALIZER: &str = "karpenter.sh/termination";

/// Where its machines go, and who makes them.
#[derive(Default)]
pub(super) struct Site {
    /// None if Azure itself runs it, which needs no role.
    pub(super) principal: Option<String>,
    pub(super) resource_group_id: String,
    /// For node classes that name none.
    pub(super) subnet_id: String,
    pub(super) location: String,
    pub(super) cluster_name: String,
    /// The IDs of the identities that every machine gets.
    pub(super) node_identities: Vec<String>,
    pub(super) cilium: bool,
    /// Whether a NodePool with `replicas` gets them.
    pub(super) static_capacity: bool,
}

/// What it remembers between passes.
#[derive(Default)]
pub(super) struct Karpenter {
    shortages: Shortages,
    draining: Timers,
    empty: Timers,
}

/// What one pass sees.
struct Pass<'a> {
    cluster: &'a Cluster,
    snapshot: &'a Snapshot,
    site: &'a Site,
    pools: &'a [Value],
    classes: &'a [Value],
    claims: Vec<&'a Value>,
}

/// By claim UID: when a wait began.
#[derive(Default)]
struct Timers(HashMap<String, Instant>);

impl Karpenter {
    pub(super) async fn reconcile(&mut self, cluster: &Cluster, snapshot: &Snapshot, site: &Site) {
        report(self.pass(cluster, snapshot, site).await);
    }

    async fn pass(
        &mut self,
        cluster: &Cluster,
        snapshot: &Snapshot,
        site: &Site,
    ) -> Result<(), ApiError> {
        // Read after the claims, so that a claim's pool is missing only if it has really gone.
        let (pools, classes) =
            &tokio::try_join!(cluster.api.list(NODE_POOL), cluster.api.list(NODE_CLASS))?;
        let ours = |claim: &&Value| claim["spec"]["nodeClassRef"]["kind"] == "AKSNodeClass";
        let claims = snapshot.claims.iter().filter(ours).collect();
        let pass = Pass { cluster, snapshot, site, pools, classes, claims };
        self.draining.keep(&pass.claims);
        self.empty.keep(&pass.claims);

        for class in classes {
            report(readiness::tend_class(&pass, class).await);
        }
        for pool in pools {
            report(readiness::tend_pool(&pass, pool).await);
            report(disruption::tend(&pass, pool, &mut self.empty).await);
        }
        for claim in &pass.claims {
            report(claims::tend(&pass, claim, &mut self.draining, &mut self.shortages).await);
        }
        demand::meet(&pass, &self.shortages).await
    }
}

impl<'a> Pass<'a> {
    /// The class that a claim or a pool's template names.
    fn class_of(&self, holder: &Value) -> Option<&'a Value> {
        let reference = &holder["spec"]["nodeClassRef"];
        let named = |class: &&Value| {
            reference["name"] == class.name() && reference["kind"] == class["kind"]
        };
        self.classes.iter().find(named)
    }

    /// Those that are being deleted too.
    fn claims_of(&self, pool: &Value) -> impl Iterator<Item = &'a Value> {
        self.claims.iter().copied().filter(move |claim| owner(claim) == pool.uid())
    }

    fn live_claims_of(&self, pool: &Value) -> impl Iterator<Item = &'a Value> {
        self.claims_of(pool).filter(|claim| !claim.is_terminating())
    }

    fn node_of(&self, claim: &Value) -> Option<&'a Value> {
        let name = machine::name(claim);
        self.snapshot.nodes.iter().find(|node| node.name() == name)
    }
}

impl Timers {
    /// The first call for a claim starts its wait.
    fn has_waited(&mut self, cluster: &Cluster, claim: &Value, wait: Duration) -> bool {
        let since = self.0.entry(claim.uid().to_owned()).or_insert_with(|| {
            let since = Instant::now();
            cluster.wake_in(wait);
            since
        });
        since.elapsed() >= wait
    }

    fn reset(&mut self, claim: &Value) {
        self.0.remove(claim.uid());
    }

    fn keep(&mut self, claims: &[&Value]) {
        self.0.retain(|uid, _| claims.iter().any(|claim| claim.uid() == uid));
    }
}

/// The UID of the claim's pool, or `""`.
fn owner(claim: &Value) -> &str {
    claim["metadata"]["ownerReferences"][0]["uid"].text()
}
