//! The helm provider: drives the helm program.
