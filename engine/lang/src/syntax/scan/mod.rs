//! Prepares text for hcl-rs. The result has the same length, so its spans hold for the original.
//!
//! | In the source | For hcl-rs | Because it |
//! |---|---|---|
//! | a string or heredoc | a blank string | damages heredocs and escapes in directives |
//! | a number | zeros | rounds to `f64` |
//! | `{k = v}` | `[k , v]` | refuses repeated keys, and is quadratic in their number |
//! | a comment, or a line break that means nothing | blanks | refuses some of them |
//!
//! Since the scan pairs brackets and quotes, it also reports those that are never closed.

mod strings;

use std::ops::Range;

use hullform_model::Diagnostic;
pub(super) use strings::{RawTemplate, Sequence, Token};

use super::{Text, syntax_error};

/// Brackets and templates together. hcl-rs stops at the same depth.
const MAX_DEPTH: usize = 64;

/// A stretch of HCL outside templates, ready for hcl-rs. Positions are those of the whole text.
#[derive(Debug, Default)]
pub(super) struct Code {
    pub(super) start: usize,
    pub(super) prepared: String,
    /// What the blank strings stand for, in order.
    pub(super) templates: Vec<RawTemplate>,
    /// Where each top-level item ends, so that one mistake does not hide the next.
    pub(super) item_ends: Vec<usize>,
}

pub(super) fn body(source: Text<'_>) -> Result<Code, Diagnostic> {
    // Such a file is one line, so a comment at its top would silently take in all of it.
    if let Some(at) =
        source.text.trim_end().find('\r').filter(|_| !source.text.trim_end().contains('\n'))
    {
        let error =
            syntax_error("Its lines end in a carriage return alone.", source.span(at..at + 1));
        return Err(error.hint("save the file with LF or CRLF line ends"));
    }
    Scanner::new(source).code(Frame::Body(Statement::Start), None)
}

pub(super) fn expression(source: Text<'_>) -> Result<Code, Diagnostic> {
    Scanner::new(source).code(Frame::Group, None)
}

pub(super) fn template(source: Text<'_>) -> Result<RawTemplate, Diagnostic> {
    Scanner::new(source).template_file()
}

/// What the innermost open bracket holds.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Frame {
    Body(Statement),
    /// Line breaks mean nothing here.
    Group,
    Object {
        in_value: bool,
        is_empty: bool,
        open_conditionals: usize,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Statement {
    Start,
    Header,
    Argument,
}

const OBJECT_KEY: Frame = Frame::Object { in_value: false, is_empty: true, open_conditionals: 0 };
const OBJECT_VALUE: Frame = Frame::Object { in_value: true, is_empty: true, open_conditionals: 0 };

struct Scanner<'a> {
    source: Text<'a>,
    at: usize,
    depth: usize,
}

/// A [`Code`] in the making.
struct Draft {
    code: Code,
    frame: Frame,
    /// The frames around the current one, each with the position of the bracket that left it.
    outer: Vec<(Frame, usize)>,
}

impl<'a> Scanner<'a> {
    fn new(source: Text<'a>) -> Self {
        Self { source, at: 0, depth: 0 }
    }

    fn rest(&self) -> &'a str {
        &self.source.text[self.at..]
    }

    fn error(&self, range: Range<usize>, detail: impl Into<String>) -> Diagnostic {
        syntax_error(detail, self.source.span(range))
    }

    fn descend(&mut self) -> Result<(), Diagnostic> {
        self.depth += 1;
        if self.depth < MAX_DEPTH {
            return Ok(());
        }
        let detail = format!("Brackets and templates may nest {MAX_DEPTH} levels deep.");
        Err(self.error(self.at..self.at + 1, detail).hint("move a part into a local value"))
    }

    /// Scans to the end of the text or, in a template sequence opened at `sequence`, up to its `}`.
    fn code(&mut self, frame: Frame, sequence: Option<usize>) -> Result<Code, Diagnostic> {
        let code = Code { start: self.at, ..Code::default() };
        let mut draft = Draft { code, frame, outer: Vec::new() };
        while let Some(next) = self.rest().chars().next() {
            let ends_sequence = next == '}' || (next == '~' && self.rest().starts_with("~}"));
            if sequence.is_some() && draft.outer.is_empty() && ends_sequence {
                return Ok(draft.code);
            } else if next == '\n' {
                self.line_break(&mut draft)?;
            } else if let length @ 1.. = self.trivia()? {
                self.emit(&mut draft, length, ' ');
            } else {
                self.token(&mut draft, next)?;
            }
        }
        match draft.outer.last().map(|(_, opening)| *opening).or(sequence) {
            Some(opening) => Err(self
                .error(opening..opening + 1, "This is never closed.")
                .hint("add the closing bracket")),
            None => Ok(draft.code),
        }
    }

    /// Consumes `length` bytes, and gives hcl-rs `filler` for each.
    fn emit(&mut self, draft: &mut Draft, length: usize, filler: char) {
        draft.code.prepared.extend(std::iter::repeat_n(filler, length));
        self.at += length;
    }

    fn copy(&mut self, draft: &mut Draft, length: usize) {
        draft.code.prepared.push_str(&self.rest()[..length]);
        self.at += length;
    }

    /// The length of the blank or comment that comes next.
    fn trivia(&self) -> Result<usize, Diagnostic> {
        trivia(self.rest())
            .ok_or_else(|| self.error(self.at..self.at + 2, "This comment is never closed."))
    }

    fn line_break(&mut self, draft: &mut Draft) -> Result<(), Diagnostic> {
        match draft.frame {
            Frame::Body(_) => {
                draft.frame = Frame::Body(Statement::Start);
                self.copy(draft, 1);
                draft.code.item_ends.extend(draft.outer.is_empty().then_some(self.at));
            }
            Frame::Group | OBJECT_KEY => self.emit(draft, 1, ' '),
            Frame::Object { .. } => {
                self.end_entry(draft)?;
                self.emit(draft, 1, ',');
            }
        }
        Ok(())
    }

    fn end_entry(&self, draft: &mut Draft) -> Result<(), Diagnostic> {
        let detail = match draft.frame {
            Frame::Object { in_value: false, .. } => "Expected a key, `=` and a value.",
            OBJECT_VALUE => "Expected a value after the `=`, on the same line.",
            _ => {
                draft.frame = OBJECT_KEY;
                return Ok(());
            }
        };
        Err(self.error(self.at..self.at + 1, detail))
    }

    fn token(&mut self, draft: &mut Draft, first: char) -> Result<(), Diagnostic> {
        const OPERATORS: [&str; 7] = ["...", "==", "!=", "<=", ">=", "=>", "::"];
        let rest = self.rest();
        let may_be_operator = matches!(rest.as_bytes().get(1), Some(b'.' | b'=' | b'>' | b':'));
        let operator = OPERATORS.into_iter().find(|it| may_be_operator && rest.starts_with(it));
        if matches!(first, ')' | ']' | '}') {
            return self.close(draft, first);
        } else if operator.is_none() && self.separator(draft, first)? {
            return Ok(());
        }
        self.begin_token(draft, first, operator.is_none())?;
        match first {
            _ if operator.is_some() => self.copy(draft, operator.map_or(0, str::len)),
            '(' | '[' | '{' => self.open(draft, first)?,
            '"' => self.set_aside(draft, Self::quoted)?,
            '<' if rest.starts_with("<<") => self.set_aside(draft, Self::heredoc)?,
            // Digits after a dot are an index, as in `a.0.1`.
            '.' => self.copy(draft, 1 + length_while(&rest[1..], |c| c.is_ascii_digit())),
            '0'..='9' => self.emit(draft, number_length(rest), '0'),
            _ if starts_name(first) => self.copy(draft, length_while(rest, continues_name)),
            '+' | '-' | '*' | '/' | '%' | '<' | '>' | '!' | '&' | '|' | '?' | ':' | ',' | '=' => {
                self.copy(draft, 1);
            }
            _ => return Err(self.stray(first)),
        }
        Ok(())
    }

    fn stray(&self, found: char) -> Diagnostic {
        let detail = format!("The character {found:?} is not part of the language.");
        let error = self.error(self.at..self.at + found.len_utf8(), detail);
        match found {
            '\'' | '`' | '‘' | '’' | '“' | '”' => {
                error.hint("strings take straight double quotes")
            }
            ';' => error.hint("put each argument on a line of its own"),
            _ if found.is_whitespace() => error.hint("replace it with an ordinary space"),
            _ => error,
        }
    }

    /// Handles what separates an object's keys and values, and says whether `c` was that.
    fn separator(&mut self, draft: &mut Draft, c: char) -> Result<bool, Diagnostic> {
        let Frame::Object { in_value, is_empty, open_conditionals } = draft.frame else {
            return Ok(false);
        };
        match c {
            ',' => self.end_entry(draft)?,
            ':' if open_conditionals > 0 => return Ok(false),
            '=' | ':' if !in_value && !is_empty => draft.frame = OBJECT_VALUE,
            '=' | ':' => {
                let error =
                    self.error(self.at..self.at + 1, format!("Unexpected `{c}` in an object."));
                return Err(error.hint("separate entries with commas or line breaks"));
            }
            _ => return Ok(false),
        }
        self.emit(draft, 1, ',');
        Ok(true)
    }

    fn begin_token(&self, draft: &mut Draft, first: char, alone: bool) -> Result<(), Diagnostic> {
        match &mut draft.frame {
            Frame::Body(statement @ Statement::Start) if starts_name(first) => {
                *statement = Statement::Header;
            }
            Frame::Body(Statement::Start) if first.is_whitespace() => return Err(self.stray(first)),
            Frame::Body(Statement::Start) => {
                let range = self.at..self.at + first.len_utf8();
                return Err(self
                    .error(range, "Expected the name of an argument or a block.")
                    .hint("names are not quoted, and an expression over several lines needs parentheses"));
            }
            Frame::Body(statement) if first == '=' => *statement = Statement::Argument,
            Frame::Object { is_empty, open_conditionals, .. } => {
                *is_empty = false;
                match first {
                    '?' => *open_conditionals += 1,
                    ':' if alone => *open_conditionals -= 1,
                    _ => {}
                }
            }
            Frame::Body(_) | Frame::Group => {}
        }
        Ok(())
    }

    fn open(&mut self, draft: &mut Draft, bracket: char) -> Result<(), Diagnostic> {
        self.descend()?;
        draft.outer.push((draft.frame, self.at));
        if bracket == '{' && draft.frame == Frame::Body(Statement::Header) {
            draft.frame = Frame::Body(Statement::Start);
        } else if bracket == '{' && !starts_with_for(&self.rest()[1..]) {
            draft.frame = OBJECT_KEY;
            self.emit(draft, 1, '[');
            return Ok(());
        } else {
            draft.frame = Frame::Group;
        }
        self.copy(draft, 1);
        Ok(())
    }

    fn close(&mut self, draft: &mut Draft, bracket: char) -> Result<(), Diagnostic> {
        let here = self.at..self.at + 1;
        let Some((outer, opening)) = draft.outer.pop() else {
            return Err(self.error(here, format!("This `{bracket}` closes nothing.")));
        };
        let expected = match self.source.text.as_bytes()[opening] {
            b'(' => ')',
            b'[' => ']',
            _ => '}',
        };
        if bracket != expected {
            let error = self.error(here, format!("Expected `{expected}`, found `{bracket}`."));
            return Err(error.related(self.source.span(opening..opening + 1), "opened here"));
        }
        if matches!(draft.frame, Frame::Object { .. }) {
            if draft.frame != OBJECT_KEY {
                self.end_entry(draft)?;
            }
            self.emit(draft, 1, ']');
        } else {
            self.copy(draft, 1);
        }
        draft.frame = outer;
        self.depth -= 1;
        Ok(())
    }

    /// Scans a template with `scan`, and leaves a blank string in its place.
    fn set_aside(
        &mut self,
        draft: &mut Draft,
        scan: fn(&mut Self) -> Result<RawTemplate, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let start = self.at;
        draft.code.templates.push(scan(self)?);
        let blanks = std::iter::repeat_n(' ', self.at - start - 2);
        draft.code.prepared.extend(['"'].into_iter().chain(blanks).chain(['"']));
        Ok(())
    }
}

/// `None` for a comment that is never closed.
fn trivia(text: &str) -> Option<usize> {
    match text.as_bytes() {
        [b'#', ..] | [b'/', b'/', ..] => Some(text.find('\n').unwrap_or(text.len())),
        [b'/', b'*', ..] => Some(text[2..].find("*/")? + 4),
        bytes => Some(bytes.iter().take_while(|it| matches!(it, b' ' | b'\t' | b'\r')).count()),
    }
}

fn starts_with_for(mut text: &str) -> bool {
    loop {
        text = text.trim_start();
        match trivia(text) {
            Some(length @ 1..) => text = &text[length..],
            _ => return &text[..length_while(text, continues_name)] == "for",
        }
    }
}

fn starts_name(c: char) -> bool {
    c.is_ascii_alphabetic() || hullform_model::address::is_identifier(c.encode_utf8(&mut [0; 4]))
}

pub(super) use hullform_model::address::continues_identifier as continues_name;

pub(super) fn length_while(text: &str, keep: impl Fn(char) -> bool) -> usize {
    text.find(|c| !keep(c)).unwrap_or(text.len())
}

fn number_length(text: &str) -> usize {
    let digits_from = |from: usize| from + length_while(&text[from..], |c| c.is_ascii_digit());
    let whole = digits_from(0);
    let fraction = if text[whole..].starts_with('.') { digits_from(whole + 1) } else { whole };
    if let Some(exponent) = text[fraction..].strip_prefix(['e', 'E']) {
        let first_digit = fraction + 1 + usize::from(exponent.starts_with(['+', '-']));
        if digits_from(first_digit) > first_digit {
            return digits_from(first_digit);
        }
    }
    if fraction > whole + 1 { fraction } else { whole }
}
