//! Operators and the conditional.

use hullform_model::{Data, Diagnostic, Marks, Number, Type, Value};

use super::{Evaluated, Evaluator, unexpected_null, unfit};
use crate::syntax::{BinaryOp, Expr, UnaryOp};

impl Evaluator<'_> {
    pub(super) fn unary(&self, op: UnaryOp, operand: &Expr) -> Evaluated {
        let ty = if op == UnaryOp::Not { Type::Bool } else { Type::Number };
        let value = self.eval_as(operand, &ty, "operand")?;
        let negated = value.as_number().map(|number| number.negated().into());
        let result = negated.or(value.as_bool().map(|truth| (!truth).into()));
        Ok(result.unwrap_or(Value::unknown(ty).never_null()).marked(value.marks()))
    }

    pub(super) fn binary(&self, op: BinaryOp, operands: &[Expr; 2]) -> Evaluated {
        let compare = |holds: fn(&Number, &Number) -> bool| {
            self.numeric(operands, Type::Bool, |a, b| Some(holds(a, b).into()))
        };
        let calculate = |result: fn(&Number, &Number) -> Option<Number>| {
            self.numeric(operands, Type::Number, |a, b| result(a, b).map(Value::from))
        };
        match op {
            BinaryOp::And => self.logic(operands, false),
            BinaryOp::Or => self.logic(operands, true),
            BinaryOp::Eq | BinaryOp::NotEq => {
                let (a, b) = (self.eval(&operands[0])?, self.eval(&operands[1])?);
                let result = equals(&a, &b).map(|equal| (equal == (op == BinaryOp::Eq)).into());
                let result = result.unwrap_or(Value::unknown(Type::Bool).never_null());
                Ok(result.marked(&a.deep_marks()).marked(&b.deep_marks()))
            }
            BinaryOp::Less => compare(Number::lt),
            BinaryOp::LessEq => compare(Number::le),
            BinaryOp::Greater => compare(Number::gt),
            BinaryOp::GreaterEq => compare(Number::ge),
            BinaryOp::Plus => calculate(Number::checked_add),
            BinaryOp::Minus => calculate(Number::checked_sub),
            BinaryOp::Mul => calculate(Number::checked_mul),
            BinaryOp::Div => calculate(Number::checked_div),
            BinaryOp::Mod => calculate(Number::checked_rem),
        }
    }

    fn numeric(
        &self,
        [a, b]: &[Expr; 2],
        result_type: Type,
        operate: impl FnOnce(&Number, &Number) -> Option<Value>,
    ) -> Evaluated {
        let a = self.eval_as(a, &Type::Number, "operand")?;
        let b = self.eval_as(b, &Type::Number, "operand")?;
        let result = match a.as_number().zip(b.as_number()) {
            Some((a, b)) => operate(a, b).ok_or_else(|| {
                Diagnostic::error("undefined result")
                    .detail("The result is not a number, as with 0 / 0.")
            })?,
            None => Value::unknown(result_type).never_null(),
        };
        Ok(result.marked(a.marks()).marked(b.marks()))
    }

    /// Either operand may settle the result, and then excuses an error in the other: so
    /// `x != null && x.ready` works. Here alone, null passes for false.
    fn logic(&self, operands: &[Expr; 2], decisive: bool) -> Evaluated {
        let mut marks = Marks::NONE;
        let mut evaluate = |expr: &Expr| match self.eval(expr) {
            Ok(value) => {
                marks.add(value.marks());
                value
                    .convert(&Type::Bool)
                    .map(Ok)
                    .map_err(|error| unfit("operand", &error).at(expr.span))
            }
            Err(error) => Ok(Err(error)),
        };
        let sides = [evaluate(&operands[0])?, evaluate(&operands[1])?];
        let known = sides.each_ref().map(|side| {
            side.as_ref()
                .ok()
                .filter(|value| !value.is_unknown())
                .map(|value| value.as_bool() == Some(true))
        });
        let result = match (known, sides) {
            ([left, right], _) if left == Some(decisive) || right == Some(decisive) => {
                decisive.into()
            }
            (_, [Err(error), _]) | ([Some(_), _], [_, Err(error)]) => return Err(error),
            ([None, _] | [_, None], _) => Value::unknown(Type::Bool).never_null(),
            (_, sides) if sides.iter().flatten().any(Value::is_null) => {
                return Err(unexpected_null("operand", &Type::Bool));
            }
            _ => Value::from(!decisive),
        };
        Ok(result.marked(&marks))
    }

    /// Both results are evaluated for their types, but only an error in the chosen one counts.
    pub(super) fn conditional(&self, [condition, then, otherwise]: &[Expr; 3]) -> Evaluated {
        let condition = self.eval_as(condition, &Type::Bool, "condition")?;
        let results = [self.eval(then), self.eval(otherwise)];
        let mut marks = condition.marks().clone();
        results.iter().flatten().for_each(|result| marks.add(result.marks()));

        let undecided = |value: &Value| !value.is_null() && value.ty() == Type::Dynamic;
        let ty = match &results {
            [Ok(a), Ok(b)] if !undecided(a) && !undecided(b) => {
                Type::unify(&[&a.ty(), &b.ty()]).ok_or_else(|| inconsistent(a, b))?
            }
            _ => Type::Dynamic,
        };
        let [then, otherwise] = results;
        let chosen = match condition.as_bool() {
            Some(true) => then?,
            Some(false) => otherwise?,
            None => {
                then.iter().chain(&otherwise).for_each(|result| marks.add(&result.deep_marks()));
                either(then.ok().zip(otherwise.ok()), &ty)
            }
        };
        let converted = chosen.convert(&ty).map_err(|error| {
            Diagnostic::error("inconsistent conditional result types").detail(format!("{error}."))
        })?;
        Ok(converted.marked(&marks))
    }
}

/// What can be said of a value that will be one of two results.
fn either(results: Option<(Value, Value)>, ty: &Type) -> Value {
    let Some((a, b)) = results else { return Value::unknown(ty.clone()) };
    match (a.data(), b.data(), ty) {
        (Data::Null(_), Data::Null(_), _) => Value::null(ty.clone()),
        (Data::Number(x), Data::Number(y), _) if x == y => a,
        (Data::List(_, x), Data::List(_, y), Type::List(element)) if x.len() == y.len() => {
            Value::list((**element).clone(), x.iter().map(|_| Value::unknown((**element).clone())))
        }
        _ if a.may_be_null() || b.may_be_null() => Value::unknown(ty.clone()),
        _ => Value::unknown(ty.clone()).never_null(),
    }
}

fn inconsistent(then: &Value, otherwise: &Value) -> Diagnostic {
    Diagnostic::error("inconsistent conditional result types").detail(format!(
        "One result is {} and the other is {}, and no type fits both.",
        then.ty(),
        otherwise.ty()
    ))
}

/// HCL's `==`, which converts nothing. `None` while unknowns leave it open.
fn equals(a: &Value, b: &Value) -> Option<bool> {
    if a.is_null() || b.is_null() {
        let is_settled = |value: &Value| value.is_null() || !value.may_be_null();
        return (is_settled(a) && is_settled(b)).then(|| a.is_null() == b.is_null());
    }
    let starts_otherwise = |unknown: &Value, known: &Value| {
        unknown
            .as_unknown()
            .zip(known.as_str())
            .is_some_and(|(unknown, text)| !text.starts_with(unknown.prefix()))
    };
    if starts_otherwise(a, b) || starts_otherwise(b, a) {
        return Some(false);
    }
    let (a_type, b_type) = (a.ty(), b.ty());
    if a.is_wholly_known() && b.is_wholly_known() {
        return Some(a_type == b_type && a == b);
    }
    let types_differ = a_type != b_type && !a_type.has_dynamic() && !b_type.has_dynamic();
    let length = |value: &Value| match value.ty() {
        Type::Set(_) => None,
        _ => value.items().map(<[_]>::len).or(value.entries().map(|entries| entries.len())),
    };
    let lengths_differ = length(a).zip(length(b)).is_some_and(|(a, b)| a != b);
    // Two unknowns of different types may both turn out null.
    (lengths_differ || (types_differ && !(a.is_unknown() && b.is_unknown()))).then_some(false)
}
