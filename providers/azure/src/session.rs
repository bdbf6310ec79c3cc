//! The configured provider.

use std::sync::Arc;

use async_trait::async_trait;
use hullform_model::provider::{
    Applied, ApplyRequest, Object, Operation, PlanRequest, Planned, Session, StepContext,
};
use hullform_model::{Diagnostic, Diagnostics, Mode, Value};

use crate::arm::Result;
use crate::catalog::Catalog;
use crate::connection::Connection;
use crate::job::Job;
use crate::settings::Features;
use crate::{data, plan, timeouts};

pub(crate) struct AzureSession {
    pub catalog: Arc<Catalog>,
    pub connection: Arc<Connection>,
    pub features: Features,
}

impl AzureSession {
    async fn run(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Result<Applied> {
        let address = request.address;
        let ty = self.catalog.get(address.type_name())?;
        let arm = self.connection.arm().await?;
        let route = match request.operation {
            Operation::Create { planned, .. } => {
                ty.at(ty.template().render(Some(&arm.subscription_id), &planned.value)?)
            }
            Operation::Update { prior, .. } | Operation::Delete { prior } => ty.route_of(prior)?,
        };
        Job { arm, ty, features: self.features, context, address, route }.run(request).await
    }
}

#[async_trait]
impl Session for AzureSession {
    async fn ready(&self) -> Result<(), Diagnostic> {
        if self.connection.settings().is_some() {
            self.connection.arm().await?.token().await?;
        }
        Ok(())
    }

    async fn read(&self, type_name: &str, object: &Object) -> Result<Option<Object>, Diagnostic> {
        let (ty, arm) = (self.catalog.get(type_name)?, self.connection.arm().await?);
        let route = ty.route_of(object)?;
        timeouts::reading(&object.value, ty.read(arm, &route, &object.value)).await
    }

    async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostics> {
        let ty = self.catalog.get(request.address.type_name())?;
        let subscription_id = self.connection.settings().and_then(|s| s.subscription_id.as_deref());
        plan::plan(ty, subscription_id, request)
    }

    fn delete_locks(&self, type_name: &str, object: &Object) -> Vec<String> {
        self.catalog.get(type_name).map(|ty| ty.locks(&object.value)).unwrap_or_default()
    }

    async fn apply(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Applied {
        self.run(request, context).await.unwrap_or_else(|error| Applied::Failed(error.into()))
    }

    async fn import(&self, type_name: &str, id: &str) -> Result<Object, Diagnostic> {
        let ty = self.catalog.get(type_name)?;
        let route = ty.at(ty.parse_id(id)?);
        let arm = self.connection.arm().await?;
        let found = timeouts::reading(&Value::NULL, ty.read(arm, &route, &Value::NULL)).await?;
        found.ok_or_else(|| data::not_found(&route))
    }

    async fn read_data(&self, type_name: &str, config: &Value) -> Result<Object, Diagnostic> {
        let arm = self.connection.arm().await?;
        timeouts::reading(config, data::read(arm, &self.catalog, type_name, config)).await
    }

    async fn open(&self, _: Mode, type_name: &str, object: &Object) -> Result<Value, Diagnostic> {
        let Ok(ty) = self.catalog.get(type_name) else { return Ok(Value::object::<String>([])) };
        let (arm, route) = (self.connection.arm().await?, ty.route_of(object)?);
        timeouts::reading(&object.value, ty.quirks.open(arm, ty, &route)).await
    }
}
