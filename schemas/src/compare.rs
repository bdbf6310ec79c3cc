//! When two values mean the same, and what follows when they do not.

use hullform_model::provider::Replacement;
use hullform_model::{Path, Value};
use serde::Deserialize;

use crate::spelling::date;
use crate::{Change, Field, Fields};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Comparison {
    #[default]
    Exact,
    /// In a collection it ignores order too, as case may have decided that.
    IgnoreCase,
    /// Ignores case and spaces: `East US` is `eastus`.
    Location,
    /// Ignores case, and everything up to the last slash.
    LastSegment,
    /// A list whose order means nothing.
    Unordered,
    /// Ignores white space at either end.
    Trimmed,
    /// RFC 3339 times, in any zone.
    Instant,
    /// RFC 3339 times, of which only the date counts.
    Date,
}

impl Comparison {
    /// Whether two known values mean the same.
    fn holds(self, a: &Value, b: &Value) -> bool {
        if let (Some(a), Some(b)) = (a.as_str(), b.as_str()) {
            return self.normalize(a) == self.normalize(b);
        }
        let (Some(a), Some(b)) = (a.items(), b.items()) else { return a == b };
        let count = |items: &[Value], item| items.iter().filter(|o| self.holds(o, item)).count();
        a.len() == b.len()
            && match self {
                Self::Unordered | Self::IgnoreCase => {
                    a.iter().all(|item| count(a, item) == count(b, item))
                }
                _ => a.iter().zip(b).all(|(a, b)| self.holds(a, b)),
            }
    }

    /// The same for all texts that mean the same.
    pub fn normalize(self, text: &str) -> String {
        match self {
            Self::Exact | Self::Unordered => text.to_owned(),
            Self::IgnoreCase => text.to_lowercase(),
            Self::Location => text.to_lowercase().replace(' ', ""),
            Self::LastSegment => text.rsplit('/').next().unwrap_or(text).to_lowercase(),
            Self::Trimmed => text.trim().to_owned(),
            Self::Instant => {
                text.parse::<jiff::Timestamp>().map_or(text.to_owned(), |time| time.to_string())
            }
            Self::Date => date(text).to_owned(),
        }
    }
}

impl Field {
    /// Whether two values of this field are certain to mean the same. An unknown never is.
    pub fn same(&self, a: &Value, b: &Value) -> bool {
        if !a.is_wholly_known() || !b.is_wholly_known() {
            false
        } else if self.is_block() {
            let same_block = |(index, a): (usize, &Value)| {
                let b = self.counterpart(a, index, b);
                self.fields.iter().all(|field| field.same(a.get(&field.name), b.get(&field.name)))
            };
            a.children().count() == b.children().count() && a.children().enumerate().all(same_block)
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
                let blocks = field.map_paired(new, old, |new, old| field.fields.respell(new, old));
                respelt.with(&field.name, blocks)
            } else {
                respelt
            }
        })
    }

    /// `planned`, with whatever the server will choose anew left unknown.
    pub fn forget_followers(&self, planned: &Value, prior: &Value, config: &Value) -> Value {
        if prior.entries().is_none() {
            return planned.clone();
        }
        let changes = |name: &String| {
            self.get(name).is_some_and(|leader| !leader.same(planned.get(name), prior.get(name)))
        };
        self.iter().fold(planned.clone(), |value, field| {
            let [new, old, written] = [planned, prior, config].map(|v| v.get(&field.name));
            if !field.is_written(config) && field.follows.iter().any(changes) {
                value.with(&field.name, Value::unknown(field.ty()))
            } else if field.is_block() {
                let forget = |new: &Value, old: &Value| {
                    field.fields.forget_followers(new, old, field.counterpart(new, 0, written))
                };
                value.with(&field.name, field.map_paired(new, old, forget))
            } else {
                value
            }
        })
    }

    /// `planned`, with whatever the server has not filled in yet left unknown.
    pub fn forget_unfilled(&self, planned: &Value, config: &Value) -> Value {
        self.iter().filter(|field| !field.transient).fold(planned.clone(), |value, field| {
            let (part, written) = (planned.get(&field.name), config.get(&field.name));
            if field.is_computed() && !field.is_written(config) && is_blank(part) {
                value.with(&field.name, Value::unknown(field.ty()))
            } else if field.is_block() {
                let forget =
                    |block: &Value, written: &Value| field.fields.forget_unfilled(block, written);
                value.with(&field.name, field.map_paired(part, written, forget))
            } else {
                value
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
            } else if field.key.is_some() {
                // Keyed blocks come and go in place.
                for (index, new) in new.children().enumerate() {
                    let (old, path) =
                        (field.counterpart(new, index, old), path.clone().index(index));
                    if !old.is_null() {
                        field.fields.find_replacements(old, new, &path, found);
                    }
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
