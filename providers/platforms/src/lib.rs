//! What Hullform knows of GPU and AI platforms, one module each.
//!
//! A typed resource is only a spelling, declared in `schemas/kinds`. Every rule is about the
//! Kubernetes kind, so that it holds for raw manifests too.

mod kaito;
mod typed;

use std::sync::Arc;

use hullform_kubernetes::{Platform, Platforms};
use hullform_model::Diagnostic;

use crate::kaito::Kaito;
use crate::typed::Typed;

/// Fails only if an embedded schema file is broken.
pub fn all() -> Result<Platforms, Diagnostic> {
    let kaito: Arc<dyn Platform> = Arc::new(Kaito);
    let kinds = hullform_schemas::kinds::load()?.into_iter();
    Ok(Platforms::new([kaito], kinds.map(|(name, kind)| Typed::shared(name, kind))))
}
