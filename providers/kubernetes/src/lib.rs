//! The `kubernetes` provider, and what the `helm` provider and the platforms share with it.
//!
//! Every resource type is a way of spelling one manifest ([`ResourceType`]), so one lifecycle
//! serves them all. What is special about a kind comes from a [`Platform`]: this crate names none.

mod cluster;
mod connection;
mod field;
mod footprint;
mod lifecycle;
mod object;
mod platform;
mod poll;
mod projection;
mod provider;
mod quantity;
pub mod readiness;
mod resource;
pub mod text;

pub use cluster::{ApiError, Cluster};
pub use connection::{Connector, connection_block};
pub use field::{field_path, prune};
pub use footprint::{Facility, Footprint};
pub use object::ObjectRef;
pub use platform::{KindRules, Platform, Platforms};
pub use poll::Poll;
pub use provider::Kubernetes;
pub use resource::ResourceType;
