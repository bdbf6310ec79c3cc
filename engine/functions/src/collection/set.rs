//! Set algebra.

use std::collections::HashSet;

use hullform_model::{Type, Value};

use super::{all_as, common_type, element_type, fingerprint, has_unknown_length, may_be_sequence};
use crate::call::{Call, Fault, Outcome};
use crate::signature::{CONTAINER, Kind, Parameter, Sees};
use crate::{Function, limits};

const SET: Parameter = Parameter::of(Kind::Set(&Kind::Any));

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::generic("setintersection", &[SET], set_type, |call| sift(call, true)).at_least(1),
    Function::generic("setproduct", &[CONTAINER], product_type, setproduct).at_least(2),
    Function::generic("setsubtract", &[SET, SET], set_type, |call| sift(call, false)),
    Function::generic("setunion", &[SET.unknowns(Sees::Inside)], set_type, setunion).at_least(1),
];

fn set_type(call: &Call) -> Outcome<Type> {
    common_type(&call.arguments)
}

fn setunion(call: &Call) -> Outcome {
    let sets = all_as(call, &set_type(call)?)?;
    Ok(Value::set(element_type(&sets[0]), sets.iter().flat_map(Value::children).cloned()))
}

/// Keeps the elements of the first set that are in all of the others, or in none.
fn sift(call: &Call, keep_shared: bool) -> Outcome {
    let sets = all_as(call, &set_type(call)?)?;
    let others: Vec<HashSet<String>> =
        sets[1..].iter().map(|set| set.children().map(fingerprint).collect()).collect();
    let kept = sets[0].children().filter(|item| {
        let item = fingerprint(item);
        others.iter().all(|other| other.contains(&item) == keep_shared)
    });
    Ok(Value::set(element_type(&sets[0]), kept.cloned()))
}

/// Each argument as a list or a set, whose elements have one type.
fn factors(call: &Call) -> Outcome<Vec<Value>> {
    let factor = |(at, argument): (usize, &Value)| match argument.ty() {
        Type::Tuple(_) => argument.convert(&Type::list(Type::Dynamic)).map_err(Fault::unfit(at)),
        _ if may_be_sequence(argument) => Ok(argument.clone()),
        _ => Err(call.mismatch(at, "a list, a set or a tuple")),
    };
    call.arguments.iter().enumerate().map(factor).collect()
}

fn product_type(call: &Call) -> Outcome<Type> {
    let factors = factors(call)?;
    let row = Type::tuple(factors.iter().map(element_type));
    Ok(match factors.iter().map(Value::ty).collect::<Vec<_>>() {
        types if types.contains(&Type::Dynamic) => Type::Dynamic,
        types if types.iter().any(|ty| matches!(ty, Type::Set(_))) => Type::set(row),
        _ => Type::list(row),
    })
}

fn setproduct(call: &Call) -> Outcome {
    let (factors, ty) = (factors(call)?, product_type(call)?);
    if factors.iter().any(has_unknown_length) {
        return Ok(Value::unknown(ty));
    }
    let factors: Vec<&[Value]> = factors.iter().filter_map(Value::items).collect();
    let count = factors.iter().fold(1, |count: usize, items| count.saturating_mul(items.len()));
    limits::check_elements(count.saturating_mul(factors.len()))?;
    // A row's number, written with each factor as one digit, says which items it holds.
    let rows = (0..count).map(|number| {
        let mut weight = count;
        Value::tuple(factors.iter().map(|items| {
            weight /= items.len();
            items[number / weight % items.len()].clone()
        }))
    });
    Ok(match ty {
        Type::Set(row) => Value::set((*row).clone(), rows),
        Type::List(row) => Value::list((*row).clone(), rows),
        _ => Value::unknown(ty),
    })
}
