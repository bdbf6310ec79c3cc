//! Values, types, addresses, schemas, diagnostics, and the provider and store traits.
