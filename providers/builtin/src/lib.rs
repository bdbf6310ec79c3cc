//! Resources that live only in state.
//!
//! Nothing remote exists, so a read finds what was stored, a delete only forgets, and a create that
//! is interrupted leaves nothing to recover.

mod clock;
mod data;
mod null;
mod provider;
mod random;
mod resource;
mod tls;

use std::sync::Arc;

use hullform_model::provider::Provider;

use provider::Builtin;

/// The providers `terraform`, `null`, `random`, `tls` and `time`.
pub fn providers() -> Vec<Arc<dyn Provider>> {
    vec![
        Arc::new(Builtin::new("terraform", &[&data::TerraformData])),
        Arc::new(Builtin::new("null", &[&null::NullResource])),
        Arc::new(Builtin::new("random", random::RESOURCES)),
        Arc::new(Builtin::new("tls", &[&tls::PrivateKey])),
        Arc::new(Builtin::new("time", &[&clock::Sleep, &clock::Static])),
    ]
}
