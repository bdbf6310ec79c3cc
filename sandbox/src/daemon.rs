//! The process that is a sandbox.

use std::net::Ipv4Addr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use uuid::Uuid;

use crate::azure::{self, Cloud};
use crate::files::{self, Lock};
use crate::folder::{Endpoint, Folder, Settings};
use crate::https::Site;
use crate::pki::{Authority, LOOPBACK};
use crate::{Error, environment, os, processes};

/// Runs the sandbox that [`up`](crate::up) prepared in `dir`, until the process is told to end
/// or the folder is deleted.
pub async fn serve(dir: &Path) -> Result<(), Error> {
    let folder = Folder::find(dir).ok_or_else(|| Error::NotRunning(dir.to_owned()))?;
    let settings: Settings = files::read_json(&folder.settings())?;
    // Clients hold the lock for an instant when they test it, so one refusal proves nothing.
    let _alive = tokio::time::timeout(Duration::from_secs(5), Lock::acquire(&folder.daemon_lock()))
        .await
        .map_err(|_| Error::AlreadyRunning(dir.to_owned()))??;
    files::write_json(&folder.daemon_pid(), &std::process::id())?;
    let mut terminate = os::terminations().map_err(Error::system("catch SIGTERM"))?;

    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
    let listener = listener.map_err(Error::system("listen on loopback"))?;
    let address = listener.local_addr().map_err(Error::system("listen on loopback"))?;
    let authority = Authority::new("Hullform sandbox")?;
    let endpoint = Endpoint {
        url: format!("https://{address}"),
        ca_pem: authority.pem(),
        subscription_id: azure::SUBSCRIPTION.to_owned(),
        tenant_id: azure::TENANT.to_owned(),
        client_id: azure::OWNER_CLIENT.to_owned(),
        client_secret: Uuid::new_v4().simple().to_string(),
    };
    let cloud = Arc::new(Cloud::new(&endpoint, folder.clusters(), settings.programs));
    let site = Site { tls: authority.acceptor(&LOOPBACK)?, router: azure::router(cloud) };
    environment::write_files(&folder, &endpoint)?;
    files::write_json(&folder.endpoint(), &endpoint)?;

    tokio::select! {
        () = accept(listener, site) => {}
        () = abandoned(&folder) => {}
        _ = terminate.recv() => {}
    }
    processes::end_control_planes(&folder).await
}

async fn accept(listener: TcpListener, site: Site) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                // Only latency depends on it.
                let _ = stream.set_nodelay(true);
                tokio::spawn(site.clone().serve(stream));
            }
            Err(error) => {
                eprintln!("could not accept a connection: {error}");
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
        }
    }
}

/// Returns once the folder has been deleted, after which `down` could no longer find us.
async fn abandoned(folder: &Folder) {
    while files::read_json(&folder.daemon_pid()).is_ok_and(|pid: u32| pid == std::process::id()) {
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}
