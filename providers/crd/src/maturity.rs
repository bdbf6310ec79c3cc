//! Which of two copies of a definition is the later.

use serde::{Deserialize, Serialize};

/// Orders by the newest served version, and then by the number of fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Maturity {
    newest: Option<Priority>,
    fields: usize,
}

/// Kubernetes' order of versions, in which `v1` is above `v2beta1`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Priority {
    stage: Stage,
    major: u64,
    minor: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Alpha,
    Beta,
    Stable,
}

impl Maturity {
    pub(crate) fn new<'a>(served: impl Iterator<Item = &'a str>, fields: usize) -> Self {
        Self { newest: served.filter_map(Priority::parse).max(), fields }
    }
}

impl Priority {
    /// `None`, the lowest, for a name that does not follow the convention.
    fn parse(version: &str) -> Option<Self> {
        let numbers = version.strip_prefix('v')?;
        let (stage, (major, minor)) =
            match (numbers.split_once("alpha"), numbers.split_once("beta")) {
                (Some(parts), _) => (Stage::Alpha, parts),
                (_, Some(parts)) => (Stage::Beta, parts),
                _ => (Stage::Stable, (numbers, "0")),
            };
        Some(Self { stage, major: major.parse().ok()?, minor: minor.parse().ok()? })
    }
}
