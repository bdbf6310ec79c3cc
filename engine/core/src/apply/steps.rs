//! What each kind of step does.

use std::rc::Rc;

use hullform_lang::Scope;
use hullform_model::plan::{Action, Change, Task, Work};
use hullform_model::provider::{Applied, Object, Operation, Planned, Session};
use hullform_model::store::Entry;
use hullform_model::{Diagnostic, Diagnostics, ObjectAddress, Value};

use super::conform::{first_difference, stay_within};
use super::remote::Request;
use super::{Event, Outcome, Run};
use crate::objects::{encode_object, remarked};
use crate::secrets::Secrets;
use crate::site::{Earlier, Site};

impl Run<'_> {
    pub(super) async fn perform(&self, step: usize, work: &Work) -> Result<Outcome, Diagnostics> {
        let change = &self.plan.changes[work.change];
        if work.task == Task::Delete {
            return self.delete(step, work).await;
        } else if work.task == Task::Forget {
            self.record(vec![Entry::Object(change.address.clone(), None)]).await?;
            return Ok(Outcome::Done);
        }
        let instance = &change.address.instance;
        let site =
            Site::new(&self.project.config, &instance.block).ok_or_else(|| damaged("its block"))?;
        let expansion = self.world.expansion(&site.node, &instance.block.module)?;
        let scope = self
            .world
            .scope(site.node.module, &instance.block.module)
            .within(expansion.instance(&instance.key));
        site.preconditions(&scope)?;
        match work.task {
            Task::Verify => site
                .postconditions(scope, self.world.instance(instance))
                .map(|()| Outcome::Unneeded),
            Task::Read => self.read(step, change, &site, scope).await.or_else(|problems| {
                if !site.block.in_check {
                    return Err(problems);
                }
                self.report(problems.into_warnings());
                Ok(Outcome::Unneeded)
            }),
            _ => self.write(step, work, &site, scope).await,
        }
    }

    /// The arguments, now that every value in them is known.
    fn configuration(&self, site: &Site<'_>, scope: &Scope<'_>) -> Result<Value, Diagnostics> {
        let mut problems = Diagnostics::new();
        let config = site.configuration(scope, &mut problems).ok_or(problems)?;
        if !config.is_wholly_known() {
            return Err(Diagnostic::error("a value is still unknown at apply")
                .at(site.block.span)
                .into());
        }
        Ok(config)
    }

    async fn read(
        &self,
        step: usize,
        change: &Change,
        site: &Site<'_>,
        scope: Scope<'_>,
    ) -> Result<Outcome, Diagnostics> {
        let config = self.configuration(site, &scope)?;
        let read = if site.is_derived() {
            let value = site.derive(self.world, &config)?;
            (self.options.observer)(Event::Started { step });
            // Instances were planned from the part that was known.
            match first_difference(&change.after, &value) {
                None => Ok(value.into()),
                Some(path) => Err(Diagnostic::error("the result differs from the plan")
                    .detail(format!("With every value known, `{path}` is not as planned."))
                    .hint("plan again")),
            }
        } else {
            let session = self.sessions.get(&change.provider, Some(site.block.span)).await?;
            let _slot = self.slot(step).await;
            (self.options.observer)(Event::Started { step });
            session.read_data(change.address.instance.type_name(), &config).await
        };
        let object = self
            .store(
                change,
                site,
                read.map_err(|error| site.locate(error, [&config]))?,
                &config,
                Vec::new(),
            )
            .await?;
        site.postconditions(scope, self.publish(change, site, &object).await?)?;
        Ok(Outcome::Done)
    }

    async fn write(
        &self,
        step: usize,
        work: &Work,
        site: &Site<'_>,
        scope: Scope<'_>,
    ) -> Result<Outcome, Diagnostics> {
        let change = &self.plan.changes[work.change];
        let (is_first, is_last) =
            work.phase.as_ref().map_or((true, true), |phase| (phase.is_first, phase.is_last));
        let creates = is_first && work.task == Task::Create;
        let prior = if creates { None } else { Some(self.existing(&change.address)?) };
        let session = self.sessions.get(&change.provider, Some(site.block.span)).await?;
        if is_first {
            let _slot = self.slot(step).await;
            let replanned = self.replan(change, site, &scope, &*session, prior.as_ref()).await?;
            self.underway.borrow_mut().insert(work.change, Rc::new(replanned));
        }
        let underway = self
            .underway
            .borrow()
            .get(&work.change)
            .cloned()
            .ok_or_else(|| damaged("its first phase"))?;
        let (config, planned) = &*underway;
        let phase = planned
            .phases
            .iter()
            .find(|phase| work.phase.as_ref().is_some_and(|p| p.name == phase.name));

        // With known values the change may have shrunk: to fewer phases, to one step, or to nothing.
        let is_unneeded = |prior: &Object| match planned.phases.is_empty() {
            true => !is_first || (planned.value == prior.value && planned.repair.is_none()),
            false => phase.is_none(),
        };
        let (object, mut outcome) = if let Some(prior) = prior.clone().filter(is_unneeded) {
            let value = if planned.value == prior.value {
                planned.value.clone()
            } else {
                prior.value.clone()
            };
            (
                self.store(change, site, Object { value, ..prior }, config, Vec::new()).await?,
                Outcome::Unneeded,
            )
        } else {
            let draft =
                Object { identity: planned.identity.clone(), ..planned.value.clone().into() };
            let request = Request {
                step,
                address: &change.address,
                draft: Some(encode_object(&draft, site.schema, self.standing(change))?),
                operation: match &prior {
                    Some(prior) => Operation::Update { prior, config, planned },
                    None => Operation::Create { config, planned },
                },
                phase: phase.map(|phase| phase.name.as_str()),
                identity: planned.identity.clone(),
                locks: phase
                    .iter()
                    .flat_map(|p| &p.links.locks)
                    .chain(&planned.links.locks)
                    .cloned()
                    .collect(),
                secrets: Secrets::of(prior.iter().map(|prior| &prior.value).chain([config])),
            };
            let (object, failure) = match self.send(&*session, request).await? {
                None => return Ok(Outcome::Skipped),
                Some(Applied::Written(object)) => (object, None),
                Some(Applied::Partial(object, failure)) => (object, Some(failure)),
                Some(Applied::Failed(failure)) => return Err(site.locate(failure, []).into()),
                Some(Applied::Deleted) => {
                    return Err(unexpected("deleted an object that it was to write").into());
                }
            };
            let mut entries = vec![Entry::Intent(change.address.clone(), None)];
            entries.extend(creates.then(|| self.depose(work.change)).flatten());
            let object = self.store(change, site, object, &planned.value, entries).await?;
            failure.map_or(Ok(()), |failure| Err(site.locate(failure, [])))?;
            (object, Outcome::Done)
        };
        let seen = self.publish(change, site, &object).await?;
        if is_last {
            self.underway.borrow_mut().remove(&work.change);
            if let Some(path) = first_difference(&planned.value, &object.value) {
                let warning =
                    Diagnostic::warning("the result differs from the plan").about(&change.address);
                self.report(
                    site.locate(
                        warning.detail(format!("`{path}` is not as planned.")).path(path),
                        [],
                    ),
                );
            }
            outcome =
                self.provision(step, change, scope.clone(), &object).await?.unwrap_or(outcome);
            site.postconditions(scope, seen)?;
        }
        Ok(outcome)
    }

    /// Plans again with known values, and refuses anything that was not reviewed.
    async fn replan(
        &self,
        change: &Change,
        site: &Site<'_>,
        scope: &Scope<'_>,
        session: &dyn Session,
        prior: Option<&Object>,
    ) -> Result<(Value, Planned), Diagnostics> {
        let config = site.ignoring_changes(&self.configuration(site, scope)?, prior);
        let resume = self.state.borrow().checkpoint(&change.address).cloned();
        let earlier = Earlier { reviewed: Some(&change.private), resume: resume.as_ref() };
        let mut planned =
            site.plan(session, &change.address.instance, prior, &config, earlier).await?;
        // Reviews do not run again, so an update that one of them asked for would be lost.
        planned.repair = planned.repair.or_else(|| change.reason.clone());
        stay_within(change, &planned).map_err(|error| site.locate(error, []))?;
        Ok((config, planned))
    }

    /// Moves aside the object that a create-before-destroy is about to replace in the state.
    fn depose(&self, change: usize) -> Option<Entry> {
        let (current, state) = (&self.plan.changes[change].address, self.state.borrow());
        let old = state
            .objects
            .get(current)
            .filter(|_| self.plan.changes[change].action == Action::Replace)?;
        let aside = current.aside(|address| {
            state.objects.contains_key(address)
                || Change::find(&self.plan.changes, address).is_some()
        });
        let object = self.objects.borrow().get(current)?.clone();
        self.objects.borrow_mut().insert(aside.clone(), object);
        self.deposed.borrow_mut().insert(change, aside.clone());
        Some(Entry::Object(aside, Some(old.clone())))
    }

    /// Records `object` together with `entries`. It is sensitive wherever `source` is.
    async fn store(
        &self,
        change: &Change,
        site: &Site<'_>,
        object: Object,
        source: &Value,
        mut entries: Vec<Entry>,
    ) -> Result<Object, Diagnostic> {
        let object =
            Object { value: remarked(&object.value, source, &site.schema.block), ..object };
        entries.push(Entry::Object(
            change.address.clone(),
            Some(encode_object(&object, site.schema, self.standing(change))?),
        ));
        self.record(entries).await?;
        self.objects.borrow_mut().insert(change.address.clone(), object.clone());
        Ok(object)
    }

    /// Lets expressions see the object.
    async fn publish(
        &self,
        change: &Change,
        site: &Site<'_>,
        object: &Object,
    ) -> Result<Value, Diagnostics> {
        let mut seen = object.value.clone();
        if self.project.graph.opened.contains(&site.node) {
            seen = self.open(&self.sessions, &change.provider, &change.address, object).await?;
        }
        self.world.set(&change.address.instance, seen.clone());
        Ok(seen)
    }

    async fn delete(&self, step: usize, work: &Work) -> Result<Outcome, Diagnostics> {
        let deposed = self.deposed.borrow().get(&work.change).cloned();
        let address = deposed.as_ref().unwrap_or(&self.plan.changes[work.change].address);
        let prior = &self.existing(address)?;
        let span = self.project.config.span_of(&address.instance.block);
        let stored = self
            .state
            .borrow()
            .objects
            .get(address)
            .cloned()
            .ok_or_else(|| damaged("its object"))?;
        let session = self.prior_sessions.get(&stored.provider, span).await?;
        self.deprovision(step, address, &stored, prior).await?;
        let request = Request {
            step,
            address,
            operation: Operation::Delete {
                prior,
                reviewed: &self.plan.changes[work.change].private,
            },
            phase: None,
            identity: prior.identity.clone(),
            draft: None,
            locks: session.delete_locks(address.instance.type_name(), prior).into_iter().collect(),
            secrets: Secrets::of([&prior.value]),
        };
        match self.send(&*session, request).await? {
            None => return Ok(Outcome::Skipped),
            Some(Applied::Deleted) => {}
            Some(Applied::Failed(failure) | Applied::Partial(_, failure)) => {
                return Err(failure.or_at(span).into());
            }
            Some(Applied::Written(_)) => {
                return Err(unexpected("kept an object that it was to delete").into());
            }
        }
        self.record(vec![
            Entry::Object(address.clone(), None),
            Entry::Intent(address.clone(), None),
        ])
        .await?;
        Ok(Outcome::Done)
    }

    fn existing(&self, address: &ObjectAddress) -> Result<Object, Diagnostic> {
        self.objects.borrow().get(address).cloned().ok_or_else(|| damaged("its object"))
    }
}

fn damaged(missing: &str) -> Diagnostic {
    Diagnostic::error("the plan is inconsistent")
        .detail(format!("A step lacks {missing}."))
        .hint("plan again")
}

fn unexpected(what: &str) -> Diagnostic {
    Diagnostic::error("unexpected answer from the provider").detail(format!("It {what}."))
}
