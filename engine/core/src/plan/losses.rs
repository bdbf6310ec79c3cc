//! What a deletion takes with it. A plan that called such an object unchanged would not be true.

use std::collections::{BTreeMap, HashMap};

use hullform_model::plan::{Action, Change};
use hullform_model::store::InferredEdge;
use hullform_model::{Diagnostic, Diagnostics, InstanceAddress};

use super::{Draft, Planner};

/// Objects that must be replaced because what holds them is, each with that holder.
pub(super) type SweptAlong = BTreeMap<InstanceAddress, InstanceAddress>;

impl Planner<'_> {
    /// Looks at every object that is to stay while something that it was linked to is deleted.
    pub(super) fn losses(&self, changes: &[Change]) -> Result<SweptAlong, Diagnostics> {
        let change_of = |address: &InstanceAddress| Change::find(changes, &address.current());
        let action_of = |address: &InstanceAddress| {
            change_of(address).map_or(Action::Keep, |change| change.action)
        };
        let (mut swept, mut problems) = (SweptAlong::new(), Diagnostics::new());
        for (address, prior) in
            self.priors.borrow().iter().filter(|(_, prior)| prior.object.is_some())
        {
            let instance = &address.instance;
            if address.deposed.is_some()
                || prior.standing.dependencies.inferred.is_empty()
                || matches!(action_of(instance), Action::Delete | Action::Replace)
            {
                continue;
            }
            let planned = change_of(instance).filter(|change| change.action != Action::Forget);
            let span = self.project.config.span_of(&instance.block);
            for InferredEdge { after, reason, holds } in &prior.standing.dependencies.inferred {
                let mut now = planned.iter().flat_map(|change| &change.dependencies.inferred);
                let comes_back = now.any(|edge| match action_of(&edge.after) {
                    Action::Delete => false,
                    Action::Create | Action::Replace if *holds && edge.holds => true,
                    _ => edge.reason == *reason,
                });
                let problem = match action_of(after) {
                    Action::Delete | Action::Replace if *holds && comes_back => {
                        swept.insert(instance.clone(), after.clone());
                        continue;
                    }
                    Action::Delete | Action::Replace if *holds => Diagnostic::error("the plan would delete an object that it keeps")
                        .detail(format!("It would go with {after}, which {reason}."))
                        .hint(format!("delete both, keep {after} with a `moved` or `removed` block, or add this to -target")),
                    Action::Delete if !comes_back => Diagnostic::warning("the plan deletes something that this relies on")
                        .detail(format!("{after} {reason}, and nothing takes its place.")),
                    _ => continue,
                };
                problems.push(problem.or_at(span).about(address));
            }
        }
        self.report(problems.clone().into_result(problems)?);
        Ok(swept)
    }
}

/// Deleting an object and creating it again at another address is a replacement in all but name,
/// and needs the same consent.
pub(super) fn mark_renamed(drafts: &mut [Draft]) {
    let created = drafts.iter().filter(|draft| draft.change.action == Action::Create);
    let successors: HashMap<String, (String, String)> = created
        .filter_map(|draft| {
            Some((draft.identity.clone()?, (draft.change.address.to_string(), draft.loss.clone()?)))
        })
        .collect();
    for draft in drafts.iter_mut().filter(|draft| draft.change.action == Action::Delete) {
        if let Some((successor, loss)) =
            draft.prior_identity.as_ref().and_then(|identity| successors.get(identity))
        {
            if draft.change.address.deposed.is_none() {
                let reason =
                    format!("it is made again as {successor}; a `moved` block would keep it");
                draft.change.reason = Some(reason);
            }
            draft.change.loss = Some(loss.clone());
        }
    }
}
