//! Replacing the spellings of Terraform 0.11: bare labels, quoted types, and `"${alone}"`.

use super::tokens::{Kind, Token};

const QUOTE_START: Token = Token::new(Kind::TemplateStart, "\"");
const QUOTE_END: Token = Token::new(Kind::TemplateEnd, "\"");
const OPEN: Token = Token::new(Kind::Symbol, "(");
const CLOSE: Token = Token::new(Kind::Symbol, ")");

/// Rewrites the tokens of a valid file.
pub(super) fn body<'a>(mut rest: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut out = Vec::with_capacity(rest.len());
    let mut blocks = Vec::new();
    // The name that began the attribute or the block header that is being read.
    let mut item = None;
    while let Some(&token) = rest.split_off_first() {
        match (token.kind, item) {
            (Kind::Name, Some(_)) => {
                out.extend([QUOTE_START, Token::new(Kind::Literal, token.text), QUOTE_END]);
                continue;
            }
            (Kind::Name, None) => item = Some(token.text),
            _ if token.is("{") => blocks.extend(item.take()),
            _ if token.is("}") => drop(blocks.pop()),
            _ => {}
        }
        out.push(token);
        if token.is("=") {
            let (comments, expression);
            (comments, rest) = rest.split_at(leading(rest, |it| it.kind == Kind::Comment));
            (expression, rest) = rest.split_at(expression_length(rest));
            let is_type = item.take() == Some("type") && blocks == ["variable"];
            let rewritten = if is_type { type_of(expression) } else { unwrapped(expression) };
            out.extend(comments.iter().chain(rewritten.as_deref().unwrap_or(expression)));
        }
    }
    out
}

fn leading(tokens: &[Token<'_>], belongs: impl Fn(&Token<'_>) -> bool) -> usize {
    tokens.iter().take_while(|token| belongs(token)).count()
}

/// Each token, with the number of brackets that are open after it.
fn with_depths<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = (Token<'a>, isize)> {
    tokens.iter().scan(0, |depth, &token| {
        *depth += token.nesting();
        Some((token, *depth))
    })
}

/// It ends with its line, or with its one-line block. Comments after it are not part of it.
fn expression_length(tokens: &[Token<'_>]) -> usize {
    let inside = |&(token, depth): &(Token, isize)| depth > 0 || depth == 0 && !token.ends_line();
    let length = with_depths(tokens).take_while(inside).count();
    tokens[..length].iter().rposition(|token| token.kind != Kind::Comment).map_or(0, |at| at + 1)
}

/// Whether the last token closes the bracket that the first one opens.
fn is_one_bracket(tokens: &[Token<'_>]) -> bool {
    with_depths(tokens).take_while(|(_, depth)| *depth > 0).count() + 1 == tokens.len()
}

fn type_of<'a>(expression: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let name = |text| Token::new(Kind::Name, text);
    match *expression {
        [Token { kind: Kind::Name, text: kind @ ("list" | "map" | "set") }] => {
            Some(vec![name(kind), OPEN, name("any"), CLOSE])
        }
        [QUOTE_START, Token { text: "string", .. }, QUOTE_END] => Some(vec![name("string")]),
        [QUOTE_START, Token { text: kind @ ("list" | "map"), .. }, QUOTE_END] => {
            Some(vec![name(kind), OPEN, name("string"), CLOSE])
        }
        _ => None,
    }
}

/// What is inside a string that has one interpolation and nothing else.
fn unwrapped<'a>(expression: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
    let [QUOTE_START, hole @ .., QUOTE_END] = expression else { return None };
    let [start, inside @ .., _] = hole else { return None };
    if start.kind != Kind::HoleStart || !start.text.starts_with('$') || !is_one_bracket(hole) {
        return None;
    }
    let is_code = |token: &Token<'_>| token.kind != Kind::LineBreak;
    let code = &inside[inside.iter().position(is_code)?..=inside.iter().rposition(is_code)?];
    let needs_parentheses = with_depths(code)
        .any(|(token, depth)| token.kind == Kind::LineBreak || depth == 0 && token.ends_line());
    // The marker that ends a heredoc must have its line to itself.
    let ends_with_heredoc =
        code.last().is_some_and(|last| last.kind == Kind::TemplateEnd && *last != QUOTE_END);
    match needs_parentheses && !(code[0] == OPEN && is_one_bracket(code)) {
        _ if ends_with_heredoc => None,
        true => Some([&[OPEN], code, &[CLOSE]].concat()),
        false => Some(code.to_vec()),
    }
}
