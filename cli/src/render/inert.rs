//! Keeping text from being taken for a command by the CI system that logs it.
//!
//! GitHub Actions obeys a line that starts with `::`. It obeys `##[` anywhere in a line, as Azure
//! Pipelines does `##vso[`.

use std::borrow::Cow;
use std::fmt::Write;

use anstream::adapter::strip_str;

/// Text for people, with a backslash wherever a command would begin.
pub(crate) fn text(styled: &str) -> Cow<'_, str> {
    if !styled.contains("::")
        && !styled.contains("##")
        && (styled.is_ascii() || !styled.contains(is_hidden))
    {
        return styled.into();
    }
    let mut out = String::with_capacity(styled.len());
    for line in styled.split_inclusive('\n') {
        let is_command = strip_str(line).to_string().trim_start().starts_with("::");
        let line = if is_command { line.replacen("::", r"\::", 1) } else { line.to_owned() };
        for c in without_markers(&line, r"#\#").chars() {
            match is_hidden(c) {
                true => drop(write!(out, "\\u{:04x}", u32::from(c))),
                false => out.push(c),
            }
        }
    }
    out.into()
}

/// The same document to a parser. Only its strings can have `#`, and no line starts inside one.
pub(crate) fn json(document: &str) -> Cow<'_, str> {
    without_markers(document, r"#\u0023")
}

/// Respells each `##` that begins a command.
fn without_markers<'a>(text: &'a str, respelt: &str) -> Cow<'a, str> {
    let begins_command = |rest: &str| {
        let mut shown = rest.chars().filter(|c| !is_hidden(*c));
        let start: String = shown.by_ref().take(4).flat_map(char::to_lowercase).collect();
        start.starts_with('[') || start == "vso["
    };
    let (mut out, mut copied) = (String::new(), 0);
    for (at, _) in text.match_indices('#') {
        if at >= copied && text[at..].strip_prefix("##").is_some_and(begins_command) {
            out.extend([&text[copied..at], respelt]);
            copied = at + 2;
        }
    }
    if copied == 0 { text.into() } else { (out + &text[copied..]).into() }
}

/// It takes no room, or reorders or breaks a line, so a reviewer would not see what is there.
fn is_hidden(c: char) -> bool {
    matches!(c, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}
