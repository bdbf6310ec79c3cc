//! Numbers and bools in the maps where Kubernetes takes only strings, which HCL converts freely.

use hullform_model::{Json, Type, Value};

use crate::ObjectRef;

/// `manifest` with strings for the numbers and bools in its well-known maps of text.
pub(super) fn with_text_converted(manifest: &Value) -> Value {
    if !manifest.any(&needs_converting) {
        return manifest.clone();
    }
    let text = |field: &str| manifest.get(field).as_str().unwrap_or_default();
    let kind = ObjectRef::new(text("apiVersion"), text("kind"), None, "");
    let own = match kind.group_kind().as_str() {
        "/ConfigMap" => Some("data"),
        "/Secret" => Some("stringData"),
        "/Service" => Some("spec.selector"),
        _ => None,
    };
    // In a schema, or in a kind that we do not know, a familiar name may mean anything.
    let manifest = match (kind.is_crd(), kind.is_custom()) {
        (true, _) => manifest.clone(),
        (_, true) => converted_within(manifest, &["matchLabels"]),
        _ => converted_within(manifest, &["labels", "annotations", "matchLabels", "nodeSelector"]),
    };
    let maps = ["metadata.labels", "metadata.annotations"].into_iter().chain(own);
    maps.fold(manifest, |manifest, map| replaced(&manifest, &Vec::from_iter(map.split('.'))))
}

/// `seen`, with each string that a number or a bool in `written` stands for spelt as that is.
pub(super) fn spelt_as(written: &Value, sent: &Json, seen: &mut Json) {
    match seen {
        Json::Object(fields) => fields
            .iter_mut()
            .for_each(|(name, field)| spelt_as(written.get(name), &sent[name], field)),
        Json::Array(items) => (items.iter_mut().enumerate())
            .for_each(|(index, item)| spelt_as(written.item(index), &sent[index], item)),
        _ if needs_converting(written) && seen == sent => *seen = written.to_json(),
        _ => {}
    }
}

fn needs_converting(value: &Value) -> bool {
    value.as_number().is_some() || value.as_bool().is_some()
}

fn converted_within(value: &Value, maps: &[&str]) -> Value {
    rebuilt(value, |name, child| match name.is_some_and(|name| maps.contains(&name)) {
        true => converted(child),
        false => converted_within(child, maps),
    })
}

/// `value` with the map that `keys` lead to converted.
fn replaced(value: &Value, keys: &[&str]) -> Value {
    let Some((key, rest)) = keys.split_first() else { return converted(value) };
    rebuilt(
        value,
        |name, child| if name == Some(key) { replaced(child, rest) } else { child.clone() },
    )
}

fn converted(map: &Value) -> Value {
    rebuilt(map, |_, entry| match entry.convert(&Type::String) {
        Ok(text) if needs_converting(entry) => text.marked(entry.marks()),
        _ => entry.clone(),
    })
}

/// Like [`Value::map_children`], for a change that may give a child another type.
fn rebuilt(value: &Value, change: impl Fn(Option<&str>, &Value) -> Value) -> Value {
    let mut names = value.entries().into_iter().flat_map(|entries| entries.keys());
    let changed: Vec<_> =
        value.children().map(|child| change(names.next().map(String::as_str), child)).collect();
    match value.entries() {
        _ if changed.iter().eq(value.children()) => return value.clone(),
        Some(entries) => Value::object(entries.keys().zip(changed)),
        None => Value::tuple(changed),
    }
    .marked(value.marks())
}
