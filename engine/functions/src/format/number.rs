//! Numbers under a verb, as Go prints its big integers and floats.

use hullform_model::Number;
use num_bigint::{BigInt, BigUint};
use num_rational::BigRational;

use super::verb::Verb;
use crate::call::{Fault, Outcome};

const MAX_PRECISION: usize = 10_000;
const DEFAULT_PRECISION: usize = 6;

pub(super) fn render(verb: &Verb, number: &Number, at: usize) -> Outcome<String> {
    if verb.precision.is_some_and(|precision| precision > MAX_PRECISION) {
        return Err(Fault::at(0, format!("a precision exceeds the limit of {MAX_PRECISION}")));
    }
    let sign = sign(verb, number);
    if "eEfgG".contains(verb.letter) {
        let digits = float(verb, number);
        return Ok(pad(verb, sign, &digits, verb.has('0') && number.is_finite()));
    }
    let whole = number.to_integer().ok_or_else(|| Fault::at(at, "must be a whole number"))?;
    Ok(integer(verb, sign, whole.magnitude()))
}

/// What `%v` prints.
pub(super) fn shortest(number: &Number) -> String {
    if !number.is_finite() {
        return number.to_string();
    }
    let sign = if *number < 0.into() { "-" } else { "" };
    format!("{sign}{}", Decimal::shortest(number).general(DEFAULT_PRECISION))
}

fn sign(verb: &Verb, number: &Number) -> &'static str {
    if *number < 0.into() {
        "-"
    } else if verb.has(' ') && !verb.has('+') {
        " "
    } else if verb.has('+') || !number.is_finite() {
        "+"
    } else {
        ""
    }
}

fn pad(verb: &Verb, lead: &str, digits: &str, with_zeros: bool) -> String {
    let missing = verb.width.saturating_sub(lead.len() + digits.len());
    if with_zeros {
        [lead, &"0".repeat(missing), digits].concat()
    } else {
        verb.align(&[lead, digits].concat(), &" ".repeat(missing))
    }
}

fn integer(verb: &Verb, sign: &str, magnitude: &BigUint) -> String {
    let (prefix, digits) = match verb.letter {
        'b' => ("0b", format!("{magnitude:b}")),
        'o' => ("0", format!("{magnitude:o}")),
        'x' => ("0x", format!("{magnitude:x}")),
        'X' => ("0X", format!("{magnitude:X}")),
        _ => ("", magnitude.to_string()),
    };
    if verb.precision == Some(0) && digits == "0" {
        return String::new();
    }
    let lead = [sign, if verb.has('#') { prefix } else { "" }].concat();
    let digits = format!("{digits:0>fewest$}", fewest = verb.precision.unwrap_or_default());
    pad(verb, &lead, &digits, verb.has('0') && !verb.has('-') && verb.precision.is_none())
}

/// The digits, with no sign.
fn float(verb: &Verb, number: &Number) -> String {
    let Some(exact) = number.to_rational() else { return "Inf".to_owned() };
    let places = verb.precision.unwrap_or(DEFAULT_PRECISION);
    let text = match (verb.letter, verb.precision) {
        ('f', _) => Decimal::to_places(&exact, places as i64).fixed(places),
        ('e' | 'E', _) => Decimal::to_digits(&exact, places + 1).scientific(places),
        (_, Some(_)) => Decimal::to_digits(&exact, places.max(1)).general(places.max(1)),
        (_, None) => Decimal::shortest(number).general(DEFAULT_PRECISION),
    };
    if verb.letter.is_ascii_uppercase() { text.to_uppercase() } else { text }
}

/// The magnitude `0.digits × 10^point`, with no zero at either end of the digits.
struct Decimal {
    digits: String,
    point: i64,
}

impl Decimal {
    /// From digits of which the last `places` follow the point.
    fn new(digits: &str, places: i64) -> Self {
        let digits = digits.trim_start_matches('0');
        let point = if digits.is_empty() { 1 } else { digits.len() as i64 - places };
        Self { digits: digits.trim_end_matches('0').to_owned(), point }
    }

    fn shortest(number: &Number) -> Self {
        let text = number.to_string();
        let places = text.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        Self::new(&text.replace(['-', '.'], ""), places as i64)
    }

    /// Rounds to the nearest, and a tie to the even digit.
    fn to_places(exact: &BigRational, places: i64) -> Self {
        let scale = |power: i64| BigInt::from(10).pow(power.max(0) as u32);
        let (top, bottom) = (exact.numer() * scale(places), exact.denom() * scale(-places));
        let (top, bottom) = (top.magnitude(), bottom.magnitude());
        let (below, twice_the_rest) = (top / bottom, (top % bottom) << 1_u8);
        let rounds_up = twice_the_rest > *bottom || twice_the_rest == *bottom && below.bit(0);
        Self::new(&(below + u8::from(rounds_up)).to_string(), places)
    }

    fn to_digits(exact: &BigRational, count: usize) -> Self {
        // The denominator is a power of two, so this many places hold the number exactly.
        let whole = Self::to_places(exact, exact.denom().bits() as i64);
        Self::to_places(exact, count as i64 - whole.point)
    }

    /// The digits at some positions, which are zero beyond either end.
    fn span(&self, positions: std::ops::Range<i64>) -> String {
        let digit = |at: i64| self.digits.as_bytes().get(usize::try_from(at).ok()?).copied();
        positions.map(|at| digit(at).map_or('0', char::from)).collect()
    }

    fn with_point_at(&self, point: i64, places: usize) -> String {
        let whole = self.span((point - 1).min(0)..point);
        match places {
            0 => whole,
            _ => format!("{whole}.{}", self.span(point..point + places as i64)),
        }
    }

    fn fixed(&self, places: usize) -> String {
        self.with_point_at(self.point, places)
    }

    fn scientific(&self, places: usize) -> String {
        format!("{}e{:+03}", self.with_point_at(1, places), self.point - 1)
    }

    /// Scientific notation for a number that is tiny, or has more than `longest` whole digits.
    fn general(&self, longest: usize) -> String {
        if (-3..=longest as i64).contains(&self.point) {
            self.fixed((self.digits.len() as i64 - self.point).max(0) as usize)
        } else {
            self.scientific(self.digits.len().saturating_sub(1))
        }
    }
}
