//! Evaluating one expression.
//!
//! An operation on an unknown gives an unknown, and marks spread from operands to results.
//! No message quotes a value that is sensitive.

mod call;
mod comprehension;
mod limits;
mod operators;
mod template;
mod trail;
mod traverse;

use std::sync::Arc;

pub(crate) use call::check_function;
pub(crate) use comprehension::elements;
use hullform_model::value::ConversionError;
use hullform_model::{Diagnostic, Marks, Type, Value};

use self::limits::Tally;
pub use self::trail::Trail;
use crate::reference::Reference;
use crate::syntax::{Expr, ExprKind};
use crate::world::Setting;

pub(crate) type Evaluated<T = Value> = Result<T, Diagnostic>;

/// Gives references their values.
pub(crate) trait Resolver {
    fn resolve(&self, reference: &Reference) -> Evaluated;
}

#[derive(Clone, Copy)]
pub(crate) struct Evaluator<'a> {
    /// With none, only constants and bound names can be evaluated.
    resolver: Option<&'a dyn Resolver>,
    /// With none, functions cannot be called.
    setting: Option<&'a Setting>,
    bound: Option<&'a Binding<'a>>,
    /// How many template files are being rendered, one inside the other.
    template_depth: usize,
    /// The product of the lengths of the `for` loops around the expression.
    iterations: usize,
}

/// Names bound by a `for`, a `dynamic` block or a template's variables.
struct Binding<'a> {
    names: &'a [(Arc<str>, Value)],
    outer: Option<&'a Binding<'a>>,
}

impl<'a> Evaluator<'a> {
    pub(crate) const CONSTANT: Self =
        Self { resolver: None, setting: None, bound: None, template_depth: 0, iterations: 1 };

    pub(crate) fn new(resolver: &'a dyn Resolver, setting: &'a Setting) -> Self {
        Self { resolver: Some(resolver), setting: Some(setting), ..Self::CONSTANT }
    }

    pub(crate) fn binding<T>(
        &self,
        names: &[(Arc<str>, Value)],
        inner: impl FnOnce(&Evaluator<'_>) -> T,
    ) -> T {
        inner(&Evaluator { bound: Some(&Binding { names, outer: self.bound }), ..*self })
    }

    fn bound_names(&self) -> impl Iterator<Item = &(Arc<str>, Value)> {
        std::iter::successors(self.bound, |binding| binding.outer).flat_map(|binding| binding.names)
    }

    pub(crate) fn eval(&self, expr: &Expr) -> Evaluated {
        // A reference may evaluate a local, which may refer to another, to any depth.
        let value = stacker::maybe_grow(256 << 10, 4 << 20, || self.eval_kind(expr));
        let value = match expr.kind {
            // A block with many instances is large, but was not built here.
            ExprKind::Named(..) => value,
            _ => value.and_then(limits::within_bounds),
        };
        let value = value.inspect(|value| self.leave_trail(expr, value));
        value.map_err(|error| error.or_at(expr.span))
    }

    fn eval_kind(&self, expr: &Expr) -> Evaluated {
        match &expr.kind {
            ExprKind::Literal(value) => Ok(value.clone()),
            ExprKind::Named(root, steps) => {
                if let Some((_, value)) = self.bound_names().find(|(name, _)| name == root) {
                    return self.traverse(value.clone(), steps);
                }
                let resolver = self.resolver.ok_or_else(|| self.unbound(root))?;
                let (reference, rest) = Reference::parse(root, steps, expr.span)?;
                self.traverse(resolver.resolve(&reference)?, rest)
            }
            ExprKind::Traversal(base, steps) => self.traverse(self.eval(base)?, steps),
            ExprKind::Tuple(items) => Ok(Value::tuple(self.eval_all(items)?)),
            ExprKind::Object(entries) => self.object(entries),
            ExprKind::Template(parts) => self.template(parts),
            ExprKind::Unary(op, operand) => self.unary(*op, operand),
            ExprKind::Binary(op, operands) => self.binary(*op, operands),
            ExprKind::Conditional(parts) => self.conditional(parts),
            ExprKind::Call { name, arguments, expand_last } => {
                self.call(name, arguments, *expand_last)
            }
            ExprKind::For(each) => self.comprehension(each),
        }
    }

    fn eval_all(&self, exprs: &[Expr]) -> Evaluated<Vec<Value>> {
        let mut tally = Tally::default();
        exprs.iter().map(|expr| tally.count(self.eval(expr)?)).collect()
    }

    fn unbound(&self, name: &str) -> Diagnostic {
        if self.template_depth == 0 {
            return Diagnostic::error("references are not allowed here")
                .detail("This value must be a constant.")
                .hint("if it is meant as text, put it in double quotes");
        }
        Diagnostic::error("missing template variable")
            .detail(format!("The template's variables have no `{name}`."))
            .suggest(name, self.bound_names().map(|(name, _)| name))
    }

    /// The value of `expr` as type `ty`, and not null. `role` names it in messages.
    pub(crate) fn eval_as(&self, expr: &Expr, ty: &Type, role: &str) -> Evaluated {
        let value = self.eval(expr)?;
        if value.is_null() {
            return Err(unexpected_null(role, ty).at(expr.span));
        }
        value.convert(ty).map_err(|error| unfit(role, &error).at(expr.span))
    }

    fn object(&self, entries: &[(Expr, Expr)]) -> Evaluated {
        let mut marks = Marks::NONE;
        let (mut known, mut tally) = (Some(Vec::with_capacity(entries.len())), Tally::default());
        for (key, value) in entries {
            let (key, value) =
                (self.eval_as(key, &Type::String, "key")?, tally.count(self.eval(value)?)?);
            marks.add(key.marks());
            match (key.as_str(), &mut known) {
                (Some(key), Some(known)) => known.push((key.to_owned(), value)),
                _ => {
                    marks.add(&value.deep_marks());
                    known = None;
                }
            }
        }
        Ok(known.map_or(Value::unknown(Type::Dynamic), Value::object).marked(&marks))
    }
}

fn unexpected_null(role: &str, ty: &Type) -> Diagnostic {
    Diagnostic::error(format!("invalid {role}")).detail(format!("Expected {ty}, found null."))
}

fn unfit(role: &str, error: &ConversionError) -> Diagnostic {
    Diagnostic::error(format!("invalid {role}"))
        .detail(format!("The {role} does not fit: {error}."))
}
