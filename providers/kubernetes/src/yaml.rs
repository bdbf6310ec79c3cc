//! YAML, read as helm and kubectl read it.

use std::borrow::Cow;

use serde::de::DeserializeOwned;
use serde_saphyr::{DuplicateKeyPolicy, Error};

/// An error says where the mistake is, and quotes nothing: the text may hold secrets.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let mut text = Cow::Borrowed(text);
    loop {
        let options = serde_saphyr::options! {
            // A repository's index can be larger than the default allows.
            budget: None,
            duplicate_keys: DuplicateKeyPolicy::LastWins,
            legacy_octal_numbers: true,
            with_snippet: false,
        };
        let error = match serde_saphyr::from_str_with_options(&text, options) {
            Ok(parsed) => return Ok(parsed),
            Err(error) => error,
        };
        text = match (with_overflow_quoted(&text, &error), error.location()) {
            (Some(quoted), _) => quoted.into(),
            (None, Some(at)) => {
                let (line, column) = (at.line(), at.column());
                return Err(format!("the YAML is invalid at line {line}, column {column}"));
            }
            (None, None) => return Err("the YAML is invalid".to_owned()),
        };
    }
}

/// To Go, a number that is too large is text, as a commit's hash such as `1234e567` must be.
fn with_overflow_quoted(text: &str, error: &Error) -> Option<String> {
    let Error::NonFiniteFloat { value, location } = error else { return None };
    let lines =
        text.split_inclusive('\n').take(usize::try_from(location.line()).ok()?.checked_sub(1)?);
    let line = lines.map(str::len).sum::<usize>();
    let column = usize::try_from(location.column()).ok()?.checked_sub(1)?;
    let (before, rest) = text.split_at(line + text[line..].char_indices().nth(column)?.0);
    Some(format!("{before}'{value}'{}", rest.strip_prefix(value.as_str())?))
}

/// Splits before each `---` line, which YAML allows nowhere inside a document.
pub fn documents(text: &str) -> impl Iterator<Item = &str> {
    let is_marker = |at: &usize| text[at + 4..].chars().next().is_none_or(char::is_whitespace);
    let ends = text.match_indices("\n---").map(|(at, _)| at).filter(is_marker).map(|at| at + 1);
    ends.chain([text.len()]).scan(0, |start, end| Some(&text[std::mem::replace(start, end)..end]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_hash_that_looks_like_a_huge_number_is_text() {
        let parsed: hullform_model::Json = super::parse("a: 1\né: [1234e567, 9e999]").unwrap();
        assert_eq!(parsed["é"], serde_json::json!(["1234e567", "9e999"]));
    }
}
