//! A log in a folder: sled has the snapshot, and a synced file has the journal.
//!
//! | File | Holds |
//! |---|---|
//! | `db/` | sled: the head, and one record for each object, output and unfinished step |
//! | `journal` | the head again, and every change since |
//! | `next` | during a rewrite, the whole log. While it exists, it is the state |
//! | `history/` | earlier versions |
//! | `lock` | locked by the one writer, and says who that is |
//! | `db.lock` | locked for the moments in which `db/` is being written or copied |
//!
//! The locks are the operating system's, so a dead process holds none.

mod database;
mod format_1;
mod hold;

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use hullform_model::Diagnostic;

use crate::fault::Fault;
use crate::fs::optional;
use crate::medium::{Hold, Medium, Stored};
use crate::store::Claim;
use crate::{line, log};

const DATABASE: &str = "db";
const DATABASE_LOCK: &str = "db.lock";
const HISTORY: &str = "history";
const JOURNAL: &str = "journal";
const LOCK: &str = "lock";
const NEXT: &str = "next";

#[derive(Clone)]
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) fn new(dir: PathBuf) -> Self {
        database::prepare();
        Self(dir)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    fn contents(&self, name: &str) -> Result<Option<Vec<u8>>, Fault> {
        Ok(optional(std::fs::read(self.path(name)))?)
    }

    fn read_log(&self) -> Result<Option<Stored>, Fault> {
        loop {
            let guard = optional(File::open(self.path(DATABASE_LOCK)))?;
            guard.as_ref().map(File::lock_shared).transpose()?;
            let stored = self.assemble();
            // Otherwise the first writer came while we were reading.
            if guard.is_some() || !self.path(DATABASE_LOCK).exists() {
                return stored;
            }
        }
    }

    fn assemble(&self) -> Result<Option<Stored>, Fault> {
        if let Some(log) = self.contents(NEXT)? {
            return Ok(Some(Stored { log, needs_rewrite: true }));
        }
        let Some(journal) = self.contents(JOURNAL)? else {
            if self.0.is_symlink() && !self.0.try_exists()? {
                let why = "It is a link to a folder that is not there.".to_owned();
                return Err(Fault::Unusable { why, hint: Some("mount that, or remove the link") });
            }
            let was_written =
                self.path(HISTORY).try_exists()? || database::read(&self.path(DATABASE))?.is_some();
            return if was_written {
                Err(Fault::damaged("the journal is missing"))
            } else {
                Ok(None)
            };
        };
        let format = log::format(&journal)?;
        let snapshot = database::read(&self.path(DATABASE))?;
        if format == 1 {
            let log = format_1::upgrade(snapshot.as_deref(), &journal)?;
            return Ok(Some(Stored { log, needs_rewrite: true }));
        }
        let mut log =
            snapshot.ok_or_else(|| Fault::damaged("the database has lost its records"))?;
        let head = line::split(&log).next().unwrap_or_default();
        let changes = journal.strip_prefix(head);
        let changes = changes.ok_or_else(|| Fault::damaged("the journal is another database's"))?;
        if !log::has_whole_snapshot(&log) {
            return Err(Fault::damaged("some of its records are missing"));
        }
        log.extend(changes);
        Ok(Some(Stored { log, needs_rewrite: false }))
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Fault> {
        let folder = self.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&folder)).await;
        // sled panics on some kinds of damage.
        outcome.unwrap_or_else(|_| Err(Fault::damaged("its database cannot be opened")))
    }
}

#[async_trait]
impl Medium for Folder {
    async fn read(&self) -> Result<Option<Stored>, Fault> {
        self.blocking(Self::read_log).await
    }

    async fn hold(&self, claim: &Claim) -> Result<Arc<dyn Hold>, Fault> {
        let holder = claim.holder.clone();
        Ok(Arc::new(self.blocking(move |folder| hold::Held::take(folder, &holder)).await?))
    }

    async fn force_unlock(&self, _: &str) -> Result<String, Fault> {
        let error = Diagnostic::error("there is nothing to unlock")
            .detail("The lock on a local state ends with its process.")
            .hint("if the state is locked, stop the process that the error names");
        Err(Fault::Explained(error))
    }

    async fn archived(&self) -> Result<Vec<String>, Fault> {
        self.blocking(|folder| {
            let entries = optional(std::fs::read_dir(folder.path(HISTORY)))?.into_iter().flatten();
            entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
        })
        .await
    }

    async fn fetch(&self, name: &str) -> Result<Option<Vec<u8>>, Fault> {
        let name = format!("{HISTORY}/{name}");
        self.blocking(move |folder| folder.contents(&name)).await
    }
}
