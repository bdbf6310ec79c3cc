//! Numbers as Terraform has them: binary floating point with 512 bits of precision.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

const PRECISION: i64 = 512;
/// Beyond 2 to this power (about 1e4932) a number is infinite, and below its inverse it is zero.
/// The bound keeps `1e999999999` from costing memory.
const MAX_EXPONENT: i64 = 16_384;

/// Whole numbers that fit an `i64` never allocate.
#[derive(Clone)]
pub struct Number(Repr);

#[derive(Clone)]
enum Repr {
    Small(i64),
    /// Rounded to [`PRECISION`], and never a value that `Small` can hold.
    Big(Arc<BigRational>),
    Infinite {
        negative: bool,
    },
}

impl Number {
    /// Reads decimal notation: an optional sign, digits with an optional point, and an exponent.
    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(small) = text.parse::<i64>() {
            return Some(small.into());
        }
        let negative = text.starts_with('-');
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        if matches!(unsigned, "Inf" | "inf") {
            return Some(Self(Repr::Infinite { negative }));
        }
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        // Digits this far down cannot change the rounded value, and would only cost time.
        let digits = digits.trim_start_matches('0');
        let (kept, dropped) = digits.split_at(digits.len().min(MAX_EXPONENT as usize));
        let exponent =
            i64::from(exponent.parse::<i32>().ok()?) + dropped.len() as i64 - fraction.len() as i64;
        let exponent = exponent.clamp(-2 * MAX_EXPONENT, MAX_EXPONENT) as i32;
        let magnitude = BigRational::from(kept.parse::<BigInt>().unwrap_or_default())
            * BigRational::from(BigInt::from(10)).pow(exponent);
        Some(Self::rounded(if negative { -magnitude } else { magnitude }))
    }

    /// The number that Go prints for `value`. `None` for NaN.
    pub fn from_f64(value: f64) -> Option<Self> {
        Self::parse(&value.to_string())
    }

    /// The nearest number to `exact`, ties to even.
    pub fn rounded(exact: BigRational) -> Self {
        let negative = exact.is_negative();
        if exact.is_zero() || exponent(&exact) < -MAX_EXPONENT {
            return 0.into();
        } else if exponent(&exact) > MAX_EXPONENT {
            return Self(Repr::Infinite { negative });
        }
        let unit = last_place(&exact);
        let value = BigRational::from(round_half_even(&(exact / &unit))) * unit;
        match value.is_integer().then(|| value.to_i64()).flatten() {
            Some(small) => small.into(),
            None => Self(Repr::Big(Arc::new(value))),
        }
    }

    /// The exact value, unless it is infinite.
    pub fn to_rational(&self) -> Option<BigRational> {
        match &self.0 {
            Repr::Small(small) => Some(BigInt::from(*small).into()),
            Repr::Big(big) => Some((**big).clone()),
            Repr::Infinite { .. } => None,
        }
    }

    /// The value, if it is whole and fits.
    pub fn to_i64(&self) -> Option<i64> {
        if let Repr::Small(small) = self.0 { Some(small) } else { None }
    }

    /// The value, if it is whole.
    pub fn to_integer(&self) -> Option<BigInt> {
        self.to_rational().filter(BigRational::is_integer).map(|whole| whole.to_integer())
    }

    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Repr::Small(small) => *small as f64,
            Repr::Big(big) => big.to_f64().unwrap_or(f64::NAN),
            Repr::Infinite { negative: true } => f64::NEG_INFINITY,
            Repr::Infinite { negative: false } => f64::INFINITY,
        }
    }

    pub fn is_finite(&self) -> bool {
        !matches!(self.0, Repr::Infinite { .. })
    }

    /// `None` where the result is undefined, as for infinity minus infinity.
    pub fn checked_add(&self, other: &Self) -> Option<Self> {
        self.combine(other, i64::checked_add, |a, b| Some(a + b), |a, b| a + b)
    }

    pub fn checked_sub(&self, other: &Self) -> Option<Self> {
        self.combine(other, i64::checked_sub, |a, b| Some(a - b), |a, b| a - b)
    }

    pub fn checked_mul(&self, other: &Self) -> Option<Self> {
        self.combine(other, i64::checked_mul, |a, b| Some(a * b), |a, b| a * b)
    }

    /// Dividing by zero gives infinity, and zero by zero is undefined.
    pub fn checked_div(&self, other: &Self) -> Option<Self> {
        let whole = |a: i64, b: i64| (a.checked_rem(b)? == 0).then(|| a / b);
        self.combine(other, whole, |a, b| (!b.is_zero()).then(|| a / b), |a, b| a / b)
    }

    /// The remainder has the dividend's sign. A zero divisor leaves the dividend, as in Terraform.
    pub fn checked_rem(&self, other: &Self) -> Option<Self> {
        // Terraform rounds after each of these operations, which makes 0.3 % 0.1 exactly 0.
        let round = |value| Self::rounded(value).to_rational();
        let exact = |a: BigRational, b: BigRational| match b.is_zero() {
            true => Some(a),
            false => Some(&a - round(round(&a / &b)?.trunc() * b)?),
        };
        self.combine(other, i64::checked_rem, exact, |a, b| a * b)
    }

    #[must_use]
    pub fn negated(&self) -> Self {
        Self::from(0).checked_sub(self).unwrap_or_else(|| self.clone())
    }

    /// Tries the cheapest arithmetic that can give the answer. Floats settle the infinities.
    fn combine(
        &self,
        other: &Self,
        small: impl FnOnce(i64, i64) -> Option<i64>,
        exact: impl FnOnce(BigRational, BigRational) -> Option<BigRational>,
        float: impl FnOnce(f64, f64) -> f64,
    ) -> Option<Self> {
        let small = self.to_i64().zip(other.to_i64()).and_then(|(a, b)| small(a, b));
        small
            .map(Self::from)
            .or_else(|| exact(self.to_rational()?, other.to_rational()?).map(Self::rounded))
            .or_else(|| Self::from_f64(float(self.to_f64(), other.to_f64())))
    }
}

/// The `e` for which `2^(e-1) <= |value| < 2^e`.
fn exponent(value: &BigRational) -> i64 {
    let estimate = value.numer().bits() as i64 - value.denom().bits() as i64;
    if value.abs() >= power_of_two(estimate) { estimate + 1 } else { estimate }
}

fn power_of_two(exponent: i64) -> BigRational {
    let power = BigRational::from(BigInt::one() << exponent.unsigned_abs());
    if exponent < 0 { power.recip() } else { power }
}

/// The weight of the last bit of the mantissa.
fn last_place(value: &BigRational) -> BigRational {
    power_of_two(exponent(value) - PRECISION)
}

fn round_half_even(value: &BigRational) -> BigInt {
    let below = value.floor();
    let twice_the_rest = (value - &below) * BigInt::from(2);
    let below = below.to_integer();
    match twice_the_rest.cmp(&BigRational::one()) {
        Ordering::Less => below,
        Ordering::Equal if !below.bit(0) => below,
        _ => below + 1,
    }
}

/// The shortest decimal that reads back as the positive `value`: its digits, and the power of
/// ten that the last one has.
fn shortest_decimal(value: &BigRational) -> (BigInt, i32) {
    let tolerance = last_place(value) / BigInt::from(2);
    let candidate = |power: i32| {
        let unit = BigRational::from(BigInt::from(10)).pow(power);
        let digits = round_half_even(&(value / &unit));
        ((unit * &digits - value).abs() <= tolerance).then_some(digits)
    };
    // Finer places only get closer, so the coarsest that is close enough can be bisected for.
    let leading = (exponent(value) as f64 * std::f64::consts::LOG10_2) as i32 + 1;
    let powers: Vec<i32> = (leading - 160..=leading).collect();
    let power = powers[powers.partition_point(|power| candidate(*power).is_some()).max(1) - 1];
    (candidate(power).unwrap_or_default(), power)
}

/// Plain decimal notation, never with an exponent.
impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = match &self.0 {
            Repr::Small(small) => return write!(f, "{small}"),
            Repr::Infinite { negative } => {
                return f.write_str(if *negative { "-Inf" } else { "+Inf" });
            }
            Repr::Big(big) => big,
        };
        let sign = if value.is_negative() { "-" } else { "" };
        let (digits, power) = shortest_decimal(&value.abs());
        let places = power.unsigned_abs() as usize;
        if power >= 0 {
            return write!(f, "{sign}{digits}{}", "0".repeat(places));
        }
        let padded = format!("{digits:0>width$}", width = places + 1);
        let (whole, fraction) = padded.split_at(padded.len() - places);
        write!(f, "{sign}{whole}.{fraction}")
    }
}

impl fmt::Debug for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        let side = |number: &Self| match number.0 {
            Repr::Infinite { negative: true } => -1,
            Repr::Infinite { negative: false } => 1,
            _ => 0,
        };
        match (&self.0, &other.0) {
            (Repr::Small(a), Repr::Small(b)) => a.cmp(b),
            _ => (side(self), self.to_rational()).cmp(&(side(other), other.to_rational())),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other) == Ordering::Equal
    }
}

impl Eq for Number {}

impl From<i64> for Number {
    fn from(small: i64) -> Self {
        Self(Repr::Small(small))
    }
}

impl From<BigInt> for Number {
    fn from(whole: BigInt) -> Self {
        whole.to_i64().map_or_else(|| Self::rounded(whole.into()), Self::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn decimals_print_as_they_were_written() {
        for text in ["0.1", "-2.5", "0.0000001", "18446744073709551616", "1234567890123456789012.5"]
        {
            assert_eq!(number(text).to_string(), text);
        }
        assert_eq!(number("1.50e2").to_string(), "150");
        assert_eq!(number("1e400").to_string(), format!("1{}", "0".repeat(400)));
    }

    #[test]
    fn arithmetic_rounds_as_terraform_does() {
        assert_eq!(number("0.1").checked_add(&number("0.2")), Some(number("0.3")));
        let third = number("1").checked_div(&number("3")).unwrap();
        assert_eq!(third.to_string(), format!("0.{}5", "3".repeat(154)));
        assert_eq!(number("0").checked_div(&number("0")), None);
        assert_eq!(Number::from(i64::MIN).negated().to_string(), "9223372036854775808");
    }

    #[test]
    fn what_is_no_number_is_refused_and_huge_exponents_are_cheap() {
        for text in ["", ".", "1_000", "0x10", " 1", "1e", "--1", "NaN"] {
            assert_eq!(Number::parse(text), None, "{text:?}");
        }
        assert!(!number("1e999999999").is_finite());
        assert_eq!(number("1e-999999999"), number("0"));
    }
}
