//! Maps and objects.

use std::collections::BTreeMap;

use hullform_model::{Data, Named, Type, Value};

use super::{element_type, indexed, sequence_like};
use crate::Function;
use crate::call::{Call, Fault, Outcome};
use crate::signature::{CONTAINER, Kind, Parameter, STRING, STRINGS, Sees, UNTOUCHED};

const MAPPING: &str = "a map or an object";
const GROUPS: Kind = Kind::Map(&Kind::STRINGS);

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::new("keys", &[CONTAINER.unknowns(Sees::Anywhere)], Kind::Any, keys),
    Function::generic("lookup", &[CONTAINER, STRING, UNTOUCHED], lookup_type, lookup)
        .optional_after(2),
    Function::generic("merge", &[CONTAINER.nullable()], merge_type, merge).at_least(0),
    Function::new("transpose", &[Parameter::of(GROUPS)], GROUPS, transpose),
    Function::generic("values", &[CONTAINER], values_type, values),
    Function::generic("zipmap", &[STRINGS, CONTAINER], zipmap_type, zipmap),
];

fn entries<'a>(call: &'a Call, at: usize) -> Outcome<&'a Named<Value>> {
    call[at].entries().ok_or_else(|| call.mismatch(at, MAPPING))
}

fn keys(call: &Call) -> Outcome {
    match call[0].data() {
        Data::Map(_, entries) => Ok(Value::list(Type::String, entries.keys().map(Value::string))),
        Data::Object(entries) => Ok(Value::tuple(entries.keys().map(Value::string))),
        _ => match call[0].ty() {
            Type::Dynamic => Ok(Value::unknown(Type::Dynamic)),
            Type::Map(_) => Ok(Value::unknown(Type::list(Type::String))),
            Type::Object(attributes) => Ok(Value::tuple(attributes.keys().map(Value::string))),
            _ => Err(call.mismatch(0, MAPPING)),
        },
    }
}

fn lookup_type(call: &Call) -> Outcome<Type> {
    match (call[0].ty(), call[1].as_str()) {
        (Type::Object(attributes), Some(key)) => match attributes.get(key) {
            Some(ty) => Ok(ty.clone()),
            None => call.arguments.get(2).map(Value::ty).ok_or_else(|| no_such_key(call)),
        },
        (Type::Dynamic | Type::Map(_) | Type::Object(_), _) => Ok(element_type(&call[0])),
        _ => Err(call.mismatch(0, MAPPING)),
    }
}

fn lookup(call: &Call) -> Outcome {
    let found = entries(call, 0)?.get(call.text(1)).cloned();
    let default = match (call[0].data(), call.arguments.get(2)) {
        (Data::Map(ty, _), Some(default)) => Some(default.convert(ty).map_err(Fault::unfit(2))?),
        (_, default) => default.cloned(),
    };
    found.or(default).ok_or_else(|| no_such_key(call))
}

fn no_such_key(call: &Call) -> Fault {
    call.reject(1, "there is no default, and no such key")
}

/// The type of all the arguments, if they are maps of one type.
fn merged_map_type(call: &Call) -> Option<Type> {
    let map_type = |value: &Value| match value.data() {
        Data::Object(_) => None,
        _ => Some(value.ty()).filter(|ty| matches!(ty, Type::Map(_))),
    };
    let mut types = call.arguments.iter().map(map_type);
    types.next()?.filter(|first| types.all(|ty| ty.as_ref() == Some(first)))
}

fn merge_type(call: &Call) -> Outcome<Type> {
    let (mut attributes, mut is_known) = (BTreeMap::new(), true);
    for (at, argument) in call.arguments.iter().enumerate() {
        match (argument.entries(), argument.ty()) {
            (Some(entries), _) => {
                attributes.extend(entries.iter().map(|(k, v)| (k.clone(), v.ty())))
            }
            _ if argument.is_null() => {}
            (_, Type::Object(types)) => attributes.extend((*types).clone()),
            (_, Type::Dynamic | Type::Map(_)) => is_known = false,
            _ => return Err(call.mismatch(at, MAPPING)),
        }
    }
    let object = is_known.then(|| Type::object(attributes));
    Ok(merged_map_type(call).or(object).unwrap_or_default())
}

fn merge(call: &Call) -> Outcome {
    let mut merged = BTreeMap::new();
    for (at, argument) in call.arguments.iter().enumerate() {
        if !matches!(argument.data(), Data::Null(Type::Dynamic | Type::Map(_) | Type::Object(_))) {
            merged.extend(entries(call, at)?);
        }
    }
    let merged = merged.into_iter().map(|(key, value)| (key, value.clone()));
    Ok(match merged_map_type(call) {
        Some(Type::Map(element)) => Value::map((*element).clone(), merged),
        _ => Value::object(merged),
    })
}

fn transpose(call: &Call) -> Outcome {
    let holds_null = || Fault::at(0, "must not hold null");
    let mut groups: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for (key, list) in entries(call, 0)? {
        let key = Value::string(key);
        for item in list.items().ok_or_else(holds_null)? {
            groups.entry(item.as_str().ok_or_else(holds_null)?).or_default().push(key.clone());
        }
    }
    let groups = groups.into_iter().map(|(name, keys)| (name, Value::list(Type::String, keys)));
    Ok(Value::map(Type::list(Type::String), groups))
}

fn values_type(call: &Call) -> Outcome<Type> {
    match call[0].ty() {
        Type::Dynamic => Ok(Type::Dynamic),
        Type::Map(element) => Ok(Type::List(element)),
        Type::Object(attributes) => Ok(Type::tuple(attributes.values().cloned())),
        _ => Err(call.mismatch(0, MAPPING)),
    }
}

fn values(call: &Call) -> Outcome {
    Ok(sequence_like(&call[0], entries(call, 0)?.values().cloned()))
}

fn zipmap_type(call: &Call) -> Outcome<Type> {
    match call[1].ty() {
        Type::List(element) => Ok(Type::Map(element)),
        Type::Dynamic | Type::Tuple(_) => Ok(Type::Dynamic),
        _ => Err(call.mismatch(1, "a list or a tuple")),
    }
}

fn zipmap(call: &Call) -> Outcome {
    let keys: Option<Vec<&str>> = call[0].children().map(Value::as_str).collect();
    let keys = keys.ok_or_else(|| Fault::at(0, "must not hold null"))?;
    let values = indexed(call, 1)?;
    if keys.len() != values.len() {
        let counts = format!("{} against {}", keys.len(), values.len());
        return Err(Fault::new("there must be as many keys as values").because(counts));
    }
    let pairs = keys.into_iter().zip(values.iter().cloned());
    Ok(match call[1].data() {
        Data::List(element, _) => Value::map(element.clone(), pairs),
        _ => Value::object(pairs),
    })
}
