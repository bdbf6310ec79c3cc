//! Fetching a chart from a repository, a URL or a registry.

use std::collections::HashMap;
use std::time::Duration;

use hullform_model::Diagnostic;
use hullform_model::diagnostic::error_chain;
use hullform_model::host::Host;
use reqwest::{Certificate, Client, NoProxy, Proxy};
use serde::Deserialize;
use url::Url;

use super::Chart;
use super::version::newest;
use crate::program::{Invocation, Program, Scratch};
use crate::yaml;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);
const DOWNLOAD_TIMEOUT: Duration = Duration::from_secs(5 * 60);

#[derive(Deserialize)]
struct Index {
    entries: HashMap<String, Vec<Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    version: String,
    #[serde(default)]
    urls: Vec<String>,
}

pub(super) async fn from_repository(
    host: &Host,
    repository: &Url,
    name: &str,
    wanted: Option<&str>,
) -> Result<Chart, Diagnostic> {
    let client = client(host)?;
    let resolve = |reference: &str| {
        repository.join(reference).map_err(|error| failed(repository, &error.to_string()))
    };
    let index_url = resolve("index.yaml")?;
    let index = get(&client, &index_url).await.map_err(|error| error.argument("repository"))?;
    let index: Index = yaml::parse(&String::from_utf8_lossy(&index))
        .map_err(|_| failed(&index_url, "it is not a chart index").argument("repository"))?;
    let entries = index.entries.get(name).ok_or_else(|| {
        Diagnostic::error("chart not found")
            .detail(format!("{} has no chart {name:?}.", shown(repository)))
            .suggest(name, index.entries.keys())
    })?;
    let entry = newest(entries, |entry| &entry.version, wanted).ok_or_else(|| {
        let mut problem = Diagnostic::error("chart version not found")
            .detail(format!("{name} has no version {}.", wanted.unwrap_or("that is stable")))
            .argument("version");
        problem.hint = newest(entries, |entry| &entry.version, None)
            .map(|latest| format!("the newest is {}", latest.version));
        problem
    })?;
    let link = entry.urls.first().ok_or_else(|| failed(&index_url, "the chart has no URL"))?;
    Ok(Chart::unpack(get(&client, &resolve(link)?).await?)?.found_as(&entry.version))
}

pub(super) async fn from_url(host: &Host, url: &Url) -> Result<Chart, Diagnostic> {
    Chart::unpack(get(&client(host)?, url).await?)
}

/// helm does the pulling, so that `helm registry login` applies.
pub(super) async fn from_registry(
    program: &Program,
    reference: &Url,
    wanted: Option<&str>,
) -> Result<Chart, Diagnostic> {
    let scratch = Scratch::new()?;
    let mut pull = Invocation::new("pull");
    pull.flags.push(format!("--destination={}", scratch.path().display()));
    pull.flags.extend(wanted.map(|version| format!("--version={version}")));
    pull.operands.push(reference.as_str().into());
    program.run(pull).await?;
    let pulled = std::fs::read_dir(scratch.path()).into_iter().flatten().flatten().next();
    Chart::open(&pulled.ok_or_else(|| failed(reference, "helm saved nothing"))?.path())
}

fn client(host: &Host) -> Result<Client, Diagnostic> {
    let build = || {
        let var = |name: &str| host.var(name).or_else(|| host.var(&name.to_lowercase()));
        let mut builder = Client::builder()
            .user_agent(concat!("hullform/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(DOWNLOAD_TIMEOUT)
            .no_proxy();
        let proxies = [var("HTTPS_PROXY").map(Proxy::https), var("HTTP_PROXY").map(Proxy::http)];
        for proxy in proxies.into_iter().flatten() {
            builder =
                builder.proxy(proxy?.no_proxy(var("NO_PROXY").and_then(NoProxy::from_string)));
        }
        for pem in &host.extra_roots {
            builder = builder.tls_certs_merge(Certificate::from_pem_bundle(pem.as_bytes())?);
        }
        builder.build()
    };
    build().map_err(|error| Diagnostic::error("cannot set up downloads").caused_by(&error))
}

async fn get(client: &Client, url: &Url) -> Result<Vec<u8>, Diagnostic> {
    let fetch = async { client.get(url.clone()).send().await?.error_for_status()?.bytes().await };
    fetch.await.map(Vec::from).map_err(|error| failed(url, &error_chain(&error.without_url())))
}

fn failed(url: &Url, why: &str) -> Diagnostic {
    Diagnostic::error("cannot download the chart")
        .detail(format!("{}: {why}", shown(url)))
        .hint("check the address, or put the chart in a folder that HULLFORM_CHART_MIRROR names")
}

/// Without the password or signature that it may hold.
fn shown(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPath])
}
