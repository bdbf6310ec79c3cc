//! State stores, and the versioned formats of state and of saved plans.
//!
//! The model's types are never serialised themselves. Each format has types of its own, so that
//! refactoring the engine cannot change what is on a user's disk.

mod format;
mod fs;
mod line;
mod local;
pub mod plan_file;

pub use local::LocalStore;

#[cfg(test)]
mod tests;
