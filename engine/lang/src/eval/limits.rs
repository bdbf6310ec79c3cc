//! Bounds that keep a few lines from costing all the memory or the whole day.

use hullform_model::{Diagnostic, Value};

use super::Evaluated;

const MAX_SIZE: usize = 5_000_000;
const MAX_DEPTH: usize = 300;
const MAX_ITERATIONS: usize = 500_000_000;

pub(super) fn within_bounds(value: Value) -> Evaluated {
    Tally::default().count(value)
}

/// The size of a collection so far, so that it is refused before all of it is built.
#[derive(Default)]
pub(super) struct Tally(usize);

impl Tally {
    pub(super) fn count(&mut self, part: Value) -> Evaluated {
        self.0 += part.size();
        if self.0 <= MAX_SIZE && part.depth() <= MAX_DEPTH {
            return Ok(part);
        }
        let detail =
            format!("A value may have {MAX_SIZE} parts, and nest {MAX_DEPTH} levels deep.");
        Err(Diagnostic::error("value too large").detail(detail))
    }
}

/// How often the body of a loop over `length` elements runs, inside loops that run `outer` times.
pub(super) fn iterations(outer: usize, length: usize) -> Evaluated<usize> {
    outer.checked_mul(length).filter(|total| *total <= MAX_ITERATIONS).ok_or_else(|| {
        let detail = format!("The lengths of nested `for` loops may multiply to {MAX_ITERATIONS}.");
        Diagnostic::error("too many iterations").detail(detail)
    })
}
