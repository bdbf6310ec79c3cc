//! When two values mean the same, and what follows when they do not.

use hullform_model::provider::Replacement;
use hullform_model::{Path, PathStep, Value};
use serde::Deserialize;

use crate::{Change, Field, Fields};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    #[default]
    Exact,
    IgnoreCase,
    /// Ignores case and spaces: `East US` is `eastus`.
    Location,
    /// Ignores case, and everything up to the last slash.
    LastSegment,
    /// A list whose order means nothing.
    Unordered,
}

impl Comparison {
    /// Whether two known values mean the same.
    fn holds(self, a: &Value, b: &Value) -> bool {
        if let (Some(a), Some(b)) = (a.as_str(), b.as_str()) {
            return self.normalize(a) == self.normalize(b);
        }
        let (Some(a), Some(b)) = (a.items(), b.items()) else { return a == b };
        let count = |items: &[Value], item| items.iter().filter(|other| *other == item).count();
        a.len() == b.len()
            && match self {
                Self::Unordered => a.iter().all(|item| count(a, item) == count(b, item)),
                _ => a.iter().zip(b).all(|(a, b)| self.holds(a, b)),
            }
    }

    pub(crate) fn normalize(self, text: &str) -> String {
        match self {
            Self::Exact | Self::Unordered => text.to_owned(),
            Self::IgnoreCase => text.to_lowercase(),
            Self::Location => text.to_lowercase().replace(' ', ""),
            Self::LastSegment => text.rsplit('/').next().unwrap_or(text).to_lowercase(),
        }
    }
}

impl Field {
    /// Whether two values of this field are certain to mean the same. An unknown never is.
    pub fn same(&self, a: &Value, b: &Value) -> bool {
        if !a.is_wholly_known() || !b.is_wholly_known() {
            false
        } else if self.is_block() {
            let same_block = |(a, b): (&Value, &Value)| {
                self.fields.iter().all(|field| field.same(a.get(&field.name), b.get(&field.name)))
            };
            a.children().count() == b.children().count()
                && a.children().zip(b.children()).all(same_block)
        } else {
            (is_blank(a) && is_blank(b)) || self.compare.holds(a, b)
        }
    }
}

impl Fields {
    /// `value`, with whatever means the same in `like` spelt as it is there.
    pub fn respell(&self, value: &Value, like: &Value) -> Value {
        if like.entries().is_none() {
            return value.clone();
        }
        self.iter().fold(value.clone(), |respelt, field| {
            let (new, old) = (value.get(&field.name), like.get(&field.name));
            if field.same(new, old) {
                respelt.with(&field.name, old.clone())
            } else if field.is_block() {
                let blocks = new.map_children(|step, block| match step {
                    PathStep::Index(index) => field.fields.respell(block, old.item(index)),
                    PathStep::Key(_) => block.clone(),
                });
                respelt.with(&field.name, blocks)
            } else {
                respelt
            }
        })
    }

    /// The changes from `prior` to `proposed` that cannot be made in place.
    pub fn replacements(&self, prior: &Value, proposed: &Value) -> Vec<Replacement> {
        let mut found = Vec::new();
        self.find_replacements(prior, proposed, &Path::default(), &mut found);
        found
    }

    fn find_replacements(&self, old: &Value, new: &Value, at: &Path, found: &mut Vec<Replacement>) {
        let block_is_new = old.is_null();
        for field in self.iter() {
            let (old, new) = (old.get(&field.name), new.get(&field.name));
            let path = at.clone().key(&field.name);
            if field.change == Change::Replace {
                let left_to_server = block_is_new && field.is_computed() && new.is_unknown();
                if !left_to_server && !field.same(old, new) {
                    found.push(Replacement::immutable(path));
                }
            } else if field.is_block() {
                for index in 0..old.children().count().max(new.children().count()) {
                    let path = path.clone().index(index);
                    field.fields.find_replacements(old.item(index), new.item(index), &path, found);
                }
            }
        }
    }
}

/// Servers leave out what is empty or off, so none of these differs from null.
pub(crate) fn is_blank(value: &Value) -> bool {
    value.is_null()
        || value.as_str() == Some("")
        || value.as_bool() == Some(false)
        || value.items().is_some_and(<[_]>::is_empty)
        || value.entries().is_some_and(|entries| entries.is_empty())
}
