//! Role assignments: a role by name, a name that is a GUID, and principals that are slow to appear.

use async_trait::async_trait;
use hullform_model::provider::{Capability, PlanRequest, Planned};
use hullform_model::{Diagnostic, Diagnostics, Json, Value};
use uuid::Uuid;

use super::{Quirks, exactly_one, provide, text};
use crate::arm::{Arm, Backoff, Result, Route, odata_string};
use crate::catalog::ResourceType;
use crate::document::at;
use crate::id::{ResourceId, last_segment};
use crate::job::Job;

const ROLE_NAME: &str = "role_definition_name";
const ROLE_ID: &str = "role_definition_id";
/// About five minutes, for a managed identity that we have seen for ourselves.
const KNOWN_PRINCIPAL_PAUSES: u32 = 38;
/// Under a minute for any other, since a mistyped ID gives the same error for ever.
const OTHER_PRINCIPAL_PAUSES: u32 = 12;

pub(super) struct RoleAssignment;

#[async_trait]
impl Quirks for RoleAssignment {
    fn grant(&self) -> Option<(&'static str, &'static str)> {
        Some((Capability::ROLE, "principal_id"))
    }

    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        exactly_one(config, ROLE_NAME, ROLE_ID).into_iter().collect()
    }

    fn transcribed(&self, imported: Value) -> Value {
        let redundant = if imported.get(ROLE_NAME).is_null() { ROLE_NAME } else { ROLE_ID };
        imported.with(redundant, Value::NULL).with("name", Value::NULL)
    }

    fn plan(&self, request: PlanRequest<'_>, planned: &mut Planned) -> Result<(), Diagnostics> {
        let config = request.config;
        if request.prior.is_none()
            && config.get("name").is_null()
            && let Some(name) = derived_name(config)
        {
            planned.value = planned.value.clone().with("name", name);
        }
        provide(planned, Capability::ROLE, config.get("principal_id"));
        Ok(())
    }

    async fn describe(
        &self,
        arm: &Arm,
        ty: &ResourceType,
        _route: &Route,
        document: Json,
        like: &Value,
    ) -> Result<Value> {
        let value = ty.file.fields.from_json(&document, like);
        let Some(role) = value.get(ROLE_ID).as_str().filter(|_| value.get(ROLE_NAME).is_null())
        else {
            return Ok(value);
        };
        let definition = arm.get(&ty.at(ResourceId::parse(role)?)).await?.unwrap_or_default();
        Ok(value.with(ROLE_NAME, text(&definition["properties"]["roleName"])))
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        let mut config = config.clone();
        if let Some(name) = config.get(ROLE_NAME).as_str() {
            let role = find_role(job, &config, name).await?;
            config = config.with(ROLE_ID, role);
        }
        let skips_check = config.get("skip_service_principal_aad_check").as_bool() == Some(true);
        let principal = config.get("principal_id").as_str().unwrap_or_default();
        let is_known = job.arm.principals.contains(principal);
        if (skips_check || is_known) && config.get("principal_type").is_null() {
            config = config.with("principal_type", "ServicePrincipal");
        }
        let document = job.new_document(&with_condition_version(&config));
        let mut backoff = Backoff::limited(if is_known {
            KNOWN_PRINCIPAL_PAUSES
        } else {
            OTHER_PRINCIPAL_PAUSES
        });
        loop {
            match job.put_new(&document).await {
                Err(error) if error.has_code("PrincipalNotFound") => {
                    job.context
                        .progress("waiting for Entra ID to know the principal (PrincipalNotFound)");
                    if !backoff.pause().await {
                        return Err(error);
                    }
                }
                Err(error) if error.has_code("RoleAssignmentExists") => {
                    let twin = find_twin(job, &config).await.ok().flatten();
                    return Err(twin.map_or(error, |id| job.in_use(&id).into()));
                }
                done => return done,
            }
        }
    }

    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        let config = with_condition_version(config);
        let edit = |document: &mut Json| {
            job.overlay(&config, document);
            if document["properties"]["condition"].is_null() {
                at("properties.conditionVersion").remove(document);
            }
        };
        job.modify(&job.route, edit).await
    }
}

/// Azure takes no condition without a version.
fn with_condition_version(config: &Value) -> Value {
    match !config.get("condition").is_null() && config.get("condition_version").is_null() {
        true => config.clone().with("condition_version", "2.0"),
        false => config.clone(),
    }
}

/// The same in every run, so that a repeated create cannot grant twice. The role goes in as it
/// was written, so that a plan needs no connection to know the name.
fn derived_name(config: &Value) -> Option<String> {
    let role = config.get(ROLE_NAME).as_str().or(config.get(ROLE_ID).as_str().map(last_segment))?;
    let grant = [config.get("scope").as_str()?, role, config.get("principal_id").as_str()?];
    Some(Uuid::new_v5(&Uuid::NAMESPACE_URL, grant.join("\n").to_lowercase().as_bytes()).to_string())
}

async fn find_role(job: &Job<'_>, config: &Value, name: &str) -> Result<String> {
    let filter = format!("roleName eq {}", odata_string(name));
    let found = job.arm.list(&in_scope(job, config, "roleDefinitions")?, Some(&filter)).await?;
    match (found.len(), found.first().and_then(|role| role["id"].as_str())) {
        (1, Some(id)) => Ok(id.to_owned()),
        (count, _) => Err(Diagnostic::error("cannot find the role")
            .detail(format!("{count} roles are called {name:?} in this scope."))
            .hint(format!("check the name and the scope, or set `{ROLE_ID}`"))
            .argument(ROLE_NAME)
            .into()),
    }
}

/// The same grant under another name.
async fn find_twin(job: &Job<'_>, config: &Value) -> Result<Option<ResourceId>> {
    let written = |name| config.get(name).as_str().unwrap_or_default();
    let filter = format!("principalId eq {}", odata_string(written("principal_id")));
    let found = job.arm.list(&in_scope(job, config, "roleAssignments")?, Some(&filter)).await?;
    let twin = found.iter().find(|assignment| {
        let live = |key| assignment["properties"][key].as_str().unwrap_or_default();
        live("scope").eq_ignore_ascii_case(written("scope"))
            && live("principalId").eq_ignore_ascii_case(written("principal_id"))
            && last_segment(live("roleDefinitionId"))
                .eq_ignore_ascii_case(last_segment(written(ROLE_ID)))
    });
    Ok(twin.and_then(|twin| ResourceId::parse(twin["id"].as_str()?).ok()))
}

fn in_scope(job: &Job<'_>, config: &Value, collection: &str) -> Result<Route, Diagnostic> {
    let scope = ResourceId::parse(config.get("scope").as_str().unwrap_or_default())?;
    job.ty.at(scope).child(&format!("providers/Microsoft.Authorization/{collection}"))
}
