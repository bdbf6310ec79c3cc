//! From the engine's data to text. Nothing here prints, except [`progress`].
//!
//! Text for people carries colour codes, which the terminal module drops where they do not belong.

pub(crate) mod annotation;
pub(crate) mod checkup;
pub(crate) mod conceal;
pub(crate) mod diagnostic;
mod diff;
pub(crate) mod digest;
pub(crate) mod drift;
pub(crate) mod events;
mod findings;
pub(crate) mod forecast;
pub(crate) mod graph;
pub(crate) mod inert;
pub(crate) mod json;
pub(crate) mod markdown;
pub(crate) mod plan;
pub(crate) mod progress;
pub(crate) mod state;
pub(crate) mod summary;
mod timeline;
pub(crate) mod value;

use std::fmt::Display;

use anstyle::{AnsiColor, Style};

const ADDED: Style = AnsiColor::Green.on_default();
const CHANGED: Style = AnsiColor::Yellow.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const READ: Style = AnsiColor::Cyan.on_default();
const STRONG: Style = Style::new().bold();
const FAINT: Style = Style::new().dimmed();

fn paint(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

/// Text from a user or a server, on one line and unable to steer the terminal.
fn printable(text: &str) -> String {
    let harmless = |c: char| match c {
        '\n' | '\r' | '\t' => ' ',
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    };
    text.chars().map(harmless).collect()
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `text`, with what is beyond `most` characters counted in its place.
fn shortened(mut text: String, most: usize) -> String {
    if let Some((end, _)) = text.char_indices().nth(most) {
        let more = text[end..].chars().count();
        text.replace_range(end.., &format!("… ({more} more characters)"));
    }
    text
}
