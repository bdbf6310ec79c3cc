//! What a function's body is given, and how it fails.

use std::fmt::Display;
use std::ops::Index;

use hullform_model::value::ConversionError;
use hullform_model::{Number, Value};
use num_bigint::BigInt;

use crate::{CallError, Context};

/// How many characters of an argument a message quotes.
const QUOTED_LENGTH: usize = 200;

pub(crate) type Outcome<T = Value> = Result<T, Fault>;

/// Arguments that fit the signature, which is why most accessors cannot fail.
pub(crate) struct Call<'a> {
    pub(crate) arguments: Vec<Value>,
    pub(crate) context: &'a dyn Context,
}

impl Call<'_> {
    pub(crate) fn text(&self, at: usize) -> &str {
        self[at].as_str().unwrap_or_default()
    }

    pub(crate) fn number(&self, at: usize) -> Number {
        self[at].as_number().cloned().unwrap_or_else(|| 0.into())
    }

    pub(crate) fn items(&self, at: usize) -> &[Value] {
        self[at].items().unwrap_or_default()
    }

    pub(crate) fn big_integer(&self, at: usize) -> Outcome<BigInt> {
        self.number(at).to_integer().ok_or_else(|| Fault::at(at, "must be a whole number"))
    }

    pub(crate) fn integer(&self, at: usize) -> Outcome<i64> {
        self[at]
            .as_i64()
            .ok_or_else(|| Fault::at(at, "must be a whole number that fits in 64 bits"))
    }

    pub(crate) fn count(&self, at: usize) -> Outcome<usize> {
        self.integer(at)?.try_into().map_err(|_| Fault::at(at, "must not be negative"))
    }

    /// Blames a string argument, and quotes it.
    pub(crate) fn reject(&self, at: usize, message: impl Into<String>) -> Fault {
        Fault::at(at, message).quoting(self.text(at))
    }

    /// Blames an argument whose type is not the `expected` one.
    pub(crate) fn mismatch(&self, at: usize, expected: &str) -> Fault {
        Fault::at(at, format!("expected {expected}, found {}", self[at].ty()))
    }
}

impl Index<usize> for Call<'_> {
    type Output = Value;

    fn index(&self, at: usize) -> &Value {
        &self.arguments[at]
    }
}

/// A failure. Whatever it reveals of an argument is kept apart, so that it can be withheld.
#[derive(Debug)]
pub(crate) struct Fault {
    argument: Option<usize>,
    message: String,
    specifics: Option<String>,
}

impl Fault {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { argument: None, message: message.into(), specifics: None }
    }

    pub(crate) fn at(argument: usize, message: impl Into<String>) -> Self {
        Self { argument: Some(argument), ..Self::new(message) }
    }

    /// The path counts as specifics, because the keys of a sensitive map are sensitive.
    pub(crate) fn unfit(argument: usize) -> impl FnOnce(ConversionError) -> Self {
        move |ConversionError { path, message }| Self {
            specifics: (!path.is_empty()).then(|| format!("at {path}")),
            ..Self::at(argument, message)
        }
    }

    /// Adds words that are drawn from the argument at fault.
    pub(crate) fn because(self, specifics: impl Display) -> Self {
        Self { specifics: Some(specifics.to_string()), ..self }
    }

    pub(crate) fn quoting(self, text: &str) -> Self {
        let start: String = text.chars().take(QUOTED_LENGTH).collect();
        let ellipsis = if start.len() < text.len() { "…" } else { "" };
        self.because(format!("{start:?}{ellipsis}"))
    }

    /// The error for the user, without specifics that come from a marked argument.
    pub(crate) fn censored(self, arguments: &[Value]) -> CallError {
        let sources = self.argument.and_then(|at| arguments.get(at..=at)).unwrap_or(arguments);
        let message = match self.specifics {
            None => self.message,
            Some(_) if sources.iter().any(|source| !source.deep_marks().is_empty()) => {
                format!("{} (the value is sensitive, so no more is shown)", self.message)
            }
            Some(specifics) => format!("{}: {specifics}", self.message),
        };
        CallError { argument: self.argument, message }
    }
}
