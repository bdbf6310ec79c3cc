//! Marks: facts about a value that spread to whatever is computed from it.

use std::sync::Arc;

use super::{Data, Piece, Value};
use crate::{Path, PathStep};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// Never printed.
    pub sensitive: bool,
    /// Never stored, and fetched again on use. Holds the remote identity of the object that it
    /// was fetched from, so that a copied credential still names its cluster.
    pub transient: Option<Arc<String>>,
    /// Given afresh to each run, so it may not reach anything that a plan or the state keeps.
    pub ephemeral: bool,
}

impl Marks {
    pub const NONE: Self = Self { sensitive: false, transient: None, ephemeral: false };
    pub const SENSITIVE: Self = Self { sensitive: true, transient: None, ephemeral: false };
    pub const EPHEMERAL: Self = Self { sensitive: true, transient: None, ephemeral: true };

    pub fn is_empty(&self) -> bool {
        *self == Self::NONE
    }

    pub fn add(&mut self, other: &Self) {
        self.sensitive |= other.sensitive;
        self.ephemeral |= other.ephemeral;
        if self.transient.is_none() {
            self.transient.clone_from(&other.transient);
        }
    }
}

impl Value {
    /// The marks on this very value.
    pub fn marks(&self) -> &Marks {
        &self.marks
    }

    /// The marks on this value and on everything inside it.
    pub fn deep_marks(&self) -> Marks {
        self.marked_children().fold(self.marks.clone(), |mut marks, child| {
            marks.add(&child.deep_marks());
            marks
        })
    }

    pub fn is_sensitive(&self) -> bool {
        self.marks.sensitive
    }

    /// Whether this value, or anything inside it, is sensitive.
    pub fn has_sensitive(&self) -> bool {
        self.is_sensitive() || self.marked_children().any(Self::has_sensitive)
    }

    /// The children, unless it is known that there is no mark among them.
    fn marked_children(&self) -> impl Iterator<Item = &Self> {
        self.extent.holds_marks.then(|| self.children()).into_iter().flatten()
    }

    #[must_use]
    pub fn marked(mut self, marks: &Marks) -> Self {
        self.marks.add(marks);
        self
    }

    #[must_use]
    pub fn sensitive(self) -> Self {
        self.marked(&Marks::SENSITIVE)
    }

    /// Separates this value from its own marks. Those further in stay.
    pub fn take_marks(mut self) -> (Self, Marks) {
        let marks = std::mem::take(&mut self.marks);
        (self, marks)
    }

    /// This value with no mark at any depth.
    #[must_use]
    pub fn unmarked(self) -> Self {
        if self.extent.holds_marks {
            self.map_children(|_, child| child.clone().unmarked()).take_marks().0
        } else {
            self.take_marks().0
        }
    }

    /// The outermost sensitive parts.
    pub fn sensitive_paths(&self) -> Vec<Path> {
        fn visit(value: &Value, path: &mut Vec<PathStep>, found: &mut Vec<Path>) {
            if value.is_sensitive() {
                return found.push(Path(path.clone()));
            }
            let items = value.items().into_iter().flatten().enumerate();
            let items = items.filter(|(_, item)| item.has_sensitive());
            let entries = value.entries().into_iter().flatten();
            let entries = entries.filter(|(_, entry)| entry.has_sensitive());
            for (step, child) in items
                .map(|(index, item)| (PathStep::Index(index), item))
                .chain(entries.map(|(key, entry)| (PathStep::Key(key.clone()), entry)))
            {
                path.push(step);
                visit(child, path, found);
                path.pop();
            }
        }
        let mut found = Vec::new();
        if self.has_sensitive() {
            visit(self, &mut Vec::new(), &mut found);
        }
        found
    }

    /// Marks each of `paths` as sensitive. Where a path ends in a set or an unknown, which have
    /// no parts to mark, the whole of that is marked.
    #[must_use]
    pub fn with_sensitive_paths(self, paths: &[Path]) -> Self {
        fn mark(value: Value, path: &[PathStep]) -> Value {
            if path.is_empty() || matches!(value.data, Data::Set(..) | Data::Unknown(_)) {
                value.sensitive()
            } else {
                value.update_at(&path[..1], |part| mark(part, &path[1..]))
            }
        }
        paths.iter().fold(self, |value, path| mark(value, &path.0))
    }

    /// The text of every sensitive string and number in this value, for scrubbing messages.
    pub fn secrets(&self) -> Vec<String> {
        fn visit(value: &Value, inherited: bool, found: &mut Vec<String>) {
            let sensitive = inherited || value.is_sensitive();
            if sensitive {
                found.extend(value.as_str().map(str::to_owned));
                found.extend(value.as_number().map(ToString::to_string));
                found.extend(value.as_unknown().into_iter().flat_map(|u| u.pieces()).filter_map(
                    |piece| if let Piece::Text(text) = piece { Some(text.clone()) } else { None },
                ));
            }
            let inside = value.children().filter(|child| sensitive || child.has_sensitive());
            inside.for_each(|child| visit(child, sensitive, found));
        }
        let mut found = Vec::new();
        visit(self, false, &mut found);
        found
    }
}
