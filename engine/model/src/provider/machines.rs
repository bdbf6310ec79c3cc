//! Facts about machines. One provider states them, and another's review adds them up.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::Subject;
use crate::Path;
use crate::forecast::Amount;

/// The rule of which a cloud checks the live half, and the platforms the planned half.
pub const NAP_AND_AUTOSCALER: &str = "nap-and-autoscaler";

/// A managed cluster that will exist. It is the instance whose plan states this.
pub struct PlannedCluster {
    /// The argument that has the cloud make nodes on demand, if it does.
    pub auto_provisioning: Option<Path>,
    pub stops_auto_provisioning: bool,
    /// The argument that has the cloud run KAITO, if it does.
    pub kaito_add_on: Option<Path>,
}

/// A pool of a managed cluster that will exist. What is not known yet is `None`, or left out.
pub struct PlannedPool {
    pub cluster: Subject,
    pub size: Option<String>,
    pub is_windows: bool,
    pub most_nodes: Option<u64>,
    /// As `key=value:Effect`.
    pub taints: Vec<String>,
    pub labels: BTreeMap<String, String>,
    pub installs_gpu_driver: Option<bool>,
    /// The argument that turns the cluster autoscaler on, if it is on.
    pub autoscaler: Option<Path>,
}

/// The machines that an object has, and will have. A replacement states one for each half.
#[derive(Clone)]
pub struct Demand {
    pub cluster: Subject,
    /// Where the machines are, if that does not follow from `cluster`.
    pub region: Option<String>,
    /// The argument that a shortfall is blamed on.
    pub argument: Option<Path>,
    pub before: Option<Fleet>,
    pub after: Option<Fleet>,
    /// What it has now, which is part of the cloud's figure for what is in use.
    pub held: Vec<Machine>,
    /// The machines that it starts with, if that is more than its least.
    pub starting: u64,
    /// The extra machines that the change is sure to need for a while.
    pub surging: u64,
}

/// Machines that are alike, or that are chosen by one rule.
#[derive(Clone)]
pub struct Fleet {
    pub sizes: Sizes,
    pub priority: Priority,
    pub is_windows: bool,
    /// They need each of these.
    pub zones: Vec<String>,
    pub least: Amount,
    pub most: Amount,
    /// A bound on their sum, besides `most`.
    pub most_vcpus: Option<u64>,
    /// The extra machines that exist while the most of them are replaced.
    pub surge: u64,
}

#[derive(Clone)]
pub enum Sizes {
    /// Any of these.
    Named(Vec<String>),
    /// Any whose name passes the test.
    Matching(Arc<dyn Fn(&str) -> bool + Send + Sync>),
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Priority {
    Regular,
    Spot,
    Either,
}

#[derive(Clone)]
pub struct Machine {
    pub size: String,
    pub is_spot: bool,
    pub count: u64,
}

impl Demand {
    /// Of an object that holds nothing yet, and needs no more than its least.
    pub fn new(
        cluster: Subject,
        argument: Option<Path>,
        [before, after]: [Option<Fleet>; 2],
    ) -> Self {
        Self {
            cluster,
            region: None,
            argument,
            before,
            after,
            held: Vec::new(),
            starting: 0,
            surging: 0,
        }
    }
}

impl Fleet {
    /// Regular machines of one size, which may not be known yet.
    pub fn of(size: Option<&str>, least: Amount, most: Amount) -> Self {
        Self {
            sizes: size.map_or(Sizes::Unknown, |size| Sizes::Named(vec![size.to_owned()])),
            priority: Priority::Regular,
            is_windows: false,
            zones: Vec::new(),
            least,
            most,
            most_vcpus: None,
            surge: 0,
        }
    }

    pub fn only_size(&self) -> Option<&str> {
        match &self.sizes {
            Sizes::Named(names) if names.len() == 1 => names.first().map(String::as_str),
            _ => None,
        }
    }

    /// Whether the two are certain to ask for the same.
    pub fn is_like(&self, other: &Self) -> bool {
        let bounds = |it: &Self| (it.priority, it.least, it.most, it.most_vcpus, it.zones.clone());
        let is_alike =
            matches!((&self.sizes, &other.sizes), (Sizes::Named(a), Sizes::Named(b)) if a == b);
        is_alike && bounds(self) == bounds(other)
    }

    /// `count` of them, if it is known what they are.
    pub fn machines(&self, count: u64) -> Option<Machine> {
        let is_spot = self.priority == Priority::Spot;
        Some(Machine { size: self.only_size()?.to_owned(), is_spot, count })
    }
}

impl Sizes {
    pub fn admit(&self, size: &str) -> bool {
        match self {
            Self::Named(names) => names.iter().any(|name| name.eq_ignore_ascii_case(size)),
            Self::Matching(test) => test(size),
            Self::Unknown => false,
        }
    }
}
