//! Gets the programs from conda-forge.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::process::Command;

use super::{ETCD_VERSION, HELM_VERSION, KUBERNETES_VERSION, names, on_path};
use crate::error::last_lines;
use crate::{Error, Progress};

pub(super) fn installer() -> Option<PathBuf> {
    ["micromamba", "mamba", "conda"].into_iter().find_map(on_path)
}

/// Makes a throw-away environment at `prefix` and keeps only the programs, which are
/// self-contained, in `bin`.
pub(super) async fn install(
    installer: &Path,
    prefix: &Path,
    bin: &Path,
    progress: Progress<'_>,
) -> Result<(), Error> {
    progress(&format!(
        "Installing Kubernetes {KUBERNETES_VERSION}, etcd {ETCD_VERSION} and Helm {HELM_VERSION} \
         with {} (once)",
        installer.display()
    ));
    let output = Command::new(installer)
        .args(["create", "--yes", "--quiet", "--override-channels", "--channel", "conda-forge"])
        .arg("--prefix")
        .arg(prefix)
        .arg(format!("kubernetes-server={KUBERNETES_VERSION}"))
        .arg(format!("kubernetes-client={KUBERNETES_VERSION}"))
        .arg(format!("etcd={ETCD_VERSION}"))
        .arg(format!("kubernetes-helm={HELM_VERSION}"))
        .stdin(Stdio::null())
        .kill_on_drop(true)
        .output()
        .await
        .map_err(Error::io("run", installer))?;
    if !output.status.success() {
        let output = last_lines(&[output.stdout, output.stderr].concat());
        return Err(Error::Install { installer: installer.to_owned(), output });
    }
    for name in names() {
        let (installed, kept) = (prefix.join("bin").join(name), bin.join(name));
        // The environment may hold a symbolic link into the installer's own cache.
        let keep = |file: PathBuf| {
            fs::hard_link(&file, &kept).or_else(|_| fs::copy(&file, &kept).map(drop))
        };
        installed.canonicalize().and_then(keep).map_err(Error::io("copy", &installed))?;
    }
    Ok(())
}
