//! Values as plain JSON, with no types and no marks.

use std::fmt::Write;

use super::{Data, Number, Value};
use crate::Json;

impl Value {
    /// Arrays become tuples and objects become objects; [`Value::convert`] gives them a type.
    pub fn from_json(json: &Json) -> Self {
        match json {
            Json::Null => Self::NULL,
            Json::Bool(value) => (*value).into(),
            Json::Number(number) => {
                Number::parse(&number.to_string()).map_or(Self::NULL, Self::from)
            }
            Json::String(text) => Self::string(text),
            Json::Array(items) => Self::tuple(items.iter().map(Self::from_json)),
            Json::Object(entries) => Self::object(
                entries.iter().map(|(key, value)| (key.clone(), Self::from_json(value))),
            ),
        }
    }

    /// JSON for a server. Unknowns become null, secrets are included, and a number that fits
    /// neither `i64` nor `f64` is rounded.
    pub fn to_json(&self) -> Json {
        match &self.data {
            Data::Null(_) | Data::Unknown(_) => Json::Null,
            Data::Bool(value) => (*value).into(),
            Data::Number(number) => {
                number.to_i64().map_or_else(|| number.to_f64().into(), Json::from)
            }
            Data::String(text) => (**text).into(),
            Data::List(..) | Data::Set(..) | Data::Tuple(_) => {
                self.children().map(Self::to_json).collect()
            }
            Data::Map(_, entries) | Data::Object(entries) => {
                entries.iter().map(|(key, value)| (key.clone(), value.to_json())).collect()
            }
        }
    }

    /// Compact JSON with exact numbers, byte for byte as `jsonencode` gives it.
    /// Unknowns and infinities become null, and secrets are included.
    pub fn to_json_text(&self) -> String {
        let mut text = String::new();
        self.write_json(&mut text);
        text
    }

    fn write_json(&self, out: &mut String) {
        match &self.data {
            Data::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
            Data::Number(number) if number.is_finite() => out.push_str(&number.to_string()),
            Data::Null(_) | Data::Unknown(_) | Data::Number(_) => out.push_str("null"),
            Data::String(text) => write_json_string(text, out),
            Data::List(_, items) | Data::Set(_, items) | Data::Tuple(items) => {
                out.push('[');
                for (position, item) in items.iter().enumerate() {
                    out.extend((position > 0).then_some(','));
                    item.write_json(out);
                }
                out.push(']');
            }
            Data::Map(_, entries) | Data::Object(entries) => {
                out.push('{');
                for (position, (key, value)) in entries.iter().enumerate() {
                    out.extend((position > 0).then_some(','));
                    write_json_string(key, out);
                    out.push(':');
                    value.write_json(out);
                }
                out.push('}');
            }
        }
    }
}

/// Appends a JSON string literal, escaped as Go escapes it: HTML's special characters too.
pub fn write_json_string(text: &str, out: &mut String) {
    out.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\u{8}' => out.push_str("\\b"),
            '\u{c}' => out.push_str("\\f"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\0'..='\u{1f}' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                let _ = write!(out, "\\u{:04x}", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out.push('"');
}
