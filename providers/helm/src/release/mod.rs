//! The life of a `helm_release`.

mod claim;
mod crds;
mod flags;
mod install;
mod plan;
mod read;
mod render;
mod schema;
mod uninstall;
mod watch;

use std::sync::Arc;

use hullform_kubernetes::{Cluster, Connector, Footprint, Platforms};
use hullform_model::host::Host;
use hullform_model::provider::{Findings, Object};
use hullform_model::{Json, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;

use self::schema::Release;
pub(crate) use self::schema::{block, validate};
use crate::HelmOptions;
use crate::chart::{Access, Charts};
use crate::program::Program;
use crate::record::{Fingerprint, Record};
use crate::rendering::is_kept;

/// The releases of one session.
pub(crate) struct Releases {
    pub(crate) connector: Connector,
    pub(crate) host: Host,
    pub(crate) platforms: Platforms,
    pub(crate) options: HelmOptions,
    pub(crate) program: Arc<Program>,
}

/// The very chart that a plan was made with. It is what `Planned::private` holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Pin {
    version: String,
    /// An imported release has none.
    digest: Option<String>,
}

impl Pin {
    fn from_json(json: &Json) -> Option<Self> {
        Self::deserialize(json).ok()
    }
}

/// What [`Object::private`] holds.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Memo {
    pin: Option<Pin>,
    /// Of the revision that we wrote.
    written: Option<Fingerprint>,
    /// Kept so that a release with no change needs no chart for its links.
    footprint: Footprint,
    /// What the last refresh found to have been changed by someone else.
    drift: Option<String>,
    /// helm took it for ready, though a Deployment had no pod.
    unready: bool,
}

impl Memo {
    fn of(object: &Object) -> Self {
        Self::deserialize(&object.private).unwrap_or_default()
    }
}

impl Releases {
    fn charts(&self) -> Charts<'_> {
        let offline = self.connector.is_offline();
        Charts {
            host: &self.host,
            options: &self.options,
            program: &self.program,
            offline,
            access: Access::default(),
        }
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

/// The release with the arguments in `value`, as `record` shows it.
fn object(cluster: &Cluster, value: Value, record: &Record, memo: &Memo) -> Object {
    let chart = record.chart();
    let metadata = Value::object([
        ("name", record.name.as_str().into()),
        ("namespace", record.namespace.as_str().into()),
        ("chart", chart.name.as_str().into()),
        ("version", chart.version.as_str().into()),
        ("app_version", chart.app_version.as_deref().unwrap_or_default().into()),
        ("revision", record.revision.into()),
    ]);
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
