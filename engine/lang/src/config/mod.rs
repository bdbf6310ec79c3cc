//! A configuration: the tree of modules, with every block checked against its schema.

mod arguments;
mod constraint;
mod declarations;
mod links;
mod literals;
mod load;
mod module;
mod module_source;
mod outline;
mod overrides;
mod provisioner;
mod reader;
mod refactoring;
mod requirements;
mod resource;
mod uses;
mod values;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

pub use arguments::Arguments;
pub(crate) use arguments::Nested;
pub use constraint::Constraint;
pub use declarations::*;
use hullform_model::provider::Providers;
use hullform_model::{BlockAddress, ModulePath, ProviderAddress, Resource, Span};
pub use links::{Item, Node, Requirement};
pub(crate) use load::configuration_files;
pub use module_source::GitSource;
pub use outline::Outline;
pub(crate) use overrides::is_override;
pub use provisioner::{Provisioner, When};
pub(crate) use reader::{Problems, Reader, duplicate};
pub(crate) use uses::{Use, Uses};

use crate::Sources;

pub struct Config {
    pub providers: Providers,
    pub sources: Sources,
    /// The modules that `init` has yet to fetch, each with the first `source` that names it.
    pub missing_modules: Vec<(GitSource, Span)>,
    pub(crate) uses: Rc<Uses>,
    /// Parents come before their children, so the root is first.
    modules: Vec<CalledModule>,
}

/// A place in the tree of calls. All instances of a call share one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleId(usize);

pub struct CalledModule {
    /// With no instance keys.
    pub path: ModulePath,
    /// Shared by every call of the same folder.
    pub module: Rc<Module>,
    /// From the root module's folder.
    pub folder: String,
    parent: Option<ModuleId>,
    /// A call whose module could not be read is missing here.
    children: BTreeMap<Arc<str>, ModuleId>,
}

impl ModuleId {
    pub const ROOT: Self = Self(0);
}

impl std::ops::Index<ModuleId> for Config {
    type Output = CalledModule;

    fn index(&self, id: ModuleId) -> &CalledModule {
        &self.modules[id.0]
    }
}

impl Config {
    pub fn root(&self) -> &Module {
        &self[ModuleId::ROOT].module
    }

    pub fn modules(&self) -> impl Iterator<Item = (ModuleId, &CalledModule)> {
        self.modules.iter().enumerate().map(|(index, module)| (ModuleId(index), module))
    }

    /// The module that `path` is an instance of, if the configuration still calls it.
    pub fn module_at(&self, path: &ModulePath) -> Option<ModuleId> {
        path.steps().iter().try_fold(ModuleId::ROOT, |id, step| self.child(id, &step.name))
    }

    pub fn child(&self, id: ModuleId, call: &str) -> Option<ModuleId> {
        self[id].children.get(call).copied()
    }

    /// The calling module, and its `module` block.
    pub fn caller(&self, id: ModuleId) -> Option<(ModuleId, &ModuleCall)> {
        let parent = self[id].parent?;
        Some((parent, self[parent].module.calls.get(&self[id].path.steps().last()?.name)?))
    }

    pub fn resource(&self, id: ModuleId, resource: &Resource) -> Option<&ResourceBlock> {
        self[id].module.resources.get(resource)
    }

    pub fn block(&self, address: &BlockAddress) -> Option<&ResourceBlock> {
        self.resource(self.module_at(&address.module)?, &address.resource)
    }

    /// Where the block is declared, if it still is.
    pub fn span_of(&self, address: &BlockAddress) -> Option<Span> {
        self.block(address).map(|block| block.span)
    }

    /// The `provider` block that `name` means in a module: its own, one passed to it, or the
    /// default one of its caller.
    pub fn provider_for(&self, mut id: ModuleId, name: &ProviderName) -> Option<ProviderAddress> {
        let mut name = name;
        while !self[id].module.providers.contains_key(name) {
            let (parent, call) = self.caller(id)?;
            name = call.providers.get(name).or(name.alias.is_none().then_some(name))?;
            id = parent;
        }
        let ProviderName { name, alias } = name.clone();
        Some(ProviderAddress { module: self[id].path.clone(), name, alias })
    }

    pub fn provider_block(&self, address: &ProviderAddress) -> Option<(Node, &ProviderBlock)> {
        let module = self.module_at(&address.module)?;
        let name = ProviderName { name: address.name.clone(), alias: address.alias.clone() };
        let block = self[module].module.providers.get(&name)?;
        Some((Node { module, item: Item::Provider(name) }, block))
    }
}
