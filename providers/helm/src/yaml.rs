//! YAML, read as helm reads it.

use serde::de::DeserializeOwned;
use serde_saphyr::DuplicateKeyPolicy;

/// An error says where the mistake is, and quotes nothing: the text may hold secrets.
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    let options = serde_saphyr::options! {
        // A repository's index can be larger than the default allows.
        budget: None,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        legacy_octal_numbers: true,
        with_snippet: false,
    };
    serde_saphyr::from_str_with_options(text, options).map_err(|error| match error.location() {
        Some(at) => format!("the YAML is invalid at line {}, column {}", at.line(), at.column()),
        None => "the YAML is invalid".to_owned(),
    })
}
