//! What is inside a value, worked out once when it is made.
//!
//! Values share their parts, so a few lines can describe one that is too large ever to walk.
//! Knowing that must not take a walk.

use super::{Data, Value};

/// A string counts as one more value for each this many bytes.
const BYTES_PER_VALUE: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Extent {
    size: u32,
    depth: u16,
    pub(super) holds_unknown: bool,
    pub(super) holds_marks: bool,
}

impl Extent {
    pub(super) const LEAF: Self =
        Self { size: 1, depth: 0, holds_unknown: false, holds_marks: false };

    pub(super) fn of(value: &Value) -> Self {
        let bytes = match &value.data {
            Data::String(text) => text.len(),
            Data::Map(_, entries) | Data::Object(entries) => entries.keys().map(String::len).sum(),
            _ => 0,
        };
        let own = Self {
            size: u32::try_from(1 + bytes / BYTES_PER_VALUE).unwrap_or(u32::MAX),
            ..Self::LEAF
        };
        value.children().fold(own, |whole, child| Self {
            size: whole.size.saturating_add(child.extent.size),
            depth: whole.depth.max(child.extent.depth.saturating_add(1)),
            holds_unknown: whole.holds_unknown || !child.is_wholly_known(),
            holds_marks: whole.holds_marks || child.extent.holds_marks || !child.marks.is_empty(),
        })
    }
}

impl Value {
    /// How many values this one amounts to, were nothing in it shared.
    pub fn size(&self) -> usize {
        self.extent.size as usize
    }

    /// How many collections lie one inside the other.
    pub fn depth(&self) -> usize {
        self.extent.depth.into()
    }
}
