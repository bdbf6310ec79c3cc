//! Attributes, indexes and splats.

use hullform_model::address::quote;
use hullform_model::value::Origin;
use hullform_model::{Data, Diagnostic, PathStep, Type, Value};

use super::{Evaluated, Evaluator};
use crate::syntax::Step;

impl Evaluator<'_> {
    pub(super) fn traverse(&self, start: Value, steps: &[Step]) -> Evaluated {
        steps.iter().try_fold(start, |value, step| {
            let next = match step {
                Step::Attribute(name) => attribute(&value, &name.text),
                Step::Index(key) => index(&value, &self.eval(key)?),
                Step::Splat(each, _) => self.splat(&value, each),
            };
            Ok(next.map_err(|error| error.or_at(step.span()))?.marked(value.marks()))
        })
    }

    fn splat(&self, source: &Value, each: &[Step]) -> Evaluated {
        let apply = |item: &Value| self.traverse(item.clone(), each);
        let results = || source.children().map(apply).collect::<Evaluated<Vec<_>>>();
        let is_sequence = |ty: &Type| matches!(ty, Type::List(_) | Type::Set(_) | Type::Tuple(_));
        let type_of = |element: &Type| apply(&Value::unknown(element.clone())).map(|v| v.ty());
        match source.data() {
            Data::Null(ty) if is_sequence(ty) => Err(Diagnostic::error("splat of null value")
                .detail(format!("This {ty} is null, so it has no elements."))),
            Data::Null(_) => Ok(Value::tuple([])),
            Data::Unknown(unknown) if unknown.never_null && unknown.ty.is_primitive() => {
                Ok(Value::tuple([apply(source)?]))
            }
            Data::Unknown(unknown) => Ok(Value::unknown(match &unknown.ty {
                Type::List(element) | Type::Set(element) => Type::list(type_of(element)?),
                _ => Type::Dynamic,
            })),
            Data::Tuple(_) => Ok(Value::tuple(results()?)),
            Data::List(element, _) | Data::Set(element, _) => {
                let results = results()?;
                let ty =
                    results.first().map_or_else(|| type_of(element), |first| Ok(first.ty()))?;
                let uniform = results.iter().all(|result| result.ty() == ty);
                Ok(if uniform { Value::list(ty, results) } else { Value::tuple(results) })
            }
            _ => Ok(Value::tuple([apply(source)?])),
        }
    }
}

fn attribute(value: &Value, name: &str) -> Evaluated {
    let unsupported = |detail: String| Diagnostic::error("unsupported attribute").detail(detail);
    let missing = |names: &mut dyn Iterator<Item = &String>| {
        let error = unsupported(format!("There is no attribute or key {}.", quote(name)));
        if value.is_sensitive() { error } else { error.suggest(name, names) }
    };
    if let Some(entries) = value.entries() {
        return entries.get(name).cloned().ok_or_else(|| missing(&mut entries.keys()));
    } else if value.is_null() {
        return Err(unsupported(format!("This value is null, so it has no {}.", quote(name))));
    }
    let ty = match value.ty() {
        Type::Dynamic => Type::Dynamic,
        Type::Map(element) => (*element).clone(),
        Type::Object(types) => {
            types.get(name).cloned().ok_or_else(|| missing(&mut types.keys()))?
        }
        ty @ (Type::List(_) | Type::Set(_) | Type::Tuple(_)) => {
            return Err(unsupported(format!("A {ty} has no attributes."))
                .hint(format!("use [0].{name} for one element, or [*].{name} for all")));
        }
        ty => return Err(unsupported(format!("A {ty} has no attributes."))),
    };
    Ok(unknown_part(value, PathStep::Key(name.to_owned()), ty))
}

fn index(collection: &Value, key: &Value) -> Evaluated {
    let invalid = |detail: &str| Diagnostic::error("invalid index").detail(detail);
    let key_as =
        |ty: Type| key.convert(&ty).map_err(|error| invalid(&format!("Wrong key: {error}.")));
    let unknown_element = || match collection.ty() {
        Type::List(element) | Type::Map(element) => Value::unknown((*element).clone()),
        _ => Value::unknown(Type::Dynamic),
    };
    // Only the outermost shape matters, and the whole type of a large object is costly.
    let shape = match collection.data() {
        Data::Map(..) | Data::Object(_) => Type::map(Type::Dynamic),
        Data::List(..) | Data::Tuple(_) => Type::list(Type::Dynamic),
        _ => collection.ty(),
    };
    let found = match shape {
        _ if collection.is_null() => {
            return Err(invalid("This value is null, so it has no elements."));
        }
        _ if key.is_null() => return Err(invalid("The key is null.")),
        Type::Dynamic => Value::unknown(Type::Dynamic),
        Type::Map(_) | Type::Object(_) => match key_as(Type::String)?.as_str() {
            None => unknown_element(),
            Some(name) => attribute(collection, name).map_err(|error| {
                if key.is_sensitive() { invalid("There is no such key.") } else { error }
            })?,
        },
        Type::List(_) | Type::Tuple(_) => match key_as(Type::Number)? {
            key if key.is_unknown() => unknown_element(),
            key => {
                let position = key.as_i64().and_then(|position| usize::try_from(position).ok());
                let position =
                    position.ok_or_else(|| invalid("An index is a whole number from 0."))?;
                element(collection, position, &shape)?
            }
        },
        Type::Set(_) => {
            let error = invalid("A set's elements have no index or key.");
            return Err(error.hint("use a for expression, or tolist()"));
        }
        ty => return Err(invalid(&format!("A {ty} has no elements."))),
    };
    Ok(found.marked(key.marks()))
}

fn element(sequence: &Value, position: usize, shape: &Type) -> Evaluated {
    let beyond = |length: usize| {
        Diagnostic::error("invalid index").detail(match length {
            0 => "The collection is empty.".to_owned(),
            _ => format!("The collection's last index is {}.", length - 1),
        })
    };
    let ty = match (sequence.items(), shape) {
        (Some(items), _) => return items.get(position).cloned().ok_or_else(|| beyond(items.len())),
        (None, Type::Tuple(types)) => types.get(position).ok_or_else(|| beyond(types.len()))?,
        (None, Type::List(element)) => element,
        (None, _) => &Type::Dynamic,
    };
    Ok(unknown_part(sequence, PathStep::Index(position), ty.clone()))
}

/// A part of an unknown comes from the same place as the whole.
fn unknown_part(whole: &Value, step: PathStep, ty: Type) -> Value {
    match whole.as_unknown().and_then(|unknown| unknown.origin()).cloned() {
        Some(Origin { address, path }) => {
            Value::unknown_from(ty, Origin { address, path: path.then(step) })
        }
        None => Value::unknown(ty),
    }
}
