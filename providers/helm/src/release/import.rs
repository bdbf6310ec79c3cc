//! Adopting a release that exists.

use hullform_kubernetes::Cluster;
use hullform_kubernetes::text::is_dns_label;
use hullform_model::provider::Object;
use hullform_model::{Diagnostic, Value};
use serde_json::json;

use super::read::inherited;
use super::schema::is_release_name;
use super::{Memo, Pin, Release, Releases, block, object};
use crate::chart::{Source, parse_version};
use crate::record::Record;
use crate::values::{Values, essence};

impl Releases {
    pub(crate) async fn adopt(&self, id: &str) -> Result<Object, Diagnostic> {
        let (namespace, name) = id.split_once('/').unwrap_or(("default", id));
        if !is_dns_label(namespace) || !is_release_name(name) {
            return Err(
                Diagnostic::error("invalid import ID").hint("write it as \"namespace/name\"")
            );
        }
        let cluster = self.connector.current().await?;
        let record = Record::latest(&cluster, namespace, name).await?.ok_or_else(|| {
            Diagnostic::error("nothing to import")
                .detail(format!("There is no release {namespace}/{name}."))
        })?;
        let (block, chart) = (block(), record.chart());
        // Nothing says which of the values are secrets.
        let values = record
            .values
            .is_object()
            .then(|| Value::tuple([Value::from_json(&record.values)]).sensitive());
        let memo = Memo {
            pin: Some(Pin { version: chart.version.clone(), digest: None }),
            written: Some(record.fingerprint()),
            footprint: self.footprint(&[], &record.objects()?, namespace),
            objects: Some(inherited(&cluster, &record, values.is_some()).await?),
            ..Memo::default()
        };
        let value = block
            .propose(&block.empty(), None)
            .with("name", name)
            .with("namespace", namespace)
            .with("chart", chart.name.as_str())
            .with("version", chart.version.as_str())
            .with("values", values.unwrap_or(Value::NULL));
        Ok(object(&cluster, value, &record, &memo))
    }

    /// Gives a release from Terraform's state the notes that it would have if we had installed it.
    /// `None` for any other, and for one that is gone.
    pub(super) async fn recognise(
        &self,
        cluster: &Cluster,
        stored: &Object,
    ) -> Result<Option<Object>, Diagnostic> {
        let release = Release(&stored.value);
        if !stored.private.is_null() {
            return Ok(None);
        }
        let record = Record::latest(cluster, release.namespace(), release.name()).await?;
        let Some(record) = record else { return Ok(None) };

        // The newest revision counts as ours only as far as it is what Terraform recorded.
        let (mut written, installed) = (record.fingerprint(), stored.value.get("metadata"));
        let version = installed.get("version").as_str().unwrap_or(&record.chart().version);
        written.chart = format!("{} {version}", record.chart().name);
        let values = Values::of(&stored.value)?;
        let values = if release.reuses_values() { values.over(&record.values) } else { values };
        if essence(&values.json) != essence(&record.values) {
            written.values.clear();
        }
        // As in Terraform, a chart on disk is the installed one if it has that version.
        let mut digest = None;
        if let Some(source @ Source::Local(_)) = release.source()? {
            let chart = self.charts(release).find(&source, None, None).await.ok();
            digest = chart.filter(|it| it.metadata.version == version).map(|it| it.digest);
        }
        let memo = Memo {
            pin: Some(Pin { version: version.to_owned(), digest }),
            written: Some(written),
            footprint: self.footprint(&[], &record.objects()?, release.namespace()),
            ..Memo::default()
        };
        Ok(Some(Object { private: json!(memo), ..stored.clone() }))
    }
}

/// A record says neither where its chart came from nor how its values were spelt. So if `proposed`
/// means the same release, chart and values, that is what was imported.
pub(crate) fn fit(imported: Object, proposed: &Value) -> Object {
    let (found, wanted) = (Release(&imported.value), Release(proposed));
    let values = |release: Release<'_>| Values::of(release.0).ok().map(|it| essence(&it.json));
    let version = |text: Option<&str>| text.and_then(parse_version);
    let is_the_chart = |source: Source| {
        let (name, spelt) = source.name_and_version();
        (Some(name) == found.text("chart") || matches!(source, Source::Local(_)))
            && version(spelt.or(wanted.text("version"))) == version(found.text("version"))
    };
    let is_alike = proposed.is_wholly_known()
        && found.qualified_name() == wanted.qualified_name()
        && wanted.source().ok().flatten().is_some_and(is_the_chart)
        && values(found) == values(wanted);
    if !is_alike {
        return imported;
    }
    let mut memo = Memo::of(&imported);
    if wanted.secrets().is_empty() {
        memo.objects.iter_mut().flatten().for_each(|entry| entry.secret.clear());
    }
    Object { value: proposed.clone(), private: json!(memo), ..imported }
}
