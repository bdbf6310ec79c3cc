//! What Hullform knows of GPU and AI platforms, one module each.
//!
//! A typed resource is only a spelling, declared in `schemas/kinds`. Every rule is about the
//! Kubernetes kind, so that it holds for raw manifests and inside releases too.

mod gpu_operator;
mod hypershift;
mod kaito;
mod karpenter;
mod manifest;
mod review;
mod rules;
mod typed;

use std::sync::Arc;

use hullform_kubernetes::Platforms;
use hullform_model::Diagnostic;

use crate::typed::Typed;

/// Fails only if an embedded schema file is broken.
pub fn all() -> Result<Platforms, Diagnostic> {
    let kinds = hullform_schemas::kinds::load()?.into_iter();
    let known = Platforms {
        platforms: vec![
            Arc::new(kaito::Kaito),
            Arc::new(karpenter::Karpenter),
            Arc::new(gpu_operator::GpuOperator),
            Arc::new(hypershift::HyperShift),
        ],
        resources: kinds.map(|(name, kind)| Typed::shared(name, kind)).collect(),
        reviews: Vec::new(),
        rule_names: rules::NAMES,
    };
    Ok(Platforms { reviews: vec![Arc::new(review::Stacks(known.clone()))], ..known })
}
