//! Terraform's words for why a change is made.

use std::collections::HashSet;

use hullform_core::reasons::{ARGUMENTS_UNKNOWN, REQUESTED, TAINTED, TRIGGERED};
use hullform_lang::Config;
use hullform_lang::config::Repetition;
use hullform_model::plan::{Action, Change, Goal, Plan};
use hullform_model::{InstanceAddress, InstanceKey, ModulePath};

pub(super) struct Reasons<'a> {
    goal: Goal,
    config: &'a Config,
    /// The instances of modules in which some object stays.
    lasting: HashSet<&'a ModulePath>,
}

impl<'a> Reasons<'a> {
    pub(super) fn new(plan: &'a Plan, config: &'a Config) -> Self {
        let lasting = plan.changes.iter().filter(|change| !change.after.is_null());
        let lasting = lasting.map(|change| &change.address.instance.block.module).collect();
        Self { goal: plan.goal, config, lasting }
    }

    pub(super) fn of(&self, change: &Change) -> Option<&'static str> {
        let has_cause = |end| change.replace.iter().any(|cause| cause.reason.ends_with(end));
        let is_orphan = self.goal == Goal::Converge && change.address.deposed.is_none();
        Some(match change.action {
            Action::Replace if has_cause(TAINTED) => "replace_because_tainted",
            Action::Replace if has_cause(REQUESTED) => "replace_by_request",
            Action::Replace if has_cause(TRIGGERED) => "replace_by_triggers",
            Action::Replace => "replace_because_cannot_update",
            Action::Delete | Action::Forget if is_orphan => self.orphaned(&change.address.instance),
            Action::Read if change.reason.as_deref() == Some(ARGUMENTS_UNKNOWN) => {
                "read_because_config_unknown"
            }
            Action::Read => "read_because_dependency_pending",
            _ => return None,
        })
    }

    fn orphaned(&self, address: &InstanceAddress) -> &'static str {
        let module = &address.block.module;
        let is_dropped = *module != module.without_keys() && !self.lasting.contains(module);
        let repetition = self.config.block(&address.block).map(|block| &block.repetition);
        match (repetition, &address.key) {
            (None, _) => "delete_because_no_resource_config",
            _ if is_dropped => "delete_because_no_module",
            (Some(Repetition::Count(_)), InstanceKey::Index(_)) => "delete_because_count_index",
            (Some(Repetition::ForEach(_)), InstanceKey::Name(_)) => "delete_because_each_key",
            _ => "delete_because_wrong_repetition",
        }
    }
}
