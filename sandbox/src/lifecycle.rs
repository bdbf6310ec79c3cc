//! Starting and stopping a sandbox from outside its daemon.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tokio::process::Command;
use url::Url;

use crate::folder::{Folder, Settings};
use crate::programs::Programs;
use crate::{Charts, Error, Progress, Sandbox, files, os, processes};

const DAEMON_START_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug)]
pub struct UpOptions {
    /// A new or empty folder, or one that has been a sandbox before.
    pub dir: PathBuf,
    /// Origins that rehearsals may contact besides the sandbox's own.
    pub allow: Vec<Url>,
    pub charts: Charts,
    /// A program and its arguments. It is run with the absolute folder appended, and must call
    /// [`serve`](crate::serve) on that folder.
    pub daemon: Vec<OsString>,
}

/// Starts a sandbox, fetching any missing programs, and returns when it is ready.
///
/// A sandbox that is already running is kept and only widened: it gains the allowed origins,
/// and [`Charts::Upstream`] if that is asked for.
pub async fn up(options: UpOptions, progress: Progress<'_>) -> Result<Sandbox, Error> {
    os::require_linux()?;
    let folder = Folder::claim(&options.dir)?;
    let _turn = folder.take_turn().await?;
    let running = folder.is_ready();
    let mut settings = if running {
        files::read_json(&folder.settings())?
    } else {
        // Whatever a dead daemon left describes an Azure that no longer exists.
        dismantle(&folder).await?;
        let programs = Programs::find_or_install(progress).await?;
        Settings { allow: Vec::new(), charts: Charts::StandIn, programs }
    };
    settings.allow.extend(options.allow.into_iter().map(String::from));
    settings.allow.sort();
    settings.allow.dedup();
    if options.charts == Charts::Upstream {
        settings.charts = Charts::Upstream;
    }
    files::write_json(&folder.settings(), &settings)?;
    if !running {
        progress("Starting the sandbox");
        start_daemon(&folder, &options.daemon).await?;
    }
    Sandbox::open(folder.path())
}

/// Ends a sandbox's processes and removes what it made, rehearsal state included.
///
/// This works after the daemon was killed, and does nothing to a folder that is no sandbox.
pub async fn down(dir: &Path) -> Result<(), Error> {
    let Some(folder) = Folder::find(dir) else {
        return Ok(());
    };
    let _turn = folder.take_turn().await?;
    dismantle(&folder).await
}

async fn dismantle(folder: &Folder) -> Result<(), Error> {
    processes::end_daemon(folder).await?;
    processes::end_control_planes(folder).await?;
    folder.clear()
}

async fn start_daemon(folder: &Folder, command: &[OsString]) -> Result<(), Error> {
    let (program, arguments) = command.split_first().ok_or(Error::NoDaemonCommand)?;
    let log = folder.daemon_log();
    let mut command = Command::new(program);
    os::detach(command.args(arguments).arg(folder.path()));
    let mut daemon = processes::spawn_logged(&mut command, &log)?;

    let started = Instant::now();
    while !folder.is_ready() {
        let problem = match daemon.try_wait() {
            Ok(Some(status)) => format!("ended ({status})"),
            _ if started.elapsed() > DAEMON_START_LIMIT => "did not become ready".to_owned(),
            _ => {
                tokio::time::sleep(files::POLL).await;
                continue;
            }
        };
        // This fails only if it has ended already.
        let _ = daemon.kill().await;
        return Err(Error::start("the sandbox's daemon", problem, &log));
    }
    Ok(())
}
