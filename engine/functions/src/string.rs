//! Plain text. Positions and lengths count what a reader sees as one character.

use hullform_model::{Type, Value};
use unicode_segmentation::UnicodeSegmentation;

use crate::call::{Call, Fault, Outcome};
use crate::signature::{Kind, NUMBER, STRING, STRINGS, Sees};
use crate::{Function, limits};

pub(crate) const FUNCTIONS: &[Function] = &[
    unary("chomp", |call| Ok(call.text(0).trim_end_matches(['\r', '\n']).into())),
    unary("lower", |call| Ok(call.text(0).chars().map(lower).collect::<String>().into())),
    unary("upper", |call| Ok(call.text(0).chars().map(upper).collect::<String>().into())),
    unary("strrev", |call| Ok(call.text(0).graphemes(true).rev().collect::<String>().into())),
    unary("title", title),
    unary("trimspace", |call| Ok(call.text(0).trim().into())),
    test("endswith", |call| Ok(call.text(0).ends_with(call.text(1)).into())),
    Function::new("startswith", &[STRING.unknowns(Sees::Anywhere), STRING], Kind::Bool, startswith),
    test("strcontains", |call| Ok(call.text(0).contains(call.text(1)).into())),
    Function::new("indent", &[NUMBER, STRING], Kind::String, indent),
    Function::new("join", &[STRING, STRINGS], Kind::String, join).at_least(2),
    Function::new("split", &[STRING, STRING], Kind::STRINGS, split),
    Function::new("substr", &[STRING, NUMBER, NUMBER], Kind::String, substr),
    Function::new("trim", &[STRING, STRING], Kind::String, trim),
    Function::new("trimprefix", &[STRING, STRING], Kind::String, trimprefix),
    Function::new("trimsuffix", &[STRING, STRING], Kind::String, trimsuffix),
];

/// A function from one string to another.
pub(crate) const fn unary(name: &'static str, body: fn(&Call) -> Outcome) -> Function {
    Function::new(name, &[STRING], Kind::String, body)
}

const fn test(name: &'static str, body: fn(&Call) -> Outcome) -> Function {
    Function::new(name, &[STRING, STRING], Kind::Bool, body)
}

/// The known start of an unknown string may settle it.
fn startswith(call: &Call) -> Outcome {
    let wanted = call.text(1);
    Ok(match call.arguments[0].as_unknown().map(|unknown| unknown.prefix()) {
        Some(known) if known.len() < wanted.len() && wanted.starts_with(known) => {
            Value::unknown(Type::Bool).never_null()
        }
        known => known.unwrap_or_else(|| call.text(0)).starts_with(wanted).into(),
    })
}

/// Go changes case one character for one, where Rust may give several.
fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn upper(c: char) -> char {
    let shifted = |by: u32| char::from_u32(u32::from(c) + by).unwrap_or(c);
    let mut capitals = c.to_uppercase();
    match (c, capitals.next(), capitals.next()) {
        (_, Some(capital), None) => capital,
        // Greek with an iota below has a one-character capital besides the long one.
        ('ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ', ..) => shifted(8),
        ('ᾳ' | 'ῃ' | 'ῳ', ..) => shifted(9),
        _ => c,
    }
}

fn title(call: &Call) -> Outcome {
    let separates =
        |c: char| c.is_whitespace() || c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_';
    let initial = |c| match c {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, but starts no word with one.
        'ა'..='ჿ' => c,
        _ => upper(c),
    };
    let text = call.text(0);
    let pairs = text.chars().zip(" ".chars().chain(text.chars()));
    let titled = pairs.map(|(c, before)| if separates(before) { initial(c) } else { c });
    Ok(titled.collect::<String>().into())
}

fn indent(call: &Call) -> Outcome {
    let spaces = call.count(0)?;
    limits::check_text(spaces)?;
    replace_all(call.text(1), "\n", &format!("\n{}", " ".repeat(spaces)))
}

pub(crate) fn replace_all(text: &str, old: &str, new: &str) -> Outcome {
    limits::check_text(text.matches(old).count().saturating_mul(new.len()))?;
    Ok(text.replace(old, new).into())
}

fn join(call: &Call) -> Outcome {
    let separator = call.text(0);
    let (mut parts, mut size) = (Vec::new(), 0);
    for at in 1..call.arguments.len() {
        for item in call.items(at) {
            let part = item.as_str().ok_or_else(|| Fault::at(at, "must not hold null"))?;
            size += part.len() + separator.len();
            limits::check_text(size)?;
            parts.push(part);
        }
    }
    Ok(parts.join(separator).into())
}

fn split(call: &Call) -> Outcome {
    let (separator, text) = (call.text(0), call.text(1));
    // An empty separator also matches at both ends, where Go yields nothing.
    let parts = || text.split(separator).filter(|part| !separator.is_empty() || !part.is_empty());
    limits::check_elements(parts().count())?;
    Ok(Value::list(Type::String, parts().map(Value::from)))
}

fn substr(call: &Call) -> Outcome {
    let characters = || call.text(0).graphemes(true);
    let (offset, length) = (call.integer(1)?, call.integer(2)?);
    let distance = usize::try_from(offset.unsigned_abs()).unwrap_or(usize::MAX);
    let start = if offset < 0 { characters().count().saturating_sub(distance) } else { distance };
    let length = match usize::try_from(length) {
        // Terraform reads a length of zero as "the rest" when the offset counts from the end.
        Ok(0) if offset < 0 => usize::MAX,
        length => length.unwrap_or(usize::MAX),
    };
    Ok(characters().skip(start).take(length).collect::<String>().into())
}

fn trim(call: &Call) -> Outcome {
    Ok(call.text(0).trim_matches(|c| call.text(1).contains(c)).into())
}

fn trimprefix(call: &Call) -> Outcome {
    Ok(call.text(0).strip_prefix(call.text(1)).unwrap_or(call.text(0)).into())
}

fn trimsuffix(call: &Call) -> Outcome {
    Ok(call.text(0).strip_suffix(call.text(1)).unwrap_or(call.text(0)).into())
}
