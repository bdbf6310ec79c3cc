//! `examples/nap-migration`.
