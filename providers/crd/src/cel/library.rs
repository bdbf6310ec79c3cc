//! Functions: ours where kube-cel's differ from the server's, and kube-cel's otherwise.

use std::panic::{AssertUnwindSafe, catch_unwind};

use kube_cel::KubeCelExt;
use kube_cel::cel::common::ast::{CallExpr, Expr, operators};
use kube_cel::cel::{Context, ExecutionError, IdedExpr, Value};

use super::{Expression, Outcome, Stop, Term};
use crate::formats::is_request_uri;

/// What may stand before the dot in a function's name.
pub(super) const NAMESPACES: [&str; 8] =
    ["base64", "format", "ip", "jsonpatch", "math", "optional", "sets", "strings"];

pub(super) const TYPES: [&str; 10] =
    ["bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"];

/// Functions that fail on bad text just as the server's do. Another's failure may be a difference.
const STRICT: [&str; 12] = [
    "charAt",
    "cidr",
    "containsCIDR",
    "containsIP",
    "double",
    "duration",
    "int",
    "ip",
    "quantity",
    "semver",
    "substring",
    "timestamp",
];

thread_local! {
    static FUNCTIONS: Context<'static> = Context::default().with_all();
}

pub(super) fn call(
    rule: &Expression,
    name: &str,
    target: Option<&Term>,
    arguments: &[Term],
) -> Outcome {
    let operands: Vec<&Term> = target.into_iter().chain(arguments).collect();
    let count = |count: usize| Term::scalar(count as i64);
    Ok(match (name, operands.as_slice()) {
        (operators::NEGATE, [Term::Scalar(Value::Int(i64::MIN))]) => return Err(Stop::Unsupported),
        ("dyn", [term]) => (*term).clone(),
        ("type", [term]) => Term::Type(type_of(term)?),
        ("size", [Term::Scalar(Value::String(text))]) => count(text.chars().count()),
        ("size", [term @ (Term::List { .. } | Term::Map(_))]) => count(term.members()?.len()),
        ("optional.none", []) => Term::Optional(None),
        ("optional.of", [term]) => Term::optional(Some((*term).clone())),
        ("hasValue", [Term::Optional(inner)]) => Term::scalar(inner.is_some()),
        ("value", [Term::Optional(None)]) => return Err(Stop::Failed("a value is not set".into())),
        ("value" | "orValue", [Term::Optional(Some(inner)), ..]) => inner.read()?,
        ("or" | "orValue", [Term::Optional(None), other]) => (*other).clone(),
        ("or", [present @ Term::Optional(_), _]) => (*present).clone(),
        ("isURL", [text]) => Term::scalar(is_request_uri(text.as_str()?)),
        ("url", [text]) if !is_request_uri(text.as_str()?) => {
            return Err(Stop::Failed("not a URL".into()));
        }
        ("matches" | "find" | "findAll", [text, pattern]) => {
            let (text, pattern) = (text.as_str()?, rule.pattern(pattern.as_str()?));
            let regex = pattern.regex().ok_or(Stop::Unsupported)?;
            match name {
                "matches" => Term::scalar(regex.is_match(text)),
                "find" => Term::scalar(regex.find(text).map_or("", |found| found.as_str())),
                _ => Term::list(regex.find_iter(text).map(|found| Term::scalar(found.as_str()))),
            }
        }
        ("findAll", _) => return Err(Stop::Unsupported),
        _ => delegate(name, target, arguments)?,
    })
}

fn type_of(term: &Term) -> Outcome<&'static str> {
    Ok(match term {
        Term::Scalar(Value::Bool(_)) => "bool",
        Term::Scalar(Value::Bytes(_)) => "bytes",
        Term::Scalar(Value::Float(_)) => "double",
        Term::Scalar(Value::Int(_)) => "int",
        Term::Scalar(Value::Null) => "null_type",
        Term::Scalar(Value::String(_)) => "string",
        Term::Scalar(Value::UInt(_)) => "uint",
        Term::List { .. } => "list",
        Term::Type(_) => "type",
        _ => return Err(Stop::Unsupported),
    })
}

/// Has kube-cel evaluate one call or operator.
pub(super) fn delegate(name: &str, target: Option<&Term>, arguments: &[Term]) -> Outcome {
    let result = FUNCTIONS.with(|functions| {
        let mut scope = functions.new_inner_scope();
        let mut bind = |name: String, term: &Term| {
            scope.add_variable_from_value(&name, term.to_library()?);
            Ok(IdedExpr { id: 0, expr: Expr::Ident(name) })
        };
        let target = target.map(|term| bind("target".to_owned(), term)).transpose()?.map(Box::new);
        let args = arguments
            .iter()
            .enumerate()
            .map(|(index, term)| bind(format!("argument{index}"), term));
        let call =
            CallExpr { func_name: name.to_owned(), target, args: args.collect::<Outcome<_>>()? };
        let call = IdedExpr { id: 0, expr: Expr::Call(call) };
        catch_unwind(AssertUnwindSafe(|| scope.resolve(&call))).map_err(|_| Stop::Unsupported)
    })?;
    match result {
        Ok(value) => Term::from_library(&value),
        Err(ExecutionError::FunctionError { .. }) if STRICT.contains(&name) => {
            Err(Stop::Failed(format!("{name}() fails on this value")))
        }
        Err(ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_)) => {
            Err(Stop::Failed("division by zero".into()))
        }
        Err(ExecutionError::Overflow(..)) => Err(Stop::Failed("a number overflows".into())),
        Err(_) => Err(Stop::Unsupported),
    }
}
