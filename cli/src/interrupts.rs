//! Ctrl-C and SIGTERM during an apply.

use std::io;
use std::time::Duration;

use hullform_core::Brake;
use hullform_model::Diagnostic;

/// How long running steps get to end. GitHub Actions sends its second signal 7.5 s after the
/// first, and `docker stop` kills after 10 s.
const GRACE: Duration = Duration::from_secs(5);

/// Runs `apply`, pressing `brake` at the first signal. At the second, it is dropped: that ends its
/// child processes, and the journal already has what it began.
pub(crate) async fn heeding<T>(
    brake: &Brake,
    say: impl Fn(&str),
    apply: impl Future<Output = T>,
) -> Result<T, Diagnostic> {
    let mut signals = listen()?;
    let second_signal = async {
        signals.next().await;
        brake.stop();
        say(&format!(
            "Stopping: no new step starts, and running ones have {} s. Interrupt again to exit at once.",
            GRACE.as_secs()
        ));
        if tokio::time::timeout(GRACE, signals.next()).await.is_err() {
            brake.abandon();
            signals.next().await;
        }
    };
    tokio::select! {
        biased;
        () = second_signal => {
            Err(Diagnostic::error("interrupted").hint("run the command again to resume"))
        }
        result = apply => Ok(result),
    }
}

/// Notes signals for as long as a lock is held, so that none ends the process before it lets go.
pub(crate) struct Watch {
    signals: Signals,
    was_signalled: bool,
}

impl Watch {
    pub(crate) fn start() -> Result<Self, Diagnostic> {
        Ok(Self { signals: listen()?, was_signalled: false })
    }

    /// Runs `work` until it ends or a signal comes. It does not start if one has come before.
    pub(crate) async fn first_of<T>(
        &mut self,
        work: impl Future<Output = T>,
    ) -> Result<T, Diagnostic> {
        if !self.was_signalled {
            tokio::select! {
                biased;
                () = self.signals.next() => self.was_signalled = true,
                result = work => return Ok(result),
            }
        }
        Err(Diagnostic::error("interrupted"))
    }

    /// Also fails for a signal that came while `work` was too busy to be dropped.
    pub(crate) async fn unless_signalled<T>(
        &mut self,
        work: impl Future<Output = T>,
    ) -> Result<T, Diagnostic> {
        let result = self.first_of(work).await?;
        self.first_of(async { result }).await
    }
}

fn listen() -> Result<Signals, Diagnostic> {
    Signals::listen()
        .map_err(|error| Diagnostic::error("cannot listen for signals").caused_by(&error))
}

#[cfg(unix)]
struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    fn listen() -> io::Result<Self> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Self([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    }
}

#[cfg(windows)]
struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    fn listen() -> io::Result<Self> {
        tokio::signal::windows::ctrl_c().map(Self)
    }

    async fn next(&mut self) {
        self.0.recv().await;
    }
}
