//! Resource Manager's limits on a subscription's requests.
//!
//! Each kind of request draws on a bucket that holds a few hundred and refills steadily. Ours are a
//! fifth smaller than Azure's, and as slow to refill. Others may draw on Azure's too, so when it
//! says that one is empty, so is ours.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use reqwest::Method;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::Instant;

/// Each may take a socket, and any number of waiting steps may poll at once.
const MOST_AT_ONCE: usize = 64;

pub(crate) struct Pace {
    reads: Bucket,
    writes: Bucket,
    deletes: Bucket,
    /// AKS has a much slower one of its own, for asking how its operations are getting on.
    aks_polls: Bucket,
    under_way: Semaphore,
}

struct Bucket {
    size: u32,
    refill: Duration,
    /// When it will be full again, if nothing more is drawn.
    full_at: Mutex<Instant>,
}

impl Default for Pace {
    fn default() -> Self {
        let bucket = |size, milliseconds| Bucket {
            size,
            refill: Duration::from_millis(milliseconds),
            full_at: Instant::now().into(),
        };
        Self {
            reads: bucket(200, 40),
            writes: bucket(160, 100),
            deletes: bucket(160, 100),
            aks_polls: bucket(160, 500),
            under_way: Semaphore::new(MOST_AT_ONCE),
        }
    }
}

impl Pace {
    /// The turn lasts until the result is dropped.
    pub(super) async fn await_turn(
        &self,
        method: &Method,
        url: &url::Url,
    ) -> Option<SemaphorePermit<'_>> {
        let path = url.path().to_lowercase();
        if path.contains("/microsoft.containerservice/locations/") && path.contains("/operation") {
            self.aks_polls.draw().await;
        }
        self.bucket(method).draw().await;
        self.under_way.acquire().await.ok()
    }

    /// Holds back every request of this kind, not only the one that was refused.
    pub(super) fn ran_dry(&self, method: &Method, wait: Duration) {
        let bucket = self.bucket(method);
        let mut full_at = bucket.full_at.lock().unwrap_or_else(PoisonError::into_inner);
        *full_at = (*full_at).max(Instant::now() + wait + bucket.refill * (bucket.size - 1));
    }

    fn bucket(&self, method: &Method) -> &Bucket {
        match *method {
            Method::GET => &self.reads,
            Method::DELETE => &self.deletes,
            _ => &self.writes,
        }
    }
}

impl Bucket {
    async fn draw(&self) {
        let wait = {
            let mut full_at = self.full_at.lock().unwrap_or_else(PoisonError::into_inner);
            let now = Instant::now();
            *full_at = (*full_at).max(now) + self.refill;
            (*full_at - now).saturating_sub(self.refill * self.size)
        };
        if !wait.is_zero() {
            tokio::time::sleep(wait).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn only_polls_of_aks_wait_for_its_slower_bucket() {
        let seconds_for_200 = async |provider: &str| {
            let url =
                format!("https://x/subscriptions/s/providers/{provider}/locations/l/operations/1");
            let (pace, started) = (Pace::default(), Instant::now());
            for _ in 0..200 {
                pace.await_turn(&Method::GET, &url.parse().unwrap()).await;
            }
            started.elapsed().as_secs()
        };
        assert_eq!(seconds_for_200("Microsoft.Network").await, 0);
        assert_eq!(seconds_for_200("Microsoft.ContainerService").await, 20);
    }
}
