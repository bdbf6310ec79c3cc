//! Building one sequence from others.

use std::collections::HashSet;

use hullform_model::{Data, Marks, Number, Type, Value};

use super::{
    all_as, common_type, element_type, fingerprint, first_type, has_unknown_length, indexed,
    may_be_sequence, members, sequence_like,
};
use crate::call::{Call, Fault, Outcome};
use crate::signature::{CONTAINER, Kind, LIST, NUMBER, Parameter, STRINGS, Sees};
use crate::{Function, limits};

/// Terraform's own limit.
const MAX_RANGE: usize = 1024;

const CHUNKED: Parameter = Parameter { kind: LIST.kind, ..CONTAINER };

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::generic("chunklist", &[CHUNKED, NUMBER], chunklist_type, chunklist),
    Function::new("compact", &[STRINGS], Kind::STRINGS, compact),
    Function::generic("concat", &[CONTAINER], concat_type, concat).at_least(1),
    Function::generic("distinct", &[LIST], first_type, distinct),
    Function::new("flatten", &[CONTAINER], Kind::Any, flatten),
    Function::new("range", &[NUMBER; 3], Kind::List(&Kind::Number), range).optional_after(1),
    Function::generic("reverse", &[CONTAINER], reverse_type, reverse),
    Function::generic("slice", &[CONTAINER, NUMBER, NUMBER], slice_type, slice),
    Function::new("sort", &[STRINGS.unknowns(Sees::Inside)], Kind::STRINGS, sort),
];

fn chunklist_type(call: &Call) -> Outcome<Type> {
    Ok(Type::list(call[0].ty()))
}

fn chunklist(call: &Call) -> Outcome {
    let size = Some(call.count(1)?).filter(|size| *size > 0).unwrap_or(usize::MAX);
    let chunks = call.items(0).chunks(size).map(|chunk| sequence_like(&call[0], chunk.to_vec()));
    Ok(Value::list(call[0].ty(), chunks))
}

fn compact(call: &Call) -> Outcome {
    let filled = call[0].children().filter(|item| item.as_str().is_some_and(|s| !s.is_empty()));
    Ok(Value::list(Type::String, filled.cloned()))
}

/// Lists whose types agree give a list, and anything else a tuple.
fn joined_list_type(call: &Call) -> Option<Type> {
    let is_list = |value: &Value| match value.data() {
        Data::Unknown(unknown) => matches!(unknown.ty, Type::List(_)),
        data => matches!(data, Data::List(..)),
    };
    call.arguments.iter().all(is_list).then(|| common_type(&call.arguments).ok())?
}

fn concat_type(call: &Call) -> Outcome<Type> {
    Ok(joined_list_type(call).unwrap_or_default())
}

fn concat(call: &Call) -> Outcome {
    let lengths = (0..call.arguments.len()).map(|at| Ok(indexed(call, at)?.len()));
    limits::check_elements(lengths.sum::<Outcome<usize>>()?)?;
    let Some(ty) = joined_list_type(call) else {
        return Ok(Value::tuple(call.arguments.iter().flat_map(Value::children).cloned()));
    };
    let lists = all_as(call, &ty)?;
    Ok(sequence_like(&lists[0], lists.iter().flat_map(Value::children).cloned()))
}

fn distinct(call: &Call) -> Outcome {
    let mut seen = HashSet::new();
    let firsts = call[0].children().filter(|item| seen.insert(fingerprint(item)));
    Ok(sequence_like(&call[0], firsts.cloned()))
}

fn flatten(call: &Call) -> Outcome {
    members(call, 0)?;
    let (mut leaves, mut marks, mut is_known) = (Vec::new(), Marks::NONE, true);
    let mut pending = vec![&call[0]];
    while let Some(value) = pending.pop() {
        if may_be_sequence(value) {
            marks.add(value.marks());
            is_known &= !has_unknown_length(value);
            pending.extend(value.items().into_iter().flatten().rev());
        } else {
            leaves.push(value.clone());
            limits::check_elements(leaves.len())?;
        }
    }
    Ok(if is_known { Value::tuple(leaves) } else { Value::unknown(Type::Dynamic) }.marked(&marks))
}

fn range(call: &Call) -> Outcome {
    let (start, end) = match call.arguments.len() {
        1 => (0.into(), call.number(0)),
        _ => (call.number(0), call.number(1)),
    };
    let step = match call.arguments.len() {
        3 => call.number(2),
        _ => Number::from(if end < start { -1 } else { 1 }),
    };
    let heading = start.cmp(&end);
    if heading.is_ne() && heading != Number::from(0).cmp(&step) {
        return Err(Fault::at(2, "the step must lead from the start towards the end"));
    }
    let numbers: Vec<Value> = std::iter::successors(Some(start), |last| last.checked_add(&step))
        .take_while(|number| heading.is_ne() && number.cmp(&end) == heading)
        .take(MAX_RANGE + 1)
        .map(Value::from)
        .collect();
    if numbers.len() > MAX_RANGE {
        return Err(Fault::new(format!(
            "the result would exceed the limit of {MAX_RANGE} numbers"
        )));
    }
    Ok(Value::list(Type::Number, numbers))
}

fn reverse_type(call: &Call) -> Outcome<Type> {
    match call[0].ty() {
        Type::Dynamic => Ok(Type::Dynamic),
        Type::List(_) | Type::Set(_) => Ok(Type::list(element_type(&call[0]))),
        Type::Tuple(types) => Ok(Type::tuple(types.iter().rev().cloned())),
        _ => Err(call.mismatch(0, "a list, a set or a tuple")),
    }
}

fn reverse(call: &Call) -> Outcome {
    if has_unknown_length(&call[0]) {
        return reverse_type(call).map(Value::unknown);
    }
    Ok(sequence_like(&call[0], members(call, 0)?.iter().rev().cloned()))
}

fn slice_type(call: &Call) -> Outcome<Type> {
    match call[0].ty() {
        list @ Type::List(_) => Ok(list),
        Type::Dynamic | Type::Tuple(_) => Ok(Type::Dynamic),
        _ => Err(call.mismatch(0, "a list or a tuple")),
    }
}

fn slice(call: &Call) -> Outcome {
    let (items, start, end) = (indexed(call, 0)?, call.count(1)?, call.count(2)?);
    let head = items.get(..end).ok_or_else(|| Fault::at(2, "must not exceed the length"))?;
    let part = head.get(start..).ok_or_else(|| Fault::at(1, "must not exceed the end index"))?;
    Ok(sequence_like(&call[0], part.to_vec()))
}

fn sort(call: &Call) -> Outcome {
    let mut items = call.items(0).to_vec();
    if !call[0].is_wholly_known() {
        // Any element may land anywhere, but the length stays.
        items.fill(Value::unknown(Type::String));
    } else if items.iter().any(Value::is_null) {
        return Err(Fault::at(0, "must not hold null"));
    }
    items.sort_by(|a, b| a.as_str().cmp(&b.as_str()));
    Ok(Value::list(Type::String, items))
}
