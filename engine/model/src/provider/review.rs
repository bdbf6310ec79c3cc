//! Checks over the whole plan, for what no provider can tell from one object.

use std::any::Any;
use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;

use super::{Links, Note, Part};
use crate::forecast::Forecast;
use crate::plan::Action;
use crate::{Diagnostics, InstanceAddress, Json};

/// Runs once in a plan, when every object is planned and none is linked yet. It does not run again
/// at apply: what a step must know of its outcome goes in [`Proposal::private`].
#[async_trait]
pub trait Review: Send + Sync {
    fn stage(&self) -> Stage {
        Stage::Check
    }

    async fn review(&self, docket: &mut Docket);
}

/// Reviews run in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// Adds facts about what the changes write.
    Describe,
    /// Adds facts that follow from those.
    Infer,
    Check,
}

pub struct Docket {
    /// Every object that the plan considered, unchanged ones too, sorted by address.
    pub proposals: Vec<Proposal>,
    /// `-target` may have left objects out, so what is missing here proves nothing.
    pub is_partial: bool,
    /// The run may use no network.
    pub is_offline: bool,
    /// Goes into the plan.
    pub forecast: Option<Forecast>,
}

/// A planned change. A review may edit everything from `links` on.
pub struct Proposal {
    pub address: InstanceAddress,
    pub action: Action,
    pub create_before_destroy: bool,
    /// The rules whose findings about it are dropped.
    pub waived: Vec<&'static str>,
    /// The [`Object::identity`](super::Object::identity) of what exists now.
    pub prior_identity: Option<String>,
    /// For a replacement, those of the old object's deletion as well as the new one's.
    pub facts: Facts,
    pub links: Links,
    pub private: Json,
    pub parts: Vec<Part>,
    pub notes: Vec<Note>,
    /// Why the change is needed. Setting it turns an unchanged object into an update, which must
    /// then keep all of the object's values.
    pub reason: Option<String>,
    /// What the change destroys that the plan does not list. Setting it asks for consent.
    pub loss: Option<String>,
    /// Each is shown at the argument that its path names.
    pub problems: Diagnostics,
}

/// What a provider tells reviews of an object, as values of any type. They are never stored.
#[derive(Clone, Default)]
pub struct Facts(Vec<Arc<dyn Any + Send + Sync>>);

impl Facts {
    pub fn add(&mut self, fact: impl Any + Send + Sync) {
        self.0.push(Arc::new(fact));
    }

    pub fn append(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    pub fn all<T: Any>(&self) -> impl Iterator<Item = &T> {
        self.0.iter().filter_map(|fact| fact.downcast_ref())
    }

    pub fn get<T: Any>(&self) -> Option<&T> {
        self.all().next()
    }
}

impl fmt::Debug for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} facts", self.0.len())
    }
}
