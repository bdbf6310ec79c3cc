//! Steps that an earlier apply began and did not finish.
//!
//! An update or a delete has an object in the state, and the refresh shows how it ended. A create
//! has only its intent. If the configuration still asks for that object, the create runs again and
//! its provider carries on. If not, what it made enters the state as deposed, and is deleted.

use std::collections::BTreeMap;
use std::sync::Arc;

use futures::future::join_all;
use hullform_model::plan::{Action, Change, Goal};
use hullform_model::provider::{Leftover, Note, NoteKind, Planned, Session};
use hullform_model::store::{Entry, Intent, IntentAction, State};
use hullform_model::{Diagnostic, Diagnostics, InstanceAddress, ObjectAddress, Value};

use super::Planner;
use super::moves::{Renames, follow};
use super::refresh::Prior;
use crate::leftover::Begun;
use crate::objects::Standing;
use crate::site::{Earlier, Site};

/// The state's intents, at the addresses that they are moving to.
pub(crate) fn relocated(state: &State, renames: &Renames) -> BTreeMap<ObjectAddress, Intent> {
    let moved = |(address, intent): (&ObjectAddress, &Intent)| {
        let instance = renames.get(&address.instance).unwrap_or(&address.instance).clone();
        let mut intent = intent.clone();
        if let Some(draft) = intent.draft.as_mut().filter(|_| !renames.is_empty()) {
            follow(renames, state, &mut Arc::make_mut(draft).dependencies);
        }
        (ObjectAddress { instance, deposed: address.deposed }, intent)
    };
    state.intents.iter().map(moved).collect()
}

/// The entries that leave the state with just these intents.
pub(crate) fn rewritten(state: &State, intents: &BTreeMap<ObjectAddress, Intent>) -> Vec<Entry> {
    let cleared = state.intents.keys().filter(|address| !intents.contains_key(address));
    let changed = intents.iter().filter(|(address, it)| state.intents.get(address) != Some(it));
    (cleared.map(|address| Entry::Intent(address.clone(), None)))
        .chain(changed.map(|(address, it)| Entry::Intent(address.clone(), Some(it.clone()))))
        .collect()
}

impl Planner<'_> {
    /// Whether an unfinished update may not have taken its whole effect, whatever a read shows.
    pub(super) fn is_updating(&self, address: &InstanceAddress) -> bool {
        let intent = self.intents.get(&address.current());
        intent.is_some_and(|intent| intent.action == IntentAction::Update)
    }

    /// Decides whether the create that is `planned` goes on with an unfinished one. True if that
    /// one's object has entered the state instead, so that the instance must be planned again.
    pub(super) async fn consider_resuming(
        &self,
        site: &Site<'_>,
        session: &dyn Session,
        address: &InstanceAddress,
        config: &Value,
        planned: &mut Planned,
    ) -> Result<bool, Diagnostics> {
        let Some(begun) = self.begun(&address.current())? else { return Ok(false) };
        let has_its_name = planned.identity == begun.draft.identity;
        let resumes = match self.look_at(address, &begun, false).await? {
            Leftover::Foreign(refusal) if has_its_name => return Err(refusal.into()),
            Leftover::Foreign(_) | Leftover::Nothing => has_its_name,
            Leftover::Ours(object) => {
                let is_as_begun = planned.value.unknowns_as_null() == begun.draft.value;
                let update = site.plan(session, address, Some(&object), config, Earlier::default());
                let is_vacant = !self.priors.borrow().contains_key(&address.current());
                let resumes = (has_its_name && is_as_begun)
                    || match self.limited(update).await {
                        Ok(update) if !update.replace.is_empty() => false,
                        Ok(update) if update.phases.is_empty() => true,
                        // A create has no phases, and an update has.
                        Ok(_) if is_vacant => {
                            let prior = Prior::entering(*object, self.standing_of(address, &begun));
                            self.priors.borrow_mut().insert(address.current(), prior);
                            self.settled.borrow_mut().insert(address.current());
                            return Ok(true);
                        }
                        Ok(_) => false,
                        // The create could be planned, so this error is none of its business.
                        Err(_) => has_its_name,
                    };
                let text = "an unfinished apply has made it already; this adopts it and carries on";
                planned.notes.extend(resumes.then(|| Note::new(NoteKind::Info, text)));
                resumes
            }
        };
        self.resumed.borrow_mut().extend(resumes.then(|| address.current()));
        Ok(false)
    }

    pub(super) fn begun(&self, address: &ObjectAddress) -> Result<Option<Begun<'_>>, Diagnostic> {
        let is_open = !self.options.offline && !self.settled.borrow().contains(address);
        let intent = self.intents.get(address).filter(|_| is_open);
        Begun::of(&self.project.config.providers, address, intent)
    }

    pub(super) async fn look_at(
        &self,
        address: &InstanceAddress,
        begun: &Begun<'_>,
        is_last_look: bool,
    ) -> Result<Leftover, Diagnostics> {
        if begun.draft.target.as_ref().is_some_and(|it| self.gone.borrow().contains(&it.host)) {
            return Ok(Leftover::Nothing);
        }
        let span = self.project.config.span_of(&address.block);
        let session = self.session_for_existing(&self.standing_of(address, begun), span).await?;
        let found = self.limited(begun.look(&*session, address, is_last_look)).await;
        found.map_err(|error| error.or_at(span).about(address).into())
    }

    fn standing_of(&self, address: &InstanceAddress, begun: &Begun<'_>) -> Standing {
        let standing = Standing { create_before_destroy: false, ..begun.standing.clone() };
        self.with_living_provider(standing, address)
    }

    /// Settles every unfinished create within reach that no change resumes.
    pub(super) async fn collect_leftovers(&self) {
        let is_abandoned = |address: &&ObjectAddress| {
            self.options.goal != Goal::Refresh
                && !self.resumed.borrow().contains(address)
                && self.is_included(&address.instance)
        };
        let abandoned: Vec<_> = self.intents.keys().filter(is_abandoned).collect();
        let outcomes = join_all(abandoned.into_iter().map(|it| self.collect_leftover(it))).await;
        outcomes.into_iter().filter_map(Result::err).for_each(|problems| self.report(problems));
    }

    async fn collect_leftover(&self, address: &ObjectAddress) -> Result<(), Diagnostics> {
        let Some(begun) = self.begun(address)? else { return Ok(()) };
        let instance = &address.instance;
        // An import may have brought it in.
        let is_managed = |identity: &Option<String>| {
            let priors = self.priors.borrow();
            let mut objects = priors.values().filter_map(|prior| prior.object.as_ref());
            identity.is_some() && objects.any(|object| object.identity == *identity)
        };
        let is_forgotten = self.removal_of(instance).is_some_and(|removal| !removal.destroy);
        let found = match is_forgotten || is_managed(&begun.draft.identity) {
            true => Leftover::Nothing,
            false => self.look_at(instance, &begun, true).await?,
        };
        match found {
            Leftover::Ours(object) if !is_managed(&object.identity) => {
                let prior = Prior::entering(*object, self.standing_of(instance, &begun));
                let aside = address.aside(|aside| self.priors.borrow().contains_key(aside));
                self.priors.borrow_mut().insert(aside, Prior { is_leftover: true, ..prior });
            }
            Leftover::Foreign(refusal) => {
                let warning = Diagnostic::warning("an object that may not be ours is left alone");
                self.report(warning.detail(refusal.detail.clone()).about(address));
            }
            Leftover::Ours(_) | Leftover::Nothing => {}
        }
        self.settled.borrow_mut().insert(address.clone());
        Ok(())
    }

    /// The entries that move intents, and clear those that no step of `changes` is to finish.
    pub(super) fn intent_entries(&self, changes: &[Change]) -> Vec<Entry> {
        let is_settled = |address: &ObjectAddress, intent: &Intent| {
            let is_refreshed = !self.options.offline && self.reach.targets(&address.instance);
            match Change::find(changes, address).map(|change| change.action) {
                _ if self.settled.borrow().contains(address) => true,
                _ if intent.may_have_created() || !is_refreshed => false,
                None | Some(Action::Forget) => true,
                // No read proves that an update is over, and its checkpoint may be needed to mend it.
                Some(Action::Keep) => intent.action != IntentAction::Update,
                Some(_) => false,
            }
        };
        let mut lasting = self.intents.clone();
        lasting.retain(|address, intent| !is_settled(address, intent));
        rewritten(self.state, &lasting)
    }

    /// Says what was in flight.
    pub(super) fn report_unfinished(&self) {
        for (address, intent) in &self.intents {
            let doing = match intent.action {
                IntentAction::Create => "creating",
                IntentAction::Update => "updating",
                IntentAction::Delete => "deleting",
            };
            let warning = Diagnostic::warning("a step is unfinished")
                .detail(format!("An apply is {doing} it, or was cut short."));
            let is_untraceable = intent.may_have_created() && intent.draft.is_none();
            let is_doomed =
                self.options.goal == Goal::Destroy && self.is_included(&address.instance);
            self.report(match is_untraceable && is_doomed {
                true => untraceable().about(address),
                false => warning.about(address),
            });
        }
    }
}

/// For an intent that has no draft, as in the first form of the state.
fn untraceable() -> Diagnostic {
    Diagnostic::error("a destroy would leave this object behind")
        .detail("An apply began to create it and did not finish, so it may exist.")
        .hint("apply first, which adopts it; or, if it does not exist, `hullform state rm` it")
}
