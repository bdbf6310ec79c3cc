//! Reads Terraform's language and evaluates its expressions.
