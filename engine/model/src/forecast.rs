//! What a plan means in machines, quota and money.

use std::iter::Sum;
use std::ops::Add;

use crate::InstanceAddress;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Forecast {
    pub fleets: Vec<FleetLine>,
    /// Only those that the plan draws on further.
    pub quotas: Vec<QuotaLine>,
    /// What could not be looked up, each completing "not checked: …".
    pub unchecked: Vec<String>,
}

/// The machines of one object, before and after the plan.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FleetLine {
    pub address: InstanceAddress,
    pub before: Option<Estimate>,
    pub after: Option<Estimate>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Estimate {
    /// Such as `Standard_D4s_v5, spot`.
    pub machines: String,
    pub nodes: Range,
    /// In US cents.
    pub monthly: Range,
}

/// One of a region's limits, in vCPUs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuotaLine {
    pub region: String,
    pub name: String,
    pub limit: u64,
    pub used: u64,
    /// What will be in use, by this configuration and by others.
    pub needed: Range,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Range {
    pub least: Amount,
    pub most: Amount,
}

/// A number that may be only a lower bound.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Amount {
    pub known: u64,
    pub rest: Rest,
}

/// What comes on top of the known part of an [`Amount`]. In a sum, the later one wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rest {
    #[default]
    Nothing,
    Unknown,
    Unbounded,
}

impl Forecast {
    /// The monthly cost of all machines, before and after the plan.
    pub fn monthly(&self) -> (Range, Range) {
        let cost = |estimate: &Option<Estimate>| estimate.as_ref().map(|it| it.monthly);
        let before = self.fleets.iter().filter_map(|fleet| cost(&fleet.before)).sum();
        (before, self.fleets.iter().filter_map(|fleet| cost(&fleet.after)).sum())
    }
}

impl Amount {
    pub const UNKNOWN: Self = Self { known: 0, rest: Rest::Unknown };
    pub const UNBOUNDED: Self = Self { known: 0, rest: Rest::Unbounded };

    pub fn exact(self) -> Option<u64> {
        (self.rest == Rest::Nothing).then_some(self.known)
    }

    /// `None` is an unknown factor. None of something costs nothing, whatever its price.
    #[must_use]
    pub fn times(self, factor: Option<u64>) -> Self {
        match factor {
            Some(factor) => Self { known: self.known.saturating_mul(factor), ..self },
            None if self.exact() == Some(0) => self,
            None => Self { known: 0, rest: self.rest.max(Rest::Unknown) },
        }
    }

    /// The tighter of this upper bound and another.
    #[must_use]
    pub fn at_most(self, bound: u64) -> Self {
        self.exact().map_or(bound, |own| own.min(bound)).into()
    }
}

impl From<u64> for Amount {
    fn from(known: u64) -> Self {
        Self { known, rest: Rest::Nothing }
    }
}

impl From<Option<u64>> for Amount {
    fn from(known: Option<u64>) -> Self {
        known.map_or(Self::UNKNOWN, Self::from)
    }
}

impl Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { known: self.known.saturating_add(other.known), rest: self.rest.max(other.rest) }
    }
}

impl Add for Range {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { least: self.least + other.least, most: self.most + other.most }
    }
}

impl Sum for Range {
    fn sum<I: Iterator<Item = Self>>(ranges: I) -> Self {
        ranges.fold(Self::default(), Add::add)
    }
}
