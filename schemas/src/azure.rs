//! Azure Resource Manager types.

use std::collections::BTreeMap;

use hullform_model::{Diagnostic, Json};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::{Fields, load};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/azure");

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AzureType {
    pub description: String,
    /// The ID, with `{argument}` for a name and a leading `{argument}` for a parent's whole ID.
    pub id: String,
    pub api_version: String,
    /// Writes that share this attribute's value run one at a time.
    pub lock: Option<String>,
    /// Attributes besides `id` that other resources may call this one by.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The arguments of the data source of the same name. With none, there is no data source.
    #[serde(default)]
    pub lookup: Vec<String>,
    /// How long a write may take, unless a `timeouts` block says otherwise.
    pub timeout_minutes: u64,
    /// The document that the arguments of a create are written over.
    #[serde(default)]
    pub base: Json,
    pub fields: Fields,
}

/// Every type, by its name.
pub fn load() -> Result<BTreeMap<String, AzureType>, Diagnostic> {
    load::folder(&FILES)
}
