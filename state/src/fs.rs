//! Files that only their owner can read, written so that they survive a power cut.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

pub(crate) fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)?;
    sync(parent(path))
}

/// Opens a file for writing, creating it if need be.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path)
}

/// Leaves either the old contents or the new, never a part.
pub(crate) fn replace(path: &Path, contents: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(parent(path))?;
    file.write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync(parent(path))
}

pub(crate) fn sync_tree(root: &Path) -> io::Result<()> {
    walkdir::WalkDir::new(root)
        .contents_first(true)
        .into_iter()
        .try_for_each(|entry| sync(entry?.path()))
}

pub(crate) fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    for entry in walkdir::WalkDir::new(from) {
        let entry = entry?;
        let copy = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        if entry.file_type().is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            // Not `fs::copy`, which would keep the permissions of a read-only checkout.
            io::copy(&mut File::open(entry.path())?, &mut File::create(copy)?)?;
        }
    }
    Ok(())
}

fn sync(path: &Path) -> io::Result<()> {
    // Windows cannot open a folder as a file, and has no need to.
    if cfg!(unix) || path.is_file() { File::open(path)?.sync_all() } else { Ok(()) }
}

fn parent(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
