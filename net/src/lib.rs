//! What every request has in common, whichever provider or store sends it: the user's proxy, the
//! roots to trust, and a line in the [`trace`].

mod client;
mod proxy;
pub mod trace;

pub use client::{SdkClient, advice, client, send};
pub use proxy::{Proxies, is_loopback};
