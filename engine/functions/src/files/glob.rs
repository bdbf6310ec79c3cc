//! `fileset`'s patterns: `*`, `**`, `?`, `[class]` and `{one,other}`.

use regex::Regex;

use crate::scan::{skip, take_char};

/// The leading folders that have no wildcard, which is where the search starts, and the rest.
pub(super) fn split(pattern: &str) -> (&str, &str) {
    let plain = pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len());
    pattern.split_at(pattern[..plain].rfind('/').map_or(0, |slash| slash + 1))
}

pub(super) fn compile(mut rest: &str) -> Option<Regex> {
    let mut out = String::from("(?s)^");
    let (mut open_braces, mut starts_part) = (0_usize, true);
    while let Some(c) = take_char(&mut rest) {
        let mut next_starts_part = c == '/';
        match c {
            // Only a whole part of `**` crosses folders.
            '*' if starts_part && skip(&mut rest, "*/") => {
                out.push_str("(?:[^/]+/)*");
                next_starts_part = true;
            }
            '*' if starts_part
                && (rest == "*" || rest.starts_with("*,") || rest.starts_with("*}")) =>
            {
                out.push_str(".*");
            }
            '*' => out.push_str("[^/]*"),
            '?' => out.push_str("[^/]"),
            '[' => class(&mut rest, &mut out)?,
            '{' => {
                out.push_str("(?:");
                (open_braces, next_starts_part) = (open_braces + 1, starts_part);
            }
            ',' if open_braces > 0 => {
                out.push('|');
                next_starts_part = true;
            }
            '}' => {
                out.push(')');
                open_braces = open_braces.checked_sub(1)?;
            }
            '\\' => out.extend(take_char(&mut rest)?.escape_unicode()),
            _ => out.extend(c.escape_unicode()),
        }
        starts_part = next_starts_part;
    }
    Regex::new(&(out + "$")).ok()
}

fn class(rest: &mut &str, out: &mut String) -> Option<()> {
    let member = |rest: &mut &str| match take_char(rest)? {
        '\\' => take_char(rest).map(char::escape_unicode),
        c => Some(c.escape_unicode()),
    };
    out.push_str(if skip(rest, "!") || skip(rest, "^") { "[^/" } else { "[" });
    while !skip(rest, "]") {
        out.extend(member(rest)?);
        if !rest.starts_with("-]") && skip(rest, "-") {
            out.push('-');
            out.extend(member(rest)?);
        }
    }
    out.push(']');
    Some(())
}
