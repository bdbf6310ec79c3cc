//! The parts of Azure's document that an azapi type gives as its `output`.

use hullform_model::{Diagnostic, Json, Value};
use serde_json::json;

use super::body;
use crate::document::{at, merge};

pub(super) const EXPORTS: &str = "response_export_values";

/// The `output` of the object `like`, whose document is `live`.
pub(super) fn of(like: &Value, live: &Json) -> Result<Value, Diagnostic> {
    let output = match like.get(EXPORTS).to_json() {
        // Azure changes much of this by itself, and none of that is drift.
        Json::Null if like.get("output").entries().is_some() => {
            return Ok(like.get("output").clone());
        }
        Json::Null => body::remainder(&like.get("body").to_json(), live),
        exports => select(&exports, live).map_err(|problem| problem.argument(EXPORTS))?,
    };
    Ok(mark(&Value::from_json(&output), &like.get("body").secrets()))
}

/// Exports and queries that are wrong are wrong for any document.
pub(super) fn validate(config: &Value) -> Option<Diagnostic> {
    let exports = Some(config.get(EXPORTS)).filter(|e| e.is_wholly_known() && !e.is_null())?;
    let problem = match exports.to_json() {
        Json::Object(queries) => queries.values().find_map(|query| compile(query).err()),
        other => select(&other, &Json::Null).err(),
    };
    problem.map(|problem| problem.argument(EXPORTS))
}

fn select(exports: &Json, live: &Json) -> Result<Json, Diagnostic> {
    match exports {
        Json::Object(queries) => {
            queries.iter().map(|(name, text)| Ok((name, query(text, live)?))).collect()
        }
        Json::Array(paths) => paths.iter().try_fold(json!({}), |mut output, path| {
            match path.as_str().ok_or_else(malformed)? {
                "*" => merge(&mut output, live.clone()),
                path if at(path).get(live).is_null() => {}
                path => *at(path).entry(&mut output) = at(path).get(live).clone(),
            }
            Ok(output)
        }),
        _ => Err(malformed()),
    }
}

pub(super) fn query(text: &Json, document: &Json) -> Result<Json, Diagnostic> {
    let found = compile(text)?.search(document).map_err(|error| invalid_query(&error))?;
    Ok(json!(*found))
}

pub(super) fn compile(text: &Json) -> Result<jmespath::Expression<'static>, Diagnostic> {
    jmespath::compile(text.as_str().ok_or_else(malformed)?).map_err(|error| invalid_query(&error))
}

fn invalid_query(error: &jmespath::JmespathError) -> Diagnostic {
    Diagnostic::error("invalid JMESPath query").detail(error.to_string().trim())
}

fn malformed() -> Diagnostic {
    Diagnostic::error("invalid value").detail("It must be a list or a map of strings.")
}

/// Azure may repeat a secret from `body`.
fn mark(value: &Value, secrets: &[String]) -> Value {
    match value.as_str() {
        Some(text) if secrets.iter().any(|secret| text.contains(secret)) => {
            value.clone().sensitive()
        }
        _ => value.map_children(|_, part| mark(part, secrets)),
    }
}
