//! The providers that a run may use.

use std::sync::Arc;

use foldhash::HashMap;

use super::Provider;
use crate::schema::ResourceSchema;
use crate::{Diagnostic, Mode, Resource};

#[derive(Clone, Default)]
pub struct Providers {
    all: Vec<Arc<dyn Provider>>,
    /// For each name of a type, the position of its provider.
    by_type: Arc<HashMap<String, usize>>,
}

impl Providers {
    pub fn iter(&self) -> impl Iterator<Item = &dyn Provider> {
        self.all.iter().map(Arc::as_ref)
    }

    pub fn named(&self, name: &str) -> Result<&dyn Provider, Diagnostic> {
        self.iter().find(|provider| provider.name() == name).ok_or_else(|| {
            let names: Vec<_> = self.iter().map(Provider::name).collect();
            Diagnostic::error("unknown provider")
                .detail(format!("Hullform has no provider `{name}`."))
                .hint(format!("the providers are {}", names.join(", ")))
                .suggest(name, names)
        })
    }

    /// The provider that declares the resource's type, and the type's schema.
    pub fn serving(
        &self,
        resource: &Resource,
    ) -> Result<(&dyn Provider, &ResourceSchema), Diagnostic> {
        let Resource { mode, type_name, .. } = resource;
        let provider = self.by_type.get(&**type_name).map(|position| &*self.all[*position]);
        provider.and_then(|it| Some((it, it.schema().types(*mode).get(&**type_name)?))).ok_or_else(
            || {
                let kind = if *mode == Mode::Data { "data source" } else { "resource type" };
                let known = self.iter().flat_map(|provider| provider.schema().types(*mode).keys());
                Diagnostic::error(format!("unknown {kind}"))
                    .detail(format!("Hullform has no {kind} `{type_name}`."))
                    .suggest(type_name, known)
            },
        )
    }
}

impl FromIterator<Arc<dyn Provider>> for Providers {
    fn from_iter<I: IntoIterator<Item = Arc<dyn Provider>>>(providers: I) -> Self {
        let (all, mut by_type) = (Vec::from_iter(providers), HashMap::default());
        for (position, provider) in all.iter().enumerate().rev() {
            let schema = provider.schema();
            let names = schema.resources.keys().chain(schema.data_sources.keys());
            by_type.extend(names.map(|name| (name.clone(), position)));
        }
        Self { all, by_type: by_type.into() }
    }
}
