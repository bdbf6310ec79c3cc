//! File operations that stay correct when several processes share a folder.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, os};

/// How often to look again at something that another process will change.
pub(crate) const POLL: Duration = Duration::from_millis(25);

/// An exclusive lock on a file. The system releases it if the process dies.
pub(crate) struct Lock(File);

impl Lock {
    /// Waits for the lock, creating its file if need be.
    pub(crate) async fn acquire(path: &Path) -> Result<Self, Error> {
        let file = append_to(path)?;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::WouldBlock) => tokio::time::sleep(POLL).await,
                Err(TryLockError::Error(error)) => return Err(Error::io("lock", path)(error)),
            }
        }
    }

    pub(crate) fn is_held(path: &Path) -> bool {
        File::open(path)
            .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Closing alone would leave the lock with a child that has forked but not yet exec'd.
        let _ = self.0.unlock();
    }
}

pub(crate) fn append_to(path: &Path) -> Result<File, Error> {
    let file = File::options().create(true).append(true).open(path);
    file.map_err(Error::io("open", path))
}

pub(crate) fn create_private_dir(path: &Path) -> Result<(), Error> {
    os::create_private_dir(path).map_err(Error::io("create", path))
}

/// Replaces a file in one step, readable by its owner only.
pub(crate) fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<(), Error> {
    let replace = || {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        file.write_all(contents.as_ref())?;
        file.persist(path)?;
        Ok(())
    };
    replace().map_err(Error::io("write", path))
}

pub(crate) fn write_json(path: &Path, record: &impl Serialize) -> Result<(), Error> {
    let json = serde_json::to_vec_pretty(record).map_err(io::Error::from);
    write(path, json.map_err(Error::io("write", path))?)
}

pub(crate) fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    let record = fs::read(path).and_then(|json| Ok(serde_json::from_slice(&json)?));
    record.map_err(Error::io("read", path))
}

/// Removes a file or folder if it exists. A link is removed, not followed.
pub(crate) fn remove(path: &Path) -> Result<(), Error> {
    let removed = fs::symlink_metadata(path).and_then(|metadata| {
        if metadata.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
    });
    match removed {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other.map_err(Error::io("remove", path)),
    }
}
