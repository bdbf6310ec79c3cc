//! The arguments of the commands that only look: `show`, `drift`, `output` and `graph`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::{DEFAULT_PARALLELISM, VariableArgs};
use crate::render::markdown;

#[derive(Args)]
pub(crate) struct ShowArgs {
    /// A file from `plan -out`. With none, the state is shown
    #[arg(required_if_eq_any = [("markdown", "true"), ("digest", "true")])]
    pub(crate) plan: Option<PathBuf>,
    /// Print Terraform's JSON format
    #[arg(long)]
    pub(crate) json: bool,
    /// Put sensitive values into the JSON
    #[arg(long, requires = "json", conflicts_with_all = ["markdown", "digest"])]
    pub(crate) show_sensitive: bool,
    /// Print the digest of the plan's changes, for `apply -expect`
    #[arg(long, conflicts_with_all = ["json", "markdown"])]
    pub(crate) digest: bool,
    #[command(flatten)]
    pub(crate) markdown: MarkdownArgs,
}

#[derive(Args)]
pub(crate) struct MarkdownArgs {
    /// Print Markdown, for a comment or an issue
    #[arg(long, conflicts_with = "json")]
    pub(crate) markdown: bool,
    /// Cut the Markdown to this size, the least dangerous parts first
    #[arg(long, value_name = "N", requires = "markdown", default_value_t = markdown::USUAL_LIMIT)]
    pub(crate) max_bytes: usize,
}

#[derive(Args)]
pub(crate) struct DriftArgs {
    /// Print the result as JSON
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) markdown: MarkdownArgs,
    /// How many objects to read at once
    #[arg(long, value_name = "N", default_value_t = DEFAULT_PARALLELISM)]
    pub(crate) parallelism: NonZeroUsize,
    #[command(flatten)]
    pub(crate) variables: VariableArgs,
}

#[derive(Args)]
pub(crate) struct OutputArgs {
    /// With none, all are printed
    pub(crate) name: Option<String>,
    /// Print JSON, sensitive values included
    #[arg(long)]
    pub(crate) json: bool,
    /// Print one string, number or bool as it is, even if it is sensitive
    #[arg(long, requires = "name", conflicts_with = "json")]
    pub(crate) raw: bool,
    #[command(flatten)]
    pub(crate) variables: VariableArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum GraphFormat {
    Dot,
    Mermaid,
}
