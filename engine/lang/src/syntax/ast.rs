//! The syntax tree.

use std::sync::Arc;

use hullform_model::{Span, Value};

#[derive(Clone, Debug, Default)]
pub(crate) struct Body {
    pub(crate) attributes: Vec<Attribute>,
    pub(crate) blocks: Vec<Block>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    Native,
    /// Every property is an attribute of plain literals, until its reader says what it means.
    Json,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub(crate) name: Name,
    pub(crate) expr: Expr,
    /// An override file can put both into one body.
    pub(crate) syntax: Syntax,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub(crate) kind: Name,
    pub(crate) labels: Vec<Name>,
    pub(crate) body: Body,
}

impl Block {
    /// The kind and the labels.
    pub(crate) fn header(&self) -> Span {
        self.kind.span.to(self.labels.last().unwrap_or(&self.kind).span)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub(crate) text: Arc<str>,
    pub(crate) span: Span,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub(crate) kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Literal(Value),
    /// A bare name and the steps after it: a reference, or a variable of a `for`.
    Named(Arc<str>, Vec<Step>),
    Traversal(Box<Expr>, Vec<Step>),
    Tuple(Vec<Expr>),
    Object(Vec<(Expr, Expr)>),
    Template(Vec<TemplatePart>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<[Expr; 2]>),
    /// The condition and the two results.
    Conditional(Box<[Expr; 3]>),
    Call {
        name: Name,
        arguments: Vec<Expr>,
        expand_last: bool,
    },
    For(Box<For>),
}

#[derive(Clone, Debug)]
pub(crate) enum Step {
    Attribute(Name),
    Index(Expr),
    /// The steps that apply to each element.
    Splat(Vec<Step>, Span),
}

#[derive(Clone, Debug)]
pub(crate) enum TemplatePart {
    /// Literal text is a string literal here.
    Text(Expr),
    If {
        condition: Expr,
        then: Vec<TemplatePart>,
        otherwise: Vec<TemplatePart>,
    },
    For(ForHead, Vec<TemplatePart>),
}

/// `for key, value in collection`
#[derive(Clone, Debug)]
pub(crate) struct ForHead {
    pub(crate) key: Option<Arc<str>>,
    pub(crate) value: Arc<str>,
    pub(crate) collection: Expr,
}

#[derive(Clone, Debug)]
pub(crate) struct For {
    pub(crate) head: ForHead,
    /// Present when the result is an object.
    pub(crate) key: Option<Expr>,
    pub(crate) value: Expr,
    pub(crate) grouped: bool,
    pub(crate) filter: Option<Expr>,
}

pub(crate) use hcl::edit::expr::{BinaryOperator as BinaryOp, UnaryOperator as UnaryOp};

impl Expr {
    pub(crate) fn literal(value: impl Into<Value>, span: Span) -> Self {
        Self { kind: ExprKind::Literal(value.into()), span }
    }

    pub(crate) fn as_literal(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    /// The name, if the expression is nothing but one.
    pub(crate) fn as_keyword(&self) -> Option<&Arc<str>> {
        match &self.kind {
            ExprKind::Named(name, steps) if steps.is_empty() => Some(name),
            _ => None,
        }
    }
}

impl Step {
    pub(crate) fn span(&self) -> Span {
        match self {
            Self::Attribute(name) => name.span,
            Self::Index(key) => key.span,
            Self::Splat(_, span) => *span,
        }
    }
}
