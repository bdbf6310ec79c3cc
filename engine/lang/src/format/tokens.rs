//! Cutting text into tokens, comments and line breaks among them.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token<'a> {
    pub(super) kind: Kind,
    pub(super) text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    /// An operator, a bracket or punctuation.
    Symbol,
    /// One that runs to the end of its line includes the line break.
    Comment,
    LineBreak,
    /// `"`, or `<<EOT` with its line break.
    TemplateStart,
    Literal,
    /// `"`, or `EOT` with its indent.
    TemplateEnd,
    /// `${` or `%{`, with any `~`.
    HoleStart,
    HoleEnd,
}

impl<'a> Token<'a> {
    pub(super) const fn new(kind: Kind, text: &'a str) -> Self {
        Self { kind, text }
    }

    pub(super) fn is(self, symbol: &str) -> bool {
        self.kind == Kind::Symbol && self.text == symbol
    }

    pub(super) fn ends_line(self) -> bool {
        matches!(self.kind, Kind::LineBreak | Kind::Comment) && self.text.ends_with('\n')
    }

    /// 1 if it opens a bracket, and -1 if it closes one.
    pub(super) fn nesting(self) -> isize {
        match (self.kind, self.text) {
            (Kind::HoleStart, _) | (Kind::Symbol, "(" | "[" | "{") => 1,
            (Kind::HoleEnd, _) | (Kind::Symbol, ")" | "]" | "}") => -1,
            _ => 0,
        }
    }
}

/// The tokens of any text, and the number of blanks after the last.
pub(super) fn split(text: &str) -> (Vec<Token<'_>>, usize) {
    let mut lexer = Lexer { rest: text, within: Vec::new(), tokens: Vec::new() };
    while !lexer.rest.is_empty() {
        match lexer.within.last() {
            Some(Within::Quotes) => lexer.quoted(),
            Some(Within::Heredoc(marker)) => lexer.heredoc(marker),
            Some(Within::Braces | Within::Hole) | None => {
                match lexer.rest.trim_start_matches([' ', '\t']) {
                    "" => break,
                    code => lexer.code(code),
                }
            }
        }
    }
    (lexer.tokens, lexer.rest.len())
}

struct Lexer<'a> {
    rest: &'a str,
    within: Vec<Within<'a>>,
    tokens: Vec<Token<'a>>,
}

enum Within<'a> {
    Braces,
    Hole,
    Quotes,
    Heredoc(&'a str),
}

const LONG_SYMBOLS: [&str; 9] = ["==", "!=", "<=", ">=", "&&", "||", "::", "=>", "..."];

impl<'a> Lexer<'a> {
    fn take(&mut self, kind: Kind, length: usize) {
        let (text, rest) = self.rest.split_at(length);
        self.tokens.push(Token { kind, text });
        self.rest = rest;
    }

    fn enter(&mut self, place: Within<'a>, kind: Kind, length: usize) {
        self.within.push(place);
        self.take(kind, length);
    }

    fn leave(&mut self, kind: Kind, length: usize) {
        self.within.pop();
        self.take(kind, length);
    }

    fn code(&mut self, code: &'a str) {
        self.rest = code;
        if let Some((marker, length)) = heredoc_opening(code) {
            return self.enter(Within::Heredoc(marker), Kind::TemplateStart, length);
        }
        let in_hole = matches!(self.within.last(), Some(Within::Hole));
        match code.as_bytes() {
            [b'\n', ..] => self.take(Kind::LineBreak, 1),
            [b'\r', b'\n', ..] => self.take(Kind::LineBreak, 2),
            [b'#', ..] | [b'/', b'/', ..] => self.take(Kind::Comment, first_line(code).len()),
            [b'/', b'*', ..] => {
                self.take(Kind::Comment, code[2..].find("*/").map_or(code.len(), |end| end + 4));
            }
            [b'"', ..] => self.enter(Within::Quotes, Kind::TemplateStart, 1),
            [b'{', ..] => self.enter(Within::Braces, Kind::Symbol, 1),
            [b'~', b'}', ..] if in_hole => self.leave(Kind::HoleEnd, 2),
            [b'}', ..] => self.leave(if in_hole { Kind::HoleEnd } else { Kind::Symbol }, 1),
            [b'0'..=b'9', ..] => self.take(Kind::Number, number_length(code)),
            [b'a'..=b'z' | b'A'..=b'Z' | b'_' | 0x80.., ..] => {
                self.take(Kind::Name, name_length(code));
            }
            _ => {
                let long = LONG_SYMBOLS.iter().find(|symbol| code.starts_with(**symbol));
                self.take(Kind::Symbol, long.map_or(1, |symbol| symbol.len()));
            }
        }
    }

    fn quoted(&mut self) {
        if self.rest.starts_with('"') {
            return self.leave(Kind::TemplateEnd, 1);
        }
        self.literal_or_hole(literal_length(self.rest, true));
    }

    fn heredoc(&mut self, marker: &str) {
        let line = first_line(self.rest);
        let starts_line = self.tokens.last().is_some_and(|last| last.text.ends_with('\n'));
        if starts_line && line.trim() == marker {
            let unbroken = line.strip_suffix("\r\n").or(line.strip_suffix('\n')).unwrap_or(line);
            return self.leave(Kind::TemplateEnd, unbroken.len());
        }
        self.literal_or_hole(literal_length(line, false));
    }

    fn literal_or_hole(&mut self, literal: usize) {
        match (literal, self.rest.as_bytes()) {
            (1.., _) => self.take(Kind::Literal, literal),
            (0, [_, _, b'~', ..]) => self.enter(Within::Hole, Kind::HoleStart, 3),
            (0, _) => self.enter(Within::Hole, Kind::HoleStart, 2),
        }
    }
}

/// With its line break.
fn first_line(text: &str) -> &str {
    text.split_inclusive('\n').next().unwrap_or_default()
}

/// The marker, and the length of `<<-EOT` with its line break.
fn heredoc_opening(code: &str) -> Option<(&str, usize)> {
    let named = code.strip_prefix("<<-").or(code.strip_prefix("<<"))?;
    let (marker, rest) = named.split_at(name_length(named));
    let body = rest.strip_prefix('\n').or(rest.strip_prefix("\r\n"))?;
    Some((marker, code.len() - body.len()))
}

/// The parser has already refused the characters beyond ASCII that no name may have.
fn name_length(code: &str) -> usize {
    let continues = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '-') || !c.is_ascii();
    code.find(|c| !continues(c)).unwrap_or(code.len())
}

/// As in HCL, a number may have several dots, so the `0.1` of `a.0.1` is one token.
fn number_length(code: &str) -> usize {
    let (mut at, mut end) = (0, 0);
    loop {
        at += match code.as_bytes()[at..] {
            [b'.', ..] => {
                at += 1;
                continue;
            }
            [b'0'..=b'9', ..] => 1,
            [b'e' | b'E', b'0'..=b'9', ..] => 2,
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => 3,
            _ => return end,
        };
        end = at;
    }
}

/// Up to the next hole, or to the closing quote.
fn literal_length(text: &str, is_quoted: bool) -> usize {
    let mut at = 0;
    loop {
        at += match text.as_bytes()[at..] {
            [] | [b'$' | b'%', b'{', ..] => return at,
            [b'"', ..] if is_quoted => return at,
            [b'\\', _, ..] if is_quoted => 2,
            [b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..] => 3,
            _ => 1,
        };
    }
}
