//! What expressions refer to.

use std::sync::Arc;

use hullform_model::{Diagnostic, Diagnostics, Mode, Resource, Span};

use crate::eval::check_function;
use crate::syntax::{Expr, ExprKind, ForHead, Step, TemplatePart};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Referent {
    Variable(Arc<str>),
    Local(Arc<str>),
    Resource(Resource),
    Module(Arc<str>),
    CountIndex,
    EachKey,
    EachValue,
    /// `self`, in a postcondition or a provisioner.
    This,
    PathModule,
    PathRoot,
    PathCwd,
    Workspace,
}

#[derive(Clone, Debug)]
pub struct Reference {
    pub referent: Referent,
    pub span: Span,
    /// It is in a `depends_on`, which reads no value.
    pub(crate) orders_only: bool,
    /// Whether a `.name` follows, which cannot pick an instance of a `count`.
    pub(crate) is_dotted: bool,
    /// The names in the two steps that follow, where they are written out.
    following: [Option<Arc<str>>; 2],
}

impl Reference {
    /// Reads the reference that `root` and its first steps make, and returns the other steps.
    pub(crate) fn parse<'a>(
        root: &Arc<str>,
        steps: &'a [Step],
        span: Span,
    ) -> Result<(Self, &'a [Step]), Diagnostic> {
        let invalid =
            |detail: String| Diagnostic::error("invalid reference").detail(detail).at(span);
        let name = |at: usize| {
            name_in(steps.get(at).filter(|step| matches!(step, Step::Attribute(_)))).ok_or_else(
                || {
                    invalid(format!("`{root}` alone is not a value.")).hint(format!(
                        "write \"{root}\" for a string, or a reference such as var.{root}"
                    ))
                },
            )
        };
        let one_of = |choices: &[(&str, Referent)]| {
            let written = name(0)?;
            let found = choices.iter().find(|(choice, _)| **choice == *written);
            found.map(|(_, referent)| referent.clone()).ok_or_else(|| {
                invalid(format!("`{root}` has no attribute `{written}`."))
                    .suggest(&written, choices.iter().map(|(choice, _)| choice))
            })
        };
        let resource =
            |mode, type_name, name| Referent::Resource(Resource { mode, type_name, name });
        let (referent, used) = match &**root {
            "self" => (Referent::This, 0),
            "var" => (Referent::Variable(name(0)?), 1),
            "local" => (Referent::Local(name(0)?), 1),
            "module" => (Referent::Module(name(0)?), 1),
            "data" => (resource(Mode::Data, name(0)?, name(1)?), 2),
            "resource" => (resource(Mode::Managed, name(0)?, name(1)?), 2),
            "count" => (one_of(&[("index", Referent::CountIndex)])?, 1),
            "each" => (one_of(&[("key", Referent::EachKey), ("value", Referent::EachValue)])?, 1),
            "terraform" | "tofu" => (one_of(&[("workspace", Referent::Workspace)])?, 1),
            "path" => {
                let (module, root, cwd) =
                    (Referent::PathModule, Referent::PathRoot, Referent::PathCwd);
                (one_of(&[("module", module), ("root", root), ("cwd", cwd)])?, 1)
            }
            _ => (resource(Mode::Managed, root.clone(), name(0)?), 1),
        };
        let (own, rest) = steps.split_at(used);
        let span = own.last().map_or(span, |last| span.to(last.span()));
        let following = match rest.first() {
            Some(Step::Splat(each, _)) => [name_in(each.first()), name_in(each.first())],
            first => [name_in(first), name_in(rest.get(1))],
        };
        Ok((
            Self {
                referent,
                span,
                orders_only: false,
                is_dotted: matches!(rest.first(), Some(Step::Attribute(_))),
                following,
            },
            rest,
        ))
    }

    /// The one attribute of a resource, or output of a module, that is read. `keyed` says that
    /// the block has `count` or `for_each`, so that an instance key comes first.
    pub(crate) fn attribute(&self, keyed: bool) -> Option<&Arc<str>> {
        self.following[usize::from(keyed)].as_ref()
    }
}

fn name_in(step: Option<&Step>) -> Option<Arc<str>> {
    match step? {
        Step::Attribute(name) => Some(name.text.clone()),
        Step::Index(key) => Some(key.as_literal()?.as_str()?.into()),
        Step::Splat(..) => None,
    }
}

/// Gathers the references of expressions, and checks their form and their function names.
#[derive(Default)]
pub(crate) struct Collector {
    pub(crate) references: Vec<Reference>,
    pub(crate) problems: Diagnostics,
    /// If it is given a list, each reference as it is written, with all of its steps.
    pub(crate) written: Option<Vec<Expr>>,
    /// The names that an enclosing `for` or `dynamic` block binds.
    bound: Vec<Arc<str>>,
}

impl Collector {
    pub(crate) fn binding<'a>(
        &mut self,
        names: impl IntoIterator<Item = &'a Arc<str>>,
        visit: impl FnOnce(&mut Self),
    ) {
        let outer = self.bound.len();
        self.bound.extend(names.into_iter().cloned());
        visit(self);
        self.bound.truncate(outer);
    }

    pub(crate) fn all<'a>(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    pub(crate) fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Literal(_) => {}
            ExprKind::Named(root, steps) => {
                if !self.bound.contains(root) {
                    let parsed = self.problems.keep(Reference::parse(root, steps, expr.span));
                    self.references.extend(parsed.map(|(reference, _)| reference));
                    self.written.iter_mut().for_each(|written| written.push(expr.clone()));
                }
                self.steps(steps);
            }
            ExprKind::Traversal(base, steps) => {
                self.expr(base);
                self.steps(steps);
            }
            ExprKind::Tuple(items) => self.all(items),
            ExprKind::Object(entries) => self.all(entries.iter().flat_map(|(k, v)| [k, v])),
            ExprKind::Template(parts) => self.parts(parts),
            ExprKind::Unary(_, operand) => self.expr(operand),
            ExprKind::Binary(_, operands) => self.all(operands.iter()),
            ExprKind::Conditional(parts) => self.all(parts.iter()),
            ExprKind::Call { name, arguments, .. } => {
                self.problems.keep(check_function(name));
                self.all(arguments);
            }
            ExprKind::For(each) => self.repeated(&each.head, |inner| {
                inner.all(each.key.iter().chain([&each.value]).chain(&each.filter));
            }),
        }
    }

    fn repeated(&mut self, head: &ForHead, visit: impl FnOnce(&mut Self)) {
        self.expr(&head.collection);
        self.binding(head.key.iter().chain([&head.value]), visit);
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Attribute(_) => {}
                Step::Index(key) => self.expr(key),
                Step::Splat(each, _) => self.steps(each),
            }
        }
    }

    fn parts(&mut self, parts: &[TemplatePart]) {
        for part in parts {
            match part {
                TemplatePart::Text(expr) => self.expr(expr),
                TemplatePart::If { condition, then, otherwise } => {
                    self.expr(condition);
                    self.parts(then);
                    self.parts(otherwise);
                }
                TemplatePart::For(head, body) => self.repeated(head, |inner| inner.parts(body)),
            }
        }
    }
}
