//! Type constraints of variables, which add `optional(…)` to the types.

use std::collections::BTreeMap;

use hullform_model::value::ConversionError;
use hullform_model::{Diagnostic, Type, Value};

use crate::eval::Evaluator;
use crate::syntax::{Expr, ExprKind};

pub struct Constraint {
    pub ty: Type,
    /// Those of the elements or attributes, in the order of [`Type::children`].
    parts: Vec<Constraint>,
    /// For an optional attribute, what it is when it is left out or null.
    default: Option<Value>,
}

impl Constraint {
    pub(super) fn parse(expr: &Expr) -> Result<Self, Diagnostic> {
        const KEYWORDS: [&str; 9] =
            ["any", "bool", "list", "map", "number", "object", "set", "string", "tuple"];
        let invalid = |name: &str| {
            let error = Diagnostic::error("invalid type").at(expr.span);
            let error =
                error.hint("write one such as string, list(number) or object({ name = string })");
            match name {
                "optional" => error.detail("`optional` is for the attributes of an object."),
                _ if KEYWORDS.contains(&name) || name.is_empty() => error,
                _ => error.suggest(name, KEYWORDS),
            }
        };
        let (name, argument) = match &expr.kind {
            ExprKind::Call { name, arguments, .. } if arguments.len() == 1 => {
                (&*name.text, arguments.first())
            }
            _ => (expr.as_keyword().map_or("", |name| name), None),
        };
        let (ty, parts) = match (name, argument.map(|argument| (argument, &argument.kind))) {
            ("any", None) => (Type::Dynamic, Vec::new()),
            ("bool", None) => (Type::Bool, Vec::new()),
            ("number", None) => (Type::Number, Vec::new()),
            ("string", None) => (Type::String, Vec::new()),
            ("list", Some((element, _))) => Self::collection(Type::list, element)?,
            ("set", Some((element, _))) => Self::collection(Type::set, element)?,
            ("map", Some((element, _))) => Self::collection(Type::map, element)?,
            ("tuple", Some((_, ExprKind::Tuple(items)))) => {
                let parts = items.iter().map(Self::parse).collect::<Result<Vec<_>, _>>()?;
                (Type::tuple(parts.iter().map(|part| part.ty.clone())), parts)
            }
            ("object", Some((_, ExprKind::Object(entries)))) => {
                let mut parts = BTreeMap::new();
                for (key, part) in entries {
                    let name =
                        key.as_literal().and_then(Value::as_str).ok_or_else(|| invalid(""))?;
                    parts.insert(name, Self::attribute(part)?);
                }
                let ty = Type::object(parts.iter().map(|(name, part)| (*name, part.ty.clone())));
                (ty, parts.into_values().collect())
            }
            _ => return Err(invalid(name)),
        };
        Ok(Self { ty, parts, default: None })
    }

    /// As [`Constraint::parse`], with the bare `list` and `map` that only a whole type may be.
    pub(super) fn parse_whole(expr: &Expr) -> Result<Self, Diagnostic> {
        let ty = match expr.as_keyword().map(|name| &**name) {
            Some("list") => Type::list(Type::Dynamic),
            Some("map") => Type::map(Type::Dynamic),
            _ => return Self::parse(expr),
        };
        Ok(Self { ty, parts: Vec::new(), default: None })
    }

    fn collection(of: fn(Type) -> Type, element: &Expr) -> Result<(Type, Vec<Self>), Diagnostic> {
        let element = Self::parse(element)?;
        Ok((of(element.ty.clone()), vec![element]))
    }

    fn attribute(expr: &Expr) -> Result<Self, Diagnostic> {
        let (ty, default) = match &expr.kind {
            ExprKind::Call { name, arguments, .. } if &*name.text == "optional" => {
                match &arguments[..] {
                    [ty] => (ty, None),
                    [ty, default] => (ty, Some(default)),
                    _ => return Self::parse(expr),
                }
            }
            _ => return Self::parse(expr),
        };
        let constraint = Self::parse(ty)?;
        let default = match default {
            Some(expr) => constraint.constant(expr)?,
            None => Value::null(constraint.ty.clone()),
        };
        Ok(Self { default: Some(default), ..constraint })
    }

    pub(super) fn constant(&self, default: &Expr) -> Result<Value, Diagnostic> {
        self.apply(&Evaluator::CONSTANT.eval(default)?).map_err(|error| {
            let detail = format!("It does not fit the type: {error}.");
            Diagnostic::error("invalid default value").detail(detail).at(default.span)
        })
    }

    /// `value` with its optional attributes filled in, converted to the type.
    pub fn apply(&self, value: &Value) -> Result<Value, ConversionError> {
        self.fill(value).convert(&self.ty)
    }

    fn has_defaults(&self) -> bool {
        self.parts.iter().any(|part| part.default.is_some() || part.has_defaults())
    }

    fn fill(&self, value: &Value) -> Value {
        let filled = match (&self.ty, value.items(), value.entries()) {
            _ if !self.has_defaults() => return value.clone(),
            (Type::Object(types), _, Some(entries)) => {
                Value::object(types.keys().zip(&self.parts).filter_map(|(name, part)| {
                    let given =
                        entries.get(name).filter(|v| !v.is_null() || part.default.is_none());
                    Some((
                        name.clone(),
                        given.map(|v| part.fill(v)).or_else(|| part.default.clone())?,
                    ))
                }))
            }
            (Type::Map(_), _, Some(entries)) => Value::object(
                entries.iter().map(|(key, entry)| (key.clone(), self.parts[0].fill(entry))),
            ),
            (Type::List(_) | Type::Set(_) | Type::Tuple(_), Some(items), _) => Value::tuple(
                items.iter().zip(self.parts.iter().cycle()).map(|(item, part)| part.fill(item)),
            ),
            // Their own types may lack the optional attributes.
            _ if value.is_unknown() => Value::unknown(self.ty.clone()),
            _ if value.is_null() => Value::null(self.ty.clone()),
            _ => return value.clone(),
        };
        filled.marked(value.marks())
    }
}
