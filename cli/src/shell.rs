//! Running the commands of provisioners on this machine.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;
use std::pin::pin;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use async_trait::async_trait;
use hullform_core::{Command, Shell};
use hullform_model::Diagnostic;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::time::{sleep, timeout};

const SYSTEM_SHELL: [&str; 2] = if cfg!(windows) { ["cmd", "/C"] } else { ["/bin/sh", "-c"] };
const LONGEST_LINE: u64 = 64 << 10;
/// What a command leaves running may hold its pipes open for good.
const LAST_WORDS: Duration = Duration::from_secs(1);
/// Ctrl-C ends a command at once. Its failure must not be told before the signal is.
const SIGNAL_DELAY: Duration = Duration::from_millis(100);

type Output<'a> = &'a (dyn for<'l> Fn(&'l str) + Sync);

/// Commands get this environment, and what they add to it.
pub(crate) struct LocalShell(pub(crate) BTreeMap<String, String>);

#[async_trait]
impl Shell for LocalShell {
    async fn run(&self, command: &Command, output: Output<'_>) -> Result<(), Diagnostic> {
        if let Some(dir) = command.working_dir.as_ref().filter(|dir| !Path::new(dir).is_dir()) {
            let detail = format!("Its `working_dir`, {dir}, is not a folder.");
            return Err(Diagnostic::error("cannot run the command").detail(detail));
        }
        let (program, mut process) = self.process(command);
        let status = finish(&mut process, output).await.map_err(|error| {
            Diagnostic::error("cannot run the command").detail(format!("{program}: {error}."))
        })?;
        if status.success() {
            return Ok(());
        }
        sleep(SIGNAL_DELAY).await;
        Err(Diagnostic::error("the command failed").detail(format!("It ended with {status}.")))
    }
}

impl LocalShell {
    fn process<'a>(&self, command: &'a Command) -> (&'a str, tokio::process::Command) {
        let (program, flags) = match command.interpreter.split_first() {
            Some((program, flags)) => {
                (program.as_str(), flags.iter().map(String::as_str).collect())
            }
            None => (SYSTEM_SHELL[0], SYSTEM_SHELL[1..].to_vec()),
        };
        let mut process = tokio::process::Command::new(program);
        process.args::<Vec<&str>, _>(flags).arg(&command.text);
        process.env_clear().envs(&self.0).envs(&command.environment);
        process.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        process.current_dir(command.working_dir.as_deref().unwrap_or(".")).kill_on_drop(true);
        (program, process)
    }
}

async fn finish(
    process: &mut tokio::process::Command,
    output: Output<'_>,
) -> io::Result<ExitStatus> {
    let mut child = process.spawn()?;
    let (stdout, stderr) = (child.stdout.take(), child.stderr.take());
    let mut relayed = pin!(async { tokio::join!(relay(stdout, output), relay(stderr, output)) });
    tokio::select! {
        _ = &mut relayed => child.wait().await,
        status = child.wait() => {
            let _ = timeout(LAST_WORDS, relayed).await;
            status
        }
    }
}

async fn relay(pipe: Option<impl AsyncRead + Unpin>, output: Output<'_>) {
    let Some(mut pipe) = pipe.map(BufReader::new) else { return };
    let mut line = Vec::new();
    while let Ok(1..) = (&mut pipe).take(LONGEST_LINE).read_until(b'\n', &mut line).await {
        output(String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n']));
        line.clear();
    }
}
