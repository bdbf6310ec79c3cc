//! The arguments of `fmt`. As in Terraform, each switch may be given a value: `-list=false`.

use std::path::PathBuf;

use clap::{Arg, ArgAction, Args};

#[derive(Args)]
#[command(mut_args(with_optional_value))]
pub(crate) struct FmtArgs {
    /// Files and folders, or - for standard input
    #[arg(value_name = "TARGET", default_value = ".")]
    pub(crate) targets: Vec<PathBuf>,
    /// Write nothing, and exit with 3 if a file is not formatted
    #[arg(long)]
    pub(crate) check: bool,
    /// Show the changes
    #[arg(long)]
    pub(crate) diff: bool,
    /// Look into subfolders too
    #[arg(long)]
    pub(crate) recursive: bool,
    /// With false, do not name the files that change
    #[arg(long, default_value_t = true)]
    pub(crate) list: bool,
    /// With false, leave the files as they are
    #[arg(long, default_value_t = true)]
    pub(crate) write: bool,
}

fn with_optional_value(arg: Arg) -> Arg {
    if arg.is_positional() {
        return arg;
    }
    let default = if arg.get_default_values().is_empty() { "false" } else { "true" };
    arg.action(ArgAction::Set)
        .value_name("BOOL")
        .num_args(0..=1)
        .require_equals(true)
        .default_value(default)
        .default_missing_value("true")
        .hide_default_value(true)
        .hide_possible_values(true)
}
