//! The `hullform` command: arguments, wiring and rendering. Every decision is the engine's.

mod args;
mod backend;
mod commands;
mod interrupts;
mod logging;
mod rehearsal;
mod render;
mod shell;
mod terminal;
mod workspace;

use std::process::ExitCode;

use hullform_model::Diagnostic;

use crate::args::Cli;
use crate::terminal::Terminal;

/// A plan is mostly small allocations.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Values and types are walked recursively. Only the part that is used costs memory.
const STACK_BYTES: usize = 256 << 20;

fn main() -> ExitCode {
    let cli = match Cli::from_command_line(std::env::args_os()) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            // clap would exit with 2, which for a plan means "there are changes".
            return if usage.use_stderr() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
        }
    };
    // Joining the thread would wait for the allocator to tidy a heap that is about to go.
    let (done, status) = std::sync::mpsc::channel();
    let _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || done.send(run(cli)));
    status.recv().unwrap_or(ExitCode::FAILURE)
}

fn run(cli: Cli) -> ExitCode {
    let terminal = Terminal::new(cli.no_color);
    let outcome = match tokio::runtime::Runtime::new() {
        Ok(runtime) => {
            let outcome = runtime.block_on(commands::run(cli, &terminal));
            // After an interrupt, blocking work that was left behind must not hold up the exit.
            runtime.shutdown_background();
            outcome
        }
        Err(error) => Err(Diagnostic::error("cannot start").caused_by(&error).into()),
    };
    outcome.unwrap_or_else(|problems| {
        terminal.diagnose(&problems);
        ExitCode::FAILURE
    })
}
