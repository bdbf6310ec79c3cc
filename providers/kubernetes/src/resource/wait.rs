//! The `wait` block of a manifest.

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Type, Value};
use regex::Regex;

use super::invalid_path;
use crate::field::{json_at, parse_path};
use crate::readiness::{self, Readiness};

pub(super) fn block() -> Block {
    let condition = Block::new()
        .attribute("type", Attribute::required(Type::String))
        .attribute("status", Attribute::defaulted("True"));
    Block::new()
        .attribute("fields", Attribute::optional(Type::map(Type::String)))
        .attribute("rollout", Attribute::optional(Type::Bool))
        .block("condition", NestedBlock::list(condition))
}

pub(super) fn validate(wait: &Value, kind: Option<&str>) -> Diagnostics {
    let at = |argument: &str| Path::attribute("wait").index(0).key(argument);
    let mut problems = Diagnostics::new();
    for (field, pattern) in fields(wait) {
        problems.keep(parse_field(field, pattern).map_err(|p| p.path(at("fields").key(field))));
    }
    if wants_rollout(wait) && kind.is_some_and(|kind| !readiness::has_rollout(kind)) {
        problems.push(
            Diagnostic::error("this kind has no rollout")
                .detail("Only a Deployment, a StatefulSet or a DaemonSet has one.")
                .path(at("rollout")),
        );
    }
    problems
}

pub(super) fn readiness(wait: &Value, live: &Json) -> Readiness {
    let rollout = wants_rollout(wait).then(|| readiness::rollout(live));
    let conditions = wait.get("condition").children().map(|condition| {
        let text = |name: &str| condition.get(name).as_str().unwrap_or_default();
        readiness::condition(live, text("type"), text("status"))
    });
    let fields = fields(wait).map(|(field, pattern)| match parse_field(field, pattern) {
        Ok((path, regex)) if matches(json_at(live, &path), &regex) => Readiness::Ready,
        Ok(_) => Readiness::Pending(format!("{field} does not match {pattern:?} yet")),
        Err(problem) => Readiness::Failed(problem.to_string()),
    });
    let mut verdicts = rollout.into_iter().chain(conditions).chain(fields);
    verdicts.find(|verdict| *verdict != Readiness::Ready).unwrap_or(Readiness::Ready)
}

fn wants_rollout(wait: &Value) -> bool {
    wait.get("rollout").as_bool() == Some(true)
}

fn fields(wait: &Value) -> impl Iterator<Item = (&str, &str)> {
    let fields = wait.get("fields").entries().into_iter().flatten();
    fields.filter_map(|(field, pattern)| Some((field.as_str(), pattern.as_str()?)))
}

fn parse_field(field: &str, pattern: &str) -> Result<(Path, Regex), Diagnostic> {
    let path = parse_path(field).ok_or_else(invalid_path)?;
    let regex = Regex::new(if pattern == "*" { "" } else { pattern })
        .map_err(|error| Diagnostic::error("invalid regular expression").caused_by(&error))?;
    Ok((path, regex))
}

pub(crate) fn matches(field: &Json, regex: &Regex) -> bool {
    match field {
        Json::Null => false,
        Json::String(text) => regex.is_match(text),
        other => regex.is_match(&other.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_field_must_be_there_and_match() {
        let wait = Value::from_json(&json!({"fields": {"status.ips[0]": "*", "status.n": "^2$"}}));
        let ready = |status| readiness(&wait, &json!({"status": status})) == Readiness::Ready;
        assert!(ready(json!({"ips": ["a"], "n": 2})));
        assert!(!ready(json!({"ips": [], "n": 2})));
        assert!(!ready(json!({"ips": ["a"], "n": 12})));
    }
}
