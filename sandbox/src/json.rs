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

/// The first of these paths at which two documents differ in more than letter case or order.
pub(crate) fn first_change<'a>(
    paths: &[&'a str],
    before: &Value,
    after: &Value,
) -> Option<&'a str> {
    let meaning = |value: &Value| {
        let mut words: Vec<_> = match value {
            // An unsent `false` stays absent, and is no change when it is sent later.
            Value::Null | Value::Bool(false) => Vec::new(),
            Value::Array(items) => items.iter().map(|it| it.to_string().to_lowercase()).collect(),
            Value::Number(number) => vec![format!("{:?}", number.as_f64())],
            other => vec![other.to_string().to_lowercase()],
        };
        words.sort();
        words
    };
    paths.iter().copied().find(|path| meaning(at(before, path)) != meaning(at(after, path)))
}

/// Drops the nulls and empty strings that clients send to mean "the default".
pub(crate) fn without_blanks(value: &Value) -> Value {
    if let Value::Array(items) = value {
        return items.iter().map(without_blanks).collect();
    }
    if !value.is_object() {
        return value.clone();
    }
    let given = value.fields().filter(|(_, value)| !value.is_null() && *value != "");
    given
        .map(|(name, value)| match name.as_str() {
            "tags" | "nodeLabels" => (name.clone(), value.clone()),
            _ => (name.clone(), without_blanks(value)),
        })
        .collect()
}

/// The present moment, as Azure and Kubernetes write it.
pub(crate) fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
