//! The command line. Flags take one dash, as Terraform's do, or two.

mod examples;
mod fmt;
mod reading;
pub(crate) mod sandbox;
mod state;
mod variables;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgAction, Args, CommandFactory, Parser, Subcommand};
use hullform_model::{InstanceAddress, Selector};

pub(crate) use self::fmt::FmtArgs;
pub(crate) use self::reading::{DriftArgs, GraphFormat, OutputArgs, ShowArgs};
use self::sandbox::SandboxCommand;
pub(crate) use self::state::{InitArgs, LockArgs, StateCommand};
pub(crate) use self::variables::VariableArgs;
use crate::render::digest::Digest;

const GLOBAL: &str = "Options of every command";

/// Plan and apply GPU and AI platforms on Azure Kubernetes.
#[derive(Parser)]
#[command(
    name = "hullform",
    version,
    after_help = "Flags take one dash or two: -out=FILE is --out=FILE."
)]
pub(crate) struct Cli {
    /// Work in this folder
    #[arg(long, global = true, help_heading = GLOBAL, value_name = "DIR")]
    pub(crate) chdir: Option<PathBuf>,
    /// Rehearse in a sandbox under .hullform/, starting it if need be
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub(crate) sandbox: bool,
    /// Print no colours
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub(crate) no_color: bool,
    /// With false, never ask a question
    #[arg(long, global = true, help_heading = GLOBAL, value_name = "BOOL", default_value_t = true, action = ArgAction::Set)]
    pub(crate) input: bool,
    /// Complete the `backend` block. `init` remembers all of it but secrets
    #[arg(long, global = true, help_heading = GLOBAL, value_name = "NAME=VALUE|FILE")]
    pub(crate) backend_config: Vec<String>,
    #[command(subcommand)]
    pub(crate) command: Command,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Write an example configuration into a new folder
    New {
        /// gpu-operator, hypershift, kaito, karpenter, nap or nap-migration
        example: String,
        /// A new or empty folder
        dir: PathBuf,
    },
    /// Fetch the modules that come from git, and set up or change the backend
    Init(InitArgs),
    /// Check the configuration, with no state, variables or credentials
    Validate {
        /// Print the result as JSON
        #[arg(long)]
        json: bool,
    },
    /// Give files the canonical layout
    Fmt(FmtArgs),
    /// Show what apply would do
    Plan(PlanArgs),
    /// Make the changes, of a new plan or of a saved one
    Apply {
        /// A file from `plan -out`. It is applied with no further question, and takes only
        /// credentials and ephemeral variables afresh
        #[arg(conflicts_with_all = ["target", "replace", "refresh", "destroy", "refresh_only"])]
        plan: Option<PathBuf>,
        #[command(flatten)]
        goal: GoalArgs,
        #[command(flatten)]
        apply: ApplyArgs,
    },
    /// Delete everything that the state has
    Destroy(ApplyArgs),
    /// Compare what exists with the last apply. Exits 0 if clean, 2 if drifted, 1 if it cannot tell
    Drift(DriftArgs),
    /// Show a saved plan, or the state
    Show(ShowArgs),
    /// Print the outputs of the last apply
    Output(OutputArgs),
    /// Print the dependency graph, with the inferred edges
    Graph {
        #[arg(long, value_enum, default_value_t = GraphFormat::Dot)]
        format: GraphFormat,
        #[command(flatten)]
        variables: VariableArgs,
    },
    /// Look at or edit the state
    #[command(subcommand)]
    State(StateCommand),
    /// Put an object that exists into the state, at once and without changing it
    Import {
        address: InstanceAddress,
        /// As an `import` block would have it
        id: String,
        #[command(flatten)]
        variables: VariableArgs,
        #[command(flatten)]
        lock: LockArgs,
    },
    /// Keep an object whose provisioner failed from being replaced
    Untaint {
        address: InstanceAddress,
        #[command(flatten)]
        lock: LockArgs,
    },
    /// Take the lock of a backend from its holder. That of a dead process ends by itself
    ForceUnlock {
        /// As the error that names the holder gives it
        id: String,
        /// Do not ask
        #[arg(long)]
        force: bool,
    },
    /// Print a managed cluster's kubeconfig
    Kubeconfig {
        address: InstanceAddress,
        #[command(flatten)]
        variables: VariableArgs,
    },
    /// Run a local Azure with real Kubernetes control planes
    #[command(subcommand)]
    Sandbox(SandboxCommand),
    /// Check the sign-in, its rights, helm, the state's store and the sandbox's programs
    Doctor(VariableArgs),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print the manual page
    Man,
    /// Print the version and the platform
    Version {
        /// Print them as JSON
        #[arg(long)]
        json: bool,
    },
}

fn plan_path(text: &str) -> Result<PathBuf, &'static str> {
    let stem = text.strip_suffix(".json").unwrap_or(text);
    match [".tf", ".tfvars", ".hcl"].iter().any(|ending| stem.ends_with(ending)) {
        true => Err("that is the name of a configuration file"),
        false => Ok(text.into()),
    }
}

#[derive(Args)]
pub(crate) struct PlanArgs {
    /// Save the plan, for `apply FILE`. It holds secrets
    #[arg(long, value_name = "FILE", value_parser = plan_path)]
    pub(crate) out: Option<PathBuf>,
    /// Write a block into this new file for each `import` block that lacks one
    #[arg(long, value_name = "FILE", conflicts_with_all = ["offline", "destroy", "refresh_only"])]
    pub(crate) generate_config_out: Option<PathBuf>,
    /// Use no credentials and no network. Such a plan cannot be applied
    #[arg(long, conflicts_with = "refresh_only")]
    pub(crate) offline: bool,
    /// Exit with 2 if there are changes
    #[arg(long)]
    pub(crate) detailed_exitcode: bool,
    /// Let the plan run this credential program. Unasked, it runs only kubelogin
    #[arg(long, value_name = "PROGRAM")]
    pub(crate) allow_exec: Vec<String>,
    #[command(flatten)]
    pub(crate) goal: GoalArgs,
    #[command(flatten)]
    pub(crate) guards: GuardArgs,
    #[command(flatten)]
    pub(crate) planning: PlanningArgs,
}

#[derive(Args)]
pub(crate) struct ApplyArgs {
    /// Do not ask before making the changes
    #[arg(long)]
    pub(crate) auto_approve: bool,
    /// Agree to what the plan says that this change destroys, such as all that is in a cluster
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) allow_loss: Vec<InstanceAddress>,
    /// Go ahead, with no question, only if the plan has this digest
    #[arg(long, value_name = "DIGEST")]
    pub(crate) expect: Option<Digest>,
    #[command(flatten)]
    pub(crate) guards: GuardArgs,
    #[command(flatten)]
    pub(crate) planning: PlanningArgs,
}

#[derive(Args)]
pub(crate) struct GuardArgs {
    /// Fail if anything would be destroyed or replaced
    #[arg(long)]
    pub(crate) deny_destroy: bool,
    /// Fail if the machines could cost more a month, or if that cannot be told
    #[arg(long, value_name = "DOLLARS", value_parser = cents)]
    pub(crate) max_monthly_cost: Option<u64>,
}

fn cents(dollars: &str) -> Result<u64, &'static str> {
    let dollars = dollars.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    dollars.map(|it| (it * 100.0).round() as u64).ok_or("write US dollars, such as 5000")
}

#[derive(Args, Default)]
pub(crate) struct GoalArgs {
    /// Delete everything
    #[arg(long, conflicts_with_all = ["refresh_only", "replace"])]
    pub(crate) destroy: bool,
    /// Only make the state match what exists
    #[arg(long, conflicts_with_all = ["replace", "refresh"])]
    pub(crate) refresh_only: bool,
    /// Replace this instance even if it has not changed
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) replace: Vec<InstanceAddress>,
}

#[derive(Args)]
pub(crate) struct PlanningArgs {
    /// Print a stream of JSON events, and ask no question
    #[arg(long)]
    pub(crate) json: bool,
    /// Only this module, resource or instance, and what it depends on
    #[arg(long, value_name = "ADDRESS")]
    pub(crate) target: Vec<Selector>,
    /// With false, trust the state instead of reading the objects
    #[arg(long, value_name = "BOOL", default_value_t = true, action = ArgAction::Set)]
    pub(crate) refresh: bool,
    /// How many objects to work on at once [default: 32, besides those that wait for a server]
    #[arg(long, value_name = "N")]
    pub(crate) parallelism: Option<NonZeroUsize>,
    #[command(flatten)]
    pub(crate) variables: VariableArgs,
    #[command(flatten)]
    pub(crate) lock: LockArgs,
}

pub(crate) const DEFAULT_PARALLELISM: NonZeroUsize = NonZeroUsize::new(32).unwrap();

impl Cli {
    pub(crate) fn from_command_line(
        words: impl Iterator<Item = OsString>,
    ) -> Result<Self, clap::Error> {
        let mut flags_ended = false;
        let with_two_dashes = |word: OsString| {
            flags_ended |= word == "--";
            match word.as_encoded_bytes() {
                [b'-', b'a'..=b'z', _, ..] if !flags_ended => {
                    [OsString::from("-"), word].into_iter().collect()
                }
                _ => word,
            }
        };
        let words: Vec<_> = words.map(with_two_dashes).collect();
        // Only help has examples, so other runs are spared adding them.
        Self::try_parse_from(&words)
            .map_err(|plain| Self::described().try_get_matches_from(&words).err().unwrap_or(plain))
    }

    /// The whole command line, with its examples.
    pub(crate) fn described() -> clap::Command {
        examples::added_to(Self::command(), "")
    }
}
