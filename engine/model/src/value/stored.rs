//! Known values as JSON that reads back exactly, given the type it was written with.
//!
//! Where the type is `any`, the JSON is `{"type": …, "value": …}`. A number that is no `i64` is
//! written as a string of its digits, because JSON readers round. Marks are not written.

use serde_json::json;

use super::{ConversionError, Data, Number, Value};
use crate::{Json, PathStep, Type};

impl Value {
    /// Fails if any part is unknown, so nothing unknown can reach the state.
    pub fn to_stored(&self, ty: &Type) -> Result<Json, ConversionError> {
        Ok(match (&self.data, ty) {
            (Data::Unknown(_), _) => return Err(ConversionError::new("the value is not known")),
            (Data::Null(Type::Dynamic), _) => Json::Null,
            (_, Type::Dynamic) => {
                let ty = self.ty();
                json!({ "type": ty.to_json(), "value": self.to_stored(&ty)? })
            }
            (Data::Null(_), _) => Json::Null,
            (Data::Number(number), Type::Number) => {
                number.to_i64().map_or_else(|| number.to_string().into(), Json::from)
            }
            (Data::Bool(_), Type::Bool) | (Data::String(_), Type::String) => self.to_json(),
            (Data::List(_, items), Type::List(_))
            | (Data::Set(_, items), Type::Set(_))
            | (Data::Tuple(items), Type::Tuple(_)) => (items.iter().enumerate())
                .map(|(index, item)| part(ty, PathStep::Index(index), |ty| item.to_stored(ty)))
                .collect::<Result<_, _>>()?,
            (Data::Map(_, entries), Type::Map(_)) | (Data::Object(entries), Type::Object(_)) => {
                let stored = |(key, value): (&String, &Self)| {
                    Ok((
                        key.clone(),
                        part(ty, PathStep::Key(key.clone()), |ty| value.to_stored(ty))?,
                    ))
                };
                entries.iter().map(stored).collect::<Result<_, ConversionError>>()?
            }
            _ => return Err(ConversionError::new(format!("expected {ty}, found {}", self.ty()))),
        })
    }

    /// An attribute that the JSON lacks is null, so a schema can grow with no migration.
    pub fn from_stored(json: &Json, ty: &Type) -> Result<Self, ConversionError> {
        let invalid = || ConversionError::new(format!("expected {ty}"));
        let items = |items: &[Json]| {
            let read =
                |(index, item)| part(ty, PathStep::Index(index), |ty| Self::from_stored(item, ty));
            items.iter().enumerate().map(read).collect::<Result<Vec<_>, _>>()
        };
        let entries = |keys: &mut dyn Iterator<Item = &String>| {
            let read = |key: &String| {
                let step = PathStep::Key(key.clone());
                Ok((key.clone(), part(ty, step, |ty| Self::from_stored(&json[key], ty))?))
            };
            keys.map(read).collect::<Result<Vec<_>, ConversionError>>()
        };
        let value = match (json, ty) {
            (Json::Null, _) => Self::null(ty.clone()),
            (Json::Object(_), Type::Dynamic) => {
                let ty = Type::from_json(&json["type"]).ok_or_else(invalid)?;
                return Self::from_stored(&json["value"], &ty);
            }
            (Json::String(digits), Type::Number) => {
                Number::parse(digits).ok_or_else(invalid)?.into()
            }
            (Json::Bool(_), Type::Bool)
            | (Json::Number(_), Type::Number)
            | (Json::String(_), Type::String) => Self::from_json(json),
            (Json::Array(all), Type::List(element)) => Self::list((**element).clone(), items(all)?),
            (Json::Array(all), Type::Set(element)) => Self::set((**element).clone(), items(all)?),
            (Json::Array(all), Type::Tuple(_)) => Self::tuple(items(all)?),
            (Json::Object(all), Type::Map(element)) => {
                Self::map((**element).clone(), entries(&mut all.keys())?)
            }
            (Json::Object(_), Type::Object(types)) => Self::object(entries(&mut types.keys())?),
            _ => return Err(invalid()),
        };
        Ok(value)
    }
}

/// Runs `convert` with the type that `whole` has at `step`.
fn part<T>(
    whole: &Type,
    step: PathStep,
    convert: impl FnOnce(&Type) -> Result<T, ConversionError>,
) -> Result<T, ConversionError> {
    let ty = match (whole, &step) {
        (Type::List(element) | Type::Set(element) | Type::Map(element), _) => Some(&**element),
        (Type::Tuple(types), PathStep::Index(index)) => types.get(*index),
        (Type::Object(types), PathStep::Key(key)) => types.get(key),
        _ => None,
    };
    ty.ok_or_else(|| ConversionError::new("the type has no such part"))
        .and_then(convert)
        .map_err(|error| error.within(step))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_and_exact_numbers_survive_storage() {
        let big = Number::parse("123456789012345678901234567890.5").unwrap();
        let value = Value::object([
            ("set", Value::set(Type::Number, [big.into(), 1_i64.into()])),
            ("empty", Value::list(Type::Bool, [])),
            ("none", Value::null(Type::String)),
        ]);
        let stored = value.to_stored(&Type::Dynamic).unwrap();
        let read = Value::from_stored(&stored, &Type::Dynamic).unwrap();
        assert_eq!((&read, read.ty()), (&value, value.ty()));
    }

    #[test]
    fn an_unknown_cannot_be_stored() {
        let value = Value::object([("id", Value::unknown(Type::String))]);
        let error = value.to_stored(&value.ty()).unwrap_err();
        assert_eq!(error.to_string(), "at id: the value is not known");
    }
}
