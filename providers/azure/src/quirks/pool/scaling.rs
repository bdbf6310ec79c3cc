//! Where a pool's scaling comes in a move to Karpenter: its autoscaler goes off before
//! auto-provisioning comes on, and its nodes go only once a NodePool can replace them.

use hullform_model::Value;
use hullform_model::provider::{Capability, Need, Planned, Subject};

use super::{COUNT, autoscales};
use crate::quirks::phase;

/// A pool of the cluster that is the subject no longer autoscales.
pub(in crate::quirks) const AUTOSCALER_OFF: &str = "autoscaler off";

pub(in crate::quirks) const STOP: &str = "autoscaler-off";
pub(super) const RESIZE: &str = "resize";

/// Whether the update turns the autoscaler off, or may.
pub(in crate::quirks) fn stops(prior: &Value, config: &Value) -> bool {
    autoscales(prior) && !autoscales(config)
}

pub(super) fn plan(prior: &Value, config: &Value, planned: &mut Planned) {
    let Some(cluster) = Subject::of(prior.get("kubernetes_cluster_id")) else { return };
    let of_cluster = |kind| Capability { kind, subject: cluster.clone(), within: None };
    let stopped = stops(prior, config).then(|| of_cluster(AUTOSCALER_OFF));
    if !planned.phases.is_empty() || !planned.replace.is_empty() || !may_shrink(prior, config) {
        return planned.links.provides.extend(stopped);
    }
    if let Some(stopped) = stopped {
        let mut stop = phase(STOP);
        stop.links.provides.push(stopped);
        planned.phases.push(stop);
    }
    let mut resize = phase(RESIZE);
    resize.links.needs.push(Need {
        capability: of_cluster(Capability::NODE_SUPPLY),
        reason: "supplies nodes for its pods".to_owned(),
    });
    planned.phases.push(resize);
}

/// Until it is off, the autoscaler may take the pool up to its maximum.
fn may_shrink(prior: &Value, config: &Value) -> bool {
    let (wanted, now) = (config.get(COUNT), prior.get(COUNT).as_i64());
    let most = now.max(prior.get("max_count").as_i64().filter(|_| autoscales(prior)));
    !autoscales(config)
        && (wanted.is_unknown() || wanted.as_i64().is_some_and(|it| Some(it) < most))
}
