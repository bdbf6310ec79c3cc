//! The checks that a value's type does not make.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use hullform_model::{Diagnostic, Diagnostics, Path, Value};
use regex::Regex;

use crate::compare::is_blank;
use crate::{Comparison, Field, Fields, Shape};

/// Compiling a pattern costs far more than using it, and the schemas have few.
fn matches_whole(pattern: &str, text: &str) -> Result<bool, regex::Error> {
    static COMPILED: Mutex<BTreeMap<String, Regex>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    if !compiled.contains_key(pattern) {
        compiled.insert(pattern.to_owned(), Regex::new(&format!("^(?:{pattern})$"))?);
    }
    Ok(compiled[pattern].is_match(text))
}

impl Fields {
    /// Every problem in the known parts of `config`.
    pub fn validate(&self, config: &Value) -> Diagnostics {
        let mut problems = Diagnostics::new();
        self.check(config, &Path::default(), &mut problems);
        problems
    }

    fn check(&self, block: &Value, at: &Path, problems: &mut Diagnostics) {
        for field in self.iter() {
            let (value, path) = (block.get(&field.name), at.clone().key(&field.name));
            let texts =
                value.as_str().into_iter().chain(value.children().filter_map(Value::as_str));
            let found = texts.filter_map(|text| field.check_text(text));
            let found = found.chain(field.check_size(value)).chain(field.check_conflicts(block));
            problems.extend(found.map(|problem| problem.path(path.clone())));
            for (index, nested) in value.children().enumerate() {
                field.fields.check(nested, &path.clone().index(index), problems);
            }
        }
    }
}

impl Field {
    /// The text is never quoted, as it may be a secret.
    fn check_text(&self, text: &str) -> Option<Diagnostic> {
        let is_text = |word: &String| self.compare.normalize(word) == self.compare.normalize(text);
        if !self.one_of.is_empty() && !self.one_of.iter().any(is_text) {
            let rule = format!("be one of `{}`", self.one_of.join("`, `"));
            return Some(self.must(&rule).suggest(text, &self.one_of));
        }
        let is_time = matches!(self.compare, Comparison::Instant | Comparison::Date);
        if is_time && text.parse::<jiff::Timestamp>().is_err() {
            return Some(self.must("be a time such as `2030-01-31T00:00:00Z`"));
        }
        let pattern = self.pattern.as_ref()?;
        match matches_whole(pattern, text) {
            Ok(true) => None,
            Ok(false) => Some(self.must(&format!("match `{pattern}`")).hint(&self.description)),
            Err(error) => Some(Diagnostic::error("invalid schema file").caused_by(&error)),
        }
    }

    fn check_size(&self, value: &Value) -> Option<Diagnostic> {
        let (size, verb, unit) = match (value.as_number(), value.items()) {
            (Some(number), _) if self.shape == Shape::Integer && number.to_i64().is_none() => {
                return Some(self.must("be a whole number"));
            }
            (Some(number), _) => (number.to_f64(), "be", ""),
            (_, Some(items)) => (items.len() as f64, "have", " item(s)"),
            _ => return None,
        };
        let low = self.min.filter(|min| size < *min as f64).map(|min| ("least", min));
        let high = self.max.filter(|max| size > *max as f64).map(|max| ("most", max));
        low.or(high).map(|(side, bound)| self.must(&format!("{verb} at {side} {bound}{unit}")))
    }

    fn check_conflicts(&self, block: &Value) -> Option<Diagnostic> {
        // A zero asks for nothing, and `ignore_changes` may have put the server's here.
        let is_set = |name: &&String| {
            let value = block.get(name);
            let is_zero = value.as_i64() == Some(0) || value.as_str() == Some("0");
            !value.is_unknown() && !is_blank(value) && !is_zero
        };
        let other = self.conflicts.iter().find(is_set).filter(|_| is_set(&&self.name))?;
        let detail = format!("`{}` and `{other}` cannot both be set.", self.name);
        Some(Diagnostic::error("invalid combination of arguments").detail(detail))
    }

    fn must(&self, rule: &str) -> Diagnostic {
        Diagnostic::error("invalid value").detail(format!("`{}` must {rule}.", self.name))
    }
}
