//! CEL's operators, over terms that may have unknown parts.

use std::cmp::Ordering;

use kube_cel::cel::Value;
use kube_cel::cel::common::ast::operators as symbols;

use super::{Outcome, Stop, Term, library};

/// `||` if `decisive` is true and `&&` if it is false. A decisive operand outweighs any stop.
pub(super) fn junction(
    decisive: bool,
    operands: impl IntoIterator<Item = Outcome<bool>>,
) -> Outcome<bool> {
    let mut outcome = Ok(!decisive);
    for operand in operands {
        match (operand, &outcome) {
            (Ok(value), _) if value == decisive => return Ok(decisive),
            // An operand that we could not evaluate may be decisive, so it outweighs a failure.
            (Err(stop), Ok(_) | Err(Stop::Failed(_))) => outcome = Err(stop),
            _ => {}
        }
    }
    outcome
}

/// `None` if `symbol` is no binary operator.
pub(super) fn binary(symbol: &str, a: &Term, b: &Term) -> Option<Outcome> {
    let ordered = |test: fn(Ordering) -> bool| match (a, b) {
        (Term::Scalar(a), Term::Scalar(b)) => {
            a.partial_cmp(b).map(test).map(Term::scalar).ok_or(Stop::Unsupported)
        }
        _ => Err(Stop::Unsupported),
    };
    Some(match symbol {
        symbols::EQUALS => equal(a, b).map(Term::scalar),
        symbols::NOT_EQUALS => equal(a, b).map(|same| Term::scalar(!same)),
        symbols::LESS => ordered(Ordering::is_lt),
        symbols::LESS_EQUALS => ordered(Ordering::is_le),
        symbols::GREATER => ordered(Ordering::is_gt),
        symbols::GREATER_EQUALS => ordered(Ordering::is_ge),
        symbols::IN => contains(b, a).map(Term::scalar),
        symbols::INDEX => select(a, false, |container| element(container, b)),
        symbols::OPT_INDEX => select(a, true, |container| element(container, b)),
        symbols::OPT_SELECT => select(a, true, |object| field(object, b.as_str()?)),
        symbols::ADD => match (a, b) {
            (Term::List { items: a, ordered: true }, Term::List { items: b, .. }) => {
                Ok(Term::list(a.iter().chain(b.iter()).cloned()))
            }
            // The server merges into a set or a map list.
            (Term::List { .. }, _) => Err(Stop::Unsupported),
            _ => library::delegate(symbol, None, &[a.clone(), b.clone()]),
        },
        _ => return None,
    })
}

/// A part of a term, or the reason why it has no such part.
type Part<'a> = Result<&'a Term, String>;

/// Selecting from an optional gives an optional, as does selecting with a question mark.
pub(super) fn select<'a>(
    from: &'a Term,
    optional: bool,
    part: impl Fn(&'a Term) -> Outcome<Part<'a>>,
) -> Outcome {
    match from {
        Term::Optional(None) => Ok(Term::Optional(None)),
        Term::Optional(Some(inner)) => select(inner, true, part),
        _ => match part(from)? {
            Ok(term) if optional && !term.may_be_absent() => Ok(Term::optional(Some(term.clone()))),
            Ok(term) => term.read(),
            Err(_) if optional => Ok(Term::Optional(None)),
            Err(reason) => Err(Stop::Failed(reason)),
        },
    }
}

/// A rule spells a name that is not an identifier with escapes, such as `a__dash__b`.
pub(super) fn field<'a>(object: &'a Term, spelling: &str) -> Outcome<Part<'a>> {
    let Term::Map(fields) = object else { return object.read().and(Err(Stop::Unsupported)) };
    let escaped = |name: &str| {
        let escapes =
            [("__", "__underscores__"), (".", "__dot__"), ("-", "__dash__"), ("/", "__slash__")];
        escapes.iter().fold(name.to_owned(), |name, (plain, escape)| name.replace(plain, escape))
    };
    let by_escape = || {
        let mut candidates = fields.iter().filter(|_| spelling.contains("__"));
        Some(
            candidates
                .find(|(name, _)| escaped(name) == spelling || format!("__{name}__") == spelling)?
                .1,
        )
    };
    Ok(fields.get(spelling).or_else(by_escape).ok_or_else(|| format!("{spelling} is not set")))
}

fn element<'a>(container: &'a Term, key: &Term) -> Outcome<Part<'a>> {
    match (container, key) {
        (Term::Map(fields), _) => {
            let key = key.as_str()?;
            Ok(fields.get(key).ok_or_else(|| format!("{key} is not set")))
        }
        (Term::List { items, .. }, Term::Scalar(Value::Int(index))) => {
            let item = usize::try_from(*index).ok().and_then(|index| items.get(index));
            Ok(item.ok_or_else(|| format!("there is no item {index}")))
        }
        _ => container.read().and(Err(Stop::Unsupported)),
    }
}

pub(super) fn is_present(part: Part) -> Outcome<bool> {
    if part.as_ref().is_ok_and(|term| term.may_be_absent()) {
        Err(Stop::Unknown)
    } else {
        Ok(part.is_ok())
    }
}

fn contains(container: &Term, member: &Term) -> Outcome<bool> {
    match container {
        Term::List { items, .. } => junction(true, items.iter().map(|item| equal(member, item))),
        _ => is_present(element(container, member)?),
    }
}

fn equal(a: &Term, b: &Term) -> Outcome<bool> {
    match (a, b) {
        (Term::Unreadable { stop, .. }, _) | (_, Term::Unreadable { stop, .. }) => {
            Err(stop.clone())
        }
        (Term::Scalar(a), Term::Scalar(b)) => Ok(a == b),
        (Term::Type(a), Term::Type(b)) => Ok(a == b),
        (Term::Optional(Some(a)), Term::Optional(Some(b))) => equal(a, b),
        (Term::Optional(None), Term::Optional(None)) => Ok(true),
        (Term::List { items, ordered }, Term::List { items: others, .. }) => match ordered {
            _ if items.len() != others.len() => Ok(false),
            true => junction(false, items.iter().zip(others.iter()).map(|(a, b)| equal(a, b))),
            false => junction(false, others.iter().map(|other| contains(a, other))),
        },
        (Term::Map(a), Term::Map(b)) => {
            let absent = |term| is_present(Ok(term)).map(|present| !present);
            let in_a =
                a.iter().map(|(key, a)| b.get(key).map_or_else(|| absent(a), |b| equal(a, b)));
            let only_in_b =
                b.iter().filter(|(key, _)| !a.contains_key(*key)).map(|(_, b)| absent(b));
            junction(false, in_a.chain(only_in_b))
        }
        _ => Ok(false),
    }
}
