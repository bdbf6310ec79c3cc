//! The API server's only way out.
//!
//! Left alone it would dial Service addresses and webhook URLs on the user's real network.
//! Instead it sends each connection as an HTTP CONNECT to a Unix socket, where a simulated
//! controller answers or nothing does.

use std::collections::HashMap;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::https::Site;
use crate::{Error, files, os};

pub(super) const CONFIGURATION: &str = "egress.json";

/// Relative to the API server's working directory: a socket's path may have only about 100 bytes.
const SOCKET: &str = "egress.sock";

/// Where the API server sends TokenReviews. Like any address, it only selects a site.
pub(super) const REVIEWER: &str = "localhost:1";

/// Who answers at each `address:port`.
pub(crate) type Routes = HashMap<String, Site>;

pub(crate) struct Egress {
    pub(crate) routes: Arc<watch::Sender<Routes>>,
    _listener: JoinSet<()>,
}

impl Egress {
    pub(super) fn listen(dir: &Path, reviewer: Site) -> Result<Self, Error> {
        let connection =
            json!({"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": SOCKET}}});
        let selections =
            ["cluster", "controlplane"].map(|name| json!({"name": name, "connection": connection}));
        let configuration = json!({
            "apiVersion": "apiserver.k8s.io/v1beta1",
            "kind": "EgressSelectorConfiguration",
            "egressSelections": selections,
        });
        files::write_json(&dir.join(CONFIGURATION), &configuration)?;

        let listener =
            os::listen(dir, SOCKET).map_err(Error::io("listen on", &dir.join(SOCKET)))?;
        let (routes, current) = watch::channel(Routes::new());
        let mut task = JoinSet::new();
        task.spawn(async move {
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => {
                        tokio::spawn(tunnel(stream, current.clone(), reviewer.clone()));
                    }
                    Err(_) => tokio::time::sleep(files::POLL).await,
                }
            }
        });
        Ok(Self { routes: Arc::new(routes), _listener: task })
    }
}

async fn tunnel(
    stream: os::Stream,
    routes: watch::Receiver<Routes>,
    reviewer: Site,
) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") && stream.read_line(&mut head).await? > 0 {}
    let target = head.split(' ').nth(1).unwrap_or_default();
    let routed = routes.borrow().get(target).cloned();
    let Some(site) = routed.or((target == REVIEWER).then_some(reviewer)) else {
        return stream
            .write_all(b"HTTP/1.1 502 connection refused\r\nContent-Length: 0\r\n\r\n")
            .await;
    };
    stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    site.serve(stream).await;
    Ok(())
}
