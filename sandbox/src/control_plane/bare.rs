//! An API server with no Azure around it and no controllers behind it.

use std::path::{Path, PathBuf};

use axum::Router;

use super::credentials::Credentials;
use super::egress::Egress;
use super::servers::{Launcher, Server};
use crate::Error;
use crate::https::Site;
use crate::pki::{Authority, LOOPBACK};
use crate::programs::Programs;

/// For tests that only ask what the real server accepts. Dropping it kills its processes.
pub struct BareApiServer {
    url: String,
    helm: PathBuf,
    credentials: Credentials,
    _servers: [Server; 2],
    _egress: Egress,
}

impl BareApiServer {
    /// Starts it in `dir`, an empty folder with an absolute path, fetching any missing programs.
    pub async fn start(dir: &Path) -> Result<Self, Error> {
        let programs = Programs::find_or_install(&|step| eprintln!("{step}")).await?;
        let authority = Authority::new("Hullform sandbox cluster")?;
        let credentials = Credentials::issue(&authority)?;
        credentials.write_files(&authority, dir)?;
        let no_reviewer = Site { tls: authority.acceptor(&LOOPBACK)?, router: Router::new() };
        let egress = Egress::listen(dir, no_reviewer)?;

        let launcher = Launcher { programs: &programs, dir };
        let etcd = launcher.etcd().await?;
        let (api_server, api) = launcher.api_server("https://localhost", &credentials).await?;
        let url = api.server().to_owned();
        Ok(Self {
            url,
            helm: programs.helm,
            credentials,
            _servers: [api_server, etcd],
            _egress: egress,
        })
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn helm(&self) -> &Path {
        &self.helm
    }

    pub fn ca_pem(&self) -> &str {
        &self.credentials.ca_pem
    }

    /// The administrator's bearer token.
    pub fn token(&self) -> &str {
        &self.credentials.token
    }
}
