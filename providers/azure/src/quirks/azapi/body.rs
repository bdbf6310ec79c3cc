//! Comparing and combining a `body` with Azure's document, with no schema to go by.

use std::collections::BTreeSet;

use hullform_model::{Json, Value};
use hullform_schemas::Comparison;

use crate::document::items;

/// What Azure shows in the place of a secret.
const MASKS: [&str; 2] = ["<redacted>", ""];

#[derive(Clone, Copy)]
pub(super) struct Rules {
    ignore_case: bool,
    ignore_missing: bool,
    ignore_null: bool,
    /// Whether a list holds only the named items that are written.
    owns_lists: bool,
}

impl Rules {
    pub(super) fn of(value: &Value, owns_lists: bool) -> Self {
        let switch = |name| value.get(name).as_bool();
        Self {
            ignore_case: switch("ignore_casing") != Some(false),
            ignore_missing: switch("ignore_missing_property") != Some(false),
            ignore_null: switch("ignore_null_property") == Some(true),
            owns_lists,
        }
    }

    /// The part of `live` that `written` speaks of, spelt as it is there wherever they agree.
    pub(super) fn project(self, written: &Json, live: &Json) -> Json {
        match (written, live) {
            (Json::Null, _) if self.ignore_null => Json::Null,
            (_, Json::Null) if self.ignore_missing => written.clone(),
            (Json::Object(entries), Json::Object(_)) => {
                entries.iter().map(|(key, part)| (key, self.project(part, &live[key]))).collect()
            }
            (Json::Array(wanted), Json::Array(found)) if is_named(wanted) => {
                let ours = wanted.iter().filter_map(|w| Some(self.project(w, namesake(w, live)?)));
                let others = found.iter().filter(|item| namesake(item, written).is_none());
                ours.chain(others.filter(|_| self.owns_lists).cloned()).collect()
            }
            (Json::Array(wanted), Json::Array(found)) if wanted.len() == found.len() => wanted
                .iter()
                .zip(found)
                .map(|(wanted, found)| self.project(wanted, found))
                .collect(),
            (Json::String(a), Json::String(b)) if self.agree(a, b) => written.clone(),
            (Json::Number(a), Json::Number(b)) if a.as_f64() == b.as_f64() => written.clone(),
            _ => live.clone(),
        }
    }

    fn agree(self, written: &str, live: &str) -> bool {
        let is_id = written.to_lowercase().starts_with("/subscriptions/");
        let is_masked = MASKS.contains(&live) || live.chars().all(|c| c == '*');
        let comparison =
            if self.ignore_case || is_id { Comparison::IgnoreCase } else { Comparison::Exact };
        comparison.normalize(written) == comparison.normalize(live)
            || is_masked && self.ignore_missing
    }

    /// Makes `live` say what `written` says, and no longer what only `before` said.
    pub(super) fn overlay(self, before: &Json, written: &Json, live: &mut Json) {
        match (written, &mut *live) {
            (Json::Null, _) if self.ignore_null => {}
            (Json::Object(wanted), Json::Object(entries)) => {
                for (key, part) in wanted {
                    self.overlay(&before[key], part, entries.entry(key).or_insert(Json::Null));
                }
                for (key, part) in before.as_object().into_iter().flatten() {
                    match (entries.get_mut(key), part) {
                        _ if wanted.contains_key(key) => {}
                        // Others may have put more in an object that we no longer speak of.
                        (Some(inner), Json::Object(_)) => {
                            self.overlay(part, &Json::Object(Default::default()), inner);
                        }
                        _ => drop(entries.remove(key)),
                    }
                }
            }
            (Json::Array(wanted), Json::Array(found)) if is_named(wanted) => {
                found.retain(|item| !self.owns_lists || namesake(item, written).is_some());
                for item in wanted {
                    let before = namesake(item, before).unwrap_or(&Json::Null);
                    match found.iter_mut().find(|other| name(other) == name(item)) {
                        Some(other) => self.overlay(before, item, other),
                        None => found.push(item.clone()),
                    }
                }
            }
            _ => *live = written.clone(),
        }
    }
}

/// The part of `live` that `written` does not speak of.
pub(super) fn remainder(written: &Json, live: &Json) -> Json {
    let Json::Object(entries) = live else { return live.clone() };
    let rest = entries.iter().filter_map(|(key, part)| match &written[key] {
        Json::Null => Some((key, part.clone())),
        inner @ Json::Object(_) => Some((key, remainder(inner, part))),
        _ => None,
    });
    rest.collect()
}

fn name(item: &Json) -> Option<String> {
    item["name"].as_str().or(item["id"].as_str()).map(str::to_lowercase)
}

/// Azure keeps named items in an order of its own. In any other list the order may mean something.
fn is_named(list: &[Json]) -> bool {
    let names: BTreeSet<_> = list.iter().filter_map(name).collect();
    !list.is_empty() && names.len() == list.len()
}

fn namesake<'a>(item: &Json, list: &'a Json) -> Option<&'a Json> {
    items(list).find(|other| name(other) == name(item))
}
