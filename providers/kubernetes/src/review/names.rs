//! Creates whose name is taken.

use std::collections::HashSet;

use hullform_model::plan::Action;
use hullform_model::provider::{Note, NoteKind, Proposal};

use crate::facts::{Contents, NameInUse, Removal};

/// It is an error only if the plan deletes nothing that might take the other object along.
pub(super) fn check(proposals: &mut [Proposal]) {
    let deletes =
        |proposal: &&Proposal| matches!(proposal.action, Action::Delete | Action::Replace);
    let deleted = proposals.iter().filter(deletes).filter_map(|it| it.prior_identity.clone());
    let deleted: HashSet<_> = deleted.collect();
    let changing = || proposals.iter().filter(|proposal| proposal.action != Action::Keep);
    let in_releases = changing().flat_map(|it| it.facts.all::<Contents>()).flat_map(|it| &it.0);
    let in_releases: HashSet<_> = in_releases.cloned().collect();
    let empties_a_holder = changing().any(|proposal| proposal.facts.get::<Removal>().is_some());

    for Proposal { facts, notes, problems, .. } in proposals {
        for NameInUse { identity, refusal } in facts.all() {
            if deleted.contains(identity) {
            } else if empties_a_holder || in_releases.contains(identity) {
                let text = "its name is in use, and apply fails unless an earlier step frees it";
                notes.push(Note::new(NoteKind::Warning, text));
            } else {
                problems.push(refusal.clone());
            }
        }
    }
}
