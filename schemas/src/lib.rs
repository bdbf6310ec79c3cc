//! Resource types as data files, and what follows from them: schemas, validation, documents for
//! a server, values from its replies, and what a change replaces. `README.md` gives the format.
//!
//! This crate does no I/O. Only [`azure`] knows of Azure, and only [`kinds`] of Kubernetes.

pub mod azure;
mod compare;
mod decode;
mod encode;
mod field;
mod json_path;
mod keyed;
pub mod kinds;
mod load;
pub mod models;
pub mod reference;
pub mod sizes;
mod spelling;
mod validate;
mod written;

pub use compare::Comparison;
pub use field::{Change, Field, Fields, Shape};
pub use json_path::JsonPath;
pub use spelling::Spelling;
