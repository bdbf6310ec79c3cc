//! Walks an expression's tree.

use std::collections::BTreeMap;
use std::rc::Rc;

use kube_cel::cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, MapExpr, SelectExpr, operators as symbols,
};
use kube_cel::cel::{IdedExpr, Value};

use super::operators::{self, junction};
use super::{Expression, Outcome, Stop, Term, library};

/// Beyond either of these, the rule is left to the server.
const BUDGET: usize = 2_000_000;
const DEEPEST: usize = 100;

pub(super) fn run(rule: &Expression, new: &Term, old: Option<&Term>) -> Outcome {
    let mut variables = vec![("self", Ok(new.clone()))];
    variables.extend(old.map(|old| ("oldSelf", Ok(old.clone()))));
    Evaluator { rule, variables, budget: BUDGET, depth: 0 }.evaluate(&rule.tree)
}

struct Evaluator<'a> {
    rule: &'a Expression,
    /// The innermost comes last. A loop's accumulator may hold a stop that a later item outweighs.
    variables: Vec<(&'a str, Outcome)>,
    budget: usize,
    depth: usize,
}

impl<'a> Evaluator<'a> {
    fn evaluate(&mut self, tree: &'a IdedExpr) -> Outcome {
        if self.depth == DEEPEST {
            return Err(Stop::Unsupported);
        }
        self.spend(1)?;
        self.depth += 1;
        let outcome = match &tree.expr {
            Expr::Literal(_) => Value::resolve(tree, &kube_cel::cel::Context::empty())
                .map(Term::Scalar)
                .map_err(|_| Stop::Unsupported),
            Expr::Ident(name) => self.variable(name),
            Expr::Select(select) => self.select(select),
            Expr::Call(call) => self.call(call),
            Expr::Comprehension(comprehension) => self.comprehension(comprehension),
            Expr::List(list) if list.optional_indices.is_empty() => {
                self.all(&list.elements).map(Term::list)
            }
            Expr::Map(map) => self.map(map),
            Expr::List(_) | Expr::Struct(_) | Expr::Unspecified => Err(Stop::Unsupported),
        };
        self.depth -= 1;
        outcome
    }

    fn spend(&mut self, work: usize) -> Outcome<()> {
        self.budget = self.budget.saturating_sub(work);
        if self.budget == 0 { Err(Stop::Unsupported) } else { Ok(()) }
    }

    fn all(&mut self, trees: &'a [IdedExpr]) -> Outcome<Vec<Term>> {
        trees.iter().map(|tree| self.evaluate(tree)).collect()
    }

    fn test(&mut self, tree: &'a IdedExpr) -> Outcome<bool> {
        self.evaluate(tree)?.as_bool()
    }

    fn variable(&self, name: &str) -> Outcome {
        match self.variables.iter().rfind(|(other, _)| *other == name) {
            Some((_, outcome)) => outcome.clone()?.read(),
            None => library::TYPES
                .into_iter()
                .find(|ty| *ty == name)
                .map(Term::Type)
                .ok_or(Stop::Unsupported),
        }
    }

    fn select(&mut self, select: &'a SelectExpr) -> Outcome {
        let operand = self.evaluate(&select.operand)?;
        let has = |object| {
            operators::is_present(operators::field(object, &select.field)?).map(Term::scalar)
        };
        match &operand {
            _ if !select.test => {
                operators::select(&operand, false, |object| operators::field(object, &select.field))
            }
            Term::Optional(None) => Ok(Term::scalar(false)),
            Term::Optional(Some(object)) => has(object),
            object => has(object),
        }
    }

    fn map(&mut self, map: &'a MapExpr) -> Outcome {
        let mut fields = BTreeMap::new();
        for entry in &map.entries {
            let EntryExpr::MapEntry(entry) = &entry.expr else { return Err(Stop::Unsupported) };
            if entry.optional {
                return Err(Stop::Unsupported);
            }
            fields.insert(
                self.evaluate(&entry.key)?.as_str()?.to_owned(),
                self.evaluate(&entry.value)?,
            );
        }
        Ok(Term::Map(Rc::new(fields)))
    }

    fn call(&mut self, call: &'a CallExpr) -> Outcome {
        let name = call.func_name.as_str();
        let truth = match (name, call.args.as_slice()) {
            (symbols::CONDITIONAL, [condition, yes, no]) => {
                let branch = if self.test(condition)? { yes } else { no };
                return self.evaluate(branch);
            }
            (symbols::LOGICAL_OR | symbols::LOGICAL_AND, sides) => {
                junction(name == symbols::LOGICAL_OR, sides.iter().map(|side| self.test(side)))
            }
            (symbols::LOGICAL_NOT, [operand]) => self.test(operand).map(|value| !value),
            (symbols::NOT_STRICTLY_FALSE, [operand]) => Ok(self.test(operand).unwrap_or(true)),
            _ => return self.function(call),
        };
        truth.map(Term::scalar)
    }

    fn function(&mut self, call: &'a CallExpr) -> Outcome {
        let mut name = call.func_name.clone();
        let target = match call.target.as_deref() {
            Some(IdedExpr { expr: Expr::Ident(prefix), .. })
                if library::NAMESPACES.contains(&prefix.as_str())
                    && self.variables.iter().all(|(other, _)| other != prefix) =>
            {
                name = format!("{prefix}.{name}");
                None
            }
            target => target.map(|tree| self.evaluate(tree)).transpose()?,
        };
        // The alternative to a value that is present is never evaluated, so it cannot fail.
        let is_settled =
            matches!((name.as_str(), &target), ("or" | "orValue", Some(Term::Optional(Some(_)))));
        let arguments = if is_settled { vec![Term::Optional(None)] } else { self.all(&call.args)? };
        self.spend(target.iter().chain(&arguments).map(Term::weight).sum())?;
        if let [a, b] = arguments.as_slice()
            && let Some(outcome) = operators::binary(&name, a, b)
        {
            return outcome;
        }
        library::call(self.rule, &name, target.as_ref(), &arguments)
    }

    fn comprehension(&mut self, tree: &'a ComprehensionExpr) -> Outcome {
        let members = self.evaluate(&tree.iter_range)?.members()?;
        let initial = self.evaluate(&tree.accu_init);
        let accumulator = self.variables.len();
        self.variables.push((&tree.accu_var, initial));
        for member in members.iter() {
            if matches!(self.test(&tree.loop_cond), Ok(false)) {
                break;
            }
            self.variables.push((&tree.iter_var, Ok(member.clone())));
            let next = self.evaluate(&tree.loop_step);
            self.variables.truncate(accumulator);
            self.variables.push((&tree.accu_var, next));
        }
        let outcome = self.evaluate(&tree.result);
        self.variables.truncate(accumulator);
        outcome
    }
}
