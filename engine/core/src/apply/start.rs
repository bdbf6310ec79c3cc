//! Everything that can refuse a run before its first write.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use hullform_lang::config::Item;
use hullform_model::plan::{Action, Change, Plan, Task};
use hullform_model::provider::Object;
use hullform_model::store::{Entry, StateVersion, StoredObject};
use hullform_model::{
    Diagnostic, Diagnostics, InstanceAddress, ObjectAddress, ProviderAddress, Value,
};

use super::Run;
use crate::objects::{decode_object, exposed};
use crate::secrets::Secrets;
use crate::sessions::Sessions;
use crate::site::Site;

/// Fails unless `plan` may be applied to the state that has version `now`.
pub fn check_applicable(
    plan: &Plan,
    now: &StateVersion,
    allow_loss: &[InstanceAddress],
) -> Result<(), Diagnostics> {
    let refusal = if plan.offline {
        Diagnostic::error("an offline plan cannot be applied")
            .detail("It was made without looking at what exists.")
            .hint("plan again without -offline")
    } else if *now == plan.state {
        return require_consent(plan, allow_loss);
    } else if now.lineage == plan.state.lineage || plan.state.lineage.is_empty() {
        Diagnostic::error("the plan is stale")
            .detail("The state has changed since the plan was made.")
            .hint("plan again")
    } else {
        Diagnostic::error("the plan was made for another state")
            .hint("apply it where it was made, or plan again")
    };
    Err(refusal.into())
}

fn require_consent(plan: &Plan, allowed: &[InstanceAddress]) -> Result<(), Diagnostics> {
    let refusals = plan.changes.iter().filter_map(|change| {
        let address = &change.address.instance;
        let loss = change.loss.as_ref().filter(|_| !allowed.contains(address))?;
        let error = Diagnostic::error("this change needs explicit consent").about(address);
        Some(
            error
                .detail(format!("It destroys {loss}."))
                .hint(format!("to go ahead, add '-allow-loss={address}'")),
        )
    });
    refusals.collect::<Diagnostics>().into_result(())
}

impl Run<'_> {
    pub(super) async fn start(&self) -> Result<(), Diagnostics> {
        check_applicable(self.plan, &self.state.borrow().version, self.options.allow_loss)?;
        self.project.problems.clone().into_result(())?;

        let mut refreshed = self.state.borrow().clone();
        self.plan.refreshed.iter().for_each(|entry| refreshed.record(entry.clone()));
        let providers = &self.project.config.providers;
        for (address, stored) in &refreshed.objects {
            let object = decode_object(providers, address, stored)?;
            if address.deposed.is_none() {
                let value = self.exposed(address, &object, None)?;
                self.prior_world.set(&address.instance, value.clone());
                // What the targets leave out stays as it is, and an output may still read it.
                if self.plan.targeted {
                    self.world.set(&address.instance, value);
                }
            }
            self.objects.borrow_mut().insert(address.clone(), object);
        }
        for change in self.plan.changes.iter().filter(|change| change.address.deposed.is_none()) {
            match change.after.is_null() {
                true => self.world.unset(&change.address.instance),
                false => self.world.set(&change.address.instance, change.after.clone()),
            }
        }
        self.open_existing(&refreshed.objects).await?;
        self.check_providers().await?;

        let dropped = self.plan.outputs.iter().filter(|output| output.action == Action::Delete);
        let dropped = dropped.map(|output| Entry::Output(output.name.clone(), None));
        Ok(self.record(self.plan.refreshed.iter().cloned().chain(dropped).collect()).await?)
    }

    /// Fetches the transient values that expressions read, in dependency order, since one
    /// cluster's credentials may be what reaches the next.
    async fn open_existing(
        &self,
        stored: &BTreeMap<ObjectAddress, Arc<StoredObject>>,
    ) -> Result<(), Diagnostics> {
        let (config, graph) = (&self.project.config, &self.project.graph);
        for node in graph.nodes.iter().filter(|node| graph.opened.contains(node)) {
            let is_of_node = |address: &ObjectAddress| {
                let block = &address.instance.block;
                address.deposed.is_none()
                    && config.module_at(&block.module) == Some(node.module)
                    && node.item == Item::Resource(block.resource.clone())
            };
            for (address, stored) in stored.iter().filter(|(address, _)| is_of_node(address)) {
                let object = self.objects.borrow()[address].clone();
                let value =
                    self.open(&self.prior_sessions, &stored.provider, address, &object).await?;
                self.prior_world.set(&address.instance, value.clone());
                let change = Change::find(&self.plan.changes, address);
                if change.is_some_and(|change| change.action == Action::Keep) {
                    self.world.set(&address.instance, value);
                }
            }
        }
        Ok(())
    }

    /// The object as expressions see it, with its transient attributes fetched.
    pub(super) async fn open(
        &self,
        sessions: &Sessions<'_>,
        provider: &ProviderAddress,
        address: &ObjectAddress,
        object: &Object,
    ) -> Result<Value, Diagnostics> {
        let instance = &address.instance;
        let opened = sessions
            .get(provider, None)
            .await?
            .open(instance.mode(), instance.type_name(), object)
            .await;
        let opened =
            opened.map_err(|error| Secrets::of([&object.value]).scrubbed(error).about(address))?;
        Ok(self.exposed(address, object, Some(&opened))?)
    }

    fn exposed(
        &self,
        address: &ObjectAddress,
        object: &Object,
        opened: Option<&Value>,
    ) -> Result<Value, Diagnostic> {
        let (_, schema) =
            self.project.config.providers.serving(&address.instance.block.resource)?;
        Ok(exposed(object.value.clone(), &schema.block, object.identity.as_deref(), opened))
    }

    /// A saved plan may be applied on a machine that lacks a credential or a program.
    async fn check_providers(&self) -> Result<(), Diagnostics> {
        let work = self.plan.steps.iter().filter_map(|step| step.work.as_ref());
        let remote = work.filter(|work| !matches!(work.task, Task::Forget | Task::Verify));
        let changes: BTreeSet<_> = remote.map(|work| work.change).collect();
        let (mut problems, mut failed) = (Diagnostics::new(), BTreeSet::new());
        for change in changes.into_iter().map(|position| &self.plan.changes[position]) {
            let instance = &change.address.instance;
            if Site::new(&self.project.config, &instance.block)
                .is_some_and(|site| site.is_derived())
            {
                continue;
            }
            let span = self.project.config.span_of(&instance.block);
            match self.prior_sessions.get(&change.provider, span).await {
                Ok(session) => {
                    let value = if change.after.is_null() { &change.before } else { &change.after };
                    let ready = session.ready_for(instance.type_name(), value).await;
                    problems.keep(ready.map_err(|error| error.or_at(span).about(instance)));
                }
                Err(unready) if failed.insert(&change.provider) => problems.extend(unready),
                Err(_) => {}
            }
        }
        problems.into_result(())
    }
}
