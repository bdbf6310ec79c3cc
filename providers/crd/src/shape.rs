//! What server-side apply demands of the manifest itself: declared fields, their types, and list
//! items that can be told apart. An update is never excused from these.

use std::collections::HashSet;

use hullform_model::diagnostic::nearest;

use crate::node::{Data, Node};
use crate::schema::{Kind, ListType, Schema};
use crate::verdict::{Fault, Findings, Gap, Place};

/// Also takes out what it refuses, so that later stages do not report it again.
pub(crate) fn check(node: &mut Node, schema: &Schema, at: &Place, found: &mut Findings) {
    if !fits(schema, &node.data) {
        found.malformed(at, schema.kind.mismatch(node));
        node.data = Data::Unknown { maybe_null: false };
        return;
    }
    match node.data {
        Data::Unknown { .. } => found.skip(at, Gap::UnknownValue),
        Data::Object(_) => check_fields(node, schema, at, found),
        Data::List(_) => check_items(node, schema, at, found),
        _ => {}
    }
}

/// This stage knows fewer types than the next, which catches the rest.
fn fits(schema: &Schema, data: &Data) -> bool {
    match (schema.kind, data) {
        (_, Data::Null) | (Kind::IntOrString, _) | (Kind::Integer, Data::Float(_)) => true,
        (Kind::String, Data::Bool(_) | Data::Integer(_) | Data::Float(_)) => {
            !matches!(schema.format.as_str(), "" | "byte")
        }
        (kind, data) => kind.admits(data),
    }
}

fn check_fields(node: &mut Node, schema: &Schema, at: &Place, found: &mut Findings) {
    let places: Vec<Place> = node.fields().map(|(key, _)| at.field(node, schema, key)).collect();
    let mut places = places.iter();
    let Some(fields) = node.fields_mut() else { return };
    fields.retain(|key, field| {
        let at = places.next().unwrap_or(at);
        match schema.field(key) {
            Some(schema) => check(field, schema, at, found),
            None if schema.preserves_unknown => {}
            // The server drops these without a word.
            None if schema.properties.is_empty() || schema.inside_free_form => {}
            None if field.may_be_absent() => found.skip(at, Gap::UnknownValue),
            None => {
                let suggestion = nearest(key, schema.properties.keys()).map(String::as_str);
                let message = "is not a field that the definition declares".to_owned();
                found.add(at, Fault::UnknownField, message, suggestion);
                return false;
            }
        }
        true
    });
}

fn check_items(node: &mut Node, schema: &Schema, at: &Place, found: &mut Findings) {
    let Data::List(items) = &mut node.data else { return };
    let mut seen = HashSet::new();
    for (index, item) in items.iter_mut().enumerate() {
        let at = at.item(index);
        if matches!(item.data, Data::Null) && schema.list_type != ListType::Atomic {
            found.malformed(&at, "must not be null");
            continue;
        }
        if let Some(schema) = &schema.items {
            check(item, schema, &at, found);
        }
        let keys = if let ListType::Map(keys) = &schema.list_type { keys.as_slice() } else { &[] };
        let mut missing = keys.iter().filter(|key| schema.key_of(item, key).is_none()).peekable();
        if matches!(item.data, Data::Object(_)) && missing.peek().is_some() {
            missing.for_each(|key| found.malformed(&at.named(key), "is required"));
        } else if let Some(identity) = schema.identity(item).filter(|identity| !identity.is_null())
            && !seen.insert(identity)
        {
            match keys {
                [] => found.invalid(&at, "repeats an earlier item"),
                _ => found.invalid(
                    &at,
                    format!("has the same {} as an earlier item", keys.join(" and ")),
                ),
            }
        }
    }
}
