//! The provider and its sessions.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use hullform_kubernetes::{Connector, Platforms, connection_block};
use hullform_model::host::Host;
use hullform_model::provider::{
    Abandoned, Applied, ApplyRequest, Configuration, Leftover, ManagedClusters, Object, Operation,
    PlanRequest, Planned, Provider, RecoverRequest, Review, Session, StepContext, Transcript,
};
use hullform_model::schema::{Attribute, Block, NestedBlock, ProviderSchema};
use hullform_model::{Diagnostic, Diagnostics, Mode, Type, Value};

use crate::HelmOptions;
use crate::chart::{PackedCharts, Registry, Shelf};
use crate::program::Programs;
use crate::release::{self, Releases};

const KUBERNETES: &str = "kubernetes";

pub struct Helm {
    host: Host,
    clusters: Arc<dyn ManagedClusters>,
    platforms: Platforms,
    options: HelmOptions,
    programs: Arc<Programs>,
    shelf: Shelf,
    schema: ProviderSchema,
}

impl Helm {
    pub fn new(
        host: Host,
        clusters: Arc<dyn ManagedClusters>,
        platforms: Platforms,
        options: HelmOptions,
    ) -> Self {
        let text = || Attribute::required(Type::String);
        let registry = Block::new()
            .attribute("url", text())
            .attribute("username", text().signs_in())
            .attribute("password", text().sensitive());
        let schema = ProviderSchema {
            config: Block::new()
                .block(KUBERNETES, NestedBlock::single(connection_block()).assignable())
                .block("registry", NestedBlock::list(registry.clone()))
                .block("registries", NestedBlock::list(registry).assignable())
                .attribute("burst_limit", Attribute::optional(Type::Number))
                .attribute("qps", Attribute::optional(Type::Number)),
            resources: BTreeMap::from([("helm_release".to_owned(), release::block().into())]),
            data_sources: BTreeMap::new(),
        };
        let programs = Arc::new(Programs::new(&host, options.program.clone()));
        Self { host, clusters, platforms, options, programs, shelf: Shelf::default(), schema }
    }

    /// Where the `helm` program is, and its version.
    pub async fn program(&self) -> Result<(PathBuf, String), Diagnostic> {
        let program = &self.programs.usual;
        Ok((program.locate()?, program.version().await?.to_string()))
    }

    /// Those of the charts with these digests that this run has planned with.
    pub async fn pack(
        &self,
        digests: impl Iterator<Item = &str>,
    ) -> Result<PackedCharts, Diagnostic> {
        let mut packed = PackedCharts::new();
        for digest in BTreeSet::from_iter(digests) {
            let archive = self.shelf.pack(&self.programs.usual, digest).await?;
            packed.extend(archive.map(|archive| (digest.to_owned(), archive)));
        }
        Ok(packed)
    }

    /// From now on, a chart that is pinned to one of these digests is looked for nowhere else.
    pub fn bring(&self, charts: PackedCharts) {
        self.shelf.bring(charts);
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
            connector: Arc::new(Connector::new(
                self.host.clone(),
                self.clusters.clone(),
                &configuration,
                settings,
            )?),
            host: Arc::new(self.host.clone()),
            platforms: self.platforms.clone(),
            options: self.options.clone(),
            programs: self.programs.clone(),
            shelf: self.shelf.clone(),
            registries: registries(&configuration.config).collect(),
            settings: configuration.config.clone(),
        }))
    }

    fn reviews(&self) -> Vec<Arc<dyn Review>> {
        vec![Arc::new(release::Releasing)]
    }
}

/// Those whose credentials are not known yet are left out.
fn registries(config: &Value) -> impl Iterator<Item = Registry> {
    let written =
        ["registry", "registries"].into_iter().flat_map(|name| config.get(name).children());
    written.filter_map(|registry| {
        let text = |name: &str| registry.get(name).as_str().map(str::to_owned);
        Some(Registry {
            url: text("url")?,
            username: text("username")?,
            password: text("password")?,
        })
    })
}

#[async_trait]
impl Session for Releases {
    async fn ready(&self) -> Result<(), Diagnostic> {
        self.programs.usual.locate()?;
        self.connector.ready()
    }

    async fn ready_for(&self, _type_name: &str, value: &Value) -> Result<(), Diagnostic> {
        self.check_program(value).await
    }

    async fn read(&self, _type_name: &str, object: &Object) -> Result<Option<Object>, Diagnostic> {
        self.refresh(object).await
    }

    async fn abandoned(&self, object: &Object) -> Result<Vec<Abandoned>, Diagnostic> {
        self.platforms.abandoned(&self.connector, object).await
    }

    async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostics> {
        Ok(self.plan_release(request).await?)
    }

    async fn plan_delete(&self, _type_name: &str, object: &Object) -> Result<Planned, Diagnostic> {
        self.plan_uninstall(object).await
    }

    async fn apply(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Applied {
        let outcome = match request.operation {
            Operation::Create { planned, .. } | Operation::Update { planned, .. } => {
                self.install(planned, request, context).await
            }
            Operation::Delete { prior, reviewed } => self.uninstall(prior, reviewed, context).await,
        };
        outcome.unwrap_or_else(Applied::Failed)
    }

    async fn recover(&self, request: RecoverRequest<'_>) -> Result<Leftover, Diagnostic> {
        self.leftover(request).await
    }

    async fn import(&self, _type_name: &str, id: &str) -> Result<Object, Diagnostic> {
        self.adopt(id).await
    }

    fn transcribe(&self, _type_name: &str, imported: &Object) -> Transcript {
        self.transcript(&imported.value)
    }

    fn fit_import(&self, _type_name: &str, imported: Object, proposed: &Value) -> Object {
        release::fit(imported, proposed)
    }
}
