//! Refreshing a release: its record against the revision that we wrote, and its objects against
//! what the state recorded of them.

use std::collections::HashSet;

use hullform_kubernetes::Cluster;
use hullform_kubernetes::readiness::is_terminating;
use hullform_model::provider::{FieldChange, Findings, Object, Part, PartAction};
use hullform_model::{Diagnostic, Value};
use serde_json::json;

use super::inventory::{Entry, Sighting, look, manifests, observe};
use super::{Memo, Release, Releases, diff, object};
use crate::record::{DEPLOYED, HELM, Record};
use crate::rendering::{is_kept, key, named};
use crate::values::{Values, essence};

/// What the name of the part that is about the release's own history starts with.
pub(super) const HISTORY: &str = "release ";

impl Releases {
    pub(crate) async fn refresh(&self, stored: &Object) -> Result<Option<Object>, Diagnostic> {
        let Some(cluster) = self.connector.holder(stored).await? else { return Ok(None) };
        let recognised = self.recognise(&cluster, stored).await?;
        let stored = recognised.as_ref().unwrap_or(stored);
        let read =
            tokio::time::timeout(Release(&stored.value).limit("read"), read(&cluster, stored));
        let late = Diagnostic::error("the release was not read in time").argument("timeouts");
        let target = Some(cluster.target_after(stored.target.as_ref()));
        Ok(read.await.map_err(|_| late)??.map(|object| Object { target, ..object }))
    }
}

async fn read(cluster: &Cluster, stored: &Object) -> Result<Option<Object>, Diagnostic> {
    let (release, mut memo) = (Release(&stored.value), Memo::of(stored));
    let mut findings = Findings::default();
    // Another revision may have put a secret into a field that holds none in ours.
    let mut may_hold_secrets = memo.failed && !release.secrets().is_empty();
    let mut refreshed = match Record::secrets(cluster, release.namespace(), release.name()).await {
        Err(error) if error.has_code(403) => {
            let why = "the release's history, as helm's Secrets may not be read";
            findings.unchecked.push(why.to_owned());
            stored.clone()
        }
        secrets => {
            let Some(record) = Record::newest_of(secrets?)? else {
                return remnant(cluster, stored, &memo).await;
            };
            if memo.objects.is_none() {
                let has_secrets = !release.secrets().is_empty();
                memo.objects = Some(inherited(cluster, &record, has_secrets).await?);
            }
            memo.drift = departure(&memo, &record);
            findings.drift = history(release, &memo, &record)?;
            may_hold_secrets |= memo.drift.is_some() && value_changes(release, &record).1;
            object(cluster, stored.value.clone(), &record, &memo)
        }
    };
    if memo.objects.is_some() {
        compare_objects(cluster, &memo, release.namespace(), &mut findings).await?;
    } else {
        findings.unchecked.push("its objects, as the state has no record of them yet".to_owned());
    }
    let fields = findings.drift.iter_mut().flat_map(|part| &mut part.fields);
    for field in
        fields.filter(|it| may_hold_secrets && it.author.as_ref().is_some_and(|by| by.name == HELM))
    {
        if has_text(&field.after) {
            field.after = field.after.clone().sensitive();
        }
    }
    findings.drift = diff::fold(findings.drift, &release.secrets());
    refreshed.findings = findings;
    Ok(Some(refreshed))
}

/// helm forgets a release whose uninstall timed out. It is not gone until its objects are.
async fn remnant(
    cluster: &Cluster,
    stored: &Object,
    memo: &Memo,
) -> Result<Option<Object>, Diagnostic> {
    let mut objects = manifests(memo.objects());
    objects.retain(|object| !is_kept(object));
    let seen = look(cluster, objects, Release(&stored.value).namespace()).await?;
    let lingering = seen.iter().filter_map(Sighting::live).filter(|live| is_terminating(live));
    let lingering: Vec<_> = lingering.cloned().collect();
    let part = |name: String| Part::new(PartAction::Delete, name).summarised("it is being deleted");
    let drift: Vec<_> = named(&lingering).map(|(object, _)| part(object.to_string())).collect();
    Ok((!drift.is_empty()).then(|| Object {
        value: stored.value.clone().with("status", "uninstalling"),
        findings: Findings { drift, ..Findings::default() },
        ..stored.clone()
    }))
}

pub(super) async fn inherited(
    cluster: &Cluster,
    record: &Record,
    has_secrets: bool,
) -> Result<Vec<Entry>, Diagnostic> {
    let objects = record.objects()?;
    let seen = look(cluster, objects.iter().collect(), &record.namespace).await?;
    let pairs = objects.iter().zip(&seen);
    Ok(pairs.map(|(object, seen)| Entry::inherited(object, has_secrets, seen.live())).collect())
}

async fn compare_objects(
    cluster: &Cluster,
    memo: &Memo,
    namespace: &str,
    findings: &mut Findings,
) -> Result<(), Diagnostic> {
    let entries: Vec<_> = memo.owned_crds().chain(memo.objects()).collect();
    let seen = observe(cluster, manifests(entries.iter().copied()), namespace).await?;
    for (entry, seen) in entries.into_iter().zip(&seen) {
        if let Sighting::Hidden = seen {
            let name = entry.manifest["metadata"]["name"].as_str().unwrap_or_default();
            findings.unchecked.push(format!("Secret {name}, as it may not be read"));
        } else {
            findings.drift.extend(entry.drift(seen.live()));
        }
    }
    Ok(())
}

/// How `record` differs from the revision that we wrote, if it does.
pub(super) fn departure(memo: &Memo, record: &Record) -> Option<String> {
    let (ours, theirs) = (memo.written.as_ref()?, record.fingerprint());
    let what = if ours.chart != theirs.chart {
        format!("chart {} in place of {}", theirs.chart, ours.chart)
    } else if ours.values != theirs.values {
        "other values".to_owned()
    } else if ours.objects.is_some() && ours.objects != theirs.objects {
        "other objects".to_owned()
    } else {
        return None;
    };
    Some(format!("revision {} has {what}", record.revision))
}

/// What someone else's revision has done: its values, and the objects that only it has.
fn history(stored: Release<'_>, memo: &Memo, record: &Record) -> Result<Vec<Part>, Diagnostic> {
    let part = Part::new(PartAction::Update, format!("{HISTORY}{}", stored.name()));
    let Some(how) = &memo.drift else {
        let is_setback = memo.failed || stored.text("status") == Some(DEPLOYED);
        let whose = if memo.failed { "our" } else { "its" };
        let part =
            part.summarised(format!("{whose} revision {} is {}", record.revision, record.status()));
        return Ok(Vec::from_iter((is_setback && record.status() != DEPLOYED).then_some(part)));
    };
    let ours: HashSet<_> =
        memo.objects().iter().map(|it| key(&it.manifest, &record.namespace)).collect();
    let objects = record.objects()?;
    let added = named(&objects).filter(|(_, it)| !ours.contains(&key(it, &record.namespace)));
    let added = added.map(|(object, _)| Part::new(PartAction::Create, object.to_string()));
    let (fields, _) = value_changes(stored, record);
    Ok([Part { fields, ..part.summarised(how) }].into_iter().chain(added).collect())
}

/// Nothing says whether a value that we never wrote is a secret, so its text is hidden. The flag
/// says whether there is one.
fn value_changes(stored: Release<'_>, record: &Record) -> (Vec<FieldChange>, bool) {
    let ours = Values::of(stored.0).map(|values| values.json).unwrap_or_default();
    let [ours, theirs] = [&ours, &record.values].map(|values| {
        let values = essence(values);
        Value::from_json(&json!({"values": if values.is_null() { json!({}) } else { values }}))
    });
    let secrets = stored.secrets();
    let holds_secret = |value: &Value| {
        let text = value.as_str().map_or_else(|| value.to_json_text(), str::to_owned);
        value.children().next().is_none() && secrets.iter().any(|secret| text.contains(secret))
    };
    let is_foreign = |it: &FieldChange| it.before.as_str().is_none() && has_text(&it.after);
    let guarded = |change: &FieldChange| {
        let is_secret = is_foreign(change) || change.before.any(&holds_secret);
        diff::field(change.path.clone(), [change.before.clone(), change.after.clone()], is_secret)
    };
    let changes = diff::fields(&ours, &theirs);
    (changes.iter().map(guarded).collect(), changes.iter().any(is_foreign))
}

fn has_text(value: &Value) -> bool {
    value.any(&|part| part.as_str().is_some())
}
