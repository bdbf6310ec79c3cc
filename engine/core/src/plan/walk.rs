//! Visiting the declarations.

use std::collections::BTreeSet;
use std::rc::Rc;

use hullform_lang::config::{Item, Node};
use hullform_lang::{Dependency, Expansion};
use hullform_model::plan::{Action, Change, Goal};
use hullform_model::store::Dependencies;
use hullform_model::{Diagnostics, InstanceAddress, Mode, ModulePath, Value};

use super::{Draft, Planner};
use crate::schedule::{in_order, together};
use crate::site::Site;
use crate::validate::{assertions, inspect};

/// A resource block in one instance of its module, ready for its instances to be planned.
pub(super) struct Expanded<'a> {
    pub(super) site: Site<'a>,
    pub(super) expansion: Rc<Expansion>,
    pub(super) waits_for: Rc<BTreeSet<Dependency>>,
}

impl<'a> Planner<'a> {
    /// What depends on a failure is still checked for errors of its own, but no longer planned.
    pub(super) async fn walk(&self) {
        let graph = &self.project.graph;
        let is_sound = !self.problems.borrow().has_errors();
        in_order(
            graph.after.iter().map(Vec::as_slice),
            |_| 0,
            async |position, unhindered| {
                let (node, healthy) = (&graph.nodes[position], is_sound && unhindered);
                if !self.reach.visits(node) {
                    return healthy;
                }
                let paths = self.world.module_instances(node.module);
                // All are counted before any is planned, so that too many are refused at once.
                if healthy
                    && matches!(node.item, Item::Resource(_))
                    && let Err(error) =
                        paths.iter().try_for_each(|path| self.world.expansion(node, path).map(drop))
                {
                    self.report(error);
                    return false;
                }
                let found =
                    together(paths.iter().map(|path| self.visit(node, path, healthy))).await;
                let found: Diagnostics = found.into_iter().flatten().collect();
                let failed = found.has_errors();
                self.report(found);
                healthy && !failed
            },
        )
        .await;
    }

    async fn visit(&self, node: &Node, path: &ModulePath, healthy: bool) -> Diagnostics {
        let converging = self.options.goal == Goal::Converge;
        let outcome = match &node.item {
            Item::Resource(resource) => {
                match Site::new(&self.project.config, &path.block(resource.clone())) {
                    Some(site) if healthy => Box::pin(self.visit_resource(site)).await,
                    Some(site) if site.is_derived() => return inspect(self.world, node, path),
                    Some(site) => {
                        // A missing credential is worth knowing of in the same run as a typing mistake.
                        self.report(inspect(self.world, node, path));
                        self.sessions.get(&site.provider, Some(site.block.span)).await.map(drop)
                    }
                    None => Ok(()),
                }
            }
            Item::Call(_) if healthy && converging => self
                .world
                .expansion(node, path)
                .and_then(|found| found.require_known())
                .map_err(Into::into),
            Item::Output(name) if path.is_root() => self.world.settle(node, path).map(|value| {
                self.outputs.borrow_mut().insert(name.to_string(), value);
            }),
            Item::Check(_) => return assertions(self.world, node, path),
            _ => return inspect(self.world, node, path),
        };
        outcome.err().unwrap_or_default()
    }

    async fn visit_resource(&self, site: Site<'a>) -> Result<(), Diagnostics> {
        let path = &site.address.module;
        let expansion = self.world.expansion(&site.node, path)?;
        match expansion.require_known() {
            Err(_) if self.options.goal != Goal::Converge => return Ok(()),
            known => known?,
        }
        let waits_for = self.waits_for(&site.node, path);
        let addresses: Vec<_> =
            expansion.keys().into_iter().map(|key| site.address.instance(key)).collect();
        for block in site.address.and_covers() {
            if addresses.is_empty() || block.resource.mode == Mode::Data {
                let waits_for = self.waits_for(&site.node, &block.module);
                self.passed_on.borrow_mut().insert(block, waits_for);
            } else {
                self.populated.borrow_mut().insert(block);
            }
        }
        self.desired.borrow_mut().extend(addresses.iter().cloned());
        self.world.declare(&site.address);

        let imports = self.imports_for(&site)?;
        let block = Expanded { site, expansion, waits_for };
        let planned = together(addresses.iter().map(async |address| {
            let value = self.visit_instance(&block, address, imports.get(address)).await;
            let value = value.map_err(|problems| problems.map(|problem| problem.about(address)))?;
            self.world.set(address, value);
            Ok::<_, Diagnostics>(())
        }));
        let problems: Diagnostics =
            planned.await.into_iter().filter_map(Result::err).flatten().collect();
        if problems.has_errors() {
            self.world.forget(&block.site.address);
        }
        Err(if block.site.block.in_check { problems.into_warnings() } else { problems })
    }

    /// Returns the value that expressions will see.
    async fn visit_instance(
        &self,
        block: &Expanded<'_>,
        address: &InstanceAddress,
        import_id: Option<&String>,
    ) -> Result<Value, Diagnostics> {
        let unknown = || Value::unknown(block.site.block.ty.clone());
        if !self.reach.includes(&block.site.node, address) {
            return Ok(self.prior_world.instance(address));
        }
        match (address.mode(), self.options.goal) {
            (Mode::Data, _) => self.plan_data(block, address).await,
            _ if block.site.block.is_unwritten => {
                self.read_unwritten(&block.site, address, import_id).await
            }
            (Mode::Managed, Goal::Converge) => self.plan_managed(block, address, import_id).await,
            (Mode::Managed, _) => Ok(self
                .refresh(&address.current())
                .await?
                .and_then(|p| p.exposed)
                .unwrap_or_else(unknown)),
        }
    }

    /// A block with no instances, and a data source, pass their own dependencies on.
    fn waits_for(&self, node: &Node, path: &ModulePath) -> Rc<BTreeSet<Dependency>> {
        let direct = self.world.dependencies(node, path);
        let passed_on = self.passed_on.borrow();
        let mut inherited =
            direct.iter().filter_map(|dependency| passed_on.get(&dependency.block)).peekable();
        if inherited.peek().is_none() {
            return direct.clone();
        }
        Rc::new(inherited.flat_map(|more| more.iter()).chain(direct.iter()).cloned().collect())
    }

    /// A draft for a declared instance, with its written dependencies.
    pub(super) fn draft(
        &self,
        block: &Expanded<'_>,
        address: &InstanceAddress,
        action: Action,
    ) -> Draft {
        let mut written: Vec<_> =
            block.waits_for.iter().map(|dependency| dependency.block.clone()).collect();
        written.dedup();
        written.retain(|block| self.populated.borrow().contains(block));
        let change = Change {
            dependencies: Dependencies { written, inferred: Vec::new() },
            create_before_destroy: self.created_first.contains(&block.site.node),
            ..Change::new(address.current(), block.site.provider.clone(), action)
        };
        Draft {
            waits_for: block.waits_for.clone(),
            has_conditions: block.site.has_conditions(),
            ..Draft::new(change)
        }
    }
}
