//! YAML, read as helm and kubectl read it.

use serde::de::DeserializeOwned;
use serde_saphyr::{DuplicateKeyPolicy, NonFiniteFloatPolicy};

/// An error says where the mistake is, and quotes nothing: the text may hold secrets.
pub fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let options = serde_saphyr::options! {
        // A repository's index can be larger than the default allows.
        budget: None,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        // A commit's hash can look like a number that is too large.
        non_finite_float_policy: NonFiniteFloatPolicy::AsString,
        legacy_octal_numbers: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| match error.location() {
        Some(at) => format!("the YAML is invalid at line {}, column {}", at.line(), at.column()),
        None => "the YAML is invalid".to_owned(),
    })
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
        assert_eq!(
            super::parse::<hullform_model::Json>("tag: 1234e567").unwrap()["tag"],
            "1234e567"
        );
    }
}
