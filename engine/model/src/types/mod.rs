//! Terraform's type system.

mod json;

use std::fmt;
use std::sync::Arc;

use crate::{Named, named};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Type {
    /// `any`: not decided yet.
    #[default]
    Dynamic,
    Bool,
    Number,
    String,
    List(Arc<Type>),
    Set(Arc<Type>),
    Map(Arc<Type>),
    Tuple(Arc<Vec<Type>>),
    Object(Arc<Named<Type>>),
}

impl Type {
    pub fn list(element: Self) -> Self {
        Self::List(Arc::new(element))
    }

    pub fn set(element: Self) -> Self {
        Self::Set(Arc::new(element))
    }

    pub fn map(element: Self) -> Self {
        Self::Map(Arc::new(element))
    }

    pub fn tuple(elements: impl IntoIterator<Item = Self>) -> Self {
        Self::Tuple(Arc::new(elements.into_iter().collect()))
    }

    pub fn object<K: Into<String>>(attributes: impl IntoIterator<Item = (K, Self)>) -> Self {
        Self::Object(Arc::new(named(attributes)))
    }

    pub fn is_primitive(&self) -> bool {
        matches!(self, Self::Bool | Self::Number | Self::String)
    }

    /// Whether `any` appears at any depth.
    pub fn has_dynamic(&self) -> bool {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => element.has_dynamic(),
            Self::Tuple(elements) => elements.iter().any(Self::has_dynamic),
            Self::Object(attributes) => attributes.values().any(Self::has_dynamic),
            _ => *self == Self::Dynamic,
        }
    }

    /// The types of the elements or attributes.
    pub fn children(&self) -> Vec<&Self> {
        match self {
            Self::List(element) | Self::Set(element) | Self::Map(element) => vec![element],
            Self::Tuple(elements) => elements.iter().collect(),
            Self::Object(attributes) => attributes.values().collect(),
            _ => Vec::new(),
        }
    }

    /// The one type that values of all of `types` can be converted to, if there is one.
    ///
    /// `any`, which is the type of a bare `null`, fits whatever the others agree on.
    pub fn unify(types: &[&Self]) -> Option<Self> {
        let decided: Vec<&Self> =
            types.iter().copied().filter(|ty| **ty != Self::Dynamic).collect();
        let Some(&first) = decided.first() else { return Some(Self::Dynamic) };
        let all = |test: fn(&Self) -> bool| decided.iter().all(|ty| test(ty));
        let any = |test: fn(&Self) -> bool| decided.iter().any(|ty| test(ty));
        let element =
            || Self::unify(&decided.iter().flat_map(|ty| ty.children()).collect::<Vec<_>>());

        if decided.iter().all(|ty| *ty == first) {
            Some(first.clone())
        } else if all(Self::is_primitive) {
            any(|ty| *ty == Self::String).then_some(Self::String)
        } else if all(|ty| matches!(ty, Self::Map(_) | Self::Object(_))) {
            Self::unify_alike(&decided).or_else(|| element().map(Self::map))
        } else if all(|ty| matches!(ty, Self::List(_) | Self::Set(_) | Self::Tuple(_))) {
            let is_set =
                any(|ty| matches!(ty, Self::Set(_))) && !any(|ty| matches!(ty, Self::List(_)));
            Self::unify_alike(&decided)
                .or_else(|| element().map(if is_set { Self::set } else { Self::list }))
        } else {
            None
        }
    }

    /// Unifies tuples of one length, or objects with the same attributes, part by part.
    fn unify_alike(types: &[&Self]) -> Option<Self> {
        let first = *types.first()?;
        let alike = |other: &&Self| match (first, other) {
            (Self::Tuple(a), Self::Tuple(b)) => a.len() == b.len(),
            (Self::Object(a), Self::Object(b)) => a.keys().eq(b.keys()),
            _ => false,
        };
        if !types.iter().all(alike) {
            return None;
        }
        let rows: Vec<Vec<&Self>> = types.iter().map(|ty| ty.children()).collect();
        let column = |at: usize| Self::unify(&rows.iter().map(|row| row[at]).collect::<Vec<_>>());
        let parts = (0..rows[0].len()).map(column).collect::<Option<Vec<_>>>()?;
        Some(match first {
            Self::Object(attributes) => Self::object(attributes.keys().cloned().zip(parts)),
            _ => Self::tuple(parts),
        })
    }

    /// The type as a `variable` block spells it, such as `list(string)`.
    pub fn as_written(&self) -> String {
        let parts = self.children().into_iter().map(Self::as_written);
        match self {
            Self::Dynamic => "any".to_owned(),
            Self::Bool | Self::Number | Self::String => self.to_string(),
            Self::List(element) => format!("list({})", element.as_written()),
            Self::Set(element) => format!("set({})", element.as_written()),
            Self::Map(element) => format!("map({})", element.as_written()),
            Self::Tuple(_) => format!("tuple([{}])", parts.collect::<Vec<_>>().join(", ")),
            Self::Object(attributes) => {
                let parts = attributes.keys().zip(parts).map(|(name, ty)| format!("{name} = {ty}"));
                format!("object({{ {} }})", parts.collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// The name used in messages, such as "list of string".
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dynamic => f.write_str("any type"),
            Self::Bool => f.write_str("bool"),
            Self::Number => f.write_str("number"),
            Self::String => f.write_str("string"),
            Self::List(element) => write!(f, "list of {element}"),
            Self::Set(element) => write!(f, "set of {element}"),
            Self::Map(element) => write!(f, "map of {element}"),
            Self::Tuple(_) => f.write_str("tuple"),
            Self::Object(_) => f.write_str("object"),
        }
    }
}
