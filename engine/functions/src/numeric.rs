//! Arithmetic. `log` and `pow` work in 64-bit floats, as Terraform's do; the rest are exact.

use hullform_model::{Number, Type, Value};
use num_bigint::{BigInt, Sign};
use num_rational::BigRational;

use crate::Function;
use crate::call::{Call, Fault, Outcome};
use crate::signature::{ANY, Kind, NUMBER};

/// More digits than any finite number has, even in base 2.
const MAX_DIGITS: usize = 20_000;

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::new("abs", &[NUMBER], Kind::Number, abs),
    Function::new("ceil", &[NUMBER], Kind::Number, |call| round(call, BigRational::ceil)),
    Function::new("floor", &[NUMBER], Kind::Number, |call| round(call, BigRational::floor)),
    Function::new("log", &[NUMBER, NUMBER], Kind::Number, |call| in_floats(call, logarithm)),
    Function::new("max", &[NUMBER], Kind::Number, |call| extreme(call, Ord::max)).at_least(1),
    Function::new("min", &[NUMBER], Kind::Number, |call| extreme(call, Ord::min)).at_least(1),
    Function::new("parseint", &[ANY, NUMBER], Kind::Number, parseint),
    Function::new("pow", &[NUMBER, NUMBER], Kind::Number, |call| in_floats(call, power)),
    Function::new("signum", &[NUMBER], Kind::Number, |call| Ok(call.integer(0)?.signum().into())),
    Function::new("sum", &[ANY], Kind::Number, sum),
];

fn abs(call: &Call) -> Outcome {
    let number = call.number(0);
    Ok(number.negated().max(number).into())
}

fn round(call: &Call, to_whole: fn(&BigRational) -> BigRational) -> Outcome {
    let rounded = call.number(0).to_rational().map(|exact| to_whole(&exact).to_integer());
    Ok(rounded.map_or_else(|| call.number(0), Number::from).into())
}

fn extreme(call: &Call, choose: fn(Number, Number) -> Number) -> Outcome {
    let rest = (1..call.arguments.len()).map(|at| call.number(at));
    Ok(rest.fold(call.number(0), choose).into())
}

fn in_floats(call: &Call, operation: fn(f64, f64) -> f64) -> Outcome {
    let float = |at| match call.number(at) {
        number if number.is_finite() && number.to_f64().is_infinite() => {
            Err(Fault::at(at, "must fit in a 64-bit float"))
        }
        number => Ok(number.to_f64()),
    };
    let result = from_float(operation(float(0)?, float(1)?));
    Ok(result.ok_or_else(|| Fault::new("the result is not a real number"))?.into())
}

/// A float stands for its shortest decimal, but a large power of two for itself: address
/// arithmetic such as `pow(2, 64) - 1` needs every digit.
fn from_float(value: f64) -> Option<Number> {
    let exact = BigRational::from_float(value).filter(BigRational::is_integer);
    let power_of_two = exact.filter(|exact| exact.numer().magnitude().count_ones() == 1);
    power_of_two.map(Number::rounded).or_else(|| Number::from_f64(value))
}

/// `libm` rounds as Go does, and the same on every platform.
fn logarithm(number: f64, base: f64) -> f64 {
    libm::log(number) / libm::log(base)
}

/// Multiplies by repeated squaring, as Go does: `powf` would differ in the last digit.
fn power(base: f64, exponent: f64) -> f64 {
    let size = exponent.abs();
    let whole = if size.fract() > 0.5 { size.ceil() } else { size.floor() };
    let mut result = match size - whole {
        0.0 => 1.0,
        _ if size == 0.5 => base.sqrt(),
        fraction => libm::exp(fraction * libm::log(base)),
    };
    let (mut square, mut bits) = (base, whole as u64);
    while bits > 0 {
        if bits & 1 == 1 {
            result *= square;
        }
        (square, bits) = (square * square, bits >> 1);
    }
    match result {
        _ if !result.is_normal() || whole >= u64::MAX as f64 => base.powf(exponent),
        _ if exponent < 0.0 => result.recip(),
        _ => result,
    }
}

fn parseint(call: &Call) -> Outcome {
    let text = call[0].as_str().ok_or_else(|| call.mismatch(0, "string"))?;
    let base = u32::try_from(call.integer(1)?).ok().filter(|base| (2..=62).contains(base));
    let base = base.ok_or_else(|| Fault::at(1, "must be from 2 to 62"))?;
    let sign = if text.starts_with('-') { Sign::Minus } else { Sign::Plus };
    // Above base 36, capitals are digits of their own, which follow the small letters.
    let digit = |c: char| {
        let shift = if base > 36 && c.is_ascii_uppercase() { 26 } else { 0 };
        u8::try_from(c.to_digit(36)? + shift).ok()
    };
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.len() > MAX_DIGITS {
        return Err(Fault::at(0, format!("exceeds the limit of {MAX_DIGITS} digits")));
    }
    let number = (digits.chars().map(digit).collect::<Option<Vec<u8>>>())
        .filter(|digits| !digits.is_empty())
        .and_then(|digits| BigInt::from_radix_be(sign, &digits, base))
        .ok_or_else(|| call.reject(0, "not a whole number in that base"))?;
    Ok(Number::from(number).into())
}

fn sum(call: &Call) -> Outcome {
    let numbers = call[0].convert(&Type::list(Type::Number)).map_err(Fault::unfit(0))?;
    if call.items(0).is_empty() {
        return Err(Fault::at(0, "must not be empty"));
    }
    let add = |total: Number, item: &Value| {
        let number = item.as_number().ok_or_else(|| Fault::at(0, "must not hold null"))?;
        total.checked_add(number).ok_or_else(|| Fault::at(0, "opposite infinities have no sum"))
    };
    Ok(numbers.children().try_fold(0.into(), add)?.into())
}
