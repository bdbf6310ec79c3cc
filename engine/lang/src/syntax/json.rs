//! The JSON form of the language.
//!
//! JSON cannot tell an argument from a block, or text from a template. So a file is first read as
//! plain literals, and whoever knows what a property means reinterprets it.

use std::fmt;

use hullform_model::{Diagnostic, Number, Span, Value};
use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Attribute, Block, Body, Expr, ExprKind, Name, Syntax, Text, syntax_error};

const MAX_DEPTH: usize = 128;

pub(super) fn parse(source: Text<'_>) -> Result<Body, Diagnostic> {
    let root = serde_json::from_str(source.text).map_err(|error| {
        let lines = source.text.split_inclusive('\n').take(error.line().saturating_sub(1));
        let at = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
        syntax_error(format!("This is not valid JSON: {error}."), source.span(at..at + 1))
    })?;
    body(literal(source, root, 0)?)
}

/// A raw value borrows from the source, so its address gives its span.
fn literal(source: Text<'_>, raw: &RawValue, depth: usize) -> Result<Expr, Diagnostic> {
    let text = raw.get();
    let start = text.as_ptr().addr() - source.text.as_ptr().addr();
    let span = source.span(start..start + text.len());
    if depth > MAX_DEPTH {
        return Err(syntax_error(format!("JSON may nest {MAX_DEPTH} levels deep."), span));
    }
    let invalid = |error| syntax_error(format!("This is not valid JSON: {error}."), span);
    let inner = |raw| literal(source, raw, depth + 1);
    let kind = if text.starts_with('{') {
        let Properties(properties) = serde_json::from_str(text).map_err(invalid)?;
        let entries = properties.into_iter().map(|(key, value)| Ok((inner(key)?, inner(value)?)));
        ExprKind::Object(entries.collect::<Result<_, Diagnostic>>()?)
    } else if text.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(text).map_err(invalid)?;
        ExprKind::Tuple(items.into_iter().map(inner).collect::<Result<_, _>>()?)
    } else if let Some(number) = Number::parse(text) {
        ExprKind::Literal(number.into())
    } else {
        ExprKind::Literal(Value::from_json(&serde_json::from_str(text).map_err(invalid)?))
    };
    Ok(Expr { kind, span })
}

/// An object's properties in order, repeated names included.
struct Properties<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'de> Deserialize<'de> for Properties<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Properties<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(property) = map.next_entry()? {
            self.0.push(property);
        }
        Ok(self)
    }
}

fn body(expr: Expr) -> Result<Body, Diagnostic> {
    let ExprKind::Object(entries) = expr.kind else {
        return Err(syntax_error("Expected a JSON object.", expr.span));
    };
    let attributes = entries.into_iter().filter_map(|(key, expr)| {
        let text = key.as_literal()?.as_str().filter(|text| *text != "//")?.into();
        Some(Attribute { name: Name { text, span: key.span }, expr, syntax: Syntax::Json })
    });
    Ok(Body { attributes: attributes.collect(), blocks: Vec::new() })
}

/// Reads a property as blocks. Each label is a level of objects, and any level may be an array.
pub(crate) fn blocks_in_json(property: Attribute, labels: usize) -> Result<Vec<Block>, Diagnostic> {
    let mut blocks = Vec::new();
    let mut pending = vec![(Vec::new(), property.expr)];
    while let Some((path, expr)) = pending.pop() {
        match expr.kind {
            ExprKind::Literal(value) if value.is_null() => {}
            ExprKind::Tuple(items) => {
                pending.extend(items.into_iter().rev().map(|item| (path.clone(), item)));
            }
            _ if path.len() == labels => {
                blocks.push(Block { kind: property.name.clone(), labels: path, body: body(expr)? });
            }
            _ => pending.extend(body(expr)?.attributes.into_iter().rev().map(|labelled| {
                (path.iter().cloned().chain([labelled.name]).collect(), labelled.expr)
            })),
        }
    }
    Ok(blocks)
}

/// Parses every string in a literal with `parse`, as a template or as an expression.
pub(crate) fn map_json_strings(
    expr: Expr,
    parse: fn(Text<'_>) -> Result<Expr, Diagnostic>,
) -> Result<Expr, Diagnostic> {
    let Span { file, start, .. } = expr.span;
    let kind = match expr.kind {
        ExprKind::Literal(value) => match value.as_str() {
            Some(text) => parse(Text { text, file, offset: start + 1 })?.kind,
            None => ExprKind::Literal(value),
        },
        ExprKind::Tuple(items) => ExprKind::Tuple(
            items
                .into_iter()
                .map(|item| map_json_strings(item, parse))
                .collect::<Result<_, _>>()?,
        ),
        ExprKind::Object(entries) => {
            let entry = |(k, v)| Ok((map_json_strings(k, parse)?, map_json_strings(v, parse)?));
            ExprKind::Object(entries.into_iter().map(entry).collect::<Result<_, Diagnostic>>()?)
        }
        other => other,
    };
    Ok(Expr { kind, span: expr.span })
}
