//! Verdicts on small definitions, and agreement with the real API server on published ones.

mod changes;
#[cfg(feature = "reference-data")]
mod differential;
mod odd_input;
mod support;
mod updates;
mod verdicts;
