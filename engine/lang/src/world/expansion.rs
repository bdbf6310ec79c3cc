//! `count` and `for_each`.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use hullform_model::{Data, Diagnostic, InstanceKey, ModulePath, Span, Type, Value};

use super::{Scope, Stage, World, misplaced_ephemeral};
use crate::config::{Item, ModuleId, Node, Repetition};
use crate::eval::Evaluated;
use crate::syntax::Expr;

/// Resources and modules together.
pub(super) const MAX_INSTANCES: usize = 250_000;

/// The instances of one block.
#[derive(Debug)]
pub enum Expansion {
    Single,
    Count(usize),
    Each(BTreeMap<Arc<str>, Value>),
    /// The keys are not known. One instance with no key stands for them all. The span is that
    /// of the expression that is unknown, unless the block has an error.
    Unknown(Option<Span>),
}

#[derive(Clone, Debug)]
pub struct Instance {
    pub key: InstanceKey,
    pub(super) each_value: Value,
}

impl Instance {
    pub(super) const UNKNOWN: Self =
        Self { key: InstanceKey::None, each_value: Value::unknown(Type::Dynamic) };

    /// One that may have left the configuration, and so has no `each.value`.
    pub fn keyed(key: InstanceKey) -> Self {
        Self { key, ..Self::UNKNOWN }
    }
}

impl Expansion {
    pub fn keys(&self) -> Vec<InstanceKey> {
        match self {
            Self::Single | Self::Unknown(_) => vec![InstanceKey::None],
            Self::Count(count) => (0..*count).map(InstanceKey::Index).collect(),
            Self::Each(entries) => entries.keys().cloned().map(InstanceKey::Name).collect(),
        }
    }

    pub fn instance(&self, key: &InstanceKey) -> Instance {
        let each_value = match (self, key) {
            (Self::Each(entries), InstanceKey::Name(name)) => entries.get(name).cloned(),
            _ => None,
        };
        Instance {
            key: key.clone(),
            each_value: each_value.unwrap_or(Instance::UNKNOWN.each_value),
        }
    }

    /// The error for planning a block whose keys are unknown, if these are.
    pub fn require_known(&self) -> Result<(), Diagnostic> {
        let Self::Unknown(span) = self else { return Ok(()) };
        Err(Diagnostic::error("instances are not known until apply")
            .detail("`count`, and the keys of `for_each`, must be known when the plan is made.")
            .hint("use keys that are written in the configuration; the values of a map may be unknown")
            .or_at(*span))
    }

    /// What a reference to the block gives, from the value of each instance.
    pub(super) fn collect(&self, mut value: impl FnMut(&InstanceKey) -> Evaluated) -> Evaluated {
        let mut values = || self.keys().iter().map(&mut value).collect::<Evaluated<Vec<_>>>();
        Ok(match self {
            Self::Unknown(_) => Value::unknown(Type::Dynamic),
            Self::Single => values()?.pop().unwrap_or(Value::NULL),
            Self::Count(_) => Value::tuple(values()?),
            Self::Each(entries) => Value::object(entries.keys().map(|key| &**key).zip(values()?)),
        })
    }

    fn len(&self) -> usize {
        match self {
            Self::Single | Self::Unknown(_) => 1,
            Self::Count(count) => *count,
            Self::Each(entries) => entries.len(),
        }
    }
}

impl World<'_> {
    /// The instances of a resource or a module call. After an error, which is reported once,
    /// they are unknown.
    pub fn expansion(&self, node: &Node, path: &ModulePath) -> Evaluated<Rc<Expansion>> {
        let key = (path.clone(), node.item.clone());
        if let Some(known) = self.expansions.borrow().get(&key) {
            return Ok(known.clone());
        }
        let expanded = self.expand(node, path).map(Rc::new);
        // At apply nothing comes first to report it, so each step must meet the error itself.
        if expanded.is_ok() || self.setting.stage != Stage::Apply {
            let remembered = expanded.clone().unwrap_or(Rc::new(Expansion::Unknown(None)));
            self.expansions.borrow_mut().insert(key, remembered);
        }
        expanded
    }

    fn expand(&self, node: &Node, path: &ModulePath) -> Evaluated<Expansion> {
        let module = &self.config[node.module].module;
        let (repetition, span) = match &node.item {
            _ if self.broken.contains(node) => return Ok(Expansion::Unknown(None)),
            Item::Resource(resource) => {
                (&module.resources[resource].repetition, module.resources[resource].span)
            }
            Item::Call(name) => (&module.calls[name].repetition, module.calls[name].span),
            _ => return Ok(Expansion::Single),
        };
        let expansion = self.scope(node.module, path).expand(repetition)?;
        let total = self.instance_count.get().saturating_add(expansion.len());
        if total > MAX_INSTANCES {
            let detail = format!(
                "A configuration may have {MAX_INSTANCES} instances of resources and modules."
            );
            return Err(Diagnostic::error("too many instances").detail(detail).at(span));
        } else if self.setting.stage == Stage::Validate && repetition.is_keyed() {
            return Ok(Expansion::Unknown(None));
        }
        self.instance_count.set(total);
        Ok(expansion)
    }

    /// Every instance of a module.
    pub fn module_instances(&self, id: ModuleId) -> Vec<ModulePath> {
        match self.config.caller(id) {
            Some((parent, _)) => (self.module_instances(parent).iter())
                .flat_map(|caller| self.instances_called_by(caller, id))
                .collect(),
            None => vec![ModulePath::root()],
        }
    }

    fn instances_called_by(&self, caller: &ModulePath, id: ModuleId) -> Vec<ModulePath> {
        let (Some((parent, _)), Some(step)) =
            (self.config.caller(id), self.config[id].path.steps().last())
        else {
            return Vec::new();
        };
        let expansion =
            self.expansion(&Node { module: parent, item: Item::Call(step.name.clone()) }, caller);
        let keys = expansion.map(|expansion| expansion.keys()).unwrap_or_default();
        keys.into_iter().map(|key| caller.child(step.name.clone(), key)).collect()
    }
}

impl Scope<'_> {
    pub fn expand(&self, repetition: &Repetition) -> Evaluated<Expansion> {
        match repetition {
            Repetition::Once => Ok(Expansion::Single),
            Repetition::Count(count) => self.count(count),
            Repetition::ForEach(collection) => for_each(&self.eval(collection)?, collection.span),
        }
    }

    /// The `for_each` of an `import` block, which may be a list too: one scope for each element.
    pub fn each_of(&self, repetition: &Repetition) -> Evaluated<Vec<Self>> {
        let Repetition::ForEach(expr) = repetition else { return Ok(vec![self.clone()]) };
        let collection = self.eval(expr)?;
        if let Data::List(_, items) | Data::Tuple(items) = collection.data() {
            let instance = |(index, item): (usize, &Value)| Instance {
                key: InstanceKey::Index(index),
                each_value: item.clone().marked(collection.marks()),
            };
            return Ok(items
                .iter()
                .enumerate()
                .map(|item| self.clone().within(instance(item)))
                .collect());
        }
        let expansion = for_each(&collection, expr.span)?;
        expansion.require_known()?;
        Ok(expansion
            .keys()
            .iter()
            .map(|key| self.clone().within(expansion.instance(key)))
            .collect())
    }

    fn count(&self, expr: &Expr) -> Evaluated<Expansion> {
        let count = self.evaluator().eval_as(expr, &Type::Number, "`count`")?;
        if count.marks().ephemeral {
            return Err(misplaced_ephemeral("`count`").at(expr.span));
        } else if count.is_unknown() {
            return Ok(Expansion::Unknown(Some(expr.span)));
        }
        count
            .as_i64()
            .and_then(|count| usize::try_from(count).ok())
            .map(Expansion::Count)
            .ok_or_else(|| {
                Diagnostic::error("invalid `count`")
                    .detail("It must be a whole number from 0.")
                    .at(expr.span)
            })
    }
}

fn for_each(collection: &Value, span: Span) -> Evaluated<Expansion> {
    let invalid = |detail: &str| Diagnostic::error("invalid `for_each`").detail(detail).at(span);
    let entries = match collection.data() {
        _ if collection.marks().ephemeral => {
            return Err(misplaced_ephemeral("`for_each`").at(span));
        }
        _ if collection.is_sensitive() => {
            let error = invalid("It is sensitive, and its keys would show in addresses.");
            return Err(
                error.hint("mark only the values as sensitive, or use nonsensitive() on the keys")
            );
        }
        Data::Map(_, entries) | Data::Object(entries) => {
            entries.iter().map(|(key, value)| (key.as_str().into(), value.clone())).collect()
        }
        Data::Set(..) if !collection.is_wholly_known() => {
            return Ok(Expansion::Unknown(Some(span)));
        }
        Data::Set(_, items) => (items.iter())
            .map(|item| Some((item.as_str()?.into(), item.clone())))
            .collect::<Option<_>>()
            .ok_or_else(|| invalid("A set here must hold strings, and no null."))?,
        Data::Unknown(unknown)
            if matches!(
                unknown.ty,
                Type::Dynamic | Type::Map(_) | Type::Object(_) | Type::Set(_)
            ) =>
        {
            return Ok(Expansion::Unknown(Some(span)));
        }
        Data::Null(_) => return Err(invalid("It is null.").hint("use {} for no instances")),
        _ => {
            let error =
                invalid(&format!("Expected a map or a set of strings, found {}.", collection.ty()));
            return Err(error.hint("toset() makes a set of a list"));
        }
    };
    Ok(Expansion::Each(entries))
}
