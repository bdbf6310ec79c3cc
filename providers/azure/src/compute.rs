//! What `Microsoft.Compute` says of machines, sizes and quota.

use hullform_model::Json;

use crate::arm::{Arm, Result, Route, odata_string};
use crate::document::items;
use crate::id::ResourceId;

const API_VERSION: &str = "2024-11-01";
const SKU_API_VERSION: &str = "2021-07-01";

/// A size as one region offers it to one subscription.
pub(crate) struct Offer {
    pub name: String,
    /// The name of its quota.
    pub family: String,
    pub vcpus: u64,
    /// Why the subscription cannot have it anywhere in the region.
    pub restriction: Option<String>,
    pub closed_zones: Vec<String>,
}

/// In vCPUs.
pub(crate) struct Quota {
    pub name: String,
    pub used: u64,
    pub limit: u64,
}

/// The virtual machines in a cluster's node resource group. Those of its pools are not among them.
pub(crate) async fn machines_of(arm: &Arm, cluster: &Route) -> Result<Vec<Json>> {
    let Some(document) = arm.get(cluster).await? else { return Ok(Vec::new()) };
    let group = document["properties"]["nodeResourceGroup"].as_str().unwrap_or_default();
    let subscription = cluster.id.name_in("subscriptions").unwrap_or_default();
    let path = format!("resourceGroups/{group}/providers/Microsoft.Compute/virtualMachines");
    arm.list(&route(subscription, &path, API_VERSION)?, None).await
}

pub(crate) async fn offers(arm: &Arm, subscription: &str, region: &str) -> Result<Vec<Offer>> {
    let skus = route(subscription, "providers/Microsoft.Compute/skus", SKU_API_VERSION)?;
    let skus = arm.list(&skus, Some(&format!("location eq {}", odata_string(region)))).await?;
    Ok(skus
        .iter()
        .filter(|sku| sku["resourceType"] == "virtualMachines")
        .filter_map(Offer::of)
        .collect())
}

pub(crate) async fn quotas(arm: &Arm, subscription: &str, region: &str) -> Result<Vec<Quota>> {
    let path = format!("providers/Microsoft.Compute/locations/{region}/usages");
    let quota = |usage: &Json| {
        let name = usage["name"]["value"].as_str()?.to_owned();
        Some(Quota { name, used: usage["currentValue"].as_u64()?, limit: usage["limit"].as_u64()? })
    };
    Ok(arm
        .list(&route(subscription, &path, API_VERSION)?, None)
        .await?
        .iter()
        .filter_map(quota)
        .collect())
}

pub(crate) fn route(subscription: &str, path: &str, api_version: &str) -> Result<Route> {
    let id = ResourceId::parse(&format!("/subscriptions/{subscription}/{path}"))?;
    Ok(Route { id, api_version: api_version.to_owned() })
}

impl Offer {
    fn of(sku: &Json) -> Option<Self> {
        let text = |json: &Json| json.as_str().map(str::to_owned);
        let restrictions =
            |kind: &'static str| items(&sku["restrictions"]).filter(move |it| it["type"] == kind);
        Some(Self {
            name: text(&sku["name"])?,
            family: text(&sku["family"])?,
            vcpus: items(&sku["capabilities"]).find(|it| it["name"] == "vCPUs")?["value"]
                .as_str()?
                .parse()
                .ok()?,
            restriction: restrictions("Location")
                .next()
                .map(|it| text(&it["reasonCode"]).unwrap_or_default()),
            closed_zones: restrictions("Zone")
                .flat_map(|it| items(&it["restrictionInfo"]["zones"]))
                .filter_map(text)
                .collect(),
        })
    }
}

impl Quota {
    /// Sizes and quotas spell one family in different cases, and with different spaces.
    pub(crate) fn is_called(&self, name: &str) -> bool {
        self.name.replace(' ', "").eq_ignore_ascii_case(&name.replace(' ', ""))
    }
}
