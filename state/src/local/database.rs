//! The snapshot, in sled: each line under its number, so that no key gives an address away.

use std::path::Path;

use crate::fault::Fault;
use crate::{fs, line};

const HEAD: &[u8] = b"head";

/// Has sled allocate its 19 MB of zeroed histograms, which it never uses. Fresh memory stays
/// untouched, whereas what a run has used and freed would have to be cleared.
pub(super) fn prepare() {
    // With sled's default `no_metrics`, this prints nothing.
    drop(sled::Config::new().print_profile_on_drop(true));
}

/// The head and then the records, or `None` if it holds nothing.
///
/// This opens a disposable copy, because sled admits one process and writes even when it only
/// reads. The copy goes beside the original, where the next writer removes any that a kill has
/// left. Only if that folder is full or read-only does it go among the temporary files.
pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>, Fault> {
    if !path.try_exists()? {
        return Ok(None);
    } else if !path.is_dir() {
        return Err(Fault::damaged("its database is not a folder"));
    }
    match read_copy(path, &path.with_file_name("")) {
        Err(Fault::Unusable { .. }) => read_copy(path, &std::env::temp_dir()),
        outcome => outcome,
    }
}

fn read_copy(path: &Path, within: &Path) -> Result<Option<Vec<u8>>, Fault> {
    let scratch = fs::scratch_dir(within)?;
    let copy = scratch.path().join("db");
    fs::copy_tree(path, &copy)?;
    let database = open(&copy)?;
    let mut lines = Vec::from_iter(database.get(HEAD)?);
    for stored in database.iter() {
        let (key, record) = stored?;
        if key != HEAD {
            lines.push(record);
        }
    }
    Ok(Some(lines.concat()).filter(|snapshot| !snapshot.is_empty()))
}

/// Writes a new database in place of any other: sled would keep what was replaced in its old
/// pages, and that may be a secret.
pub(super) fn write(path: &Path, snapshot: &[u8]) -> Result<(), Fault> {
    fs::remove(path)?;
    fs::create_private_dir(path)?;
    let database = open(path)?;
    let mut lines = line::split(snapshot);
    database.insert(HEAD, lines.next().unwrap_or_default())?;
    for (number, record) in (0_u64..).zip(lines) {
        database.insert(number.to_be_bytes(), record)?;
    }
    database.flush()?;
    drop(database);
    // sled's flush is no fsync, and its files are readable by all.
    Ok(fs::seal_tree(path)?)
}

fn open(path: &Path) -> sled::Result<sled::Db> {
    sled::Config::new().path(path).flush_every_ms(None).open()
}

impl From<sled::Error> for Fault {
    fn from(error: sled::Error) -> Self {
        match error {
            sled::Error::Io(error) => error.into(),
            other => Self::damaged(format!("sled says: {other}")),
        }
    }
}
