//! The objects as they are now.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::thread;

use hullform_lang::World;
use hullform_model::plan::{Action, Change, Drift, Goal};
use hullform_model::provider::{Note, NoteKind, Object, Planned, Providers, Session};
use hullform_model::store::{Entry, IntentAction, State};
use hullform_model::{Diagnostic, Diagnostics, InstanceAddress, Mode, ObjectAddress, Value};

use super::Planner;
use super::moves::{self, Renames};
use super::reach::Reach;
use crate::Project;
use crate::inherit::spelling::baseline;
use crate::objects::{Standing, decode_object, encode_again, exposed, remarked};
use crate::secrets::{Secrets, scrub_parts};
use crate::sessions::is_settled;
use crate::site::Site;

/// Values are read recursively. Only the part that is used costs memory.
const STACK_BYTES: usize = 256 << 20;

/// An object of the state, or one that is entering it by import or by a read.
#[derive(Clone)]
pub(super) struct Prior {
    /// `None` if it is gone.
    pub(super) object: Option<Object>,
    pub(super) standing: Standing,
    /// The object's value as the state has it.
    pub(super) recorded: Option<Value>,
    pub(super) moved_from: Option<InstanceAddress>,
    /// What expressions see. It is set once the object has been refreshed.
    pub(super) exposed: Option<Value>,
    /// Its transient attributes, if they were fetched.
    pub(super) opened: Option<Value>,
    /// An unfinished create made it, and nothing asks for it any more.
    pub(super) is_leftover: bool,
}

impl Prior {
    pub(super) fn entering(object: Object, standing: Standing) -> Self {
        Self {
            object: Some(object),
            standing,
            recorded: None,
            moved_from: None,
            exposed: None,
            opened: None,
            is_leftover: false,
        }
    }

    /// How a managed object differs from what the state said of it.
    pub(super) fn drift(&self, address: &ObjectAddress) -> Option<Drift> {
        let mut before =
            self.recorded.clone().filter(|_| address.instance.mode() == Mode::Managed)?;
        if let Some(live) = &self.object {
            for path in &live.findings.not_drift {
                before = before.update_at(&path.0, |_| live.value.at(path).clone());
            }
        }
        let after = self.object.as_ref().map(|live| &live.value);
        let mut parts: Vec<_> =
            self.object.iter().flat_map(|live| live.findings.drift.clone()).collect();
        (Some(&before) != after || !parts.is_empty()).then(|| {
            scrub_parts(&Secrets::of([&before]), &mut parts);
            Drift {
                address: address.clone(),
                provider: self.standing.provider.clone(),
                before,
                after: after.cloned(),
                parts,
            }
        })
    }
}

/// One for each of the state's objects, in their order.
type Decoded = Vec<Result<Object, Diagnostic>>;

/// Decodes the state's objects on a second thread, while this one does other `work`.
pub(super) fn decode_during<T>(
    providers: &Providers,
    state: &State,
    work: impl FnOnce() -> T,
) -> (Decoded, T) {
    let decode = || state.objects.iter().map(|(at, it)| decode_object(providers, at, it)).collect();
    thread::scope(|scope| {
        let decoding = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, decode);
        let result = work();
        (decoding.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(decode), result)
    })
}

/// Applies the moves, and gives the prior world its values.
pub(super) fn load(
    project: &Project,
    state: &State,
    objects: Decoded,
    renames: &Renames,
    reach: &Reach<'_>,
    prior_world: &World<'_>,
    problems: &mut Diagnostics,
) -> BTreeMap<ObjectAddress, Prior> {
    for (from, to) in renames.iter().filter(|(from, to)| !reach.targets(from) || !reach.targets(to))
    {
        let error = Diagnostic::error("a move is outside the targets")
            .detail(format!("{from} is to move to {to}."));
        problems.push(error.hint("target both addresses, or first apply without -target"));
    }
    let mut priors = Vec::with_capacity(state.objects.len());
    for ((address, stored), object) in state.objects.iter().zip(objects) {
        let Some(object) = problems.keep(object) else { continue };
        let instance = renames.get(&address.instance).unwrap_or(&address.instance).clone();
        if let (None, Ok((_, schema))) =
            (address.deposed, project.config.providers.serving(&instance.block.resource))
        {
            prior_world.set(
                &instance,
                exposed(object.value.clone(), &schema.block, object.identity.as_deref(), None),
            );
        }
        let mut standing = Standing::from(&**stored);
        moves::follow(renames, state, &mut standing.dependencies);
        let prior = Prior {
            recorded: Some(object.value.clone()),
            moved_from: (instance != address.instance).then(|| address.instance.clone()),
            ..Prior::entering(object, standing)
        };
        priors.push((ObjectAddress { instance, deposed: address.deposed }, prior));
    }
    priors.into_iter().collect()
}

pub(super) fn unchecked(object: &Object) -> impl Iterator<Item = Note> {
    object.findings.unchecked.iter().map(|text| Note::new(NoteKind::Unchecked, text))
}

impl Planner<'_> {
    /// Reads an object, once. `None` if the state has none there or it is gone.
    pub(super) async fn refresh(
        &self,
        address: &ObjectAddress,
    ) -> Result<Option<Prior>, Diagnostics> {
        let Some(mut prior) = self.priors.borrow().get(address).cloned() else { return Ok(None) };
        let (Some(known), None) = (prior.object.clone(), &prior.exposed) else {
            return Ok(prior.object.is_some().then_some(prior));
        };
        let config = &self.project.config;
        let (instance, site) = (&address.instance, Site::new(config, &address.instance.block));
        let schema = &config.providers.serving(&instance.block.resource)?.1.block;
        prior.standing = self.with_living_provider(prior.standing, instance);
        let mut marks = known.value.clone();
        // An unfinished update may have put in new secrets, and made it use other objects.
        let updating = self.intents.get(address).filter(|it| it.action == IntentAction::Update);
        if let Some(draft) = updating.and_then(|intent| intent.draft.as_deref()) {
            marks = decode_object(&config.providers, address, draft)?.value;
            prior.standing.dependencies.extend(&draft.dependencies);
        }
        let span = site.as_ref().map(|site| site.block.span);
        let locate =
            |error| Secrets::of([&known.value, &marks]).scrubbed(error).or_at(span).about(address);

        let is_fresh = prior.recorded.is_none();
        let is_doubted = self.options.refresh || self.intents.contains_key(address);
        // With its host went the credentials that its provider would need to find that out.
        let is_gone = |host: &String| self.gone.borrow().contains(host);
        if !is_fresh && known.target.as_ref().is_some_and(|target| is_gone(&target.host)) {
            prior.object = None;
        } else if is_doubted && !self.options.offline && !is_fresh {
            let session = self.session_for_existing(&prior.standing, span).await?;
            let live =
                self.limited(session.read(instance.type_name(), &known)).await.map_err(locate)?;
            let mark = |value: Value, source| remarked(&value, source, schema);
            prior.object = live.map(|live| Object {
                value: [&known.value]
                    .into_iter()
                    .chain(updating.and(Some(&marks)))
                    .fold(live.value, mark),
                ..live
            });
        }
        if let Some(live) = prior.object.as_ref().filter(|_| prior.standing.caveats.inherited) {
            prior.recorded = Some(baseline(&known.value, &live.value, schema));
        }
        if prior.object.is_none() && instance.mode() == Mode::Managed {
            self.gone.borrow_mut().extend(known.identity.clone());
        }
        if let Some(object) = &prior.object {
            let is_read = site.is_some_and(|site| self.project.graph.opened.contains(&site.node));
            let is_read = is_read || self.also_open == Some(instance);
            if is_read && address.deposed.is_none() && !self.options.offline {
                let session = self.session_for_existing(&prior.standing, span).await?;
                let opened =
                    self.limited(session.open(instance.mode(), instance.type_name(), object)).await;
                prior.opened = Some(opened.map_err(locate)?);
            }
            let value = exposed(
                object.value.clone(),
                schema,
                object.identity.as_deref(),
                prior.opened.as_ref(),
            );
            if address.deposed.is_none() {
                self.prior_world.set(instance, value.clone());
            }
            prior.exposed = Some(value);
        }
        self.priors.borrow_mut().insert(address.clone(), prior.clone());
        Ok(prior.object.is_some().then_some(prior))
    }

    pub(super) async fn plan_delete(
        &self,
        address: &InstanceAddress,
        prior: &Prior,
    ) -> Result<Planned, Diagnostics> {
        let Some(object) = prior.object.as_ref().filter(|_| !self.options.offline) else {
            return Ok(Value::NULL.into());
        };
        let span = self.project.config.span_of(&address.block);
        let session = self.session_for_existing(&prior.standing, span).await?;
        let planned = self.limited(session.plan_delete(address.type_name(), object)).await;
        planned.map_err(|error| Secrets::of([&object.value]).scrubbed(error).or_at(span).into())
    }

    /// If the provider's block is gone, the one that the resource's block names stands in.
    pub(super) fn with_living_provider(
        &self,
        standing: Standing,
        address: &InstanceAddress,
    ) -> Standing {
        let config = &self.project.config;
        match Site::new(config, &address.block) {
            Some(site) if config.provider_block(&standing.provider).is_none() => {
                Standing { provider: site.provider.clone(), ..standing }
            }
            _ => standing,
        }
    }

    /// An object is where the prior values say. Mostly the new ones agree, and one session serves.
    pub(super) async fn session_for_existing(
        &self,
        Standing { provider, .. }: &Standing,
        user: Option<hullform_model::Span>,
    ) -> Result<Arc<dyn Session>, Diagnostics> {
        let known = self.existing_sessions.borrow().get(provider).copied();
        let use_prior = known.unwrap_or_else(|| {
            match (
                self.prior_sessions.configuration(provider),
                self.sessions.configuration(provider),
            ) {
                (Ok(before), Ok(after)) if is_settled(&after) => {
                    is_settled(&before)
                        && (before.config != after.config || before.borrowed != after.borrowed)
                }
                _ => true,
            }
        });
        self.existing_sessions.borrow_mut().insert(provider.clone(), use_prior);
        if !use_prior {
            return self.sessions.get(provider, user).await;
        }
        // Old values beside new variables can make a configuration that never was.
        let is_ready = || self.sessions.configuration(provider).is_ok_and(|it| is_settled(&it));
        match self.prior_sessions.get(provider, user).await {
            Err(_) if is_ready() => self.sessions.get(provider, user).await,
            session => session,
        }
    }

    /// The entries that bring the state up to date before any step runs, and the drift found.
    pub(super) fn refreshed(
        &self,
        changes: &[Change],
    ) -> Result<(Vec<Entry>, Vec<Drift>), Diagnostics> {
        let (mut kept, mut rewritten, mut drift) = (Vec::new(), Vec::new(), Vec::new());
        for (address, prior) in self.priors.take() {
            // What an unfinished step has done was not done outside Hullform.
            if self.options.goal == Goal::Refresh || !self.intents.contains_key(&address) {
                drift.extend(prior.drift(&address));
            }
            let Some(object) = &prior.object else { continue };
            let standing = match Change::find(changes, &address) {
                Some(change)
                    if change.action == Action::Keep && self.options.goal == Goal::Converge =>
                {
                    change.into()
                }
                _ => prior.standing,
            };
            let (_, schema) =
                self.project.config.providers.serving(&address.instance.block.resource)?;
            let old = self.state.objects.get(&address);
            let earlier = prior.recorded.as_ref().zip(old.map(Arc::as_ref));
            let earlier = earlier.filter(|_| prior.moved_from.is_none() && !prior.is_leftover);
            let earlier = earlier.filter(|(_, stored)| !stored.caveats.inherited);
            let stored = encode_again(object, earlier, schema, standing);
            let stored = stored.map_err(|error| error.about(&address))?;
            if old != Some(&stored) {
                rewritten.push(Entry::Object(address.clone(), Some(stored)));
            }
            kept.push(address);
        }
        let dropped = self.state.objects.keys().filter(|it| kept.binary_search(it).is_err());
        let mut entries: Vec<Entry> =
            dropped.map(|address| Entry::Object(address.clone(), None)).chain(rewritten).collect();
        entries.extend(self.intent_entries(changes));
        Ok((entries, drift))
    }
}
