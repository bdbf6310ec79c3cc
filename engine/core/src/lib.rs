//! Plans and applies changes.
//!
//! ```text
//! files → Project → plan: expand, refresh, diff → link → order → Plan → apply → journal
//! ```
//!
//! The engine knows no provider by name, opens no socket and prints nothing. Its futures share
//! state without locks, so they run on one thread; the waiting happens in providers.

mod apply;
mod blocks;
mod drift;
mod edit;
mod generate;
mod inherit;
mod leftover;
mod objects;
mod plan;
mod project;
mod provision;
mod schedule;
mod secrets;
mod sessions;
mod site;
mod slots;
mod stored_secrets;
mod validate;

pub use apply::{ApplyOptions, Brake, Event, Outcome, Report, apply, check_applicable};
pub use drift::{Edit, edits};
pub use edit::{forget, nothing_at, rename, untaint};
pub use generate::generate;
pub use inherit::{Inheritance, inherit};
pub use objects::{decode_object, decode_output};
pub use plan::moves::Renames;
pub use plan::reasons;
pub use plan::{Authors, Observed, PlanOptions, Survey, observe, plan, survey};
pub use project::{Project, Variables};
pub use provision::{Command, Shell};
pub use stored_secrets::{secrets_in, secrets_stored_by};
pub use validate::validate;

#[cfg(test)]
mod tests;
