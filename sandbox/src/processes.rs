//! Starting processes, and ending only those that provably belong to one sandbox.

use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, Instant};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use tokio::process::{Child, Command};

use crate::folder::Folder;
use crate::programs::SERVERS;
use crate::{Error, files};

const END_LIMIT: Duration = Duration::from_secs(30);

/// Starts a process that holds none of our standard streams open.
pub(crate) fn spawn_logged(command: &mut Command, log: &Path) -> Result<Child, Error> {
    command.stdin(Stdio::null()).stdout(files::append_to(log)?).stderr(files::append_to(log)?);
    let failed = Error::io("run", Path::new(command.as_std().get_program()));
    command.spawn().map_err(failed)
}

/// The daemon's pid is trusted only while its lock is held, since pids are reused.
pub(crate) async fn end_daemon(folder: &Folder) -> Result<(), Error> {
    let started = Instant::now();
    while folder.daemon_is_alive() {
        let pid = files::read_json::<u32>(&folder.daemon_pid());
        if started.elapsed() > END_LIMIT {
            return Err(Error::Survivor(pid?));
        }
        // A daemon that has only just taken the lock will write its pid in a moment.
        if let Ok(pid) = pid.map(Pid::from_u32)
            && let Some(daemon) = inspect(ProcessesToUpdate::Some(&[pid]))?.process(pid)
            && daemon.cmd().iter().any(|argument| argument == folder.path())
        {
            daemon.kill();
        }
        tokio::time::sleep(files::POLL).await;
    }
    Ok(())
}

/// Servers are recognised by their command lines and not by pid files, so that a daemon killed
/// just after starting one cannot leave it unaccounted for. Their data is about to be deleted,
/// so a graceful stop would buy nothing.
pub(crate) async fn end_control_planes(folder: &Folder) -> Result<(), Error> {
    let started = Instant::now();
    loop {
        let system = inspect(ProcessesToUpdate::All)?;
        let ours: Vec<_> = servers(&system, folder).collect();
        let Some(first) = ours.first() else {
            return Ok(());
        };
        if started.elapsed() > END_LIMIT {
            return Err(Error::Survivor(first.pid().as_u32()));
        }
        for server in ours {
            server.kill();
        }
        tokio::time::sleep(files::POLL).await;
    }
}

/// The control-plane programs that were given a file of one of this sandbox's clusters.
pub(crate) fn servers<'a>(
    system: &'a System,
    folder: &Folder,
) -> impl Iterator<Item = &'a Process> + use<'a> {
    let clusters = folder.clusters();
    system.processes().values().filter(move |process| {
        let Some((program, flags)) = process.cmd().split_first() else {
            return false;
        };
        let mut values = flags.iter().filter_map(|flag| Some(flag.to_str()?.split_once('=')?.1));
        SERVERS.iter().any(|name| Path::new(program).ends_with(name))
            && values.any(|value| Path::new(value).starts_with(&clusters))
    })
}

pub(crate) fn inspect(processes: ProcessesToUpdate<'_>) -> Result<System, Error> {
    let command_lines = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
    let mut system = System::new().map_err(Error::Processes)?;
    system.refresh_processes_specifics(processes, true, command_lines);
    Ok(system)
}
