//! A limit on how many tasks work at once, under which the most urgent goes next.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::oneshot;

#[derive(Clone)]
pub(crate) struct Slots(Arc<Mutex<Queue>>);

struct Queue {
    free: usize,
    arrivals: u64,
    /// By urgency, and then by arrival.
    waiting: BTreeMap<(Reverse<usize>, u64), oneshot::Sender<Slot>>,
}

/// Dropping it lets the next task in.
pub(crate) struct Slot(Option<Slots>);

impl Slots {
    pub(crate) fn new(count: usize) -> Self {
        Self(Arc::new(Mutex::new(Queue { free: count, arrivals: 0, waiting: BTreeMap::new() })))
    }

    pub(crate) async fn take(&self, urgency: usize) -> Slot {
        let turn = {
            let mut queue = self.queue();
            if let Some(left) = queue.free.checked_sub(1) {
                queue.free = left;
                return Slot(Some(self.clone()));
            }
            let ((sender, turn), place) = (oneshot::channel(), (Reverse(urgency), queue.arrivals));
            queue.waiting.insert(place, sender);
            queue.arrivals += 1;
            turn
        };
        turn.await.expect("the queue outlives those who wait in it")
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let Some(slots) = self.0.take() else { return };
        let mut queue = slots.queue();
        while let Some((_, next)) = queue.waiting.pop_first() {
            match next.send(Self(Some(slots.clone()))) {
                Ok(()) => return,
                Err(mut unwanted) => unwanted.0 = None,
            }
        }
        queue.free += 1;
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    #[test]
    fn the_most_urgent_that_still_waits_goes_next() {
        let slots = Slots::new(1);
        let held = slots.take(0).now_or_never();
        let [mut idle, mut urgent, mut later, mut gone] =
            [1, 5, 5, 9].map(|urgency| Box::pin(slots.take(urgency)));
        for waiter in [&mut idle, &mut urgent, &mut later, &mut gone] {
            assert!(waiter.now_or_never().is_none());
        }
        drop((gone, held));
        for mut next in [urgent, later] {
            let held = (&mut next).now_or_never().unwrap();
            assert!((&mut idle).now_or_never().is_none());
            drop(held);
        }
        drop(idle);
        assert!(slots.take(0).now_or_never().is_some());
    }
}
