//! A value with its types, unknowns and sensitivity, as a saved plan holds it. An ephemeral one is
//! saved as unknown.

use std::collections::BTreeMap;

use hullform_model::{Data, Number, Type, Value};
use serde::{Deserialize, Serialize};

use super::convert;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Tagged {
    Null(Type),
    Unknown(Type),
    Bool(bool),
    Number(Digits),
    String(String),
    List(Type, Vec<Tagged>),
    Set(Type, Vec<Tagged>),
    Tuple(Vec<Tagged>),
    Map(Type, BTreeMap<String, Tagged>),
    Object(BTreeMap<String, Tagged>),
    Sensitive(Box<Tagged>),
}

impl From<Value> for Tagged {
    fn from(value: Value) -> Self {
        let items = || convert(value.children().cloned());
        let entries = || {
            value
                .entries()
                .into_iter()
                .flatten()
                .map(|(k, v)| (k.clone(), v.clone().into()))
                .collect()
        };
        let tagged = match value.data().clone() {
            _ if value.marks().ephemeral => Self::Unknown(Type::Dynamic),
            Data::Null(ty) => Self::Null(ty),
            Data::Unknown(unknown) => Self::Unknown(unknown.ty),
            Data::Bool(truth) => Self::Bool(truth),
            Data::Number(number) => Self::Number(Digits(number)),
            Data::String(text) => Self::String(text.to_string()),
            Data::List(element, _) => Self::List(element, items()),
            Data::Set(element, _) => Self::Set(element, items()),
            Data::Tuple(_) => Self::Tuple(items()),
            Data::Map(element, _) => Self::Map(element, entries()),
            Data::Object(_) => Self::Object(entries()),
        };
        if value.is_sensitive() { Self::Sensitive(Box::new(tagged)) } else { tagged }
    }
}

impl From<Tagged> for Value {
    fn from(tagged: Tagged) -> Self {
        let items = |items: Vec<Tagged>| items.into_iter().map(Self::from);
        let entries =
            |entries: BTreeMap<String, Tagged>| entries.into_iter().map(|(k, v)| (k, v.into()));
        match tagged {
            Tagged::Null(ty) => Self::null(ty),
            Tagged::Unknown(ty) => Self::unknown(ty),
            Tagged::Bool(truth) => truth.into(),
            Tagged::Number(digits) => digits.0.into(),
            Tagged::String(text) => text.into(),
            Tagged::List(element, all) => Self::list(element, items(all)),
            Tagged::Set(element, all) => Self::set(element, items(all)),
            Tagged::Tuple(all) => Self::tuple(items(all)),
            Tagged::Map(element, all) => Self::map(element, entries(all)),
            Tagged::Object(all) => Self::object(entries(all)),
            Tagged::Sensitive(inner) => Self::from(*inner).sensitive(),
        }
    }
}

/// A string, because JSON readers round numbers.
pub(super) struct Digits(Number);

impl Serialize for Digits {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Digits {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = Number::parse(&String::deserialize(deserializer)?);
        number.map(Self).ok_or_else(|| serde::de::Error::custom("invalid number"))
    }
}
