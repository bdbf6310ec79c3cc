//! Makes NodeClaims: for pods that cannot be placed, and for pools of a fixed size.

use std::cmp::Reverse;

use serde_json::{Value, json};

use super::offers::{self, Shortages};
use super::{FINALIZER, POOL_LABEL, Pass, disruption, readiness};
use crate::control_plane::api::ApiError;
use crate::json::{Json, merged};
use crate::simulators::events::Warning;
use crate::simulators::kinds::NODE_CLAIM;
use crate::simulators::nodes::{GPU, INSTANCE_TYPE_LABEL};
use crate::simulators::object::Object;
use crate::simulators::scheduling::{self, Resources, Room, quantity};

/// In one pool. Stops a slip of the keyboard from swamping the user's machine.
const MOST_NODES: usize = 100;

/// A pool, and what it holds with this pass's claims counted in.
struct Account<'a> {
    pool: &'a Value,
    nodes: usize,
    used: Resources,
}

pub(super) async fn meet(pass: &Pass<'_>, shortages: &Shortages) -> Result<(), ApiError> {
    let ready = pass.pools.iter().filter(|pool| {
        readiness::is_ready(pool)
            && pass.class_of(&pool["spec"]["template"]).is_some_and(readiness::is_ready)
    });
    let (fixed, mut elastic): (Vec<_>, Vec<_>) = ready
        .map(|pool| Account::open(pass, pool))
        .partition(|account| account.pool["spec"]["replicas"].is_number());
    for mut account in fixed.into_iter().filter(|_| pass.site.static_capacity) {
        while account.pool["spec"]["replicas"].as_u64() > Some(account.nodes as u64) {
            let offers = offers::of(pass, account.pool, &Value::Null, shortages);
            let Some(offer) = offers.iter().find(|offer| account.affords(offer)) else { break };
            account.claim(pass, offer).await?;
        }
    }
    elastic.sort_by_key(|account| Reverse(account.pool["spec"]["weight"].as_u64()));
    serve_pods(pass, &mut elastic, shortages).await
}

async fn serve_pods(
    pass: &Pass<'_>,
    accounts: &mut [Account<'_>],
    shortages: &Shortages,
) -> Result<(), ApiError> {
    let mut pending: Vec<_> = scheduling::unschedulable(&pass.snapshot.pods).collect();
    if pending.is_empty() || accounts.is_empty() {
        return Ok(());
    }
    let daemons = scheduling::daemons(&pass.cluster.api).await?;
    let mut rooms = rooms(pass, &daemons);
    pending.retain(|pod| !rooms.iter_mut().any(|room| room.take(pod)));

    'pods: while let Some(pod) = pending.pop() {
        for account in &mut *accounts {
            let offers = offers::of(pass, account.pool, &pod["spec"]["nodeSelector"], shortages);
            let affordable = offers.into_iter().filter(|offer| account.affords(offer));
            let mut offers: Vec<_> = affordable.map(|it| it.with_daemons(&daemons)).collect();
            if !narrow(&mut offers, pod) {
                continue;
            }
            pending.retain(|other| !narrow(&mut offers, other));
            account.claim(pass, &offers[0]).await?;
            continue 'pods;
        }
        let message = "no NodePool can launch a node for this pod: compare its selector, \
                       tolerations and requests with their requirements, taints and limits";
        let warning = Warning { source: "karpenter", reason: "FailedScheduling", message };
        warning.about(&pass.cluster.api, pod).await?;
    }
    Ok(())
}

/// Keeps the offers that can take this pod too, unless there are none.
fn narrow<'a>(offers: &mut Vec<Room<'a>>, pod: &'a Value) -> bool {
    let possible = offers.iter().any(|offer| offer.fits(pod));
    if possible {
        offers.retain_mut(|offer| offer.take(pod));
    }
    possible
}

/// The nodes that exist or are on their way.
fn rooms<'a>(pass: &Pass<'a>, daemons: &'a [Value]) -> Vec<Room<'a>> {
    let pods = &pass.snapshot.pods;
    let claimed = pass.claims.iter().filter(|claim| !claim.is_terminating()).filter_map(|claim| {
        let (labels, spec) = (claim["metadata"]["labels"].clone(), &claim["spec"]);
        if let Some(node) = pass.node_of(claim) {
            return Some(Room::of(node, pods)?.without(spec["startupTaints"].items()));
        }
        let most_pods = offers::most_pods(pass.class_of(claim)?);
        Some(Room::new(labels, spec["taints"].items().to_vec(), most_pods)?.with_daemons(daemons))
    });
    let others = pass.snapshot.nodes.iter().filter(|node| !node.has_finalizer(FINALIZER));
    claimed.chain(others.filter_map(|node| Room::of(node, pods))).collect()
}

impl<'a> Account<'a> {
    fn open(pass: &Pass<'_>, pool: &'a Value) -> Self {
        let (nodes, used) = offers::usage(pass, pool);
        Self { pool, nodes, used }
    }

    fn affords(&self, offer: &Room<'_>) -> bool {
        let limits = &self.pool["spec"]["limits"];
        let most_nodes = limits.get("nodes").map_or(MOST_NODES, |it| quantity(it) as usize);
        self.nodes < most_nodes.min(MOST_NODES)
            && Resources::read(limits, f64::INFINITY).cover(self.with(offer))
    }

    fn with(&self, offer: &Room<'_>) -> Resources {
        [self.used, Resources::of(offer.size())].into_iter().sum()
    }

    async fn claim(&mut self, pass: &Pass<'_>, offer: &Room<'_>) -> Result<(), ApiError> {
        let (pool, template) = (self.pool, &self.pool["spec"]["template"]);
        let pinned = [POOL_LABEL, INSTANCE_TYPE_LABEL]
            .map(|key| json!({"key": key, "operator": "In", "values": [offer.labels[key]]}));
        let others = template["spec"]["requirements"].items().iter();
        let requirements = others.filter(|it| it["key"] != INSTANCE_TYPE_LABEL).chain(&pinned);
        let Resources { cpus, bytes, gpus } = offer.requested();
        let spec = json!({
            "requirements": requirements.collect::<Vec<_>>(),
            "resources": {"requests": {
                "cpu": format!("{:.0}m", cpus * 1000.0),
                "memory": format!("{bytes:.0}"),
                GPU: (gpus > 0.0).then(|| gpus.to_string()),
            }},
        });
        let annotations = template["metadata"]["annotations"].clone();
        let claim = json!({
            "apiVersion": "karpenter.sh/v1",
            "kind": "NodeClaim",
            "metadata": {
                "generateName": format!("{}-", pool.name()),
                "labels": offer.labels,
                "annotations": merged(annotations, disruption::fingerprints(pass, pool)),
                "finalizers": [FINALIZER],
                "ownerReferences": [{
                    "apiVersion": "karpenter.sh/v1", "kind": "NodePool", "blockOwnerDeletion": true,
                    "name": pool.name(), "uid": pool.uid(),
                }],
            },
            "spec": merged(template["spec"].clone(), spec),
        });
        (self.nodes, self.used) = (self.nodes + 1, self.with(offer));
        pass.cluster.api.create(NODE_CLAIM, &claim).await
    }
}
