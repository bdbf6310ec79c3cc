//! Comparing the fields that were declared with a live object, so that only edits differ.

mod abandoned;
mod addition;
mod aks;
mod merge;
mod place;
mod quantity;
mod secret;
mod servers;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use hullform_model::provider::Author;
use hullform_model::{Json, Path};
use serde::{Deserialize, Serialize};
use serde_json::{Map, json};

pub(crate) use self::abandoned::displaced;
pub use self::abandoned::{Abandoned, abandoned, remove};
pub use self::aks::keep_additions;
use self::merge::Merge;
use self::place::Place;
pub use self::quantity::whole_quantity;
pub use self::secret::{is_sealed, seal, with_string_data_encoded};
use self::servers::servers_fields;
pub(crate) use self::servers::without_servers_fields;
use crate::ObjectRef;
use crate::field::{insert_at, remove_at, set_at};
use crate::text::digest;

/// The manager that a HorizontalPodAutoscaler writes as.
const AUTOSCALER: &str = "kube-controller-manager";

/// A declared field that is otherwise in the cluster. Not `Debug`: it may be a Secret's.
pub struct Difference {
    /// Such as `spec.containers[name=app].image`.
    pub path: String,
    pub declared_at: Path,
    live_at: Path,
    /// Null if the field was added, inside a value that the server treats as one.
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

    /// For an object that was written before our time. What its writer still holds counts as written.
    pub fn inherited(declared: &Json, live: &Json, is_writer: fn(&str) -> bool) -> Self {
        let is_as_written = |found: &&Difference| {
            is_blank(&found.declared) && found.live.is_null()
                || found.holders.iter().any(|holder| is_writer(&holder.name))
        };
        Self::accepting(all_differences(declared, live).iter().filter(is_as_written))
    }
}

impl Difference {
    fn key(&self) -> String {
        digest(&json!([self.path, self.live]))[..16].to_owned()
    }

    fn is_addition(&self) -> bool {
        self.declared.is_null()
    }

    pub fn is_held_by(&self, manager: &str) -> bool {
        self.holders.iter().any(|holder| holder.name == manager)
    }

    /// The holder that wrote last.
    pub fn author(&self) -> Option<Author> {
        self.holders.iter().max_by_key(|holder| &holder.time).cloned()
    }

    pub fn is_by_hand(&self) -> bool {
        self.holders.iter().any(|holder| yields(&holder.name))
    }

    /// Whether a controller has only done its job, in an object that `manager` writes.
    pub fn is_a_controllers_business(&self, manager: &str) -> bool {
        let is_autoscaled = self.path == "spec.replicas" && self.is_held_by(AUTOSCALER);
        let is_filled = self.was_left_open() && !self.holders.is_empty();
        (is_autoscaled || is_filled) && !self.is_by_hand() && !self.is_held_by(manager)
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
        let is_default =
            found.is_addition() && !addition::is_edit(found, declared, baseline.is_some());
        let is_accepted = baseline.is_some_and(|baseline| baseline.0.contains(&found.key()));
        !(is_omitted || is_default || is_accepted)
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
    for found in edited {
        match found.declared {
            Json::Null => remove_at(live, &found.live_at),
            declared => set_at(live, &found.live_at, declared),
        }
    }
    // The deepest first, since inserting an item moves those after it.
    let mut gone = gone;
    gone.sort_by_key(|found| std::cmp::Reverse(found.live_at.0.len()));
    gone.into_iter().for_each(|found| insert_at(live, &found.live_at, found.declared));
    let ruled_out = displaced(live, live);
    remove(live, Vec::from_iter(ruled_out));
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
    // The server drops the namespace of an object that has none.
    let servers = servers_fields(declared);
    walk.found.retain(|found| {
        let is_servers = servers.iter().any(|field| found.declared_at.0.starts_with(&field.0));
        !is_servers && found.path != "metadata.namespace"
    });
    walk.found
}

fn is_custom(manifest: &Json) -> bool {
    ObjectRef::of(manifest).is_some_and(|object| object.is_custom())
}

pub(crate) fn is_blank(json: &Json) -> bool {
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
            (Json::Object(fields), Json::Object(_))
                if place.path.ends_with(".namespaceSelector") =>
            {
                self.selector(place, fields, live)
            }
            (Json::Object(_), Json::Null) if !place.is_shared_map() => {
                self.report(place, declared, live)
            }
            (Json::Object(fields), Json::Object(_) | Json::Null) => self.map(place, fields, live),
            (Json::Array(items), Json::Null) if items.is_empty() => {}
            (Json::Array(declared), Json::Array(live)) => self.list(place, declared, live),
            _ if self.means_the_same(place, declared, live) => {}
            _ => self.report(place, declared, live),
        }
    }

    /// Keys that others add to a map are theirs, unless it is one value.
    fn map(&mut self, place: &Place<'_>, declared: &Map<String, Json>, live: &Json) {
        for (name, field) in declared.iter().filter(|(name, field)| **field != live[name]) {
            self.compare(&place.field(name), field, &live[name]);
        }
        let fields = live.as_object().filter(|_| place.is_one_value()).into_iter().flatten();
        for (name, added) in
            fields.filter(|(name, it)| !declared.contains_key(*name) && !it.is_null())
        {
            self.report(&place.field(name), &Json::Null, added);
        }
    }

    /// Items that others add to a keyed list or a set are theirs. Any other list is one value.
    fn list(&mut self, place: &Place<'_>, declared: &[Json], live: &[Json]) {
        let merge = place.merge();
        if merge == Merge::Atomic && declared.len() != live.len() {
            return self.report(place, &declared.into(), &live.into());
        }
        let by_key = merge.pair(declared, live);
        let pairs = merge.with_renumbered(by_key.clone(), [declared, live]);
        for (index, (item, at)) in declared.iter().zip(pairs).enumerate() {
            let place = place.item(&merge, (index, item), at.map(|at| (at, &live[at])));
            match at {
                Some(at) if by_key[index].is_none() => self.report(&place, item, &live[at]),
                Some(at) => self.compare(&place, item, &live[at]),
                None => self.report(&place, item, &Json::Null),
            }
        }
    }

    /// A selector is one value, except for what AKS adds to a webhook's.
    fn selector(&mut self, place: &Place<'_>, fields: &Map<String, Json>, live: &Json) {
        let (before, declared) = (self.found.len(), Json::Object(fields.clone()));
        let own = aks::without_additions(place, &declared, live);
        self.map(place, fields, &own);
        if !self.found[before..].iter().all(Difference::is_addition) {
            self.found.truncate(before);
            self.report(place, &declared, &own);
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
