//! A plan: what was reviewed, as plain data. Apply follows its steps and makes no choices.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::forecast::Forecast;
use crate::host::Places;
use crate::provider::{Note, Part, Replacement};
use crate::store::{Dependencies, Entry, StateVersion};
use crate::{InstanceAddress, Json, ObjectAddress, ProviderAddress, Value};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plan {
    pub goal: Goal,
    /// Made with no credentials and no refresh, so it cannot be applied.
    pub offline: bool,
    /// Made for a part of the configuration.
    pub targeted: bool,
    /// What the caller calls the systems that it was made against, if there is more than one set.
    pub environment: Option<String>,
    /// The state that it was made on.
    pub state: StateVersion,
    /// In RFC 3339.
    pub time: String,
    pub variables: BTreeMap<String, Value>,
    pub files: FileSnapshot,
    /// What apply records before its first step: moves, imports, and what the refresh found.
    pub refreshed: Vec<Entry>,
    /// How objects differ from what the state said of them.
    pub drift: Vec<Drift>,
    /// Every object that was considered, unchanged ones too, sorted by address.
    pub changes: Vec<Change>,
    pub outputs: Vec<OutputChange>,
    pub steps: Vec<Step>,
    /// Only a plan that changes something, and has machines in it, has one.
    pub forecast: Option<Forecast>,
    /// If asked for, a digest of what its values do not show: where each change is made, which
    /// commands it runs, and how what is unknown will be worked out.
    pub basis: Option<String>,
    /// Of its changes, as the caller worked it out before saving it.
    pub digest: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    /// Make the objects match the configuration.
    #[default]
    Converge,
    Destroy,
    /// Make the state match the objects.
    Refresh,
}

/// All that a run read from the disk, by path from the root module's folder.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FileSnapshot {
    pub contents: BTreeMap<String, Arc<[u8]>>,
    pub existence: BTreeMap<String, bool>,
    pub listings: BTreeMap<String, Vec<String>>,
    /// Where it ran, so that `path.cwd` and `abspath` say the same wherever the plan is applied.
    pub places: Option<Places>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    pub address: ObjectAddress,
    pub provider: ProviderAddress,
    pub before: Value,
    /// `None` if the object is gone.
    pub after: Option<Value>,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub address: ObjectAddress,
    pub provider: ProviderAddress,
    pub action: Action,
    /// Null if there is no object yet.
    pub before: Value,
    /// Null if there will be none.
    pub after: Value,
    pub moved_from: Option<InstanceAddress>,
    pub import_id: Option<String>,
    pub replace: Vec<Replacement>,
    /// Why the action is needed, where the values do not show it.
    pub reason: Option<String>,
    /// What it destroys besides the object, which needs the user's consent.
    pub loss: Option<String>,
    pub private: Json,
    /// The names of its phases, if it is split.
    pub phases: Vec<String>,
    pub parts: Vec<Part>,
    pub notes: Vec<Note>,
    pub dependencies: Dependencies,
    pub create_before_destroy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Keep,
    Create,
    Update,
    /// In the order that [`Change::create_before_destroy`] says.
    Replace,
    Delete,
    /// Leaves the state, but is not deleted.
    Forget,
    /// A data source that must wait for apply.
    Read,
}

#[derive(Clone, Debug, PartialEq)]
pub struct OutputChange {
    pub name: String,
    /// `Keep`, `Create`, `Update` or `Delete`.
    pub action: Action,
    pub before: Value,
    /// Unknown if the value is transient.
    pub after: Value,
    pub sensitive: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    /// With none, the step only joins others, which keeps the number of edges linear.
    pub work: Option<Work>,
    /// Positions in [`Plan::steps`], all before this one's.
    pub after: Vec<usize>,
}

/// What identifies a step: an address, by way of its change, an operation and a phase.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Work {
    /// A position in [`Plan::changes`].
    pub change: usize,
    pub task: Task,
    pub phase: Option<StepPhase>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StepPhase {
    pub name: String,
    pub is_first: bool,
    pub is_last: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Create,
    Update,
    Delete,
    Forget,
    Read,
    /// Checks the conditions of an unchanged object.
    Verify,
}

impl Change {
    /// A change that says nothing yet about values or order.
    pub fn new(address: ObjectAddress, provider: ProviderAddress, action: Action) -> Self {
        Self {
            address,
            provider,
            action,
            before: Value::NULL,
            after: Value::NULL,
            moved_from: None,
            import_id: None,
            replace: Vec::new(),
            reason: None,
            loss: None,
            private: Json::Null,
            phases: Vec::new(),
            parts: Vec::new(),
            notes: Vec::new(),
            dependencies: Dependencies::default(),
            create_before_destroy: false,
        }
    }

    /// The change of one object, among `changes` that are sorted as [`Plan::changes`] is.
    pub fn find<'a>(changes: &'a [Self], address: &ObjectAddress) -> Option<&'a Self> {
        changes.binary_search_by(|change| change.address.cmp(address)).ok().map(|at| &changes[at])
    }

    /// Stands for what it is made from besides its arguments, such as a chart.
    pub fn fingerprint(&self) -> &Json {
        &self.private["digest"]
    }

    /// Whether a reviewer needs to see it.
    pub fn is_visible(&self) -> bool {
        self.action != Action::Keep || self.moved_from.is_some() || self.import_id.is_some()
    }
}

impl Plan {
    pub fn has_changes(&self) -> bool {
        self.changes.iter().any(Change::is_visible)
            || self.outputs.iter().any(|output| output.action != Action::Keep)
            || (self.goal == Goal::Refresh && !self.drift.is_empty())
    }
}
