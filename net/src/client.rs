//! Making HTTP clients, and sending through them.

use async_trait::async_trait;
use azure_core::http::{AsyncRawResponse, HttpClient};
use hullform_model::Diagnostic;
use hullform_model::host::Host;
use reqwest::{Certificate, Client, ClientBuilder, Proxy, RequestBuilder, Response, redirect};

use crate::Proxies;
use crate::trace::{Exchange, Service};

/// `adjust` must set its timeouts. It follows no redirect, so that its user can check each URL.
pub fn client(
    host: &Host,
    adjust: impl FnOnce(ClientBuilder) -> ClientBuilder,
) -> Result<Client, Diagnostic> {
    let failed = |error| Diagnostic::error("cannot set up HTTPS").caused_by(&error);
    let proxies = Proxies::of(host)?;
    let mut builder = Client::builder()
        .user_agent(concat!("hullform/", env!("CARGO_PKG_VERSION")))
        .redirect(redirect::Policy::none())
        .proxy(Proxy::custom(move |url| proxies.for_url(url).cloned()));
    for pem in &host.extra_roots {
        let roots = Certificate::from_pem_bundle(pem.as_bytes()).map_err(failed)?;
        builder = builder.tls_certs_merge(roots);
    }
    adjust(builder).build().map_err(failed)
}

/// [`RequestBuilder::send`], traced.
pub async fn send(service: Service, request: RequestBuilder) -> reqwest::Result<Response> {
    let (client, request) = request.build_split();
    let request = request?;
    let exchange = Exchange::request(service, request.method(), request.url());
    client.execute(request).await.inspect(|response| exchange.ends(response.status().as_u16()))
}

/// A traced client for Azure's SDK.
#[derive(Debug)]
pub struct SdkClient(pub Service, pub Client);

#[async_trait]
impl HttpClient for SdkClient {
    async fn execute_request(
        &self,
        request: &azure_core::http::Request,
    ) -> azure_core::Result<AsyncRawResponse> {
        let Self(service, client) = self;
        let exchange = Exchange::request(*service, request.method(), request.url());
        let response = client.execute_request(request).await;
        response.inspect(|response| exchange.ends(u16::from(response.status())))
    }
}

/// What to do about a failed request, if `cause` shows that a certificate or a proxy is to blame.
pub fn advice(cause: &str) -> Option<&'static str> {
    if cause.contains("invalid peer certificate") {
        Some("if a private CA signed it, add that to the system's roots or to SSL_CERT_FILE")
    } else if cause.contains("tunnel error") {
        Some("check HTTPS_PROXY, with any login in it, and NO_PROXY")
    } else {
        None
    }
}
