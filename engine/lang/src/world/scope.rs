//! The names that one expression can see.

use std::sync::Arc;

use hullform_model::{Diagnostic, Diagnostics, InstanceKey, ModulePath, Type, Value};

use super::{Instance, Stage, World, resources};
use crate::config::{Condition, Item, ModuleId, Node};
use crate::eval::{Evaluated, Evaluator, Resolver};
use crate::{Expr, Reference, Referent};

#[derive(Clone)]
pub struct Scope<'a> {
    world: &'a World<'a>,
    module: ModuleId,
    path: ModulePath,
    instance: Instance,
    this: Value,
    tested: Option<(Arc<str>, Value)>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(world: &'a World<'a>, module: ModuleId, path: ModulePath) -> Self {
        Self {
            world,
            module,
            path,
            instance: Instance::UNKNOWN,
            this: Value::unknown(Type::Dynamic),
            tested: None,
        }
    }

    /// Gives `count` or `each` their values.
    #[must_use]
    pub fn within(self, instance: Instance) -> Self {
        Self { instance, ..self }
    }

    /// Gives `self` its value.
    #[must_use]
    pub fn of(self, this: Value) -> Self {
        Self { this, ..self }
    }

    pub(super) fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(self, self.world.setting)
    }

    pub fn eval(&self, expr: &Expr) -> Evaluated {
        self.evaluator().eval(expr)
    }

    /// `report`, with its own message and place, for each condition that is false. An unknown one
    /// passes for now. One that cannot be evaluated is an error whatever `report` is.
    pub fn check(&self, conditions: &[Condition], report: Option<&Diagnostic>) -> Diagnostics {
        let evaluator = self.evaluator();
        let check = |Condition { test, message }: &Condition| {
            let holds = evaluator.eval_as(test, &Type::Bool, "condition")?.as_bool();
            let message = evaluator.eval_as(message, &Type::String, "error message")?;
            let Some(report) = report.filter(|_| holds == Some(false)) else { return Ok(()) };
            let detail = match message.as_str() {
                _ if message.is_sensitive() => {
                    "The error message holds a sensitive value, so it is not shown."
                }
                Some(text) => text.trim(),
                None => "The error message is not known until apply.",
            };
            Err(report.clone().detail(detail).at(test.span))
        };
        conditions.iter().filter_map(|condition| check(condition).err()).collect()
    }

    /// Gives a variable the value that its own validations are to test.
    pub(super) fn testing(self, name: &Arc<str>, value: Value) -> Self {
        Self { tested: Some((name.clone(), value)), ..self }
    }

    /// While validating, no value crosses a module's boundary: a `count` that is not evaluated
    /// may be what guards against it.
    fn variable(&self, name: &Arc<str>, node: &Node) -> Evaluated {
        let declared = &self.world.config[self.module].module.variables[name];
        match &self.tested {
            Some((tested, value)) if tested == name => Ok(value.clone()),
            _ if self.world.setting.stage == Stage::Validate => {
                Ok(declared.refine(Value::unknown(declared.ty())))
            }
            _ => self.declared(node, &self.path),
        }
    }

    /// Spares most references the search for their declaration.
    fn remembered(&self, referent: &Referent) -> Option<Value> {
        match referent {
            Referent::Resource(resource) => {
                self.world.collected(&self.path.block(resource.clone()))
            }
            Referent::Local(name) => {
                let key = (self.path.clone(), Item::Local(name.clone()));
                self.world.values.borrow().get(&key).cloned()
            }
            _ => None,
        }
    }

    fn declared(&self, node: &Node, path: &ModulePath) -> Evaluated {
        self.world.value(node, path).map_err(|failures| {
            failures.into_iter().next().unwrap_or_else(|| Diagnostic::error("evaluation failed"))
        })
    }

    /// A call's instances, each an object of its outputs: all of them, or the one in `awaited`.
    fn call(&self, name: &Arc<str>, awaited: Node) -> Evaluated {
        let key = (self.path.clone(), awaited);
        if let Some(known) = self.world.calls.borrow().get(&key) {
            return Ok(known.clone());
        }
        let Node { module, item } = &key.1;
        let names: Vec<&Arc<str>> = match item {
            Item::Output(name) => vec![name],
            _ => self.world.config[*module].module.outputs.keys().collect(),
        };
        if self.world.setting.stage == Stage::Validate {
            let outputs = Type::object(names.iter().map(|name| (name.to_string(), Type::Dynamic)));
            return Ok(resources::unknown(
                &self.world.config[self.module].module.calls[name].repetition,
                outputs,
            ));
        }
        let call = Node { module: self.module, item: Item::Call(name.clone()) };
        let value = self.world.expansion(&call, &self.path)?.collect(|key| {
            let path = self.path.child(name.clone(), key.clone());
            let output = |name: &&Arc<str>| {
                let node = Node { module: *module, item: Item::Output((*name).clone()) };
                Ok((name.to_string(), self.declared(&node, &path)?))
            };
            Ok(Value::object(names.iter().map(output).collect::<Evaluated<Vec<_>>>()?))
        })?;
        self.world.calls.borrow_mut().insert(key, value.clone());
        Ok(value)
    }
}

impl Resolver for Scope<'_> {
    fn resolve(&self, reference: &Reference) -> Evaluated {
        if let Some(known) = self.remembered(&reference.referent) {
            return Ok(known);
        }
        let (config, places) = (self.world.config, &self.world.setting.places);
        let awaited =
            config.required_by(self.module, reference).map(|requirement| requirement.node);
        Ok(match (&reference.referent, &self.instance.key, awaited) {
            (_, _, Some(node)) if self.world.broken.contains(&node) => {
                Value::unknown(Type::Dynamic)
            }
            (Referent::Variable(name), _, Some(node)) => self.variable(name, &node)?,
            (Referent::Local(_), _, Some(node)) => self.declared(&node, &self.path)?,
            (Referent::Resource(resource), _, Some(_)) => {
                self.world.resource(self.module, &self.path.block(resource.clone()))
            }
            (Referent::Module(name), _, Some(node)) if !config[node.module].module.incomplete => {
                self.call(name, node)?
            }
            (Referent::CountIndex, InstanceKey::Index(index), _) => (*index).into(),
            (Referent::CountIndex, ..) => Value::unknown(Type::Number),
            (Referent::EachKey, InstanceKey::Name(name), _) => Value::string(name),
            (Referent::EachKey, InstanceKey::Index(index), _) => (*index).into(),
            (Referent::EachKey, ..) => Value::unknown(Type::String),
            (Referent::EachValue, ..) => self.instance.each_value.clone(),
            (Referent::This, ..) => self.this.clone(),
            (Referent::PathModule, ..) => config[self.module].folder.as_str().into(),
            (Referent::PathRoot, ..) => ".".into(),
            (Referent::PathCwd, ..) => places.started_in.as_str().into(),
            (Referent::Workspace, ..) => "default".into(),
            // Undeclared, which loading has reported.
            _ => Value::unknown(Type::Dynamic),
        })
    }
}
