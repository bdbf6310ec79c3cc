//! Objects that the state has and the configuration does not ask for.

use std::collections::{HashMap, HashSet};

use hullform_lang::config::{Removal, Repetition};
use hullform_model::plan::{Action, Change, Goal};
use hullform_model::{
    BlockAddress, Diagnostics, InstanceAddress, InstanceKey, Mode, ObjectAddress, Value,
};

use super::managed::refuse_if_protected;
use super::refresh::unchecked;
use super::{Draft, Planner};
use crate::schedule::together;
use crate::site::Site;

impl Planner<'_> {
    pub(super) async fn plan_orphans(&self) {
        let covered = self.covered();
        let planned = covered.iter().map(async |address| {
            if let Err(problems) = self.plan_orphan(address).await {
                self.report(problems.map(|problem| problem.about(address)));
            }
        });
        together(planned).await;
    }

    /// The stored objects that have no draft yet and that this plan is about.
    fn covered(&self) -> Vec<ObjectAddress> {
        let (priors, drafts, desired) =
            (self.priors.borrow(), self.drafts.borrow(), self.desired.borrow());
        let dependents = if self.options.goal == Goal::Destroy {
            self.dependents_of_targets()
        } else {
            HashSet::new()
        };
        let is_covered = |address: &&ObjectAddress| {
            let is_wanted = address.deposed.is_none() && desired.contains(&address.instance);
            let is_spared = is_wanted && self.options.goal == Goal::Converge;
            !is_spared
                && !drafts.contains_key(address)
                && (self.is_included(&address.instance) || dependents.contains(address))
        };
        priors.keys().filter(is_covered).cloned().collect()
    }

    pub(super) fn is_included(&self, address: &InstanceAddress) -> bool {
        match Site::new(&self.project.config, &address.block) {
            Some(site) if self.options.goal == Goal::Converge => {
                self.reach.includes(&site.node, address)
            }
            _ => self.reach.targets(address),
        }
    }

    /// What must go too when the targets are destroyed.
    fn dependents_of_targets(&self) -> HashSet<ObjectAddress> {
        let priors = self.priors.borrow();
        let mut users: HashMap<&BlockAddress, Vec<&ObjectAddress>> = HashMap::new();
        for (address, prior) in priors.iter().filter(|_| !self.options.targets.is_empty()) {
            let dependencies = &prior.standing.dependencies;
            for block in dependencies
                .written
                .iter()
                .chain(dependencies.inferred.iter().map(|e| &e.after.block))
            {
                users.entry(block).or_default().push(address);
            }
        }
        let mut found = HashSet::new();
        let mut pending: Vec<_> =
            priors.keys().filter(|address| self.reach.targets(&address.instance)).collect();
        while let Some(address) = pending.pop() {
            let dependents = address.instance.block.and_covers().filter_map(|it| users.remove(&it));
            pending.extend(dependents.flatten().filter(|user| found.insert((*user).clone())));
        }
        found
    }

    async fn plan_orphan(&self, address: &ObjectAddress) -> Result<(), Diagnostics> {
        let instance = &address.instance;
        if instance.mode() == Mode::Data {
            // Deletes may need it to reach their provider, so a destroy drops it last.
            if !self.desired.borrow().contains(instance) {
                self.priors.borrow_mut().remove(address);
            }
            return Ok(());
        }
        let removal = self.removal_of(instance);
        let is_forgotten =
            removal.is_some_and(|removal| !removal.destroy) && self.options.goal != Goal::Refresh;
        // Forgetting must work for an object that can no longer be reached.
        let prior = if is_forgotten {
            self.priors.borrow().get(address).cloned()
        } else {
            self.refresh(address).await?
        };
        let is_deleted = !is_forgotten && self.options.goal != Goal::Refresh;
        let deletion = match &prior {
            Some(prior) if is_deleted => self.plan_delete(instance, prior).await?,
            _ => Value::NULL.into(),
        };
        let Some((object, prior)) = prior.and_then(|prior| Some((prior.object.clone()?, prior)))
        else {
            return Ok(());
        };
        let site = Site::new(&self.project.config, &instance.block);
        let action = match self.options.goal {
            Goal::Refresh => Action::Keep,
            _ if is_forgotten => Action::Forget,
            _ => Action::Delete,
        };
        if action == Action::Delete && (address.deposed.is_none() || prior.is_leftover) {
            site.iter().try_for_each(|site| refuse_if_protected(site, "deleted"))?;
        }
        let reason = match (
            self.options.goal,
            site.as_ref().map(|site| &site.block.repetition),
            &instance.key,
        ) {
            _ if prior.is_leftover => Some("an apply that did not finish made it"),
            _ if address.deposed.is_some() => {
                Some("it was replaced by an apply that did not finish")
            }
            (Goal::Destroy | Goal::Refresh, ..) => None,
            _ if removal.is_some() => Some("a `removed` block names it"),
            (_, Some(Repetition::Count(_)), InstanceKey::Index(_)) => {
                Some("`count`, or its module's, no longer covers it")
            }
            (_, Some(Repetition::ForEach(_)), InstanceKey::Name(_)) => {
                Some("`for_each`, or its module's, no longer has its key")
            }
            _ => Some("it is no longer in the configuration"),
        };
        let change = Change {
            after: if action == Action::Keep { object.value.clone() } else { Value::NULL },
            notes: unchecked(&object).chain(deletion.notes).collect(),
            parts: deletion.parts,
            before: object.value,
            moved_from: prior.moved_from,
            reason: reason.map(str::to_owned),
            dependencies: prior.standing.dependencies.clone(),
            create_before_destroy: prior.standing.create_before_destroy
                || (address.deposed.is_some() && !prior.is_leftover),
            ..Change::new(address.clone(), prior.standing.provider, action)
        };
        let stored_dependencies = Some(prior.standing.dependencies);
        let mut draft = Draft {
            stored_dependencies,
            prior_identity: object.identity,
            facts: deletion.facts,
            ..Draft::new(change)
        };
        self.announce_at_destroy(&mut draft, prior.standing.caveats)?;
        self.add(draft);
        Ok(())
    }

    pub(super) fn removal_of(&self, address: &InstanceAddress) -> Option<&Removal> {
        self.project.config.modules().find_map(|(_, called)| {
            called
                .module
                .removals
                .iter()
                .find(|removal| removal.from.below(&called.path).overlaps(&address.block))
        })
    }
}
