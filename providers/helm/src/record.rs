//! Helm's record of a release: one Secret for each revision.

use std::io::{Read, Write};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use hullform_kubernetes::text::digest;
use hullform_kubernetes::{ApiError, Cluster, ObjectRef};
use hullform_model::{Diagnostic, Json};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::chart::Metadata;
use crate::rendering::Rendering;
use crate::values::essence;

/// The field manager of all that helm writes.
pub(crate) const HELM: &str = "helm";
pub(crate) const DEPLOYED: &str = "deployed";
pub(crate) const FAILED: &str = "failed";

/// Not `Debug`: it holds values and Secrets.
#[derive(Deserialize)]
pub(crate) struct Record {
    pub(crate) name: String,
    pub(crate) namespace: String,
    #[serde(rename = "version")]
    pub(crate) revision: i64,
    info: Info,
    chart: StoredChart,
    /// The values that were given, without the chart's own.
    #[serde(default, rename = "config")]
    pub(crate) values: Json,
    #[serde(default)]
    manifest: String,
    #[serde(skip)]
    secret: Json,
}

#[derive(Deserialize)]
struct Info {
    status: String,
}

#[derive(Deserialize)]
struct StoredChart {
    metadata: Metadata,
}

impl Record {
    /// The newest revision. `None` if there is no release, or only the history of one.
    pub(crate) async fn latest(
        cluster: &Cluster,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Self>, Diagnostic> {
        Self::newest_of(Self::secrets(cluster, namespace, name).await?)
    }

    pub(crate) async fn secrets(
        cluster: &Cluster,
        namespace: &str,
        name: &str,
    ) -> Result<Vec<Json>, ApiError> {
        let selector = format!("owner=helm,name={name},status!=superseded");
        cluster.list("v1", "Secret", Some(namespace), &selector).await
    }

    /// The history of an uninstalled release still takes up its numbers.
    pub(crate) async fn next_revision(
        cluster: &Cluster,
        namespace: &str,
        name: &str,
    ) -> Result<i64, ApiError> {
        let secrets = Self::secrets(cluster, namespace, name).await?;
        Ok(secrets.iter().filter_map(revision).max().map_or(1, |last| last.saturating_add(1)))
    }

    pub(crate) fn newest_of(secrets: Vec<Json>) -> Result<Option<Self>, Diagnostic> {
        let Some(secret) = secrets.into_iter().max_by_key(revision) else { return Ok(None) };
        let record =
            Self { secret: secret.clone(), ..decode(&secret).ok_or_else(|| unreadable(&secret))? };
        Ok(Some(record).filter(|record| record.status() != "uninstalled"))
    }

    pub(crate) fn status(&self) -> &str {
        &self.info.status
    }

    /// While it is, helm refuses to touch the release.
    pub(crate) fn is_pending(&self) -> bool {
        self.status().starts_with("pending")
    }

    pub(crate) fn chart(&self) -> &Metadata {
        &self.chart.metadata
    }

    /// The objects of this revision.
    pub(crate) fn objects(&self) -> Result<Vec<Json>, Diagnostic> {
        let rendering = Rendering::parse(&self.manifest);
        Ok(rendering.map_err(|why| unreadable(&self.secret).hint(why))?.templated)
    }

    /// What it was made from, in a form that can be told before helm has run.
    pub(crate) fn inputs(&self) -> String {
        inputs(self.chart(), &self.values)
    }

    /// Differs between two revisions if their charts, values or objects do.
    pub(crate) fn fingerprint(&self) -> Fingerprint {
        let Metadata { name, version, .. } = self.chart();
        let objects = Some(digest(&self.manifest.as_str().into()));
        Fingerprint { chart: format!("{name} {version}"), values: digest(&self.values), objects }
    }

    /// Closes a pending revision whose helm has died, so that an upgrade can follow it.
    pub(crate) async fn mark_failed(&self, cluster: &Cluster) -> Result<(), Diagnostic> {
        let rewrite = || {
            let (mut release, mut secret) = (decode::<Json>(&self.secret)?, self.secret.clone());
            let info = release.get_mut("info")?.as_object_mut()?;
            info.insert("status".to_owned(), json!(FAILED));
            info.insert("description".to_owned(), json!("Interrupted"));
            *secret.pointer_mut("/data/release")? = encode(&release)?.into();
            *secret.pointer_mut("/metadata/labels/status")? = FAILED.into();
            let name = secret["metadata"]["name"].as_str()?;
            Some((ObjectRef::new("v1", "Secret", Some(&self.namespace), name), secret))
        };
        let (object, secret) = rewrite().ok_or_else(|| unreadable(&self.secret))?;
        cluster.replace(&object, &secret, HELM).await?;
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, Deserialize)]
pub(crate) struct Fingerprint {
    pub(crate) chart: String,
    pub(crate) values: String,
    pub(crate) objects: Option<String>,
}

pub(crate) fn inputs(chart: &Metadata, values: &Json) -> String {
    // helm may leave out a leading `v`, and adds a registry's digest as build metadata.
    let version = chart.version.trim_start_matches('v').split('+').next();
    digest(&json!([chart.name, version, essence(values)]))
}

fn revision(secret: &Json) -> Option<i64> {
    secret["metadata"]["labels"]["version"].as_str()?.parse().ok()
}

/// The release is gzipped JSON, in base64 for helm and again for Kubernetes.
fn decode<T: DeserializeOwned>(secret: &Json) -> Option<T> {
    let stored = BASE64_STANDARD.decode(secret["data"]["release"].as_str()?).ok()?;
    let mut json = Vec::new();
    GzDecoder::new(BASE64_STANDARD.decode(stored).ok()?.as_slice()).read_to_end(&mut json).ok()?;
    serde_json::from_slice(&json).ok()
}

fn encode(release: &Json) -> Option<String> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
    gzip.write_all(release.to_string().as_bytes()).ok()?;
    Some(BASE64_STANDARD.encode(BASE64_STANDARD.encode(gzip.finish().ok()?)))
}

fn unreadable(secret: &Json) -> Diagnostic {
    Diagnostic::error("unreadable release record")
        .detail(format!("The Secret {} is not as helm writes it.", secret["metadata"]["name"]))
}
