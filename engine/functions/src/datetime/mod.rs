//! Dates and times, as RFC 3339 strings.

pub(crate) mod timestamp;

use hullform_model::{Type, Value};
use time::OffsetDateTime;

use crate::Function;
use crate::call::{Call, Fault, Outcome};
use crate::scan::{skip, take_until, take_while};
use crate::signature::{Kind, STRING};
use timestamp::{duration, from_rfc3339, offset_text, to_rfc3339};

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::new("formatdate", &[STRING, STRING], Kind::String, formatdate),
    Function::new("plantimestamp", &[], Kind::String, plantimestamp),
    Function::new("timeadd", &[STRING, STRING], Kind::String, timeadd),
    Function::new("timecmp", &[STRING, STRING], Kind::Number, timecmp),
    Function::new("timestamp", &[], Kind::String, now).impure(),
];

fn instant(call: &Call, at: usize) -> Outcome<OffsetDateTime> {
    from_rfc3339(call.text(at))
        .ok_or_else(|| call.reject(at, "not an RFC 3339 timestamp such as 2030-01-02T15:04:05Z"))
}

fn now(_: &Call) -> Outcome {
    Ok(to_rfc3339(OffsetDateTime::now_utc()).into())
}

fn plantimestamp(call: &Call) -> Outcome {
    Ok(call.context.plan_time().map_or(Value::unknown(Type::String), Value::from))
}

fn timeadd(call: &Call) -> Outcome {
    let start = instant(call, 0)?;
    let duration = duration(call.text(1))
        .ok_or_else(|| call.reject(1, "not a duration such as 1h30m, in h, m, s, ms, us or ns"))?;
    let end = start.checked_add(duration).filter(|end| (0..=9999).contains(&end.year()));
    Ok(to_rfc3339(end.ok_or_else(|| Fault::new("the year would not be from 0 to 9999"))?).into())
}

fn timecmp(call: &Call) -> Outcome {
    Ok((instant(call, 0)?.cmp(&instant(call, 1)?) as i64).into())
}

fn formatdate(call: &Call) -> Outcome {
    let (mut rest, at) = (call.text(0), instant(call, 1)?);
    let mut out = String::new();
    while let Some(first) = rest.chars().next() {
        if skip(&mut rest, "''") {
            out.push('\'');
        } else if first == '\'' {
            out += &take_quoted(&mut rest).ok_or_else(|| Fault::at(0, "a `'` is never closed"))?;
        } else if first.is_ascii_alphabetic() {
            let verb = take_while(&mut rest, |c| c == first);
            let unknown = || Fault::at(0, "unknown verb; put literal letters in '…'").quoting(verb);
            out += &date_part(verb, at).ok_or_else(unknown)?;
        } else {
            out += take_while(&mut rest, |c| !c.is_ascii_alphabetic() && c != '\'');
        }
    }
    Ok(out.into())
}

/// A doubled quote reads as the end of one quoted part and the start of the next.
fn take_quoted(rest: &mut &str) -> Option<String> {
    let mut parts = Vec::new();
    while skip(rest, "'") {
        parts.push(take_until(rest, "'")?);
    }
    Some(parts.join("'"))
}

fn date_part(verb: &str, at: OffsetDateTime) -> Option<String> {
    let padded = |number: i32| format!("{number:0width$}", width = verb.len());
    let (offset, is_morning) = (at.offset(), at.hour() < 12);
    Some(match verb {
        "YYYY" => padded(at.year()),
        "YY" => padded(at.year() % 100),
        "MMMM" => at.month().to_string(),
        "MMM" => at.month().to_string().chars().take(3).collect(),
        "MM" | "M" => padded(u8::from(at.month()).into()),
        "DD" | "D" => padded(at.day().into()),
        "EEEE" => at.weekday().to_string(),
        "EEE" => at.weekday().to_string().chars().take(3).collect(),
        "hh" | "h" => padded(at.hour().into()),
        "HH" | "H" => padded(((at.hour() + 11) % 12 + 1).into()),
        "AA" => if is_morning { "AM" } else { "PM" }.to_owned(),
        "aa" => if is_morning { "am" } else { "pm" }.to_owned(),
        "mm" | "m" => padded(at.minute().into()),
        "ss" | "s" => padded(at.second().into()),
        "Z" if offset.is_utc() => "Z".to_owned(),
        "ZZZ" if offset.is_utc() => "UTC".to_owned(),
        "ZZZ" | "ZZZZ" => offset_text(offset, ""),
        "Z" | "ZZZZZ" => offset_text(offset, ":"),
        _ => return None,
    })
}
