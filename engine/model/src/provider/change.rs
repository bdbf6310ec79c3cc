//! Planning and applying the change of one object.

use async_trait::async_trait;

use super::{Facts, Links, Object, Target};
use crate::{Diagnostic, InstanceAddress, Json, Path, Value};

#[derive(Clone, Copy, Debug)]
pub struct PlanRequest<'a> {
    pub address: &'a InstanceAddress,
    /// The refreshed object. `None` for a create, and for the second half of a replacement.
    pub prior: Option<&'a Object>,
    /// Exactly what the user wrote: an unwritten argument is null.
    pub config: &'a Value,
    /// `config` with defaults, and with computed values from `prior` or else unknown.
    pub proposed: &'a Value,
    /// What `ignore_changes` names. There, `config` has the values of `prior`, marks and all.
    pub ignored: &'a [Path],
    /// At apply, the [`Planned::private`] of the plan that was reviewed.
    pub reviewed: Option<&'a Json>,
    /// The last checkpoint of an earlier run that began a step here and never finished it.
    pub resume: Option<&'a Json>,
}

/// What an object will be. There is no change if `value` equals the prior one and nothing is
/// listed in `replace` or `repair`.
#[derive(Clone, Debug)]
pub struct Planned {
    /// Of the schema's type. What only apply can tell is unknown.
    pub value: Value,
    /// Why the object cannot be updated in place.
    pub replace: Vec<Replacement>,
    /// The old object cannot go until its users have moved to the new one, which has another name.
    pub creates_first: bool,
    /// Why the object needs an update that `value` does not show, such as a failed release.
    pub repair: Option<String>,
    /// What replacing the object destroys beyond the object itself, as in "everything in the
    /// cluster". Such a replacement needs the user's explicit consent.
    pub loss: Option<String>,
    /// Saved with the plan and handed to apply, such as a chart's version. Never a credential.
    /// Its key `digest`, if it has one, is the change's fingerprint.
    pub private: Json,
    /// The object's [`Object::identity`], if that is known already.
    pub identity: Option<String>,
    pub links: Links,
    /// Empty for a change that is made in one step.
    pub phases: Vec<Phase>,
    /// Things inside the object that the change touches, such as a release's CRDs.
    pub parts: Vec<Part>,
    pub notes: Vec<Note>,
    pub facts: Facts,
}

impl From<Value> for Planned {
    fn from(value: Value) -> Self {
        Self {
            value,
            replace: Vec::new(),
            creates_first: false,
            repair: None,
            loss: None,
            private: Json::Null,
            identity: None,
            links: Links::default(),
            phases: Vec::new(),
            parts: Vec::new(),
            notes: Vec::new(),
            facts: Facts::default(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Replacement {
    /// The argument whose change forces it, if one does.
    pub path: Option<Path>,
    /// Completes "replaced because …".
    pub reason: String,
}

impl Replacement {
    /// An argument changed that is fixed at creation.
    pub fn immutable(path: Path) -> Self {
        Self { reason: format!("{path} cannot be changed in place"), path: Some(path) }
    }
}

/// One of the steps that a change is split into. They run in order, and others may run between.
#[derive(Clone, Debug)]
pub struct Phase {
    pub name: String,
    /// In addition to the change's own, whose needs precede the first phase and whose
    /// provisions follow the last.
    pub links: Links,
    /// The top-level attributes that are final after this phase. The rest are after the last.
    pub yields: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub action: PartAction,
    /// Such as `CustomResourceDefinition workspaces.kaito.sh`.
    pub name: String,
    /// A few words that stand for what `fields` leaves out, such as "and 31 more fields".
    pub summary: Option<String>,
    pub fields: Vec<FieldChange>,
}

impl Part {
    pub fn new(action: PartAction, name: impl Into<String>) -> Self {
        Self { action, name: name.into(), summary: None, fields: Vec::new() }
    }

    #[must_use]
    pub fn summarised(self, summary: impl Into<String>) -> Self {
        Self { summary: Some(summary.into()), ..self }
    }
}

/// Null stands for absent. The provider marks what is secret, and may leave values unknown.
#[derive(Clone, Debug, PartialEq)]
pub struct FieldChange {
    /// Such as `spec.template.spec.containers[name=manager].image`.
    pub path: String,
    pub before: Value,
    pub after: Value,
    /// For drift, who made the change and when, where the system knows.
    pub author: Option<Author>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Author {
    pub name: String,
    /// In RFC 3339.
    pub time: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PartAction {
    Create,
    Update,
    Delete,
}

/// A sentence for the reviewer, shown with the change.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoteKind {
    Info,
    /// Something that could not be checked or rendered.
    Unchecked,
    Warning,
    /// Running nodes are replaced or removed.
    Disruption,
}

impl Note {
    pub fn new(kind: NoteKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into() }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct ApplyRequest<'a> {
    pub address: &'a InstanceAddress,
    pub operation: Operation<'a>,
    /// One of [`Planned::phases`]. After the first, the operation is an update of its result.
    pub phase: Option<&'a str>,
    /// The last checkpoint of an earlier run that began this step and never finished it.
    pub resume: Option<&'a Json>,
    /// What that run meant to create, if the object is there and provably ours.
    pub begun: Option<&'a Object>,
}

/// `config` is wholly known. `planned` comes from planning again with it.
#[derive(Clone, Copy, Debug)]
pub enum Operation<'a> {
    Create {
        config: &'a Value,
        planned: &'a Planned,
    },
    Update {
        prior: &'a Object,
        config: &'a Value,
        planned: &'a Planned,
    },
    /// `reviewed` is the change's private data, as the reviews left it.
    Delete {
        prior: &'a Object,
        reviewed: &'a Json,
    },
}

/// How a step ended.
#[derive(Clone, Debug)]
pub enum Applied {
    /// The object was created or updated.
    Written(Object),
    Deleted,
    /// The step failed, and the object as it now stands is this: say, created but never ready.
    /// It is stored, and the provider's next plan decides how to mend it.
    Partial(Object, Diagnostic),
    /// The step failed. The state keeps what it had, and the step's checkpoint.
    Failed(Diagnostic),
}

/// What a running step can tell the engine.
#[async_trait]
pub trait StepContext: Send + Sync {
    /// Says what the step is waiting for, in a few words. Repeating the text is harmless.
    fn progress(&self, status: &str);

    /// Says that from here on the step mostly waits for a server, so another may start.
    fn stand_by(&self) {}

    /// Says which host the step writes to. Later checkpoints record it.
    fn aim_at(&self, _target: &Target) {}

    /// Makes `note` durable. A create must do so before it writes anything that could be left
    /// behind. Should the step never finish, the next run gets it as
    /// [`ApplyRequest::resume`]. Null withdraws it, saying that the step has
    /// made nothing. After an error the step must not write.
    async fn checkpoint(&self, note: Json) -> Result<(), Diagnostic>;

    /// Durably replaces the [`Object::private`] of the object that is being updated, for what must
    /// be known even if the next run does something else with it.
    async fn remember(&self, private: Json) -> Result<(), Diagnostic>;
}
