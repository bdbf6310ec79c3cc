//! What happens to the root module's outputs.

use std::collections::BTreeSet;

use hullform_model::plan::{Action, Goal, OutputChange};
use hullform_model::{Diagnostic, Type, Value};

use super::Planner;
use crate::objects::{decode_output, encode_output};

impl Planner<'_> {
    pub(super) fn output_changes(&self) -> Result<Vec<OutputChange>, Diagnostic> {
        let values = self.outputs.take();
        let names: BTreeSet<&String> = values.keys().chain(self.state.outputs.keys()).collect();
        let mut changes = Vec::new();
        for name in names {
            let is_declared = self.project.config.root().outputs.contains_key(name.as_str());
            let after = match (values.get(name), self.options.goal) {
                (_, Goal::Destroy) if self.options.targets.is_empty() => &Value::NULL,
                (Some(value), Goal::Converge) => value,
                (Some(value), Goal::Refresh) if value.is_wholly_known() => value,
                (None, _) if !is_declared && self.options.targets.is_empty() => &Value::NULL,
                _ => continue,
            };
            let stored = self.state.outputs.get(name);
            let is_transient = after.deep_marks().transient.is_some();
            let action = match (stored, encode_output(after)) {
                (None, None) => Action::Keep,
                (None, Some(_)) => Action::Create,
                (Some(_), None) => Action::Delete,
                (Some(old), Some(new))
                    if *old == new && (is_transient || after.is_wholly_known()) =>
                {
                    Action::Keep
                }
                (Some(_), Some(_)) => Action::Update,
            };
            let hidden = || Value::unknown(Type::Dynamic).sensitive();
            let before = stored.map(|stored| decode_output(name, stored)).transpose()?;
            changes.push(OutputChange {
                name: name.clone(),
                action,
                before: before.map_or(Value::NULL, |value| value.unwrap_or_else(hidden)),
                after: if is_transient { hidden() } else { after.clone() },
                sensitive: after.has_sensitive()
                    || (after.is_null() && stored.is_some_and(|s| s.sensitive)),
            });
        }
        Ok(changes)
    }
}
