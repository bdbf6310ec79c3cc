//! Bounds, far above real use, that keep a short expression from exhausting memory or the stack.

use crate::call::{Fault, Outcome};

/// Bytes in a string that a function returns.
pub(crate) const TEXT: usize = 64 << 20;
/// Values in what one call builds.
pub(crate) const ELEMENTS: usize = 1_000_000;
/// Levels of decoded JSON or YAML.
pub(crate) const DEPTH: usize = 256;

pub(crate) fn check_text(bytes: usize) -> Outcome<()> {
    if bytes > TEXT {
        return Err(Fault::new(format!("the result would exceed the limit of {} MiB", TEXT >> 20)));
    }
    Ok(())
}

pub(crate) fn check_elements(count: usize) -> Outcome<()> {
    if count > ELEMENTS {
        return Err(Fault::new(format!("the result would exceed the limit of {ELEMENTS} values")));
    }
    Ok(())
}

pub(crate) fn check_depth(levels: usize) -> Outcome<()> {
    if levels > DEPTH {
        return Err(Fault::new(format!("the nesting exceeds the limit of {DEPTH} levels")));
    }
    Ok(())
}
