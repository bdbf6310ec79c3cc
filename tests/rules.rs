//! The named rules, and waiving them.
