//! The models that can be sized with no network.

use std::sync::LazyLock;

use serde::Deserialize;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// On Hugging Face.
    pub id: String,
    /// KAITO's short name.
    pub alias: Option<String>,
    pub weights_gib: f64,
    /// What one token takes in the key-value cache.
    pub token_bytes: u64,
    /// The most tokens in a context.
    pub context: u64,
}

impl Model {
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Model>> = LazyLock::new(|| {
            serde_saphyr::from_str(include_str!("../facts/models.yaml")).unwrap_or_default()
        });
        &ALL
    }

    /// As KAITO does, it ignores case.
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().iter().find(|model| model.names().any(|own| own.eq_ignore_ascii_case(name)))
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.alias.as_deref().into_iter().chain([self.id.as_str()])
    }
}
