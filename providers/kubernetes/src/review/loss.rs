//! Custom resources that would go with a CRD or a namespace, though nothing of ours owns them.

use std::collections::{HashMap, HashSet};

use hullform_model::plan::Action;
use hullform_model::provider::{Note, NoteKind, Part, PartAction, Proposal};
use hullform_model::{Diagnostic, InstanceAddress, Json};
use serde_json::json;

use crate::facts::{Contents, Removal};
use crate::readiness::is_terminating;
use crate::text::listed;
use crate::{Cluster, ObjectRef, items};

/// The key of a change's private data that lists the UIDs of what may go with its holders.
const FORFEITED: &str = "forfeited";
/// In place of that list, for a cluster that goes itself.
const ALL: &str = "all";
/// Owner references may form a loop.
const LONGEST_LINEAGE: usize = 8;

/// Each object that the plan manages, by identity, with its resource and what becomes of that.
type Managed = HashMap<String, (InstanceAddress, Action)>;

pub(super) async fn check(proposals: &mut [Proposal]) {
    if proposals.iter().all(|proposal| proposal.facts.get::<Removal>().is_none()) {
        return;
    }
    let mut managed = Managed::new();
    for proposal in proposals.iter().filter(|proposal| proposal.action != Action::Forget) {
        let inside = proposal.facts.all::<Contents>().flat_map(|contents| &contents.0);
        let owner = (proposal.address.clone(), proposal.action);
        managed
            .extend(inside.chain(&proposal.prior_identity).map(|it| (it.clone(), owner.clone())));
    }
    for proposal in proposals {
        check_proposal(proposal, &managed).await;
    }
}

fn goes(action: Action) -> bool {
    matches!(action, Action::Delete | Action::Replace)
}

async fn check_proposal(proposal: &mut Proposal, managed: &Managed) {
    let Proposal { address, action, facts, private, parts, notes, loss, problems, .. } = proposal;
    let (mut seen, mut strangers) = (HashSet::new(), Vec::new());
    for Removal { cluster, holder } in facts.all() {
        let host = &cluster.target().host;
        if managed.get(host).is_some_and(|(_, action)| goes(*action)) {
            private[FORFEITED] = ALL.into();
            return;
        }
        let held = cluster.held_by(holder).await.unwrap_or_else(|error| {
            let text =
                format!("what goes with {holder}, so apply refuses if anything would: {error}");
            notes.push(Note::new(NoteKind::Unchecked, text));
            Vec::new()
        });
        for live in held.iter().filter(|live| !is_terminating(live)) {
            let Some(object) = ObjectRef::of(live) else { continue };
            if !seen.insert(live["metadata"]["uid"].as_str().unwrap_or_default().to_owned()) {
                continue;
            }
            match managed.get(&object.identity(host)) {
                // Where the holder's whole resource goes, the engine sees to what it holds.
                Some((other, fate)) if other != address && !goes(*fate) && !goes(*action) => {
                    let error = Diagnostic::error("the plan would delete an object that it keeps");
                    problems.push(
                        error.detail(format!("{object}, of {other}, would go with {holder}.")),
                    );
                }
                Some(_) => {}
                None if goes_anyway(cluster, live, managed).await => {}
                None => strangers.push(object.to_string()),
            }
        }
    }
    if !seen.is_empty() {
        let mut seen = Vec::from_iter(seen);
        seen.sort();
        private[FORFEITED] = json!(seen);
    }
    if !strangers.is_empty() {
        *loss = Some(format!("custom resources that are not managed here: {}", listed(&strangers)));
        let part = |name| Part::new(PartAction::Delete, name).summarised("not managed here");
        parts.extend(strangers.into_iter().map(part));
    }
}

/// Whether it descends from a managed object, or only from owners that are gone, so that the
/// garbage collector is about to take it.
async fn goes_anyway(cluster: &Cluster, live: &Json, managed: &Managed) -> bool {
    let mut pending = vec![live.clone()];
    for _ in 0..LONGEST_LINEAGE {
        let Some(child) = pending.pop() else { break };
        let references = items(&child["metadata"]["ownerReferences"]);
        let mut is_garbage = !references.is_empty();
        for reference in references {
            let text = |field: &str| reference[field].as_str().unwrap_or_default();
            let namespace = child["metadata"]["namespace"].as_str();
            let owner = ObjectRef::new(text("apiVersion"), text("kind"), namespace, text("name"));
            // The collector leaves alone what refers to a kind that it cannot look up.
            let is_served = cluster.serves(&owner.api_version, &owner.kind).await;
            let owner = cluster.get(&owner).await;
            is_garbage &= matches!((is_served, &owner), (Ok(true), Ok(None)));
            let Ok(Some(owner)) = owner else { continue };
            let identity = ObjectRef::of(&owner).map(|it| it.identity(&cluster.target().host));
            if identity.is_some_and(|identity| managed.contains_key(&identity)) {
                return true;
            }
            pending.push(owner);
        }
        if is_garbage && child == *live {
            return true;
        }
    }
    false
}

/// Fails if deleting `holder` would now destroy more than the plan said. `reviewed` is the
/// change's private data. An object that is neither a CRD nor a namespace always passes.
pub async fn guard(
    cluster: &Cluster,
    holder: &ObjectRef,
    reviewed: &Json,
) -> Result<(), Diagnostic> {
    let allowed = &reviewed[FORFEITED];
    let mut held = if *allowed == ALL { Vec::new() } else { cluster.held_by(holder).await? };
    held.retain(|object| {
        let metadata = &object["metadata"];
        metadata["ownerReferences"].is_null()
            && !is_terminating(object)
            && !items(allowed).contains(&metadata["uid"])
    });
    let names: Vec<_> = held.iter().filter_map(ObjectRef::of).map(|it| it.to_string()).collect();
    if names.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::error("this step would go beyond the plan")
        .detail(format!("Deleting {holder} would also delete {}.", listed(&names)))
        .hint("nothing was changed for it; plan again, with the right to list them"))
}
