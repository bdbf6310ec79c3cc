//! The file system, as one run sees it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hullform_model::plan::FileSnapshot;

const MAX_FILE_BYTES: u64 = 256 << 20;
const MAX_LISTED_FILES: usize = 1_000_000;

/// Reads each thing once and remembers it. A saved plan carries that memory, so its apply sees
/// the files that were reviewed. Paths are relative to the root module's folder.
#[derive(Debug)]
pub struct Files {
    root: PathBuf,
    seen: RefCell<FileSnapshot>,
}

impl Files {
    pub fn new(root: impl Into<PathBuf>) -> Self {
        Self::frozen(root, FileSnapshot::default())
    }

    /// Answers from `snapshot`, and from the disk only for what it lacks.
    pub fn frozen(root: impl Into<PathBuf>, snapshot: FileSnapshot) -> Self {
        Self { root: root.into(), seen: RefCell::new(snapshot) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn snapshot(&self) -> FileSnapshot {
        self.seen.borrow().clone()
    }

    pub(crate) fn read(&self, path: &str) -> io::Result<Arc<[u8]>> {
        remember(&mut self.seen.borrow_mut().contents, path, || read_bounded(&self.root.join(path)))
    }

    pub(crate) fn is_file(&self, path: &str) -> io::Result<bool> {
        remember(&mut self.seen.borrow_mut().existence, path, || {
            match fs::metadata(self.root.join(path)) {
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
            for entry in fs::read_dir(self.root.join(folder))? {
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
            let top = self.root.join(folder);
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

pub(crate) fn read_bounded(path: &Path) -> io::Result<Arc<[u8]>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(io::Error::other(format!("it is larger than {} MiB", MAX_FILE_BYTES >> 20)));
    }
    Ok(bytes.into())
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
