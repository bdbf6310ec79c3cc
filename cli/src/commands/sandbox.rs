//! `hullform sandbox`.

use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use hullform_sandbox::Charts;
use url::Url;

use super::Outcome;
use crate::rehearsal::{self, failure};
use crate::terminal::{note, print_exactly};
use crate::workspace::Location;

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
    dir: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum ChartSource {
    StandIn,
    Upstream,
}

impl Folder {
    fn path(self, location: &Location) -> PathBuf {
        self.dir
            .or_else(|| location.path_in_variable("HULLFORM_SANDBOX"))
            .unwrap_or(rehearsal::DEFAULT_DIR.into())
    }
}

pub(super) async fn run(command: SandboxCommand, location: &Location) -> Outcome {
    match command {
        SandboxCommand::Up { folder, allow, charts } => {
            let charts = match charts {
                ChartSource::StandIn => Charts::StandIn,
                ChartSource::Upstream => Charts::Upstream,
            };
            let sandbox = rehearsal::start(folder.path(location), allow, charts).await?;
            let dir = shell_word(&sandbox.dir().to_string_lossy());
            note(&format!(
                "The sandbox is up. Turn it on with: eval \"$(hullform sandbox env -dir={dir})\""
            ));
        }
        SandboxCommand::Env(folder) => {
            let variables = rehearsal::open(&folder.path(location))?.environment();
            let lines = variables
                .iter()
                .map(|(name, value)| format!("export {name}={}\n", shell_word(value)));
            print_exactly(&lines.collect::<String>())?;
        }
        SandboxCommand::Down(folder) => {
            hullform_sandbox::down(&folder.path(location))
                .await
                .map_err(|error| failure(&error))?;
            note("The sandbox is down.");
        }
        SandboxCommand::Serve { dir } => {
            hullform_sandbox::serve(&dir).await.map_err(|error| failure(&error))?
        }
    }
    Ok(())
}

fn shell_word(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
