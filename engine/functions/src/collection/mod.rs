//! Lists, tuples, sets, maps and objects.

pub(crate) mod mapping;
pub(crate) mod search;
pub(crate) mod sequence;
pub(crate) mod set;

use hullform_model::{Data, Type, Value};

use crate::call::{Call, Fault, Outcome};

/// The items of an argument that must be a list or a tuple.
fn indexed<'a>(call: &'a Call, at: usize) -> Outcome<&'a [Value]> {
    match call[at].data() {
        Data::List(_, items) | Data::Tuple(items) => Ok(items),
        _ => Err(call.mismatch(at, "a list or a tuple")),
    }
}

/// The items of an argument that must be a list, a set or a tuple.
fn members<'a>(call: &'a Call, at: usize) -> Outcome<&'a [Value]> {
    call[at].items().ok_or_else(|| call.mismatch(at, "a list, a set or a tuple"))
}

/// A list if `source` has an element type, and a tuple otherwise.
fn sequence_like(source: &Value, items: impl IntoIterator<Item = Value>) -> Value {
    match source.data() {
        Data::List(element, _) | Data::Set(element, _) | Data::Map(element, _) => {
            Value::list(element.clone(), items)
        }
        _ => Value::tuple(items),
    }
}

/// Whether the length is still open: the unknown elements of a set may turn out equal.
pub(crate) fn has_unknown_length(value: &Value) -> bool {
    match value.data() {
        Data::Set(_, items) => items.len() > 1 && !value.is_wholly_known(),
        _ => value.is_unknown(),
    }
}

/// Whether `value` is, or may turn out to be, a list, a set or a tuple.
pub(crate) fn may_be_sequence(value: &Value) -> bool {
    let ty = value.as_unknown().map(|unknown| &unknown.ty);
    value.items().is_some()
        || matches!(ty, Some(Type::Dynamic | Type::List(_) | Type::Set(_) | Type::Tuple(_)))
}

/// The type that all elements have, or `any` if there is no such thing.
fn element_type(collection: &Value) -> Type {
    match collection.ty() {
        Type::List(element) | Type::Set(element) | Type::Map(element) => (*element).clone(),
        _ => Type::Dynamic,
    }
}

fn first_type(call: &Call) -> Outcome<Type> {
    Ok(call[0].ty())
}

fn common_type(values: &[Value]) -> Outcome<Type> {
    let types: Vec<Type> = values.iter().map(Value::ty).collect();
    Type::unify(&types.iter().collect::<Vec<_>>())
        .ok_or_else(|| Fault::new("the arguments have no type in common"))
}

/// Every argument, converted to `ty`.
fn all_as(call: &Call, ty: &Type) -> Outcome<Vec<Value>> {
    let convert = |(at, value): (usize, &Value)| value.convert(ty).map_err(Fault::unfit(at));
    call.arguments.iter().enumerate().map(convert).collect()
}

/// Equal for wholly known values of one type exactly when they are, so that they can be hashed.
fn fingerprint(value: &Value) -> String {
    match value.as_number() {
        // JSON has no infinities.
        Some(number) => number.to_string(),
        None => value.to_json_text(),
    }
}
