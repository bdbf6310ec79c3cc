//! CEL, as the API server evaluates it.
//!
//! The parser and the function library are kube-cel's. The evaluator is ours, because that one has
//! no unknown values, no budget and no unordered lists, and it panics on some expressions.

mod evaluate;
mod library;
mod operators;
mod term;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use kube_cel::cel::IdedExpr;
use kube_cel::cel::common::ast::{Expr, operators as symbols};
use kube_cel::cel::parser::Parser;

pub(crate) use self::term::Term;
use crate::pattern::Pattern;

/// These three keep the parser, which recurses with large frames, within its stack.
const LONGEST_SOURCE: usize = 8 << 10;
const DEEPEST_NESTING: u16 = 32;
const PARSER_STACK: usize = 256 << 20;

/// Why an expression has no value.
#[derive(Clone)]
pub(crate) enum Stop {
    /// It reads an unknown value.
    Unknown,
    /// The server may be able to evaluate it, and we are not.
    Unsupported,
    /// It fails on the server too. The reason may quote the object.
    Failed(String),
}

type Outcome<T = Term> = Result<T, Stop>;

pub(crate) struct Expression {
    tree: IdedExpr,
    reads_old_self: bool,
    /// The regular expressions that it spells out, by their source.
    patterns: Mutex<HashMap<String, Arc<Pattern>>>,
}

impl Expression {
    pub(crate) fn compile(source: &str) -> Option<Self> {
        if source.len() > LONGEST_SOURCE {
            return None;
        }
        let parse = || {
            let parser = Parser::new().enable_optional_syntax(true);
            let tree = parser.max_recursion_depth(DEEPEST_NESTING).parse(source).ok()?;
            let reads_old_self = tree.references().has_variable("oldSelf");
            Some(Self { tree, reads_old_self, patterns: Mutex::default() })
        };
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(PARSER_STACK);
            thread.spawn_scoped(scope, parse).ok()?.join().ok()?
        })
    }

    pub(crate) fn reads_old_self(&self) -> bool {
        self.reads_old_self
    }

    /// Whether it is `self == oldSelf` or the like, perhaps under a condition.
    pub(crate) fn demands_no_change(&self) -> bool {
        let mut pending = vec![&self.tree];
        while let Some(tree) = pending.pop() {
            let Expr::Call(call) = &tree.expr else { continue };
            match (call.func_name.as_str(), call.args.as_slice()) {
                (symbols::EQUALS, [a, b]) if mirrors(a, b) => return true,
                (symbols::LOGICAL_OR, sides) | (symbols::CONDITIONAL, [_, sides @ ..]) => {
                    pending.extend(sides)
                }
                _ => {}
            }
        }
        false
    }

    pub(crate) fn evaluate(&self, new: &Term, old: Option<&Term>) -> Outcome {
        evaluate::run(self, new, old)
    }

    fn pattern(&self, source: &str) -> Arc<Pattern> {
        let mut patterns = self.patterns.lock().unwrap_or_else(PoisonError::into_inner);
        patterns.entry(source.to_owned()).or_insert_with(|| Arc::new(Pattern::new(source))).clone()
    }
}

/// Whether one reads from `self` the very field that the other reads from `oldSelf`.
fn mirrors(mut a: &IdedExpr, mut b: &IdedExpr) -> bool {
    loop {
        (a, b) = match (&a.expr, &b.expr) {
            (Expr::Ident(a), Expr::Ident(b)) => {
                return matches!(
                    (a.as_str(), b.as_str()),
                    ("self", "oldSelf") | ("oldSelf", "self")
                );
            }
            (Expr::Select(a), Expr::Select(b)) if (&a.field, a.test) == (&b.field, b.test) => {
                (&a.operand, &b.operand)
            }
            _ => return false,
        };
    }
}
