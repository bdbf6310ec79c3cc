//! `examples/nap`.
