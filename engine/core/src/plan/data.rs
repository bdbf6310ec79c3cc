//! Data sources: read now if they can be, and otherwise during apply.

use hullform_model::plan::{Action, Change, Goal};
use hullform_model::provider::Object;
use hullform_model::{Diagnostics, InstanceAddress, Value};

use super::refresh::Prior;
use super::walk::Expanded;
use super::{Draft, Planner};
use crate::objects::{exposed, remarked};
use crate::sessions::is_settled;

impl Planner<'_> {
    pub(super) async fn plan_data(
        &self,
        block: &Expanded<'_>,
        address: &InstanceAddress,
    ) -> Result<Value, Diagnostics> {
        let (site, schema) = (&block.site, &block.site.schema.block);
        let (scope, config) = self.configuration(block, address)?;
        let session = self.sessions.get(&site.provider, Some(site.block.span)).await?;

        let (change, seen) = if let Some(reason) = self.reason_to_wait(block, &config)? {
            let after = remarked(&schema.propose(&config, None), &config, schema);
            let seen = exposed(after.clone(), schema, None, None).with_origins(address);
            if self.options.goal != Goal::Converge {
                return Ok(seen);
            }
            (
                Change {
                    after,
                    reason: Some(reason),
                    ..self.draft(block, address, Action::Read).change
                },
                seen,
            )
        } else {
            let read = self.limited(session.read_data(address.type_name(), &config)).await;
            let read = read.map_err(|error| site.locate(error, [&config]))?;
            let object = Object { value: remarked(&read.value, &config, schema), ..read };
            let change = Change {
                after: object.value.clone(),
                ..self.draft(block, address, Action::Keep).change
            };
            self.priors
                .borrow_mut()
                .insert(address.current(), Prior::entering(object, (&change).into()));
            let seen = self.refresh(&address.current()).await?.and_then(|prior| prior.exposed);
            (Change { before: change.after.clone(), ..change }, seen.unwrap_or(Value::NULL))
        };
        site.postconditions(scope, seen.clone())?;
        if self.options.goal == Goal::Converge {
            self.add(Draft { change, ..self.draft(block, address, Action::Keep) });
        }
        Ok(seen)
    }

    fn reason_to_wait(
        &self,
        Expanded { site, .. }: &Expanded<'_>,
        config: &Value,
    ) -> Result<Option<String>, Diagnostics> {
        let awaited =
            self.world.awaited(site.node.module, &site.address.module, &site.address.resource);
        let pending = awaited
            .iter()
            .find(|block| self.any_change_in(block, |change| change.action != Action::Keep));
        Ok(if self.options.offline {
            Some("the plan is offline".to_owned())
        } else if !config.is_wholly_known() {
            Some("its arguments are not known yet".to_owned())
        } else if !is_settled(&self.sessions.configuration(&site.provider)?) {
            Some("its provider's configuration is not known yet".to_owned())
        } else {
            pending.map(|block| format!("it depends on {block}, which changes"))
        })
    }
}
