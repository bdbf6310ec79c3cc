//! The vocabulary that every other crate shares: values, types, addresses, schemas, diagnostics,
//! and the provider and store traits.
//!
//! This crate does no I/O and knows neither HCL nor any provider.

pub mod address;
pub mod diagnostic;
pub mod forecast;
pub mod host;
pub mod path;
pub mod plan;
pub mod provider;
pub mod schema;
pub mod secrets;
pub mod store;
pub mod types;
pub mod value;

pub use address::{
    BlockAddress, InstanceAddress, InstanceKey, Mode, ModulePath, ObjectAddress, ProviderAddress,
    Resource, Selector,
};
pub use diagnostic::{Diagnostic, Diagnostics, Severity, Span};
pub use path::{Path, PathStep};
pub use types::Type;
pub use value::{Data, Marks, Number, Value};

/// Plain JSON, as servers send it and as state stores it.
pub type Json = serde_json::Value;

/// The parts of an object or a map, sorted by name. A tree's smallest node would hold eleven.
pub type Named<T> = litemap::LiteMap<String, T>;

/// The last of equal names wins. Unlike `collect`, this leaves no spare room in a small map.
fn named<K: Into<String>, T>(entries: impl IntoIterator<Item = (K, T)>) -> Named<T> {
    let entries = entries.into_iter();
    let mut named = Named::with_capacity(entries.size_hint().0);
    named.extend(entries.map(|(name, entry)| (name.into(), entry)));
    named
}
