//! Azure Resource Manager types.

use std::collections::BTreeMap;

use hullform_model::schema::Presence;
use hullform_model::{Diagnostic, Json};
use include_dir::{Dir, include_dir};
use serde::Deserialize;

use crate::{Field, Fields, load};

static FILES: Dir<'_> = include_dir!("$OUT_DIR/azure");

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct AzureType {
    pub description: String,
    /// The ID, with `{argument}` for a name and a leading `{argument}` for a parent's whole ID.
    pub id: String,
    pub api_version: String,
    /// Writes that share this attribute's value, or with `parent` their parent, run one at a time.
    pub lock: Option<String>,
    /// Attributes besides `id` that other resources may call this one by.
    #[serde(default)]
    pub aliases: Vec<String>,
    /// The arguments of the data source of the same name. With none, there is no data source.
    #[serde(default)]
    pub lookup: Vec<String>,
    /// The data source's ID template, if it has another.
    pub lookup_id: Option<String>,
    /// Fields that only the data source has, or has in another form.
    #[serde(default)]
    pub lookup_fields: Fields,
    /// Whether an update sends only what changed, by PATCH.
    #[serde(default)]
    pub patch: bool,
    /// Error codes of a delete that Azure still gives for a while after the last user has gone.
    #[serde(default)]
    pub in_use: Vec<String>,
    /// Arguments that the type no longer has, each with what to do instead.
    #[serde(default)]
    pub retired: BTreeMap<String, String>,
    /// How long a write may take, unless a `timeouts` block says otherwise.
    #[serde(default)]
    pub timeout_minutes: u64,
    /// The document that the arguments of a create are written over.
    #[serde(default)]
    pub base: Json,
    pub fields: Fields,
}

/// Every resource type, by its name.
pub fn load() -> Result<BTreeMap<String, AzureType>, Diagnostic> {
    load::folder(&FILES)
}

/// Every data source, by its name: those with a file of their own, and the lookups of `resources`.
pub fn data_sources(
    resources: &BTreeMap<String, AzureType>,
) -> Result<BTreeMap<String, AzureType>, Diagnostic> {
    let mut sources = FILES.get_dir("data").map(load::folder).transpose()?.unwrap_or_default();
    let lookups = resources.iter().filter(|(_, ty)| !ty.lookup.is_empty());
    sources.extend(lookups.map(|(name, ty)| (name.clone(), ty.as_lookup())));
    Ok(sources)
}

impl AzureType {
    fn as_lookup(&self) -> Self {
        let is_key = |field: &Field| self.lookup.contains(&field.name);
        let is_kept = |field: &&Field| {
            let is_readable = field.path.is_some() || field.is_block() || field.is_computed();
            (is_key(field) || is_readable) && self.lookup_fields.get(&field.name).is_none()
        };
        let found = self.fields.iter().filter(is_kept).map(|field| match is_key(field) {
            true => field.clone(),
            false => Field { presence: Presence::Computed, formerly: None, ..field.clone() },
        });
        Self {
            id: self.lookup_id.clone().unwrap_or_else(|| self.id.clone()),
            fields: Fields(found.chain(self.lookup_fields.iter().cloned()).collect()),
            retired: BTreeMap::new(),
            ..self.clone()
        }
    }
}
