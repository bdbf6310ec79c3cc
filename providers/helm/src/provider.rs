//! The provider and its sessions.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use hullform_kubernetes::{Connector, Platforms, connection_block};
use hullform_model::host::Host;
use hullform_model::provider::{
    Applied, ApplyRequest, Configuration, ManagedClusters, Object, Operation, PlanRequest, Planned,
    Provider, Session, StepContext,
};
use hullform_model::schema::{Block, NestedBlock, ProviderSchema};
use hullform_model::{Diagnostic, Diagnostics, Mode, Value};

use crate::HelmOptions;
use crate::program::Program;
use crate::release::{self, Releases};

const KUBERNETES: &str = "kubernetes";

pub struct Helm {
    host: Host,
    clusters: Arc<dyn ManagedClusters>,
    platforms: Platforms,
    options: HelmOptions,
    program: Arc<Program>,
    schema: ProviderSchema,
}

impl Helm {
    pub fn new(
        host: Host,
        clusters: Arc<dyn ManagedClusters>,
        platforms: Platforms,
        options: HelmOptions,
    ) -> Self {
        let schema = ProviderSchema {
            config: Block::new()
                .block(KUBERNETES, NestedBlock::single(connection_block()).assignable()),
            resources: BTreeMap::from([("helm_release".to_owned(), release::block().into())]),
            data_sources: BTreeMap::new(),
        };
        let program = Arc::new(Program::new(host.clone(), options.program.clone()));
        Self { host, clusters, platforms, options, program, schema }
    }
}

impl Provider for Helm {
    fn name(&self) -> &'static str {
        "helm"
    }

    fn schema(&self) -> &ProviderSchema {
        &self.schema
    }

    fn borrows(&self, written: &[&str]) -> Vec<&'static str> {
        let connection = (!written.contains(&KUBERNETES)).then_some(KUBERNETES);
        connection.into_iter().chain([self.clusters.provider()]).collect()
    }

    fn validate(&self, _mode: Mode, _type_name: &str, config: &Value) -> Diagnostics {
        release::validate(config)
    }

    fn configure(&self, configuration: Configuration) -> Result<Arc<dyn Session>, Diagnostic> {
        let own = configuration.config.get(KUBERNETES);
        let settings =
            configuration.borrowed.get(KUBERNETES).filter(|_| own.is_null()).unwrap_or(own);
        Ok(Arc::new(Releases {
            connector: Connector::new(
                self.host.clone(),
                self.clusters.clone(),
                &configuration,
                settings,
            )?,
            host: self.host.clone(),
            platforms: self.platforms.clone(),
            options: self.options.clone(),
            program: self.program.clone(),
        }))
    }
}

#[async_trait]
impl Session for Releases {
    async fn ready(&self) -> Result<(), Diagnostic> {
        self.program.locate()?;
        self.connector.ready()
    }

    async fn read(&self, _type_name: &str, object: &Object) -> Result<Option<Object>, Diagnostic> {
        self.refresh(object).await
    }

    async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostics> {
        Ok(self.plan_release(request).await?)
    }

    async fn apply(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Applied {
        let outcome = match request.operation {
            Operation::Create { planned, .. } | Operation::Update { planned, .. } => {
                self.install(planned, request, context).await
            }
            Operation::Delete { prior, .. } => self.uninstall(prior, context).await,
        };
        outcome.unwrap_or_else(Applied::Failed)
    }

    async fn import(&self, _type_name: &str, id: &str) -> Result<Object, Diagnostic> {
        self.adopt(id).await
    }
}
