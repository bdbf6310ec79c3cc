//! `examples/hypershift`.
