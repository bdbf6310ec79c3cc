//! State, and the journal that changes it.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;

use crate::provider::Target;
use crate::value::Stored;
use crate::{
    BlockAddress, Diagnostic, InstanceAddress, Json, ObjectAddress, Path, ProviderAddress,
};

/// The right to write, which whoever holds the lock on a store lends to the engine.
#[async_trait]
pub trait Journal: Send + Sync {
    /// Records all of `entries` or none, and returns once they would survive a power cut.
    async fn append(&self, entries: Vec<Entry>) -> Result<(), Diagnostic>;

    /// Ends if the lock is lost, as a lease can be. Another writer may then be at work.
    async fn lost(&self) -> Diagnostic {
        std::future::pending().await
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    pub version: StateVersion,
    pub objects: BTreeMap<ObjectAddress, Arc<StoredObject>>,
    pub outputs: BTreeMap<String, StoredOutput>,
    /// Steps that began and whose outcome was never recorded.
    pub intents: BTreeMap<ObjectAddress, Intent>,
}

/// Which state, and how many appends it has had. A plan applies only to the one it was made on.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct StateVersion {
    /// Chosen at the first write, and empty before it.
    pub lineage: String,
    pub serial: u64,
}

/// Everything needed to read and delete an object after its block has left the configuration.
#[derive(Clone, Debug, PartialEq)]
pub struct StoredObject {
    pub provider: ProviderAddress,
    pub schema_version: u32,
    /// For the schema's type.
    pub attributes: Stored,
    pub sensitive: Vec<Path>,
    pub private: Json,
    pub identity: Option<String>,
    pub target: Option<Target>,
    pub dependencies: Dependencies,
    pub create_before_destroy: bool,
    pub caveats: Caveats,
}

/// What the next plan must see to, that the object itself does not show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Caveats {
    /// The commands that follow its creation have yet to run to their end.
    pub unprovisioned: bool,
    /// One of them failed, so the object is to be replaced.
    pub tainted: bool,
    /// It comes from Terraform's state, and is still spelt as it was there.
    pub inherited: bool,
}

/// What an object must be deleted before.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dependencies {
    /// The managed blocks that its configuration, or its provider's, refers to directly. See
    /// [`BlockAddress::covers`].
    pub written: Vec<BlockAddress>,
    pub inferred: Vec<InferredEdge>,
}

impl Dependencies {
    pub fn is_written(&self, block: &BlockAddress) -> bool {
        self.written.iter().any(|written| written.covers(block))
    }

    pub fn extend(&mut self, more: &Self) {
        fn unite<T: Clone + Ord>(items: &mut Vec<T>, more: &[T]) {
            items.extend_from_slice(more);
            items.sort();
            items.dedup();
        }
        unite(&mut self.written, &more.written);
        unite(&mut self.inferred, &more.inferred);
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct InferredEdge {
    pub after: InstanceAddress,
    pub reason: String,
    /// Deleting the other object deletes this one.
    pub holds: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct StoredOutput {
    /// For the type `any`. `None` if it is transient.
    pub value: Option<Stored>,
    pub sensitive: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Intent {
    pub action: IntentAction,
    pub phase: Option<String>,
    pub identity: Option<String>,
    /// The provider's last checkpoint.
    pub checkpoint: Option<Json>,
    /// The object that the step means to write, with null for what only the server can tell. A
    /// create has one from its first checkpoint, since until then it has written nothing.
    pub draft: Option<Arc<StoredObject>>,
}

impl Intent {
    /// With no checkpoint, the provider had yet to write anything.
    pub fn may_have_created(&self) -> bool {
        self.action == IntentAction::Create && self.checkpoint.is_some()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntentAction {
    Create,
    Update,
    Delete,
}

/// One change to the state. Each sets or clears a record outright, so replaying it is harmless.
#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Object(ObjectAddress, Option<Arc<StoredObject>>),
    Intent(ObjectAddress, Option<Intent>),
    Output(String, Option<StoredOutput>),
}

impl State {
    pub fn record(&mut self, entry: Entry) {
        fn set<K: Ord, V>(records: &mut BTreeMap<K, V>, key: K, value: Option<V>) {
            match value {
                Some(value) => records.insert(key, value),
                None => records.remove(&key),
            };
        }
        match entry {
            Entry::Object(address, object) => set(&mut self.objects, address, object),
            Entry::Intent(address, intent) => set(&mut self.intents, address, intent),
            Entry::Output(name, output) => set(&mut self.outputs, name, output),
        }
    }

    /// Whether it has no record, whatever its version.
    pub fn is_empty(&self) -> bool {
        self.entries().next().is_none()
    }

    /// The addresses that have an object, or may have one from an unfinished create.
    pub fn occupied(&self) -> impl Iterator<Item = &ObjectAddress> {
        let begun = self.intents.iter().filter(|(_, intent)| intent.may_have_created());
        self.objects.keys().chain(begun.map(|(address, _)| address))
    }

    /// What the provider last noted of an unfinished step at `address`.
    pub fn checkpoint(&self, address: &ObjectAddress) -> Option<&Json> {
        self.intents.get(address)?.checkpoint.as_ref()
    }

    /// The entries that build this state from an empty one.
    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        let objects = self.objects.iter().map(|(k, v)| Entry::Object(k.clone(), Some(v.clone())));
        let intents = self.intents.iter().map(|(k, v)| Entry::Intent(k.clone(), Some(v.clone())));
        let outputs = self.outputs.iter().map(|(k, v)| Entry::Output(k.clone(), Some(v.clone())));
        objects.chain(intents).chain(outputs)
    }
}
