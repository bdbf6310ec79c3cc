//! The layout of a sandbox's folder, through which `up`, the daemon and clients find each other.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{self, Lock};
use crate::programs::Programs;
use crate::{Charts, Error};

/// Says that the folder is ours. `up` and `down` take turns by locking it.
const MARKER: &str = "hullform-sandbox";

/// In a cluster's folder: the URL of its API server, for as long as that runs.
pub(crate) const CLUSTER_SERVER_FILE: &str = "server";

/// What `up` decided.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) allow: Vec<String>,
    pub(crate) charts: Charts,
    pub(crate) programs: Programs,
}

/// What the daemon publishes once it is ready.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Endpoint {
    pub(crate) url: String,
    pub(crate) ca_pem: String,
    pub(crate) subscription_id: String,
    pub(crate) tenant_id: String,
    pub(crate) client_id: String,
    pub(crate) client_secret: String,
}

/// A folder that is known to be a sandbox's, by its canonical path.
#[derive(Clone, Debug)]
pub(crate) struct Folder(PathBuf);

impl Folder {
    pub(crate) fn find(dir: &Path) -> Option<Self> {
        let dir = dir.canonicalize().ok()?;
        dir.join(MARKER).is_file().then_some(Self(dir))
    }

    /// Makes `dir` a sandbox's folder, unless it holds somebody else's files.
    pub(crate) fn claim(dir: &Path) -> Result<Self, Error> {
        files::create_private_dir(dir)?;
        let dir = dir.canonicalize().map_err(Error::io("resolve", dir))?;
        if dir.to_str().is_none() {
            return Err(Error::UnusablePath(dir));
        }
        // The marker is the first file made and is looked for last, so a racing `up` never
        // makes the folder look foreign.
        let occupied = fs::read_dir(&dir).map_err(Error::io("read", &dir))?.next().is_some();
        if occupied && !dir.join(MARKER).is_file() {
            return Err(Error::ForeignFolder(dir));
        }
        files::append_to(&dir.join(MARKER))?;
        Ok(Self(dir))
    }

    pub(crate) async fn take_turn(&self) -> Result<Lock, Error> {
        Lock::acquire(&self.0.join(MARKER)).await
    }

    pub(crate) fn daemon_is_alive(&self) -> bool {
        Lock::is_held(&self.daemon_lock())
    }

    pub(crate) fn is_ready(&self) -> bool {
        self.daemon_is_alive() && self.endpoint().exists()
    }

    /// Removes everything that a sandbox makes, except the marker.
    pub(crate) fn clear(&self) -> Result<(), Error> {
        let ours = [
            self.endpoint(),
            self.settings(),
            self.daemon_lock(),
            self.daemon_pid(),
            self.daemon_log(),
            self.trust_bundle(),
            self.az_config(),
            self.clusters(),
            self.states(),
        ];
        ours.iter().try_for_each(|path| files::remove(path))
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub(crate) fn settings(&self) -> PathBuf {
        self.0.join("settings.json")
    }

    pub(crate) fn endpoint(&self) -> PathBuf {
        self.0.join("endpoint.json")
    }

    pub(crate) fn daemon_lock(&self) -> PathBuf {
        self.0.join("daemon.lock")
    }

    pub(crate) fn daemon_pid(&self) -> PathBuf {
        self.0.join("daemon.pid")
    }

    pub(crate) fn daemon_log(&self) -> PathBuf {
        self.0.join("daemon.log")
    }

    pub(crate) fn trust_bundle(&self) -> PathBuf {
        self.0.join("trust.pem")
    }

    pub(crate) fn az_config(&self) -> PathBuf {
        self.0.join("az")
    }

    pub(crate) fn clusters(&self) -> PathBuf {
        self.0.join("clusters")
    }

    pub(crate) fn states(&self) -> PathBuf {
        self.0.join("state")
    }
}
