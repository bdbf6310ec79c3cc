//! The provider and its sessions, which hand each call to the lifecycle of one resource type.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use hullform_model::host::Host;
use hullform_model::provider::{
    Abandoned, Applied, ApplyRequest, Configuration, Leftover, ManagedClusters, Object, Operation,
    PlanRequest, Planned, Provider, RecoverRequest, Review, Session, StepContext, Transcript,
};
use hullform_model::schema::{Block, ProviderSchema, ResourceSchema};
use hullform_model::{Diagnostic, Diagnostics, Mode, Value};

use crate::checks::{self, Check};
use crate::lifecycle::{self, Lifecycle};
use crate::{Connector, Platforms, ResourceType, connection_block, data, lacking, resource};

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
        let types = resource::built_in().chain(platforms.resources.clone());
        let schema = ProviderSchema {
            config: settings_block(),
            resources: checks::schemas().collect(),
            data_sources: data::schemas(),
        };
        Self::serving(types, schema, host, clusters, platforms.clone())
    }

    /// `schema` is given the resource types.
    pub(crate) fn serving(
        types: impl Iterator<Item = Arc<dyn ResourceType>>,
        mut schema: ProviderSchema,
        host: Host,
        clusters: Arc<dyn ManagedClusters>,
        platforms: Platforms,
    ) -> Self {
        let types: ResourceTypes = types.map(|ty| (ty.name().to_owned(), ty)).collect();
        let resources = types.iter().map(|(name, ty)| {
            let alias_of = ty.alias_of().map(str::to_owned);
            (name.clone(), ResourceSchema { alias_of, ..lifecycle::block(&**ty).into() })
        });
        schema.resources.extend(resources);
        Self { host, clusters, platforms, types, schema }
    }
}

fn settings_block() -> Block {
    connection_block()
        .needless("ignore_annotations", "Annotations that you do not declare are always ignored")
        .needless("ignore_labels", "Labels that you do not declare are always ignored")
        .needless("experiments", "`kubernetes_manifest` is always available")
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

    fn validate(&self, mode: Mode, type_name: &str, config: &Value) -> Diagnostics {
        if let Some(check) = Check::named(type_name) {
            return check.validate(config);
        }
        let validate =
            |ty: &Arc<dyn ResourceType>| lifecycle::validate(&**ty, &self.platforms, config);
        self.types
            .get(type_name)
            .filter(|_| mode == Mode::Managed)
            .map(validate)
            .unwrap_or_default()
    }

    fn way_out(&self, mode: Mode, type_name: &str) -> Option<String> {
        lacking::way_out(mode, type_name)
    }

    fn inherit(&self, type_name: &str, value: Value) -> Result<Value, Diagnostic> {
        let Some(ty) = self.types.get(type_name) else { return Ok(value) };
        Ok(ty.marked(ty.inherited(ty.completed(&value, value.clone())?)))
    }

    fn rules(&self) -> Vec<&'static str> {
        [self.platforms.rule_names, &[crate::review::FEDERATED_SUBJECT]].concat()
    }

    fn reviews(&self) -> Vec<Arc<dyn Review>> {
        let own: Arc<dyn Review> = Arc::new(crate::review::Clusters);
        self.platforms.reviews.iter().cloned().chain([own]).collect()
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
        Ok(Lifecycle { ty, connector: &self.connector, platforms: &self.platforms })
    }
}

#[async_trait]
impl Session for KubernetesSession {
    async fn ready(&self) -> Result<(), Diagnostic> {
        self.connector.ready()
    }

    async fn read(&self, type_name: &str, object: &Object) -> Result<Option<Object>, Diagnostic> {
        match Check::named(type_name) {
            Some(_) => Check::read(&self.connector, object).await,
            None => self.lifecycle(type_name)?.read(object).await,
        }
    }

    async fn abandoned(&self, object: &Object) -> Result<Vec<Abandoned>, Diagnostic> {
        self.platforms.abandoned(&self.connector, object).await
    }

    async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostics> {
        let type_name = request.address.type_name();
        match Check::named(type_name) {
            Some(check) => Ok(check.plan(&self.connector, &self.platforms, request).await?),
            None => self.lifecycle(type_name)?.plan(request).await,
        }
    }

    async fn plan_delete(&self, type_name: &str, object: &Object) -> Result<Planned, Diagnostic> {
        match Check::named(type_name) {
            Some(_) => Ok(Value::NULL.into()),
            None => self.lifecycle(type_name)?.plan_delete(object).await,
        }
    }

    async fn apply(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Applied {
        let step = async {
            if let Some(check) = Check::named(request.address.type_name()) {
                return check.apply(&self.connector, request, context).await;
            }
            let lifecycle = self.lifecycle(request.address.type_name())?;
            match request.operation {
                Operation::Create { planned, .. } => {
                    lifecycle.write(None, &planned.value, request, context).await
                }
                Operation::Update { prior, planned, .. } => {
                    lifecycle.write(Some(prior), &planned.value, request, context).await
                }
                Operation::Delete { prior, reviewed } => {
                    lifecycle.delete(prior, reviewed, context).await.map(|()| Applied::Deleted)
                }
            }
        };
        step.await.unwrap_or_else(Applied::Failed)
    }

    async fn recover(&self, request: RecoverRequest<'_>) -> Result<Leftover, Diagnostic> {
        let type_name = request.address.type_name();
        match Check::named(type_name) {
            Some(_) => Check::recover(&self.connector, request).await,
            None => self.lifecycle(type_name)?.recover(request).await,
        }
    }

    async fn import(&self, type_name: &str, id: &str) -> Result<Object, Diagnostic> {
        if Check::named(type_name).is_some() {
            return Err(Diagnostic::error("import is not supported")
                .detail("A check leaves nothing in the cluster to import."));
        }
        self.lifecycle(type_name)?.import(id).await
    }

    fn fit_import(&self, type_name: &str, imported: Object, proposed: &Value) -> Object {
        match self.lifecycle(type_name) {
            Ok(lifecycle) => lifecycle.fit_import(imported, proposed),
            Err(_) => imported,
        }
    }

    fn transcribe(&self, type_name: &str, imported: &Object) -> Transcript {
        match self.lifecycle(type_name) {
            Ok(lifecycle) => lifecycle.transcribe(imported),
            Err(_) => Transcript { value: imported.value.clone(), remarks: Vec::new() },
        }
    }

    async fn read_data(&self, type_name: &str, config: &Value) -> Result<Object, Diagnostic> {
        data::read(&self.connector, type_name, config).await
    }

    async fn open(
        &self,
        mode: Mode,
        type_name: &str,
        object: &Object,
    ) -> Result<Value, Diagnostic> {
        match mode {
            Mode::Managed => resource::open_token(&self.connector, object).await,
            Mode::Data => data::open(&self.connector, type_name, object).await,
        }
    }
}
