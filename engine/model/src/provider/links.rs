//! How providers order their changes without knowing of each other.
//!
//! The engine puts a change after every change that provides a capability which it needs, and
//! deletes in the reverse order. It does not know what a capability means, and a need that nothing
//! in the plan provides is no error.

use std::collections::HashMap;

use crate::{InstanceAddress, Value};

#[derive(Clone, Debug, Default)]
pub struct Links {
    pub provides: Vec<Capability>,
    /// Those of `provides` whose users are deleted along with this object, as a namespace's are.
    pub holds: Vec<Capability>,
    pub needs: Vec<Need>,
    /// Like `needs`, for this plan alone: the order is neither shown nor stored.
    pub awaits: Vec<Capability>,
    /// Other names for this object, such as an identity's client and principal IDs.
    /// As a [`Subject`], each of them means the object.
    pub aliases: Vec<String>,
    /// No two steps that name one lock run at once. They are taken from the plan made at apply,
    /// so one whose name is still unknown can be left out.
    pub locks: Vec<String>,
}

/// Such as the CRD `kaito.sh/Workspace` within one cluster, or a role for one identity.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Capability {
    pub kind: &'static str,
    pub subject: Subject,
    pub within: Option<Subject>,
}

#[derive(Clone, Debug)]
pub struct Need {
    pub capability: Capability,
    /// Says what the *other* object does, as in "after helm_release.kaito: installs its CRD".
    pub reason: String,
}

/// A name that can be matched before it is known.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Subject {
    /// Compared exactly, so providers lower the case of names that ignore it.
    Named(String),
    /// Whatever this instance turns out to be called.
    Instance(InstanceAddress),
}

/// A fact for reviews: a workload whose token has this `subject` can sign in as `identity`.
pub struct Federation {
    pub identity: Subject,
    pub subject: String,
}

/// A fact for reviews: the deletion takes away a role or a federated credential.
pub struct Revocation(pub Capability);

/// Which instance each of a plan's [`Links::aliases`] means.
pub struct Aliases(HashMap<String, InstanceAddress>);

impl Aliases {
    pub fn new<'a>(links: impl IntoIterator<Item = (&'a InstanceAddress, &'a Links)>) -> Self {
        let named = links.into_iter().flat_map(|(address, links)| {
            links.aliases.iter().map(move |alias| (alias.clone(), address.clone()))
        });
        Self(named.collect())
    }

    /// The same for all the names of one object.
    pub fn resolve(&self, subject: &Subject) -> Subject {
        match subject {
            Subject::Named(name) if let Some(address) = self.0.get(name) => {
                Subject::Instance(address.clone())
            }
            other => other.clone(),
        }
    }
}

impl Capability {
    /// A workload can sign in as the identity that is the subject.
    pub const FEDERATED_CREDENTIAL: &str = "federated credential";
    /// The identity that is the subject holds a role.
    pub const ROLE: &str = "role";
    /// The `group/Kind` that is the subject is served, within a cluster.
    pub const CRD: &str = "CRD";
    /// The cluster that is the subject runs Karpenter, be it a release or the cloud's own.
    pub const KARPENTER: &str = "Karpenter";
    /// The cluster that is the subject has a NodePool from which pending pods get nodes.
    pub const NODE_SUPPLY: &str = "node supply";
}

impl Subject {
    /// A known string, in lower case, or the instance that an unknown one will come from.
    pub fn of(value: &Value) -> Option<Self> {
        match value.as_str() {
            Some(name) => Some(Self::Named(name.to_lowercase())),
            None => Some(Self::Instance(value.as_unknown()?.origin()?.address.clone())),
        }
    }
}
