//! The values that the engine gives to resources.

use std::collections::BTreeMap;

use hullform_model::{BlockAddress, InstanceAddress, InstanceKey, Type, Value};

use super::expansion::MAX_INSTANCES;
use super::{Stage, World};
use crate::config::{ModuleId, Repetition, ResourceBlock};

#[derive(Default)]
pub(super) struct Instances {
    values: BTreeMap<InstanceKey, Value>,
    /// What a reference to the block gives. Built on first use, since every dependent asks.
    whole: Option<Value>,
}

impl World<'_> {
    /// Says that the block's instances are those that have been set. Until then it is unknown.
    pub fn declare(&self, block: &BlockAddress) {
        self.resources.borrow_mut().entry(block.clone()).or_default();
    }

    pub fn set(&self, address: &InstanceAddress, value: Value) {
        let mut resources = self.resources.borrow_mut();
        let instances = resources.entry(address.block.clone()).or_default();
        instances.values.insert(address.key.clone(), value);
        instances.whole = None;
    }

    pub fn unset(&self, address: &InstanceAddress) {
        if let Some(instances) = self.resources.borrow_mut().get_mut(&address.block) {
            instances.values.remove(&address.key);
            instances.whole = None;
        }
    }

    /// The value that one instance was last given.
    pub fn instance(&self, address: &InstanceAddress) -> Value {
        let known = self
            .resources
            .borrow()
            .get(&address.block)
            .and_then(|all| all.values.get(&address.key).cloned());
        known.unwrap_or(Value::unknown(Type::Dynamic))
    }

    /// Makes a block unknown again, after an error in one of its instances.
    pub fn forget(&self, block: &BlockAddress) {
        self.resources.borrow_mut().remove(block);
    }

    /// What a reference to the block gave last, if it has not changed since.
    pub(super) fn collected(&self, address: &BlockAddress) -> Option<Value> {
        self.resources.borrow().get(address)?.whole.clone()
    }

    pub(super) fn resource(&self, module: ModuleId, address: &BlockAddress) -> Value {
        let Some(block) = self.config.resource(module, &address.resource) else {
            return Value::unknown(Type::Dynamic);
        };
        match self.resources.borrow_mut().get_mut(address) {
            Some(Instances { values, whole }) => {
                whole.get_or_insert_with(|| collect(block, values)).clone()
            }
            // A plan lists instances, so it does not mention a block that has none.
            None if self.setting.stage == Stage::Apply => collect(block, &BTreeMap::new()),
            None => unknown(&block.repetition, block.ty.clone()),
        }
    }
}

/// A block whose instances, each of type `ty`, are not known.
pub(super) fn unknown(repetition: &Repetition, ty: Type) -> Value {
    let whole = match repetition {
        Repetition::Once => ty,
        Repetition::Count(_) => Type::list(ty),
        Repetition::ForEach(_) => Type::map(ty),
    };
    Value::unknown(whole).never_null()
}

/// The state may hold keys of another kind than the block has now; those are left out.
fn collect(block: &ResourceBlock, values: &BTreeMap<InstanceKey, Value>) -> Value {
    let instance = |key| values.get(&key).cloned().unwrap_or(Value::unknown(block.ty.clone()));
    match block.repetition {
        Repetition::Once => instance(InstanceKey::None),
        Repetition::Count(_) => {
            let last = values.keys().rev().find_map(|key| match key {
                // A state can hold any index, but no `count` reaches such a one.
                InstanceKey::Index(index) if *index < MAX_INSTANCES => Some(*index),
                _ => None,
            });
            Value::tuple(
                last.into_iter().flat_map(|last| 0..=last).map(InstanceKey::Index).map(instance),
            )
        }
        Repetition::ForEach(_) => {
            Value::object(values.iter().filter_map(|(key, value)| match key {
                InstanceKey::Name(name) => Some((&**name, value.clone())),
                _ => None,
            }))
        }
    }
}
