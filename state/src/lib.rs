//! State stores and their versioned formats.
