//! Comparing the fields that were declared with a live object, so that only edits differ.

mod abandoned;
mod aks;
mod place;
mod quantity;
mod secret;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use hullform_model::provider::Author;
use hullform_model::{Json, Path};
use serde::{Deserialize, Serialize};
use serde_json::json;

pub use self::abandoned::{Abandoned, abandoned, remove};
pub use self::aks::keep_additions;
use self::place::{Merge, Place};
pub use self::secret::{is_sealed, seal, with_string_data_encoded};
use crate::ObjectRef;
use crate::field::{insert_at, remove_at, set_at};
use crate::text::digest;

/// A declared field that is otherwise in the cluster. Not `Debug`: it may be a Secret's.
pub struct Difference {
    /// Such as `spec.containers[name=app].image`.
    pub path: String,
    pub declared_at: Path,
    live_at: Path,
    pub declared: Json,
    /// Null if the field is gone.
    pub live: Json,
    /// The field managers that hold it now.
    pub holders: Vec<Author>,
}

/// What the server and its webhooks made of our last write. None of that is drift.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline(BTreeSet<String>);

impl Baseline {
    /// `written` is the object straight after `declared` was sent.
    pub fn of(declared: &Json, written: &Json) -> Self {
        Self::accepting(&all_differences(declared, written))
    }

    pub fn accepting<'a>(differences: impl IntoIterator<Item = &'a Difference>) -> Self {
        Self(differences.into_iter().map(Difference::key).collect())
    }

    /// For an object that `manager` wrote before our time. What it still holds counts as written.
    pub fn inherited(declared: &Json, live: &Json, manager: &str) -> Self {
        let is_as_written = |found: &&Difference| {
            is_blank(&found.declared) && found.live.is_null() || found.is_held_by(manager)
        };
        Self::accepting(all_differences(declared, live).iter().filter(is_as_written))
    }
}

impl Difference {
    fn key(&self) -> String {
        digest(&json!([self.path, self.live]))[..16].to_owned()
    }

    pub fn is_held_by(&self, manager: &str) -> bool {
        self.holders.iter().any(|holder| holder.name == manager)
    }

    /// The holder that wrote last.
    pub fn author(&self) -> Option<Author> {
        self.holders.iter().max_by_key(|holder| &holder.time).cloned()
    }

    /// Whether it was declared empty, for a controller to fill.
    pub fn was_left_open(&self) -> bool {
        self.declared == "" || self.declared == json!([]) || self.path.ends_with(".caBundle")
    }
}

/// Whether a field manager is a person's, or that of a tool which had the object before us.
/// Taking a field from such a one undoes drift. Taking it from a controller starts a fight.
pub fn yields(manager: &str) -> bool {
    manager.starts_with("kubectl")
        || manager.starts_with("terraform-provider")
        || matches!(manager, "before-first-apply" | "Terraform" | "HashiCorp" | aks::MANAGER)
}

/// How `live` departs from `declared`.
///
/// The server leaves out most zero values, so one that is absent counts as removed only if the
/// `baseline` shows that it was kept. A custom resource's controller may drop them at any time.
pub fn differences(declared: &Json, live: &Json, baseline: Option<&Baseline>) -> Vec<Difference> {
    let trusts_blanks = baseline.is_none() || is_custom(declared);
    let mut found = all_differences(declared, live);
    found.retain(|found| {
        let is_omitted = trusts_blanks && found.live.is_null() && is_blank(&found.declared);
        !is_omitted && baseline.is_none_or(|baseline| !baseline.0.contains(&found.key()))
    });
    found
}

/// `declared`, with the live value wherever that really differs.
pub fn project(declared: &Json, live: &Json, baseline: Option<&Baseline>) -> Json {
    let mut seen = declared.clone();
    // From the last, since removing an item moves those after it.
    for found in differences(declared, live, baseline).into_iter().rev() {
        match found.live {
            Json::Null => remove_at(&mut seen, &found.declared_at),
            live => set_at(&mut seen, &found.declared_at, live),
        }
    }
    seen
}

/// Puts the declared values back into `live`, and leaves all else as it is.
pub fn restore(live: &mut Json, differences: Vec<Difference>) {
    let (gone, edited): (Vec<_>, Vec<_>) = differences.into_iter().partition(|d| d.live.is_null());
    edited.into_iter().for_each(|found| set_at(live, &found.live_at, found.declared));
    // The deepest first, since inserting an item moves those after it.
    let mut gone = gone;
    gone.sort_by_key(|found| std::cmp::Reverse(found.live_at.0.len()));
    gone.into_iter().for_each(|found| insert_at(live, &found.live_at, found.declared));
}

fn all_differences(declared: &Json, live: &Json) -> Vec<Difference> {
    let mut walk = Walk { found: Vec::new(), is_custom: is_custom(declared) };
    let (root, plain) = (Place::root(live), secret::string_data(declared, live));
    for (name, field) in declared.as_object().into_iter().flatten() {
        match name.as_str() {
            // These can be written, but are not read back as they were.
            "apiVersion" | "status" => {}
            "stringData" if declared["kind"] == "Secret" => {
                walk.compare(&root.alias(name, "data"), field, &plain)
            }
            _ => walk.compare(&root.field(name), field, &live[name]),
        }
    }
    // The server drops the namespace of an object that has none, and sets the time itself.
    let is_servers =
        |path: &str| matches!(path, "metadata.namespace" | "metadata.creationTimestamp");
    walk.found.retain(|found| !is_servers(&found.path));
    walk.found
}

fn is_custom(manifest: &Json) -> bool {
    ObjectRef::of(manifest).is_some_and(|object| object.is_custom())
}

fn is_blank(json: &Json) -> bool {
    match json {
        Json::Object(fields) => fields.values().all(is_blank),
        Json::Array(items) => items.is_empty(),
        scalar => scalar.is_null() || *scalar == false || *scalar == "" || *scalar == 0,
    }
}

struct Walk {
    found: Vec<Difference>,
    is_custom: bool,
}

impl Walk {
    fn compare(&mut self, place: &Place<'_>, declared: &Json, live: &Json) {
        match (declared, live) {
            (Json::Null, _) => {}
            _ if declared == live => {}
            (Json::Object(_), Json::Object(_)) if place.path.ends_with(".namespaceSelector") => {
                self.selector(place, declared, live)
            }
            (Json::Object(_), Json::Null) if !place.is_shared_map() => {
                self.report(place, declared, live)
            }
            (Json::Object(fields), Json::Object(_) | Json::Null) => {
                for (name, field) in fields.iter().filter(|(name, field)| **field != live[name]) {
                    self.compare(&place.field(name), field, &live[name]);
                }
            }
            (Json::Array(items), Json::Null) if items.is_empty() => {}
            (Json::Array(declared), Json::Array(live)) => self.list(place, declared, live),
            _ if self.means_the_same(place, declared, live) => {}
            _ => self.report(place, declared, live),
        }
    }

    /// Items that others add to a keyed list or a set are theirs. Any other list is one value.
    fn list(&mut self, place: &Place<'_>, declared: &[Json], live: &[Json]) {
        let merge = place.merge();
        if merge == Merge::Atomic && declared.len() != live.len() {
            return self.report(place, &declared.into(), &live.into());
        }
        for (index, (item, at)) in declared.iter().zip(merge.pair(declared, live)).enumerate() {
            let place = place.item(&merge, (index, item), at.map(|at| (at, &live[at])));
            match at {
                Some(at) => self.compare(&place, item, &live[at]),
                None => self.report(&place, item, &Json::Null),
            }
        }
    }

    /// A selector is one value, except for what AKS adds to a webhook's.
    fn selector(&mut self, place: &Place<'_>, declared: &Json, live: &Json) {
        let (before, own) = (self.found.len(), aks::without_additions(place, declared, live));
        for (name, field) in declared.as_object().into_iter().flatten() {
            self.compare(&place.field(name), field, &own[name]);
        }
        if self.found.len() > before {
            self.found.truncate(before);
            self.report(place, declared, &own);
        }
    }

    fn means_the_same(&self, place: &Place<'_>, declared: &Json, live: &Json) -> bool {
        match (declared, live) {
            (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
            _ if is_sealed(declared) => *declared == seal(live),
            _ if place.is_text => false,
            _ => {
                (place.holds_quantities && quantity::same_quantity(declared, live))
                    || (self.is_custom && quantity::same_duration(declared, live))
            }
        }
    }

    fn report(&mut self, place: &Place<'_>, declared: &Json, live: &Json) {
        self.found.push(Difference {
            path: place.path.clone(),
            declared_at: place.declared_at.clone(),
            live_at: place.live_at.clone(),
            declared: declared.clone(),
            live: live.clone(),
            holders: place.holders(),
        });
    }
}
