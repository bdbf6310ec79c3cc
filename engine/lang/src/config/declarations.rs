//! What a module declares. Each declaration lists the references that its expressions make.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use foldhash::fast::RandomState;
use hullform_model::{Path, Resource, Selector, Span, Type, Value};
use indexmap::IndexMap;

use super::{Arguments, Constraint, Provisioner};
use crate::{Expr, Reference};

#[derive(Default)]
pub struct Module {
    pub variables: BTreeMap<Arc<str>, Variable>,
    pub locals: BTreeMap<Arc<str>, Formula>,
    pub outputs: BTreeMap<Arc<str>, Output>,
    /// Sorted too, but hashed: there may be thousands, and every reference looks one up.
    pub resources: IndexMap<Resource, ResourceBlock, RandomState>,
    pub calls: BTreeMap<Arc<str>, ModuleCall>,
    /// The root module has a default one for every provider, written or not.
    pub providers: BTreeMap<ProviderName, ProviderBlock>,
    pub checks: BTreeMap<Arc<str>, Check>,
    pub moves: Vec<Move>,
    pub removals: Vec<Removal>,
    pub imports: Vec<Import>,
    /// Where its `backend` block is. [`crate::backend`] reads that of the root module.
    pub(crate) backend: Option<Span>,
    /// Its folder has no configuration file.
    pub is_blank: bool,
    /// Some of its text could not be read, so a name that is missing may well be declared.
    pub(crate) incomplete: bool,
}

/// A named expression: a local value, or an argument of a module call.
pub struct Formula {
    pub expr: Expr,
    pub references: Vec<Reference>,
    pub span: Span,
}

pub struct Variable {
    pub(crate) description: Option<Arc<str>>,
    /// `None` if no type is written.
    pub constraint: Option<Constraint>,
    /// Already of the variable's type.
    pub default: Option<Value>,
    pub(crate) default_expr: Option<Expr>,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub nullable: bool,
    pub validations: Vec<Condition>,
    pub references: Vec<Reference>,
    pub span: Span,
}

pub struct Output {
    pub(crate) description: Option<Arc<str>>,
    pub value: Expr,
    pub sensitive: bool,
    pub ephemeral: bool,
    pub preconditions: Vec<Condition>,
    pub references: Vec<Reference>,
    pub span: Span,
}

pub struct Condition {
    pub test: Expr,
    pub message: Expr,
}

pub struct Check {
    pub assertions: Vec<Condition>,
    pub references: Vec<Reference>,
    pub span: Span,
}

#[derive(Default)]
pub enum Repetition {
    #[default]
    Once,
    Count(Expr),
    ForEach(Expr),
}

impl Repetition {
    pub fn is_keyed(&self) -> bool {
        !matches!(self, Self::Once)
    }
}

pub struct ResourceBlock {
    /// `None` if no provider has the type.
    pub provider: Option<ProviderName>,
    /// The type of one instance.
    pub ty: Type,
    pub arguments: Arguments,
    pub repetition: Repetition,
    pub lifecycle: Lifecycle,
    pub provisioners: Vec<Provisioner>,
    /// A data source inside a `check` block, whose failure is only a warning.
    pub in_check: bool,
    /// Only an `import` block names it, and its span is that block's. It has no arguments.
    pub is_unwritten: bool,
    /// Those of `depends_on` included.
    pub references: Vec<Reference>,
    pub span: Span,
}

#[derive(Default)]
pub struct Lifecycle {
    pub create_before_destroy: bool,
    pub prevent_destroy: bool,
    pub ignore_changes: Vec<Path>,
    pub ignore_drift: Vec<DriftRule>,
    pub replace_triggered_by: Vec<Trigger>,
    /// The names of the rules that do not apply to it.
    pub waive: Vec<&'static str>,
    pub preconditions: Vec<Condition>,
    pub postconditions: Vec<Condition>,
}

/// What a drift check is not to report.
pub enum DriftRule {
    All,
    Attribute(Path),
    /// An object inside the resource, or a field of it. A final `*` matches the rest of a name.
    Inside {
        object: String,
        field: Path,
    },
}

/// A resource, instance or attribute whose change replaces another resource.
pub struct Trigger {
    pub resource: Resource,
    /// The instance key, if the resource has them, and then the path to an attribute.
    pub steps: Vec<Expr>,
    pub span: Span,
}

pub struct ModuleCall {
    pub source: String,
    pub source_span: Span,
    pub repetition: Repetition,
    pub arguments: BTreeMap<Arc<str>, Formula>,
    /// From the name inside the module to the caller's.
    pub providers: BTreeMap<ProviderName, ProviderName>,
    /// Those of `count`, `for_each` and `depends_on`: what the whole module waits for.
    pub references: Vec<Reference>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProviderName {
    pub name: Arc<str>,
    pub alias: Option<Arc<str>>,
}

impl ProviderName {
    pub fn default_for(name: &str) -> Self {
        Self { name: name.into(), alias: None }
    }
}

impl fmt::Display for ProviderName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.alias.iter().try_for_each(|alias| write!(f, ".{alias}"))
    }
}

#[derive(Default)]
pub struct ProviderBlock {
    pub arguments: Arguments,
    /// The providers whose default configuration it builds on.
    pub borrows: Vec<ProviderName>,
    pub references: Vec<Reference>,
    /// `None` if the block is not written.
    pub span: Option<Span>,
}

pub struct Move {
    pub from: Selector,
    pub to: Selector,
    pub span: Span,
}

pub struct Removal {
    pub from: Selector,
    pub destroy: bool,
    pub provisioners: Vec<Provisioner>,
    pub span: Span,
}

pub struct Import {
    /// With no keys.
    pub to: Selector,
    /// The key of each module in `to`, and last the resource's.
    pub keys: Vec<Option<Expr>>,
    pub id: Expr,
    pub repetition: Repetition,
    pub references: Vec<Reference>,
    pub span: Span,
}
