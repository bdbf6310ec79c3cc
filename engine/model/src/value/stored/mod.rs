//! Known values as JSON that reads back exactly, given the type it was written with.
//!
//! Where the type is `any`, the JSON is `{"type": …, "value": …}`. A number that is no `i64` is
//! written as a string of its digits, because JSON readers round. Marks are not written.

mod read;

use std::fmt;
use std::sync::Arc;

use serde::ser::{Error, SerializeMap};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::value::RawValue;

use super::{ConversionError, Data, Value};
use crate::{Json, Type};

/// It stays text until it is read, which takes a tenth of the memory of a tree. It is one line.
#[derive(Clone)]
pub struct Stored(Arc<RawValue>);

impl Value {
    /// Fails if any part is unknown, so nothing unknown can reach the state.
    pub fn to_stored(&self, ty: &Type) -> Result<Stored, ConversionError> {
        let text = serde_json::value::to_raw_value(&Typed(self, ty));
        text.map(|text| Stored(text.into())).map_err(|why| ConversionError::new(why.to_string()))
    }
}

impl Stored {
    pub fn to_json(&self) -> Json {
        let mut text = read::unlimited(self.0.get());
        Json::deserialize(serde_stacker::Deserializer::new(&mut text)).unwrap_or_default()
    }
}

impl From<&Json> for Stored {
    fn from(json: &Json) -> Self {
        Self(serde_json::value::to_raw_value(json).unwrap_or_default().into())
    }
}

impl PartialEq for Stored {
    fn eq(&self, other: &Self) -> bool {
        self.0.get() == other.0.get()
    }
}

impl fmt::Debug for Stored {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.get())
    }
}

impl Serialize for Stored {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Stored {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Self(<Box<RawValue>>::deserialize(deserializer)?.into());
        Ok(if stored.0.get().contains('\n') { Self::from(&stored.to_json()) } else { stored })
    }
}

struct Typed<'a>(&'a Value, &'a Type);

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(value, ty) = *self;
        match (&value.data, ty) {
            (Data::Unknown(_), _) => Err(S::Error::custom("a value is not known")),
            (Data::Null(Type::Dynamic), _) => serializer.serialize_unit(),
            (_, Type::Dynamic) => {
                let (ty, mut pair) = (value.ty(), serializer.serialize_map(Some(2))?);
                pair.serialize_entry("type", &ty)?;
                pair.serialize_entry("value", &Typed(value, &ty))?;
                pair.end()
            }
            (Data::Null(_), _) => serializer.serialize_unit(),
            (Data::Bool(truth), Type::Bool) => serializer.serialize_bool(*truth),
            (Data::String(text), Type::String) => serializer.serialize_str(text),
            (Data::Number(number), Type::Number) => match number.to_i64() {
                Some(whole) => serializer.serialize_i64(whole),
                None => serializer.collect_str(number),
            },
            (Data::List(_, items), Type::List(element))
            | (Data::Set(_, items), Type::Set(element)) => {
                serializer.collect_seq(items.iter().map(|item| Typed(item, element)))
            }
            (Data::Tuple(items), Type::Tuple(types)) if items.len() == types.len() => {
                serializer.collect_seq(items.iter().zip(&**types).map(|(item, ty)| Typed(item, ty)))
            }
            (Data::Map(_, entries), Type::Map(element)) => {
                serializer.collect_map(entries.iter().map(|(key, it)| (key, Typed(it, element))))
            }
            (Data::Object(entries), Type::Object(types)) if entries.keys().eq(types.keys()) => {
                let typed = entries.values().zip(types.values()).map(|(it, ty)| Typed(it, ty));
                serializer.collect_map(entries.keys().zip(typed))
            }
            _ => Err(S::Error::custom(format_args!("expected {ty}, found {}", value.ty()))),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Number;

    #[test]
    fn types_and_exact_numbers_survive_storage() {
        let big = Number::parse("123456789012345678901234567890.5").unwrap();
        let value = Value::object([
            ("set", Value::set(Type::Number, [big.into(), 1_i64.into()])),
            ("empty", Value::list(Type::Bool, [])),
            ("none", Value::null(Type::String)),
            ("pair", Value::tuple(["a\n\"é".into(), true.into()])),
            ("map", Value::map(Type::String, [("k\"", "v".into())])),
        ]);
        let stored = value.to_stored(&Type::Dynamic).unwrap();
        let read = Value::from_stored(&stored, &Type::Dynamic).unwrap();
        assert_eq!((&read, read.ty()), (&value, value.ty()));
        assert!(read.has_type_of(&value));
        for (name, equal) in [("empty", Value::list(Type::Number, [])), ("none", Value::NULL)] {
            let [one, other] =
                [read.clone(), read.clone().with(name, equal)].map(|it| Value::tuple([it]));
            assert!(one == other && !one.has_type_of(&other), "{name}");
        }
        // Earlier versions wrote the tree, and an object that is as it was must compare equal.
        assert_eq!(stored, Stored::from(&stored.to_json()));
    }

    #[test]
    fn an_unknown_cannot_be_stored() {
        let value = Value::object([("id", Value::unknown(Type::String))]);
        let error = value.to_stored(&value.ty()).unwrap_err();
        assert_eq!(error.to_string(), "a value is not known");
    }

    #[test]
    fn text_in_any_order_and_layout_is_read() {
        let text =
            "{\n \"gone\": [1], \"a\": {\"value\": [1.5], \"type\": [\"list\", \"number\"]}\n}";
        let ty = Type::object([("a", Type::Dynamic), ("new", Type::Bool)]);
        for text in [text, &text.replace('\n', "")] {
            let stored: Stored = serde_json::from_str(text).unwrap();
            assert!(!serde_json::to_string(&stored).unwrap().contains('\n'));
            let read = Value::from_stored(&stored, &ty).unwrap();
            assert_eq!(read.to_json(), json!({"a": [1.5], "new": null}));
        }
    }

    #[test]
    fn a_misfit_is_placed_and_never_quoted() {
        let ty = Type::object([("a", Type::list(Type::Number))]);
        for secret in [json!("hunter2"), json!(true), json!({"hunter2": 1}), json!(["hunter2"])] {
            let error = Value::from_stored(&Stored::from(&json!({"a": [1, secret]})), &ty);
            assert_eq!(error.unwrap_err().to_string(), "at a[1]: expected number");
        }
    }
}
