//! From a kubeconfig to a connected cluster.

use std::collections::HashMap;
use std::time::Duration;

use hullform_model::Diagnostic;
use hullform_model::host::Host;
use hullform_net::Proxies;
use kube::config::{Context, ExecAuthCluster, ExecInteractiveMode, Kubeconfig, KubeconfigError};
use url::Url;

use super::settings::unusable;
use super::{plugin, traced};
use crate::cluster::Cloud;
use crate::{ApiError, Cluster};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// A cluster with no `name` goes by its address. `cloud` is the one that manages it.
pub(super) async fn connect(
    host: &Host,
    mut kubeconfig: Kubeconfig,
    name: Option<String>,
    cloud: Option<Cloud>,
) -> Result<Cluster, Diagnostic> {
    let server = server_url(&kubeconfig)?;
    host.may_reach(&server)?;
    plugin::check(host, &kubeconfig)?;
    let proxy = current_cluster(&kubeconfig)?.proxy_url.as_deref().map(parse_url).transpose()?;
    proxy.iter().try_for_each(|proxy| host.may_reach(proxy))?;

    // Steps run side by side under a progress display, so a plugin has no terminal to ask on.
    let users = kubeconfig.auth_infos.iter_mut().filter_map(|user| user.auth_info.as_mut());
    for exec in users.filter_map(|user| user.exec.as_mut()) {
        exec.interactive_mode = Some(ExecInteractiveMode::Never);
    }
    let text = serde_json::to_string(&kubeconfig)
        .map_err(|error| Diagnostic::error("unusable kubeconfig").caused_by(&error))?;

    let mut config = config_of(&kubeconfig)?;
    let proxies = Proxies::of(host)?;
    let proxy = proxy.as_ref().or(proxies.for_url(&server));
    // kube's own refusal would quote the proxy's password.
    if proxy.is_some_and(|proxy| !matches!(proxy.scheme(), "http" | "https")) {
        return Err(Diagnostic::error("only an HTTP proxy can lead to a cluster"));
    }
    config.proxy_url = proxy.map(uri).transpose()?;
    if let Some(exec) = &mut config.auth_info.exec {
        let variable = |(name, value): (&String, &String)| {
            HashMap::from([("name".to_owned(), name.clone()), ("value".to_owned(), value.clone())])
        };
        let own = exec.env.take().unwrap_or_default();
        exec.env = Some(host.env.iter().map(variable).chain(own).collect());
    }

    // Building a client runs the exec plugin, which blocks.
    let client = tokio::task::spawn_blocking(|| traced::client(config).map_err(ApiError::from))
        .await
        .map_err(|error| {
            Diagnostic::error("cannot make a Kubernetes client").caused_by(&error)
        })??;
    let name = name.unwrap_or_else(|| host_name(&server));
    Cluster::open(client, text, name, cloud).await.map_err(|error| {
        let detail = format!("{}: {error}", host_name(&server));
        Diagnostic::from(error).detail(detail)
    })
}

/// kube can do this too, but it reads `NO_PROXY` unlike kubectl, and fails at a stray comma in it.
fn config_of(kubeconfig: &Kubeconfig) -> Result<kube::Config, Diagnostic> {
    let cluster = ExecAuthCluster::try_from(current_cluster(kubeconfig)?).map_err(unusable)?;
    let user = current_context(kubeconfig)?.user.as_ref();
    let user = kubeconfig.auth_infos.iter().find(|named| Some(&named.name) == user);
    let mut config = kube::Config::new(uri(&server_url(kubeconfig)?)?);
    config.auth_info = user.and_then(|named| named.auth_info.clone()).unwrap_or_default();
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.tls_server_name = cluster.tls_server_name.clone();
    config.connect_timeout = Some(CONNECT_TIMEOUT);
    // kube's retries can take minutes, and report no progress.
    config.default_retry = false;
    if let Some(bundle) = &cluster.certificate_authority_data {
        let parts = pem::parse_many(bundle).map_err(KubeconfigError::ParseCertificates);
        let certificates =
            parts.map_err(unusable)?.into_iter().filter(|it| it.tag() == "CERTIFICATE");
        config.root_cert = Some(certificates.map(pem::Pem::into_contents).collect());
    }
    if let Some(exec) = config.auth_info.exec.as_mut().filter(|exec| exec.provide_cluster_info) {
        exec.cluster = Some(cluster);
    }
    Ok(config)
}

fn uri(url: &Url) -> Result<http::Uri, Diagnostic> {
    let invalid = |error| Diagnostic::error("invalid cluster address").caused_by(&error);
    url.as_str().parse().map_err(invalid)
}

pub(super) fn server_url(kubeconfig: &Kubeconfig) -> Result<Url, Diagnostic> {
    parse_url(current_cluster(kubeconfig)?.server.as_deref().unwrap_or_default())
}

/// How the target of a cluster that no cloud manages is named. It leaves out any password.
pub(super) fn host_name(server: &Url) -> String {
    format!("{}{}", server.origin().ascii_serialization(), server.path().trim_end_matches('/'))
}

fn problem(detail: String) -> Diagnostic {
    Diagnostic::error("unusable kubeconfig").detail(detail)
}

fn current_context(kubeconfig: &Kubeconfig) -> Result<&Context, Diagnostic> {
    let name = kubeconfig.current_context.as_deref().ok_or_else(|| {
        problem("It has no current context.".to_owned()).hint("choose one with `config_context`")
    })?;
    let contexts = || kubeconfig.contexts.iter();
    let context = contexts().find(|c| c.name == name).and_then(|c| c.context.as_ref());
    context.ok_or_else(|| {
        problem(format!("It has no context {name:?}.")).suggest(name, contexts().map(|c| &c.name))
    })
}

fn current_cluster(kubeconfig: &Kubeconfig) -> Result<&kube::config::Cluster, Diagnostic> {
    let context = current_context(kubeconfig)?;
    let cluster = kubeconfig.clusters.iter().find(|cluster| cluster.name == context.cluster);
    cluster
        .and_then(|named| named.cluster.as_ref())
        .ok_or_else(|| problem(format!("It has no cluster {:?}.", context.cluster)))
}

fn parse_url(text: &str) -> Result<Url, Diagnostic> {
    let invalid = Diagnostic::error("invalid cluster address");
    match Url::parse(text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Ok(_) => Err(invalid.detail("It must start with https:// or http://.")),
        Err(error) => Err(invalid.caused_by(&error)),
    }
}
