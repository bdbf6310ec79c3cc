//! Kubernetes kinds that have a resource type of their own.

use std::collections::BTreeMap;

use hullform_model::{Diagnostic, Json};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::{Fields, load};

static FILES: Dir<'_> = include_dir!("$OUT_DIR/kinds");

/// A kind whose fields' paths start at the root of its manifest.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Kind {
    #[serde(default)]
    pub description: String,
    pub api_version: String,
    pub kind: String,
    pub namespaced: bool,
    /// The manifest that the arguments are written over.
    pub base: Option<Json>,
    pub fields: Fields,
}

/// Every kind, by the name of its resource type.
pub fn load() -> Result<BTreeMap<String, Kind>, Diagnostic> {
    load::folder(&FILES)
}
