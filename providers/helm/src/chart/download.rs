//! Fetching a chart from a repository or a URL.

use std::collections::HashMap;

use hullform_model::Diagnostic;
use serde::Deserialize;
use url::Url;

use super::http::{Http, failed, shown};
use super::verify::unverified;
use super::version::newest;
use super::{Chart, Charts};
use crate::yaml;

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
    charts: &Charts<'_>,
    repository: &Url,
    name: &str,
    wanted: Option<&str>,
) -> Result<Chart, Diagnostic> {
    let http = Http::new(charts.host, charts.access, repository)?;
    let resolve = |reference: &str| {
        let mut url =
            repository.join(reference).map_err(|error| failed(repository, &error.to_string()))?;
        // The repository's query may be a signature that all of its files need.
        if url.query().is_none() && url.origin() == repository.origin() {
            url.set_query(repository.query());
        }
        Ok::<_, Diagnostic>(url)
    };
    let index_url = resolve("index.yaml")?;
    let index = http.get(&index_url).await.map_err(|error| error.argument("repository"))?;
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
    Ok(fetch(charts, &http, &resolve(link)?).await?.found_as(&entry.version))
}

pub(super) async fn from_url(charts: &Charts<'_>, url: &Url) -> Result<Chart, Diagnostic> {
    fetch(charts, &Http::new(charts.host, charts.access, url)?, url).await
}

async fn fetch(charts: &Charts<'_>, http: &Http<'_>, url: &Url) -> Result<Chart, Diagnostic> {
    let chart = Chart::unpack(http.get(url).await?)?;
    if charts.access.keyring.is_none() {
        return Ok(chart);
    }
    let mut beside = url.clone();
    beside.set_path(&format!("{}.prov", url.path()));
    let provenance = http.get(&beside).await.map_err(|error| unverified(error.detail.clone()))?;
    Ok(chart.signed_by(Some(provenance)))
}
