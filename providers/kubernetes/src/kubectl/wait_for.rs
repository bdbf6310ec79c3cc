//! The `wait_for` block of a `kubectl_manifest`.

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Type, Value};
use regex::Regex;

use crate::field::{find_field, json_at, parse_path};
use crate::readiness::{self, Readiness};
use crate::resource::{invalid_path, matches};

pub(super) fn block() -> Block {
    let text = || Attribute::required(Type::String);
    let field = Block::new()
        .attribute("key", text())
        .attribute("value", text())
        .attribute("value_type", Attribute::defaulted("eq"));
    let condition = Block::new().attribute("type", text()).attribute("status", text());
    Block::new()
        .block("field", NestedBlock::list(field))
        .block("condition", NestedBlock::list(condition))
}

pub(super) fn validate(wait: &Value) -> Diagnostics {
    let check = |(index, field): (usize, &Value)| {
        let (problem, argument) = match field.get("key").as_str() {
            Some(key) if parse_path(key).is_none() => (invalid_path(), "key"),
            _ => pattern(field).err()?,
        };
        let place = Path::attribute("wait_for").index(0).key("field").index(index);
        Some(problem.path(place.key(argument)))
    };
    wait.get("field").children().enumerate().filter_map(check).collect()
}

pub(super) fn readiness(wait: &Value, live: &Json) -> Readiness {
    let conditions = wait.get("condition").children();
    let conditions = conditions
        .map(|wanted| readiness::condition(live, text(wanted, "type"), text(wanted, "status")));
    let fields = wait.get("field").children().map(|field| {
        let (key, wanted) = (text(field, "key"), text(field, "value"));
        let found = find_field(&Value::from_json(live), key).map(|path| json_at(live, &path));
        match pattern(field) {
            Ok(regex) if found.is_some_and(|found| matches(found, &regex)) => Readiness::Ready,
            Ok(_) => Readiness::Pending(format!("{key} does not match {wanted:?} yet")),
            Err((problem, _)) => Readiness::Failed(problem.to_string()),
        }
    });
    conditions
        .chain(fields)
        .find(|verdict| *verdict != Readiness::Ready)
        .unwrap_or(Readiness::Ready)
}

fn text<'a>(block: &'a Value, name: &str) -> &'a str {
    block.get(name).as_str().unwrap_or_default()
}

/// A failure comes with the argument at fault.
fn pattern(field: &Value) -> Result<Regex, (Diagnostic, &'static str)> {
    let source = match field.get("value_type").as_str() {
        None | Some("eq") => format!("^{}$", regex::escape(text(field, "value"))),
        Some("regex") => text(field, "value").to_owned(),
        Some(_) => {
            let problem = Diagnostic::error("invalid `value_type`").hint("it is `eq` or `regex`");
            return Err((problem, "value_type"));
        }
    };
    Regex::new(&source).map_err(|error| {
        (Diagnostic::error("invalid regular expression").caused_by(&error), "value")
    })
}
