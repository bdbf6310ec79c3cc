//! The `kubernetes` provider, and what the `helm` provider and the platforms share with it.
//!
//! Every resource type is a way of spelling one manifest ([`ResourceType`]), so one lifecycle
//! serves them all. The rules of a custom kind come from a [`Platform`].

mod checks;
mod cluster;
pub mod compare;
mod connection;
mod data;
pub mod facts;
mod field;
mod footprint;
mod kubectl;
mod lacking;
mod lifecycle;
mod object;
mod platform;
mod poll;
mod provider;
pub mod readiness;
mod resource;
mod review;
pub mod text;
pub mod yaml;

pub use cluster::{ApiError, ApplyOptions, Cluster, MANAGER, ServedKind};
pub use connection::{Connector, connection_block};
pub use field::{field_path, items, path_to_field, prune};
pub use footprint::{Facility, Footprint};
pub use kubectl::Kubectl;
pub use object::ObjectRef;
pub use platform::{KindRules, Platform, Platforms, Sketch};
pub use poll::{Poll, written_timeout};
pub use provider::Kubernetes;
pub use resource::{Handling, ResourceType};
