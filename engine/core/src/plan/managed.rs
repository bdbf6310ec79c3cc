//! Deciding what happens to one instance of a managed resource.

use hullform_lang::Scope;
use hullform_lang::config::Trigger;
use hullform_model::plan::{Action, Change};
use hullform_model::provider::{Note, NoteKind, Object, Planned, Replacement};
use hullform_model::{
    BlockAddress, Diagnostic, Diagnostics, InstanceAddress, InstanceKey, Path, Value,
};

use super::commands::UNPROVISIONED;
use super::reasons::{REQUESTED, TAINTED, TRIGGERED};
use super::refresh::unchecked;
use super::walk::Expanded;
use super::{Draft, Planner};
use crate::objects::exposed;
use crate::provision::Provisioning;
use crate::site::{Earlier, Site};

impl Planner<'_> {
    pub(super) async fn plan_managed(
        &self,
        block: &Expanded<'_>,
        address: &InstanceAddress,
        import_id: Option<&String>,
    ) -> Result<Value, Diagnostics> {
        let site = &block.site;
        let (scope, config) = self.configuration(block, address)?;
        let session = self.sessions.get(&site.provider, Some(site.block.span)).await?;
        let import_id =
            import_id.filter(|_| !self.priors.borrow().contains_key(&address.current()));
        if let Some(id) = import_id.filter(|_| !self.options.offline) {
            self.import(site, &*session, address, id, &config).await?;
        }
        self.respell_inherited(site, address, &config);
        let prior = self.refresh(&address.current()).await?;
        let existing = prior.as_ref().and_then(|prior| prior.object.as_ref());

        let ignoring = site.ignoring_changes(&config, existing);
        let resume = self.intents.get(&address.current()).and_then(|it| it.checkpoint.as_ref());
        let earlier = Earlier { reviewed: None, resume };
        let mut planned =
            self.limited(site.plan(&*session, address, existing, &ignoring, earlier)).await?;
        let mut replace = std::mem::take(&mut planned.replace);
        let creates_first = planned.creates_first;
        replace.extend(self.forced_replacement(site, &scope, address)?);
        if replace.is_empty() && existing.is_some_and(|object| self.loses_its_host(object)) {
            replace.push(Replacement { path: None, reason: "its host is being replaced".into() });
        }
        let caveats = prior.as_ref().map(|prior| prior.standing.caveats).unwrap_or_default();
        if caveats.tainted {
            replace.push(Replacement { path: None, reason: TAINTED.to_owned() });
        } else if caveats.unprovisioned
            && Provisioning::at_create(&self.project.config, address).is_some()
        {
            planned.repair.get_or_insert_with(|| UNPROVISIONED.to_owned());
        }
        if existing.is_some() && self.is_updating(address) {
            let reason = "an unfinished apply was updating it; this sees that through";
            planned.repair.get_or_insert_with(|| reason.to_owned());
        }
        let action = match existing {
            Some(existing) if caveats.inherited && existing.value == planned.value => {
                self.remark_inherited(address, &planned.value);
                action(&planned.value, &planned, &replace)
            }
            Some(existing) => action(&existing.value, &planned, &replace),
            None if import_id.is_some() => {
                let text = "the plan is offline, so the object was not read and may need changes";
                planned.notes.push(Note::new(NoteKind::Unchecked, text));
                Action::Keep
            }
            None => Action::Create,
        };
        if action == Action::Replace {
            refuse_if_protected(site, "replaced")?;
            let mut fresh =
                self.limited(site.plan(&*session, address, None, &config, earlier)).await?;
            planned.notes.retain(|note| !fresh.notes.contains(note));
            fresh.notes.append(&mut planned.notes);
            if let Some(prior) = &prior {
                let mut deletion = self.plan_delete(address, prior).await?;
                fresh.notes.append(&mut deletion.notes);
                fresh.parts.splice(..0, deletion.parts);
                fresh.facts.append(deletion.facts);
            }
            planned = Planned { loss: planned.loss, ..fresh };
        }
        // A replacement that deletes first would write over the intent.
        let is_created_first = creates_first || self.created_first.contains(&site.node);
        if (action == Action::Create || (action == Action::Replace && is_created_first))
            && self.consider_resuming(site, &*session, address, &config, &mut planned).await?
        {
            return Box::pin(self.plan_managed(block, address, import_id)).await;
        }

        planned.notes.extend(existing.into_iter().flat_map(unchecked));
        let Planned {
            value,
            repair,
            loss,
            private,
            identity,
            links,
            phases,
            parts,
            notes,
            facts,
            ..
        } = planned;
        let prior_identity = existing.and_then(|existing| existing.identity.clone());
        self.replaced
            .borrow_mut()
            .extend(prior_identity.clone().filter(|_| action == Action::Replace));
        let lasting = prior.as_ref().filter(|_| action != Action::Replace);
        let lasting_identity = lasting.and(prior_identity.clone());
        let opened = lasting.and_then(|prior| prior.opened.as_ref());
        let seen = exposed(value.clone(), &site.schema.block, lasting_identity.as_deref(), opened)
            .with_origins(address);
        site.postconditions(scope.clone(), seen.clone())?;

        let draft = self.draft(block, address, action);
        let change = Change {
            before: existing.map_or(Value::NULL, |existing| existing.value.clone()),
            after: value,
            moved_from: prior.as_ref().and_then(|prior| prior.moved_from.clone()),
            import_id: import_id.cloned(),
            replace: if action == Action::Replace { replace } else { Vec::new() },
            reason: repair,
            loss: loss.clone().filter(|_| action == Action::Replace),
            private,
            phases: phases.iter().map(|phase| phase.name.clone()).collect(),
            parts,
            notes,
            create_before_destroy: draft.change.create_before_destroy || creates_first,
            ..draft.change
        };
        let stored_dependencies = prior.map(|prior| prior.standing.dependencies);
        let identity = identity.or(lasting_identity);
        let mut draft = Draft {
            change,
            stored_dependencies,
            links,
            facts,
            phases,
            identity,
            prior_identity,
            loss,
            ..draft
        };
        self.announce_at_destroy(&mut draft, caveats)?;
        self.announce_at_create(&mut draft, scope, &seen, caveats)?;
        self.add(draft);
        Ok(seen)
    }

    /// The instance's arguments, once its preconditions hold.
    pub(super) fn configuration(
        &self,
        Expanded { site, expansion, .. }: &Expanded<'_>,
        address: &InstanceAddress,
    ) -> Result<(Scope<'_>, Value), Diagnostics> {
        let scope = self
            .world
            .scope(site.node.module, &site.address.module)
            .within(expansion.instance(&address.key));
        site.preconditions(&scope)?;
        let mut problems = Diagnostics::new();
        let Some(config) = site.configuration(&scope, &mut problems) else { return Err(problems) };
        self.report(problems);
        Ok((scope, config))
    }

    /// Its provider cannot tell, if a data source stands between it and the host.
    fn loses_its_host(&self, object: &Object) -> bool {
        object.target.as_ref().is_some_and(|target| self.replaced.borrow().contains(&target.host))
    }

    fn forced_replacement(
        &self,
        site: &Site<'_>,
        scope: &Scope<'_>,
        address: &InstanceAddress,
    ) -> Result<Option<Replacement>, Diagnostic> {
        let because = |reason: String| Some(Replacement { path: None, reason });
        if self.options.replace.contains(address) {
            return Ok(because(REQUESTED.to_owned()));
        }
        if let Some(holder) = self.swept.get(address) {
            return Ok(because(format!("it is deleted along with {holder}")));
        }
        for trigger in &site.block.lifecycle.replace_triggered_by {
            let block = address.block.module.block(trigger.resource.clone());
            if self.is_triggered(&block, trigger, scope)? {
                return Ok(because(format!("{block} changes, and {TRIGGERED}")));
            }
        }
        Ok(None)
    }

    fn is_triggered(
        &self,
        block: &BlockAddress,
        trigger: &Trigger,
        scope: &Scope<'_>,
    ) -> Result<bool, Diagnostic> {
        let invalid = |detail: &str| {
            Diagnostic::error("invalid `replace_triggered_by`").detail(detail).at(trigger.span)
        };
        let steps =
            trigger.steps.iter().map(|step| scope.eval(step)).collect::<Result<Vec<_>, _>>()?;
        let is_keyed =
            self.project.config.block(block).is_some_and(|block| block.repetition.is_keyed());
        let (key, steps) = match steps.split_first() {
            Some((key, rest)) if is_keyed => (
                Some(
                    key.as_instance_key()
                        .ok_or_else(|| invalid("The key must be a known string or number."))?,
                ),
                rest,
            ),
            _ => (None, steps.as_slice()),
        };
        let path = steps.iter().map(Value::as_path_step).collect::<Option<_>>();
        let path =
            Path(path.ok_or_else(|| invalid("Each step must be a known string or number."))?);
        let triggers = |change: &Change| {
            matches!(change.action, Action::Update | Action::Replace)
                && (path.is_empty() || change.before.at(&path) != change.after.at(&path))
        };
        match key {
            Some(key) => match self.drafts.borrow().get(&block.instance(key).current()) {
                Some(draft) => Ok(triggers(&draft.change)),
                None => Err(invalid("There is no such instance.")),
            },
            None => Ok(self.any_change_in(block, triggers)),
        }
    }

    pub(super) fn any_change_in(
        &self,
        block: &BlockAddress,
        test: impl Fn(&Change) -> bool,
    ) -> bool {
        let drafts = self.drafts.borrow();
        let from_first = drafts.range(block.instance(InstanceKey::None).current()..);
        let steps = block.module.steps();
        let unkeyed = steps.iter().position(|step| step.key == InstanceKey::None);
        let may_be_covered = |other: &BlockAddress| match unkeyed {
            None => other == block,
            Some(at) => {
                other.module.steps().starts_with(&steps[..at])
                    && other.module.steps().get(at).is_some_and(|step| step.name == steps[at].name)
            }
        };
        from_first
            .take_while(|(address, _)| may_be_covered(&address.instance.block))
            .any(|(address, draft)| block.covers(&address.instance.block) && test(&draft.change))
    }
}

fn action(before: &Value, planned: &Planned, replace: &[Replacement]) -> Action {
    if !replace.is_empty() {
        Action::Replace
    } else if planned.repair.is_some()
        || planned.value != *before
        || planned.value.sensitive_paths() != before.sensitive_paths()
    {
        Action::Update
    } else {
        Action::Keep
    }
}

pub(super) fn refuse_if_protected(site: &Site<'_>, fate: &str) -> Result<(), Diagnostic> {
    if !site.block.lifecycle.prevent_destroy {
        return Ok(());
    }
    Err(Diagnostic::error("`prevent_destroy` forbids this plan")
        .detail(format!("The object would be {fate}."))
        .hint("undo the change, or remove `prevent_destroy`")
        .at(site.block.span))
}
