//! Paths into a value.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::address::{is_identifier, quote};

/// The way from a value to one of its parts, such as `default_node_pool[0].vm_size`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Path(pub Vec<PathStep>);

/// One step of a [`Path`]. Its JSON form is a string or a number, as in Terraform's plans.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum PathStep {
    /// An attribute of an object, or a key of a map.
    Key(String),
    /// A position in a list, tuple or set.
    Index(usize),
}

impl Path {
    pub fn attribute(name: impl Into<String>) -> Self {
        Self(vec![PathStep::Key(name.into())])
    }

    #[must_use]
    pub fn key(self, name: impl Into<String>) -> Self {
        self.then(PathStep::Key(name.into()))
    }

    #[must_use]
    pub fn index(self, index: usize) -> Self {
        self.then(PathStep::Index(index))
    }

    #[must_use]
    pub fn then(mut self, step: PathStep) -> Self {
        self.0.push(step);
        self
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.0.iter().enumerate() {
            match step {
                PathStep::Key(key) if !is_identifier(key) => write!(f, "[{}]", quote(key))?,
                PathStep::Key(key) if position == 0 => f.write_str(key)?,
                PathStep::Key(key) => write!(f, ".{key}")?,
                PathStep::Index(index) => write!(f, "[{index}]")?,
            }
        }
        Ok(())
    }
}
