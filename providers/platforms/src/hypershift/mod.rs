//! HyperShift: OpenShift clusters whose control planes run in a management cluster.

mod hosted_cluster;
mod node_class;
pub(crate) mod node_pool;

use hullform_kubernetes::readiness::{Condition, Readiness};
use hullform_kubernetes::{Facility, Footprint, KindRules, ObjectRef, Platform};
use hullform_model::Json;

use crate::manifest::containers;

pub(crate) const HOSTED_CLUSTER: &str = "hypershift.openshift.io/HostedCluster";
pub(crate) const NODE_POOL: &str = "hypershift.openshift.io/NodePool";
pub(crate) const NODE_CLASS: &str = "karpenter.hypershift.openshift.io/OpenShiftAzureNodeClass";

pub(crate) struct HyperShift;

impl Platform for HyperShift {
    fn rules(&self, group: &str, kind: &str) -> Option<&dyn KindRules> {
        match format!("{group}/{kind}").as_str() {
            HOSTED_CLUSTER => Some(&hosted_cluster::HostedCluster),
            NODE_POOL => Some(&node_pool::NodePool),
            NODE_CLASS => Some(&node_class::NodeClass),
            _ => None,
        }
    }

    fn trace(&self, manifest: &Json, footprint: &mut Footprint) {
        let Some(object) = ObjectRef::of(manifest) else { return };
        let operator = Facility::Controller("the HyperShift operator".to_owned());
        let beside =
            |name: &Json| Some(format!("{}/{}", object.namespace_or_default(), name.as_str()?));
        let spec = &manifest["spec"];
        match object.group_kind().as_str() {
            HOSTED_CLUSTER => {
                footprint
                    .provides
                    .extend(beside(&manifest["metadata"]["name"]).map(Facility::HostedCluster));
                footprint.needs.insert(operator);
                footprint
                    .needs
                    .extend(hosted_cluster::secrets(spec).filter_map(beside).map(Facility::Secret));
                hosted_cluster::client_ids(spec).for_each(|id| footprint.add_identity(id));
            }
            NODE_POOL => {
                footprint.needs.insert(operator);
                footprint.needs.extend(beside(&spec["clusterName"]).map(Facility::HostedCluster));
            }
            // NodePools name the AKSNodeClass that the platform makes of it.
            NODE_CLASS => footprint.provides.extend([Facility::NodeClass(object.name.clone())]),
            "apps/Deployment" if is_operator(&object, manifest) => {
                footprint.provides.extend([operator])
            }
            _ => {}
        }
    }
}

fn is_operator(object: &ObjectRef, deployment: &Json) -> bool {
    let is_its_image =
        |it: &Json| it["image"].as_str().is_some_and(|image| image.contains("hypershift"));
    object.name == "operator"
        && (object.namespace_or_default() == "hypershift"
            || containers(deployment).any(is_its_image))
}

/// `overall`, with a better reason if one of `checks` is false. None of them is final, since each
/// depends on Secrets, images or roles that may be on their way.
fn explained(live: &Json, overall: Readiness, checks: &[&str]) -> Readiness {
    let failed =
        checks.iter().filter_map(|check| Condition::find(live, check)).find(|it| it.is("False"));
    match (overall, failed) {
        (Readiness::Pending(_), Some(check)) => Readiness::Pending(check.describe()),
        (overall, _) => overall,
    }
}
