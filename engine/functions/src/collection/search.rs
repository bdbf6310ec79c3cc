//! Asking about a collection, and picking from it.

use std::collections::HashSet;

use hullform_model::{Data, Type, Value};
use unicode_segmentation::UnicodeSegmentation;

use super::{
    common_type, element_type, fingerprint, first_type, has_unknown_length, indexed, members,
    sequence_like,
};
use crate::Function;
use crate::call::{Call, Fault, Outcome};
use crate::signature::{ANY, CONTAINER, Kind, LIST, NUMBER, Parameter, Sees};

const BOOLS: Parameter = Parameter::of(Kind::List(&Kind::Bool)).unknowns(Sees::Inside);
const OUTLINE: Parameter = ANY.unknowns(Sees::Inside);
const CANDIDATE: Parameter = ANY.nullable().unknowns(Sees::Anywhere);

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::new("alltrue", &[BOOLS], Kind::Bool, alltrue),
    Function::new("anytrue", &[BOOLS], Kind::Bool, anytrue),
    Function::new("coalesce", &[CANDIDATE], Kind::Any, coalesce).at_least(1),
    Function::new("coalescelist", &[CANDIDATE], Kind::Any, coalescelist).at_least(1),
    Function::new("contains", &[OUTLINE, OUTLINE], Kind::Bool, contains),
    Function::generic("element", &[CONTAINER, NUMBER], element_result_type, element),
    Function::new("index", &[OUTLINE, OUTLINE], Kind::Number, index),
    Function::new("length", &[CONTAINER.unknowns(Sees::Anywhere)], Kind::Number, length),
    Function::generic("matchkeys", &[LIST, LIST, LIST], first_type, matchkeys),
    Function::generic("one", &[OUTLINE], |call| Ok(element_type(&call[0])), one),
];

fn alltrue(call: &Call) -> Outcome {
    Ok(match call[0].children().find(|item| item.as_bool() != Some(true)) {
        Some(item) if item.is_unknown() => Value::unknown(Type::Bool),
        obstacle => obstacle.is_none().into(),
    })
}

fn anytrue(call: &Call) -> Outcome {
    let verdict = |item: &Value| (!item.is_unknown()).then(|| item.as_bool() == Some(true));
    Ok(any_of(call[0].children().map(verdict)))
}

/// True if one verdict is, else unknown if one is still open.
fn any_of(verdicts: impl Iterator<Item = Option<bool>>) -> Value {
    let mut result = Value::from(false);
    for verdict in verdicts {
        match verdict {
            Some(true) => return true.into(),
            Some(false) => {}
            None => result = Value::unknown(Type::Bool),
        }
    }
    result
}

/// The language's `==`, which converts nothing. `None` until apply can tell.
fn equal(a: &Value, b: &Value) -> Option<bool> {
    if a.is_wholly_known() && b.is_wholly_known() {
        return Some(a == b && (a.is_null() || a.ty() == b.ty()));
    }
    let (a_type, b_type) = (a.ty(), b.ty());
    let may_be_null = |value: &Value| value.is_null() || value.is_unknown();
    let may_agree = a_type == b_type || a_type.has_dynamic() || b_type.has_dynamic();
    (!(may_agree || may_be_null(a) && may_be_null(b))).then_some(false)
}

fn coalesce(call: &Call) -> Outcome {
    // Terraform converts no collection once an argument of undecided type is among them.
    let types: Vec<Type> = call.arguments.iter().map(Value::ty).collect();
    let is_undecided = types.contains(&Type::Dynamic) && !types.iter().any(Type::is_primitive);
    let ty = if is_undecided { Type::Dynamic } else { common_type(&call.arguments)? };
    let is_blank = |value: &Value| value.is_null() || value.as_str() == Some("");
    match call.arguments.iter().position(|value| !is_blank(value)) {
        // It may turn out blank, so it says nothing of where the result comes from.
        Some(at) if call[at].is_unknown() => Ok(Value::unknown(ty)),
        Some(at) => call[at].convert(&ty).map_err(Fault::unfit(at)),
        None => Err(Fault::new("every argument is null or an empty string")),
    }
}

fn coalescelist(call: &Call) -> Outcome {
    let known = call.arguments.iter().take_while(|value| !value.is_unknown());
    let is_list = |value: &Value| matches!(value.ty(), Type::List(_) | Type::Tuple(_));
    if let Some(at) = known.map(is_list).position(|is_list| !is_list) {
        return Err(call.mismatch(at, "a list or a tuple"));
    }
    match call.arguments.iter().find(|list| list.is_unknown() || list.children().next().is_some()) {
        Some(list) if list.is_unknown() => Ok(Value::unknown(Type::Dynamic)),
        Some(list) => Ok(list.clone()),
        None => Err(Fault::new("every argument is null or empty")),
    }
}

fn contains(call: &Call) -> Outcome {
    Ok(any_of(members(call, 0)?.iter().map(|item| equal(item, &call[1]))))
}

fn element_result_type(call: &Call) -> Outcome<Type> {
    match call[0].ty() {
        Type::Dynamic | Type::List(_) | Type::Tuple(_) => Ok(element_type(&call[0])),
        _ => Err(call.mismatch(0, "a list or a tuple")),
    }
}

fn element(call: &Call) -> Outcome {
    let items = indexed(call, 0)?;
    let position = call.integer(1)?.checked_rem_euclid(items.len() as i64);
    Ok(items[position.ok_or_else(|| Fault::at(0, "must not be empty"))? as usize].clone())
}

fn index(call: &Call) -> Outcome {
    let mut verdicts = indexed(call, 0)?.iter().map(|item| equal(item, &call[1])).enumerate();
    match verdicts.find(|(_, verdict)| *verdict != Some(false)) {
        Some((position, Some(_))) => Ok(position.into()),
        Some((_, None)) => Ok(Value::unknown(Type::Number)),
        None => Err(Fault::at(1, "the list does not hold this value")),
    }
}

fn length(call: &Call) -> Outcome {
    let value = &call[0];
    let length = match value.data() {
        Data::String(text) => Some(text.graphemes(true).count()),
        Data::List(_, items) | Data::Set(_, items) | Data::Tuple(items) => {
            (!has_unknown_length(value)).then_some(items.len())
        }
        Data::Map(_, entries) | Data::Object(entries) => Some(entries.len()),
        _ => match value.ty() {
            Type::Bool | Type::Number => return Err(call.mismatch(0, "a string or a collection")),
            ty @ (Type::Tuple(_) | Type::Object(_)) => Some(ty.children().len()),
            _ => None,
        },
    };
    Ok(length.map_or(Value::unknown(Type::Number), Value::from))
}

fn matchkeys(call: &Call) -> Outcome {
    let ty = common_type(&call.arguments[1..])?;
    let converted = |at: usize| call[at].convert(&ty).map_err(Fault::unfit(at));
    let keys = converted(1)?;
    let wanted: HashSet<String> = converted(2)?.children().map(fingerprint).collect();
    if call.items(0).len() != call.items(1).len() {
        return Err(Fault::at(1, "there must be as many keys as values"));
    }
    let pairs = call[0].children().zip(keys.children());
    let matching = pairs.filter(|(_, key)| wanted.contains(&fingerprint(key)));
    Ok(sequence_like(&call[0], matching.map(|(value, _)| value.clone())))
}

fn one(call: &Call) -> Outcome {
    match members(call, 0)? {
        [] => Ok(Value::null(element_type(&call[0]))),
        [only] => Ok(only.clone()),
        _ if has_unknown_length(&call[0]) => Ok(Value::unknown(element_type(&call[0]))),
        _ => Err(Fault::at(0, "must have at most one element")),
    }
}
