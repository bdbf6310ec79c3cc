//! A federated credential names its identity by either of two arguments.

use async_trait::async_trait;
use hullform_model::provider::{Capability, Federation, PlanRequest, Planned, Subject};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};

use super::{Quirks, exactly_one, invalid, provide};
use crate::arm::{Arm, Result, Route};
use crate::catalog::ResourceType;
use crate::id::ResourceId;

const IDENTITY: &str = "user_assigned_identity_id";
const PARENT: &str = "parent_id";
const GROUP: &str = "resource_group_name";

pub(super) struct FederatedCredential;

#[async_trait]
impl Quirks for FederatedCredential {
    fn transcribed(&self, imported: Value) -> Value {
        imported.with(PARENT, Value::NULL).with(GROUP, Value::NULL)
    }

    fn grant(&self) -> Option<(&'static str, &'static str)> {
        Some((Capability::FEDERATED_CREDENTIAL, IDENTITY))
    }

    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        let id = identity(config).as_str().and_then(|id| ResourceId::parse(id).ok());
        let actual = id.as_ref().and_then(|id| id.name_in("resourceGroups"));
        let wrong_group = actual
            .zip(config.get(GROUP).as_str())
            .filter(|(actual, written)| actual.to_lowercase() != written.to_lowercase())
            .map(|(actual, _)| {
                invalid(Path::attribute(GROUP), format!("The identity is in `{actual}`."))
            });
        exactly_one(config, IDENTITY, PARENT).into_iter().chain(wrong_group).collect()
    }

    fn plan(&self, request: PlanRequest<'_>, planned: &mut Planned) -> Result<(), Diagnostics> {
        let identity = identity(request.config);
        if request.prior.is_none() {
            let both = planned.value.clone().with(IDENTITY, identity.clone());
            planned.value = both.with(PARENT, identity.clone());
        }
        provide(planned, Capability::FEDERATED_CREDENTIAL, identity);
        if let Some((identity, subject)) =
            Subject::of(identity).zip(request.config.get("subject").as_str())
        {
            planned.facts.add(Federation { identity, subject: subject.to_owned() });
        }
        Ok(())
    }

    async fn describe(
        &self,
        _arm: &Arm,
        ty: &ResourceType,
        route: &Route,
        document: Json,
        like: &Value,
    ) -> Result<Value> {
        let value = ty.file.fields.from_json(&document, like);
        let group = route.id.name_in("resourceGroups").unwrap_or_default();
        let derived = value.clone().with(PARENT, value.get(IDENTITY).clone()).with(GROUP, group);
        Ok(ty.file.fields.respell(&derived, &value))
    }
}

fn identity(config: &Value) -> &Value {
    config.get(if config.get(IDENTITY).is_null() { PARENT } else { IDENTITY })
}
