//! Resource types as data files, and their loader.
