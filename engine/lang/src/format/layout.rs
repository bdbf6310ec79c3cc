//! Indenting lines, and aligning the `=` and the comments of neighbouring ones.

use unicode_segmentation::UnicodeSegmentation;

use super::spacing::join;
use super::tokens::{Kind, Token};

const INDENT: &str = "  ";

pub(super) fn render(tokens: &[Token<'_>]) -> String {
    let mut indents = Indents::default();
    let lines = tokens.split_inclusive(|token| token.ends_line());
    let mut lines: Vec<_> = lines.map(|tokens| Line::new(tokens, &mut indents)).collect();
    align(&mut lines, |line| line.value);
    align(&mut lines, |line| line.comment);
    lines.into_iter().map(|line| line.text).collect()
}

/// The text so far, and the columns that have yet to be added to it.
struct Line<'a> {
    text: String,
    /// From `=` on, if the value ends on this line.
    value: &'a [Token<'a>],
    comment: &'a [Token<'a>],
}

impl<'a> Line<'a> {
    fn new(tokens: &'a [Token<'a>], indents: &mut Indents) -> Self {
        let (code, comment) = match tokens {
            [_, .., last] if last.kind == Kind::Comment => tokens.split_at(tokens.len() - 1),
            _ => (tokens, &[][..]),
        };
        let equals = code.iter().skip(1).position(|token| token.is("=")).map(|at| at + 1);
        let equals = equals.filter(|at| nesting(&code[*at..]) == 0);
        let (start, value) = code.split_at(equals.unwrap_or(code.len()));
        let is_heredoc = |it: &Token<'_>| it.kind == Kind::TemplateStart && it.text != "\"";
        let depth = match start {
            [Token { kind: Kind::LineBreak, .. }] => 0,
            _ => indents.of_line(nesting(start.split(is_heredoc).next().unwrap_or_default())),
        };
        Self { text: INDENT.repeat(depth) + &join(start), value, comment }
    }
}

fn nesting(tokens: &[Token<'_>]) -> isize {
    tokens.iter().map(|token| token.nesting()).sum()
}

/// Adds a column, at one position in each run of lines that have it.
fn align<'a>(lines: &mut [Line<'a>], column: impl Fn(&Line<'a>) -> &'a [Token<'a>]) {
    let has_it = |line: &Line<'a>| !column(line).is_empty();
    let width = |line: &Line<'a>| line.text.graphemes(true).count();
    for run in lines.split_mut(|line| !has_it(line)) {
        let widest = run.iter().map(width).max().unwrap_or_default();
        for line in run {
            let addition = " ".repeat(widest - width(line) + 1) + &join(column(line));
            line.text += &addition;
        }
    }
}

/// For each level of indentation, the brackets that are still open of the line that began it.
#[derive(Default)]
struct Indents(Vec<usize>);

impl Indents {
    /// The level of a line that opens so many more brackets than it closes.
    fn of_line(&mut self, nesting: isize) -> usize {
        let mut brackets = nesting.unsigned_abs();
        if nesting > 0 {
            self.0.push(brackets);
            return self.0.len() - 1;
        }
        while let Some(open) = self.0.pop_if(|open| *open <= brackets) {
            brackets -= open;
        }
        if let Some(open) = self.0.last_mut() {
            *open -= brackets;
        }
        self.0.len()
    }
}
