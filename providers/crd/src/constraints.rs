//! The OpenAPI keywords: required fields, allowed values, patterns, formats and limits.

use hullform_model::Json;
use hullform_model::diagnostic::nearest;

use crate::history::History;
use crate::node::{Data, Node};
use crate::schema::{Kind, Schema, Size};
use crate::verdict::{Fault, Findings, Gap, Place};
use crate::{formats, metadata};

pub(crate) fn check(
    node: &Node,
    schema: &Schema,
    history: History,
    at: &Place,
    found: &mut Findings,
) {
    if history.excused || node.is_unknown() || schema.nullable && matches!(node.data, Data::Null) {
        return;
    }
    if !schema.kind.admits(&node.data) {
        return found.malformed(at, schema.kind.mismatch(node));
    }
    check_allowed(node, schema, at, found);
    check_alternatives(node, schema, at, found);
    match &node.data {
        Data::Integer(number) => check_number(node, *number as f64, schema, at, found),
        Data::Float(number) => check_number(node, *number, schema, at, found),
        Data::String(text) => check_string(node, text, schema, at, found),
        Data::List(items) => {
            check_size(&schema.item_count, items.len(), items.len(), "item", at, found);
            let Some(item_schema) = &schema.items else { return };
            for (index, item) in items.iter().enumerate() {
                check(
                    item,
                    item_schema,
                    history.item(schema, item, item_schema),
                    &at.item(index),
                    found,
                );
            }
        }
        Data::Object(fields) => {
            let certain = fields.values().filter(|field| !field.may_be_absent()).count();
            check_size(&schema.field_count, certain, fields.len(), "field", at, found);
            for name in schema.required.iter().filter(|name| !fields.contains_key(*name)) {
                found.malformed(&at.named(name), "is required");
            }
            if schema.embedded {
                metadata::check_embedded(node, at, found);
            }
            for (name, field) in fields {
                let Some(inner) = schema.field(name) else { continue };
                let at = at.field(node, schema, name);
                if matches!(field.data, Data::Null) && !inner.nullable && inner.kind != Kind::Any {
                    found.malformed(
                        &at,
                        "cannot be emptied by an apply: leave it out, or keep one entry",
                    );
                } else {
                    check(field, inner, history.field(name, field, inner), &at, found);
                }
            }
        }
        Data::Null | Data::Unknown { .. } | Data::Bool(_) => {}
    }
}

fn check_allowed(node: &Node, schema: &Schema, at: &Place, found: &mut Findings) {
    if schema.allowed.is_empty() || node.to_json().is_none_or(|json| schema.allowed.contains(&json))
    {
        return;
    }
    let words = schema.allowed.iter().filter_map(Json::as_str);
    let suggestion =
        node.as_str().filter(|_| !node.sensitive).and_then(|text| nearest(text, words));
    let allowed: Vec<String> = schema.allowed.iter().map(Json::to_string).collect();
    let message = format!("must be one of {}{}", allowed.join(", "), node.instead());
    found.add(at, Fault::Invalid, message, suggestion);
    found.blocks_rules = true;
}

fn check_number(node: &Node, number: f64, schema: &Schema, at: &Place, found: &mut Findings) {
    let mut refuse = |wanted: &str, limit: f64| {
        found.invalid(at, format!("must be {wanted} {limit}{}", node.instead()));
    };
    if let Some(bound) = &schema.minimum
        && (number < bound.limit || bound.exclusive && number == bound.limit)
    {
        refuse(if bound.exclusive { "more than" } else { "at least" }, bound.limit);
    }
    if let Some(bound) = &schema.maximum
        && (number > bound.limit || bound.exclusive && number == bound.limit)
    {
        refuse(if bound.exclusive { "less than" } else { "at most" }, bound.limit);
    }
    if let Some(factor) = schema.multiple_of {
        match node.data {
            Data::Integer(_) if factor < 1.0 => found.invalid(
                at,
                format!("must not be a whole number, which the server cannot divide by {factor}"),
            ),
            Data::Integer(whole) if whole % factor as i64 == 0 => {}
            Data::Float(_) if is_nearly_multiple(number, factor) => {}
            _ => refuse("a multiple of", factor),
        }
    }
}

/// Like the server, this forgives a quotient that is rounded up, and not one that is rounded down.
fn is_nearly_multiple(number: f64, factor: f64) -> bool {
    let times = if factor < 1.0 { factor.recip() * number } else { number / factor };
    times.fract() == 0.0 || times >= 1.0 && times.fract() < 2e-9 * times
}

/// A field that the scale subresource reads, at a path such as `.spec.replicas`.
pub(crate) fn check_replicas(object: &Node, path: &str, found: &mut Findings) {
    let names = || path.split('.').skip(1);
    if let Some(node) = names().try_fold(object, Node::get)
        && let Data::Integer(count) = node.data
        && !(0..=i32::MAX.into()).contains(&count)
    {
        let at = names().fold(Place::default(), |at, name| at.named(name));
        found.invalid(&at, format!("must be from 0 to {}{}", i32::MAX, node.instead()));
    }
}

fn check_string(node: &Node, text: &str, schema: &Schema, at: &Place, found: &mut Findings) {
    let length = text.chars().count();
    check_size(&schema.length, length, length, "character", at, found);
    if let Some(pattern) = &schema.pattern {
        match pattern.regex() {
            Some(regex) if regex.is_match(text) => {}
            Some(_) => {
                found.invalid(at, format!("must match {}{}", pattern.source(), node.instead()))
            }
            None => found.skip(at, Gap::UnsupportedPattern),
        }
    }
    match formats::admits(&schema.format, text) {
        Some(true) => {}
        Some(false) => {
            found.malformed(at, format!("must be a valid {}{}", schema.format, node.instead()))
        }
        None => found.skip(at, Gap::UnsupportedFormat),
    }
}

/// The count is between `least` and `most`.
fn check_size(
    size: &Size,
    least: usize,
    most: usize,
    unit: &str,
    at: &Place,
    found: &mut Findings,
) {
    let count = |limit: u64| format!("{limit} {unit}{}", if limit == 1 { "" } else { "s" });
    if let Some(min) = size.min.filter(|min| (most as u64) < *min) {
        found.invalid(at, format!("must have at least {}", count(min)));
    }
    if let Some(max) = size.max.filter(|max| least as u64 > *max) {
        found.malformed(at, format!("must have at most {}", count(max)));
    }
}

fn check_alternatives(node: &Node, schema: &Schema, at: &Place, found: &mut Findings) {
    for part in &schema.all_of {
        check(node, part, History::default(), at, found);
    }
    // How many of the forms certainly fit, and how many may.
    let mut fitting = |forms: &[Schema]| {
        let (mut certain, mut possible) = (0, 0);
        for form in forms {
            let mut trial = Findings::default();
            check(node, form, History::default(), at, &mut trial);
            if trial.violations.is_empty() {
                possible += 1;
                certain += usize::from(trial.gaps.is_empty() && !node.any(&Node::is_unknown));
                found.gaps.append(&mut trial.gaps);
            }
        }
        (certain, possible)
    };
    let (any_of, one_of) = (fitting(&schema.any_of), fitting(&schema.one_of));
    let not = schema.not.as_deref().map(|form| fitting(std::slice::from_ref(form)));
    if !schema.any_of.is_empty() && any_of.1 == 0 {
        found.invalid(at, format!("must fit at least one of {}", describe(&schema.any_of)));
    }
    if !schema.one_of.is_empty() && (one_of.1 == 0 || one_of.0 > 1) {
        found.invalid(at, format!("must fit exactly one of {}", describe(&schema.one_of)));
    }
    if not.is_some_and(|(certain, _)| certain > 0) {
        found.invalid(at, "has a form that the definition rules out");
    }
}

fn describe(forms: &[Schema]) -> String {
    if forms.iter().any(|form| form.required.is_empty()) {
        return format!("the {} forms that the definition gives", forms.len());
    }
    let forms: Vec<String> =
        forms.iter().map(|form| format!("with {}", form.required.join(" and "))).collect();
    format!("these forms: {}", forms.join("; "))
}
