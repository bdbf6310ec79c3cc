//! One module for each command.

mod about;
mod apply;
mod doctor;
mod drift;
mod fmt;
mod graph;
mod guards;
mod import;
mod init;
mod locking;
mod migrate;
mod new;
mod output;
mod plan;
mod sandbox;
mod secrecy;
mod show;
mod state;
mod terraform_state;
mod validate;
mod whole_state;

use std::process::ExitCode;

use hullform_model::Diagnostics;

use crate::args::{Cli, Command, GoalArgs};
use crate::logging;
use crate::terminal::Terminal;
use crate::workspace::{Location, Options, Workspace};

/// An error means exit status 1, and its diagnostics have yet to be printed.
type Outcome<T = ()> = Result<T, Diagnostics>;

pub(crate) async fn run(cli: Cli, terminal: &Terminal) -> Outcome<ExitCode> {
    let location = Location::enter(cli.chdir.as_deref())?;
    // These need neither providers nor a store.
    match cli.command {
        Command::Fmt(args) => return Ok(fmt::run(&args, terminal)),
        Command::New { example, dir } => new::run(&example, &dir)?,
        Command::Sandbox(command) => sandbox::run(command, &location).await?,
        Command::Completions { shell } => about::completions(shell)?,
        Command::Man => about::man()?,
        Command::Version { json } => about::version(json)?,
        _ => return run_in_workspace(cli, location, terminal).await,
    }
    Ok(ExitCode::SUCCESS)
}

async fn run_in_workspace(cli: Cli, location: Location, terminal: &Terminal) -> Outcome<ExitCode> {
    logging::start_if_asked();
    let command = cli.command;
    let (planning, runnable) = match &command {
        Command::Plan(args) => (Some(&args.planning), Some(args.allow_exec.clone())),
        Command::Apply { apply, .. } | Command::Destroy(apply) => (Some(&apply.planning), None),
        Command::Graph { .. } => (None, Some(Vec::new())),
        _ => (None, None),
    };
    if planning.is_some_and(|args| args.json) {
        terminal.stream_json();
    }
    let options = Options {
        runnable,
        own_sandbox: cli.sandbox,
        may_ask: cli.input && !terminal.streams_json(),
        backend_config: cli.backend_config,
    };
    let workspace = &Workspace::open(location, options, terminal).await?;
    match command {
        Command::Validate { json } => return validate::run(workspace, json),
        Command::Plan(args) => return plan::run(workspace, args).await,
        Command::Drift(args) => return drift::run(workspace, args).await,
        Command::Doctor(variables) => return doctor::run(workspace, variables).await,
        Command::Init(args) => init::run(workspace, &args).await?,
        Command::ForceUnlock { id, force } => locking::force_unlock(workspace, &id, force).await?,
        Command::Apply { plan: Some(path), apply, .. } => {
            apply::saved(workspace, &path, &apply).await?
        }
        Command::Apply { plan: None, goal, apply } => apply::fresh(workspace, goal, apply).await?,
        Command::Destroy(apply) => {
            apply::fresh(workspace, GoalArgs { destroy: true, ..GoalArgs::default() }, apply)
                .await?;
        }
        Command::Show(args) => show::run(workspace, args).await?,
        Command::Output(args) => output::run(workspace, args).await?,
        Command::Kubeconfig { address, variables } => {
            output::kubeconfig(workspace, &address, variables).await?
        }
        Command::Graph { format, variables } => graph::run(workspace, format, variables).await?,
        Command::Import { address, id, variables, lock } => {
            import::run(workspace, &address, &id, variables, &lock).await?;
        }
        Command::Untaint { address, lock } => state::untaint(workspace, &address, &lock).await?,
        Command::State(command) => state::run(workspace, command).await?,
        Command::New { .. }
        | Command::Sandbox(_)
        | Command::Fmt(_)
        | Command::Completions { .. }
        | Command::Man
        | Command::Version { .. } => {}
    }
    Ok(ExitCode::SUCCESS)
}

/// Prints the diagnostics of a result that the engine gave, or fails with them.
fn accept<T>(
    workspace: &Workspace<'_>,
    (result, diagnostics): (Option<T>, Diagnostics),
) -> Outcome<T> {
    match result {
        Some(result) => {
            workspace.terminal.diagnose(&diagnostics);
            Ok(result)
        }
        None => Err(diagnostics),
    }
}
