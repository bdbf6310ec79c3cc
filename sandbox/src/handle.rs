use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fmt, fs, io};

use reqwest::{Method, RequestBuilder, Response};
use sha2::{Digest, Sha256};
use url::Url;

use crate::azure::CONTROL_PATH;
use crate::folder::{CLUSTER_SERVER_FILE, Endpoint, Folder, Settings};
use crate::{Charts, Conditions, Error, Inventory, environment, files, https};

const CONTROL_LIMIT: Duration = Duration::from_secs(60);

/// A running sandbox, as its clients see it.
#[derive(Clone)]
pub struct Sandbox {
    folder: Folder,
    url: Url,
    endpoint: Endpoint,
    settings: Settings,
}

impl Sandbox {
    /// Finds the sandbox that is running in `dir`.
    pub fn open(dir: &Path) -> Result<Self, Error> {
        let folder = Folder::find(dir).filter(Folder::is_ready);
        let folder = folder.ok_or_else(|| Error::NotRunning(dir.to_owned()))?;
        let endpoint: Endpoint = files::read_json(&folder.endpoint())?;
        let url = Url::parse(&endpoint.url).map_err(io::Error::other);
        Ok(Self {
            url: url.map_err(Error::io("read", &folder.endpoint()))?,
            settings: files::read_json(&folder.settings())?,
            endpoint,
            folder,
        })
    }

    /// The sandbox's folder, as a canonical path.
    pub fn dir(&self) -> &Path {
        self.folder.path()
    }

    pub fn resource_manager(&self) -> &Url {
        &self.url
    }

    /// Where tokens come from.
    pub fn authority(&self) -> &Url {
        &self.url
    }

    /// The throw-away CA behind Resource Manager and the authority. Each cluster has its own.
    pub fn ca_pem(&self) -> &str {
        &self.endpoint.ca_pem
    }

    pub fn subscription_id(&self) -> &str {
        &self.endpoint.subscription_id
    }

    pub fn tenant_id(&self) -> &str {
        &self.endpoint.tenant_id
    }

    /// The service principal that owns the subscription.
    pub fn client_id(&self) -> &str {
        &self.endpoint.client_id
    }

    pub fn client_secret(&self) -> &str {
        &self.endpoint.client_secret
    }

    pub fn helm(&self) -> &Path {
        &self.settings.programs.helm
    }

    pub fn kubectl(&self) -> &Path {
        &self.settings.programs.kubectl
    }

    pub fn charts(&self) -> Charts {
        self.settings.charts
    }

    /// Whether a rehearsal may contact `url`: its origin must be the sandbox's own, that of a
    /// cluster running right now, or one that `up` was told to allow.
    pub fn permits(&self, url: &Url) -> bool {
        let matches = |allowed: &str| Url::parse(allowed).is_ok_and(|it| same_origin(&it, url));
        let clusters = fs::read_dir(self.folder.clusters()).into_iter().flatten().flatten();
        let mut servers = clusters.filter_map(|cluster| {
            fs::read_to_string(cluster.path().join(CLUSTER_SERVER_FILE)).ok()
        });
        same_origin(&self.url, url)
            || self.settings.allow.iter().any(|allowed| matches(allowed))
            || servers.any(|server| matches(&server))
    }

    /// Where the rehearsal state of a configuration folder belongs. It may not exist yet.
    pub fn state_dir(&self, configuration: &Path) -> PathBuf {
        let canonical = configuration
            .canonicalize()
            .or_else(|_| std::path::absolute(configuration))
            .unwrap_or_else(|_| configuration.to_owned());
        let digest = Sha256::digest(canonical.as_os_str().as_encoded_bytes());
        let name = canonical.file_name().unwrap_or_default().to_string_lossy();
        self.folder.states().join(format!("{name:.40}-{}", hex::encode(&digest[..8])))
    }

    /// The variables that point Hullform, `az` and azurerm at this sandbox.
    pub fn environment(&self) -> Vec<(String, String)> {
        environment::variables(self, &self.folder)
    }

    /// Everything in its Azure, and the conditions there.
    pub async fn inventory(&self) -> Result<Inventory, Error> {
        send(self.control(Method::GET)?).await?.json().await.map_err(Error::Unreachable)
    }

    /// Replaces the conditions, from the next request on, and starts their random sequence anew.
    pub async fn set_conditions(&self, conditions: &Conditions) -> Result<(), Error> {
        send(self.control(Method::PUT)?.json(conditions)).await.map(drop)
    }

    fn control(&self, method: Method) -> Result<RequestBuilder, Error> {
        let url = format!("{}{CONTROL_PATH}", self.endpoint.url);
        let request = https::client(self.ca_pem())?.request(method, url);
        Ok(request.bearer_auth(self.client_secret()).timeout(CONTROL_LIMIT))
    }
}

async fn send(request: RequestBuilder) -> Result<Response, Error> {
    let reply = request.send().await.map_err(Error::Unreachable)?;
    if reply.status().is_success() {
        return Ok(reply);
    }
    Err(Error::Refused(reply.text().await.map_err(Error::Unreachable)?))
}

/// Unlike `Url::origin`, this also works for schemes such as `oci`.
fn same_origin(a: &Url, b: &Url) -> bool {
    a.has_host()
        && a.scheme() == b.scheme()
        && a.host() == b.host()
        && a.port_or_known_default() == b.port_or_known_default()
}

impl fmt::Debug for Sandbox {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sandbox")
            .field("dir", &self.dir())
            .field("url", &self.url.as_str())
            .finish_non_exhaustive()
    }
}
