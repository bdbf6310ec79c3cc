//! The canonical layout of a file, which is Terraform's.
//!
//! The parser only says whether the text is valid. The rest works on [`tokens`], which lose
//! nothing but the spaces between them: [`modernize`] replaces a few old spellings, and [`layout`]
//! chooses the spaces anew. No line is joined, split or moved.

mod layout;
mod modernize;
mod spacing;
#[cfg(test)]
mod tests;
mod tokens;

use hullform_model::{Diagnostic, Diagnostics};

use crate::Sources;
use crate::backend::may_hold_secret;
use crate::syntax::{self, Text};

/// Formats text that is in no file. The spans of its problems point into it as file 0.
pub fn text(text: &str) -> Result<String, Diagnostics> {
    format(Text::whole_file(0, text))
}

/// Formats a file, and adds it to `sources` for its problems to point into.
pub fn file(sources: &mut Sources, name: &str, bytes: &[u8]) -> Result<String, Diagnostics> {
    let confidential = name.ends_with(".tfvars") || may_hold_secret(bytes);
    let (file, text) = sources.add(name, bytes, confidential)?;
    format(Text::whole_file(file, &text)).map_err(|problems| {
        problems.map(|problem| if problem.span.is_some() { problem } else { problem.about(name) })
    })
}

fn format(source: Text<'_>) -> Result<String, Diagnostics> {
    syntax::parse_file("native.tf", source).1.into_result(())?;
    let (written, trailing_blanks) = tokens::split(source.text);
    let tokens = modernize::body(&written);
    let formatted = layout::render(&tokens) + &" ".repeat(trailing_blanks);
    if tokens::split(&formatted).0 != tokens {
        let error = Diagnostic::error("formatting would change the meaning")
            .detail("Without the spaces between them two tokens would become one, as in `a.0 .1`.")
            .hint("write an index in brackets: `a[0][1]`");
        return Err(error.into());
    }
    Ok(formatted)
}
