//! One place in an object, and what `managedFields` says of it.
//!
//! With no schema at hand, `managedFields` tells both who holds a field and how a list is merged.

use hullform_model::provider::Author;
use hullform_model::{Json, Path};
use serde_json::Map;

use super::merge::Merge;
use super::quantity::holds_quantities;
use crate::field::{items, path_to_field};

/// Maps of users' own text, in which `1000` and `1k` differ and keys have several authors.
const TEXT_MAPS: [&str; 7] =
    ["labels", "annotations", "data", "stringData", "binaryData", "matchLabels", "nodeSelector"];

pub(super) struct Place<'a> {
    pub(super) path: String,
    pub(super) declared_at: Path,
    pub(super) live_at: Path,
    pub(super) is_text: bool,
    pub(super) holds_quantities: bool,
    /// The entries of `managedFields` that reach here, each with its fields from here on.
    owned: Vec<(&'a Json, &'a Json)>,
}

impl<'a> Place<'a> {
    pub(super) fn root(live: &'a Json) -> Self {
        let entries = items(&live["metadata"]["managedFields"]).iter();
        Self {
            path: String::new(),
            declared_at: Path::default(),
            live_at: Path::default(),
            is_text: false,
            holds_quantities: false,
            owned: entries.map(|entry| (entry, &entry["fieldsV1"])).collect(),
        }
    }

    pub(super) fn field(&self, name: &str) -> Self {
        self.alias(name, name)
    }

    /// A field that is written as `name` and kept as `stored`.
    pub(super) fn alias(&self, name: &str, stored: &str) -> Self {
        let member = format!("f:{stored}");
        Self {
            path: path_to_field(&self.path, name),
            declared_at: self.declared_at.clone().key(name),
            live_at: self.live_at.clone().key(stored),
            is_text: self.is_text || TEXT_MAPS.contains(&name),
            holds_quantities: self.holds_quantities || holds_quantities(name),
            owned: self.owners_of(|candidate| candidate == member),
        }
    }

    /// Each item is given with its position. One that is not live belongs where it is declared.
    pub(super) fn item(
        &self,
        merge: &Merge,
        (index, declared): (usize, &Json),
        live: Option<(usize, &Json)>,
    ) -> Self {
        let is_it = |member: &str| {
            let Some((_, item)) = live else { return false };
            match (key_in(member), member.strip_prefix("v:")) {
                (Some(key), _) => key.iter().all(|(name, value)| item[name] == *value),
                (_, value) => {
                    value.is_some_and(|value| value.parse().is_ok_and(|v: Json| v == *item))
                }
            }
        };
        Self {
            path: format!("{}[{}]", self.path, merge.label(index, declared)),
            declared_at: self.declared_at.clone().index(index),
            live_at: self.live_at.clone().index(live.map_or(index, |(at, _)| at)),
            owned: self.owners_of(is_it),
            ..*self
        }
    }

    /// Whoever holds a value that has no parts of its own holds all that is inside it.
    fn owners_of(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<(&'a Json, &'a Json)> {
        if self.members().next().is_none() && !self.path.is_empty() {
            return self.owned.clone();
        }
        let inside = |&(entry, fields): &(&'a Json, &'a Json)| {
            let (_, fields) = fields.as_object()?.iter().find(|(member, _)| is_wanted(member))?;
            Some((entry, fields))
        };
        self.owned.iter().filter_map(inside).collect()
    }

    fn members(&self) -> impl Iterator<Item = &String> {
        self.owned.iter().filter_map(|(_, fields)| fields.as_object()).flat_map(Map::keys)
    }

    pub(super) fn holders(&self) -> Vec<Author> {
        let author = |(entry, _): &(&Json, &Json)| {
            let time = entry["time"].as_str().map(str::to_owned);
            Some(Author { name: entry["manager"].as_str()?.to_owned(), time })
        };
        self.owned.iter().filter_map(author).collect()
    }

    /// Whether the map here means nothing by being there, and others may have keys in it.
    pub(super) fn is_shared_map(&self) -> bool {
        self.is_text || self.declared_at.0.len() <= 1 || self.path.ends_with(".metadata")
    }

    /// Whether the map here is held as one value, or is inside one. An empty map whose keys would
    /// each have a holder looks the same, so those that everybody adds to are ruled out.
    pub(super) fn is_one_value(&self) -> bool {
        let is_open = self.declared_at.0.len() <= 1 || self.path.starts_with("metadata.");
        !is_open && !self.owned.is_empty() && self.members().next().is_none()
    }

    pub(super) fn merge(&self) -> Merge {
        match self.members().find_map(|member| key_in(member)) {
            Some(key) => Merge::Keyed(key.into_iter().map(|(name, _)| name).collect()),
            None if self.members().any(|member| member.starts_with("v:")) => Merge::Set,
            None => Merge::Atomic,
        }
    }
}

fn key_in(member: &str) -> Option<Map<String, Json>> {
    serde_json::from_str(member.strip_prefix("k:")?).ok()
}
