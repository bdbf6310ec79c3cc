//! The contract between the engine and a provider. It mirrors Terraform's plugin protocol.
//!
//! A provider sees values, never HCL or the store. Values arrive with their marks, but a provider
//! need not keep them: the engine marks again what the configuration or the schema calls
//! sensitive, and scrubs those secrets from messages. It must mark what it *derives* from one.

mod change;
mod clusters;
mod links;
pub mod machines;
mod recovery;
mod registry;
mod review;

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;

pub use change::{
    Applied, ApplyRequest, Author, FieldChange, Note, NoteKind, Operation, Part, PartAction, Phase,
    PlanRequest, Planned, Replacement, StepContext,
};
pub use clusters::{ManagedClusters, NodePool};
pub use links::{Aliases, Capability, Federation, Links, Need, Revocation, Subject};
pub use recovery::{Leftover, RecoverRequest};
pub use registry::Providers;
pub use review::{Docket, Facts, Proposal, Review, Stage};

use crate::schema::ProviderSchema;
use crate::{Diagnostic, Diagnostics, Json, Mode, Path, Value};

/// What a provider can do with no configuration. None of it does I/O.
pub trait Provider: Send + Sync {
    /// The label of its `provider` block.
    fn name(&self) -> &'static str;

    fn schema(&self) -> &ProviderSchema;

    /// The other providers whose default configuration this one builds on, given the names of
    /// the arguments and blocks written in its own. They arrive in [`Configuration::borrowed`].
    fn borrows(&self, _written: &[&str]) -> Vec<&'static str> {
        Vec::new()
    }

    /// Checks what the schema cannot. Any part of `config` may be unknown.
    fn validate(&self, _mode: Mode, _type_name: &str, _config: &Value) -> Diagnostics {
        Diagnostics::new()
    }

    /// Reshapes attributes that were stored under an older schema version.
    fn upgrade(
        &self,
        type_name: &str,
        version: u32,
        _attributes: Json,
    ) -> Result<Json, Diagnostic> {
        Err(Diagnostic::error("unknown schema version")
            .detail(format!("`{type_name}` has no upgrade from version {version}.")))
    }

    /// The major version of Terraform's provider that its arguments follow, where it is only one.
    fn follows(&self) -> Option<u64> {
        None
    }

    /// What to write in place of a type that no provider has, if it is of this one's family.
    fn way_out(&self, _mode: Mode, _type_name: &str) -> Option<String> {
        None
    }

    /// Amends an object from Terraform's state, which has been read with this provider's schema.
    fn inherit(&self, _type_name: &str, value: Value) -> Result<Value, Diagnostic> {
        Ok(value)
    }

    /// Every name that it gives to [`Diagnostic::rule`], and so that a user may waive.
    fn rules(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Its checks over a whole plan, in the order that they are to run.
    fn reviews(&self) -> Vec<Arc<dyn Review>> {
        Vec::new()
    }

    /// Whether a data source follows from its arguments and from files, and so needs no session.
    fn derives(&self, _type_name: &str) -> bool {
        false
    }

    /// The value of such a data source. Parts of `config` may be unknown, and then of the result.
    fn derive(
        &self,
        type_name: &str,
        _config: &Value,
        _functions: &dyn Functions,
    ) -> Result<Value, Diagnostic> {
        Err(Diagnostic::error("unknown data source").detail(format!("`{type_name}` is none.")))
    }

    /// Must accept unknown values and connect to nothing: a session connects on first use.
    fn configure(&self, configuration: Configuration) -> Result<Arc<dyn Session>, Diagnostic>;
}

/// The language's functions. A file that is read through them is saved with the plan.
pub trait Functions {
    fn call(&self, name: &str, arguments: Vec<Value>) -> Result<Value, Diagnostic>;
}

#[derive(Clone, Debug)]
pub struct Configuration {
    /// The `provider` block, which is empty if none is written.
    pub config: Value,
    pub borrowed: BTreeMap<String, Value>,
    /// The run has no credentials and may use no network. Only planning is asked of the session.
    pub offline: bool,
}

/// A configured provider.
///
/// One run may make several for one `provider` block. Objects are read and deleted through a
/// session configured from the *prior* values, and created through one configured from the new
/// values, so connections must be cached in the session and not in the provider.
#[async_trait]
pub trait Session: Send + Sync {
    /// Fails if a credential or program that the session will need is missing or wrong. Called
    /// before any write of a run that is not offline. What is still unknown is not checked.
    async fn ready(&self) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// Like [`Self::ready`], for what one planned object demands, such as a program's version.
    /// Called at apply before the first write of the run.
    async fn ready_for(&self, _type_name: &str, _value: &Value) -> Result<(), Diagnostic> {
        Ok(())
    }

    /// The object as it is now. `None` means that it is *certainly* gone; what cannot be reached
    /// is an error. Where the server merely respells a value, the stored spelling is kept.
    async fn read(&self, type_name: &str, object: &Object) -> Result<Option<Object>, Diagnostic>;

    /// The machines on the host of `object` whose owner, whoever made that, no longer exists.
    async fn abandoned(&self, _object: &Object) -> Result<Vec<Abandoned>, Diagnostic> {
        Ok(Vec::new())
    }

    /// Says what an object will be. It is asked for unchanged objects too, for their links.
    ///
    /// It must work with no connection, labelling what it could not check. At apply it is asked
    /// again with known values, and must then keep every value that it gave as known.
    async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostics>;

    /// What deleting `object` involves, for a delete and for the first half of a replacement.
    /// Only `parts`, `notes` and `facts` count. It is not asked in an offline plan.
    async fn plan_delete(&self, _type_name: &str, _object: &Object) -> Result<Planned, Diagnostic> {
        Ok(Value::NULL.into())
    }

    /// The locks that deleting `object` takes.
    fn delete_locks(&self, _type_name: &str, _object: &Object) -> Vec<String> {
        Vec::new()
    }

    /// Makes one step happen, and waits until the result is usable or the object is gone.
    async fn apply(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Applied;

    /// Looks for what a create left that made a checkpoint and never finished. It only reads.
    async fn recover(&self, _request: RecoverRequest<'_>) -> Result<Leftover, Diagnostic> {
        Ok(Leftover::Nothing)
    }

    /// Reads an existing object by the ID that a user gave.
    async fn import(&self, type_name: &str, _id: &str) -> Result<Object, Diagnostic> {
        Err(Diagnostic::error("import is not supported")
            .detail(format!("`{type_name}` cannot be imported.")))
    }

    /// Respells an imported object as the configuration that is to manage it spells it, as far as
    /// both mean the same. Any part of `proposed` may be unknown.
    fn fit_import(&self, _type_name: &str, imported: Object, _proposed: &Value) -> Object {
        imported
    }

    /// What a configuration would say of an object that [`Self::import`] has just given.
    fn transcribe(&self, _type_name: &str, imported: &Object) -> Transcript {
        Transcript { value: imported.value.clone(), remarks: Vec::new() }
    }

    /// Reads a data source. `config` is wholly known.
    async fn read_data(&self, type_name: &str, _config: &Value) -> Result<Object, Diagnostic> {
        Err(Diagnostic::error("unknown data source").detail(format!("`{type_name}` is none.")))
    }

    /// Fetches the transient attributes of an object, as an object that has only those.
    async fn open(
        &self,
        _mode: Mode,
        _type_name: &str,
        _object: &Object,
    ) -> Result<Value, Diagnostic> {
        Ok(Value::object::<String>([]))
    }
}

/// A remote object, as its provider describes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Object {
    /// Wholly known, and of the schema's type. Transient attributes are null.
    pub value: Value,
    /// The provider's own notes. They are stored as they are and never shown.
    pub private: Json,
    /// The same for any two addresses that mean one remote object, whatever their types.
    pub identity: Option<String>,
    pub target: Option<Target>,
    /// From [`Session::read`], for the plan that follows it. They are never stored.
    pub findings: Findings,
}

/// The source of a generated block.
#[derive(Clone, Debug)]
pub struct Transcript {
    /// What is computed, a default or sensitive is not written.
    pub value: Value,
    /// Sentences for a comment above it.
    pub remarks: Vec<String>,
}

/// What a read saw that the object's value does not show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Findings {
    /// What somebody else did inside the object. `before` is as we wrote it, and `after` is live.
    pub drift: Vec<Part>,
    /// What could not be looked at, each completing "not checked: …". It does not fail a drift
    /// check, so a read that cannot see what the object manages must be an error instead.
    pub unchecked: Vec<String>,
    /// The places in the value that change by themselves, such as an autoscaled count.
    pub not_drift: Vec<Path>,
    /// Who has written to which places in the value. The empty path stands for all of it.
    pub authors: Vec<(Path, Author)>,
}

/// Something that a deleted object has left behind, and that may still be billed.
#[derive(Clone, Debug, PartialEq)]
pub struct Abandoned {
    /// The [`Object::identity`] that the deleted object had.
    pub owner: String,
    pub part: Part,
}

impl From<Value> for Object {
    fn from(value: Value) -> Self {
        Self {
            value,
            private: Json::Null,
            identity: None,
            target: None,
            findings: Findings::default(),
        }
    }
}

/// Which incarnation of which host holds an object. It never contains a credential.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    pub host: String,
    /// Tells a host from an earlier one of the same name.
    pub incarnation: String,
}
