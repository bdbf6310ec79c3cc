//! Terraform's language: reading a folder of files into a [`Config`], and evaluating it in a
//! [`World`].
//!
//! Variables, locals and modules end here; the planner sees flat resource instances. All file
//! access goes through [`Files`], which records it, and nothing here opens a socket.

pub mod backend;
pub mod config;
mod eval;
mod files;
pub mod format;
pub mod inputs;
mod reference;
mod source;
mod syntax;
mod world;

pub use config::Config;
pub use eval::Trail;
pub use files::Files;
pub use reference::{Reference, Referent};
pub use source::{SourceFile, Sources};
pub use syntax::Expr;
pub use world::{Dependency, Expansion, Instance, Scope, Setting, Stage, World};

#[cfg(test)]
mod tests;
