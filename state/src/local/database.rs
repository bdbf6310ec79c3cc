//! The record, in sled.

use std::io;
use std::path::Path;
use std::time::Duration;

use hullform_model::store::{Entry, State, StateVersion};

use super::{Fault, read_head};
use crate::format::state::{FORMAT, Head, Record};
use crate::line;

const HEAD: &str = "head";

pub(super) struct Database(sled::Db);

impl Database {
    pub(super) fn open(path: &Path) -> Result<Self, Fault> {
        let config = sled::Config::new().path(path).flush_every_ms(None);
        // sled's threads let go of its own lock a moment after the last handle is dropped.
        let mut patience = 500;
        loop {
            match config.open() {
                Ok(db) => return Ok(Self(db)),
                Err(sled::Error::Io(error))
                    if error.kind() == io::ErrorKind::Other && patience > 0 =>
                {
                    patience -= 1;
                    std::thread::sleep(Duration::from_millis(10));
                }
                Err(error) => return Err(fault(error)),
            }
        }
    }

    pub(super) fn load(&self) -> Result<State, Fault> {
        let damaged = |why| Fault::Damaged(format!("a record is unreadable, as {why}"));
        let mut state = State::default();
        if let Some(head) = self.0.get(HEAD).map_err(fault)? {
            state.version = read_head(&head)?;
        }
        for stored in self.0.iter() {
            let (key, record) = stored.map_err(fault)?;
            if key != HEAD {
                state.record(line::decode::<Record>(&record).map_err(damaged)?.into());
            }
        }
        Ok(state)
    }

    /// Writes all of `entries` or none. They are durable only once the files are synced.
    pub(super) fn save(&self, entries: Vec<Entry>, version: &StateVersion) -> Result<(), Fault> {
        if entries.is_empty() {
            return Ok(());
        }
        let mut batch = sled::Batch::default();
        for record in entries.into_iter().map(Record::from) {
            match record.slot() {
                (key, true) => batch.insert(key.as_str(), line::encode(&record)?),
                (key, false) => batch.remove(key.as_str()),
            }
        }
        let head =
            Head { format: FORMAT, lineage: version.lineage.clone(), serial: version.serial };
        batch.insert(HEAD, line::encode(&head)?);
        self.0.apply_batch(batch).and_then(|()| self.0.flush()).map(drop).map_err(fault)
    }
}

fn fault(error: sled::Error) -> Fault {
    match error {
        sled::Error::Io(error) => Fault::Io(error),
        other => Fault::Damaged(format!("sled says: {other}")),
    }
}
