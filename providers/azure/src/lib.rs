//! The azurerm provider: one Resource Manager client, driven by schemas.
