//! The life of a `helm_release`.

mod claim;
mod crds;
mod custody;
mod diff;
mod failure;
mod flags;
mod import;
mod install;
mod inventory;
mod mend;
mod plan;
mod read;
mod recover;
mod render;
mod review;
mod schema;
mod templates;
mod transcript;
mod uninstall;
mod watch;

use std::sync::Arc;

use hullform_kubernetes::{Cluster, Connector, Footprint, Platforms};
use hullform_model::host::Host;
use hullform_model::provider::{Findings, Object};
use hullform_model::{Diagnostic, Json, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::crds::Shipped;
pub(crate) use self::import::fit;
use self::inventory::Entry;
pub(crate) use self::review::Releasing;
use self::schema::Release;
pub(crate) use self::schema::{block, validate};
use crate::HelmOptions;
use crate::chart::{Chart, Charts, Metadata, Registry, Shelf};
use crate::program::{Program, Programs};
use crate::record::{Fingerprint, Record};
use crate::rendering::is_kept;

/// The releases of one session.
#[derive(Clone)]
pub(crate) struct Releases {
    pub(crate) connector: Arc<Connector>,
    pub(crate) host: Arc<Host>,
    pub(crate) platforms: Platforms,
    pub(crate) options: HelmOptions,
    pub(crate) programs: Arc<Programs>,
    pub(crate) shelf: Shelf,
    pub(crate) registries: Arc<[Registry]>,
    /// The provider's block.
    pub(crate) settings: Value,
}

/// The very chart that a plan was made with. `Planned::private` holds its fields.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Pin {
    version: String,
    /// An imported release has none.
    digest: Option<String>,
}

impl Pin {
    fn of(chart: &Chart) -> Self {
        Self { version: chart.version.clone(), digest: Some(chart.digest.clone()) }
    }

    fn from_json(json: &Json) -> Option<Self> {
        Self::deserialize(json).ok()
    }

    fn write_to(&self, private: &mut Json) {
        (private["version"], private["digest"]) = (json!(self.version), json!(self.digest));
    }
}

/// What [`Object::private`] holds.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Memo {
    pin: Option<Pin>,
    /// Of the revision that we wrote.
    written: Option<Fingerprint>,
    /// Kept so that a release with no change needs no chart for its links.
    footprint: Footprint,
    /// How the last refresh found the newest revision to differ from ours.
    drift: Option<String>,
    /// helm took it for ready, though a Deployment had no pod.
    unready: bool,
    /// Our last revision failed, so `objects` are those of the one before.
    failed: bool,
    /// Those of our last good revision, so that drift can be seen without helm's Secrets.
    objects: Option<Vec<Entry>>,
    /// The objects that only our failed revisions since then have, sealed.
    strays: Vec<Json>,
    crds: Vec<Shipped>,
    /// Those that an unfinished install may have marked as its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    claimed_crds: Vec<String>,
}

impl Memo {
    fn of(object: &Object) -> Self {
        Self::deserialize(&object.private).unwrap_or_default()
    }

    fn objects(&self) -> &[Entry] {
        self.objects.as_deref().unwrap_or_default()
    }

    fn owned_crds(&self) -> impl Iterator<Item = &Entry> {
        self.crds.iter().filter_map(|crd| crd.owned.as_ref())
    }
}

impl Releases {
    fn charts<'a>(&'a self, release: Release<'a>) -> Charts<'a> {
        Charts {
            host: &self.host,
            options: &self.options,
            program: &self.programs.usual,
            shelf: &self.shelf,
            offline: self.connector.is_offline(),
            access: release.access(&self.registries),
        }
    }

    async fn program(&self, release: Release<'_>) -> Result<&Program, Diagnostic> {
        self.programs.of_major(release.demanded_major()).await
    }

    /// Fails unless there is a helm that can do what the release asks.
    pub(crate) async fn check_program(&self, value: &Value) -> Result<(), Diagnostic> {
        let version = self.program(Release(value)).await?.version().await?;
        flags::check_support(Release(value), &self.settings, version)
    }

    /// An uninstall leaves behind the `crds`, and what the chart asks helm to keep.
    fn footprint(&self, crds: &[Json], templated: &[Json], namespace: &str) -> Footprint {
        let mut footprint = Footprint::default();
        let (kept, removed): (Vec<_>, Vec<_>) =
            templated.iter().partition(|object| is_kept(object));
        crds.iter()
            .chain(kept)
            .for_each(|object| footprint.add(object, namespace, &self.platforms));
        footprint.lasting = footprint.provides.clone();
        removed.into_iter().for_each(|object| footprint.add(object, namespace, &self.platforms));
        footprint
    }
}

fn metadata(release: &Value, chart: &Metadata, revision: Value) -> Value {
    Value::object([
        ("name", release.get("name").clone()),
        ("namespace", release.get("namespace").clone()),
        ("chart", chart.name.as_str().into()),
        ("version", chart.version.as_str().into()),
        ("app_version", chart.app_version.as_deref().unwrap_or_default().into()),
        ("revision", revision),
    ])
}

/// The release with the arguments in `value`, as `record` shows it.
fn object(cluster: &Cluster, value: Value, record: &Record, memo: &Memo) -> Object {
    let metadata = metadata(&value, record.chart(), record.revision.into());
    Object {
        identity: Release(&value).identity(&cluster.target().host),
        value: value
            .with("id", record.name.as_str())
            .with("status", record.status())
            .with("metadata", metadata),
        private: json!(memo),
        target: Some(cluster.target().clone()),
        findings: Findings::default(),
    }
}
