//! Regular expressions, written in Go's syntax.

mod syntax;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use hullform_model::{Type, Value};
use regex::{Captures, Regex, RegexBuilder};

use crate::call::{Call, Fault, Outcome};
use crate::scan::{skip, take_until, take_while};
use crate::signature::{Kind, STRING};
use crate::string::replace_all;
use crate::{Function, limits};

const MAX_PATTERN_BYTES: usize = 100_000;
const MAX_COMPILED_BYTES: usize = 32 << 20;
const CACHED_PATTERNS: usize = 16;

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::generic("regex", &[STRING, STRING], match_type, regex),
    Function::generic("regexall", &[STRING, STRING], |call| match_type(call).map(Type::list), all),
    Function::new("replace", &[STRING, STRING, STRING], Kind::String, replace),
];

thread_local! {
    /// Compiling costs far more than matching, and a `for` uses one pattern many times.
    static COMPILED: RefCell<HashMap<String, Rc<Pattern>>> = RefCell::default();
}

struct Pattern {
    regex: Regex,
    /// One for each capturing group. Go allows names that Rust does not, and repeated ones.
    names: Vec<Option<String>>,
}

impl Pattern {
    fn cached(source: &str, at: usize) -> Outcome<Rc<Self>> {
        COMPILED.with_borrow_mut(|compiled| {
            if let Some(pattern) = compiled.get(source) {
                return Ok(Rc::clone(pattern));
            }
            let pattern = Rc::new(Self::compile(source).map_err(|problem| {
                Fault::at(at, format!("invalid regular expression ({problem})")).quoting(source)
            })?);
            if compiled.len() >= CACHED_PATTERNS {
                compiled.clear();
            }
            compiled.insert(source.to_owned(), Rc::clone(&pattern));
            Ok(pattern)
        })
    }

    fn compile(source: &str) -> Result<Self, &'static str> {
        const TOO_LARGE: &str = "it exceeds the size limit";
        if source.len() > MAX_PATTERN_BYTES {
            return Err(TOO_LARGE);
        }
        let (translated, names) = syntax::translate(source)?;
        match RegexBuilder::new(&translated).size_limit(MAX_COMPILED_BYTES).build() {
            Ok(regex) => Ok(Self { regex, names }),
            Err(regex::Error::CompiledTooBig(_)) => Err(TOO_LARGE),
            Err(_) => Err("it names no known Unicode class, or is nested too deeply"),
        }
    }

    fn match_type(&self) -> Outcome<Type> {
        let named = self.names.iter().flatten();
        match named.clone().count() {
            _ if self.names.is_empty() => Ok(Type::String),
            0 => Ok(Type::tuple(self.names.iter().map(|_| Type::String))),
            all if all == self.names.len() => Ok(Type::object(named.map(|n| (n, Type::String)))),
            _ => Err(Fault::at(0, "either all groups must have names, or none")),
        }
    }

    fn match_value(&self, found: &Captures<'_>) -> Value {
        let mut groups = (found.iter())
            .map(|group| group.map_or(Value::null(Type::String), |group| group.as_str().into()));
        match self.names.first() {
            None => groups.next().unwrap_or(Value::NULL),
            Some(None) => Value::tuple(groups.skip(1)),
            Some(Some(_)) => Value::object(self.names.iter().flatten().zip(groups.skip(1))),
        }
    }

    /// Appends `template`, with `$1`, `$name` and `${name}` filled in.
    fn expand(&self, mut template: &str, found: &Captures<'_>, out: &mut String) -> Outcome<()> {
        while let Some(literal) = take_until(&mut template, "$") {
            out.push_str(literal);
            let name = if skip(&mut template, "$") { None } else { take_reference(&mut template) };
            out.push_str(name.map_or("$", |name| self.group(name, found).unwrap_or_default()));
            limits::check_text(out.len())?;
        }
        out.push_str(template);
        limits::check_text(out.len())
    }

    fn group<'a>(&self, name: &str, found: &Captures<'a>) -> Option<&'a str> {
        let group = match name.parse::<usize>() {
            Ok(number) if number.to_string() == name => found.get(number),
            _ => (self.names.iter().zip(found.iter().skip(1)))
                .find_map(|(named, group)| group.filter(|_| named.as_deref() == Some(name))),
        };
        group.map(|group| group.as_str())
    }
}

/// Reads `name` or `{name}`, and leaves `rest` alone if neither is there.
fn take_reference<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let mut ahead = *rest;
    let braced = skip(&mut ahead, "{");
    let name = take_while(&mut ahead, |c| c.is_alphanumeric() || c == '_');
    if name.is_empty() || braced && !skip(&mut ahead, "}") {
        return None;
    }
    *rest = ahead;
    Some(name)
}

fn match_type(call: &Call) -> Outcome<Type> {
    call[0].as_str().map_or(Ok(Type::Dynamic), |source| Pattern::cached(source, 0)?.match_type())
}

fn regex(call: &Call) -> Outcome {
    let pattern = Pattern::cached(call.text(0), 0)?;
    pattern.match_type()?;
    let found = pattern.regex.captures(call.text(1));
    Ok(pattern.match_value(&found.ok_or_else(|| call.reject(1, "the pattern does not match"))?))
}

fn all(call: &Call) -> Outcome {
    let pattern = Pattern::cached(call.text(0), 0)?;
    let (ty, mut matches) = (pattern.match_type()?, Vec::new());
    for found in pattern.regex.captures_iter(call.text(1)) {
        matches.push(pattern.match_value(&found));
        limits::check_elements(matches.len() * found.len())?;
    }
    Ok(Value::list(ty, matches))
}

fn replace(call: &Call) -> Outcome {
    let (text, old, new) = (call.text(0), call.text(1), call.text(2));
    let Some(source) = old.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        return replace_all(text, old, new);
    };
    let pattern = Pattern::cached(source, 1)?;
    let (mut out, mut copied) = (String::new(), 0);
    for found in pattern.regex.captures_iter(text) {
        let whole = found.get_match();
        out.push_str(&text[copied..whole.start()]);
        pattern.expand(new, &found, &mut out)?;
        copied = whole.end();
    }
    Ok((out + &text[copied..]).into())
}
