//! Presents a list of resource types as a provider.

use std::sync::Arc;

use async_trait::async_trait;
use hullform_model::provider::{
    Applied, ApplyRequest, Configuration, Object, Operation, PlanRequest, Planned, Provider,
    Session, StepContext, Transcript,
};
use hullform_model::schema::ProviderSchema;
use hullform_model::{Diagnostic, Diagnostics, Mode, Value};

use crate::resource::Resource;

pub(crate) struct Builtin {
    name: &'static str,
    schema: ProviderSchema,
    resources: Resources,
}

/// With nothing to connect to, the types are all that a session needs.
#[derive(Clone, Copy)]
struct Resources(&'static [&'static dyn Resource]);

impl Builtin {
    pub(crate) fn new(name: &'static str, resources: &'static [&'static dyn Resource]) -> Self {
        let schemas = resources.iter().map(|kind| (kind.name().to_owned(), kind.schema().into()));
        let schema = ProviderSchema { resources: schemas.collect(), ..ProviderSchema::default() };
        Self { name, schema, resources: Resources(resources) }
    }
}

impl Provider for Builtin {
    fn name(&self) -> &'static str {
        self.name
    }

    fn schema(&self) -> &ProviderSchema {
        &self.schema
    }

    fn validate(&self, _mode: Mode, type_name: &str, config: &Value) -> Diagnostics {
        self.resources.find(type_name).map_or_else(Diagnostics::from, |kind| kind.validate(config))
    }

    fn configure(&self, _configuration: Configuration) -> Result<Arc<dyn Session>, Diagnostic> {
        Ok(Arc::new(self.resources))
    }
}

impl Resources {
    fn find(self, type_name: &str) -> Result<&'static dyn Resource, Diagnostic> {
        self.0.iter().copied().find(|kind| kind.name() == type_name).ok_or_else(|| {
            Diagnostic::error("unknown resource type").detail(format!("`{type_name}` is none."))
        })
    }

    async fn perform(
        self,
        request: ApplyRequest<'_>,
        context: &dyn StepContext,
    ) -> Result<Applied, Diagnostic> {
        let kind = self.find(&request.address.block.resource.type_name)?;
        if let Some(delay) = kind.delay(request.operation) {
            context.progress(&format!("sleeping for {delay:?}"));
            context.stand_by();
            tokio::time::sleep(delay).await;
        }
        let value = match request.operation {
            Operation::Create { planned, .. } => {
                let planned = planned.value.clone();
                // An RSA key or a bcrypt hash takes long enough to hold up other steps.
                let created = tokio::task::spawn_blocking(move || kind.create(planned)).await;
                created
                    .map_err(|error| Diagnostic::error("creation failed").caused_by(&error))??
            }
            Operation::Update { planned, .. } => kind.update(planned.value.clone()),
            Operation::Delete { .. } => return Ok(Applied::Deleted),
        };
        Ok(Applied::Written(value.into()))
    }
}

#[async_trait]
impl Session for Resources {
    async fn read(&self, _type_name: &str, object: &Object) -> Result<Option<Object>, Diagnostic> {
        Ok(Some(object.clone()))
    }

    async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostics> {
        let kind = self.find(&request.address.block.resource.type_name)?;
        // Arguments that were unknown when the configuration was validated may be known by now.
        kind.validate(request.config).into_result(())?;
        let prior = request.prior.map(|prior| &prior.value);
        Ok(kind.plan(prior, request.config, request.proposed.clone()))
    }

    async fn apply(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Applied {
        self.perform(request, context).await.unwrap_or_else(Applied::Failed)
    }

    /// `number` is the deprecated name of `numeric`.
    fn transcribe(&self, _type_name: &str, imported: &Object) -> Transcript {
        Transcript {
            value: imported.value.clone().with("number", Value::NULL),
            remarks: Vec::new(),
        }
    }

    async fn import(&self, type_name: &str, id: &str) -> Result<Object, Diagnostic> {
        let kind = self.find(type_name)?;
        let schema = kind.schema();
        let empty = schema.empty();
        Ok(kind.import(id, schema.propose(&empty, Some(&empty)))?.into())
    }
}
