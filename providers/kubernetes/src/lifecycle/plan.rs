//! Deciding what an object will be.

use hullform_model::provider::{Object, PlanRequest, Planned, Replacement};
use hullform_model::value::Holes;
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};

use super::facts::Fate;
use super::name::is_claimed;
use super::submission::Submission;
use super::trial::Trial;
use super::{Lifecycle, Memo, at_argument, immutable};
use crate::facts::NameInUse;
use crate::object::group_of;
use crate::readiness::is_terminating;
use crate::resource::Deletion;
use crate::{ApiError, Cluster, Footprint, ObjectRef, field_path};

impl Lifecycle<'_> {
    pub(crate) async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostics> {
        // What follows from an argument that holds the whole manifest is ignored along with it.
        let is_ignored = |whole: Path| request.prior.is_some() && request.ignored.contains(&whole);
        let value = match self.ty.argument(&Path::default()).is_some_and(is_ignored) {
            true => request.proposed.clone(),
            false => self.ty.completed(request.config, request.proposed.clone())?,
        };
        let mut planned = Planned::from(self.ty.marked(value));
        let manifest = self.ty.manifest(&planned.value);
        self.link(&mut planned, &manifest)?;

        if let Some(prior) = request.prior {
            planned.replace = self.replacements(prior, request.config, &planned.value).await?;
            planned.repair =
                Memo::of(prior).unready.then(|| "it has never become ready".to_owned());
        }
        let is_written = request.prior.is_none_or(|prior| prior.value != planned.value)
            || planned.repair.is_some();
        let mut refusal = None;
        match request.reviewed {
            // At apply the write itself follows, and is the better check.
            Some(reviewed) => self.connector.check_pin(reviewed).await?,
            None if is_written && planned.replace.is_empty() => {
                self.connector.pin(&mut planned.private).await;
                refusal = self.try_out(request, &mut planned).await?;
            }
            None => {}
        }

        let kept = request.prior.filter(|_| planned.replace.is_empty());
        planned.identity = match kept {
            Some(prior) => prior.identity.clone(),
            None => self.new_identity(&manifest, request.reviewed.is_none()).await,
        };
        // The user or a trigger may ask for a replacement that nothing here knows of.
        planned.loss = request.prior.and_then(|prior| self.loss(prior));
        if !planned.replace.is_empty() {
            planned.creates_first =
                self.is_renamed_in_use(request.prior, &manifest, &planned.replace);
            // The engine plans the new object apart, and takes its facts from there.
            return Ok(planned);
        } else if is_written {
            planned.value = self.ty.marked(self.ty.unsettled(planned.value));
        }
        if request.reviewed.is_none() {
            let fate = Fate { is_written, is_kept: kept.is_some(), refusal };
            self.add_facts(&mut planned, kept, fate).await?;
        }
        Ok(planned)
    }

    async fn new_identity(&self, manifest: &Value, may_ask: bool) -> Option<String> {
        let mut object = ObjectRef::of(&manifest.to_json())?;
        let is_unplaced = manifest.get("metadata").get("namespace").is_unknown();
        let mut is_cluster_scoped = object.is_known_as_cluster_scoped();
        if may_ask
            && object.is_custom()
            && (is_unplaced || object.namespace.is_some())
            && let Ok(cluster) = self.connector.for_plan().await
        {
            is_cluster_scoped = cluster.is_cluster_scoped(&object).await.unwrap_or_default();
        }
        object = object.scoped(is_cluster_scoped);
        let host = self.connector.host().filter(|_| is_cluster_scoped || !is_unplaced)?;
        Some(object.identity(&host))
    }

    /// Whether the old object would wait for ever for users that wait for the new one.
    fn is_renamed_in_use(
        &self,
        prior: Option<&Object>,
        manifest: &Value,
        reasons: &[Replacement],
    ) -> bool {
        let name = manifest.get("metadata").get("name").as_str();
        let Some((old, name)) = prior.and_then(|prior| self.stored_ref(prior).ok()).zip(name)
        else {
            return false;
        };
        let stays_in_its_cluster = reasons.iter().all(|reason| reason.path.is_some());
        stays_in_its_cluster
            && old.name != name
            && self.rules(&old).is_some_and(|rules| rules.is_held_by_its_users())
    }

    /// What replacing `prior` destroys. If its cluster goes, the consent to that covers it.
    fn loss(&self, prior: &Object) -> Option<String> {
        let object = self.stored_ref(prior).ok()?;
        let lost = match object.group_kind().as_str() {
            "/PersistentVolumeClaim" => "the data on its volume",
            _ => self.rules(&object)?.loss()?,
        };
        let is_deleted = self.ty.handling(&prior.value).deletion != Deletion::Never;
        (is_deleted && !self.connector.is_cluster_new()).then(|| lost.to_owned())
    }

    fn link(&self, planned: &mut Planned, manifest: &Value) -> Result<(), Diagnostic> {
        let (mut holes, mut footprint) = (Holes::new(), Footprint::default());
        footprint.add(&holes.fill(manifest).to_json(), "default", self.platforms);
        if self.ty.handling(&planned.value).deletion == Deletion::Never {
            footprint.lasting.clone_from(&footprint.provides);
        }
        planned.links = footprint.links(&self.connector.subject()?, &holes);
        footprint.planned_accounts(&holes).for_each(|account| planned.facts.add(account));
        Ok(())
    }

    /// The reasons that need no look at the object.
    async fn replacements(
        &self,
        prior: &Object,
        config: &Value,
        value: &Value,
    ) -> Result<Vec<Replacement>, Diagnostic> {
        let departing = Memo::of(prior).departing.map(|reason| Replacement { path: None, reason });
        let relocation = self.connector.relocation(prior).await;
        let mut reasons: Vec<_> = relocation.into_iter().chain(departing).collect();
        let (before, after) = (self.ty.manifest(&prior.value), self.ty.manifest(value));
        // With nothing known of it, it is taken for the same object. Apply refuses any other.
        let mut fields = if after.is_unknown() { Vec::new() } else { renamings(&before, &after) };
        if Memo::of(prior).is_cluster_scoped || self.stored_ref(prior)?.is_known_as_cluster_scoped()
        {
            fields.retain(|field| *field != field_path("metadata.namespace"));
        }
        let (name, prefix) = (field_path("metadata.name"), field_path("metadata.generateName"));
        let written = self.ty.manifest(config);
        if written.at(&name).is_null()
            && !written.is_null()
            && before.at(&prefix) != after.at(&prefix)
        {
            fields.push(prefix);
        }
        if reasons.is_empty() && fields.is_empty() {
            let trigger = self.ty.handling(value).replaced_by;
            if let Some(argument) = trigger.filter(|name| prior.value.get(name) != value.get(name))
            {
                let reason = format!("{argument} changes, and `force_new` is set");
                reasons.push(Replacement { path: Some(Path::attribute(argument)), reason });
            }
            if let Some(rules) = self.platforms.rules_for(&before).filter(|_| !after.is_unknown()) {
                fields = rules.immutable_changes(&before, &after);
            }
            reasons.extend(fields.into_iter().map(|field| self.replacement(field)));
            return self.refuse_if_never_deleted(prior, &reasons).map(|()| reasons);
        }
        reasons.extend(fields.into_iter().map(|field| self.replacement(field)));
        Ok(reasons)
    }

    fn replacement(&self, field: Path) -> Replacement {
        match self.ty.argument(&field) {
            // One argument holds every field, so it does not say which.
            path @ Some(_) if self.ty.argument(&Path::default()) == path && !field.is_empty() => {
                Replacement { path, ..Replacement::immutable(field) }
            }
            Some(argument) => Replacement::immutable(argument),
            None => Replacement { path: None, ..Replacement::immutable(field) },
        }
    }

    /// For `reasons` to make an object of the same name, which needs the old one gone.
    fn refuse_if_never_deleted(
        &self,
        prior: &Object,
        reasons: &[Replacement],
    ) -> Result<(), Diagnostic> {
        match reasons.first() {
            Some(first) if self.ty.handling(&prior.value).deletion == Deletion::Never => {
                Err(Diagnostic::error("`apply_only` forbids this plan")
                    .detail(format!("The object must be replaced, because {}.", first.reason))
                    .hint("undo the change, or first apply without `apply_only`"))
            }
            _ => Ok(()),
        }
    }

    /// Adds what can be learnt of the write. Returns what the server said against a custom resource.
    async fn try_out(
        &self,
        request: PlanRequest<'_>,
        planned: &mut Planned,
    ) -> Result<Option<String>, Diagnostics> {
        let value = self.named(&planned.value, request.resume);
        let submission = Submission::new(&**self.ty, &value, request.prior);
        let (mut trial, mut live) = (Trial::default(), None);
        match (self.connector.for_plan().await, &submission) {
            (Err(note), _) => trial.notes.push(note),
            (_, None) => trial.skip("its kind or name is known only after apply"),
            (Ok(cluster), Some(submission)) => match holder_of_name(&cluster, submission, request)
                .await
            {
                Ok(Some(found)) if request.prior.is_some() => {
                    trial = Trial::of_update(&cluster, submission, &found).await;
                    live = Some(found);
                }
                Ok(found) => {
                    let is_theirs = found.as_ref().is_some_and(|found| {
                        !is_terminating(found)
                            && !is_claimed(&cluster, submission, found, request.resume)
                    });
                    if is_theirs
                        && !submission.manifest.at(&field_path("metadata.namespace")).is_unknown()
                    {
                        let object = found.as_ref().and_then(ObjectRef::of);
                        let object = object.as_ref().unwrap_or(&submission.object);
                        planned.facts.add(NameInUse {
                            identity: object.identity(&cluster.target().host),
                            refusal: self.name_in_use(submission, request.address),
                        });
                    }
                    trial = Trial::of_create(&cluster, submission, found.is_some()).await;
                }
                Err(error) => trial.skip(&error.to_string()),
            },
        }
        if let Some((prior, Submission { object, manifest, .. })) =
            request.prior.zip(submission.as_ref())
        {
            if !trial.is_conclusive {
                let before = self.ty.manifest(&prior.value);
                trial.immutable.extend(immutable::changes(
                    object,
                    &before,
                    manifest,
                    live.as_ref(),
                ));
            }
            planned.replace =
                trial.immutable.into_iter().map(|field| self.replacement(field)).collect();
            self.refuse_if_never_deleted(prior, &planned.replace)?;
            if !planned.replace.is_empty() {
                // What was found is about an update, and there will be none.
                return Ok(None);
            }
        }
        planned.notes.append(&mut trial.notes);
        trial.problems.map(|problem| at_argument(&**self.ty, problem)).into_result(trial.refusal)
    }
}

async fn holder_of_name(
    cluster: &Cluster,
    Submission { object, .. }: &Submission,
    request: PlanRequest<'_>,
) -> Result<Option<Json>, ApiError> {
    match request.prior {
        Some(_) => cluster.get(object).await,
        None => cluster.namesake(object).await,
    }
}

/// The fields that make `after` another object than `before`, or that may turn out to.
fn renamings(before: &Value, after: &Value) -> Vec<Path> {
    fn meaning<'a>(field: &str, value: &'a Value) -> Option<&'a str> {
        match field {
            "apiVersion" => value.as_str().map(group_of),
            "metadata.namespace" if value.is_null() || value.as_str() == Some("") => {
                Some("default")
            }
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
        assert!(!renamed("metadata.namespace", "".into()));
        assert!(renamed("apiVersion", "c.d/v1".into()));
        assert!(renamed("metadata.namespace", "other".into()));
        assert!(renamed("metadata.name", Value::unknown(Type::String)));
    }
}
