//! From a template's tokens to its tree: `~`, the indentation of `<<-`, and directives.

use hullform_model::address::is_identifier;
use hullform_model::{Diagnostic, Span};

use super::scan::{RawTemplate, Sequence, Token, continues_name, length_while};
use super::{Expr, ExprKind, ForHead, TemplatePart, Text, parse, syntax_error};

const MAX_DIRECTIVE_DEPTH: usize = 64;

enum Piece<'a> {
    Text(&'a str),
    Sequence(&'a Sequence),
}

pub(super) fn build(source: Text<'_>, raw: &RawTemplate) -> Result<Expr, Diagnostic> {
    let span = source.span(raw.range.clone());
    // "${x}" is x itself, whatever its type.
    if let [Token::Sequence(only)] = raw.tokens.as_slice()
        && !only.is_directive
    {
        return parse::expression(source, &only.code);
    }
    if let ([Token::Text(text)], false) = (raw.tokens.as_slice(), raw.flush) {
        return Ok(Expr::literal(text.as_str(), span));
    }
    let mut pieces = stripped(&raw.tokens);
    if raw.flush {
        dedent(&mut pieces);
    }
    let mut builder = Builder { source, span, pieces: pieces.into_iter().peekable() };
    let (parts, closer) = builder.parts(0)?;
    if let Some((keyword, span)) = closer {
        return Err(syntax_error(format!("This `{keyword}` belongs to no directive."), span));
    }
    Ok(match parts.as_slice() {
        [] => Expr::literal("", span),
        [TemplatePart::Text(text)] if text.as_literal().is_some_and(|v| v.as_str().is_some()) => {
            Expr { span, ..text.clone() }
        }
        _ => Expr { kind: ExprKind::Template(parts), span },
    })
}

fn stripped(tokens: &[Token]) -> Vec<Piece<'_>> {
    let sequence = |at: Option<usize>| match tokens.get(at?)? {
        Token::Sequence(sequence) => Some(sequence),
        Token::Text(_) => None,
    };
    let pieces = tokens.iter().enumerate().map(|(at, token)| match token {
        Token::Sequence(sequence) => Piece::Sequence(sequence),
        Token::Text(text) => {
            let mut text = text.as_str();
            if sequence(at.checked_sub(1)).is_some_and(|before| before.strip_after) {
                text = text.trim_start();
            }
            if sequence(Some(at + 1)).is_some_and(|after| after.strip_before) {
                text = text.trim_end();
            }
            Piece::Text(text)
        }
    });
    pieces.collect()
}

/// Removes the indentation that all lines share. Blank lines neither count nor change.
fn dedent(pieces: &mut [Piece<'_>]) {
    let mut shared = usize::MAX;
    let mut indented = Vec::new();
    let mut starts_line = true;
    for piece in pieces {
        let started_line = starts_line;
        starts_line = matches!(piece, Piece::Text(text) if text.ends_with('\n'));
        match piece {
            _ if !started_line => {}
            Piece::Sequence(_) => shared = 0,
            Piece::Text(text) if starts_line && text.trim().is_empty() => {}
            Piece::Text(text) => {
                shared = shared.min(text.chars().take_while(|c| c.is_whitespace()).count());
                indented.push(text);
            }
        }
    }
    for text in indented {
        *text = &text[text.chars().take(shared).map(char::len_utf8).sum::<usize>()..];
    }
}

struct Builder<'a> {
    source: Text<'a>,
    span: Span,
    pieces: std::iter::Peekable<std::vec::IntoIter<Piece<'a>>>,
}

/// An `else`, `endif` or `endfor`.
type Closer<'a> = Option<(&'a str, Span)>;

impl<'a> Builder<'a> {
    fn parts(&mut self, depth: usize) -> Result<(Vec<TemplatePart>, Closer<'a>), Diagnostic> {
        if depth > MAX_DIRECTIVE_DEPTH {
            let detail = format!("Directives may nest {MAX_DIRECTIVE_DEPTH} levels deep.");
            return Err(syntax_error(detail, self.span));
        }
        let mut parts = Vec::new();
        while let Some(piece) = self.pieces.next() {
            let sequence = match piece {
                Piece::Sequence(sequence) => sequence,
                Piece::Text(text) => {
                    parts.push(self.text_from(text));
                    continue;
                }
            };
            let span = self.source.span(sequence.range.clone());
            let (keyword, rest) = word(&sequence.code.prepared);
            parts.push(match keyword {
                _ if !sequence.is_directive => {
                    TemplatePart::Text(parse::expression(self.source, &sequence.code)?)
                }
                "if" => {
                    let condition = parse::expression_in(self.source, &sequence.code, rest)?;
                    let (then, mut closer) = self.parts(depth + 1)?;
                    let mut otherwise = Vec::new();
                    if let Some(("else", _)) = closer {
                        (otherwise, closer) = self.parts(depth + 1)?;
                    }
                    expect_closer(closer, "endif", span)?;
                    TemplatePart::If { condition, then, otherwise }
                }
                "for" => {
                    let head = self.for_head(sequence, rest, span)?;
                    let (body, closer) = self.parts(depth + 1)?;
                    expect_closer(closer, "endfor", span)?;
                    TemplatePart::For(head, body)
                }
                "else" | "endif" | "endfor" if rest.trim().is_empty() => {
                    return Ok((parts, Some((keyword, span))));
                }
                _ => {
                    let detail = "A directive is `if`, `else`, `endif`, `for` or `endfor`.";
                    return Err(syntax_error(detail, span).hint("write %%{ for a literal %{"));
                }
            });
        }
        Ok((parts, None))
    }

    /// `first` and the text that directly follows it.
    fn text_from(&mut self, first: &str) -> TemplatePart {
        let mut text = first.to_owned();
        while let Some(Piece::Text(more)) = self.pieces.next_if(|p| matches!(p, Piece::Text(_))) {
            text.push_str(more);
        }
        TemplatePart::Text(Expr::literal(text, self.span))
    }

    fn for_head(&self, sequence: &Sequence, text: &str, span: Span) -> Result<ForHead, Diagnostic> {
        let (first, rest) = word(text);
        let (key, (value, rest)) = match rest.trim_start().strip_prefix(',') {
            Some(rest) => (Some(first), word(rest)),
            None => (None, (first, rest)),
        };
        let (keyword, rest) = word(rest);
        if keyword != "in" || !key.into_iter().chain([value]).all(is_identifier) {
            return Err(syntax_error("Expected `for NAME in …` or `for KEY, NAME in …`.", span));
        }
        let collection = parse::expression_in(self.source, &sequence.code, rest)?;
        Ok(ForHead { key: key.map(Into::into), value: value.into(), collection })
    }
}

fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(length_while(text, continues_name))
}

fn expect_closer(closer: Closer<'_>, expected: &str, opening: Span) -> Result<(), Diagnostic> {
    match closer {
        Some((keyword, _)) if keyword == expected => Ok(()),
        Some((keyword, span)) => {
            let error = syntax_error(format!("Expected `{expected}`, found `{keyword}`."), span);
            Err(error.related(opening, "opened here"))
        }
        None => Err(syntax_error(format!("This directive has no `{expected}`."), opening)),
    }
}
