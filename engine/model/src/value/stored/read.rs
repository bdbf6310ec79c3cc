//! From stored text straight to a value, with no tree of JSON in between.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::de::StrRead;
use serde_json::value::RawValue;

use super::Stored;
use crate::value::{ConversionError, Number, Value};
use crate::{PathStep, Type};

impl Value {
    /// An attribute that the text lacks is null, so a schema can grow with no migration.
    pub fn from_stored(stored: &Stored, ty: &Type) -> Result<Self, ConversionError> {
        let misfit = RefCell::new(None);
        let value = Reader { ty, misfit: &misfit }.deserialize(&mut unlimited(stored.0.get()));
        value.map_err(|_| misfit.take().unwrap_or_else(|| expected(ty)))
    }
}

/// Values nest deeper than serde_json allows by default.
pub(super) fn unlimited(text: &str) -> serde_json::Deserializer<StrRead<'_>> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    deserializer.disable_recursion_limit();
    deserializer
}

fn expected(ty: &Type) -> ConversionError {
    ConversionError::new(format!("expected {ty}"))
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    ty: &'a Type,
    /// What went wrong. serde's own errors quote the text, which may be a secret.
    misfit: &'a RefCell<Option<ConversionError>>,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl Reader<'_> {
    /// Reads a part of type `ty`, and says where that is if it fails.
    fn part<T, E>(
        self,
        ty: &Type,
        step: impl FnOnce() -> PathStep,
        read: impl FnOnce(Reader<'_>) -> Result<T, E>,
    ) -> Result<T, E> {
        read(Reader { ty, ..self }).inspect_err(|_| {
            let inner = self.misfit.take().unwrap_or_else(|| expected(ty));
            self.misfit.replace(Some(inner.within(step())));
        })
    }

    fn leaf<E: Error>(self, ty: &Type, value: Option<impl Into<Value>>) -> Result<Value, E> {
        value.filter(|_| self.ty == ty).map(Into::into).ok_or_else(unfit)
    }

    /// A value beside its type.
    fn dynamic<'de, A: MapAccess<'de>>(self, mut pair: A) -> Result<Value, A::Error> {
        let (mut ty, mut value, mut early) = (None, None, None::<&RawValue>);
        while let Some(Key(key)) = pair.next_key()? {
            match (&*key, &ty) {
                ("type", _) => ty = Some(pair.next_value::<Type>()?),
                ("value", Some(ty)) => value = Some(pair.next_value_seed(Reader { ty, ..self })?),
                ("value", None) => early = Some(pair.next_value()?),
                _ => drop(pair.next_value::<IgnoredAny>()?),
            }
        }
        let ty = ty.ok_or_else(unfit)?;
        match early {
            Some(text) => (Reader { ty: &ty, ..self }.deserialize(&mut unlimited(text.get())))
                .map_err(|_| unfit()),
            None => Ok(value.unwrap_or(Value::null(ty))),
        }
    }
}

fn unfit<E: Error>() -> E {
    E::custom("it does not fit")
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.ty)
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::null(self.ty.clone()))
    }

    fn visit_bool<E: Error>(self, truth: bool) -> Result<Value, E> {
        self.leaf(&Type::Bool, Some(truth))
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<Value, E> {
        self.leaf(&Type::Number, Some(number))
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<Value, E> {
        let small = i64::try_from(number).ok().map(Number::from);
        self.leaf(&Type::Number, small.or_else(|| Number::parse(&number.to_string())))
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<Value, E> {
        self.leaf(&Type::Number, Number::from_f64(number))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Value, E> {
        match self.ty {
            Type::Number => self.leaf(&Type::Number, Number::parse(text)),
            _ => self.leaf(&Type::String, Some(text)),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        loop {
            let at = items.len();
            let ty = match self.ty {
                Type::List(element) | Type::Set(element) => element,
                Type::Tuple(types) if at < types.len() => &types[at],
                Type::Tuple(_) => break,
                _ => return Err(unfit()),
            };
            match self.part(ty, || PathStep::Index(at), |item| seq.next_element_seed(item))? {
                Some(item) => items.push(item),
                None => break,
            }
        }
        items.shrink_to_fit();
        Ok(match self.ty {
            Type::List(element) => Value::list(Type::clone(element), items),
            Type::Set(element) => Value::set(Type::clone(element), items),
            _ => Value::tuple(items),
        })
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let entry = |map: &mut A, key: &str, ty: &Type| {
            self.part(ty, || PathStep::Key(key.to_owned()), |entry| map.next_value_seed(entry))
        };
        match self.ty {
            Type::Dynamic => self.dynamic(map),
            Type::Map(element) => {
                let mut entries = Vec::new();
                while let Some(Key(key)) = map.next_key()? {
                    let value = entry(&mut map, &key, element)?;
                    entries.push((key, value));
                }
                Ok(Value::map(Type::clone(element), entries))
            }
            Type::Object(types) => {
                let mut values: Vec<_> = types.values().cloned().map(Value::null).collect();
                while let Some(Key(key)) = map.next_key()? {
                    match types.find_index(&*key).ok().zip(types.get(&*key)) {
                        Some((at, ty)) => values[at] = entry(&mut map, &key, ty)?,
                        None => drop(map.next_value::<IgnoredAny>()?),
                    }
                }
                Ok(Value::object(types.keys().zip(values)))
            }
            _ => Err(unfit()),
        }
    }
}
