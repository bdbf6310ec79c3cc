//! The `azurerm` and `azapi` providers: one Resource Manager client, driven by the files in `schemas/azure`.
//!
//! `arm` speaks the protocol and knows no resource type. `plan` and `job` treat every type alike,
//! and `quirks` holds what a schema file cannot say. `capacity` adds up the machines of a whole
//! plan. Only `arm`, `connection`, `sign_in` and `capacity::prices` do I/O.

mod arm;
mod azapi;
mod capacity;
mod catalog;
mod claim;
mod compute;
mod connection;
mod document;
mod id;
mod job;
mod kubeconfig;
mod lacking;
mod notes;
mod plan;
mod principals;
mod provider;
mod quirks;
mod rights;
mod session;
mod settings;
mod sign_in;
mod storage;
mod timeouts;

pub use azapi::Azapi;
pub use capacity::PRICES_VARIABLE;
pub use provider::Azure;
pub use settings::Pinned;
pub use storage::StorageSignIn;
