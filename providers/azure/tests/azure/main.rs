//! The provider, driven as the engine drives it, against servers on loopback.

mod azapi;
mod cluster;
mod configs;
mod diffs;
mod every_type;
mod harness;
mod identity;
mod migration;
mod parts;
mod protocol;
#[cfg(feature = "reference-data")]
mod reference;
mod rotation;
mod server;
mod sign_in;
mod store;
mod waiting;
