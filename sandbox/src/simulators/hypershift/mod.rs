//! Plays the HyperShift operator: a second real control plane for each HostedCluster, and Azure
//! machines for its NodePools.

mod auto_node;
mod guest;
mod hosted_cluster;
mod identities;
mod node_classes;
mod node_pool;
mod validation;

use std::collections::HashMap;

use serde_json::Value;

use self::guest::Guest;
use self::hosted_cluster::HostedCluster;
use self::node_pool::NodePool;
use super::object::{self, Object, Verdict, variable};
use super::{Cluster, Snapshot, report};
use crate::azure::group_id;
use crate::control_plane::api::{ApiError, Kind};
use crate::json::Json;

const ROOT: &str = "/apis/hypershift.openshift.io/v1beta1";
pub(super) const HOSTED_CLUSTER: Kind = Kind { root: ROOT, plural: "hostedclusters" };
pub(super) const NODE_POOL: Kind = Kind { root: ROOT, plural: "nodepools" };

const FINALIZER: &str = "hypershift.openshift.io/finalizer";
const AUTO_NODE_SWITCH: &str = "ENABLE_STANDALONE_KARPENTER_OPERATOR";

/// Its guests end when this is dropped.
#[derive(Default)]
pub(super) struct HyperShift {
    /// By HostedCluster UID.
    guests: HashMap<String, Guest>,
    /// By NodePool UID: the most machines that it has had.
    extents: HashMap<String, u64>,
}

impl HyperShift {
    /// Guests go on running while the operator does not.
    pub(super) async fn reconcile(&mut self, cluster: &Cluster, snapshot: &Snapshot) {
        if let Some(operator) = snapshot.deployments.iter().find(|it| is_running_operator(it)) {
            let containers = operator["spec"]["template"]["spec"]["containers"].items();
            let offers_auto_node =
                containers.iter().any(|it| variable(it, AUTO_NODE_SWITCH) == "1");
            report(self.pass(cluster, offers_auto_node).await);
        }
    }

    async fn pass(&mut self, cluster: &Cluster, offers_auto_node: bool) -> Result<(), ApiError> {
        let (hosted, pools) =
            tokio::try_join!(cluster.api.list(HOSTED_CLUSTER), cluster.api.list(NODE_POOL))?;
        self.guests.retain(|uid, _| hosted.iter().any(|it| it.uid() == uid));
        self.extents.retain(|uid, _| pools.iter().any(|it| it.uid() == uid));
        for object in &hosted {
            let pools = pools.iter().filter(|pool| belongs(pool, object)).collect();
            let hosted = HostedCluster { cluster, object, pools, offers_auto_node };
            report(hosted.tend(self.guests.entry(object.uid().to_owned()).or_default()).await);
        }
        for object in &pools {
            let hosted = hosted.iter().find(|hosted| belongs(object, hosted));
            let guest = hosted.and_then(|hosted| self.guests.get(hosted.uid())?.api());
            let pool = NodePool { cluster, object, hosted: hosted.unwrap_or(&Value::Null), guest };
            report(pool.tend(self.extents.entry(object.uid().to_owned()).or_default()).await);
        }
        Ok(())
    }
}

fn is_running_operator(deployment: &Value) -> bool {
    (deployment.namespace(), deployment.name()) == ("hypershift", "operator")
        && !deployment.is_terminating()
        && deployment["status"]["availableReplicas"].as_u64() > Some(0)
}

fn belongs(pool: &Value, hosted: &Value) -> bool {
    pool.namespace() == hosted.namespace() && pool["spec"]["clusterName"] == hosted.name()
}

/// One of the Azure settings of a HostedCluster or a NodePool.
fn azure<'a>(object: &'a Value, setting: &str) -> &'a str {
    object["spec"]["platform"]["azure"][setting].text()
}

/// The ID of the resource group that a HostedCluster's machines go in.
fn machines_group(hosted: &Value) -> String {
    group_id(azure(hosted, "resourceGroup"))
}

/// A condition that is true if `verdict` is a pass.
fn judged(object: &Value, kind: &str, verdict: &Verdict) -> Value {
    object::judged(object, kind, "AsExpected", verdict)
}
