//! What only Unix has. [`require_linux`] keeps a sandbox from starting anywhere else, so the other
//! versions exist only to let the rest of the program be built there.

pub(crate) use imp::*;

use crate::Error;

pub(crate) fn require_linux() -> Result<(), Error> {
    if cfg!(target_os = "linux") { Ok(()) } else { Err(Error::NotLinux) }
}

#[cfg(unix)]
mod imp {
    use std::fs::{self, DirBuilder, Permissions};
    use std::io;
    use std::os::unix::fs::{DirBuilderExt, PermissionsExt, symlink};
    use std::path::Path;

    pub(crate) use tokio::net::{UnixListener as Listener, UnixStream as Stream};
    use tokio::process::Command;
    use tokio::signal::unix::{Signal, SignalKind, signal};

    pub(crate) fn create_private_dir(path: &Path) -> io::Result<()> {
        DirBuilder::new().recursive(true).mode(0o700).create(path)
    }

    pub(crate) fn is_executable(path: &Path) -> bool {
        fs::metadata(path).is_ok_and(|it| it.is_file() && it.permissions().mode() & 0o111 != 0)
    }

    pub(crate) fn make_executable(path: &Path) -> io::Result<()> {
        fs::set_permissions(path, Permissions::from_mode(0o755))
    }

    /// In a group of its own, a process outlives a Ctrl-C meant for the command that started it.
    pub(crate) fn detach(command: &mut Command) {
        command.process_group(0);
    }

    pub(crate) fn terminations() -> io::Result<Signal> {
        signal(SignalKind::terminate())
    }

    /// Binds through a short-lived link if the folder's own path is too long for a socket.
    pub(crate) fn listen(dir: &Path, name: &str) -> io::Result<Listener> {
        Listener::bind(dir.join(name)).or_else(|_| {
            let short = tempfile::tempdir_in("/tmp")?;
            let link = short.path().join("cluster");
            symlink(dir, &link)?;
            Listener::bind(link.join(name))
        })
    }
}

#[cfg(not(unix))]
mod imp {
    use std::io::{self, ErrorKind::Unsupported};
    use std::path::Path;

    pub(crate) use tokio::net::{TcpListener as Listener, TcpStream as Stream};
    use tokio::process::Command;
    use tokio::sync::mpsc::Receiver;

    pub(crate) fn create_private_dir(_: &Path) -> io::Result<()> {
        Err(Unsupported.into())
    }

    pub(crate) fn is_executable(_: &Path) -> bool {
        false
    }

    pub(crate) fn make_executable(_: &Path) -> io::Result<()> {
        Err(Unsupported.into())
    }

    pub(crate) fn detach(_: &mut Command) {}

    pub(crate) fn terminations() -> io::Result<Receiver<()>> {
        Err(Unsupported.into())
    }

    pub(crate) fn listen(_: &Path, _: &str) -> io::Result<Listener> {
        Err(Unsupported.into())
    }
}
