//! The managed identities that this run has made or read.
//!
//! Entra ID is slow to learn of a new one, and Azure then refuses it a role in the same words as
//! it refuses a mistyped ID. Knowing which it is decides how long to keep trying.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use hullform_model::Json;

#[derive(Default)]
pub(crate) struct Principals(Mutex<BTreeSet<String>>);

impl Principals {
    /// Takes note of those that a resource's document describes.
    pub(crate) fn note(&self, document: &Json) {
        self.known().extend(document["identity"]["principalId"].as_str().map(str::to_lowercase));
        self.note_within(&document["properties"]);
    }

    fn note_within(&self, part: &Json) {
        // A role assignment has a `principalId` too, but only an identity has a `clientId` by it.
        if part["clientId"].is_string() {
            let ids = ["principalId", "objectId"].into_iter().filter_map(|key| part[key].as_str());
            self.known().extend(ids.map(str::to_lowercase));
        }
        for inner in part.as_object().into_iter().flat_map(|entries| entries.values()) {
            self.note_within(inner);
        }
    }

    pub(crate) fn contains(&self, id: &str) -> bool {
        self.known().contains(&id.to_lowercase())
    }

    fn known(&self) -> MutexGuard<'_, BTreeSet<String>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
