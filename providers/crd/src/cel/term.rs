//! The values that rules compute with.

use std::collections::BTreeMap;
use std::rc::Rc;

use kube_cel::cel::Value;
use kube_cel::cel::objects::{Key, OptionalValue};

use super::{Outcome, Stop, library};
use crate::node::{Data, Node};
use crate::schema::{Kind, ListType, Schema};

#[derive(Clone)]
pub(crate) enum Term {
    /// A part of the object that stops whatever reads it.
    Unreadable {
        stop: Stop,
        maybe_absent: bool,
    },
    Scalar(Value),
    List {
        items: Rc<[Term]>,
        ordered: bool,
    },
    Map(Rc<BTreeMap<String, Term>>),
    Optional(Option<Rc<Term>>),
    Type(&'static str),
}

impl Term {
    pub(crate) fn of(node: &Node, schema: Option<&Schema>) -> Self {
        match &node.data {
            Data::Null => Self::Scalar(Value::Null),
            Data::Unknown { maybe_null } => {
                Self::Unreadable { stop: Stop::Unknown, maybe_absent: *maybe_null }
            }
            Data::Bool(value) => Self::scalar(*value),
            Data::Integer(number) if schema.is_some_and(|schema| schema.kind == Kind::Number) => {
                Self::scalar(*number as f64)
            }
            Data::Integer(number) => Self::scalar(*number),
            Data::Float(number) => Self::scalar(*number),
            Data::String(text) => Self::formatted(text, schema.map_or("", |schema| &schema.format)),
            Data::List(items) => {
                let inner = schema.and_then(|schema| schema.items.as_deref());
                Self::List {
                    items: items.iter().map(|item| Self::of(item, inner)).collect(),
                    ordered: schema.is_none_or(|schema| schema.list_type == ListType::Atomic),
                }
            }
            Data::Object(fields) => {
                let field = |(name, node): (&String, &Node)| {
                    (name.clone(), Self::of(node, schema.and_then(|schema| schema.field(name))))
                };
                let present = fields.iter().filter(|(_, node)| !matches!(node.data, Data::Null));
                Self::Map(Rc::new(present.map(field).collect()))
            }
        }
    }

    /// Some formats give a string another type.
    fn formatted(text: &str, format: &str) -> Self {
        let convert =
            |function, text: &str| library::delegate(function, None, &[Self::scalar(text)]);
        let converted = match format {
            "date-time" => convert("timestamp", text),
            "date" => convert("timestamp", &format!("{text}T00:00:00Z")),
            "duration" => convert("duration", text),
            "byte" => convert("base64.decode", text),
            _ => return Self::scalar(text),
        };
        converted.unwrap_or(Self::Unreadable { stop: Stop::Unsupported, maybe_absent: false })
    }

    pub(super) fn scalar(value: impl Into<Value>) -> Self {
        Self::Scalar(value.into())
    }

    pub(super) fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::List { items: items.into_iter().collect(), ordered: true }
    }

    pub(crate) fn optional(inner: Option<Self>) -> Self {
        Self::Optional(inner.map(Rc::new))
    }

    pub(super) fn read(&self) -> Outcome {
        if let Self::Unreadable { stop, .. } = self { Err(stop.clone()) } else { Ok(self.clone()) }
    }

    pub(super) fn may_be_absent(&self) -> bool {
        matches!(self, Self::Unreadable { maybe_absent: true, .. })
    }

    pub(crate) fn as_bool(&self) -> Outcome<bool> {
        if let Self::Scalar(Value::Bool(value)) = self {
            Ok(*value)
        } else {
            Err(Stop::Unsupported)
        }
    }

    pub(crate) fn as_str(&self) -> Outcome<&str> {
        if let Self::Scalar(Value::String(text)) = self { Ok(text) } else { Err(Stop::Unsupported) }
    }

    /// The items of a list, or the keys of a map.
    pub(super) fn members(&self) -> Outcome<Rc<[Self]>> {
        match self {
            Self::List { items, .. } => Ok(items.clone()),
            Self::Map(fields) if fields.values().any(Self::may_be_absent) => Err(Stop::Unknown),
            Self::Map(fields) => Ok(fields.keys().map(|key| Self::scalar(key.as_str())).collect()),
            _ => Err(Stop::Unsupported),
        }
    }

    /// Roughly the work of copying it.
    pub(super) fn weight(&self) -> usize {
        match self {
            Self::Scalar(Value::String(text)) => text.len() / 16,
            Self::Scalar(Value::Bytes(bytes)) => bytes.len() / 16,
            Self::List { items, .. } => items.len(),
            _ => 0,
        }
    }

    pub(super) fn to_library(&self) -> Outcome<Value> {
        match self {
            Self::Unreadable { stop, .. } => Err(stop.clone()),
            Self::Scalar(value) => Ok(value.clone()),
            Self::List { items, .. } => {
                Ok(items.iter().map(Self::to_library).collect::<Outcome<Vec<_>>>()?.into())
            }
            Self::Map(fields) => {
                let field = |(key, term): (&String, &Self)| Ok((key.clone(), term.to_library()?));
                Ok(fields
                    .iter()
                    .map(field)
                    .collect::<Outcome<std::collections::HashMap<_, _>>>()?
                    .into())
            }
            Self::Optional(_) | Self::Type(_) => Err(Stop::Unsupported),
        }
    }

    pub(super) fn from_library(value: &Value) -> Outcome {
        match value {
            Value::List(items) => {
                Ok(Self::list(items.iter().map(Self::from_library).collect::<Outcome<Vec<_>>>()?))
            }
            Value::Map(map) => {
                let field = |(key, value): (&Key, &Value)| match key {
                    Key::String(key) => Ok((key.to_string(), Self::from_library(value)?)),
                    _ => Err(Stop::Unsupported),
                };
                Ok(Self::Map(Rc::new(map.map.iter().map(field).collect::<Outcome<_>>()?)))
            }
            Value::Opaque(opaque) => match opaque.downcast_ref::<OptionalValue>() {
                Some(optional) => {
                    Ok(Self::optional(optional.value().map(Self::from_library).transpose()?))
                }
                None => Ok(Self::Scalar(value.clone())),
            },
            Value::Function(..) => Err(Stop::Unsupported),
            _ => Ok(Self::Scalar(value.clone())),
        }
    }
}
