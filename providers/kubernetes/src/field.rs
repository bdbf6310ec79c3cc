//! Fields of a manifest, by path.

use std::sync::LazyLock;

use hullform_model::address::{is_identifier, quote};
use hullform_model::{Json, Path, PathStep, Value};
use regex::Regex;

/// The path that is spelt by keys with dots between them.
pub fn field_path(dotted: &str) -> Path {
    dotted.split('.').fold(Path::default(), Path::key)
}

/// `value` without its null entries and the objects that leaves empty. Null, if nothing is left.
pub fn prune(value: &Value) -> Value {
    let Some(entries) = value.entries() else { return value.clone() };
    let pruned = entries.iter().map(|(key, entry)| (key.clone(), prune(entry)));
    let kept: Vec<_> = pruned.filter(|(_, entry)| !entry.is_null()).collect();
    if kept.is_empty() { Value::NULL } else { Value::object(kept).marked(value.marks()) }
}

/// Reads a path as users write it: `status.ports[0].name`, `metadata.labels["a.b/c"]`.
pub(crate) fn parse_path(text: &str) -> Option<Path> {
    static STEP: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"^(?:\.([^.\[\]"]+)|\["([^"]*)"\]|\[([0-9]+)\])"#).ok());
    let dotted = format!(".{}", text.replace(".[", "["));
    let (mut rest, mut path) = (dotted.as_str(), Path::default());
    while !rest.is_empty() {
        let step = STEP.as_ref()?.captures(rest)?;
        path = match step.get(1).or_else(|| step.get(2)) {
            Some(key) => path.key(key.as_str()),
            None => path.index(step.get(3)?.as_str().parse().ok()?),
        };
        rest = &rest[step.get(0)?.end()..];
    }
    Some(path)
}

/// The field of `object` that a user's path means, if it has one. A key may have dots of its own,
/// as in `metadata.labels.a.b/c`, and an index needs no brackets. An unknown ends the path early.
pub(crate) fn find_field(object: &Value, text: &str) -> Option<Path> {
    fn find(value: &Value, steps: &[PathStep], found: Path) -> Option<Path> {
        let Some((first, rest)) = steps.split_first().filter(|_| !value.is_unknown()) else {
            return Some(found);
        };
        if let Some(items) = value.items() {
            let index = match first {
                PathStep::Index(index) => *index,
                PathStep::Key(key) => key.parse().ok()?,
            };
            return find(items.get(index)?, rest, found.index(index));
        }
        let mut words = Vec::new();
        for (position, step) in steps.iter().enumerate() {
            let PathStep::Key(word) = step else { break };
            words.push(word.as_str());
            let entries = value.entries()?;
            let entry =
                entries.find_index(&words.join(".")).ok().and_then(|at| entries.get_indexed(at));
            let inside = |(key, entry)| find(entry, &steps[position + 1..], found.clone().key(key));
            if let Some(path) = entry.and_then(inside) {
                return Some(path);
            }
        }
        None
    }
    find(object, &parse_path(text)?.0, Path::default())
}

/// The part of `json` at `path`, or null.
pub(crate) fn json_at<'a>(json: &'a Json, path: &Path) -> &'a Json {
    path.0.iter().fold(json, |json, step| match step {
        PathStep::Key(key) => &json[key],
        PathStep::Index(index) => &json[*index],
    })
}

/// The text of the path that leads on from `parent` to its field `name`.
pub fn path_to_field(parent: &str, name: &str) -> String {
    match (is_identifier(name), parent.is_empty()) {
        (false, _) => format!("{parent}[{}]", quote(name)),
        (true, true) => name.to_owned(),
        (true, false) => format!("{parent}.{name}"),
    }
}

/// Makes the objects on the way that are missing. A path that leads nowhere changes nothing.
pub(crate) fn set_at(json: &mut Json, path: &Path, value: Json) {
    if let Some(place) = reach(json, &path.0) {
        *place = value;
    }
}

/// Like [`set_at`], except that an item goes in front of the one at its position.
pub(crate) fn insert_at(json: &mut Json, path: &Path, value: Json) {
    match path.0.split_last() {
        Some((PathStep::Index(index), parent)) => {
            if let Some(Json::Array(items)) = reach(json, parent) {
                items.insert((*index).min(items.len()), value);
            }
        }
        _ => set_at(json, path, value),
    }
}

pub(crate) fn remove_at(json: &mut Json, path: &Path) {
    let Some((last, parent)) = path.0.split_last() else { return };
    match (reach(json, parent), last) {
        (Some(Json::Object(fields)), PathStep::Key(key)) => drop(fields.remove(key)),
        (Some(Json::Array(items)), PathStep::Index(index)) if *index < items.len() => {
            items.remove(*index);
        }
        _ => {}
    }
}

fn reach<'a>(json: &'a mut Json, path: &[PathStep]) -> Option<&'a mut Json> {
    path.iter().try_fold(json, |json, step| match step {
        PathStep::Key(key) => (json.is_object() || json.is_null()).then(|| &mut json[key]),
        PathStep::Index(index) => json.get_mut(index),
    })
}

/// The items of an array. Anything else has none.
pub fn items(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn written_paths() {
        let expected = Path::attribute("a").index(2).key("b.c/d").key("e");
        assert_eq!(parse_path(r#"a[2]["b.c/d"].e"#), Some(expected));
        for bad in ["", "a..b", "a[", "a[x]", "a."] {
            assert_eq!(parse_path(bad), None, "{bad}");
        }
    }

    #[test]
    fn a_path_is_read_by_what_the_object_has() {
        let object = Value::from_json(&json!({"a": [{"b": 1, "b.c/d": 2}]}));
        for written in ["a.0.b.c/d", "a.[0].b.c/d", r#"a[0]["b.c/d"]"#] {
            let expected = Path::attribute("a").index(0).key("b.c/d");
            assert_eq!(find_field(&object, written), Some(expected), "{written}");
        }
        assert_eq!(find_field(&object, "a.1"), None);
    }

    #[test]
    fn pruning_removes_what_nulls_leave_empty() {
        let object = Value::from_json(&json!({"a": {"b": "x"}, "c": {"d": null}}));
        assert_eq!(prune(&object).to_json(), json!({"a": {"b": "x"}}));
    }
}
