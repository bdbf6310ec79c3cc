//! A client whose requests appear in the trace.

use hullform_net::trace::{self, Exchange, Service};
use kube::client::Body;
use url::Url;

/// It blocks while an exec plugin runs.
pub(super) fn client(config: kube::Config) -> kube::Result<kube::Client> {
    let server = config.cluster_url.to_string();
    let client = kube::Client::try_from(config)?;
    if !trace::is_on() {
        return Ok(client);
    }
    let namespace = client.default_namespace().to_owned();
    let send = move |request: http::Request<Body>| {
        let url = Url::parse(&format!("{}{}", server.trim_end_matches('/'), request.uri()));
        let exchange =
            url.map(|url| Exchange::request(Service::Kubernetes, request.method(), &url));
        let client = client.clone();
        async move {
            let response = client.send(request).await?;
            if let Ok(exchange) = exchange {
                exchange.ends(response.status().as_u16());
            }
            Ok::<_, kube::Error>(response)
        }
    };
    Ok(kube::Client::new(tower::service_fn(send), namespace))
}
