//! An AKS cluster: one resource to the user, but a cluster and a pool to Azure.

mod document;
mod maintenance;
mod migration;
mod plan;
mod rules;

use async_trait::async_trait;
use hullform_model::provider::{
    Applied, ApplyRequest, Capability, Need, Object, Operation, PlanRequest, Planned, Subject,
};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};
use serde_json::json;

use self::migration::Step;
use super::pool::rotation::Turn;
use super::pool::{self, PoolEdit, Rotation};
use super::{Quirks, is_word, midway};
use crate::arm::{Arm, Progress, Result, Route};
use crate::catalog::{ResourceType, not_found};
use crate::document::at;
use crate::id::ResourceId;
use crate::job::Job;
use crate::kubeconfig::{self, Access};
use crate::notes::Notes;

const POOL: &str = "default_node_pool";
const ENTRA: &str = "azure_active_directory_role_based_access_control";
pub(crate) const AUTO_PROVISIONING: &str = "node_provisioning_profile";
const ISSUER: &str = "oidc_issuer_enabled";

pub(super) struct Cluster;

#[async_trait]
impl Quirks for Cluster {
    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        rules::validate(config)
    }

    fn plan(&self, request: PlanRequest<'_>, planned: &mut Planned) -> Result<(), Diagnostics> {
        planned.loss = Some("the cluster with everything that runs or is stored in it".to_owned());
        // AKS uses its identity while it creates the cluster, on a subnet or zone of the user's.
        let identities = request.config.get("identity").item(0).get("identity_ids").children();
        planned.links.needs.extend(identities.filter_map(Subject::of).map(|subject| Need {
            capability: Capability { kind: Capability::ROLE, subject, within: None },
            reason: "gives its identity a role".to_owned(),
        }));
        migration::provide_karpenter(request.address, planned);
        match request.prior {
            Some(prior) => plan::update(request.address, prior, request.config, planned),
            None => pool::check_first_count(request.config.at(&pool_path()), &pool_path()),
        }
    }

    /// The ID of one of its pools also says which is the default one.
    fn imported(&self, ty: &ResourceType, text: &str) -> Result<Value, Diagnostic> {
        let (id, pool) = text.split_once("/agentPools/").unzip();
        let cluster = Value::object([("id", ty.parse_id(id.unwrap_or(text))?.as_str().into())]);
        let named = |name: &str| Value::tuple([Value::object([("name", name.into())])]);
        Ok(cluster.with(POOL, pool.map_or(Value::NULL, named)))
    }

    fn transcribed(&self, imported: Value) -> Value {
        // The kubelet identity that AKS makes is in the node resource group, and goes with it.
        let identity = imported.get("kubelet_identity").item(0).get("user_assigned_identity_id");
        let identity = identity.as_str().and_then(|id| ResourceId::parse(id).ok());
        let group = identity.as_ref().and_then(|id| id.name_in("resourceGroups"));
        let cluster = match group.is_some_and(|it| is_word(imported.get("node_resource_group"), it))
        {
            true => imported.with("kubelet_identity", Value::NULL),
            false => imported,
        };
        let with_ranges_once = |network: Value| {
            ["pod_cidrs", "service_cidrs"].into_iter().fold(network, |network, ranges| {
                let is_single = network.get(ranges).children().count() == 1;
                if is_single { network.with(ranges, Value::NULL) } else { network }
            })
        };
        cluster
            .update_at(&Path::attribute("network_profile").index(0).0, with_ranges_once)
            .update_at(&pool_path().0, pool::without_autoscaled_count)
    }

    /// Midway through a rotation the default pool may be missing, and that is no drift.
    async fn refresh(
        &self,
        arm: &Arm,
        ty: &ResourceType,
        route: &Route,
        stored: &Object,
    ) -> Result<Option<Object>> {
        let mut found = ty.read(arm, route, stored).await?;
        if let Some(found) = &mut found
            && Notes::of(stored).rotation.as_ref().is_some_and(Rotation::is_midway)
        {
            found.value = found.value.clone().with(POOL, stored.value.get(POOL).clone());
        }
        Ok(found.map(|cluster| pool::excusing_count(cluster, pool_path())))
    }

    fn note(&self, document: &Json, like: &Value, notes: &mut Notes) {
        notes.against_auto_provisioning = document::against_auto_provisioning(document);
        let name = pool_name(like);
        if name.is_none() {
            let others = document::system_pools(document).skip(1);
            notes.rival_pools =
                others.filter_map(|pool| pool["name"].as_str()).map(str::to_owned).collect();
        }
        // A cluster calls itself sound whatever has become of its pools.
        let state = document::default_pool(document, name)
            .and_then(|pool| pool["provisioningState"].as_str());
        if let Some(state) = state.filter(|state| Progress::named(state) == Progress::Failed) {
            notes.provisioning_state = Some(state.to_owned());
        }
    }

    async fn describe(
        &self,
        arm: &Arm,
        ty: &ResourceType,
        route: &Route,
        mut document: Json,
        like: &Value,
    ) -> Result<Value> {
        document::expose(&mut document, &route.id, pool_name(like));
        // AKS adds this when any pool first autoscales, which is no drift of the cluster's.
        if like.get("auto_scaler_profile").items() == Some(&[]) {
            at("properties.autoScalerProfile").remove(&mut document);
        }
        maintenance::expose(arm, route, like, &mut document).await?;
        Ok(ty.file.fields.from_json(&document, like))
    }

    async fn open(&self, arm: &Arm, ty: &ResourceType, value: &Value) -> Result<Value> {
        let route = &ty.route(None, value)?;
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

    async fn apply(&self, job: &Job<'_>, request: ApplyRequest<'_>) -> Result<Applied> {
        let (Some(phase), Operation::Update { prior, config, planned }) =
            (request.phase, request.operation)
        else {
            return job.run(request).await;
        };
        if let Some(step) = Step::named(phase) {
            if planned.phases.last().is_some_and(|last| last.name == phase) {
                return job.run(request).await;
            }
            job.limit(config, "update", step.take(job, config)).await?;
            return midway(job, prior).await;
        }
        if planned.phases.first().is_some_and(|first| first.name == phase) {
            job.limit(config, "update", prepare_for_pool(job, config)).await?;
        }
        let (cluster, edit) = (job.route.clone(), pool_edit(job, config)?);
        let turn = Turn { job, cluster, prior: prior.value.at(&pool_path()), edit };
        turn.run(request, prior, config, planned).await
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        let config = config.clone().update_at(&pool_path().0, pool::for_create);
        let mut document = job.new_document(&config);
        document::for_create(&mut document);
        job.put_new(&document).await?;
        maintenance::write(job, &config).await
    }

    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        prepare_for_pool(job, config).await?;
        update_pool(job, config).await?;
        if migration::due(job, config).any(|step| step == Step::AutoProvisioning) {
            Step::AutoProvisioning.take(job, config).await?;
        }
        maintenance::write(job, config).await
    }

    async fn await_turn(&self, job: &Job<'_>) -> Result<()> {
        pool::await_cluster(job, &job.route).await
    }
}

async fn prepare_for_pool(job: &Job<'_>, config: &Value) -> Result<()> {
    for step in migration::due(job, config).filter(|step| *step < Step::AutoscalerOff) {
        step.take(job, config).await?;
    }
    Ok(())
}

async fn update_pool(job: &Job<'_>, config: &Value) -> Result<()> {
    let name = config.at(&pool_path()).get("name").as_str().unwrap_or_default();
    pool_edit(job, config)?.update(job, &job.route.child(&format!("agentPools/{name}"))?).await
}

fn pool_edit<'a>(job: &'a Job<'_>, config: &'a Value) -> Result<PoolEdit<'a>, Diagnostic> {
    let missing = || Diagnostic::error("invalid schema file").detail(format!("It lacks `{POOL}`."));
    Ok(PoolEdit {
        fields: &job.fields.get(POOL).ok_or_else(missing)?.fields,
        is_profile: true,
        base: json!({"properties": job.ty.file.base[document::DEFAULT_POOL]}),
        config: config.at(&pool_path()),
    })
}

/// `None` only for an import. Once its own pool is known to be gone, no other may be taken for it.
fn pool_name(cluster: &Value) -> Option<&str> {
    let is_gone = cluster.get(POOL).items() == Some(&[]);
    cluster.get(POOL).item(0).get("name").as_str().or(is_gone.then_some(""))
}

fn pool_path() -> Path {
    Path::attribute(POOL).index(0)
}

fn mode_path() -> Path {
    Path::attribute(AUTO_PROVISIONING).index(0).key("mode")
}

fn network_path(name: &str) -> Path {
    Path::attribute("network_profile").index(0).key(name)
}
