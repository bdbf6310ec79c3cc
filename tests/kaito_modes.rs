//! `examples/kaito` with Karpenter, and with nodes of its own.
