//! The file system, as one run sees it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use hullform_model::Span;
use hullform_model::plan::FileSnapshot;

use crate::config::{Use, Uses};

const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_LISTED_FILES: usize = 1_000_000;

/// Reads each thing once and remembers it. A saved plan carries that memory, so its apply sees
/// the files that were reviewed. Paths are relative to the root module's folder.
#[derive(Debug)]
pub struct Files {
    /// With none, there is no disk to ask.
    root: Option<PathBuf>,
    seen: RefCell<FileSnapshot>,
    uses: RefCell<Rc<Uses>>,
    /// What each file's contents were read for.
    purposes: RefCell<BTreeMap<String, Use>>,
}

impl Files {
    /// Nothing exists but what `snapshot` has.
    pub fn sealed(snapshot: FileSnapshot) -> Self {
        let (uses, purposes) = Default::default();
        Self { root: None, seen: RefCell::new(snapshot), uses, purposes }
    }

    /// Answers from `snapshot`, and from the disk only for what it lacks.
    pub fn frozen(root: impl Into<PathBuf>, snapshot: FileSnapshot) -> Self {
        Self { root: Some(root.into()), ..Self::sealed(snapshot) }
    }

    fn on_disk(&self, path: &str) -> io::Result<PathBuf> {
        Ok(self.root.as_ref().ok_or(io::ErrorKind::NotFound)?.join(path))
    }

    /// Reads a file that no plan is to carry.
    pub(crate) fn read_unrecorded(&self, path: &str) -> io::Result<Arc<[u8]>> {
        let file = fs::File::open(self.on_disk(path)?)?;
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(MAX_FILE_BYTES) as usize);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other(format!(
                "it is larger than {} MiB",
                MAX_FILE_BYTES >> 20
            )));
        }
        Ok(bytes.into())
    }

    /// It leaves out the files that only serve to sign in, which apply then reads for itself.
    pub fn snapshot(&self) -> FileSnapshot {
        let (mut snapshot, purposes) = (self.seen.borrow().clone(), self.purposes.borrow());
        snapshot.contents.retain(|path, _| purposes.get(path).is_none_or(|it| it.is_frozen()));
        snapshot
    }

    pub(crate) fn sort_reads_by(&self, uses: Rc<Uses>) {
        self.uses.replace(uses);
    }

    /// `call` is the function call that asks for it, if one does.
    pub(crate) fn read(&self, path: &str, call: Option<Span>) -> io::Result<Arc<[u8]>> {
        let purpose = call.map_or(Use::Kept, |call| self.uses.borrow().at(call));
        let mut purposes = self.purposes.borrow_mut();
        let known = purposes.entry(path.to_owned()).or_insert(purpose);
        *known = purpose.max(*known);
        remember(&mut self.seen.borrow_mut().contents, path, || self.read_unrecorded(path))
    }

    pub(crate) fn is_file(&self, path: &str) -> io::Result<bool> {
        remember(&mut self.seen.borrow_mut().existence, path, || {
            match self.on_disk(path).and_then(fs::metadata) {
                Ok(found) if found.is_file() => Ok(true),
                Ok(_) => Err(io::Error::other("it is not a regular file")),
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
                Err(error) => Err(error),
            }
        })
    }

    /// The names of the files directly in `folder`, sorted.
    pub(crate) fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        remember(&mut self.seen.borrow_mut().listings, folder, || {
            let mut names = Vec::new();
            for entry in fs::read_dir(self.on_disk(folder)?)? {
                let entry = entry?;
                if !entry.path().is_dir() {
                    names.push(entry.file_name().to_string_lossy().into_owned());
                }
            }
            names.sort();
            Ok(names)
        })
    }

    /// The files at any depth below `folder`, sorted.
    pub(crate) fn walk(&self, folder: &str) -> io::Result<Vec<String>> {
        remember(&mut self.seen.borrow_mut().listings, &format!("{folder}/**"), || {
            let top = self.on_disk(folder)?;
            let mut found = Vec::new();
            for entry in walkdir::WalkDir::new(&top).follow_links(true).sort_by_file_name() {
                // A dangling link, a loop or an unreadable folder matches nothing, as in a shell.
                let Ok(entry) = entry else { continue };
                if let (true, Ok(path)) =
                    (entry.file_type().is_file(), entry.path().strip_prefix(&top))
                {
                    found.push(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"));
                }
                if found.len() > MAX_LISTED_FILES {
                    return Err(io::Error::other(format!(
                        "it holds over {MAX_LISTED_FILES} files"
                    )));
                }
            }
            Ok(found)
        })
    }
}

fn remember<T: Clone>(
    memory: &mut BTreeMap<String, T>,
    key: &str,
    look: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    if let Some(known) = memory.get(key) {
        return Ok(known.clone());
    }
    let found = look()?;
    memory.insert(key.to_owned(), found.clone());
    Ok(found)
}
