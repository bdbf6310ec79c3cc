//! From text to our own syntax tree.
//!
//! hcl-rs parses the grammar. It mishandles templates, long numbers, repeated keys and some line
//! breaks, so [`scan`] first takes those out of its way without moving a byte, and [`lower`] puts
//! them back into the tree.

mod ast;
mod json;
mod lower;
mod parse;
mod scan;
mod template;

pub use ast::Expr;
pub(crate) use ast::{
    Attribute, BinaryOp, Block, Body, ExprKind, For, ForHead, Name, Step, Syntax, TemplatePart,
    UnaryOp,
};
use hullform_model::{Diagnostic, Diagnostics, Span};
pub(crate) use json::{blocks_in_json, map_json_strings};

/// Text, and where in which file it starts.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    pub(crate) text: &'a str,
    pub(crate) file: u32,
    pub(crate) offset: u32,
}

impl<'a> Text<'a> {
    pub(crate) fn whole_file(file: u32, text: &'a str) -> Self {
        Self { text, file, offset: 0 }
    }

    fn span(&self, range: std::ops::Range<usize>) -> Span {
        let at = |position: usize| self.offset + position as u32;
        Span { file: self.file, start: at(range.start), end: at(range.end) }
    }
}

/// Parses a file in the syntax that its name calls for. The body holds what could be read.
pub(crate) fn parse_file(name: &str, text: Text<'_>) -> (Body, Diagnostics) {
    let mut problems = Diagnostics::new();
    let body = if name.ends_with(".json") {
        problems.keep(json::parse(text))
    } else {
        let code = problems.keep(scan::body(text));
        code.map(|code| parse::body(text, &code, &mut problems))
    };
    (body.unwrap_or_default(), problems)
}

pub(crate) fn parse_expression(text: Text<'_>) -> Result<Expr, Diagnostic> {
    parse::expression(text, &scan::expression(text)?)
}

/// Parses text that is a template from its first byte, as a template file is.
pub(crate) fn parse_template(text: Text<'_>) -> Result<Expr, Diagnostic> {
    template::build(text, &scan::template(text)?)
}

fn syntax_error(detail: impl Into<String>, span: Span) -> Diagnostic {
    Diagnostic::error("invalid syntax").detail(detail).at(span)
}
