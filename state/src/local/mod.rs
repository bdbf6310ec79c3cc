//! State in a folder: sled is the record, and a synced journal holds what it does not have yet.
//!
//! | File | Holds |
//! |---|---|
//! | `db/` | sled: one record for each object, output and unfinished step |
//! | `journal` | the version that `db/` must have, and every change since |
//! | `lock` | locked by the one writer, and says who that is |
//! | `db.lock` | locked for the moments in which `db/` is open or being copied |
//!
//! The locks are the operating system's, so a dead process holds none. A reader works on a
//! disposable copy of `db/`, because sled admits one process and writes even when it only reads.

mod database;
mod journal;
mod writer;

use std::fs::{File, TryLockError};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use hullform_model::Diagnostic;
use hullform_model::store::{Journal, State, StateVersion, Store};

use self::database::Database;
use crate::format::state::{FORMAT, Head, Numbered};
use crate::{fs, line};

#[derive(Clone, Debug)]
pub struct LocalStore {
    dir: PathBuf,
}

enum Fault {
    Io(io::Error),
    Damaged(String),
    /// Written in this later format.
    Newer(u32),
    /// By this holder.
    Locked(String),
}

impl<E: Into<io::Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self::Io(error.into())
    }
}

#[async_trait]
impl Store for LocalStore {
    async fn read(&self) -> Result<State, Diagnostic> {
        self.blocking(Self::read_copy).await
    }

    async fn lock(&self, purpose: &str) -> Result<(State, Box<dyn Journal>), Diagnostic> {
        let holder = format!("{purpose} (process {})", std::process::id());
        let (lock, state) =
            self.blocking(move |store| Ok((store.take_lock(&holder)?, store.fold()?))).await?;
        let writer = writer::Writer::start(self.clone(), lock, state.version.clone());
        Ok((state, Box::new(writer)))
    }
}

impl LocalStore {
    /// Touches nothing: the folder is made by the first writer.
    pub fn new(dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into() }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.dir.join(name)
    }

    async fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, Fault> + Send + 'static,
    ) -> Result<T, Diagnostic> {
        let store = self.clone();
        let outcome = tokio::task::spawn_blocking(move || work(&store)).await;
        // sled panics on some kinds of damage.
        let outcome =
            outcome.unwrap_or_else(|_| Err(Fault::Damaged("its database cannot be opened".into())));
        outcome.map_err(|fault| explain(&self.dir, &fault))
    }

    fn read_copy(&self) -> Result<State, Fault> {
        let guard = optional(File::open(self.path("db.lock")))?;
        guard.as_ref().map(File::lock_shared).transpose()?;
        let contents = optional(std::fs::read(self.path("journal")))?;
        let mut state = State::default();
        if self.path("db").try_exists()? {
            let scratch = tempfile::tempdir()?;
            let copy = scratch.path().join("db");
            fs::create_private_dir(&copy)?;
            fs::copy_tree(&self.path("db"), &copy)?;
            drop(guard);
            state = Database::open(&copy)?.load()?;
        }
        journal::replay(contents.as_deref(), &mut state)?;
        Ok(state)
    }

    fn take_lock(&self, holder: &str) -> Result<File, Fault> {
        fs::create_private_dir(&self.dir)?;
        let mut lock = fs::open_private(&self.path("lock"))?;
        match lock.try_lock() {
            Ok(()) => {}
            Err(TryLockError::WouldBlock) => {
                return Err(Fault::Locked(io::read_to_string(lock).unwrap_or_default()));
            }
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
        lock.set_len(0)?;
        lock.write_all(holder.as_bytes())?;
        Ok(lock)
    }

    /// Empties the journal into sled, and returns the state. Only the lock's holder calls this.
    ///
    /// The journal is cut only once sled's files are synced, and replaying is harmless, so a crash
    /// at any point loses nothing.
    fn fold(&self) -> Result<State, Fault> {
        let guard = fs::open_private(&self.path("db.lock"))?;
        guard.lock()?;
        let contents = optional(std::fs::read(self.path("journal")))?;
        let database = Database::open(&self.path("db"))?;
        let mut state = database.load()?;
        let replayed = journal::replay(contents.as_deref(), &mut state)?;
        database.save(replayed, &state.version)?;
        drop(database);
        fs::sync_tree(&self.path("db"))?;
        if !state.version.lineage.is_empty() {
            journal::reset(&self.path("journal"), &state.version)?;
        }
        Ok(state)
    }
}

fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Looks at the format's number first, since a newer head may be laid out otherwise.
fn read_head(line: &[u8]) -> Result<StateVersion, Fault> {
    let unreadable = |why| Fault::Damaged(format!("its version is unreadable, as {why}"));
    match line::decode(line).map_err(unreadable)? {
        Numbered { format: FORMAT } => {
            let Head { lineage, serial, .. } = line::decode(line).map_err(unreadable)?;
            Ok(StateVersion { lineage, serial })
        }
        Numbered { format } => Err(Fault::Newer(format)),
    }
}

fn explain(dir: &Path, fault: &Fault) -> Diagnostic {
    let dir = dir.display();
    match fault {
        Fault::Io(error) => {
            Diagnostic::error(format!("cannot use the state in {dir}")).caused_by(error)
        }
        Fault::Damaged(why) => Diagnostic::error(format!("the state in {dir} is damaged"))
            .detail(format!("It cannot be trusted: {why}."))
            .hint("restore the folder from a backup; deleting it would forget every object"),
        Fault::Newer(format) => {
            Diagnostic::error(format!("the state in {dir} is from a newer Hullform"))
                .detail(format!("It has format {format}, and this one reads up to {FORMAT}."))
                .hint("upgrade Hullform")
        }
        Fault::Locked(holder) => Diagnostic::error(format!("the state in {dir} is locked"))
            .detail(format!("It is held by {holder}."))
            .hint("wait for that to end; the lock ends with its process"),
    }
}
