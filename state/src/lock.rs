//! The right to change a state.

use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use hullform_model::Diagnostic;
use hullform_model::store::{Entry, Journal, State};
use tokio::sync::{self, MutexGuard, oneshot};

use crate::cipher::Passphrase;
use crate::fault::Fault;
use crate::medium::Hold;
use crate::writer::Writer;

/// End it with [`Lock::close`]. Dropping it, or dying, loses nothing that was appended, but a
/// lease then stays taken until it runs out.
pub struct Lock {
    place: String,
    hold: Arc<dyn Hold>,
    desk: Arc<Desk>,
}

type Append = (Vec<Entry>, oneshot::Sender<Result<(), Fault>>);

/// Appends queue up here. Whatever arrives during one write shares the next.
struct Desk {
    queue: Mutex<Vec<Append>>,
    writer: sync::Mutex<Writer>,
}

impl Desk {
    /// Returns the length of the queue.
    fn join_queue(&self, append: Append) -> usize {
        let mut queue = self.queue.lock().unwrap_or_else(PoisonError::into_inner);
        queue.push(append);
        queue.len()
    }

    /// The writer, once it has served the queue.
    async fn clear(&self) -> MutexGuard<'_, Writer> {
        let mut writer = self.writer.lock().await;
        let queued =
            std::mem::take(&mut *self.queue.lock().unwrap_or_else(PoisonError::into_inner));
        if !queued.is_empty() {
            let (entries, replies): (Vec<_>, Vec<_>) = queued.into_iter().unzip();
            let outcome = writer.append(entries.into_iter().flatten().collect()).await;
            for reply in replies {
                let _ = reply.send(outcome.clone());
            }
        }
        writer
    }
}

impl Lock {
    pub(crate) fn new(place: String, hold: Arc<dyn Hold>, writer: Writer) -> Self {
        Self {
            place,
            hold,
            desk: Arc::new(Desk { queue: Mutex::default(), writer: writer.into() }),
        }
    }

    /// The state as it is now. One that is damaged is empty here.
    pub async fn state(&self) -> State {
        self.desk.clear().await.state.clone()
    }

    /// Only a [`Claim`](crate::Claim) to repair gets the lock of a damaged state.
    pub async fn is_damaged(&self) -> bool {
        self.desk.clear().await.is_damaged()
    }

    /// Makes `state` the next version. What it replaces stays in the history, even if damaged.
    pub async fn replace(&self, state: State) -> Result<(), Diagnostic> {
        self.explained(self.desk.clear().await.replace(state).await)
    }

    /// Puts the state and its history under another passphrase, or with `None` decrypts them.
    pub async fn rekey(&self, passphrase: Option<&Passphrase>) -> Result<(), Diagnostic> {
        self.explained(self.desk.clear().await.rekey(passphrase).await)
    }

    /// Folds the journal into the record, and frees the lock even if that fails.
    pub async fn close(&self) -> Result<(), Diagnostic> {
        let folded = self.desk.clear().await.fold_journal().await;
        self.hold.release().await;
        self.explained(folded)
    }

    /// Frees the lock without waiting for anything. The next holder folds the journal.
    pub async fn abandon(&self) {
        self.hold.release().await;
    }

    fn explained(&self, outcome: Result<(), Fault>) -> Result<(), Diagnostic> {
        outcome.map_err(|fault| fault.explain(&self.place))
    }
}

#[async_trait]
impl Journal for Lock {
    async fn append(&self, entries: Vec<Entry>) -> Result<(), Diagnostic> {
        let (reply, answer) = oneshot::channel();
        if self.desk.join_queue((entries, reply)) == 1 {
            // In a task of its own, a write is not cut in half when its caller is dropped.
            let desk = Arc::clone(&self.desk);
            tokio::spawn(async move { drop(desk.clear().await) });
        }
        let stopped = |_| Diagnostic::error("the journal's writer has stopped");
        self.explained(answer.await.map_err(stopped)?)
    }

    async fn lost(&self) -> Diagnostic {
        self.hold.lost().await.explain(&self.place)
    }
}
