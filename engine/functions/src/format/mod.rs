//! `format` and `formatlist`.

mod number;
mod verb;

use hullform_model::value::write_json_string;
use hullform_model::{Data, Type, Value};
use unicode_segmentation::UnicodeSegmentation;

use crate::call::{Call, Fault, Outcome};
use crate::collection::{has_unknown_length, may_be_sequence};
use crate::encoding::json::encode_json;
use crate::signature::{ANY, Kind, Parameter, STRING, Sees};
use crate::{Function, limits};
use verb::Verb;

const OPERAND: Parameter = ANY.nullable();

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::new("format", &[STRING, OPERAND], Kind::String, format).at_least(1),
    Function::new("formatlist", &[STRING, OPERAND.unknowns(Sees::Anywhere)], Kind::STRINGS, list)
        .at_least(1),
];

fn format(call: &Call) -> Outcome {
    Ok(fill(call.text(0), &call.arguments[1..])?.into())
}

fn list(call: &Call) -> Outcome {
    let operands = &call.arguments[1..];
    let mut lengths = (1..).zip(operands).filter_map(|(at, list)| {
        list.items().filter(|_| !has_unknown_length(list)).map(|items| (at, items.len()))
    });
    let length = lengths.next().map_or(1, |(_, length)| length);
    if let Some((at, _)) = lengths.find(|(_, other)| *other != length) {
        return Err(Fault::at(at, "must be as long as the lists before it"));
    }
    if operands.iter().any(|operand| may_be_sequence(operand) && has_unknown_length(operand)) {
        return Ok(Value::unknown(Type::list(Type::String)));
    }
    let mut size = 0;
    let line = |position: usize| {
        let pick = |operand: &Value| operand.items().map_or(operand, |all| &all[position]).clone();
        let row: Vec<Value> = operands.iter().map(pick).collect();
        if !row.iter().all(Value::is_wholly_known) {
            return Ok(Value::unknown(Type::String));
        }
        let line = fill(call.text(0), &row)?;
        size += line.len();
        limits::check_text(size).map(|()| line.into())
    };
    Ok(Value::list(Type::String, (0..length).map(line).collect::<Outcome<Vec<_>>>()?))
}

/// Operands count from one, both in `%[1]s` and among the call's arguments.
fn fill(mut pattern: &str, operands: &[Value]) -> Outcome<String> {
    let mut out = String::new();
    let (mut current, mut highest) = (0, 0);
    while let Some((literal, rest)) = pattern.split_once('%') {
        out.push_str(literal);
        pattern = rest;
        if let Some(rest) = pattern.strip_prefix('%') {
            out.push('%');
            pattern = rest;
            continue;
        }
        let verb = Verb::take(&mut pattern)?;
        current = verb.operand.unwrap_or(current + 1);
        highest = highest.max(current);
        let operand = operands.get(current - 1);
        let operand =
            operand.ok_or_else(|| Fault::at(0, "has more verbs than there are values"))?;
        out.push_str(&render(&verb, operand, current)?);
        limits::check_text(out.len())?;
    }
    if highest < operands.len() {
        return Err(Fault::at(highest + 1, "no verb of the format uses this value"));
    }
    Ok(out + pattern)
}

fn render(verb: &Verb, operand: &Value, at: usize) -> Outcome<String> {
    let ty = match verb.letter {
        'v' => return Ok(pad(verb, &natural(verb, operand, at)?)),
        _ if operand.is_null() => return Err(Fault::at(at, "only `%v` can format null")),
        't' => Type::Bool,
        's' | 'q' => Type::String,
        _ => Type::Number,
    };
    let operand = operand.convert(&ty).map_err(Fault::unfit(at))?;
    match operand.data() {
        Data::Number(number) => number::render(verb, number, at),
        Data::String(text) => Ok(pad(verb, &string(verb, text))),
        _ => Ok(operand.to_json_text()),
    }
}

fn natural(verb: &Verb, operand: &Value, at: usize) -> Outcome<String> {
    match operand.data() {
        Data::String(text) if !verb.has('#') => Ok(text.to_string()),
        Data::Number(number) if !verb.has('#') => Ok(number::shortest(number)),
        _ => encode_json(operand, at),
    }
}

fn string(verb: &Verb, text: &str) -> String {
    let length = verb.precision.filter(|length| *length > 0).unwrap_or(usize::MAX);
    let text: String = text.graphemes(true).take(length).collect();
    if verb.letter == 's' {
        return text;
    }
    let mut quoted = String::new();
    write_json_string(&text, &mut quoted);
    quoted
}

fn pad(verb: &Verb, text: &str) -> String {
    let missing = verb.width - text.graphemes(true).take(verb.width).count();
    verb.align(text, &if verb.has('0') { "0" } else { " " }.repeat(missing))
}
