//! Resource Manager's limits on a subscription's requests.
//!
//! Each kind of request draws on a bucket that holds a few hundred and refills steadily. Requests
//! go unchecked until Azure says that a bucket is empty, and from then on at its rate of refill.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reqwest::Method;
use tokio::time::Instant;

const BETWEEN_READS: Duration = Duration::from_millis(40);
const BETWEEN_WRITES: Duration = Duration::from_millis(100);

/// For each bucket that has run dry, the time of the next free turn.
#[derive(Default)]
pub(crate) struct Pace {
    reads: Mutex<Option<Instant>>,
    writes: Mutex<Option<Instant>>,
    deletes: Mutex<Option<Instant>>,
}

impl Pace {
    pub(super) async fn await_turn(&self, method: &Method) {
        let (bucket, gap) = self.bucket(method);
        let turn = {
            let mut next = bucket.lock().unwrap_or_else(PoisonError::into_inner);
            let turn = next.map(|next| next.max(Instant::now()));
            *next = turn.map(|turn| turn + gap);
            turn
        };
        if let Some(turn) = turn {
            tokio::time::sleep_until(turn).await;
        }
    }

    /// Holds back every request of this kind, not only the one that was refused.
    pub(super) fn ran_dry(&self, method: &Method, wait: Duration) {
        let mut next = self.bucket(method).0.lock().unwrap_or_else(PoisonError::into_inner);
        *next = (*next).max(Some(Instant::now() + wait));
    }

    fn bucket(&self, method: &Method) -> (&Mutex<Option<Instant>>, Duration) {
        match *method {
            Method::GET => (&self.reads, BETWEEN_READS),
            Method::DELETE => (&self.deletes, BETWEEN_WRITES),
            _ => (&self.writes, BETWEEN_WRITES),
        }
    }
}
