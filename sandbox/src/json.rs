//! Lenient reading and writing of JSON documents.
//!
//! Documents come from clients, so nothing here may panic on an unexpected shape. That rules out
//! assigning through `Value`'s index operator: write with [`merge`] instead.

use serde_json::{Map, Value};

pub(crate) trait Json {
    /// The string, or `""`.
    fn text(&self) -> &str;
    /// The elements of an array, or none.
    fn items(&self) -> &[Value];
    /// The fields of an object, or none.
    fn fields(&self) -> impl Iterator<Item = (&String, &Value)>;
    /// Removes a field and returns it, or null.
    fn extract(&mut self, field: &str) -> Value;
}

impl Json for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.as_object().into_iter().flatten()
    }

    fn extract(&mut self, field: &str) -> Value {
        self.as_object_mut().and_then(|fields| fields.remove(field)).unwrap_or_default()
    }
}

/// Applies a JSON merge patch (RFC 7396): objects merge, null removes, the rest replaces.
pub(crate) fn merge(target: &mut Value, patch: Value) {
    match (target, patch) {
        (Value::Object(fields), Value::Object(patch)) => {
            for (name, value) in patch {
                if value.is_null() {
                    fields.remove(&name);
                } else {
                    merge(fields.entry(name).or_insert(Value::Null), value);
                }
            }
        }
        (target, patch @ Value::Object(_)) => *target = merged(Map::new().into(), patch),
        (target, patch) => *target = patch,
    }
}

pub(crate) fn merged(mut target: Value, patch: Value) -> Value {
    merge(&mut target, patch);
    target
}

/// The field at a path such as `networkProfile.serviceCidr`, or null.
pub(crate) fn at<'a>(document: &'a Value, path: &str) -> &'a Value {
    path.split('.').fold(document, |value, field| &value[field])
}

/// The present moment, as Azure and Kubernetes write it.
pub(crate) fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
