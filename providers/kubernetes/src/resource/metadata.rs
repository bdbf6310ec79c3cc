//! The `metadata` block of the typed resources and data sources.

use hullform_model::schema::{Attribute, Block};
use hullform_model::{Json, Path, Type, Value};

/// Each argument, and the field that it sets.
pub(super) const ARGUMENTS: [(&str, &str); 5] = [
    ("name", "name"),
    ("generate_name", "generateName"),
    ("namespace", "namespace"),
    ("labels", "labels"),
    ("annotations", "annotations"),
];

/// They change with writes that are nobody's drift, such as a new status.
pub(super) const COUNTERS: [&str; 2] = ["generation", "resource_version"];

pub(crate) fn path() -> Path {
    Path::attribute("metadata").index(0)
}

/// What resources and data sources have in common.
pub(crate) fn block(is_namespaced: bool) -> Block {
    let block = Block::new()
        .attribute("uid", Attribute::computed(Type::String))
        .attribute("generation", Attribute::computed(Type::Number))
        .attribute("resource_version", Attribute::computed(Type::String));
    if is_namespaced {
        block.attribute("namespace", Attribute::defaulted("default"))
    } else {
        block
    }
}

/// `value` with its ID, and with the part of its metadata that the server assigns.
pub(crate) fn with_live(value: Value, live: &Json) -> Value {
    let field = |name: &str| Value::from_json(&live["metadata"][name]);
    let id = ["namespace", "name"].map(|name| live["metadata"][name].as_str());
    let id = id.into_iter().flatten().collect::<Vec<_>>().join("/");
    value.with("id", id).update_at(&path().0, |metadata| {
        metadata
            .with("uid", field("uid"))
            .with("generation", live["metadata"]["generation"].as_i64().unwrap_or_default())
            .with("resource_version", field("resourceVersion"))
    })
}

/// A map argument from its entries. With none, it is null or empty, as `written` is.
pub(crate) fn text_map(
    entries: impl IntoIterator<Item = (String, Value)>,
    written: &Value,
) -> Value {
    let map = Value::map(Type::String, entries);
    let is_empty = |map: &Value| map.entries().is_some_and(|entries| entries.is_empty());
    if is_empty(&map) && !is_empty(written) { Value::null(Type::map(Type::String)) } else { map }
}

pub(crate) fn entries(json: &Json) -> impl Iterator<Item = (String, Value)> {
    let entries = json.as_object().into_iter().flatten();
    entries.map(|(key, text)| (key.clone(), Value::from_json(text)))
}
