//! Refreshing and importing a release, from its record alone.

use hullform_kubernetes::text::is_dns_label;
use hullform_model::provider::{Findings, Object, Part, PartAction};
use hullform_model::{Diagnostic, Value};

use super::schema::is_release_name;
use super::{Memo, Pin, Release, Releases, block, object};
use crate::record::{DEPLOYED, Record};
use crate::rendering::Rendering;
use crate::values::{Values, differing_keys};

impl Releases {
    pub(crate) async fn refresh(&self, stored: &Object) -> Result<Option<Object>, Diagnostic> {
        let release = Release(&stored.value);
        let Some(cluster) = self.connector.holder(stored).await? else { return Ok(None) };
        let record = Record::latest(&cluster, release.namespace(), release.name()).await?;
        Ok(record.map(|record| {
            let memo = Memo::of(stored);
            let drift = drift(&stored.value, &memo, &record);
            let object = object(
                &cluster,
                stored.value.clone(),
                &record,
                &Memo { drift: drift.clone(), ..memo },
            );
            let drift = drift.or_else(|| setback(release, Release(&object.value)));
            let part = Part::new(PartAction::Update, format!("release {}", release.name()));
            let findings = Findings {
                drift: drift.map(|how| part.summarised(how)).into_iter().collect(),
                unchecked: vec!["the objects inside the release".to_owned()],
                ..Findings::default()
            };
            Object { findings, ..object }
        }))
    }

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
        let value = block
            .propose(&block.empty(), None)
            .with("name", name)
            .with("namespace", namespace)
            .with("chart", chart.name.as_str())
            .with("version", chart.version.as_str())
            .with("values", values.unwrap_or(Value::NULL));
        let memo = Memo {
            pin: Some(Pin { version: chart.version.clone(), digest: None }),
            written: Some(record.fingerprint()),
            footprint: self.footprint(
                &[],
                &Rendering::parse(&record.manifest).unwrap_or_default().templated,
                namespace,
            ),
            ..Memo::default()
        };
        Ok(object(&cluster, value, &record, &memo))
    }
}

/// What became of a release that we left deployed.
fn setback(stored: Release<'_>, live: Release<'_>) -> Option<String> {
    let status = live.text("status").filter(|status| *status != DEPLOYED)?;
    (stored.text("status") == Some(DEPLOYED)).then(|| format!("it is {status}"))
}

/// How `record` differs from the revision that we wrote. It names keys, and never values.
fn drift(value: &Value, memo: &Memo, record: &Record) -> Option<String> {
    let (ours, theirs) = (memo.written.as_ref()?, record.fingerprint());
    let revision = record.revision;
    if ours.chart != theirs.chart {
        return Some(format!(
            "revision {revision} has chart {} in place of {}",
            theirs.chart, ours.chart
        ));
    }
    if ours.values == theirs.values {
        return None;
    }
    let keys = Values::of(value).map(|values| differing_keys(&values.json, &record.values));
    Some(match keys.unwrap_or_default().as_slice() {
        [] => format!("revision {revision} has other values"),
        keys => format!("revision {revision} has other values for {}", keys.join(", ")),
    })
}
