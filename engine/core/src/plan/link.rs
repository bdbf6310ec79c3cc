//! Joining what changes need with what others provide.

use std::collections::{BTreeMap, HashMap};

use hullform_model::InstanceAddress;
use hullform_model::plan::Action;
use hullform_model::provider::{Aliases, Capability, Links, Need, Subject};
use hullform_model::store::InferredEdge;

use super::Draft;

/// An inferred edge. Each end is a position among the drafts, and the phase that the link is of.
pub(super) struct Edge {
    pub(super) first: (usize, Option<usize>),
    pub(super) then: (usize, Option<usize>),
    pub(super) reason: String,
    pub(super) holds: bool,
    /// Whether it says anything beyond this plan. A pool does not go with the NodePool that one of
    /// its phases once waited for.
    is_lasting: bool,
}

pub(super) fn infer(drafts: &[Draft]) -> Vec<Edge> {
    let address = |position: usize| &drafts[position].change.address.instance;
    let aliases = Aliases::new(all_links(drafts).map(|((at, _), links)| (address(at), links)));
    let subject = |subject: &Subject| aliases.resolve(subject);
    let canonical = |capability: &Capability| Capability {
        kind: capability.kind,
        subject: subject(&capability.subject),
        within: capability.within.as_ref().map(subject),
    };

    let mut providers: HashMap<Capability, Vec<_>> = HashMap::new();
    for (end, links) in all_links(drafts) {
        for capability in &links.provides {
            providers
                .entry(canonical(capability))
                .or_default()
                .push((end, links.holds.contains(capability)));
        }
    }
    let mut edges = Vec::new();
    for (then, links) in all_links(drafts) {
        let needs =
            links.needs.iter().map(|Need { capability, reason }| (capability, Some(reason)));
        for (capability, reason) in needs.chain(links.awaits.iter().map(|it| (it, None))) {
            let others = providers.get(&canonical(capability)).into_iter().flatten();
            let others = others.filter(|(first, _)| first.0 != then.0);
            edges.extend(others.map(|&(first, holds)| Edge {
                first,
                then,
                reason: reason.cloned().unwrap_or_default(),
                holds,
                is_lasting: reason.is_some() && then.1.is_none(),
            }));
        }
    }
    edges
}

fn all_links(drafts: &[Draft]) -> impl Iterator<Item = ((usize, Option<usize>), &Links)> {
    drafts.iter().enumerate().flat_map(|(position, draft)| {
        let phases = draft
            .phases
            .iter()
            .enumerate()
            .map(move |(at, phase)| ((position, Some(at)), &phase.links));
        [((position, None), &draft.links)].into_iter().chain(phases)
    })
}

/// Notes `edges` in the changes, to be shown and to be stored for destroy.
///
/// A `partial` plan has not seen every provider of what is needed, so it keeps the stored edges.
pub(super) fn record(drafts: &mut [Draft], edges: Vec<Edge>, partial: bool) {
    let mut found: Vec<BTreeMap<InstanceAddress, InferredEdge>> =
        vec![BTreeMap::new(); drafts.len()];
    for Edge { first, then, reason, holds, .. } in edges.into_iter().filter(|edge| edge.is_lasting)
    {
        let after = drafts[first.0].change.address.instance.clone();
        let edge = found[then.0].entry(after.clone());
        let edge = edge.or_insert(InferredEdge { after, reason: reason.clone(), holds });
        edge.holds |= holds;
        if !edge.reason.contains(&reason) {
            edge.reason = format!("{}, and {reason}", edge.reason);
        }
    }
    for (draft, mut found) in drafts.iter_mut().zip(found) {
        if matches!(draft.change.action, Action::Delete | Action::Forget) {
            continue;
        }
        for kept in
            draft.stored_dependencies.iter().flat_map(|stored| &stored.inferred).filter(|_| partial)
        {
            found.entry(kept.after.clone()).or_insert_with(|| kept.clone());
        }
        let dependencies = &mut draft.change.dependencies;
        let says_more =
            |edge: &InferredEdge| edge.holds || !dependencies.is_written(&edge.after.block);
        dependencies.inferred = found.into_values().filter(says_more).collect();
    }
}
