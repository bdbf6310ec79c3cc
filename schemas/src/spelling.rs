//! Values that a document spells differently from HCL.

use hullform_model::Json;
use serde::Deserialize;
use serde_json::json;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Spelling {
    /// A number or bool as a string.
    Text,
    /// A bool that says the opposite.
    Opposite,
    /// A bool as one of two words, the one for false first.
    Words(String, String),
    /// A bool as whether a list holds this string.
    Member(String),
    /// Strings as the keys of an object.
    Keys,
    /// Strings as objects that each have one under this key.
    Objects(String),
    /// Null as this word.
    NullAs(String),
    /// A time as its date.
    Date,
}

impl Spelling {
    /// `value` as it goes in the place of `live`.
    pub(crate) fn write(&self, value: Json, live: &Json) -> Json {
        match (self, &value) {
            (Self::Text, Json::Bool(_) | Json::Number(_)) => value.to_string().into(),
            (Self::Opposite, Json::Bool(on)) => (!on).into(),
            (Self::Words(off, _), Json::Bool(false)) => json!(off),
            (Self::Words(_, on), Json::Bool(true)) => json!(on),
            (Self::Member(word), Json::Bool(on)) => {
                let others = items(live).filter(|item| *item != word).cloned();
                others.chain(on.then(|| json!(word))).collect()
            }
            (Self::Keys, Json::Array(keys)) if keys.is_empty() => Json::Null,
            (Self::Keys, Json::Array(keys)) => {
                keys.iter().filter_map(Json::as_str).map(|key| (key, json!({}))).collect()
            }
            (Self::Objects(key), Json::Array(texts)) => {
                let object = |text: &Json| {
                    let existing = items(live).find(|item| item[key] == *text);
                    existing.cloned().unwrap_or_else(|| json!({ key: text }))
                };
                texts.iter().map(object).collect()
            }
            (Self::NullAs(word), Json::Null) => json!(word),
            (Self::Date, Json::String(time)) => date(time).into(),
            _ => value,
        }
    }

    pub(crate) fn read(&self, json: &Json) -> Json {
        match (self, json) {
            (Self::Text, Json::String(text)) => text.to_lowercase().into(),
            (Self::Opposite, Json::Bool(on)) => (!on).into(),
            (Self::Words(_, on), Json::String(word)) => word.eq_ignore_ascii_case(on).into(),
            (Self::Member(word), _) => items(json).any(|item| item == word).into(),
            (Self::Keys, Json::Object(entries)) => entries.keys().cloned().collect(),
            (Self::Objects(key), Json::Array(all)) => all.iter().map(|o| o[key].clone()).collect(),
            (Self::NullAs(word), Json::String(text)) if text.eq_ignore_ascii_case(word) => {
                Json::Null
            }
            (Self::Date, Json::String(day)) => format!("{}T00:00:00Z", date(day)).into(),
            _ => json.clone(),
        }
    }
}

pub(crate) fn date(time: &str) -> &str {
    time.split_once('T').map_or(time, |(date, _)| date)
}

pub(crate) fn items(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}
