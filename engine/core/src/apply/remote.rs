//! One remote write: its locks, its intent, and what it says while it runs.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use async_trait::async_trait;
use hullform_model::provider::{
    Applied, ApplyRequest, Leftover, Operation, Session, StepContext, Target,
};
use hullform_model::store::{Entry, Intent, IntentAction, StoredObject};
use hullform_model::{Diagnostic, Json, ObjectAddress};

use super::recorder::Recorder;
use super::{Event, Run};
use crate::leftover::Begun;
use crate::secrets::Secrets;
use crate::slots::{Slot, Slots};

pub(super) struct Request<'a> {
    pub(super) step: usize,
    pub(super) address: &'a ObjectAddress,
    pub(super) operation: Operation<'a>,
    pub(super) phase: Option<&'a str>,
    pub(super) identity: Option<String>,
    /// What a create or an update means to write.
    pub(super) draft: Option<Arc<StoredObject>>,
    /// Sorted, so that two steps never wait for each other's.
    pub(super) locks: BTreeSet<String>,
    pub(super) secrets: Secrets,
}

impl Run<'_> {
    /// `None` if the run was stopped before the write began. After an answer that has an object
    /// or deletes one, the caller clears the intent together with recording that.
    pub(super) async fn send(
        &self,
        session: &dyn Session,
        request: Request<'_>,
    ) -> Result<Option<Applied>, Diagnostic> {
        let mut held = Vec::new();
        for name in request.locks.iter().cloned() {
            let lock = self.locks.borrow_mut().entry(name).or_insert_with(|| Slots::new(1)).clone();
            held.push(lock.take(self.urgencies[request.step]).await);
        }
        let mut slot = Some(self.slot(request.step).await);
        if self.is_stopped() {
            return Ok(None);
        }

        let intent = self.intent(&request);
        let Request { step, address, operation, phase, draft, secrets, .. } = request;
        // Days may have passed since the plan looked.
        let mut adopted = None;
        if let Some(begun) = Begun::of(&self.project.config.providers, address, Some(&intent))? {
            match begun.look(session, &address.instance, false).await? {
                Leftover::Foreign(refusal) => return Ok(Some(Applied::Failed(refusal))),
                Leftover::Ours(_) => adopted = Some(begun.draft),
                Leftover::Nothing => {}
            }
        }
        self.record(vec![Entry::Intent(address.clone(), Some(intent.clone()))]).await?;

        self.begin(step);
        let context = Context {
            step,
            address,
            intent: &intent,
            draft,
            stored: self.state.borrow().objects.get(address).cloned(),
            target: OnceLock::new(),
            slot: slot.take_if(|_| !self.options.counts_waiting).into(),
            has_checkpoint: AtomicBool::new(intent.checkpoint.is_some()),
            secrets: &secrets,
            recorder: &self.recorder,
            observer: self.options.observer,
        };
        let (resume, begun) = (intent.checkpoint.as_ref(), adopted.as_ref());
        let request = ApplyRequest { address: &address.instance, operation, phase, resume, begun };
        Ok(Some(match session.apply(request, &context).await {
            Applied::Failed(failure) => {
                if !context.has_checkpoint.load(Ordering::Relaxed) {
                    self.record(vec![Entry::Intent(address.clone(), None)]).await?;
                }
                Applied::Failed(secrets.scrubbed(failure))
            }
            Applied::Partial(object, failure) => {
                Applied::Partial(object, secrets.scrubbed(failure))
            }
            answer => answer,
        }))
    }

    /// It keeps the checkpoint of an earlier run, which proves something about one write to one
    /// object and about no other.
    fn intent(
        &self,
        Request { address, operation, phase, identity, draft, .. }: &Request<'_>,
    ) -> Intent {
        let (action, draft) = match operation {
            Operation::Create { .. } => (IntentAction::Create, None),
            Operation::Update { .. } => (IntentAction::Update, draft.clone()),
            Operation::Delete { .. } => (IntentAction::Delete, None),
        };
        let (phase, state) = (phase.map(str::to_owned), self.state.borrow());
        let earlier = state.intents.get(address).filter(|earlier| {
            (earlier.action, &earlier.phase, &earlier.identity) == (action, &phase, identity)
        });
        Intent {
            action,
            phase,
            identity: identity.clone(),
            checkpoint: earlier.and_then(|earlier| earlier.checkpoint.clone()),
            draft: draft.or_else(|| earlier?.draft.clone()),
        }
    }
}

struct Context<'a> {
    step: usize,
    address: &'a ObjectAddress,
    intent: &'a Intent,
    draft: Option<Arc<StoredObject>>,
    stored: Option<Arc<StoredObject>>,
    target: OnceLock<Target>,
    /// Given up when the step stands by.
    slot: Mutex<Option<Slot>>,
    has_checkpoint: AtomicBool,
    secrets: &'a Secrets,
    recorder: &'a Recorder<'a>,
    observer: &'a (dyn Fn(Event<'_>) + Sync),
}

#[async_trait]
impl StepContext for Context<'_> {
    fn progress(&self, status: &str) {
        let mut status = status.to_owned();
        self.secrets.scrub(&mut status);
        (self.observer)(Event::Progress { step: self.step, status: &status });
    }

    fn stand_by(&self) {
        *self.slot.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }

    fn aim_at(&self, target: &Target) {
        self.target.get_or_init(|| target.clone());
    }

    async fn checkpoint(&self, note: Json) -> Result<(), Diagnostic> {
        let checkpoint = Some(note).filter(|note| !note.is_null());
        self.has_checkpoint.store(checkpoint.is_some(), Ordering::Relaxed);
        let mut draft = self.draft.clone();
        if let Some((draft, target)) = draft.as_mut().zip(self.target.get()) {
            Arc::make_mut(draft).target = Some(target.clone());
        }
        let intent = Intent { checkpoint, draft, ..self.intent.clone() };
        self.recorder.append(vec![Entry::Intent(self.address.clone(), Some(intent))]).await
    }

    async fn remember(&self, private: Json) -> Result<(), Diagnostic> {
        let Some(stored) = &self.stored else { return Ok(()) };
        let amended = Arc::new(StoredObject { private, ..StoredObject::clone(stored) });
        self.recorder.append(vec![Entry::Object(self.address.clone(), Some(amended))]).await
    }
}
