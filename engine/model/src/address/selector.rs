//! Addresses that stand for several instances.

use std::fmt;

use super::{BlockAddress, InstanceAddress, InstanceKey, ModulePath, ModuleStep, Resource};

/// A module, a block or an instance, as `-target`, `moved` and `removed` name them.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Selector {
    pub module: ModulePath,
    pub resource: Option<Resource>,
    pub key: InstanceKey,
}

impl Selector {
    /// A key that is left out at the end matches every key.
    pub fn contains(&self, address: &InstanceAddress) -> bool {
        let own = self
            .module
            .steps()
            .iter()
            .map(|step| &step.key)
            .chain(self.resource.iter().map(|_| &self.key));
        let found = address.block.module.steps().iter().map(|step| &step.key).chain([&address.key]);
        let mut keys: Vec<_> = own.zip(found).collect();
        keys.pop_if(|(wanted, _)| **wanted == InstanceKey::None);
        self.overlaps(&address.block) && keys.iter().all(|(wanted, found)| wanted == found)
    }

    /// Whether it names `block`, or a module around it, whatever the keys.
    pub fn overlaps(&self, block: &BlockAddress) -> bool {
        let (own, other) = (self.module.steps(), block.module.steps());
        own.len() <= other.len()
            && own.iter().zip(other).all(|(a, b)| a.name == b.name)
            && self
                .resource
                .as_ref()
                .is_none_or(|r| *r == block.resource && own.len() == other.len())
    }

    /// Where `address` goes when what this selects is renamed to `to`. `None` if it stays.
    ///
    /// Both are relative to the module that is `depth` calls below the root. If either ends in
    /// a key, one instance moves; otherwise all do, and keep their keys.
    pub fn relocate(
        &self,
        to: &Self,
        depth: usize,
        address: &InstanceAddress,
    ) -> Option<InstanceAddress> {
        let (base, below) = address.block.module.steps().split_at_checked(depth)?;
        let one_instance = [self, to].iter().any(|end| *end.last_key() != InstanceKey::None);
        let new_key = |key: &InstanceKey| {
            if one_instance {
                (key == self.last_key()).then(|| to.last_key().clone())
            } else {
                Some(key.clone())
            }
        };
        let mut steps = [base, to.module.steps()].concat();
        let (resource, key) = if let Some(resource) = &self.resource {
            let same_block = below == self.module.steps() && *resource == address.block.resource;
            (to.resource.clone().filter(|_| same_block)?, new_key(&address.key)?)
        } else {
            let (call, parents) = self.module.steps().split_last()?;
            let (found, inner) = below.strip_prefix(parents)?.split_first()?;
            steps.last_mut()?.key = new_key(&found.key).filter(|_| found.name == call.name)?;
            steps.extend_from_slice(inner);
            (address.block.resource.clone(), address.key.clone())
        };
        Some(steps.into_iter().collect::<ModulePath>().block(resource).instance(key))
    }

    pub fn last_key(&self) -> &InstanceKey {
        match (&self.resource, self.module.steps().last()) {
            (None, Some(ModuleStep { key, .. })) => key,
            _ => &self.key,
        }
    }

    /// The same with these keys: one for each module, and then the resource's.
    #[must_use]
    pub fn with_keys(&self, keys: impl IntoIterator<Item = InstanceKey>) -> Self {
        let mut keys = keys.into_iter();
        let keyed =
            |step: &ModuleStep| ModuleStep { key: keys.next().unwrap_or_default(), ..step.clone() };
        let module = self.module.steps().iter().map(keyed).collect();
        Self { module, resource: self.resource.clone(), key: keys.next().unwrap_or_default() }
    }

    /// The one instance with exactly these keys, unless this names a module.
    pub fn as_instance(&self) -> Option<InstanceAddress> {
        Some(self.module.block(self.resource.clone()?).instance(self.key.clone()))
    }

    /// The same, seen from the root instead of from `module`.
    #[must_use]
    pub fn below(&self, module: &ModulePath) -> Self {
        let steps = module.steps().iter().chain(self.module.steps());
        Self { module: steps.cloned().collect(), ..self.clone() }
    }
}

impl From<InstanceAddress> for Selector {
    fn from(InstanceAddress { block, key }: InstanceAddress) -> Self {
        Self { module: block.module, resource: Some(block.resource), key }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.as_instance() {
            Some(instance) => instance.fmt(f),
            None => self.module.fmt(f),
        }
    }
}
