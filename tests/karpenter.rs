//! `examples/karpenter`.
