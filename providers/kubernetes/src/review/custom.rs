//! Checking each custom resource against the CRD that will be there when it is written.

use std::collections::HashMap;
use std::sync::Arc;

use futures::future::join_all;
use hullform_crd::{Definition, Fault, Violation};
use hullform_model::provider::{Note, NoteKind, Proposal, Subject};
use hullform_model::{Diagnostic, Diagnostics, Json, Path};

use crate::facts::{CrdContent, PlannedCrd, PlannedObject, Source};
use crate::{ObjectRef, items};

/// What the plan makes of one CRD.
struct Planned {
    /// `None` if only apply can tell.
    definition: Option<Arc<Definition>>,
    is_written: bool,
    by: String,
}

type Crds = HashMap<(Subject, String), Planned>;

pub(super) async fn check(proposals: &mut [Proposal]) {
    let mut crds = Crds::new();
    for proposal in proposals.iter() {
        for crd in proposal.facts.all::<PlannedCrd>() {
            let (definition, is_written) = match &crd.content {
                CrdContent::Unknown => (None, true),
                CrdContent::Known { manifest, is_written } => {
                    (Definition::parse(manifest).map(Arc::new), *is_written)
                }
            };
            let planned = Planned { definition, is_written, by: proposal.address.to_string() };
            let key = (crd.cluster.clone(), crd.group_kind.clone());
            // A chart that could not be rendered is only believed to ship the CRD.
            if crds.get(&key).is_none_or(|other| other.definition.is_none()) {
                crds.insert(key, planned);
            }
        }
    }
    let custom = proposals.iter_mut().filter(|it| it.facts.get::<PlannedObject>().is_some());
    join_all(custom.map(|proposal| check_proposal(proposal, &crds))).await;
}

async fn check_proposal(proposal: &mut Proposal, crds: &Crds) {
    let Proposal { facts, notes, problems, .. } = proposal;
    for object in facts.all::<PlannedObject>() {
        for text in check_object(object, crds, problems).await {
            let note = Note::new(NoteKind::Unchecked, text);
            notes.extend((!notes.contains(&note)).then_some(note));
        }
    }
}

/// Returns what could not be checked.
async fn check_object(
    object: &PlannedObject,
    crds: &Crds,
    problems: &mut Diagnostics,
) -> Vec<String> {
    let PlannedObject { venue, manifest, .. } = object;
    let text = |field: &str| manifest.get(field).as_str();
    let Some((api_version, kind)) = text("apiVersion").zip(text("kind")) else { return Vec::new() };
    let named = ObjectRef::of(&manifest.to_json());
    let of_kind = named.clone().unwrap_or_else(|| ObjectRef::new(api_version, kind, None, ""));
    let planned = crds.get(&(venue.subject.clone(), of_kind.group_kind()));
    let changer = planned.filter(|crd| crd.is_written).map(|crd| crd.by.as_str());
    if !object.is_written && changer.is_none() {
        return Vec::new();
    }

    let definition = match (planned, &venue.cluster) {
        (Some(Planned { definition, by, .. }), _) => {
            definition.clone().ok_or_else(|| format!("the one from {by} is known only at apply"))
        }
        (None, Some(cluster)) => match cluster.definition(&of_kind).await {
            Ok(found) => found.ok_or_else(|| "neither the cluster nor this plan has one".into()),
            Err(error) => Err(format!("it cannot be read: {error}")),
        },
        (None, None) => Err("this plan has none, and cannot see the cluster's".to_owned()),
    };
    let refusal = object.refusal.as_ref().filter(|_| changer.is_none());
    let refusal = refusal.map(|said| object.error(Path::default(), said.clone()));
    let definition = match definition {
        Ok(definition) => definition,
        Err(why) => {
            problems.extend(refusal);
            return vec![format!("the {kind} against its CRD, as {why}")];
        }
    };

    let mut before = None;
    if let Some((cluster, named)) = venue.cluster.as_ref().zip(named).filter(|_| object.is_kept) {
        before = cluster.get(&named).await.ok().flatten();
    }
    let mut verdict = match &object.source {
        Source::Arguments { manager, .. }
            if before.iter().any(|live| is_managed(live, manager)) =>
        {
            definition.check_as(manager, manifest, before.as_ref())
        }
        // A new manager takes over fields, and helm removes those that its last manifest had.
        // Neither can be told from who holds them now.
        _ => definition.check(manifest, before.as_ref()),
    };
    // The server does not judge what is not written. A new CRD can still hide it, or drop a field.
    let is_structural =
        |fault: &Fault| matches!(fault, Fault::UnservedVersion | Fault::UnknownField);
    verdict.violations.retain(|violation| object.is_written || is_structural(&violation.fault));
    problems.extend(refusal.filter(|_| verdict.violations.is_empty()));
    problems.extend(verdict.violations.into_iter().map(|it| object.report(it, changer)));
    if object.is_written { verdict.unchecked } else { Vec::new() }
}

fn is_managed(live: &Json, manager: &str) -> bool {
    items(&live["metadata"]["managedFields"]).iter().any(|entry| entry["manager"] == manager)
}

impl PlannedObject {
    fn error(&self, field: Path, message: String) -> Diagnostic {
        let kind = self.manifest.get("kind").as_str().unwrap_or_default();
        let error = Diagnostic::error(format!("invalid {kind}"));
        let place = if field.is_empty() { String::new() } else { format!("{field}: ") };
        let said = format!("{place}{message}");
        match &self.source {
            Source::Arguments { ty, .. } => {
                error.detail(said).path(ty.argument(&field).unwrap_or_default())
            }
            Source::Template { argument, file, .. } => {
                let name = self.manifest.get("metadata").get("name").as_str().unwrap_or_default();
                error.detail(format!("{kind} {name}, from {file}: {said}")).path(argument.clone())
            }
        }
    }

    /// `changer` is the resource that writes the CRD in this plan.
    fn report(&self, violation: Violation, changer: Option<&str>) -> Diagnostic {
        let Violation { path, fault, mut message, suggestion } = violation;
        if let Some(changer) = changer {
            message = format!("{message}\nThat is by the CRD which {changer} will write.");
        }
        let mut problem = self.error(path, message);
        problem.hint = suggestion.map(|nearest| format!("did you mean `{nearest}`?"));
        match (fault, &self.source) {
            (Fault::UnknownField, Source::Template { may_be_pruned: true, .. }) => {
                problem.severity = Diagnostic::warning("").severity;
            }
            (Fault::UnknownField, Source::Template { .. }) => {
                let advice =
                    "the server would drop it; to accept that, set `disable_openapi_validation`";
                problem.hint.get_or_insert(advice.to_owned());
            }
            (Fault::Immutable | Fault::Transition, _) => {
                problem.hint = Some("undo the change, or make it anew with -replace".to_owned());
            }
            _ => {}
        }
        problem
    }
}
