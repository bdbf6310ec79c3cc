//! Values for a whole configuration, computed on demand.
//!
//! The engine tells a [`World`] the values of resources. Variables, locals, outputs and module
//! instances follow from those, and are remembered once computed. So nothing may be asked for
//! before the resources that it depends on have their values.

mod arguments;
mod dependencies;
mod expansion;
mod resources;
mod scope;

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

pub use dependencies::Dependency;
pub use expansion::{Expansion, Instance};
use foldhash::HashMap;
use hullform_model::host::Places;
use hullform_model::provider::Functions;
use hullform_model::{BlockAddress, Diagnostic, Diagnostics, Marks, ModulePath, Type, Value};
pub use scope::Scope;

use crate::config::{Item, ModuleId, Node, Output};
use crate::{Config, Files};

/// What evaluation may know besides the configuration.
pub struct Setting {
    pub files: Rc<Files>,
    pub places: Places,
    /// In RFC 3339. `None` while validating.
    pub plan_time: Option<String>,
    pub stage: Stage,
    /// If there is one, evaluation adds to it.
    pub trail: Option<crate::Trail>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Every block has one instance that stands for all, whatever its `count`.
    Validate,
    Plan,
    Apply,
}

/// A declaration in one instance of its module.
type Key = (ModulePath, Item);

pub struct World<'a> {
    pub config: &'a Config,
    setting: &'a Setting,
    /// The root module's variables. One that is missing is unknown.
    inputs: &'a BTreeMap<String, Value>,
    resources: RefCell<HashMap<BlockAddress, resources::Instances>>,
    values: RefCell<HashMap<Key, Value>>,
    /// Each call's value, by the caller's instance and the node that a reference waits for.
    calls: RefCell<HashMap<(ModulePath, Node), Value>>,
    expansions: RefCell<HashMap<Key, Rc<Expansion>>>,
    dependencies: RefCell<HashMap<Key, Rc<BTreeSet<Dependency>>>>,
    /// Nodes that cannot be evaluated because they are in a cycle. They are unknown.
    broken: HashSet<Node>,
    instance_count: Cell<usize>,
}

impl<'a> World<'a> {
    pub fn new(
        config: &'a Config,
        setting: &'a Setting,
        inputs: &'a BTreeMap<String, Value>,
        broken: HashSet<Node>,
    ) -> Self {
        Self {
            config,
            setting,
            inputs,
            resources: RefCell::default(),
            values: RefCell::default(),
            calls: RefCell::default(),
            expansions: RefCell::default(),
            dependencies: RefCell::default(),
            broken,
            instance_count: Cell::new(0),
        }
    }

    pub fn functions(&self) -> &dyn Functions {
        self.setting
    }

    /// Where the expressions of one module instance are evaluated.
    pub fn scope(&self, module: ModuleId, path: &ModulePath) -> Scope<'_> {
        Scope::new(self, module, path.clone())
    }

    /// The value of a variable, local or output, with its conditions checked.
    ///
    /// Each failure is reported once, here. Whatever refers to the node then sees an unknown.
    pub fn settle(&self, node: &Node, path: &ModulePath) -> Result<Value, Diagnostics> {
        self.value(node, path).inspect_err(|_| {
            self.values
                .borrow_mut()
                .insert((path.clone(), node.item.clone()), Value::unknown(Type::Dynamic));
        })
    }

    fn value(&self, node: &Node, path: &ModulePath) -> Result<Value, Diagnostics> {
        let key = (path.clone(), node.item.clone());
        if let Some(known) = self.values.borrow().get(&key) {
            return Ok(known.clone());
        }
        let (scope, module) = (self.scope(node.module, path), &self.config[node.module].module);
        let value = match &node.item {
            _ if self.broken.contains(node) => Value::unknown(Type::Dynamic),
            Item::Local(name) => scope.eval(&module.locals[name].expr)?,
            Item::Output(name) => self.output(&scope, &module.outputs[name], path)?,
            Item::Variable(name) => {
                let variable = &module.variables[name];
                let value = variable.refine(self.argument(node.module, path, name)?);
                let failure = Diagnostic::error(format!("invalid value for variable `{name}`"));
                scope
                    .testing(name, value.clone())
                    .check(&variable.validations, Some(&failure))
                    .into_result(value)?
            }
            _ => Value::unknown(Type::Dynamic),
        };
        self.values.borrow_mut().insert(key, value.clone());
        Ok(value)
    }

    /// What a module instance is given for one of its variables.
    fn argument(&self, id: ModuleId, path: &ModulePath, name: &str) -> Result<Value, Diagnostic> {
        let variable = &self.config[id].module.variables[name];
        let unknown = || Value::unknown(variable.ty());
        let (Some((parent, call)), Some((caller, step))) =
            (self.config.caller(id), path.split_last())
        else {
            return Ok(self.inputs.get(name).cloned().unwrap_or_else(unknown));
        };
        let Some(argument) = call.arguments.get(name) else {
            return Ok(variable.default.clone().unwrap_or_else(unknown));
        };
        let expansion =
            self.expansion(&Node { module: parent, item: Item::Call(step.name.clone()) }, &caller)?;
        let given = self
            .scope(parent, &caller)
            .within(expansion.instance(&step.key))
            .eval(&argument.expr)?;
        variable.accept(&given).map_err(|error| {
            Diagnostic::error(format!("invalid value for variable `{name}`"))
                .detail(format!("It does not fit: {error}."))
                .hint(format!("`{name}` takes {}", variable.ty().as_written()))
                .at(argument.expr.span)
                .related(variable.span, "declared here")
        })
    }

    fn output(
        &self,
        scope: &Scope<'_>,
        output: &Output,
        path: &ModulePath,
    ) -> Result<Value, Diagnostics> {
        let failure = Diagnostic::error("precondition failed");
        scope
            .check(
                &output.preconditions,
                Some(&failure).filter(|_| self.setting.stage != Stage::Validate),
            )
            .into_result(())?;
        let value = scope.eval(&output.value)?;
        let value = if output.ephemeral { value.marked(&Marks::EPHEMERAL) } else { value };
        if path.is_root() && value.deep_marks().ephemeral {
            let error = misplaced_ephemeral("An output of the root module");
            return Err(error.at(output.value.span).into());
        } else if path.is_root() && value.holds_infinity() {
            let error = Diagnostic::error("invalid output").at(output.value.span);
            return Err(error.detail("An infinite number cannot be stored.").into());
        } else if output.sensitive {
            return Ok(value.sensitive());
        } else if path.is_root() && value.has_sensitive() && self.setting.stage != Stage::Apply {
            let error =
                Diagnostic::error("output refers to sensitive values").at(output.value.span);
            return Err(error
                .hint("add `sensitive = true`, or use nonsensitive() if it is no secret")
                .into());
        }
        Ok(value)
    }
}

fn misplaced_ephemeral(place: &str) -> Diagnostic {
    Diagnostic::error("ephemeral value where it would be kept")
        .detail(format!("{place} is saved in plans and in the state."))
        .hint("use it only in `provider` blocks and conditions, or make it `sensitive` instead")
}
