//! What a user can change about a running sandbox's Azure, and what it tells in return.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How Azure behaves. By default nothing fails and quotas are roomy.
///
/// A request meets at most one of `throttled`, `server_errors` and `dropped_replies`, so those
/// percentages add up. Simulated controllers and Kubernetes API servers are spared.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conditions {
    /// With the same seed, the nth request of a given method and type meets the same fate.
    pub seed: u64,
    /// Added to every answer.
    pub latency_ms: u32,
    /// The percentage of Azure's usual time that a long-running operation takes at least.
    #[serde(default)]
    pub durations: u16,
    /// The percentage of requests that get 429 and have no effect.
    pub throttled: u8,
    /// The percentage of requests that get 500, 502 or 503 and have no effect.
    pub server_errors: u8,
    /// The percentage of requests that take effect, and then lose their connection.
    pub dropped_replies: u8,
    /// The percentage of long-running operations that end in `Failed`.
    pub failed_operations: u8,
    /// Limits in vCPUs for each region, by VM family, `cores` or `lowPriorityCores`.
    pub quota: BTreeMap<String, u64>,
    /// Sizes that the subscription may not use, in any region.
    pub restricted: BTreeSet<String>,
    /// Whether the Retail Prices API is down.
    pub no_prices: bool,
    /// Whether new clusters are documents only, with no control plane behind them.
    pub hollow_clusters: bool,
}

/// A sandbox's Azure at one moment.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inventory {
    pub conditions: Conditions,
    /// Requests since the conditions were set.
    pub requests: u64,
    /// How many of those were throttled, refused or left unanswered by the conditions.
    pub disturbed: u64,
    /// Every resource, ordered by ID. A child is not repeated inside its parent.
    pub resources: Vec<Value>,
    /// The long-running operations that have ended, ordered by ID.
    #[serde(default)]
    pub operations: Vec<FinishedOperation>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FinishedOperation {
    /// Of the resource that it wrote or deleted.
    pub id: String,
    pub seconds: f64,
}
