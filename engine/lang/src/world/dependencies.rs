//! Which resources a declaration depends on, through any variables, locals and modules between.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use hullform_model::{BlockAddress, InstanceKey, ModulePath, Resource};

use super::World;
use crate::config::{Item, ModuleId, Node, Requirement};
use crate::reference::{Reference, Referent};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Dependency {
    /// See [`BlockAddress::covers`].
    pub block: BlockAddress,
    /// The one attribute that is read, if not all of them are.
    pub attribute: Option<Arc<str>>,
}

impl World<'_> {
    /// The nearest resources and data sources behind `node`, its provider's among them.
    pub fn dependencies(&self, node: &Node, path: &ModulePath) -> Rc<BTreeSet<Dependency>> {
        let key = (path.clone(), node.item.clone());
        if let Some(known) = self.dependencies.borrow().get(&key) {
            return known.clone();
        }
        let mut found = BTreeSet::new();
        if !self.broken.contains(node) {
            for requirement in self.config.requirements(node) {
                stacker::maybe_grow(64 << 10, 4 << 20, || {
                    self.follow(requirement, node.module, path, &mut found)
                });
            }
        }
        self.dependencies.borrow_mut().entry(key).or_insert(Rc::new(found)).clone()
    }

    /// The blocks whose pending changes make a data source wait for apply: those that it names
    /// itself, and those in the `depends_on` of it or of a module around it.
    pub fn awaited(
        &self,
        module: ModuleId,
        path: &ModulePath,
        resource: &Resource,
    ) -> BTreeSet<BlockAddress> {
        let mut found = BTreeSet::new();
        let mut follow = |id: ModuleId, reference: &Reference| {
            if let Some(requirement) = self.config.required_by(id, reference) {
                self.follow(requirement, module, path, &mut found);
            }
        };
        if let Some(block) = self.config.resource(module, resource) {
            let named = block
                .references
                .iter()
                .filter(|r| r.orders_only || matches!(r.referent, Referent::Resource(_)));
            named.for_each(|reference| follow(module, reference));
        }
        for (id, call) in
            std::iter::successors(self.config.caller(module), |(id, _)| self.config.caller(*id))
        {
            call.references
                .iter()
                .filter(|r| r.orders_only)
                .for_each(|reference| follow(id, reference));
        }
        found.into_iter().map(|dependency| dependency.block).collect()
    }

    /// A requirement is in a module around `from`, or in one that such a module calls.
    fn follow(
        &self,
        requirement: Requirement,
        from: ModuleId,
        path: &ModulePath,
        found: &mut BTreeSet<Dependency>,
    ) {
        let Requirement { node, attribute, span, .. } = requirement;
        let steps = self.config[node.module].path.steps();
        // A call's argument may read an output of that very call, and then means every instance.
        let is_of_a_call =
            span.is_some() && matches!(node.item, Item::Output(_) | Item::Completion);
        let is_around = !is_of_a_call && self.config[from].path.steps().starts_with(steps);
        let path = match (self.config.caller(node.module), steps.last()) {
            (Some((module, _)), Some(step)) if !is_around => {
                let caller = path.truncated(steps.len() - 1);
                // With no instances, a reference to the module still depends on what decided that.
                let call = Node { module, item: Item::Call(step.name.clone()) };
                found.extend(self.dependencies(&call, &caller).iter().cloned());
                caller.child(step.name.clone(), InstanceKey::None)
            }
            _ => path.truncated(steps.len()),
        };
        match node.item {
            Item::Resource(resource) => {
                found.insert(Dependency { block: path.block(resource), attribute });
            }
            _ => found.extend(self.dependencies(&node, &path).iter().cloned()),
        }
    }
}
