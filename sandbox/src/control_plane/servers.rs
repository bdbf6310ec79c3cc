//! The four programs of a control plane: their flags, and how to tell that each is ready.

use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, fs};

use tokio::process::{Child, Command};

use super::api::Api;
use super::credentials::{self, Credentials};
use super::egress;
use crate::programs::Programs;
use crate::{Error, files, processes};

const START_LIMIT: Duration = Duration::from_secs(180);
const PROBE_INTERVAL: Duration = Duration::from_millis(100);
const PORT_ATTEMPTS: u32 = 5;

/// etcd listens on Unix sockets in the cluster's private folder, so it needs no port and no
/// other user can reach it. It wants their names in the form `host:port`.
const ETCD_SOCKET: &str = "etcd:0";
const ETCD_PEER_SOCKET: &str = "peer:0";

pub(super) struct Launcher<'a> {
    pub(super) programs: &'a Programs,
    pub(super) dir: &'a Path,
}

pub(super) struct Server {
    name: &'static str,
    child: Child,
    log: PathBuf,
}

impl Launcher<'_> {
    pub(super) async fn etcd(&self) -> Result<Server, Error> {
        let flags = [
            &self.file("data-dir", "etcd"),
            &format!("--listen-client-urls=unix://{ETCD_SOCKET}"),
            &format!("--advertise-client-urls=unix://{ETCD_SOCKET}"),
            &format!("--listen-peer-urls=unix://{ETCD_PEER_SOCKET}"),
            &format!("--initial-advertise-peer-urls=unix://{ETCD_PEER_SOCKET}"),
            &format!("--initial-cluster=default=unix://{ETCD_PEER_SOCKET}"),
            "--enable-grpc-gateway=false",
            "--heartbeat-interval=10",
            "--election-timeout=100",
            "--unsafe-no-fsync",
            "--logger=zap",
            "--log-level=warn",
        ];
        let mut etcd = self.spawn("etcd", &self.programs.etcd, &flags)?;
        let socket = self.dir.join(ETCD_SOCKET);
        etcd.ready(|| std::future::ready(socket.exists())).await?;
        Ok(etcd)
    }

    /// Another process may take the port between our choosing it and the server binding it.
    pub(super) async fn api_server(
        &self,
        issuer: &str,
        credentials: &Credentials,
    ) -> Result<(Server, Api), Error> {
        let mut attempt = 1;
        loop {
            let port = free_port()?;
            let api = Api::new(port, &credentials.ca_pem, &credentials.simulators_token)?;
            let mut server = self.spawn_api_server(port, issuer)?;
            match server.ready(|| api.answers("/readyz")).await {
                Ok(()) => return Ok((server, api)),
                Err(_) if attempt < PORT_ATTEMPTS && server.lost_its_port() => attempt += 1,
                Err(error) => return Err(error),
            }
        }
    }

    fn spawn_api_server(&self, port: u16, issuer: &str) -> Result<Server, Error> {
        let flags = [
            &format!("--etcd-servers=unix://{ETCD_SOCKET}"),
            &format!("--secure-port={port}"),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.0.0.0/16",
            &self.file("egress-selector-config-file", egress::CONFIGURATION),
            &self.file("tls-cert-file", credentials::SERVER_CERTIFICATE),
            &self.file("tls-private-key-file", credentials::SERVER_KEY),
            &self.file("client-ca-file", credentials::CA),
            &self.file("token-auth-file", credentials::TOKENS),
            &self.file("authentication-token-webhook-config-file", credentials::REVIEWER),
            "--authentication-token-webhook-version=v1",
            "--authentication-token-webhook-cache-ttl=0s",
            &format!("--service-account-issuer={issuer}"),
            &self.file("service-account-key-file", credentials::ACCOUNTS_PUBLIC_KEY),
            &self.file("service-account-signing-key-file", credentials::ACCOUNTS_KEY),
            "--authorization-mode=RBAC",
            "--allow-privileged",
            "--enable-priority-and-fairness=false",
            // This etcd sends no progress notifications, so the cache would stall on quiet kinds.
            "--watch-cache=false",
            // Only the node-lifecycle controller, which is off, would remove its taint.
            "--disable-admission-plugins=TaintNodesByCondition",
        ];
        self.spawn("kube-apiserver", &self.programs.api_server, &flags)
    }

    pub(super) fn scheduler(&self) -> Result<Server, Error> {
        let kubeconfig = self.file("kubeconfig", credentials::KUBECONFIG);
        let flags = [&kubeconfig, "--leader-elect=false", "--secure-port=0"];
        self.spawn("kube-scheduler", &self.programs.scheduler, &flags)
    }

    pub(super) async fn controller_manager(&self, api: &Api) -> Result<Server, Error> {
        let flags = [
            &self.file("kubeconfig", credentials::KUBECONFIG),
            "--leader-elect=false",
            "--secure-port=0",
            // Without it, simulated nodes need no heartbeat.
            "--controllers=*,-node-lifecycle-controller",
            &self.file("root-ca-file", credentials::CA),
            &self.file("service-account-private-key-file", credentials::ACCOUNTS_KEY),
            &self.file("flex-volume-plugin-dir", "flex"),
            "--kube-api-qps=200",
            "--kube-api-burst=400",
        ];
        let program = &self.programs.controller_manager;
        let mut server = self.spawn("kube-controller-manager", program, &flags)?;
        server.ready(|| api.answers("/api/v1/namespaces/default/serviceaccounts/default")).await?;
        Ok(server)
    }

    /// The path is absolute, since that is how `down` recognises the process as ours.
    fn file(&self, flag: &str, name: &str) -> String {
        format!("--{flag}={}", self.dir.join(name).display())
    }

    fn spawn(&self, name: &'static str, program: &Path, flags: &[&str]) -> Result<Server, Error> {
        let log = self.dir.join(format!("{name}.log"));
        files::remove(&log)?;
        // Proxies and ETCD_* settings must not reach them; a version manager's shim needs these two.
        let inherited = env::vars_os().filter(|(name, _)| name == "PATH" || name == "HOME");
        let mut command = Command::new(program);
        command.args(flags).current_dir(self.dir).env_clear().envs(inherited).kill_on_drop(true);
        if cfg!(target_arch = "aarch64") {
            command.env("ETCD_UNSUPPORTED_ARCH", "arm64");
        }
        Ok(Server { name, child: processes::spawn_logged(&mut command, &log)?, log })
    }
}

impl Server {
    async fn ready<F: Future<Output = bool>>(
        &mut self,
        probe: impl Fn() -> F,
    ) -> Result<(), Error> {
        let started = Instant::now();
        while !probe().await {
            if let Ok(Some(status)) = self.child.try_wait() {
                return Err(Error::start(self.name, format!("ended ({status})"), &self.log));
            }
            if started.elapsed() > START_LIMIT {
                return Err(Error::start(self.name, "did not become ready", &self.log));
            }
            tokio::time::sleep(PROBE_INTERVAL).await;
        }
        Ok(())
    }

    fn lost_its_port(&self) -> bool {
        fs::read_to_string(&self.log).is_ok_and(|log| log.contains("address already in use"))
    }

    pub(super) async fn kill(mut self) {
        // This fails only if it has ended already.
        let _ = self.child.kill().await;
    }
}

fn free_port() -> Result<u16, Error> {
    let address = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).and_then(|it| it.local_addr());
    Ok(address.map_err(Error::system("find a free port"))?.port())
}
