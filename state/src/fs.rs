//! Files that only their owner can read, written so that they survive a power cut.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Begins the name of a file that is still being written.
const UNFINISHED: &str = ".unfinished-";

pub(crate) fn create_private_dir(path: &Path) -> io::Result<()> {
    private_dirs().create(path)?;
    sync(parent(path))
}

/// Opens a file for writing, creating it if need be.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    private_files().read(true).append(true).create(true).open(path)
}

/// Leaves either the old contents or the new, never a part.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = tempfile::Builder::new().prefix(UNFINISHED).tempfile_in(parent(path))?;
    file.as_file_mut().write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync(parent(path))
}

pub(crate) fn scratch_dir(within: &Path) -> io::Result<tempfile::TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(UNFINISHED).tempdir_in(within)
}

/// Removes what a kill has left in `dir` of a [`replace`] or a [`scratch_dir`].
pub(crate) fn remove_unfinished(dir: &Path) -> io::Result<()> {
    for entry in optional(fs::read_dir(dir))?.into_iter().flatten() {
        let entry = entry?;
        if entry.file_name().as_encoded_bytes().starts_with(UNFINISHED.as_bytes()) {
            remove(&entry.path())?;
        }
    }
    Ok(())
}

/// Removes a file or a folder, if it is there.
pub(crate) fn remove(path: &Path) -> io::Result<()> {
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    optional(removed)?.map_or(Ok(()), |()| sync(parent(path)))
}

/// Makes all that is at or below `root` private and durable.
pub(crate) fn seal_tree(root: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(root).contents_first(true) {
        let entry = entry?;
        #[cfg(unix)]
        {
            let mode = if entry.file_type().is_dir() { 0o700 } else { 0o600 };
            fs::set_permissions(entry.path(), std::os::unix::fs::PermissionsExt::from_mode(mode))?;
        }
        sync(entry.path())?;
    }
    sync(parent(root))
}

/// Copies a file or a folder to where nothing is. The copy is private, and not yet durable.
pub(crate) fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if !from.is_dir() {
        // The kernel copies by itself, but not into a file that is open for appending.
        let mut copy = private_files().write(true).create_new(true).open(to)?;
        return io::copy(&mut File::open(from)?, &mut copy).map(drop);
    }
    private_dirs().create(to)?;
    fs::read_dir(from)?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy_tree(&from.join(&name), &to.join(name))
    })
}

pub(crate) fn optional<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

fn private_files() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

fn private_dirs() -> fs::DirBuilder {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true);
    builder
}

fn sync(path: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file, and flushes only what is open for writing.
    if cfg!(windows) && path.is_dir() {
        return Ok(());
    }
    File::options().read(true).write(cfg!(windows)).open(path)?.sync_all()
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
