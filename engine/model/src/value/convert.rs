//! Type conversion, by Terraform's rules.

use std::fmt;

use super::{Data, Number, Unknown, Value};
use crate::{Named, Path, PathStep, Type};

/// Why a value does not fit a type. It never quotes the value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ConversionError {
    pub path: Path,
    pub message: String,
}

impl ConversionError {
    pub fn new(message: impl Into<String>) -> Self {
        Self { path: Path::default(), message: message.into() }
    }

    fn mismatch(wanted: &Type, found: &Type) -> Self {
        Self::new(format!("expected {wanted}, found {found}"))
    }

    /// The same error, seen from the value one level up.
    #[must_use]
    pub fn within(mut self, step: PathStep) -> Self {
        self.path.0.insert(0, step);
        self
    }
}

impl fmt::Display for ConversionError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.path.is_empty() {
            f.write_str(&self.message)
        } else {
            write!(f, "at {}: {}", self.path, self.message)
        }
    }
}

type Converted<T = Value> = Result<T, ConversionError>;

impl Value {
    /// This value as type `to`. Each `any` in `to` becomes the type that the value has there.
    pub fn convert(&self, to: &Type) -> Converted {
        let converted = match (&self.data, to) {
            _ if self.fits(to) => return Ok(self.clone()),
            (Data::Null(from), _) => Self::null(converted_type(from, to)?),
            (Data::Unknown(unknown), _) => {
                let ty = converted_type(&unknown.ty, to)?;
                let keeps_shape = ty == Type::String || unknown.origin().is_some();
                let shape = unknown.shape.clone().filter(|_| keeps_shape);
                Self::new(Data::Unknown(Unknown { ty, shape, never_null: unknown.never_null }))
            }
            (Data::Bool(value), Type::String) => value.to_string().into(),
            (Data::Number(number), Type::String) => number.to_string().into(),
            (Data::String(text), Type::Number) => Number::parse(text)
                .ok_or_else(|| {
                    ConversionError::new("expected number, found a string that is none")
                })?
                .into(),
            (Data::String(text), Type::Bool) => match &**text {
                "true" | "1" => true.into(),
                "false" | "0" => false.into(),
                _ => return Err(ConversionError::new("expected bool: only true and false are")),
            },
            // Unknown elements may turn out equal, so not even the length is known.
            (Data::Set(..), Type::List(_)) if !self.is_wholly_known() => {
                Self::unknown(converted_type(&self.ty(), to)?)
            }
            (Data::List(..) | Data::Set(..) | Data::Tuple(_), Type::List(element)) => {
                let (element, items) = self.convert_elements(element)?;
                Self::list(element, items)
            }
            (Data::List(..) | Data::Set(..) | Data::Tuple(_), Type::Set(element)) => {
                let (element, items) = self.convert_elements(element)?;
                Self::set(element, items)
            }
            (Data::Map(_, entries) | Data::Object(entries), Type::Map(element)) => {
                let (element, values) = self.convert_elements(element)?;
                Self::map(element, entries.keys().cloned().zip(values))
            }
            (Data::Tuple(items), Type::Tuple(types)) if items.len() == types.len() => {
                let parts = items.iter().zip(types.iter()).enumerate();
                let convert = |(index, (item, ty)): (usize, (&Self, _))| {
                    item.convert(ty).map_err(|error| error.within(PathStep::Index(index)))
                };
                Self::tuple(parts.map(convert).collect::<Converted<Vec<_>>>()?)
            }
            (Data::Tuple(items), Type::Tuple(types)) => {
                let message = format!("expected {} elements, found {}", types.len(), items.len());
                return Err(ConversionError::new(message));
            }
            (Data::Map(_, entries) | Data::Object(entries), Type::Object(types)) => {
                convert_attributes(entries, types)?
            }
            _ => return Err(ConversionError::mismatch(to, &self.ty())),
        };
        Ok(converted.marked(&self.marks))
    }

    /// Whether converting would change nothing, so that the parts can stay shared.
    fn fits(&self, to: &Type) -> bool {
        match (&self.data, to) {
            (_, Type::Dynamic)
            | (Data::Bool(_), Type::Bool)
            | (Data::Number(_), Type::Number)
            | (Data::String(_), Type::String) => true,
            (Data::Null(ty), _) => ty == to,
            (Data::List(ty, _), Type::List(element))
            | (Data::Set(ty, _), Type::Set(element))
            | (Data::Map(ty, _), Type::Map(element)) => {
                ty == &**element && !ty.has_dynamic() && self.children().all(|it| it.fits(ty))
            }
            (Data::Object(entries), Type::Object(types)) => {
                entries.keys().eq(types.keys())
                    && entries.values().zip(types.values()).all(|(value, ty)| value.fits(ty))
            }
            _ => false,
        }
    }

    /// Converts every child to `element`, and then all of them to one type.
    fn convert_elements(&self, element: &Type) -> Converted<(Type, Vec<Self>)> {
        let step = |index: usize| match self.entries().and_then(|all| all.keys().nth(index)) {
            Some(key) => PathStep::Key(key.clone()),
            None => PathStep::Index(index),
        };
        let convert_all = |children: &mut dyn Iterator<Item = &Self>, ty: &Type| {
            let convert = |(index, child): (usize, &Self)| {
                child.convert(ty).map_err(|error| error.within(step(index)))
            };
            children.enumerate().map(convert).collect::<Converted<Vec<_>>>()
        };
        let children = convert_all(&mut self.children(), element)?;
        if !element.has_dynamic() {
            return Ok((element.clone(), children));
        }
        let mut types: Vec<Type> = children.iter().map(Self::ty).collect();
        match &self.data {
            _ if !types.is_empty() => types.dedup(),
            Data::List(ty, _) | Data::Set(ty, _) | Data::Map(ty, _) => {
                types.push(converted_type(ty, element)?);
            }
            _ => types.push(element.clone()),
        }
        let unified = Type::unify(&types.iter().collect::<Vec<_>>())
            .ok_or_else(|| ConversionError::new("all elements must have the same type"))?;
        let children = convert_all(&mut children.iter(), &unified)?;
        Ok((unified, children))
    }
}

/// Attributes that the type does not name are dropped.
fn convert_attributes(entries: &Named<Value>, types: &Named<Type>) -> Converted {
    let convert = |(name, ty): (&String, &Type)| {
        let missing = || ConversionError::new(format!("attribute {name:?} is required"));
        let value = entries.get(name).ok_or_else(missing)?.convert(ty);
        Ok((name.clone(), value.map_err(|error| error.within(PathStep::Key(name.clone())))?))
    };
    Ok(Value::object(types.iter().map(convert).collect::<Converted<Vec<_>>>()?))
}

/// The type that a null or unknown of type `from` has after conversion to `to`.
fn converted_type(from: &Type, to: &Type) -> Converted<Type> {
    let mismatch = || ConversionError::mismatch(to, from);
    let element = |to: &Type| {
        let parts = from.children().into_iter().map(|part| converted_type(part, to));
        let parts = parts.collect::<Converted<Vec<_>>>()?;
        Type::unify(&parts.iter().chain([to]).collect::<Vec<_>>()).ok_or_else(mismatch)
    };
    Ok(match (from, to) {
        (_, Type::Dynamic) => from.clone(),
        _ if from == to => to.clone(),
        (Type::Dynamic, _)
        | (Type::String, Type::Bool | Type::Number)
        | (Type::Bool | Type::Number, Type::String) => to.clone(),
        (Type::List(_) | Type::Set(_) | Type::Tuple(_), Type::List(to)) => Type::list(element(to)?),
        (Type::List(_) | Type::Set(_) | Type::Tuple(_), Type::Set(to)) => Type::set(element(to)?),
        (Type::Map(_) | Type::Object(_), Type::Map(to)) => Type::map(element(to)?),
        (Type::Tuple(from), Type::Tuple(to)) if from.len() == to.len() => {
            let parts = from.iter().zip(to.iter()).map(|(from, to)| converted_type(from, to));
            Type::tuple(parts.collect::<Converted<Vec<_>>>()?)
        }
        (Type::Map(_) | Type::Object(_), Type::Object(attributes)) => {
            let convert = |(name, to): (&String, &Type)| {
                let part = match from {
                    Type::Object(parts) => parts.get(name),
                    _ => from.children().pop(),
                };
                Ok((name.clone(), converted_type(part.ok_or_else(mismatch)?, to)?))
            };
            Type::object(attributes.iter().map(convert).collect::<Converted<Vec<_>>>()?)
        }
        _ => return Err(mismatch()),
    })
}
