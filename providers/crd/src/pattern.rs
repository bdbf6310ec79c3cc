//! Go's regular expressions, on Rust's engine.

use std::iter::Peekable;
use std::str::Chars;
use std::sync::OnceLock;

use regex::{Regex, RegexBuilder};

/// Long counted repetitions of Unicode classes need more than the default.
const SIZE_LIMIT: usize = 64 << 20;

pub(crate) struct Pattern {
    source: String,
    compiled: OnceLock<Option<Regex>>,
}

impl Pattern {
    pub(crate) fn new(source: &str) -> Self {
        Self { source: source.to_owned(), compiled: OnceLock::new() }
    }

    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    /// `None` if it cannot be translated.
    pub(crate) fn regex(&self) -> Option<&Regex> {
        let compile =
            || RegexBuilder::new(&translate(&self.source)?).size_limit(SIZE_LIMIT).build().ok();
        self.compiled.get_or_init(compile).as_ref()
    }
}

type Input<'a> = Peekable<Chars<'a>>;

/// In Go, `\d`, `\s`, `\w` and `\b` are ASCII, classes do not nest or combine, and a brace that
/// starts no repetition is itself.
fn translate(source: &str) -> Option<String> {
    let mut input = source.chars().peekable();
    let mut output = String::new();
    while let Some(next) = input.next() {
        match next {
            '\\' if input.next_if_eq(&'Q').is_some() => output += &quoted(&mut input),
            '\\' => output += &escape(&mut input)?.text(),
            '[' => output += &class(&mut input)?,
            '{' if !starts_repetition(input.clone()) => output += r"\{",
            other => output.push(other),
        }
    }
    Some(output)
}

enum Atom {
    Literal(char),
    /// A class or an assertion, already in Rust's syntax.
    Special(String),
}

impl Atom {
    fn text(self) -> String {
        match self {
            Self::Literal(literal) => regex::escape(literal.encode_utf8(&mut [0; 4])),
            Self::Special(text) => text,
        }
    }
}

fn escape(input: &mut Input) -> Option<Atom> {
    let special = |text: &str| Atom::Special(text.to_owned());
    let braced =
        |input: &mut Input| input.by_ref().take_while(|next| *next != '}').collect::<String>();
    Some(match input.next()? {
        'd' => special("[0-9]"),
        'D' => special("[^0-9]"),
        'w' => special("[0-9A-Za-z_]"),
        'W' => special("[^0-9A-Za-z_]"),
        's' => special(r"[\t\n\f\r ]"),
        'S' => special(r"[^\t\n\f\r ]"),
        letter @ ('b' | 'B') => Atom::Special(format!(r"(?-u:\{letter})")),
        letter @ ('A' | 'z') => Atom::Special(format!(r"\{letter}")),
        letter @ ('p' | 'P') => {
            let name =
                if input.next_if_eq(&'{').is_some() { braced(input) } else { input.next()?.into() };
            let negated = name.starts_with('^') != (letter == 'P');
            Atom::Special(format!(
                r"\{}{{{}}}",
                if negated { 'P' } else { 'p' },
                name.trim_start_matches('^')
            ))
        }
        'x' => {
            let digits = if input.next_if_eq(&'{').is_some() {
                braced(input)
            } else {
                input.take(2).collect()
            };
            Atom::Literal(char::from_u32(u32::from_str_radix(&digits, 16).ok()?)?)
        }
        first @ '0'..='7' => {
            let rest = std::iter::from_fn(|| input.next_if(|next| next.is_digit(8))).take(2);
            let digits: String = std::iter::once(first).chain(rest).collect();
            Atom::Literal(char::from_u32(u32::from_str_radix(&digits, 8).ok()?)?)
        }
        'a' => Atom::Literal('\x07'),
        'f' => Atom::Literal('\x0c'),
        'n' => Atom::Literal('\n'),
        'r' => Atom::Literal('\r'),
        't' => Atom::Literal('\t'),
        'v' => Atom::Literal('\x0b'),
        other if other.is_alphanumeric() => return None,
        other => Atom::Literal(other),
    })
}

/// The text between `\Q` and `\E`.
fn quoted(input: &mut Input) -> String {
    let mut text = String::new();
    while let Some(next) = input.next() {
        if next == '\\' && input.next_if_eq(&'E').is_some() {
            break;
        }
        text.push(next);
    }
    regex::escape(&text)
}

fn class(input: &mut Input) -> Option<String> {
    let mut output = String::from(if input.next_if_eq(&'^').is_some() { "[^" } else { "[" });
    // A bracket that comes first is a member.
    loop {
        let member = class_member(input)?;
        let mut ahead = input.clone();
        let is_range = matches!(member, Atom::Literal(_))
            && ahead.next() == Some('-')
            && ahead.next() != Some(']');
        output += &member.text();
        if is_range {
            output.extend(input.next());
            output += &class_member(input)?.text();
        }
        if input.next_if_eq(&']').is_some() {
            return Some(output + "]");
        }
    }
}

fn class_member(input: &mut Input) -> Option<Atom> {
    match input.next()? {
        '\\' => escape(input),
        '[' if input.peek() == Some(&':') => {
            let name: String = input.clone().take_while(|next| *next != ']').collect();
            if name.len() <= 2 || !name.ends_with(':') {
                return Some(Atom::Literal('['));
            }
            input.find(|next| *next == ']')?;
            Some(Atom::Special(format!("[{name}]")))
        }
        other => Some(Atom::Literal(other)),
    }
}

fn starts_repetition(mut input: Input) -> bool {
    let digits =
        |input: &mut Input| std::iter::from_fn(|| input.next_if(char::is_ascii_digit)).count();
    if digits(&mut input) == 0 {
        return false;
    }
    if input.next_if_eq(&',').is_some() {
        digits(&mut input);
    }
    input.next() == Some('}')
}
