//! The `azurerm` provider: one Resource Manager client, driven by the files in `schemas/azure`.
//!
//! `arm` speaks the protocol and knows no resource type. `plan` and `job` treat every type alike,
//! and `quirks` holds what a schema file cannot say. Only `arm` and `sign_in` do I/O.

mod arm;
mod catalog;
mod connection;
mod data;
mod id;
mod job;
mod kubeconfig;
mod plan;
mod provider;
mod quirks;
mod session;
mod settings;
mod sign_in;
mod timeouts;

pub use provider::Azure;
pub use settings::Pinned;
