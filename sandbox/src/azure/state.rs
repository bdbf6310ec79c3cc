use std::collections::{BTreeMap, HashMap};
use std::time::Instant;

use serde_json::{Value, json};

use super::address::{Address, is_within};
use super::aks::clusters::Running;
use super::identities::Principal;
use super::login::Session;
use super::operations::Operation;
use crate::json::{Json, merge};

/// Everything that the emulated Azure knows. Maps by resource ID use it in lower case.
#[derive(Default)]
pub(crate) struct State {
    resources: BTreeMap<String, Resource>,
    pub(super) operations: HashMap<String, Operation>,
    /// By access token.
    pub(super) sessions: HashMap<String, Session>,
    /// Managed identities that have existed, by principal ID.
    pub(super) principals: HashMap<String, Principal>,
    /// By identity: when the write to its federated credentials will be over.
    pub(super) credential_writes: HashMap<String, Instant>,
    /// By cluster.
    pub(super) running: HashMap<String, Running>,
}

struct Resource {
    kind: String,
    document: Value,
}

impl State {
    pub(crate) fn get(&self, id: &str) -> Option<&Value> {
        self.resources.get(&id.to_lowercase()).map(|resource| &resource.document)
    }

    /// Stores a document under its own `id`.
    pub(super) fn put(&mut self, document: Value) {
        let id = document["id"].text().to_lowercase();
        let kind = Address::parse(&id).kind;
        self.resources.insert(id, Resource { kind, document });
    }

    pub(super) fn patch(&mut self, id: &str, patch: Value) {
        if let Some(resource) = self.resources.get_mut(&id.to_lowercase()) {
            merge(&mut resource.document, patch);
        }
    }

    pub(super) fn set_provisioning_state(&mut self, id: &str, state: &str) {
        self.patch(id, json!({"properties": {"provisioningState": state}}));
    }

    /// Removes a resource and all below it, role assignments included.
    pub(super) fn remove(&mut self, id: &str) {
        self.resources.retain(|key, _| !is_within(key, id));
    }

    /// The resources of one kind at or below `scope`, ordered by ID.
    pub(super) fn list<'a>(&'a self, kind: &str, scope: &str) -> Vec<&'a Value> {
        let found =
            self.resources.iter().filter(|(id, it)| it.kind == kind && is_within(id, scope));
        found.map(|(_, resource)| &resource.document).collect()
    }

    /// The resources at or below `scope` that are neither groups, children nor extensions.
    pub(super) fn top_level<'a>(&'a self, scope: &str) -> Vec<&'a Value> {
        let found = self.resources.iter().filter(|(id, it)| {
            it.kind != super::kind::GROUP
                && it.document["location"].is_string()
                && is_within(id, scope)
        });
        found.map(|(_, resource)| &resource.document).collect()
    }
}
