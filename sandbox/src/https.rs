//! Both ends of HTTPS inside a sandbox.

use std::io;
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use reqwest::{Certificate, Client};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_rustls::TlsAcceptor;

use crate::Error;

#[derive(Clone)]
pub(crate) struct Site {
    pub(crate) tls: TlsAcceptor,
    pub(crate) router: Router,
}

/// On a response: close the connection instead of sending it.
#[derive(Clone)]
pub(crate) struct HangUp;

impl Site {
    /// Serves one connection. If it breaks, that is for the client to report.
    pub(crate) async fn serve(self, stream: impl AsyncRead + AsyncWrite + Unpin) {
        if let Ok(stream) = self.tls.accept(stream).await {
            let router = &TowerToHyperService::new(self.router);
            let service = service_fn(|request| async move {
                let Ok(response) = router.call(request).await;
                match response.extensions().get() {
                    Some(HangUp) => Err(io::Error::from(io::ErrorKind::ConnectionAborted)),
                    None => Ok(response),
                }
            });
            let _ = http1::Builder::new().serve_connection(TokioIo::new(stream), service).await;
        }
    }
}

/// A client that trusts one CA and ignores the user's proxy.
pub(crate) fn client(ca_pem: &str) -> Result<Client, Error> {
    let ca = Certificate::from_pem(ca_pem.as_bytes()).map_err(Error::Client)?;
    let builder = Client::builder().no_proxy().connect_timeout(Duration::from_secs(10));
    builder.tls_certs_only([ca]).build().map_err(Error::Client)
}
