//! Which neighbours on a line have a space between them.

use super::tokens::{Kind, Token};

/// The tokens, with a space wherever one belongs.
pub(super) fn join(tokens: &[Token<'_>]) -> String {
    let mut text = String::new();
    for (at, &token) in tokens.iter().enumerate() {
        if let [earlier @ .., left] = &tokens[..at]
            && are_apart(earlier.last().copied(), *left, token)
        {
            text.push(' ');
        }
        text.push_str(token.text);
    }
    text
}

/// The first rule that fits decides. `earlier` is the token before `left`.
fn are_apart(earlier: Option<Token<'_>>, left: Token<'_>, right: Token<'_>) -> bool {
    use Kind::*;

    match ((left.kind, left.text), (right.kind, right.text)) {
        ((TemplateStart | Literal, _), _) | (_, (Literal | TemplateEnd | LineBreak, _)) => false,
        ((HoleEnd, _), (HoleStart, _)) => false,
        ((Name, _), (Symbol, "(" | "::")) | ((Symbol, "::"), (Name, _)) => false,
        ((Symbol, "." | "!"), _) | (_, (Symbol, "." | "," | "...")) => false,
        ((Symbol, ","), _) => true,
        // What follows `for x in` is no index.
        ((Name, "in"), _) if earlier.is_some_and(|token| token.kind == Name) => true,
        ((Name | Number, _) | (Symbol, ")" | "]" | "}"), (Symbol, "[")) => false,
        ((Symbol, "-"), _) => earlier.is_some_and(|token| !expects_operand(token)),
        ((Symbol, "{"), (Symbol, "}")) => false,
        ((Symbol, "{"), _) | (_, (Symbol, "}")) => true,
        ((HoleStart, _), (Symbol, "{")) | ((Symbol, "}"), (HoleEnd, _)) => true,
        _ => left.nesting() <= 0 && right.nesting() >= 0,
    }
}

/// Whether a minus after it is a sign. Terraform overlooks `=>` and `${`, so they are left out.
fn expects_operand(token: Token<'_>) -> bool {
    token.kind == Kind::Symbol && !matches!(token.text, ")" | "]" | "}" | "." | "..." | "=>")
}
