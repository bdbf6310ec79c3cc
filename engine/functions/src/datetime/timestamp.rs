//! Reading and writing instants and durations, with Go's strictness.

use std::ops::RangeInclusive;

use time::{Date, Duration, OffsetDateTime, Time, UtcOffset};

use crate::scan::{skip, take_digits, take_while};

/// How many digits a month, day, hour, minute or second may have.
type Width = RangeInclusive<usize>;

pub(crate) fn from_rfc3339(mut rest: &str) -> Option<OffsetDateTime> {
    let date = date(&mut rest, &(2..=2))?;
    rest = rest.strip_prefix('T')?;
    let time = time(&mut rest, &(2..=2))?;
    Some(date.with_time(time).assume_offset(offset(rest)?))
}

/// YAML also has short fields, a date alone, and a time after a space with no zone.
pub(crate) fn from_yaml(mut rest: &str) -> Option<OffsetDateTime> {
    let date = date(&mut rest, &(1..=2))?;
    if rest.is_empty() {
        return Some(date.midnight().assume_utc());
    }
    let is_zoned = rest.starts_with(['T', 't']);
    rest = if is_zoned { &rest[1..] } else { rest.strip_prefix(' ')?.trim_start_matches(' ') };
    let time = time(&mut rest, &(1..=2))?;
    let offset = if is_zoned { offset(rest) } else { rest.is_empty().then_some(UtcOffset::UTC) };
    Some(date.with_time(time).assume_offset(offset?))
}

/// To the second.
pub(crate) fn to_rfc3339(at: OffsetDateTime) -> String {
    let (hour, minute, second) = at.to_hms();
    let zone = if at.offset().is_utc() { "Z".to_owned() } else { offset_text(at.offset(), ":") };
    format!("{}T{hour:02}:{minute:02}:{second:02}{zone}", at.date())
}

pub(super) fn offset_text(offset: UtcOffset, separator: &str) -> String {
    let sign = if offset.is_negative() { '-' } else { '+' };
    let (hours, minutes) = (offset.whole_hours().abs(), offset.minutes_past_hour().abs());
    format!("{sign}{hours:02}{separator}{minutes:02}")
}

fn field<T: std::str::FromStr>(rest: &mut &str, before: &str, width: &Width) -> Option<T> {
    *rest = rest.strip_prefix(before)?;
    Some(take_digits(rest)).filter(|digits| width.contains(&digits.len()))?.parse().ok()
}

fn date(rest: &mut &str, width: &Width) -> Option<Date> {
    let year = field(rest, "", &(4..=4))?;
    let month = field::<u8>(rest, "-", width)?.try_into().ok()?;
    Date::from_calendar_date(year, month, field(rest, "-", width)?).ok()
}

fn time(rest: &mut &str, width: &Width) -> Option<Time> {
    let hour = field(rest, "", width)?;
    let (minute, second) = (field(rest, ":", width)?, field(rest, ":", width)?);
    let fraction = if skip(rest, ".") { take_digits(rest) } else { "0" };
    let nanoseconds = (!fraction.is_empty()).then(|| share(fraction, 1_000_000_000))?;
    Time::from_hms_nano(hour, minute, second, nanoseconds.try_into().ok()?).ok()
}

fn offset(text: &str) -> Option<UtcOffset> {
    if text == "Z" {
        return Some(UtcOffset::UTC);
    }
    let mut rest = text.strip_prefix(['+', '-'])?;
    let (hours, minutes) = (field(&mut rest, "", &(2..=2))?, field(&mut rest, ":", &(2..=2))?);
    let offset =
        UtcOffset::from_hms(hours, minutes, 0).ok().filter(|_| hours < 24 && rest.is_empty())?;
    Some(if text.starts_with('-') { -offset } else { offset })
}

/// Such as `-1h30m` or `1.5s`, up to about 292 years.
pub(super) fn duration(text: &str) -> Option<Duration> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(Duration::ZERO);
    }
    let mut total = take_term(&mut rest)?;
    while !rest.is_empty() {
        total = total.checked_add(take_term(&mut rest)?)?;
    }
    Some(Duration::nanoseconds(if text.starts_with('-') { -total } else { total }))
}

/// One number with its unit, in nanoseconds.
fn take_term(rest: &mut &str) -> Option<i64> {
    let whole = take_digits(rest);
    let fraction = if skip(rest, ".") { take_digits(rest) } else { "" };
    let unit: i64 = match take_while(rest, |c| !c.is_ascii_digit() && c != '.') {
        "ns" => 1,
        "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return None,
    };
    let whole: i64 =
        if whole.is_empty() && !fraction.is_empty() { 0 } else { whole.parse().ok()? };
    whole.checked_mul(unit)?.checked_add(share(fraction, unit))
}

/// `0.digits × unit`, rounded down.
fn share(digits: &str, unit: i64) -> i64 {
    digits.bytes().rev().fold(0, |lower, digit| (lower + i64::from(digit - b'0') * unit) / 10)
}
