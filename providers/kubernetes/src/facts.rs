//! What a planned change tells the reviews, which check one object against another.
//!
//! Whatever writes objects, be it a manifest or a release, attaches these to its plans.

use std::sync::Arc;

use hullform_model::provider::Subject;
use hullform_model::{Diagnostic, Json, Path, Value};

use crate::object::{group_of, is_custom_group};
pub use crate::review::loss::guard;
use crate::{Cluster, ObjectRef, ResourceType};

/// The cluster that a change is in.
#[derive(Clone)]
pub struct Venue {
    /// From [`Connector::subject`](crate::Connector::subject).
    pub subject: Subject,
    /// From [`Connector::for_plan`](crate::Connector::for_plan).
    pub cluster: Option<Arc<Cluster>>,
}

/// The change leaves a CRD in a cluster. Of a kind that none names, the live CRD stays.
pub struct PlannedCrd {
    pub cluster: Subject,
    /// Such as `kaito.sh/Workspace`.
    pub group_kind: String,
    pub content: CrdContent,
}

pub enum CrdContent {
    /// The whole CustomResourceDefinition, as it will be written or as it was last.
    Known { manifest: Arc<Json>, is_written: bool },
    /// It will be written, and only apply can tell as what.
    Unknown,
}

/// An object of a custom kind that will exist, whether or not the change writes it.
pub struct PlannedObject {
    pub venue: Venue,
    /// Any part may be unknown or sensitive.
    pub manifest: Value,
    pub is_written: bool,
    /// Whether it exists now and is not made anew.
    pub is_kept: bool,
    pub source: Source,
    /// What a dry run said against it, with no secret in it. The review shows this only if the
    /// CRD does not change in the plan, and if it finds nothing more exact to say.
    pub refusal: Option<String>,
}

/// An object that a platform may care about, before and after the change. A replacement states one
/// for each half.
pub struct Resident {
    pub venue: Venue,
    /// Any part of either may be unknown or sensitive.
    pub before: Option<Value>,
    pub after: Option<Value>,
    pub source: Source,
}

impl Resident {
    /// Whether `manifest` is, or may be, of a kind that gets this fact.
    pub fn covers(manifest: &Value) -> bool {
        let group = manifest.get("apiVersion").as_str().map(group_of);
        manifest.get("kind").is_unknown()
            || group.is_some_and(is_custom_group)
            || matches!(
                manifest.get("kind").as_str(),
                Some("Deployment" | "DaemonSet" | "ConfigMap")
            )
    }
}

/// Where an object is written down.
#[derive(Clone)]
pub enum Source {
    /// In the arguments of a resource of this type, which the field manager `manager` applies.
    Arguments { ty: Arc<dyn ResourceType>, manager: String },
    /// In a file of the chart that `argument` names.
    Template {
        argument: Path,
        file: String,
        /// The user accepts that the server drops the fields which it does not know.
        may_be_pruned: bool,
    },
}

impl Source {
    /// The argument that sets a field of the object.
    pub fn argument(&self, field: &Path) -> Option<Path> {
        match self {
            Self::Arguments { ty, .. } => ty.argument(field),
            Self::Template { argument, .. } => Some(argument.clone()),
        }
    }
}

/// The [`ObjectRef::identity`] of each object inside a resource, such as a release, as it is now.
pub struct Contents(pub Vec<String>);

/// The change creates an object, and one of that name exists. Not for an interrupted create.
pub struct NameInUse {
    /// Its [`ObjectRef::identity`], or a release's identity.
    pub identity: String,
    /// What apply will fail with, unless the plan deletes that object first.
    pub refusal: Diagnostic,
}

/// The change deletes a CRD or a namespace, and so the custom resources that it holds.
/// The step must call [`guard`] first.
pub struct Removal {
    pub cluster: Arc<Cluster>,
    pub holder: ObjectRef,
}

/// The change deletes something from `cluster`.
pub struct Evicted {
    pub cluster: Arc<Cluster>,
    /// The namespace that a release made for itself.
    pub namespace: Option<String>,
}

/// A ServiceAccount that will exist, whether or not the change writes it. They come from
/// [`Footprint::planned_accounts`](crate::Footprint::planned_accounts).
pub struct PlannedAccount {
    /// `namespace/name`.
    pub name: String,
    /// The identity that its client ID annotation names.
    pub identity: Option<Subject>,
}
