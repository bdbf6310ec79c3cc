//! What `Microsoft.Compute` says of machines, sizes and quota.

use hullform_model::Json;

use crate::arm::{Arm, Result, Route};
use crate::id::ResourceId;

const API_VERSION: &str = "2024-07-01";

/// The virtual machines in a cluster's node resource group. Those of its pools are not among them.
pub(crate) async fn machines_of(arm: &Arm, cluster: &Route) -> Result<Vec<Json>> {
    let Some(document) = arm.get(cluster).await? else { return Ok(Vec::new()) };
    let group = document["properties"]["nodeResourceGroup"].as_str().unwrap_or_default();
    let subscription = cluster.id.segments().nth(1).unwrap_or_default();
    let id = ResourceId::parse(&format!(
        "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.Compute/virtualMachines"
    ))?;
    arm.list(&Route { id, api_version: API_VERSION.to_owned() }, None).await
}
