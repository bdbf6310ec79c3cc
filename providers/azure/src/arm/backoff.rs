//! Pauses that start short and grow.

use std::time::Duration;

const FIRST: Duration = Duration::from_millis(200);
const LONGEST: Duration = Duration::from_secs(10);
/// The most that Resource Manager's contract lets a server ask for.
pub(super) const LONGEST_ASKED: Duration = Duration::from_secs(600);

pub(crate) struct Backoff {
    next: Duration,
    pauses_left: u32,
}

impl Backoff {
    /// For a wait that only the step's deadline ends.
    pub(crate) fn new() -> Self {
        Self::limited(u32::MAX)
    }

    pub(crate) fn limited(pauses: u32) -> Self {
        Self { next: FIRST, pauses_left: pauses }
    }

    /// Sleeps and returns true, unless the pauses are used up.
    pub(crate) async fn pause(&mut self) -> bool {
        self.pause_for(None).await
    }

    /// Like [`Backoff::pause`], but for at least as long as the server asked.
    pub(super) async fn pause_for(&mut self, asked: Option<Duration>) -> bool {
        let Some(left) = self.pauses_left.checked_sub(1) else { return false };
        tokio::time::sleep(asked.unwrap_or_default().clamp(self.next, LONGEST_ASKED)).await;
        *self = Self { next: (self.next * 3 / 2).min(LONGEST), pauses_left: left };
        true
    }
}
