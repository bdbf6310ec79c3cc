//! Plays the cluster autoscaler: grows agent pools for pods that cannot be placed.

use serde_json::Value;

use super::events::Warning;
use super::object::Object;
use super::scheduling::{self, Room};
use super::{Cluster, Snapshot, nodes};
use crate::azure::{grow_pool, pools_of};
use crate::control_plane::api::ApiError;
use crate::json::Json;
use crate::machines::Size;

struct Pool {
    document: Value,
    count: u64,
}

pub(super) async fn reconcile(cluster: &Cluster, snapshot: &Snapshot) -> Result<(), ApiError> {
    let pending: Vec<_> = scheduling::unschedulable(&snapshot.pods).collect();
    let mut pools = autoscaled(cluster);
    if pending.is_empty() || pools.is_empty() {
        return Ok(());
    }
    let (daemons, document) = (scheduling::daemons(&cluster.api).await?, cluster.document());
    let empty = |node: &Value| Some(Room::of(node, &[])?.with_daemons(&daemons));
    let coming = pools
        .iter()
        .flat_map(|pool| (0..pool.count).filter_map(|index| pool.node(&document, index)))
        .filter(|node| snapshot.nodes.iter().all(|live| live.name() != node.name()));
    let live = snapshot.nodes.iter().filter_map(|node| Room::of(node, &snapshot.pods));
    let mut rooms: Vec<_> = live.chain(coming.filter_map(|node| empty(&node))).collect();

    for pod in pending {
        if rooms.iter_mut().any(|room| room.take(pod)) {
            continue;
        }
        for pool in pools.iter_mut().filter(|pool| pool.may_grow()) {
            let next = pool.node(&document, pool.count).and_then(|node| empty(&node));
            let Some(mut room) = next.filter(|room| room.fits(pod)) else { continue };
            if let Err(fault) = grow_pool(&cluster.cloud, pool.document["id"].text()) {
                let message =
                    &format!("could not grow the pool {}: {fault}", pool.document["name"]);
                let warning =
                    Warning { source: "cluster-autoscaler", reason: "FailedScaleUp", message };
                warning.about(&cluster.api, pod).await?;
                continue;
            }
            pool.count += 1;
            room.take(pod);
            rooms.push(room);
            break;
        }
    }
    Ok(())
}

/// The cheapest come first, so that plain work buys no GPU.
fn autoscaled(cluster: &Cluster) -> Vec<Pool> {
    let state = cluster.cloud.state();
    let mut pools: Vec<_> = pools_of(&state, &cluster.id)
        .into_iter()
        .filter(|pool| pool["properties"]["enableAutoScaling"] == true)
        .map(|pool| Pool {
            document: pool.clone(),
            count: pool["properties"]["count"].as_u64().unwrap_or(0),
        })
        .collect();
    pools.sort_by_key(|pool| pool.size().map(Size::cents_per_hour));
    pools
}

impl Pool {
    fn size(&self) -> Option<Size> {
        Size::of(self.document["properties"]["vmSize"].text())
    }

    fn may_grow(&self) -> bool {
        let settings = &self.document["properties"];
        settings["provisioningState"] == "Succeeded"
            && Some(self.count) < settings["maxCount"].as_u64()
    }

    fn node(&self, cluster: &Value, index: u64) -> Option<Value> {
        Some(nodes::node(cluster, &self.document, self.size()?, index))
    }
}
