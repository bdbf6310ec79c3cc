//! Format 3 of the state: the lines of a log. Formats 1 and 2 have the same records and groups,
//! but no caveats, and no dependency that stands for all instances of a module.

use std::sync::Arc;

use hullform_model::store::{self, Entry};
use hullform_model::value::Stored;
use hullform_model::{
    BlockAddress, InstanceAddress, Json, ObjectAddress, Path, ProviderAddress, provider,
};
use serde::{Deserialize, Serialize};

use super::{mirror_enum, mirror_struct};
use crate::cipher::Recipe;

pub(crate) const FORMAT: u32 = 3;

/// The first line, which is never encrypted.
#[derive(Serialize, Deserialize)]
pub(crate) struct Head {
    pub(crate) format: u32,
    pub(crate) lineage: String,
    pub(crate) serial: u64,
    /// How many lines the snapshot has.
    pub(crate) records: usize,
    pub(crate) encryption: Option<Recipe>,
}

/// What the head of every format has.
#[derive(Deserialize)]
pub(crate) struct Numbered {
    pub(crate) format: u32,
}

/// A line of the journal: what one write made durable.
#[derive(Serialize, Deserialize)]
pub(crate) struct Group {
    pub(crate) serial: u64,
    pub(crate) records: Vec<Record>,
}

/// A name and what it now holds. With null, it holds nothing.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Record {
    Object(ObjectAddress, Option<Box<Object>>),
    Intent(ObjectAddress, Option<Intent>),
    Output(String, Option<Output>),
}

impl From<Entry> for Record {
    fn from(entry: Entry) -> Self {
        match entry {
            Entry::Object(address, object) => Self::Object(
                address,
                object.map(|object| Box::new(Arc::unwrap_or_clone(object).into())),
            ),
            Entry::Intent(address, intent) => Self::Intent(address, intent.map(Into::into)),
            Entry::Output(name, output) => Self::Output(name, output.map(Into::into)),
        }
    }
}

impl From<Record> for Entry {
    fn from(record: Record) -> Self {
        match record {
            Record::Object(address, object) => {
                Self::Object(address, object.map(|object| Arc::new((*object).into())))
            }
            Record::Intent(address, intent) => Self::Intent(address, intent.map(Into::into)),
            Record::Output(name, output) => Self::Output(name, output.map(Into::into)),
        }
    }
}

mirror_struct!(pub(crate) Object = store::StoredObject {
    provider: same ProviderAddress,
    schema_version: same u32,
    attributes: same Stored,
    sensitive: same Vec<Path>,
    private: same Json,
    identity: same Option<String>,
    target: optional Option<Target>,
    dependencies: one Dependencies,
    create_before_destroy: same bool,
    #[serde(default, skip_serializing_if = "Caveats::is_empty")]
    caveats: one Caveats,
});

mirror_struct!(Caveats = store::Caveats {
    unprovisioned: same bool,
    tainted: same bool,
    inherited: same bool,
});

impl Default for Caveats {
    fn default() -> Self {
        store::Caveats::default().into()
    }
}

impl Caveats {
    fn is_empty(&self) -> bool {
        !(self.unprovisioned || self.tainted || self.inherited)
    }
}

mirror_struct!(Target = provider::Target { host: same String, incarnation: same String });

mirror_struct!(pub(super) Dependencies = store::Dependencies {
    written: same Vec<BlockAddress>,
    inferred: each Vec<InferredEdge>,
});

mirror_struct!(InferredEdge = store::InferredEdge {
    after: same InstanceAddress,
    reason: same String,
    holds: same bool,
});

mirror_struct!(pub(crate) Output = store::StoredOutput { value: same Option<Stored>, sensitive: same bool });

mirror_struct!(pub(crate) Intent = store::Intent {
    action: one IntentAction,
    phase: same Option<String>,
    identity: same Option<String>,
    checkpoint: same Option<Json>,
    draft: optional Option<Draft>,
});

#[derive(Serialize, Deserialize)]
struct Draft(Box<Object>);

impl From<Arc<store::StoredObject>> for Draft {
    fn from(object: Arc<store::StoredObject>) -> Self {
        Self(Box::new(Arc::unwrap_or_clone(object).into()))
    }
}

impl From<Draft> for Arc<store::StoredObject> {
    fn from(draft: Draft) -> Self {
        Arc::new((*draft.0).into())
    }
}

mirror_enum!(IntentAction = store::IntentAction { Create, Update, Delete });
