use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Instant;

use serde_json::{Value, json};

use super::address::Address;
use super::aks::runtime::Running;
use super::identities::Principal;
use super::login::Session;
use super::mishaps::Mishaps;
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
    /// By namespace: the features that were registered when the provider last was.
    pub(super) features_in_effect: HashMap<String, HashSet<String>>,
    /// By resource. It is kept apart, since handlers replace documents whole.
    pub(super) system_data: HashMap<String, Value>,
    pub(super) mishaps: Mishaps,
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

    /// Patches the chosen documents at or below `scope`.
    pub(super) fn patch_within(&mut self, scope: &str, chosen: fn(&Value) -> bool, patch: &Value) {
        let found = self.within(scope).filter(|document| chosen(document));
        for id in found.map(|document| document["id"].text().to_owned()).collect::<Vec<_>>() {
            self.patch(&id, patch.clone());
        }
    }

    pub(super) fn set_provisioning_state(&mut self, id: &str, state: &str) {
        self.patch(id, json!({"properties": {"provisioningState": state}}));
    }

    /// Removes a resource and all below it, role assignments included.
    pub(super) fn remove(&mut self, id: &str) {
        for id in self.entries(id).map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.resources.remove(&id);
            self.system_data.remove(&id);
        }
    }

    /// The documents at or below `scope`, ordered by ID.
    pub(super) fn within<'a>(&'a self, scope: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
        self.entries(scope).map(|(_, resource)| &resource.document)
    }

    /// Those of one kind.
    pub(super) fn list<'a>(&'a self, kind: &str, scope: &str) -> Vec<&'a Value> {
        let found = self.entries(scope).filter(|(_, resource)| resource.kind == kind);
        found.map(|(_, resource)| &resource.document).collect()
    }

    /// Those that Resource Manager itself tracks: they have a location, and are no groups.
    pub(super) fn tracked<'a>(&'a self, scope: &str) -> Vec<&'a Value> {
        let found = self.entries(scope).filter(|(_, resource)| {
            resource.kind != super::kind::GROUP && resource.document["location"].is_string()
        });
        found.map(|(_, resource)| &resource.document).collect()
    }

    fn entries<'a>(
        &'a self,
        scope: &str,
    ) -> impl Iterator<Item = (&'a String, &'a Resource)> + use<'a> {
        let scope = scope.to_lowercase();
        // '0' is the character after '/'.
        let below = self.resources.range(format!("{scope}/")..format!("{scope}0"));
        self.resources.get_key_value(&scope).into_iter().chain(below)
    }
}
