//! Node pools, a cluster's default one too: the count belongs to the autoscaler while that is on.

use async_trait::async_trait;
use hullform_model::provider::{NodePool, PlanRequest, Planned};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Type, Value};
use hullform_schemas::JsonPath;

use super::{Quirks, forget, invalid};
use crate::arm::{Arm, Backoff, Progress, Result, Route};
use crate::catalog::ResourceType;
use crate::id::ResourceId;
use crate::job::Job;

const COUNT: &str = "node_count";
const AUTOSCALING: &str = "auto_scaling_enabled";

pub(super) struct Pool;

#[async_trait]
impl Quirks for Pool {
    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        validate_scaling(config, &Path::default())
    }

    fn plan(&self, request: PlanRequest<'_>, planned: &mut Planned) -> Result<(), Diagnostics> {
        let Some(prior) = request.prior else { return Ok(()) };
        planned.value = plan_count(planned.value.clone(), &prior.value, request.config);
        if planned.value.get("orchestrator_version") != prior.value.get("orchestrator_version") {
            forget(&mut planned.value, &Path::attribute("node_image_version"));
        }
        Ok(())
    }

    async fn describe(
        &self,
        _arm: &Arm,
        ty: &ResourceType,
        _id: &ResourceId,
        document: Json,
        like: &Value,
    ) -> Result<Value> {
        Ok(keep_count(ty.file.fields.from_json(&document, like), like))
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        job.put_new(&job.new_document(&with_first_count(config.clone()))).await
    }

    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        update(job, &job.route, config, |config, pool| job.ty.file.fields.overlay(config, pool))
            .await
    }

    async fn await_turn(&self, job: &Job<'_>) -> Result<()> {
        let arguments = job.ty.template().arguments(&job.route.id).unwrap_or(Value::NULL);
        let cluster = arguments.get("kubernetes_cluster_id").as_str().unwrap_or_default();
        await_cluster(job, &job.ty.at(ResourceId::parse(cluster)?)).await
    }
}

fn autoscales(pool: &Value) -> bool {
    pool.get(AUTOSCALING).as_bool() == Some(true)
}

pub(super) fn validate_scaling(pool: &Value, at: &Path) -> Vec<Diagnostic> {
    if pool.get(AUTOSCALING).is_unknown() {
        return Vec::new();
    }
    let problem =
        |name: &str, rule: &str| invalid(at.clone().key(name), format!("`{name}` {rule}."));
    let bounds = ["min_count", "max_count"].into_iter().filter_map(|name| {
        match (autoscales(pool), pool.get(name)) {
            (true, bound) if bound.is_null() => Some(problem(name, "is needed for autoscaling")),
            (false, bound) if bound.as_number().is_some() => {
                Some(problem(name, "needs `auto_scaling_enabled = true`"))
            }
            _ => None,
        }
    });
    let order = [("min_count", "max_count"), ("min_count", COUNT), (COUNT, "max_count")];
    let order = order.into_iter().filter_map(|(low, high)| {
        let is_wrong = pool.get(low).as_i64()? > pool.get(high).as_i64()?;
        is_wrong.then(|| problem(low, &format!("must not exceed `{high}`")))
    });
    bounds.chain(order).collect()
}

pub(super) fn plan_count(planned: Value, prior: &Value, config: &Value) -> Value {
    let keeps_autoscalers_count = autoscales(prior) && config.get(COUNT).is_null();
    if autoscales(&planned) {
        planned.with(COUNT, prior.get(COUNT).clone())
    } else if keeps_autoscalers_count || planned.get(AUTOSCALING).is_unknown() {
        planned.with(COUNT, Value::unknown(Type::Number))
    } else {
        planned
    }
}

/// What the autoscaler does is not drift.
pub(super) fn keep_count(found: Value, like: &Value) -> Value {
    match like.get(COUNT) {
        count if autoscales(&found) && count.as_number().is_some() => {
            found.with(COUNT, count.clone())
        }
        _ => found,
    }
}

/// Azure wants a count even of a pool that autoscales.
pub(super) fn with_first_count(pool: Value) -> Value {
    let count = pool.get(COUNT).as_i64().or(pool.get("min_count").as_i64());
    pool.with(COUNT, count.unwrap_or(1))
}

/// `overlay` writes a configuration into the pool's document.
pub(super) async fn update(
    job: &Job<'_>,
    pool: &Route,
    config: &Value,
    overlay: impl Fn(&Value, &mut Json) + Sync,
) -> Result<()> {
    // The count is ours to set only once the autoscaler is off, which may take a write of its own.
    let uncounted = config.clone().with(COUNT, Value::NULL);
    let switch = JsonPath::from("properties.enableAutoScaling");
    let edit = |document: &mut Json| {
        let is_autoscaled = autoscales(config) || switch.get(document) == true;
        overlay(if is_autoscaled { &uncounted } else { config }, document);
    };
    job.modify(pool, edit).await?;
    job.modify(pool, edit).await
}

/// Waits until nothing runs on a cluster or its pools. AKS allows far more reads than writes.
pub(super) async fn await_cluster(job: &Job<'_>, cluster: &Route) -> Result<()> {
    let mut backoff = Backoff::new();
    loop {
        job.arm.settled(cluster, job.context).await?;
        let pools = job.arm.list(&cluster.child("agentPools")?, None).await?;
        let busy = pools.iter().find(|pool| Progress::of_resource(pool) == Progress::Running);
        let Some(busy) = busy else { return Ok(()) };
        let name = busy["name"].as_str().unwrap_or_default();
        job.context.progress(&format!("waiting for an operation on pool {name}"));
        backoff.pause().await;
    }
}

pub(crate) async fn node_pools(arm: &Arm, cluster: &Route) -> Result<Vec<NodePool>> {
    let pools = arm.list(&cluster.child("agentPools")?, None).await?;
    let describe = |pool: &Json| {
        let name = pool["name"].as_str().unwrap_or_default();
        let labels = pool["properties"]["nodeLabels"].as_object().into_iter().flatten();
        NodePool {
            id: format!("{}/agentPools/{name}", cluster.id),
            name: name.to_owned(),
            node_labels: labels
                .filter_map(|(key, label)| Some((key.clone(), label.as_str()?.to_owned())))
                .collect(),
        }
    };
    Ok(pools.iter().map(describe).collect())
}
