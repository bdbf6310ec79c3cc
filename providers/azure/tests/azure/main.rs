//! The provider, driven as the engine drives it, against scripted servers.

mod cluster;
mod harness;
mod identity;
mod protocol;
mod server;
mod sign_in;
