//! Deciding what an object will be.

use hullform_model::provider::{Note, NoteKind, Object, PlanRequest, Planned, Replacement};
use hullform_model::schema::Presence;
use hullform_model::value::Holes;
use hullform_model::{Diagnostic, Path, Value};

use super::write::Submission;
use super::{Lifecycle, Memo};
use crate::object::group_of;
use crate::text::scrub;
use crate::{ApiError, Footprint, ObjectRef, field_path};

impl Lifecycle<'_> {
    pub(crate) async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostic> {
        let manifest = self.ty.manifest(request.proposed);
        let mut planned = Planned::from(request.proposed.clone());

        let (mut holes, mut footprint) = (Holes::new(), Footprint::default());
        footprint.add(&holes.fill(&manifest).to_json(), "default", self.platforms);
        planned.links = footprint.links(&self.connector.subject()?, &holes);

        if let Some(prior) = request.prior {
            planned.replace = self.replacements(prior, &manifest).await;
            planned.repair =
                Memo::of(prior).unready.then(|| "it has never become ready".to_owned());
        }
        let kept = request.prior.filter(|_| planned.replace.is_empty());
        let is_named = !manifest.get("metadata").get("namespace").is_unknown();
        let object = ObjectRef::of(&manifest.to_json()).filter(|_| is_named);
        planned.identity = match kept {
            Some(prior) => prior.identity.clone(),
            None => object.zip(self.connector.host()).map(|(object, host)| object.identity(&host)),
        };

        if !planned.replace.is_empty() {
            let warning = self.platforms.rules_for(&manifest).and_then(|r| r.replacement_warning());
            planned.notes.extend(warning.map(|text| Note::new(NoteKind::Warning, text)));
        } else if kept.is_none_or(|prior| prior.value != planned.value) || planned.repair.is_some()
        {
            planned.value = self.with_unknown_results(planned.value);
            // At apply the write itself follows, and is the better check.
            if request.reviewed.is_none() {
                planned.notes.extend(self.dry_run(&planned.value, kept.is_none()).await);
            }
        }
        planned.value = self.ty.marked(planned.value);
        Ok(planned)
    }

    async fn replacements(&self, prior: &Object, after: &Value) -> Vec<Replacement> {
        let before = self.ty.manifest(&prior.value);
        let mut fields = renamings(&before, after);
        if let Some(rules) = self.platforms.rules_for(&before).filter(|_| fields.is_empty()) {
            fields = rules.immutable_changes(&before, after);
        }
        let for_field = |field: Path| match self.ty.argument(&field) {
            Some(argument) => Replacement::immutable(argument),
            None => Replacement { path: None, ..Replacement::immutable(field) },
        };
        let departing = Memo::of(prior).departing.map(|reason| Replacement { path: None, reason });
        let relocation = self.connector.relocation(prior).await;
        relocation.into_iter().chain(departing).chain(fields.into_iter().map(for_field)).collect()
    }

    /// A write may change every computed attribute but the ID.
    fn with_unknown_results(&self, value: Value) -> Value {
        let attributes = self.ty.block().attributes.into_iter();
        attributes
            .filter(|(name, attribute)| attribute.presence == Presence::Computed && name != "id")
            .fold(value, |value, (name, attribute)| value.with(&name, Value::unknown(attribute.ty)))
    }

    /// Asks the server for its verdict. A refusal is only a warning, because an earlier step of
    /// this plan may change the CRD or the policy behind it.
    async fn dry_run(&self, value: &Value, is_new: bool) -> Option<Note> {
        let unchecked = |why: &str| {
            Some(Note::new(NoteKind::Unchecked, format!("how it fits the cluster, as {why}")))
        };
        let cluster = match self.connector.for_plan().await {
            Ok(cluster) => cluster,
            Err(note) => return Some(note),
        };
        let Some(submission) = Submission::new(self.ty, value).filter(Submission::is_known) else {
            return unchecked("some of its values are known only after apply");
        };
        // What has the name now is either about to be replaced, or refused at apply.
        if is_new && matches!(cluster.get(&submission.object).await, Ok(Some(_))) {
            return unchecked("an object of this name exists now");
        }
        let error = submission.send(&cluster, true).await.err()?;
        let said = scrub(&error.to_string(), &submission.secrets);
        let is_verdict = matches!(error, ApiError::Refused(_) | ApiError::BadName(_))
            && !error.is_transient()
            && ![401, 403, 404].into_iter().any(|code| error.has_code(code));
        if is_verdict {
            Some(Note::new(NoteKind::Warning, format!("the cluster would refuse this now: {said}")))
        } else {
            unchecked(&said)
        }
    }
}

/// The fields that make `after` another object than `before`, or that may turn out to.
fn renamings(before: &Value, after: &Value) -> Vec<Path> {
    fn meaning<'a>(field: &str, value: &'a Value) -> Option<&'a str> {
        match field {
            "apiVersion" => value.as_str().map(group_of),
            "metadata.namespace" if value.is_null() => Some("default"),
            _ => value.as_str(),
        }
    }
    let changed = |field: &str| {
        let path = field_path(field);
        (meaning(field, before.at(&path)) != meaning(field, after.at(&path))).then_some(path)
    };
    ["apiVersion", "kind", "metadata.namespace", "metadata.name"]
        .into_iter()
        .filter_map(changed)
        .collect()
}

#[cfg(test)]
mod tests {
    use hullform_model::Type;
    use serde_json::json;

    use super::*;

    fn renamed(field: &str, to: Value) -> bool {
        let before = json!({"apiVersion": "a.b/v1", "kind": "Toy", "metadata": {"name": "x", "namespace": null}});
        let before = Value::from_json(&before);
        let after = before.clone().update_at(&field_path(field).0, |_| to);
        renamings(&before, &after) == [field_path(field)]
    }

    #[test]
    fn a_new_version_or_spelling_is_the_same_object() {
        assert!(!renamed("apiVersion", "a.b/v2".into()));
        assert!(!renamed("metadata.namespace", "default".into()));
        assert!(renamed("apiVersion", "c.d/v1".into()));
        assert!(renamed("metadata.namespace", "other".into()));
        assert!(renamed("metadata.name", Value::unknown(Type::String)));
    }
}
