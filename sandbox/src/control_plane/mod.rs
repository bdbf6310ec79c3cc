//! A real Kubernetes control plane in one folder.

pub(crate) mod api;
pub(crate) mod bare;
mod credentials;
pub(crate) mod egress;
mod servers;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use axum::Router;

use self::api::Api;
pub(crate) use self::credentials::{Credentials, SIMULATORS_USER};
use self::egress::Egress;
use self::servers::{Launcher, Server};
use crate::folder::CLUSTER_SERVER_FILE;
use crate::https::Site;
use crate::pki::{Authority, LOOPBACK};
use crate::programs::Programs;
use crate::{Error, error, files};

/// Dropping it kills its processes; [`ControlPlane::stop`] also waits for them and cleans up.
pub(crate) struct ControlPlane {
    pub(crate) api: Api,
    pub(crate) authority: Arc<Authority>,
    pub(crate) egress: Egress,
    dir: PathBuf,
    pub(crate) credentials: Credentials,
    servers: Vec<Server>,
}

impl ControlPlane {
    /// Returns once pods can be created. `issuer` goes into its service-account tokens, and
    /// `reviewer` judges the bearer tokens that the API server does not know.
    pub(crate) async fn start(
        programs: &Programs,
        dir: &Path,
        issuer: &str,
        reviewer: Router,
    ) -> Result<Self, Error> {
        files::remove(dir)?;
        files::create_private_dir(dir)?;
        let authority = Arc::new(Authority::new("Hullform sandbox cluster")?);
        let credentials = Credentials::issue(&authority)?;
        credentials.write_files(&authority, dir)?;
        let egress =
            Egress::listen(dir, Site { tls: authority.acceptor(&LOOPBACK)?, router: reviewer })?;

        let launcher = Launcher { programs, dir };
        let etcd = launcher.etcd().await?;
        let (api_server, api) = launcher.api_server(issuer, &credentials).await?;
        let account = credentials.local_account();
        let kubeconfig = credentials.kubeconfig(api.server(), "sandbox", "admin", &account);
        files::write(&dir.join(credentials::KUBECONFIG), kubeconfig)?;
        let scheduler = launcher.scheduler()?;
        let controller_manager = launcher.controller_manager(&api).await?;
        files::write(&dir.join(CLUSTER_SERVER_FILE), api.server())?;

        let servers = vec![scheduler, controller_manager, api_server, etcd];
        Ok(Self { api, authority, egress, dir: dir.to_owned(), credentials, servers })
    }

    pub(crate) async fn stop(self) {
        for server in self.servers {
            server.kill().await;
        }
        if let Err(problem) = files::remove(&self.dir) {
            eprintln!("{}", error::chain(&problem));
        }
    }
}
