//! The API server's verdict on a custom resource, worked out from its definition with no cluster.
//!
//! The request that is modelled is a server-side apply with strict field validation. Its stages
//! are the server's own: `shape` reads the manifest, `merge` lays it over the live object,
//! `defaults` completes it, and `constraints`, `metadata` and `rules` judge the result.

mod cel;
mod changes;
mod constraints;
mod defaults;
mod definition;
mod formats;
mod history;
mod maturity;
mod merge;
mod metadata;
mod node;
mod pattern;
mod rules;
mod schema;
mod shape;
mod verdict;

pub use definition::Definition;
pub use maturity::Maturity;
pub use verdict::{Fault, Verdict, Violation};
