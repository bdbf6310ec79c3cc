//! The provider, before it is configured.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use hullform_model::host::Host;
use hullform_model::provider::{
    Configuration, ManagedClusters, NodePool, Provider, Review, Session,
};
use hullform_model::schema::ProviderSchema;
use hullform_model::{Diagnostic, Diagnostics, Mode, Value};

use crate::arm::Route;
use crate::azapi::Azapi;
use crate::capacity::{self, Capacity};
use crate::catalog::Catalog;
use crate::connection::Connection;
use crate::quirks::{CLUSTER, node_pools};
use crate::session::AzureSession;
use crate::settings::{self, Pinned, Settings};
use crate::{compute, kubeconfig, lacking, rights, timeouts};

pub struct Azure {
    shared: Arc<Shared>,
    schema: ProviderSchema,
}

/// What `azurerm` and `azapi` have in common.
pub(crate) struct Shared {
    pub host: Host,
    pinned: Option<Pinned>,
    pub catalog: &'static Catalog,
    /// One for each distinct configuration, so that a run signs in once.
    connections: Mutex<Vec<Arc<Connection>>>,
}

impl Azure {
    /// `pinned` wins over the provider block and the environment.
    pub fn new(host: Host, pinned: Option<Pinned>) -> Result<Self, Diagnostic> {
        let catalog = Catalog::embedded()?;
        let schema = catalog.schema("azurerm", settings::block());
        let shared = Arc::new(Shared { host, pinned, catalog, connections: Mutex::default() });
        Ok(Self { shared, schema })
    }

    /// The `azapi` provider, which shares this one's connections.
    pub fn azapi(&self) -> Azapi {
        Azapi::new(Arc::clone(&self.shared))
    }

    /// Signs in as the `azurerm` block `config` says, and tells how.
    pub async fn sign_in(&self, config: &Value) -> Result<String, Diagnostic> {
        let connection = self.shared.connection(config)?;
        connection.arm().await?.token().await?;
        Ok(connection.settings().map(rights::caller).unwrap_or_default())
    }

    /// Whether that caller may manage resources of these types. Others' types are passed over.
    pub async fn check_rights(
        &self,
        config: &Value,
        types: &BTreeSet<&str>,
    ) -> Result<(), Diagnostic> {
        let connection = self.shared.connection(config)?;
        let types =
            types.iter().filter_map(|name| self.shared.catalog.get(Mode::Managed, name).ok());
        rights::check(connection.arm().await?, types.map(|ty| ty.file.id.as_str())).await
    }
}

impl Shared {
    pub(crate) fn cluster(&self, id: &str) -> Result<Route, Diagnostic> {
        let ty = self.catalog.get(Mode::Managed, CLUSTER)?;
        Ok(ty.at(ty.parse_id(id)?))
    }

    /// The run's connection to `subscription`, or else any that it has.
    pub(crate) fn connection_to(&self, subscription: Option<&str>) -> Option<Arc<Connection>> {
        let connections = self.connections.lock().unwrap_or_else(PoisonError::into_inner);
        let usable = || connections.iter().filter(|open| open.subscription_id().is_some());
        let is_it = |own: &str| subscription.is_some_and(|id| id.eq_ignore_ascii_case(own));
        usable().find(|open| open.subscription_id().is_some_and(is_it)).or(usable().next()).cloned()
    }

    pub(crate) fn session(&self, config: &Value) -> Result<Arc<dyn Session>, Diagnostic> {
        Ok(Arc::new(AzureSession {
            catalog: self.catalog,
            connection: self.connection(config)?,
            features: settings::features(config),
        }))
    }

    fn connection(&self, config: &Value) -> Result<Arc<Connection>, Diagnostic> {
        let settings = match &self.pinned {
            Some(pinned) => Some(pinned.settings()),
            None => Settings::resolve(config, &self.host)?,
        };
        let mut connections = self.connections.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = connections.iter().find(|open| open.settings() == settings.as_ref()) {
            return Ok(Arc::clone(found));
        }
        let connection = Arc::new(Connection::new(self.host.clone(), settings));
        connections.push(Arc::clone(&connection));
        Ok(connection)
    }
}

impl Provider for Azure {
    fn name(&self) -> &'static str {
        "azurerm"
    }

    fn schema(&self) -> &ProviderSchema {
        &self.schema
    }

    fn validate(&self, mode: Mode, type_name: &str, config: &Value) -> Diagnostics {
        self.shared.catalog.validate(mode, type_name, config)
    }

    fn follows(&self) -> Option<u64> {
        Some(4)
    }

    fn way_out(&self, mode: Mode, type_name: &str) -> Option<String> {
        lacking::way_out(mode, type_name)
    }

    /// To the ID of a role assignment from another tenant, azurerm appends that tenant.
    fn inherit(&self, _type_name: &str, value: Value) -> Result<Value, Diagnostic> {
        let id = value.get("id").as_str().and_then(|id| Some(id.split_once('|')?.0.to_owned()));
        Ok(id.into_iter().fold(value, |value, id| value.with("id", id)))
    }

    fn rules(&self) -> Vec<&'static str> {
        capacity::RULES.into()
    }

    fn reviews(&self) -> Vec<Arc<dyn Review>> {
        vec![Arc::new(Capacity(Arc::clone(&self.shared)))]
    }

    fn configure(&self, configuration: Configuration) -> Result<Arc<dyn Session>, Diagnostic> {
        self.shared.session(&configuration.config)
    }
}

#[async_trait]
impl ManagedClusters for Azure {
    fn provider(&self) -> &'static str {
        self.name()
    }

    async fn kubeconfig(&self, config: &Value, id: &str) -> Result<Option<String>, Diagnostic> {
        let (cluster, connection) = (self.shared.cluster(id)?, self.shared.connection(config)?);
        timeouts::reading(&Value::NULL, async {
            let arm = connection.arm().await?;
            match kubeconfig::fetch(arm, &cluster, kubeconfig::Access::User).await? {
                Some(found) => Ok(Some(found.with_token(arm).await?.text)),
                None => Ok(None),
            }
        })
        .await
    }

    async fn node_pools(&self, config: &Value, id: &str) -> Result<Vec<NodePool>, Diagnostic> {
        let (cluster, connection) = (self.shared.cluster(id)?, self.shared.connection(config)?);
        let list = async { node_pools(connection.arm().await?, &cluster).await };
        timeouts::reading(&Value::NULL, list).await
    }

    async fn machines(
        &self,
        config: &Value,
        id: &str,
        tag: &str,
    ) -> Result<BTreeMap<String, String>, Diagnostic> {
        let (cluster, connection) = (self.shared.cluster(id)?, self.shared.connection(config)?);
        let list = async { compute::machines_of(connection.arm().await?, &cluster).await };
        let machines = timeouts::reading(&Value::NULL, list).await?;
        let tagged = machines.iter().filter_map(|machine| {
            Some((machine["id"].as_str()?.to_owned(), machine["tags"][tag].as_str()?.to_owned()))
        });
        Ok(tagged.collect())
    }
}
