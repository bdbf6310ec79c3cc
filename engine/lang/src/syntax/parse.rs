//! Running hcl-rs over the prepared text: item by item, and for a large file on several threads.

use std::ops::Range;
use std::thread;

use hcl::edit::parser;
use hullform_model::{Diagnostic, Diagnostics};

use super::lower::Lowering;
use super::scan::Code;
use super::{Body, Expr, Text, syntax_error};

/// The least text that is worth a thread of its own.
const BYTES_PER_THREAD: usize = 32 << 10;
/// What hcl-rs needs, unoptimised, for the deepest nesting that the scan lets through.
const STACK_BYTES: usize = 64 << 20;

pub(super) fn body(source: Text<'_>, code: &Code, problems: &mut Diagnostics) -> Body {
    let bounds: Vec<_> = [&[0], code.item_ends.as_slice(), &[code.prepared.len()]].concat();
    let items: Vec<_> = bounds.windows(2).map(|pair| pair[0]..pair[1]).collect();
    let threads = match code.prepared.len() / BYTES_PER_THREAD {
        0 | 1 => 1,
        most => most.min(thread::available_parallelism().map_or(1, usize::from)),
    };
    let mut shares = items.chunks(items.len().div_ceil(threads));
    let lower = |share| top_level(source, code, share);
    thread::scope(|scope| {
        let own = shares.next().unwrap_or_default();
        let builder = || thread::Builder::new().stack_size(STACK_BYTES);
        let others: Vec<_> = shares
            .map(|share| (share, builder().spawn_scoped(scope, move || lower(share))))
            .collect();
        let others = others.into_iter().map(|(share, thread)| {
            thread.ok().and_then(|thread| thread.join().ok()).unwrap_or_else(|| lower(share))
        });
        let mut whole = Body::default();
        for (mut part, found) in [lower(own)].into_iter().chain(others) {
            whole.attributes.append(&mut part.attributes);
            whole.blocks.append(&mut part.blocks);
            problems.extend(found);
        }
        whole
    })
}

fn top_level(source: Text<'_>, code: &Code, items: &[Range<usize>]) -> (Body, Diagnostics) {
    let (mut body, mut problems) = (Body::default(), Diagnostics::new());
    for item in items.iter().filter(|item| !code.prepared[item.start..item.end].trim().is_empty()) {
        let lowering = Lowering { source, code, base: item.start };
        match parser::parse_body(&code.prepared[item.clone()]) {
            Ok(parsed) => lowering.extend(&mut body, &parsed, &mut problems),
            Err(error) => problems.push(refusal(source, item.start, &error)),
        }
    }
    (body, problems)
}

pub(super) fn expression(source: Text<'_>, code: &Code) -> Result<Expr, Diagnostic> {
    expression_in(source, code, &code.prepared)
}

/// Parses `tail`, which is the end of the prepared text of `code`.
pub(super) fn expression_in(source: Text<'_>, code: &Code, tail: &str) -> Result<Expr, Diagnostic> {
    let tail = tail.trim_start();
    let base = code.start + code.prepared.len() - tail.len();
    let parsed =
        parser::parse_expr(tail.trim_end()).map_err(|error| refusal(source, base, &error))?;
    Lowering { source, code, base }.expr(&parsed)
}

/// hcl-rs lists the characters that it would accept, but in the prepared text, which misleads.
fn refusal(source: Text<'_>, base: usize, error: &parser::Error) -> Diagnostic {
    let at = base + error.location().offset();
    let expected = error.message().split_once("expected").unwrap_or_default().1;
    let (detail, hint) = if expected.contains("letter or digit") {
        (
            "Expected an expression.".to_owned(),
            "an expression ends with its line, unless it is in brackets",
        )
    } else if expected.contains("`]`") {
        (
            "Expected a comma or a closing bracket.".to_owned(),
            "separate the items of a list with commas",
        )
    } else {
        let mut detail = error.message().replace('\n', "; ") + ".";
        detail.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        (
            detail,
            "an argument is `name = value` on a line of its own, and a block is `kind \"label\" { … }`",
        )
    };
    let is_line_end = source.text.as_bytes().get(at).is_none_or(u8::is_ascii_whitespace);
    syntax_error(detail, source.span(at..at + usize::from(!is_line_end))).hint(hint)
}
