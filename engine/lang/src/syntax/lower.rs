//! From hcl-rs's tree of the prepared text to ours.

use std::iter::Peekable;
use std::ops::Range;

use hcl::edit::expr::{Expression, ForExpr, TraversalOperator};
use hcl::edit::structure::{self, BlockLabel, Structure};
use hcl::edit::{Decorated, Ident};
use hullform_model::address::is_identifier;
use hullform_model::{Diagnostic, Diagnostics, Number, Span, Value};

use super::scan::Code;
use super::{
    Attribute, Block, Body, Expr, ExprKind, For, ForHead, Name, Step, Syntax, Text, syntax_error,
    template,
};

const MAX_STEPS: usize = 128;

pub(super) struct Lowering<'a> {
    pub(super) source: Text<'a>,
    pub(super) code: &'a Code,
    /// Where the text that hcl-rs was given starts.
    pub(super) base: usize,
}

type Operators<'a> = Peekable<std::slice::Iter<'a, Decorated<TraversalOperator>>>;

impl Lowering<'_> {
    fn range(&self, node: &impl hcl::edit::Span) -> Range<usize> {
        let range = node.span().unwrap_or_default();
        self.base + range.start..self.base + range.end
    }

    fn span(&self, node: &impl hcl::edit::Span) -> Span {
        self.source.span(self.range(node))
    }

    fn name(&self, ident: &Decorated<Ident>) -> Name {
        Name { text: ident.as_str().into(), span: self.span(ident) }
    }

    pub(super) fn extend(
        &self,
        body: &mut Body,
        parsed: &structure::Body,
        problems: &mut Diagnostics,
    ) {
        for structure in parsed {
            match structure {
                Structure::Attribute(attribute) => {
                    let name = self.name(&attribute.key);
                    // An unknown in place of a broken value spares the user "missing argument".
                    let expr = problems.keep(self.expr(&attribute.value)).unwrap_or_else(|| {
                        Expr::literal(Value::unknown(Default::default()), name.span)
                    });
                    body.attributes.push(Attribute { name, expr, syntax: Syntax::Native });
                }
                Structure::Block(block) => {
                    let labels = block.labels.iter().map(|label| self.label(label));
                    let Some(labels) = problems.keep(labels.collect()) else { continue };
                    let mut inner = Body::default();
                    self.extend(&mut inner, &block.body, problems);
                    body.blocks.push(Block { kind: self.name(&block.ident), labels, body: inner });
                }
            }
        }
    }

    fn label(&self, label: &BlockLabel) -> Result<Name, Diagnostic> {
        let BlockLabel::Ident(ident) = label else {
            let expr = self.template(self.range(label))?;
            let text = expr.as_literal().and_then(Value::as_str);
            let text = text.ok_or_else(|| syntax_error("A label is plain text.", expr.span))?;
            // Strings are normalised and identifiers are not, and a label has to match the latter.
            let written =
                self.source.text.get(self.range(label)).unwrap_or_default().trim_matches('"');
            let text = if is_identifier(written) { written } else { text };
            return Ok(Name { text: text.into(), span: expr.span });
        };
        Ok(self.name(ident))
    }

    fn template(&self, range: Range<usize>) -> Result<Expr, Diagnostic> {
        match self.code.templates.binary_search_by_key(&range.start, |raw| raw.range.start) {
            Ok(at) => template::build(self.source, &self.code.templates[at]),
            Err(_) => Err(syntax_error("Expected a string.", self.source.span(range))),
        }
    }

    fn exprs<'e>(
        &self,
        parsed: impl Iterator<Item = &'e Expression>,
    ) -> Result<Vec<Expr>, Diagnostic> {
        let mut exprs = Vec::with_capacity(parsed.size_hint().0);
        for expr in parsed {
            exprs.push(self.expr(expr)?);
        }
        Ok(exprs)
    }

    pub(super) fn expr(&self, parsed: &Expression) -> Result<Expr, Diagnostic> {
        let (range, span) = (self.range(parsed), self.span(parsed));
        let kind = match parsed {
            Expression::Null(_) => ExprKind::Literal(Value::NULL),
            Expression::Bool(value) => ExprKind::Literal((*value.value()).into()),
            Expression::Number(_) => {
                let written = self.source.text.get(range).unwrap_or_default();
                let compact = || Number::parse(&written.replace(char::is_whitespace, ""));
                let number = Number::parse(written).or_else(compact);
                ExprKind::Literal(
                    number.ok_or_else(|| syntax_error("Invalid number.", span))?.into(),
                )
            }
            Expression::String(_) => return self.template(range),
            Expression::Array(items)
                if self.source.text.as_bytes().get(range.start) == Some(&b'{') =>
            {
                let mut parts = items.iter();
                let mut entries = Vec::with_capacity(items.len() / 2);
                while let Some((key, value)) = parts.next().zip(parts.next()) {
                    entries.push((self.key(key)?, self.expr(value)?));
                }
                ExprKind::Object(entries)
            }
            Expression::Array(items) => ExprKind::Tuple(self.exprs(items.iter())?),
            Expression::Parenthesis(inner) => return self.expr(inner.inner()),
            Expression::Variable(name) => ExprKind::Named(name.as_str().into(), Vec::new()),
            Expression::Traversal(traversal) if traversal.operators.len() > MAX_STEPS => {
                let detail = format!(
                    "A value may be followed by {MAX_STEPS} attributes, indexes and splats."
                );
                return Err(syntax_error(detail, span));
            }
            Expression::Traversal(traversal) => {
                let steps = self.steps(&mut traversal.operators.iter().peekable())?;
                match &traversal.expr {
                    Expression::Variable(name) => ExprKind::Named(name.as_str().into(), steps),
                    other => ExprKind::Traversal(Box::new(self.expr(other)?), steps),
                }
            }
            Expression::UnaryOp(unary) => {
                ExprKind::Unary(*unary.operator.value(), Box::new(self.expr(&unary.expr)?))
            }
            Expression::BinaryOp(binary) => {
                let operands = [self.expr(&binary.lhs_expr)?, self.expr(&binary.rhs_expr)?];
                ExprKind::Binary(*binary.operator.value(), Box::new(operands))
            }
            Expression::Conditional(parts) => ExprKind::Conditional(Box::new([
                self.expr(&parts.cond_expr)?,
                self.expr(&parts.true_expr)?,
                self.expr(&parts.false_expr)?,
            ])),
            Expression::FuncCall(call) => {
                let parts = call.name.namespace.iter().chain([&call.name.name]);
                let text = parts.map(|part| part.as_str()).collect::<Vec<_>>().join("::").into();
                ExprKind::Call {
                    name: Name { text, span: span.to(self.span(&call.name.name)) },
                    arguments: self.exprs(call.args.iter())?,
                    expand_last: call.args.expand_final(),
                }
            }
            Expression::ForExpr(parsed) => ExprKind::For(Box::new(self.for_expr(parsed)?)),
            Expression::Object(_)
            | Expression::StringTemplate(_)
            | Expression::HeredocTemplate(_) => {
                return Err(syntax_error("A key named `for` needs quotes.", span));
            }
        };
        Ok(Expr { kind, span })
    }

    /// A bare word is the key itself, where anywhere else it would be a reference.
    fn key(&self, key: &Expression) -> Result<Expr, Diagnostic> {
        let span = self.span(key);
        match key {
            Expression::Variable(name) => Ok(Expr::literal(name.as_str(), span)),
            Expression::Null(_) => Ok(Expr::literal("null", span)),
            _ => self.expr(key),
        }
    }

    fn for_expr(&self, parsed: &ForExpr) -> Result<For, Diagnostic> {
        let head = ForHead {
            key: parsed.intro.key_var.as_ref().map(|name| name.as_str().into()),
            value: parsed.intro.value_var.as_str().into(),
            collection: self.expr(&parsed.intro.collection_expr)?,
        };
        Ok(For {
            head,
            key: parsed.key_expr.as_ref().map(|key| self.expr(key)).transpose()?,
            value: self.expr(&parsed.value_expr)?,
            grouped: parsed.grouping,
            filter: parsed.cond.as_ref().map(|cond| self.expr(&cond.expr)).transpose()?,
        })
    }

    /// `[*]` applies all the steps after it to each element, and `.*` only the dotted ones.
    fn steps(&self, operators: &mut Operators<'_>) -> Result<Vec<Step>, Diagnostic> {
        let mut steps = Vec::with_capacity(operators.len());
        while let Some(operator) = operators.next() {
            let span = self.span(operator);
            steps.push(match operator.value() {
                TraversalOperator::FullSplat(_) => Step::Splat(self.steps(operators)?, span),
                TraversalOperator::AttrSplat(_) => {
                    let mut each = Vec::new();
                    while let Some(step) = operators.peek().and_then(|next| self.dotted(next)) {
                        each.push(step);
                        operators.next();
                    }
                    Step::Splat(each, span)
                }
                TraversalOperator::Index(key) => Step::Index(self.expr(key)?),
                _ => self.dotted(operator).ok_or_else(|| syntax_error("Invalid index.", span))?,
            });
        }
        Ok(steps)
    }

    fn dotted(&self, operator: &Decorated<TraversalOperator>) -> Option<Step> {
        let span = self.span(operator);
        match operator.value() {
            TraversalOperator::GetAttr(name) => {
                Some(Step::Attribute(Name { text: name.as_str().into(), span }))
            }
            TraversalOperator::LegacyIndex(index) => {
                Some(Step::Index(Expr::literal(i64::try_from(*index.value()).ok()?, span)))
            }
            _ => None,
        }
    }
}
