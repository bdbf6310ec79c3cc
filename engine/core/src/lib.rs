//! Plans and applies changes.
