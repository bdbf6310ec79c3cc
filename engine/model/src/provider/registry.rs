//! The providers that a run may use.

use std::sync::Arc;

use foldhash::HashMap;

use super::Provider;
use crate::diagnostic::nearest;
use crate::schema::ResourceSchema;
use crate::{Diagnostic, Mode, Resource};

const LEAVE_IT: &str = "keep it in a Terraform configuration of its own and pass its values in \
    variables, or make it with a `local-exec` provisioner";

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
        let found = provider.and_then(|it| Some((it, it.schema().types(*mode).get(&**type_name)?)));
        found.ok_or_else(|| self.lacking(*mode, type_name))
    }

    fn lacking(&self, mode: Mode, type_name: &str) -> Diagnostic {
        let (kind, last_resort) = match mode {
            Mode::Data => ("data source", "pass its values in variables"),
            Mode::Managed => ("resource type", LEAVE_IT),
        };
        let known = self.iter().flat_map(|provider| provider.schema().types(mode).keys());
        // Names of one family are all alike, so only a near miss is taken for a slip.
        let slip = nearest(type_name, known).filter(|it| it.len().abs_diff(type_name.len()) < 3);
        let way_out = self.iter().find_map(|provider| provider.way_out(mode, type_name));
        let way_out = way_out.unwrap_or_else(|| last_resort.to_owned());
        Diagnostic::error(format!("unknown {kind}"))
            .detail(format!("Hullform has no {kind} `{type_name}`."))
            .hint(match slip {
                Some(name) => format!("did you mean `{name}`? If not, {way_out}"),
                None => way_out,
            })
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
