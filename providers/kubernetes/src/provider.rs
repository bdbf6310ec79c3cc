//! The provider and its sessions, which hand each call to the lifecycle of one resource type.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use hullform_model::host::Host;
use hullform_model::provider::{
    Applied, ApplyRequest, Configuration, ManagedClusters, Object, Operation, PlanRequest, Planned,
    Provider, Review, Session, StepContext,
};
use hullform_model::schema::ProviderSchema;
use hullform_model::{Diagnostic, Diagnostics, Mode, Value};

use crate::lifecycle::{self, Lifecycle};
use crate::{Connector, Platforms, ResourceType, connection_block, resource};

type ResourceTypes = BTreeMap<String, Arc<dyn ResourceType>>;

/// The `kubernetes` provider, with the typed resources of every platform.
pub struct Kubernetes {
    host: Host,
    clusters: Arc<dyn ManagedClusters>,
    platforms: Platforms,
    types: ResourceTypes,
    schema: ProviderSchema,
}

impl Kubernetes {
    pub fn new(host: Host, clusters: Arc<dyn ManagedClusters>, platforms: Platforms) -> Self {
        let types = resource::built_in().into_iter().chain(platforms.resources());
        let types: ResourceTypes = types.map(|ty| (ty.name().to_owned(), ty)).collect();
        let resources =
            types.iter().map(|(name, ty)| (name.clone(), lifecycle::block(&**ty).into()));
        let schema = ProviderSchema {
            config: connection_block(),
            resources: resources.collect(),
            data_sources: BTreeMap::new(),
        };
        Self { host, clusters, platforms, types, schema }
    }
}

impl Provider for Kubernetes {
    fn name(&self) -> &'static str {
        "kubernetes"
    }

    fn schema(&self) -> &ProviderSchema {
        &self.schema
    }

    /// Whatever is written now, a stored object may be in a managed cluster.
    fn borrows(&self, _written: &[&str]) -> Vec<&'static str> {
        vec![self.clusters.provider()]
    }

    fn validate(&self, _mode: Mode, type_name: &str, config: &Value) -> Diagnostics {
        let validate =
            |ty: &Arc<dyn ResourceType>| lifecycle::validate(&**ty, &self.platforms, config);
        self.types.get(type_name).map(validate).unwrap_or_default()
    }

    fn reviews(&self) -> Vec<Arc<dyn Review>> {
        vec![Arc::new(crate::review::Clusters)]
    }

    fn configure(&self, configuration: Configuration) -> Result<Arc<dyn Session>, Diagnostic> {
        let (host, clusters) = (self.host.clone(), self.clusters.clone());
        Ok(Arc::new(KubernetesSession {
            connector: Connector::new(host, clusters, &configuration, &configuration.config)?,
            platforms: self.platforms.clone(),
            types: self.types.clone(),
        }))
    }
}

struct KubernetesSession {
    connector: Connector,
    platforms: Platforms,
    types: ResourceTypes,
}

impl KubernetesSession {
    fn lifecycle(&self, type_name: &str) -> Result<Lifecycle<'_>, Diagnostic> {
        let ty = self.types.get(type_name).ok_or_else(|| {
            Diagnostic::error("unknown resource type").detail(format!("`{type_name}` is none."))
        })?;
        Ok(Lifecycle { ty: &**ty, connector: &self.connector, platforms: &self.platforms })
    }
}

#[async_trait]
impl Session for KubernetesSession {
    async fn ready(&self) -> Result<(), Diagnostic> {
        self.connector.ready()
    }

    async fn read(&self, type_name: &str, object: &Object) -> Result<Option<Object>, Diagnostic> {
        self.lifecycle(type_name)?.read(object).await
    }

    async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostics> {
        Ok(self.lifecycle(request.address.type_name())?.plan(request).await?)
    }

    async fn apply(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Applied {
        let step = async {
            let lifecycle = self.lifecycle(request.address.type_name())?;
            match request.operation {
                Operation::Create { planned, .. } | Operation::Update { planned, .. } => {
                    lifecycle.write(&planned.value, request, context).await
                }
                Operation::Delete { prior, .. } => {
                    lifecycle.delete(prior, context).await.map(|()| Applied::Deleted)
                }
            }
        };
        step.await.unwrap_or_else(Applied::Failed)
    }

    async fn import(&self, type_name: &str, id: &str) -> Result<Object, Diagnostic> {
        self.lifecycle(type_name)?.import(id).await
    }
}
