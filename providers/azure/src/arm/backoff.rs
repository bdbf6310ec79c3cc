//! Pauses that start short and grow.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(200);
const LONGEST: Duration = Duration::from_secs(10);
/// The most that Resource Manager's contract lets a server ask for.
pub(super) const LONGEST_ASKED: Duration = Duration::from_secs(600);

pub(crate) struct Backoff {
    waited: Duration,
    /// Each pause is longer than the first by the wait so far, divided by this.
    divisor: u32,
    pauses_left: u32,
}

impl Backoff {
    /// For a wait that only the step's deadline ends.
    pub(crate) fn new() -> Self {
        Self::limited(u32::MAX)
    }

    /// For looking at work in progress, whose end should be noticed soon after it comes.
    pub(super) fn attentive() -> Self {
        Self { divisor: 20, ..Self::new() }
    }

    pub(crate) fn limited(pauses: u32) -> Self {
        Self { waited: Duration::ZERO, divisor: 2, pauses_left: pauses }
    }

    /// Sleeps and returns true, unless the pauses are used up.
    pub(crate) async fn pause(&mut self) -> bool {
        self.pause_for(None).await
    }

    /// Like [`Backoff::pause`], but for at least as long as the server asked.
    pub(super) async fn pause_for(&mut self, asked: Option<Duration>) -> bool {
        let Some(left) = self.pauses_left.checked_sub(1) else { return false };
        let pause = (FIRST + self.waited / self.divisor).min(LONGEST);
        tokio::time::sleep(asked.unwrap_or_default().clamp(pause, LONGEST_ASKED)).await;
        (self.waited, self.pauses_left) = (self.waited + pause, left);
        true
    }
}
