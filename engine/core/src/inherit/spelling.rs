//! Terraform's providers store `""`, `0`, `false` or `{}` for much that is not written. Only the
//! configuration tells those from what is.

use hullform_model::schema::{Attribute, Block, Nesting, Presence};
use hullform_model::{Data, Json, Type, Value};

/// What `schema` has of `attributes`, which may be of any version of Terraform's provider.
pub(super) fn decode(attributes: &Json, schema: &Block) -> Value {
    let mut value = schema.empty();
    for (name, Attribute { ty, .. }) in &schema.attributes {
        let json = match (&attributes[name], ty) {
            (Json::Array(blocks), Type::Object(_)) => blocks.first().unwrap_or(&Json::Null),
            (json, _) => json,
        };
        let found =
            Value::from_stored(&json.into(), ty).or_else(|_| Value::from_json(json).convert(ty));
        value = found.into_iter().fold(value, |value, found| value.with(name, found));
    }
    for (name, nested) in &schema.blocks {
        let blocks = match &attributes[name] {
            Json::Array(blocks) => blocks.as_slice(),
            Json::Null => &[],
            only => std::slice::from_ref(only),
        };
        value = value.with(name, nested.collect(blocks.iter().map(|it| decode(it, &nested.block))));
    }
    value
}

/// `inherited`, spelt as `proposed` wherever the two mean the same.
pub(crate) fn respelt(inherited: &Value, proposed: &Value, schema: &Block) -> Value {
    if inherited.entries().is_none() || proposed.entries().is_none() {
        return inherited.clone();
    }
    let mut value = inherited.clone();
    for (name, attribute) in &schema.attributes {
        if means_the_same(attribute, inherited.get(name), proposed.get(name)) {
            value = value.with(name, proposed.get(name).clone());
        }
    }
    for (name, nested) in &schema.blocks {
        let (old, new) = (inherited.get(name), proposed.get(name));
        let respell = |old: &Value, new: &Value| respelt(old, new, &nested.block);
        // Some of Terraform's blocks are sets, which it stores in an order of its own.
        let is_among_old = |new: &Value| old.children().any(|old| respell(old, new) == *new);
        let blocks = match (nested.nesting, old.items().zip(new.items())) {
            (Nesting::Single, _) => respell(old, new),
            (_, Some((was, is))) if was.len() == is.len() && is.iter().all(is_among_old) => {
                new.clone()
            }
            _ => nested.collect(old.children().zip(0..).map(|(it, at)| respell(it, new.item(at)))),
        };
        value = value.with(name, blocks);
    }
    value
}

fn means_the_same(attribute: &Attribute, old: &Value, new: &Value) -> bool {
    let is_unset = |value: &Value| match attribute.ty {
        Type::Dynamic => value.is_null() || value.items().is_some_and(<[_]>::is_empty),
        _ => is_zero(value),
    };
    new.is_wholly_known()
        && (old.to_json_text() == new.to_json_text()
            || (is_unset(old) && is_unset(new))
            || (new.is_null() && attribute.assumed.as_ref() == Some(old))
            || (old.is_null() && attribute.default.as_ref() == Some(new)))
}

/// `live`, but with the arguments that `inherited` is certain of. What then differs is drift.
pub(crate) fn baseline(inherited: &Value, live: &Value, schema: &Block) -> Value {
    let mut value = live.clone();
    for (name, attribute) in &schema.attributes {
        let (old, new) = (inherited.get(name), live.get(name));
        let is_certain = match attribute.ty.is_primitive() {
            true => !is_zero(old) && !new.is_null() || old.as_bool().zip(new.as_bool()).is_some(),
            false => !old.is_null() && (!is_zero(old) || !is_zero(new)),
        };
        if is_certain && attribute.presence != Presence::Computed {
            value = value.with(name, old.clone());
        }
    }
    for (name, nested) in &schema.blocks {
        if let (Some([old]), Some([new])) = (inherited.get(name).items(), live.get(name).items()) {
            value = value.with(name, nested.collect([baseline(old, new, &nested.block)]));
        }
    }
    value
}

fn is_zero(value: &Value) -> bool {
    match value.data() {
        Data::Unknown(_) => false,
        Data::Bool(truth) => !truth,
        Data::Number(_) => value.as_i64() == Some(0),
        Data::String(text) => text.is_empty(),
        _ => value.children().next().is_none(),
    }
}
