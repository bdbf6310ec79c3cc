//! A local Azure with real Kubernetes control planes.
//!
//! A sandbox is a folder and a daemon. [`up`] starts the daemon, which runs [`serve`]; clients
//! find it with [`Sandbox::open`] and then speak HTTPS to it as they would to Azure.
//!
//! The crate shares no types with the providers, so that the two cannot agree on a mistake
//! through a common definition. It listens on loopback only.

mod azure;
mod charts;
mod conditions;
mod control_plane;
mod daemon;
mod environment;
mod error;
mod files;
mod folder;
mod handle;
mod https;
mod json;
mod lifecycle;
mod machines;
mod os;
mod pki;
mod processes;
mod programs;
mod simulators;
#[cfg(test)]
mod tests;

pub use charts::{Charts, stand_in_chart};
pub use conditions::{Conditions, FinishedOperation, Inventory};
pub use control_plane::bare::BareApiServer;
pub use daemon::serve;
pub use error::Error;
pub use handle::Sandbox;
pub use lifecycle::{UpOptions, down, up};
pub use programs::missing_programs;

/// Receives one line for each slow step.
type Progress<'a> = &'a (dyn Fn(&str) + Sync);
