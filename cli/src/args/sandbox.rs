//! The arguments of `sandbox`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use hullform_sandbox::Conditions;
use url::Url;

#[derive(Subcommand)]
pub(crate) enum SandboxCommand {
    /// Start it, and return when it is ready
    Up {
        #[command(flatten)]
        folder: Folder,
        /// Let rehearsals reach this endpoint too
        #[arg(long, value_name = "URL")]
        allow: Vec<Url>,
        /// Where a chart comes from if it is neither local nor mirrored
        #[arg(long, value_enum, default_value_t = ChartSource::StandIn)]
        charts: ChartSource,
    },
    /// Print the `export` lines that turn it on
    Env(Folder),
    /// Make its Azure slow, unreliable or short of quota
    Set {
        #[command(flatten)]
        folder: Folder,
        #[command(flatten)]
        changes: ConditionChanges,
    },
    /// Print everything in its Azure, as JSON
    Show(Folder),
    /// End its processes, and forget all that it held
    Down(Folder),
    /// Be its daemon
    #[command(hide = true)]
    Serve { dir: PathBuf },
}

#[derive(Args)]
pub(crate) struct Folder {
    /// The sandbox's folder [default: $HULLFORM_SANDBOX, else .hullform/sandbox]
    #[arg(long)]
    pub(crate) dir: Option<PathBuf>,
}

/// What is left out keeps its value.
#[derive(Args)]
pub(crate) struct ConditionChanges {
    /// Start from the defaults: no failures, and roomy quotas
    #[arg(long)]
    reset: bool,
    /// Requests that get 429
    #[arg(long, value_name = "PERCENT")]
    throttled: Option<u8>,
    /// Requests that get 500, 502 or 503
    #[arg(long, value_name = "PERCENT")]
    server_errors: Option<u8>,
    /// Requests that take effect and are never answered
    #[arg(long, value_name = "PERCENT")]
    dropped_replies: Option<u8>,
    /// Long-running operations that fail
    #[arg(long, value_name = "PERCENT")]
    failed_operations: Option<u8>,
    /// Delay every answer
    #[arg(long, value_name = "N")]
    latency_ms: Option<u32>,
    /// Make operations take this share of the time that they usually take in Azure
    #[arg(long, value_name = "PERCENT")]
    durations: Option<u16>,
    /// Decides which requests fail
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Limit a VM family, `cores` or `lowPriorityCores`
    #[arg(long, value_name = "NAME=VCPUS", value_parser = quota)]
    quota: Vec<(String, u64)>,
    /// Withhold a VM size from the subscription
    #[arg(long, value_name = "SIZE")]
    restricted: Vec<String>,
    /// Make the price list unavailable
    #[arg(long, value_name = "BOOL")]
    no_prices: Option<bool>,
    /// Give new clusters no control plane
    #[arg(long, value_name = "BOOL")]
    hollow_clusters: Option<bool>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ChartSource {
    StandIn,
    Upstream,
}

impl ConditionChanges {
    pub(crate) fn applied_to(self, current: Conditions) -> Conditions {
        let base = if self.reset { Conditions::default() } else { current };
        Conditions {
            seed: self.seed.unwrap_or(base.seed),
            latency_ms: self.latency_ms.unwrap_or(base.latency_ms),
            durations: self.durations.unwrap_or(base.durations),
            throttled: self.throttled.unwrap_or(base.throttled),
            server_errors: self.server_errors.unwrap_or(base.server_errors),
            dropped_replies: self.dropped_replies.unwrap_or(base.dropped_replies),
            failed_operations: self.failed_operations.unwrap_or(base.failed_operations),
            quota: base.quota.into_iter().chain(self.quota).collect(),
            restricted: base.restricted.into_iter().chain(self.restricted).collect(),
            no_prices: self.no_prices.unwrap_or(base.no_prices),
            hollow_clusters: self.hollow_clusters.unwrap_or(base.hollow_clusters),
        }
    }
}

/// Azure's own spelling of families varies, so each name is kept in one form.
fn quota(text: &str) -> Result<(String, u64), &'static str> {
    let (name, limit) = text.split_once('=').ok_or("write it as NAME=VCPUS")?;
    let limit = limit.parse().map_err(|_| "the limit must be a whole number")?;
    Ok((name.replace(' ', "").to_lowercase(), limit))
}
