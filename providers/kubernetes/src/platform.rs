//! How a platform, such as KAITO, teaches the providers about its kinds and charts.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};

use crate::object::group_of;
use crate::readiness::Readiness;
use crate::{Cluster, Facility, Footprint, ObjectRef, ResourceType};

pub trait Platform: Send + Sync {
    fn rules(&self, group: &str, kind: &str) -> Option<&dyn KindRules>;

    /// Which of its controllers a Deployment runs, if any.
    fn controller(&self, deployment: &Json) -> Option<Facility>;

    /// The controller that works on a `group/Kind`. Its chart has the CRD that suits it.
    fn controller_of(&self, group_kind: &str) -> Option<Facility>;

    /// What one of its charts is known to bring, for when the chart cannot be rendered.
    fn chart(&self, name: &str, values: &Json) -> Option<Footprint>;
}

/// What holds for every object of one kind, however it was written.
///
/// Paths, in results and in diagnostics, lead into the manifest. A manifest given as a [`Value`]
/// may be unknown in any part.
#[async_trait]
pub trait KindRules: Send + Sync {
    fn validate(&self, manifest: &Value) -> Diagnostics;

    /// The fields that differ, or may turn out to, and cannot be changed in place.
    fn immutable_changes(&self, before: &Value, after: &Value) -> Vec<Path>;

    /// What a reviewer must know before an object is replaced.
    fn replacement_warning(&self) -> Option<&str>;

    /// What it needs besides its CRD and its namespace.
    fn needs(&self, manifest: &Json) -> Vec<Facility>;

    /// How long a write or a delete may take, unless the user says.
    fn timeout(&self) -> Duration;

    fn readiness(&self, live: &Json) -> Readiness;

    /// A better reason for a wait than the object itself gives, found in other objects.
    async fn obstacle(&self, cluster: &Cluster, object: &ObjectRef) -> Option<String>;

    /// What was made for the object and still exists. It is not gone until these are.
    async fn remains(
        &self,
        cluster: &Cluster,
        object: &ObjectRef,
    ) -> Result<Vec<String>, Diagnostic>;
}

/// Every platform that is known, and their typed resources.
#[derive(Clone, Default)]
pub struct Platforms {
    platforms: Vec<Arc<dyn Platform>>,
    resources: Vec<Arc<dyn ResourceType>>,
}

impl Platforms {
    pub fn new(
        platforms: impl IntoIterator<Item = Arc<dyn Platform>>,
        resources: impl IntoIterator<Item = Arc<dyn ResourceType>>,
    ) -> Self {
        Self { platforms: Vec::from_iter(platforms), resources: Vec::from_iter(resources) }
    }

    pub fn resources(&self) -> impl Iterator<Item = Arc<dyn ResourceType>> {
        self.resources.iter().cloned()
    }

    pub fn rules(&self, api_version: &str, kind: &str) -> Option<&dyn KindRules> {
        self.platforms.iter().find_map(|platform| platform.rules(group_of(api_version), kind))
    }

    pub(crate) fn rules_for(&self, manifest: &Value) -> Option<&dyn KindRules> {
        self.rules(manifest.get("apiVersion").as_str()?, manifest.get("kind").as_str()?)
    }

    pub fn controller(&self, deployment: &Json) -> Option<Facility> {
        self.platforms.iter().find_map(|platform| platform.controller(deployment))
    }

    pub fn controller_of(&self, group_kind: &str) -> Option<Facility> {
        self.platforms.iter().find_map(|platform| platform.controller_of(group_kind))
    }

    pub fn chart(&self, name: &str, values: &Json) -> Option<Footprint> {
        self.platforms.iter().find_map(|platform| platform.chart(name, values))
    }
}
