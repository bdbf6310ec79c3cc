//! Quantities and durations, which servers respell: `0.5` comes back as `500m`.

use hullform_model::{Json, Number};

use crate::poll::parse_duration;

const SUFFIXES: [(&str, &str); 15] = [
    ("Ki", "1024"),
    ("Mi", "1048576"),
    ("Gi", "1073741824"),
    ("Ti", "1099511627776"),
    ("Pi", "1125899906842624"),
    ("Ei", "1152921504606846976"),
    ("n", "1e-9"),
    ("u", "1e-6"),
    ("m", "1e-3"),
    ("k", "1e3"),
    ("M", "1e6"),
    ("G", "1e9"),
    ("T", "1e12"),
    ("P", "1e15"),
    ("E", "1e18"),
];

/// Whether the value of a field of this name, or each value in it, is a quantity.
pub(super) fn holds_quantities(field: &str) -> bool {
    matches!(
        field,
        "limits"
            | "requests"
            | "hard"
            | "capacity"
            | "overhead"
            | "sizeLimit"
            | "divisor"
            | "averageValue"
    )
}

pub(super) fn same_duration(a: &Json, b: &Json) -> bool {
    let parse = |json: &Json| parse_duration(json.as_str()?);
    parse(a).is_some_and(|a| Some(a) == parse(b))
}

pub(super) fn same_quantity(a: &Json, b: &Json) -> bool {
    parse(a).is_some_and(|a| Some(a) == parse(b))
}

/// A quantity such as `16` or `1k`, rounded down.
pub fn whole_quantity(json: &Json) -> Option<u64> {
    Some(parse(json)?.to_f64() as u64)
}

fn parse(json: &Json) -> Option<Number> {
    let text = json.as_str().map_or_else(|| json.to_string(), str::to_owned);
    let suffixed =
        |(suffix, factor): &(&str, &'static str)| Some((text.strip_suffix(suffix)?, *factor));
    let (number, factor) = SUFFIXES.iter().find_map(suffixed).unwrap_or((&text, "1"));
    Number::parse(number)?.checked_mul(&Number::parse(factor)?)
}
