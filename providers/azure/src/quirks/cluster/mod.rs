//! An AKS cluster: one resource to the user, but a cluster and a pool to Azure.

mod document;
mod plan;

use async_trait::async_trait;
use hullform_model::provider::{PlanRequest, Planned};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};
use hullform_schemas::JsonPath;

use super::{Quirks, invalid, node_pool};
use crate::arm::{Arm, Result, Route};
use crate::catalog::ResourceType;
use crate::data::not_found;
use crate::id::ResourceId;
use crate::job::Job;
use crate::kubeconfig::{self, Access};

const POOL: &str = "default_node_pool";
const ISSUER: &str = "oidc_issuer_enabled";

pub(super) struct Cluster;

#[async_trait]
impl Quirks for Cluster {
    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        let mut problems = node_pool::validate_scaling(config.at(&pool_path()), &pool_path());

        let (workload, issuer) = ("workload_identity_enabled", config.get(ISSUER));
        let lacks_issuer = issuer.is_null() || issuer.as_bool() == Some(false);
        if config.get(workload).as_bool() == Some(true) && lacks_issuer {
            let detail = format!("`{workload}` needs `{ISSUER} = true`.");
            problems.push(invalid(Path::attribute(workload), detail));
        }

        let path = Path::attribute("identity").index(0);
        let (kind, ids) = (config.at(&path).get("type"), config.at(&path).get("identity_ids"));
        if let Some(kind) = kind.as_str().filter(|_| !ids.is_unknown())
            && kind.eq_ignore_ascii_case("UserAssigned") != ids.children().next().is_some()
        {
            let detail = "`identity_ids` must be set if, and only if, `type` is `UserAssigned`.";
            problems.push(invalid(path.key("type"), detail));
        }
        problems
    }

    fn plan(&self, request: PlanRequest<'_>, planned: &mut Planned) -> Result<(), Diagnostics> {
        request.prior.map_or(Ok(()), |prior| plan::update(&prior.value, request.config, planned))
    }

    async fn describe(
        &self,
        _arm: &Arm,
        ty: &ResourceType,
        id: &ResourceId,
        mut document: Json,
        like: &Value,
    ) -> Result<Value> {
        let pool = like.at(&pool_path());
        document::expose(&mut document, id, pool.get("name").as_str());
        let value = ty.file.fields.from_json(&document, like);
        Ok(value.update_at(&pool_path().0, |found| node_pool::keep_count(found, pool)))
    }

    async fn open(&self, arm: &Arm, ty: &ResourceType, route: &Route) -> Result<Value> {
        let user = kubeconfig::fetch(arm, route, Access::User).await?;
        let user = user.ok_or_else(|| not_found(route))?;
        let admin = match user.uses_entra() {
            false => None,
            true => match kubeconfig::fetch(arm, route, Access::Admin).await {
                // Local accounts are disabled, or are not for this caller.
                Err(error) if error.has_status(400) || error.has_status(403) => None,
                fetched => fetched?,
            },
        };
        let transient = ty.file.fields.iter().filter(|field| field.transient);
        let mut opened =
            Value::object(transient.map(|field| (&field.name, Value::null(field.ty()))));
        for (name, found) in [("kube_config", Some(user)), ("kube_admin_config", admin)] {
            if let Some(found) = found {
                opened = opened.with(&format!("{name}_raw"), found.text.as_str());
                opened = opened.with(name, found.with_token(arm).await?.parts());
            }
        }
        Ok(opened)
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        let config = config.clone().update_at(&pool_path().0, node_pool::with_first_count);
        let mut document = job.new_document(&config);
        document::for_create(&mut document);
        job.put_new(&document).await
    }

    /// The control plane goes first, as no pool may run a newer version than it does.
    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        let fields = &job.ty.file.fields;
        let edit = |document: &mut Json| {
            document::expose(document, &job.route.id, None);
            fields.overlay(config, document);
            document::for_update(document);
        };
        job.modify(&job.route, edit).await?;

        let Some(field) = fields.get(POOL) else { return Ok(()) };
        let pool = config.at(&pool_path());
        let name = pool.get("name").as_str().unwrap_or_default();
        let overlay = |config: &Value, document: &mut Json| {
            field.fields.overlay(config, JsonPath::from("properties").entry(document));
            // Only in the cluster's own list is a pool's name among its properties.
            JsonPath::from("properties.name").remove(document);
        };
        node_pool::update(job, &job.route.child(&format!("agentPools/{name}"))?, pool, overlay)
            .await
    }

    async fn await_turn(&self, job: &Job<'_>) -> Result<()> {
        node_pool::await_cluster(job, &job.route).await
    }
}

fn pool_path() -> Path {
    Path::attribute(POOL).index(0)
}
