//! `hullform sandbox`.

use std::path::PathBuf;

use hullform_sandbox::Charts;
use serde_json::json;

use super::Outcome;
use crate::args::sandbox::{ChartSource, Folder, SandboxCommand};
use crate::rehearsal::{self, failure};
use crate::terminal::{note, print_exactly};
use crate::workspace::Location;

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
        SandboxCommand::Set { folder, changes } => {
            let sandbox = rehearsal::open(&folder.path(location))?;
            let current = sandbox.inventory().await.map_err(|error| failure(&error))?.conditions;
            let conditions = changes.applied_to(current);
            sandbox.set_conditions(&conditions).await.map_err(|error| failure(&error))?;
            print_exactly(&format!("{:#}\n", json!(conditions)))?;
        }
        SandboxCommand::Show(folder) => {
            let sandbox = rehearsal::open(&folder.path(location))?;
            let inventory = sandbox.inventory().await.map_err(|error| failure(&error))?;
            print_exactly(&format!("{:#}\n", json!(inventory)))?;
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
