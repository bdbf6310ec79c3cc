//! Splits strings, heredocs and template files into text and `${…}` or `%{…}` sequences.

use std::ops::Range;

use hullform_model::Diagnostic;

use super::{Code, Frame, Scanner, continues_name, length_while};

#[derive(Debug)]
pub(in crate::syntax) struct RawTemplate {
    pub(in crate::syntax) range: Range<usize>,
    /// A `<<-` heredoc.
    pub(in crate::syntax) flush: bool,
    pub(in crate::syntax) tokens: Vec<Token>,
}

#[derive(Debug)]
pub(in crate::syntax) enum Token {
    /// With escapes decoded. It ends at a line break in the source, and so does the reach of a `~`.
    Text(String),
    Sequence(Box<Sequence>),
}

#[derive(Debug)]
pub(in crate::syntax) struct Sequence {
    pub(in crate::syntax) range: Range<usize>,
    pub(in crate::syntax) is_directive: bool,
    pub(in crate::syntax) strip_before: bool,
    pub(in crate::syntax) strip_after: bool,
    pub(in crate::syntax) code: Code,
}

impl Scanner<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        let found = self.rest().starts_with(prefix);
        self.at += if found { prefix.len() } else { 0 };
        found
    }

    pub(super) fn quoted(&mut self) -> Result<RawTemplate, Diagnostic> {
        let start = self.at;
        self.at += 1;
        let (mut tokens, mut text) = (Vec::new(), String::new());
        while !self.eat("\"") {
            if self.rest().is_empty() || self.rest().starts_with(['\n', '\r']) {
                return Err(self
                    .error(start..self.at, "This string is not closed on its line.")
                    .hint("add the closing quote; for several lines, use \\n or a heredoc"));
            } else if self.rest().starts_with('\\') {
                text.push(self.escape()?);
            } else {
                self.template_piece(&mut tokens, &mut text)?;
            }
        }
        end_text(&mut tokens, &mut text);
        Ok(RawTemplate { range: start..self.at, flush: false, tokens })
    }

    pub(super) fn heredoc(&mut self) -> Result<RawTemplate, Diagnostic> {
        let start = self.at;
        self.at += 2;
        let flush = self.eat("-");
        let marker = &self.rest()[..length_while(self.rest(), continues_name)];
        self.at += marker.len();
        let opening = start..self.at;
        if marker.is_empty() || !(self.eat("\n") || self.eat("\r\n")) {
            return Err(
                self.error(opening, "A heredoc begins with `<<NAME` and then a line break.")
            );
        }
        let mut tokens = Vec::new();
        loop {
            let line = &self.rest()[..length_while(self.rest(), |c| c != '\n')];
            if line.trim() == marker {
                self.at += line.trim_end().len();
                return Ok(RawTemplate { range: start..self.at, flush, tokens });
            } else if self.rest().is_empty() {
                let error = self.error(opening, "This heredoc is never closed.");
                return Err(error.hint("end it with the word after `<<` on a line of its own"));
            }
            self.line(&mut tokens)?;
        }
    }

    pub(super) fn template_file(&mut self) -> Result<RawTemplate, Diagnostic> {
        let mut tokens = Vec::new();
        self.eat("\u{feff}");
        while !self.rest().is_empty() {
            self.line(&mut tokens)?;
        }
        Ok(RawTemplate { range: 0..self.at, flush: false, tokens })
    }

    fn line(&mut self, tokens: &mut Vec<Token>) -> Result<(), Diagnostic> {
        let mut text = String::new();
        while !self.rest().is_empty() && !text.ends_with('\n') {
            self.template_piece(tokens, &mut text)?;
        }
        end_text(tokens, &mut text);
        Ok(())
    }

    /// Consumes a run of plain text, or one whole sequence.
    fn template_piece(
        &mut self,
        tokens: &mut Vec<Token>,
        text: &mut String,
    ) -> Result<(), Diagnostic> {
        let start = self.at;
        if self.eat("$${") || self.eat("%%{") {
            text.push_str(&self.source.text[start + 1..self.at]);
        } else if self.eat("${") || self.eat("%{") {
            end_text(tokens, text);
            self.descend()?;
            let strip_before = self.eat("~");
            let code = self.code(Frame::Group, Some(start + 1))?;
            let strip_after = self.eat("~");
            self.eat("}");
            self.depth -= 1;
            let is_directive = self.source.text[start..].starts_with('%');
            let range = start..self.at;
            let sequence = Sequence { range, is_directive, strip_before, strip_after, code };
            tokens.push(Token::Sequence(Box::new(sequence)));
        } else if let Some(c) = self.rest().chars().next() {
            self.at += c.len_utf8();
            if c != '\n' {
                self.at += length_while(self.rest(), |c| {
                    !matches!(c, '$' | '%' | '"' | '\\' | '\r' | '\n')
                });
            }
            text.push_str(&self.source.text[start..self.at]);
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<char, Diagnostic> {
        let code_point = |digits: usize| {
            let hex = self.rest().get(2..2 + digits)?;
            let number = u32::from_str_radix(hex, 16).ok().filter(|_| !hex.starts_with('+'))?;
            Some((char::from_u32(number)?, 2 + digits))
        };
        let decoded = match self.rest().chars().nth(1) {
            Some('n') => Some(('\n', 2)),
            Some('r') => Some(('\r', 2)),
            Some('t') => Some(('\t', 2)),
            Some(c @ ('"' | '\\')) => Some((c, 2)),
            Some('u') => code_point(4),
            Some('U') => code_point(8),
            _ => None,
        };
        let (c, length) = decoded.ok_or_else(|| {
            self.error(self.at..self.at + 2, "This is not an escape sequence.")
                .hint(r#"use \n, \r, \t, \", \uNNNN or \UNNNNNNNN, and \\ for a backslash"#)
        })?;
        self.at += length;
        Ok(c)
    }
}

fn end_text(tokens: &mut Vec<Token>, text: &mut String) {
    if !text.is_empty() {
        tokens.push(Token::Text(std::mem::take(text)));
    }
}
