//! Tidying up after a process that was killed and so could not do it itself.

use std::path::Path;
use std::process::{Child, Command, Stdio};

/// A shell that acts once this process is gone, which it sees by the end of its input. It leads a
/// process group of its own. Dropping it kills that group, and so calls its errand off.
pub(super) struct Minder(Child);

impl Minder {
    /// Kills whatever has [joined](Self::group) it.
    #[cfg(unix)]
    pub(super) fn of_processes() -> Option<Self> {
        Self::start("kill -KILL 0", Path::new("sh"))
    }

    pub(super) fn of_folder(path: &Path) -> Option<Self> {
        Self::start(r#"command -p rm -rf -- "$0""#, path)
    }

    /// `None` where there is no shell.
    fn start(errand: &str, operand: &Path) -> Option<Self> {
        let mut shell = Command::new("/bin/sh");
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        shell.arg("-c").arg(format!("trap '' HUP INT TERM; read -r _; {errand}")).arg(operand);
        shell.env_clear().stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        shell.spawn().ok().map(Self)
    }

    #[cfg(unix)]
    pub(super) fn group(&self) -> i32 {
        self.0.id().cast_signed()
    }
}

impl Drop for Minder {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            kill_process_group(Pid::from_child(&self.0), Signal::KILL).ok();
        }
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}
