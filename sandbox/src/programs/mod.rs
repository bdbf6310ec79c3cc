//! Finds the real programs that a sandbox runs: on `PATH`, else in a per-user cache.

mod conda;
pub(crate) mod download;

use std::path::PathBuf;
use std::{env, fs};

use serde::{Deserialize, Serialize};

use crate::files::{self, Lock};
use crate::os::{self, is_executable};
use crate::{Error, Progress};

pub(crate) const KUBERNETES_VERSION: &str = "1.34.3";
const ETCD_VERSION: &str = "3.4.16";
const HELM_VERSION: &str = "3.19.0";

pub(crate) const SERVERS: [&str; 4] =
    ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"];
const CLIENTS: [&str; 2] = ["kubectl", "helm"];

/// Absolute paths.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Programs {
    pub(crate) etcd: PathBuf,
    pub(crate) api_server: PathBuf,
    pub(crate) controller_manager: PathBuf,
    pub(crate) scheduler: PathBuf,
    pub(crate) kubectl: PathBuf,
    pub(crate) helm: PathBuf,
}

impl Programs {
    pub(crate) async fn find_or_install(progress: Progress<'_>) -> Result<Self, Error> {
        let locate = |name| async move {
            match on_path(name) {
                Some(program) => Ok::<_, Error>(program),
                None => Ok(install_programs(progress).await?.join(name)),
            }
        };
        Ok(Self {
            etcd: locate("etcd").await?,
            api_server: locate("kube-apiserver").await?,
            controller_manager: locate("kube-controller-manager").await?,
            scheduler: locate("kube-scheduler").await?,
            kubectl: locate("kubectl").await?,
            helm: locate("helm").await?,
        })
    }
}

/// Fills the cache with the pinned programs unless it has them, and returns their folder.
async fn install_programs(progress: Progress<'_>) -> Result<PathBuf, Error> {
    let cache = cache_dir()?;
    let bin = cache.join(pinned_folder());
    let complete = || names().all(|name| is_executable(&bin.join(name)));
    if complete() {
        return Ok(bin);
    }
    files::create_private_dir(&cache)?;
    let _turn = Lock::acquire(&cache.join("install.lock")).await?;
    if complete() {
        return Ok(bin);
    }

    // One name for the staging folder lets the next install clean up after a killed one.
    let staging = cache.join("installing");
    let staged = staging.join("bin");
    files::remove(&staging)?;
    files::create_private_dir(&staged)?;
    match conda::installer() {
        Some(installer) => {
            conda::install(&installer, &staging.join("env"), &staged, progress).await?
        }
        None => download::install(&download::pinned()?, &staged, progress).await?,
    }
    files::remove(&bin)?;
    fs::rename(&staged, &bin).map_err(Error::io("create", &bin))?;
    files::remove(&staging)?;
    Ok(bin)
}

/// The programs that [`up`](crate::up) would have to fetch.
pub fn missing_programs() -> Result<Vec<&'static str>, Error> {
    os::require_linux()?;
    let bin = cache_dir()?.join(pinned_folder());
    Ok(names().filter(|name| on_path(name).is_none() && !is_executable(&bin.join(name))).collect())
}

fn pinned_folder() -> String {
    format!("kubernetes-{KUBERNETES_VERSION}-etcd-{ETCD_VERSION}-helm-{HELM_VERSION}")
}

fn names() -> impl Iterator<Item = &'static str> {
    SERVERS.into_iter().chain(CLIENTS)
}

fn cache_dir() -> Result<PathBuf, Error> {
    let variable = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let dir = variable("HULLFORM_CACHE_DIR")
        .or_else(|| Some(variable("XDG_CACHE_HOME")?.join("hullform")))
        .or_else(|| Some(env::home_dir()?.join(".cache/hullform")))
        .ok_or(Error::NoCache)?;
    std::path::absolute(&dir).map_err(Error::io("resolve", &dir))
}

fn on_path(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?)
        .filter_map(|dir| std::path::absolute(dir).ok())
        .map(|dir| dir.join(name))
        .find(|program| is_executable(program))
}
