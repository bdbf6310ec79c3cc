//! How a platform, such as KAITO, teaches the providers about its kinds and charts.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use hullform_model::provider::{Abandoned, Object, Part, PartAction, Review};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};

use crate::object::group_of;
use crate::readiness::Readiness;
use crate::{Cluster, Connector, Facility, Footprint, ObjectRef, ResourceType};

#[async_trait]
pub trait Platform: Send + Sync {
    fn rules(&self, group: &str, kind: &str) -> Option<&dyn KindRules>;

    /// Adds what an object of any kind brings to the platform, or needs of it.
    fn trace(&self, _manifest: &Json, _footprint: &mut Footprint) {}

    /// The controller that works on a `group/Kind`. Its chart has the CRD that suits it.
    fn controller_of(&self, _group_kind: &str) -> Option<Facility> {
        None
    }

    /// What one of its charts is known to hold, for when the chart cannot be rendered.
    fn sketch(&self, _chart: &str, _values: &Json) -> Option<Sketch> {
        None
    }

    /// Where one of its charts is published: the URL of a repository, or of the archive itself.
    fn chart_home(&self, _chart: &str, _version: &str) -> Option<String> {
        None
    }

    /// Why an object of any kind is not ready, where other objects say it better than it does.
    async fn obstacle(&self, _cluster: &Cluster, _live: &Json) -> Option<Readiness> {
        None
    }

    /// The objects of its kinds that the cluster's machines were made for. They need not exist.
    async fn machine_owners(&self, _cluster: &Cluster) -> Result<Vec<ObjectRef>, Diagnostic> {
        Ok(Vec::new())
    }
}

/// The objects of a chart that matter to order and to rules, with only the fields that do.
#[derive(Default)]
pub struct Sketch {
    /// Those of its `crds/` folders.
    pub crds: Vec<Json>,
    pub templated: Vec<Json>,
}

/// What holds for every object of one kind, however it was written.
///
/// Paths, in results and in diagnostics, lead into the manifest. A manifest given as a [`Value`]
/// may be unknown in any part.
#[async_trait]
pub trait KindRules: Send + Sync {
    fn validate(&self, _manifest: &Value) -> Diagnostics {
        Diagnostics::new()
    }

    /// The fields that differ, or may turn out to, and cannot be changed in place.
    fn immutable_changes(&self, _before: &Value, _after: &Value) -> Vec<Path> {
        Vec::new()
    }

    /// What replacing an object destroys for good, which needs the user's consent.
    fn loss(&self) -> Option<&str> {
        None
    }

    /// Whether a finalizer keeps an object for as long as others use it.
    fn is_held_by_its_users(&self) -> bool {
        false
    }

    /// How long a write or a delete may take, unless the user says.
    fn timeout(&self) -> Duration;

    fn readiness(&self, live: &Json) -> Readiness;

    /// Whether a release that has such an object is not usable until that is ready.
    fn holds_up_its_release(&self) -> bool {
        false
    }

    /// What was made for the object and still exists. It is not gone until these are.
    async fn remains(
        &self,
        _cluster: &Cluster,
        _object: &ObjectRef,
    ) -> Result<Vec<String>, Diagnostic> {
        Ok(Vec::new())
    }
}

/// Every platform that is known.
#[derive(Clone, Default)]
pub struct Platforms {
    pub platforms: Vec<Arc<dyn Platform>>,
    /// Their typed resources.
    pub resources: Vec<Arc<dyn ResourceType>>,
    pub reviews: Vec<Arc<dyn Review>>,
    /// The names of their rules.
    pub rule_names: &'static [&'static str],
}

impl Platforms {
    pub fn rules(&self, api_version: &str, kind: &str) -> Option<&dyn KindRules> {
        self.platforms.iter().find_map(|platform| platform.rules(group_of(api_version), kind))
    }

    pub fn rules_for(&self, manifest: &Value) -> Option<&dyn KindRules> {
        self.rules(manifest.get("apiVersion").as_str()?, manifest.get("kind").as_str()?)
    }

    pub fn controller_of(&self, group_kind: &str) -> Option<Facility> {
        self.platforms.iter().find_map(|platform| platform.controller_of(group_kind))
    }

    pub fn sketch(&self, chart: &str, values: &Json) -> Option<Sketch> {
        self.platforms.iter().find_map(|platform| platform.sketch(chart, values))
    }

    pub fn chart_home(&self, chart: &str, version: &str) -> Option<String> {
        self.platforms.iter().find_map(|platform| platform.chart_home(chart, version))
    }

    /// What remains of the deleted owners of machines, in the cluster that holds `stored`.
    pub async fn abandoned(
        &self,
        connector: &Connector,
        stored: &Object,
    ) -> Result<Vec<Abandoned>, Diagnostic> {
        let Some(cluster) = connector.holder(stored).await? else { return Ok(Vec::new()) };
        let mut owners = Vec::new();
        for platform in &self.platforms {
            owners.extend(platform.machine_owners(&cluster).await?);
        }
        let (mut found, mut asked, mut named) = (Vec::new(), HashSet::new(), HashSet::new());
        for owner in owners {
            let identity = owner.identity(&cluster.target().host);
            let Some(rules) = self.rules(&owner.api_version, &owner.kind) else { continue };
            if !asked.insert(identity.clone()) || cluster.get(&owner).await?.is_some() {
                continue;
            }
            // A Workspace's machine may be that of a NodePool too.
            let remains = rules.remains(&cluster, &owner).await?.into_iter();
            found.extend(remains.filter(|name| named.insert(name.clone())).map(|name| {
                Abandoned {
                    owner: identity.clone(),
                    part: Part::new(PartAction::Create, name)
                        .summarised(format!("left behind by {owner}, which was deleted")),
                }
            }));
        }
        Ok(found)
    }

    pub async fn obstacle(&self, cluster: &Cluster, live: &Json) -> Option<Readiness> {
        for platform in &self.platforms {
            if let Some(obstacle) = platform.obstacle(cluster, live).await {
                return Some(obstacle);
            }
        }
        None
    }
}
