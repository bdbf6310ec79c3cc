//! What Azure deletes along with a cluster.

use hullform_model::provider::{Part, PartAction};
use hullform_model::{Json, Value};

use crate::arm::{Arm, Result, Route};
use crate::compute::route;
use crate::document::says;

const RESOURCES_API_VERSION: &str = "2023-07-01";

/// What in a node resource group is worth a reviewer's attention, and what each is to its users.
const PRECIOUS: [(&str, &str, &str); 4] = [
    ("Microsoft.Compute/virtualMachines", "machine", "a node that was made on demand"),
    ("Microsoft.Compute/disks", "disk", "its data is lost"),
    ("Microsoft.Storage/storageAccounts", "storage account", "its data is lost"),
    (
        "Microsoft.Network/publicIPAddresses",
        "public address",
        "it is not kept for the next cluster",
    ),
];

/// Its pools, whoever made them, and what its node resource group holds.
pub(crate) async fn contents(arm: &Arm, cluster: &Route, value: &Value) -> Result<Vec<Part>> {
    let part = |noun: &str, document: &Json, summary: String| {
        Part::new(
            PartAction::Delete,
            format!("{noun} {}", document["name"].as_str().unwrap_or_default()),
        )
        .summarised(summary)
    };
    let pools = arm.list(&cluster.child("agentPools")?, None).await?;
    let pool = |pool: &Json| {
        let (count, size) =
            (pool["properties"]["count"].as_u64(), pool["properties"]["vmSize"].as_str());
        part("agent pool", pool, format!("{} x {}", count.unwrap_or(0), size.unwrap_or_default()))
    };
    let mut parts: Vec<_> = pools.iter().map(pool).collect();
    if let Some((subscription, group)) =
        cluster.id.name_in("subscriptions").zip(value.get("node_resource_group").as_str())
    {
        let resources = route(
            subscription,
            &format!("resourceGroups/{group}/resources"),
            RESOURCES_API_VERSION,
        )?;
        let resources = arm.list(&resources, None).await?;
        for (kind, noun, meaning) in PRECIOUS {
            let found = resources.iter().filter(|resource| says(&resource["type"], kind));
            parts.extend(found.map(|resource| part(noun, resource, meaning.to_owned())));
        }
    }
    Ok(parts)
}
