//! Which cluster a session means, and reaching it. Nothing falls back to an ambient kubeconfig.

mod client;
mod context;
pub(crate) mod guest;
mod plugin;
mod settings;
mod traced;

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use hullform_model::host::Host;
use hullform_model::provider::{
    Configuration, ManagedClusters, Note, NoteKind, Object, Replacement, Subject, Target,
};
use hullform_model::{Diagnostic, Json, Value};
use serde_json::json;
use tokio::sync::{Mutex, OnceCell};

use self::client::{connect, host_name, server_url};
pub use self::settings::connection_block;
use self::settings::{Form, Settings, parse_kubeconfig};
use crate::Cluster;
use crate::cluster::Cloud;

/// The key of a change's private data that says which cluster it was planned for.
const PIN: &str = "cluster";

/// A failure is kept too, so that a hundred objects do not each wait for a dead server.
type Connection = Result<Arc<Cluster>, Diagnostic>;

/// The connections of one session, each made on first use.
pub struct Connector {
    host: Host,
    cloud: Cloud,
    settings: Option<Settings>,
    offline: bool,
    /// Every object asks, and the answer may take reading a file.
    server: OnceLock<String>,
    /// Through credentials that the settings hold.
    written: OnceCell<Connection>,
    /// Through credentials that the cloud hands out, by cluster ID.
    managed: Mutex<HashMap<String, Connection>>,
}

impl Connector {
    /// `settings` is a value of [`connection_block`].
    pub fn new(
        host: Host,
        clusters: Arc<dyn ManagedClusters>,
        configuration: &Configuration,
        settings: &Value,
    ) -> Result<Self, Diagnostic> {
        let config = configuration.borrowed.get(clusters.provider()).cloned();
        Ok(Self {
            host,
            cloud: Cloud { clusters, config: config.unwrap_or(Value::NULL) },
            settings: Settings::parse(settings)?,
            offline: configuration.offline,
            server: OnceLock::new(),
            written: OnceCell::new(),
            managed: Mutex::default(),
        })
    }

    pub fn is_offline(&self) -> bool {
        self.offline
    }

    fn settings(&self) -> Result<&Settings, Diagnostic> {
        self.settings.as_ref().ok_or_else(|| {
            Diagnostic::error("no cluster is configured")
                .detail("Neither KUBECONFIG nor ~/.kube/config is used unless you name it.")
                .hint("set `cluster_id`, `config_path`, `kubeconfig` or `host` in `provider \"kubernetes\"`")
        })
    }

    /// Checks what can be checked without connecting.
    pub fn ready(&self) -> Result<(), Diagnostic> {
        let settings = self.settings()?;
        if settings.form == Form::Managed || !settings.is_address_known() {
            return Ok(());
        }
        let kubeconfig = settings.kubeconfig(&self.host)?;
        plugin::check(&self.host, &kubeconfig)?;
        self.host.may_reach(&server_url(&kubeconfig)?)
    }

    /// The configured cluster, as links name it.
    pub fn subject(&self) -> Result<Subject, Diagnostic> {
        Ok(self.settings()?.subject().unwrap_or_else(|| Subject::Named("a new cluster".to_owned())))
    }

    /// The configured cluster as a target names it, if that is known.
    pub fn host(&self) -> Option<String> {
        let settings = self.settings.as_ref().filter(|settings| !settings.is_cluster_unknown())?;
        settings.managed_id().or_else(|| self.server.get().cloned()).or_else(|| {
            let server = server_url(&settings.kubeconfig(&self.host).ok()?).ok()?;
            Some(self.server.get_or_init(|| host_name(&server)).clone())
        })
    }

    /// The configured cluster, to write to.
    pub async fn current(&self) -> Connection {
        self.configured().await?.ok_or_else(|| {
            Diagnostic::error("the cluster does not exist")
                .detail(format!("There is no {}.", self.host().unwrap_or_default()))
        })
    }

    /// The configured cluster, for a plan to ask. Otherwise, the note that says why it cannot.
    pub async fn for_plan(&self) -> Result<Arc<Cluster>, Note> {
        let why = if self.offline {
            "the plan is offline".to_owned()
        } else if !self.settings.as_ref().is_some_and(Settings::is_known) {
            "it is known only after apply".to_owned()
        } else {
            match self.configured().await {
                Ok(Some(cluster)) => return Ok(cluster),
                Ok(None) => "it does not exist yet".to_owned(),
                Err(error) => error.to_string(),
            }
        };
        Err(Note::new(NoteKind::Unchecked, format!("how it fits the cluster, as {why}")))
    }

    /// The cluster that holds `object`. `None` if that is certainly gone, and the object with it.
    pub async fn holder(&self, object: &Object) -> Result<Option<Arc<Cluster>>, Diagnostic> {
        let Some(target) = &object.target else { return self.configured().await };
        let is_it = |cluster: &Arc<Cluster>| cluster.is(target);
        if guest::is_guest(&target.host) {
            let cluster = self.current().await?;
            if cluster.target().host == target.host {
                return Ok(Some(cluster).filter(is_it));
            }
        } else if !target.host.contains("://") {
            return Ok(self.managed(&target.host).await?.filter(is_it));
        }
        self.current_for(Some(object)).await.map(Some)
    }

    /// The configured cluster, to write to, if it is the one that holds `prior`.
    pub async fn current_for(&self, prior: Option<&Object>) -> Connection {
        let cluster = self.current().await?;
        match prior.and_then(|prior| prior.target.as_ref()) {
            Some(target) if !cluster.is(target) => Err(another_cluster("The object was made in", target, &cluster)
                .hint("point the provider at the first cluster or, if that is gone, use `hullform state rm`")),
            _ => Ok(cluster),
        }
    }

    /// Notes in a change's `private` data which cluster it was planned for. One that is named by ID
    /// needs no note: no edit to a file can redirect that.
    pub async fn pin(&self, private: &mut Json) {
        if self.settings.as_ref().is_some_and(|settings| settings.managed_id().is_none())
            && let Ok(cluster) = self.for_plan().await
            && (private.is_object() || private.is_null())
        {
            let Target { host, incarnation } = cluster.target();
            private[PIN] = json!({"host": host, "incarnation": incarnation});
        }
    }

    /// At apply, fails if another cluster answers than the one that [`Self::pin`] noted.
    pub async fn check_pin(&self, reviewed: &Json) -> Result<(), Diagnostic> {
        let text = |name: &str| reviewed[PIN][name].as_str().map(str::to_owned);
        let Some((host, incarnation)) = text("host").zip(text("incarnation")) else {
            return Ok(());
        };
        let (target, cluster) = (Target { host, incarnation }, self.current().await?);
        if cluster.is(&target) {
            return Ok(());
        }
        Err(another_cluster("The plan was made for", &target, &cluster).hint(
            "nothing was changed for it; point the provider at the first cluster, or plan again",
        ))
    }

    /// Why `prior` must be made again in another cluster, if it must.
    pub async fn relocation(&self, prior: &Object) -> Option<Replacement> {
        let (target, settings) = (prior.target.as_ref()?, self.settings.as_ref()?);
        let because = |reason: &str| Some(Replacement { path: None, reason: reason.to_owned() });
        if settings.is_cluster_new() {
            return because("its cluster is being replaced");
        }
        if self.host()? == target.host {
            return None;
        }
        // One cluster has many names: its ID, and each address of its API server.
        match self.for_plan().await {
            Ok(cluster) if cluster.is(target) => None,
            Err(_) if settings.managed_id().is_none() || target.host.contains("://") => None,
            _ => because("the provider now names another cluster"),
        }
    }

    /// Whether this plan makes the cluster, or makes it anew.
    pub(crate) fn is_cluster_new(&self) -> bool {
        self.settings.as_ref().is_some_and(|settings| settings.is_cluster_new())
    }

    async fn configured(&self) -> Result<Option<Arc<Cluster>>, Diagnostic> {
        let settings = self.settings()?;
        if !settings.is_known() {
            return Err(Diagnostic::error("the cluster is not known yet").detail(format!(
                "The settings around `{}` are known only after apply.",
                settings.argument
            )));
        }
        let id = settings.managed_id();
        if let (Form::Managed, Some(id)) = (settings.form, &id) {
            return self.managed(id).await;
        }
        let open = || async {
            let cloud = id.as_deref().filter(|id| !guest::is_guest(id)).map(|_| self.cloud.clone());
            connect(&self.host, settings.kubeconfig(&self.host)?, id, cloud).await.map(Arc::new)
        };
        self.written.get_or_init(open).await.clone().map(Some)
    }

    async fn managed(&self, id: &str) -> Result<Option<Arc<Cluster>>, Diagnostic> {
        let mut connections = self.managed.lock().await;
        if let Some(connection) = connections.get(id) {
            return connection.clone().map(Some);
        }
        // That a cluster is absent is not kept, since this run may create it.
        let Some(text) = self.cloud.clusters.kubeconfig(&self.cloud.config, id).await? else {
            return Ok(None);
        };
        let (name, cloud) = (Some(id.to_owned()), Some(self.cloud.clone()));
        let connection =
            connect(&self.host, parse_kubeconfig(&text)?, name, cloud).await.map(Arc::new);
        connections.insert(id.to_owned(), connection.clone());
        connection.map(Some)
    }
}

fn another_cluster(opening: &str, expected: &Target, found: &Cluster) -> Diagnostic {
    Diagnostic::error("this is another cluster").detail(format!(
        "{opening} {} (kube-system UID {}), but the provider now reaches {} ({}).",
        expected.host,
        expected.incarnation,
        found.target().host,
        found.target().incarnation,
    ))
}
