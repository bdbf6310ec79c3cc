//! The configured provider.

use std::sync::Arc;

use async_trait::async_trait;
use hullform_model::provider::{
    Applied, ApplyRequest, Capability, Leftover, Note, NoteKind, Object, Operation, Part,
    PartAction, PlanRequest, Planned, RecoverRequest, Revocation, Session, StepContext, Subject,
    Transcript,
};
use hullform_model::{Diagnostic, Diagnostics, Mode, Type, Value};
use serde_json::json;

use crate::arm::{Progress, Result};
use crate::catalog::{Catalog, not_found};
use crate::connection::Connection;
use crate::job::Job;
use crate::notes::Notes;
use crate::quirks::CLUSTER;
use crate::settings::Features;
use crate::{capacity, claim, plan, timeouts};

pub(crate) struct AzureSession {
    pub catalog: &'static Catalog,
    pub connection: Arc<Connection>,
    pub features: Features,
}

impl AzureSession {
    async fn run(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Result<Applied> {
        let address = request.address;
        let ty = self.catalog.get(Mode::Managed, address.type_name())?;
        let arm = self.connection.arm().await?;
        // What an unfinished create wrote is taken back if it is no longer asked for.
        let begun = request.begun.map(|draft| claim::noted(draft, request.resume));
        let (prior, config, value) = match request.operation {
            Operation::Create { config, planned } => (begun.as_ref(), config, &planned.value),
            Operation::Update { prior, config, planned } => (Some(prior), config, &planned.value),
            Operation::Delete { prior, .. } => (Some(prior), &prior.value, &prior.value),
        };
        let before = prior.map(Notes::of).unwrap_or_default().written;
        let job = Job {
            route: ty.route(Some(&arm.subscription_id), value)?,
            fields: ty.file.fields.managed(config, &before),
            written: ty.file.fields.written(config),
            features: self.features,
            arm,
            ty,
            context,
            address,
            prior,
        };
        let config = &ty.file.fields.with_resets(config, &before);
        let operation = match request.operation {
            Operation::Update { prior, planned, .. } => {
                Operation::Update { prior, config, planned }
            }
            Operation::Create { planned, .. } if prior.is_some() => {
                Operation::Create { config, planned }
            }
            other => other,
        };
        let outcome = ty.quirks.apply(&job, ApplyRequest { operation, ..request }).await;
        // After a timeout, Azure may still be at it. A checkpoint keeps the step unfinished.
        if matches!((operation, &outcome), (Operation::Update { .. }, Err(error)) if !error.is_rejection())
            && request.phase.is_none()
        {
            context.checkpoint(json!({"outcome": "unknown"})).await?;
        }
        outcome
    }
}

fn failure(object: &Object) -> Option<String> {
    Notes::of(object).provisioning_state.filter(|state| Progress::named(state) == Progress::Failed)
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
        let (ty, arm) = (self.catalog.get(Mode::Managed, type_name)?, self.connection.arm().await?);
        let route = ty.route(None, &object.value)?;
        let refresh = ty.quirks.refresh(arm, ty, &route, object);
        let mut found = timeouts::reading(&object.value, refresh).await?;
        if let Some(found) = found.as_mut().filter(|_| failure(object).is_none()) {
            let part = Part::new(PartAction::Update, "provisioning state");
            found.findings.drift.extend(failure(found).map(|state| part.summarised(state)));
        }
        Ok(found)
    }

    async fn plan(&self, request: PlanRequest<'_>) -> Result<Planned, Diagnostics> {
        let (address, type_name) = (request.address, request.address.type_name());
        let ty = self.catalog.get(Mode::Managed, type_name)?;
        let mut planned = plan::plan(ty, self.connection.subscription_id(), request)?;
        // The engine plans each half of a replacement by itself.
        if planned.replace.is_empty() {
            let before = request.prior.map_or(Value::NULL, |prior| prior.value.clone());
            capacity::describe(type_name, Some(address), &before, &self.connection, &mut planned);
        }
        Ok(planned)
    }

    async fn plan_delete(&self, type_name: &str, object: &Object) -> Result<Planned, Diagnostic> {
        let mut planned = Planned::from(Value::NULL);
        capacity::describe(type_name, None, &object.value, &self.connection, &mut planned);
        let ty = self.catalog.get(Mode::Managed, type_name)?;
        if let Some((kind, argument)) = ty.quirks.grant()
            && let Some(subject) = Subject::of(object.value.get(argument))
        {
            planned.facts.add(Revocation(Capability { kind, subject, within: None }));
        }
        if type_name == CLUSTER {
            let route = ty.route(None, &object.value)?;
            let list = async {
                capacity::contents(self.connection.arm().await?, &route, &object.value).await
            };
            match timeouts::reading(&object.value, list).await {
                Ok(parts) => planned.parts = parts,
                Err(error) => planned
                    .notes
                    .push(Note::new(NoteKind::Unchecked, format!("what goes with it: {error}"))),
            }
        }
        Ok(planned)
    }

    fn delete_locks(&self, type_name: &str, object: &Object) -> Vec<String> {
        let Ok(ty) = self.catalog.get(Mode::Managed, type_name) else { return Vec::new() };
        ty.locks(ty.route(None, &object.value).ok().map(|route| route.id).as_ref(), &object.value)
    }

    async fn apply(&self, request: ApplyRequest<'_>, context: &dyn StepContext) -> Applied {
        self.run(request, context).await.unwrap_or_else(|error| Applied::Failed(error.into()))
    }

    async fn recover(&self, request: RecoverRequest<'_>) -> Result<Leftover, Diagnostic> {
        let ty = self.catalog.get(Mode::Managed, request.address.type_name())?;
        let look = claim::recover(self.connection.arm().await?, ty, request);
        Ok(timeouts::reading(&request.draft.value, look).await?)
    }

    async fn import(&self, type_name: &str, id: &str) -> Result<Object, Diagnostic> {
        let ty = self.catalog.get(Mode::Managed, type_name)?;
        let like = Object::from(ty.quirks.imported(ty, id)?);
        let (route, arm) = (ty.route(None, &like.value)?, self.connection.arm().await?);
        let found = timeouts::reading(&Value::NULL, ty.read(arm, &route, &like)).await?;
        found.ok_or_else(|| not_found(&route))
    }

    fn transcribe(&self, type_name: &str, imported: &Object) -> Transcript {
        let mut value = imported.value.clone();
        if let Ok(ty) = self.catalog.get(Mode::Managed, type_name) {
            value = ty.transcribed(value);
        }
        Transcript { value, remarks: Vec::new() }
    }

    async fn read_data(&self, type_name: &str, config: &Value) -> Result<Object, Diagnostic> {
        let (ty, arm) = (self.catalog.get(Mode::Data, type_name)?, self.connection.arm().await?);
        let found = timeouts::reading(config, ty.quirks.look_up(arm, ty, config)).await?;
        let value = found.value.with(timeouts::BLOCK, config.get(timeouts::BLOCK).clone());
        Ok(Object { value, ..found })
    }

    async fn open(
        &self,
        mode: Mode,
        type_name: &str,
        object: &Object,
    ) -> Result<Value, Diagnostic> {
        let (ty, arm) = (self.catalog.get(mode, type_name)?, self.connection.arm().await?);
        let opened = timeouts::reading(&object.value, ty.quirks.open(arm, ty, &object.value)).await;
        // A cluster whose creation failed, or that is being deleted, may have no credentials.
        let is_unsound = failure(object).is_some() || Notes::of(object).is_deleting();
        opened.or_else(|error| is_unsound.then(|| Value::unknown(Type::Dynamic)).ok_or(error))
    }
}
