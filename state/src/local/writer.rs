//! Appending to the journal. Whatever arrives during one sync shares the next.

use std::fs::File;
use std::io::{self, Write};

use async_trait::async_trait;
use hullform_model::Diagnostic;
use hullform_model::store::{Entry, Journal, StateVersion};
use tokio::sync::{mpsc, oneshot};

use super::{Fault, LocalStore, explain, journal};
use crate::format::state::{Group, Record};
use crate::{fs, line};

type Request = (Vec<Entry>, oneshot::Sender<Result<(), Diagnostic>>);

pub(super) struct Writer {
    store: LocalStore,
    requests: mpsc::UnboundedSender<Request>,
    /// Gives the lock back when the last request is served.
    thread: std::thread::JoinHandle<File>,
}

impl Writer {
    pub(super) fn start(store: LocalStore, lock: File, version: StateVersion) -> Self {
        let (requests, inbox) = mpsc::unbounded_channel();
        let appender = Appender { store: store.clone(), version, file: None };
        let thread = std::thread::spawn(move || {
            appender.serve(inbox);
            lock
        });
        Self { store, requests, thread }
    }
}

#[async_trait]
impl Journal for Writer {
    async fn append(&self, entries: Vec<Entry>) -> Result<(), Diagnostic> {
        let (reply, answer) = oneshot::channel();
        // If the thread is gone, the reply is dropped with the request.
        let _ = self.requests.send((entries, reply));
        answer.await.unwrap_or_else(|_| Err(Diagnostic::error("the journal's writer has stopped")))
    }

    async fn close(self: Box<Self>) -> Result<(), Diagnostic> {
        let Self { store, requests, thread } = *self;
        drop(requests);
        store
            .blocking(|store| {
                let _lock = thread
                    .join()
                    .map_err(|_| io::Error::other("the journal's writer has stopped"))?;
                store.fold().map(drop)
            })
            .await
    }
}

struct Appender {
    store: LocalStore,
    version: StateVersion,
    file: Option<File>,
}

impl Appender {
    fn serve(mut self, mut inbox: mpsc::UnboundedReceiver<Request>) {
        // After a failure the file may end in a torn line, and nothing may be written behind that.
        let mut health = Ok(());
        let mut batch = Vec::new();
        while inbox.blocking_recv_many(&mut batch, usize::MAX) > 0 {
            let (entries, replies): (Vec<_>, Vec<_>) = batch.drain(..).unzip();
            health = health.and_then(|()| {
                let records = entries.into_iter().flatten().map(Record::from).collect();
                self.write(records).map_err(|error| explain(&self.store.dir, &Fault::Io(error)))
            });
            for reply in replies {
                let _ = reply.send(health.clone());
            }
        }
    }

    fn write(&mut self, records: Vec<Record>) -> io::Result<()> {
        let path = self.store.path("journal");
        if self.version.lineage.is_empty() {
            self.version.lineage = uuid::Uuid::new_v4().to_string();
            journal::reset(&path, &self.version)?;
        }
        let file = match &mut self.file {
            Some(file) => file,
            unopened => unopened.insert(fs::open_private(&path)?),
        };
        self.version.serial += 1;
        file.write_all(&line::encode(&Group { serial: self.version.serial, records })?)?;
        file.sync_data()
    }
}
