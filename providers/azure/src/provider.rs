//! The provider, before it is configured.

use std::sync::{Arc, Mutex, PoisonError};

use async_trait::async_trait;
use hullform_model::host::Host;
use hullform_model::provider::{Configuration, ManagedClusters, NodePool, Provider, Session};
use hullform_model::schema::ProviderSchema;
use hullform_model::{Diagnostic, Diagnostics, Mode, Value};

use crate::catalog::{Catalog, ResourceType};
use crate::connection::Connection;
use crate::id::ResourceId;
use crate::quirks::{CLUSTER, node_pools};
use crate::session::AzureSession;
use crate::settings::{self, Pinned, Settings};
use crate::{data, kubeconfig, timeouts};

pub struct Azure {
    host: Host,
    pinned: Option<Pinned>,
    catalog: Arc<Catalog>,
    schema: ProviderSchema,
    /// One for each distinct configuration, so that a run signs in once.
    connections: Mutex<Vec<Arc<Connection>>>,
}

impl Azure {
    /// `pinned` wins over the provider block and the environment.
    pub fn new(host: Host, pinned: Option<Pinned>) -> Result<Self, Diagnostic> {
        let catalog = Arc::new(Catalog::load()?);
        let schema = ProviderSchema {
            config: settings::block(),
            resources: catalog.types().map(|ty| (ty.name.clone(), ty.block().into())).collect(),
            data_sources: data::schemas(&catalog),
        };
        Ok(Self { host, pinned, catalog, schema, connections: Mutex::default() })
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

    fn cluster(&self, id: &str) -> Result<(&ResourceType, ResourceId), Diagnostic> {
        let ty = self.catalog.get(CLUSTER)?;
        Ok((ty, ty.parse_id(id)?))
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
        match (mode, self.catalog.get(type_name)) {
            (Mode::Managed, Ok(ty)) => ty.validate(config),
            _ => timeouts::validate(config),
        }
    }

    fn configure(&self, configuration: Configuration) -> Result<Arc<dyn Session>, Diagnostic> {
        Ok(Arc::new(AzureSession {
            catalog: Arc::clone(&self.catalog),
            connection: self.connection(&configuration.config)?,
            features: settings::features(&configuration.config),
        }))
    }
}

#[async_trait]
impl ManagedClusters for Azure {
    fn provider(&self) -> &'static str {
        self.name()
    }

    async fn kubeconfig(&self, config: &Value, id: &str) -> Result<Option<String>, Diagnostic> {
        let ((ty, id), connection) = (self.cluster(id)?, self.connection(config)?);
        timeouts::reading(&Value::NULL, async {
            let arm = connection.arm().await?;
            match kubeconfig::fetch(arm, &ty.at(id), kubeconfig::Access::User).await? {
                Some(found) => Ok(Some(found.with_token(arm).await?.text)),
                None => Ok(None),
            }
        })
        .await
    }

    async fn node_pools(&self, config: &Value, id: &str) -> Result<Vec<NodePool>, Diagnostic> {
        let ((ty, id), connection) = (self.cluster(id)?, self.connection(config)?);
        let list = async { node_pools(connection.arm().await?, &ty.at(id)).await };
        timeouts::reading(&Value::NULL, list).await
    }
}
