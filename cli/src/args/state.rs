//! The arguments that concern the state, its backend and its lock.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args, Subcommand};
use hullform_model::{InstanceAddress, Selector};

#[derive(Args)]
pub(crate) struct InitArgs {
    /// Fetch again the modules that are already there
    #[arg(long)]
    pub(crate) upgrade: bool,
    /// With false, leave the backend alone
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set)]
    pub(crate) backend: bool,
    /// Use the backend that the configuration names now, and copy nothing to it
    #[arg(long, conflicts_with_all = ["migrate_state", "force_copy"])]
    pub(crate) reconfigure: bool,
    /// Copy the state to the backend that the configuration names now
    #[arg(long)]
    pub(crate) migrate_state: bool,
    /// As -migrate-state, and replace a state that is there without asking
    #[arg(long)]
    pub(crate) force_copy: bool,
    #[command(flatten)]
    pub(crate) lock: LockArgs,
}

#[derive(Args)]
pub(crate) struct LockArgs {
    /// A command that writes the state refuses false. One that only reads never locks
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set)]
    pub(crate) lock: bool,
    /// How long to wait for the lock, such as 30s or 10m
    #[arg(long, value_name = "DURATION", default_value = "0s", value_parser = duration)]
    pub(crate) lock_timeout: Duration,
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let signed = if text == "0" { "0s" } else { text }.parse::<jiff::SignedDuration>().ok();
    signed
        .and_then(|signed| signed.try_into().ok())
        .ok_or("write it with a unit, as in 30s or 1h30m")
}

#[derive(Subcommand)]
pub(crate) enum StateCommand {
    /// List the objects, or those under the given addresses
    List { addresses: Vec<Selector> },
    /// Show one object
    Show { address: InstanceAddress },
    /// Give objects a new address
    Mv {
        from: Selector,
        to: Selector,
        /// Only say what would move
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        lock: LockArgs,
    },
    /// Forget objects without deleting them
    Rm {
        #[arg(required = true)]
        addresses: Vec<Selector>,
        /// Only say what would be forgotten
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        lock: LockArgs,
    },
    /// Adopt the objects of a Terraform or OpenTofu state. Neither it nor they are changed
    ImportTerraform {
        /// With -, standard input, as from `terraform state pull`
        file: PathBuf,
        /// Only say what would be adopted
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        lock: LockArgs,
    },
    /// Print the state as JSON, decrypted and with its secrets
    Pull,
    /// Replace the state with one from `state pull`
    Push {
        /// With -, standard input
        file: PathBuf,
        /// Even if the state is newer, of another lineage or damaged
        #[arg(long)]
        force: bool,
        #[command(flatten)]
        lock: LockArgs,
    },
    /// List the versions that are kept
    History,
    /// Bring an earlier version back, even if the state is damaged
    Restore {
        /// As `state history` lists it
        version: u64,
        #[command(flatten)]
        lock: LockArgs,
    },
    /// Encrypt the state and its history with HULLFORM_NEW_PASSPHRASE
    Rekey {
        /// Leave them unencrypted instead
        #[arg(long)]
        decrypt: bool,
        #[command(flatten)]
        lock: LockArgs,
    },
}
