//! `examples/gpu-operator`.
