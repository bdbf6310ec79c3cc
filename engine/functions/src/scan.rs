//! Reading text from the front, for the small parsers in this crate.

/// Removes and returns the characters at the start of `rest` that pass `test`.
pub(crate) fn take_while<'a>(rest: &mut &'a str, test: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *rest) = rest.split_at(rest.find(|c| !test(c)).unwrap_or(rest.len()));
    taken
}

pub(crate) fn take_digits<'a>(rest: &mut &'a str) -> &'a str {
    take_while(rest, |c| c.is_ascii_digit())
}

pub(crate) fn take_char(rest: &mut &str) -> Option<char> {
    let first = rest.chars().next()?;
    *rest = &rest[first.len_utf8()..];
    Some(first)
}

/// Removes `prefix`, and says whether it was there.
pub(crate) fn skip(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

/// Removes and returns what precedes `end`, and removes `end` too. Does nothing without one.
pub(crate) fn take_until<'a>(rest: &mut &'a str, end: &str) -> Option<&'a str> {
    let taken;
    (taken, *rest) = rest.split_once(end)?;
    Some(taken)
}
