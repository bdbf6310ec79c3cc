//! Names for a block, an instance of a block, and one object of an instance.
//!
//! Addresses are cheap to clone. They become strings only for display and storage, and every
//! address parses back from its display.

mod selector;
mod syntax;

use std::fmt;
use std::sync::Arc;

pub use selector::Selector;
pub use syntax::{AddressError, continues_identifier, is_identifier, quote};

/// Whether a block manages an object or only reads one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Mode {
    Data,
    Managed,
}

/// Which instance of a `count` or `for_each` is meant.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InstanceKey {
    #[default]
    None,
    Index(usize),
    Name(Arc<str>),
}

/// One instance of one module call.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModuleStep {
    pub name: Arc<str>,
    pub key: InstanceKey,
}

/// An instance of a module, such as `module.stack["a"].module.network`. The root has no steps.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ModulePath(Arc<[ModuleStep]>);

/// A `resource` or `data` block, as its own module names it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resource {
    pub mode: Mode,
    pub type_name: Arc<str>,
    pub name: Arc<str>,
}

/// A block within one module instance.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockAddress {
    pub module: ModulePath,
    pub resource: Resource,
}

/// One instance of a block.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct InstanceAddress {
    pub block: BlockAddress,
    pub key: InstanceKey,
}

/// One object of an instance: the current one, or a replaced one that awaits deletion.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ObjectAddress {
    pub instance: InstanceAddress,
    pub deposed: Option<u32>,
}

impl ObjectAddress {
    /// The first address for a deposed object of this instance that is not taken.
    #[must_use]
    pub fn aside(&self, is_taken: impl Fn(&Self) -> bool) -> Self {
        let mut aside = Self { deposed: Some(1), ..self.clone() };
        while is_taken(&aside) {
            aside.deposed = aside.deposed.map(|key| key + 1);
        }
        aside
    }
}

/// A provider configuration, such as `provider.kubernetes.guest`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderAddress {
    /// The module that holds the `provider` block. It never has instance keys.
    pub module: ModulePath,
    pub name: Arc<str>,
    pub alias: Option<Arc<str>>,
}

impl ModulePath {
    pub fn root() -> Self {
        Self::default()
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn steps(&self) -> &[ModuleStep] {
        &self.0
    }

    #[must_use]
    pub fn child(&self, name: impl Into<Arc<str>>, key: InstanceKey) -> Self {
        self.0.iter().cloned().chain([ModuleStep { name: name.into(), key }]).collect()
    }

    /// The calling module and the call, unless this is the root.
    pub fn split_last(&self) -> Option<(Self, &ModuleStep)> {
        let (last, parent) = self.0.split_last()?;
        Some((Self(parent.into()), last))
    }

    /// The path that every instance of this module shares.
    #[must_use]
    pub fn without_keys(&self) -> Self {
        let unkeyed =
            |step: &ModuleStep| ModuleStep { name: step.name.clone(), key: InstanceKey::None };
        self.0.iter().map(unkeyed).collect()
    }

    /// The ancestor that is `depth` calls below the root.
    #[must_use]
    pub fn truncated(&self, depth: usize) -> Self {
        if depth >= self.0.len() { self.clone() } else { Self(self.0[..depth].into()) }
    }

    pub fn block(&self, resource: Resource) -> BlockAddress {
        BlockAddress { module: self.clone(), resource }
    }

    fn write_as_prefix(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_root() { Ok(()) } else { write!(f, "{self}.") }
    }
}

impl FromIterator<ModuleStep> for ModulePath {
    fn from_iter<I: IntoIterator<Item = ModuleStep>>(steps: I) -> Self {
        Self(steps.into_iter().collect())
    }
}

impl BlockAddress {
    pub fn instance(&self, key: InstanceKey) -> InstanceAddress {
        InstanceAddress { block: self.clone(), key }
    }

    /// As a dependency, a module with no key stands for all its instances. That keeps n users of
    /// m instances from having n × m dependencies.
    pub fn covers(&self, other: &Self) -> bool {
        let (ours, theirs) = (self.module.steps(), other.module.steps());
        let fits = |(ours, theirs): (&ModuleStep, &ModuleStep)| {
            ours.name == theirs.name && (ours.key == InstanceKey::None || ours.key == theirs.key)
        };
        self.resource == other.resource
            && ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(fits)
    }

    /// This, and the dependencies that [cover](Self::covers) it from each module further out.
    pub fn and_covers(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), |block| {
            let mut steps = block.module.steps().to_vec();
            steps.iter_mut().rfind(|step| step.key != InstanceKey::None)?.key = InstanceKey::None;
            Some(ModulePath::from_iter(steps).block(block.resource.clone()))
        })
    }
}

impl InstanceAddress {
    pub fn type_name(&self) -> &str {
        &self.block.resource.type_name
    }

    pub fn mode(&self) -> Mode {
        self.block.resource.mode
    }

    /// The address of this instance's current object.
    pub fn current(&self) -> ObjectAddress {
        ObjectAddress { instance: self.clone(), deposed: None }
    }
}

impl ProviderAddress {
    /// The root module's unaliased configuration of a provider.
    pub fn default_for(name: &str) -> Self {
        Self { module: ModulePath::root(), name: name.into(), alias: None }
    }
}

impl fmt::Display for InstanceKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Name(name) => write!(f, "[{}]", quote(name)),
        }
    }
}

impl fmt::Display for ModulePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            let dot = if position == 0 { "" } else { "." };
            write!(f, "{dot}module.{}{}", step.name, step.key)?;
        }
        Ok(())
    }
}

impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let prefix = if self.mode == Mode::Data { "data." } else { "" };
        write!(f, "{prefix}{}.{}", self.type_name, self.name)
    }
}

impl fmt::Display for BlockAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.module.write_as_prefix(f)?;
        self.resource.fmt(f)
    }
}

impl fmt::Display for InstanceAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.block, self.key)
    }
}

impl fmt::Display for ObjectAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.deposed {
            None => self.instance.fmt(f),
            Some(key) => write!(f, "{} (deposed {key})", self.instance),
        }
    }
}

impl fmt::Display for ProviderAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.module.write_as_prefix(f)?;
        write!(f, "provider.{}", self.name)?;
        self.alias.iter().try_for_each(|alias| write!(f, ".{alias}"))
    }
}
