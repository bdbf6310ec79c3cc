//! Deletes the claims that a pool no longer wants: surplus, drifted and empty ones.

use std::time::Duration;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{DO_NOT_DISRUPT, Pass, Timers, readiness};
use crate::control_plane::api::ApiError;
use crate::json::{Json, merged};
use crate::simulators::kinds::NODE_CLAIM;
use crate::simulators::object::Object;
use crate::simulators::scheduling::{self, Room, meets};

/// Added to `consolidateAfter`, so that the scheduler gets to use a new node.
const GRACE: Duration = Duration::from_secs(5);

pub(super) async fn tend(
    pass: &Pass<'_>,
    pool: &Value,
    empty: &mut Timers,
) -> Result<(), ApiError> {
    if !readiness::is_ready(pool) {
        return Ok(());
    }
    let replicas = pool["spec"]["replicas"].as_u64();
    let patience = duration(pool["spec"]["disruption"]["consolidateAfter"].text());
    let mut unsettled = pass.claims_of(pool).filter(|claim| !is_settled(claim)).count();
    for (index, claim) in (0..).zip(pass.live_claims_of(pool)) {
        let idle = match patience.filter(|_| replicas.is_none() && is_empty(pass, claim)) {
            Some(patience) => empty.has_waited(pass.cluster, claim, patience + GRACE),
            None => {
                empty.reset(claim);
                false
            }
        };
        let within_budget = |reason| match budget(pass, pool, reason) {
            0 => false,
            // Replacing a node that never worked disturbs nothing.
            allowed => unsettled < allowed || !is_settled(claim),
        };
        let unwanted = idle && within_budget("Empty")
            || has_drifted(pass, pool, claim) && within_budget("Drifted");
        let surplus = replicas.is_some_and(|replicas| index >= replicas);
        if surplus || unwanted && !is_protected(pass, claim) {
            pass.cluster.api.delete(NODE_CLAIM, claim).await?;
            unsettled += 1;
        }
    }
    Ok(())
}

/// The annotations by which a claim remembers the template and the class that it was made from.
pub(super) fn fingerprints(pass: &Pass<'_>, pool: &Value) -> Value {
    let template = &pool["spec"]["template"];
    let class = &pass.class_of(template).unwrap_or(&Value::Null)["spec"];
    let hash = |of: &Value, ignored: Value| {
        hex::encode(&Sha256::digest(merged(of.clone(), ignored).to_string())[..8])
    };
    json!({
        "karpenter.sh/nodepool-hash": hash(template, json!({"spec": {"requirements": null}})),
        "karpenter.azure.com/aksnodeclass-hash": hash(class, json!({"tags": null})),
    })
}

/// Whether a pod on the claim's node has asked to be left alone.
pub(super) fn holds_protected_pod(pass: &Pass<'_>, claim: &Value) -> bool {
    pass.node_of(claim).is_some_and(|node| {
        scheduling::pods_on(&pass.snapshot.pods, node.name())
            .any(|pod| pod.annotation(DO_NOT_DISRUPT) == "true")
    })
}

fn is_protected(pass: &Pass<'_>, claim: &Value) -> bool {
    claim.annotation(DO_NOT_DISRUPT) == "true" || holds_protected_pod(pass, claim)
}

fn is_settled(claim: &Value) -> bool {
    claim.is("Ready") && !claim.is_terminating()
}

fn has_drifted(pass: &Pass<'_>, pool: &Value, claim: &Value) -> bool {
    let requirements = pool["spec"]["template"]["spec"]["requirements"].items();
    pass.class_of(&pool["spec"]["template"]).is_some()
        && (fingerprints(pass, pool).fields().any(|(key, hash)| hash != claim.annotation(key))
            || !requirements.iter().all(|it| meets(&claim["metadata"]["labels"], it)))
}

/// Whether the node has no work, and none is waiting for it.
fn is_empty(pass: &Pass<'_>, claim: &Value) -> bool {
    let pods = &pass.snapshot.pods;
    let Some(node) = pass.node_of(claim).filter(|_| claim.is("Ready")) else { return false };
    let awaited = |room: Room<'_>| scheduling::unschedulable(pods).any(|pod| room.fits(pod));
    !scheduling::pods_on(pods, node.name()).any(scheduling::is_work)
        && !Room::of(node, pods).is_some_and(awaited)
}

/// How many nodes may be disrupted at once. A budget with a schedule is never in force.
fn budget(pass: &Pass<'_>, pool: &Value, reason: &str) -> usize {
    let applies = |budget: &&Value| {
        let reasons = budget["reasons"].items();
        budget["schedule"].is_null() && (reasons.is_empty() || reasons.contains(&reason.into()))
    };
    let nodes = |budget: &Value| match budget["nodes"].text().strip_suffix('%') {
        Some(percent) => {
            let percent: u8 = percent.parse().ok()?;
            Some((pass.claims_of(pool).count() * usize::from(percent)).div_ceil(100))
        }
        None => budget["nodes"].text().parse().ok(),
    };
    let budgets = pool["spec"]["disruption"]["budgets"].items().iter();
    budgets.filter(applies).filter_map(nodes).min().unwrap_or(usize::MAX)
}

/// Reads `1h30m`. None for `Never`.
fn duration(text: &str) -> Option<Duration> {
    let part = |part: &str| {
        let (number, unit) = part.split_at_checked(part.len().checked_sub(1)?)?;
        let (_, seconds) =
            [("s", 1), ("m", 60), ("h", 3600)].into_iter().find(|it| it.0 == unit)?;
        Some(Duration::from_secs(seconds) * number.parse().ok()?)
    };
    text.split_inclusive(['s', 'm', 'h']).map(part).sum()
}
