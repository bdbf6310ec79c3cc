//! What a YAML scalar means to Terraform: YAML 1.2's numbers, with 1.1's booleans and dates.

use granit_parser::{ScalarStyle, Tag};
use hullform_model::{Number, Type, Value};
use num_bigint::BigInt;

use crate::datetime::timestamp::{from_yaml, to_rfc3339};
use crate::encoding::from_base64;

type Resolved = Result<Value, &'static str>;

pub(super) fn resolve(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Resolved {
    let is_quoted =
        matches!(style, ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. });
    match tag {
        Some(tag) => tagged(text, &core_name(tag).unwrap_or_default(), is_quoted),
        None if is_quoted => Ok(text.into()),
        None if matches!(style, ScalarStyle::Plain { .. }) => plain(text),
        // Terraform reads a block like a plain scalar, and then makes a string of the result.
        None => Ok(plain(text)?.convert(&Type::String).unwrap_or_else(|_| text.into())),
    }
}

/// Kubernetes keeps dates and blocks as text, and has YAML 1.1's integers: `0644` is octal.
pub(super) fn resolve_for_kubernetes(text: &str, style: ScalarStyle) -> Resolved {
    if !matches!(style, ScalarStyle::Plain { .. }) {
        return Ok(text.into());
    } else if let Some(value) = keyword(text) {
        return Ok(value);
    } else if !text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '+' | '-' | '.')) {
        return Ok(text.into());
    }
    let digits = text.replace('_', "");
    let octal = digits.strip_prefix('0').filter(|rest| !rest.starts_with(['+', '-']));
    Ok(match octal.and_then(|octal| i64::from_str_radix(octal, 8).ok()) {
        Some(whole) => whole.into(),
        // What no float can hold is text, such as a commit that is spelt `1234e567`.
        None if digits.parse::<f64>().is_ok_and(f64::is_infinite) => text.into(),
        None => number(&digits)?.unwrap_or_else(|| text.into()),
    })
}

/// The `str` of `!!str`.
pub(super) fn core_name(tag: &Tag) -> Option<String> {
    tag.suffix_in_namespace("tag:yaml.org,2002:").map(String::from)
}

fn plain(text: &str) -> Resolved {
    if matches!(text, ".nan" | ".NaN" | ".NAN") {
        return Err("NaN is not a number of the language");
    }
    let value = keyword(text).or_else(|| timestamp(text));
    Ok(match value {
        Some(value) => value,
        None => number(text)?.unwrap_or_else(|| text.into()),
    })
}

fn tagged(text: &str, tag: &str, is_quoted: bool) -> Resolved {
    let value = match tag {
        "str" => Some(text.into()),
        "binary" => from_base64(text, 0).ok().map(|_| text.into()),
        "bool" | "int" | "float" | "null" | "timestamp" if is_quoted => Some(text.into()),
        "bool" => keyword(text),
        "int" | "float" => keyword(text).or(number(&text.replace('_', ""))?),
        "null" => Some(Value::NULL),
        "timestamp" => timestamp(text),
        _ => return Err("the tag is not supported"),
    };
    value.ok_or("the value does not fit its tag")
}

fn keyword(text: &str) -> Option<Value> {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => {
            Some(true.into())
        }
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(false.into())
        }
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::NULL),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => infinity(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => infinity(f64::NEG_INFINITY),
        _ => None,
    }
}

fn infinity(value: f64) -> Option<Value> {
    Number::from_f64(value).map(Value::from)
}

fn timestamp(text: &str) -> Option<Value> {
    from_yaml(text).map(|at| to_rfc3339(at).into())
}

fn number(text: &str) -> Result<Option<Value>, &'static str> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        // The word `inf` is a number to the language, but not to YAML.
        _ if !text.contains(|c: char| c.is_ascii_digit()) => return Ok(None),
        _ => return Ok(Number::parse(text).map(Value::from)),
    };
    if digits.is_empty() || !digits.chars().all(|c| c.is_digit(radix)) {
        return Ok(None);
    }
    let whole = u64::from_str_radix(digits, radix).map_err(|_| "the number exceeds 64 bits")?;
    Ok(Some(Number::from(BigInt::from(whole)).into()))
}
