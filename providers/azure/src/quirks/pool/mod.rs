//! Node pools, a cluster's default one too: the count belongs to the autoscaler while that is on.

pub(super) mod image;
pub(super) mod rotation;
pub(super) mod scaling;
pub(crate) mod spot;

use async_trait::async_trait;
use hullform_model::provider::{
    Applied, ApplyRequest, NodePool, Object, Operation, PlanRequest, Planned,
};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Type, Value};
use hullform_schemas::Fields;

use super::{Quirks, forget, invalid, midway};
use crate::arm::{Arm, Backoff, Progress, Result, Route};
use crate::catalog::ResourceType;
use crate::document::at;
use crate::job::Job;
use crate::notes::Notes;
pub(crate) use rotation::Rotation;
use rotation::{SPARE_NAME, Turn};

const COUNT: &str = "node_count";
const AUTOSCALING: &str = "auto_scaling_enabled";

pub(super) struct Pool;

pub(super) fn without_autoscaled_count(pool: Value) -> Value {
    if autoscales(&pool) { pool.with(COUNT, Value::NULL) } else { pool }
}

#[async_trait]
impl Quirks for Pool {
    fn transcribed(&self, imported: Value) -> Value {
        without_autoscaled_count(imported)
    }

    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        let mut problems = validate(config, &Path::default());
        if !spot::is_spot(config) && !config.get("priority").is_unknown() {
            let is_set =
                |name: &&str| !config.get(name).is_null() && !config.get(name).is_unknown();
            problems.extend(["eviction_policy", "spot_max_price"].into_iter().filter(is_set).map(
                |name| {
                    invalid(Path::attribute(name), format!("`{name}` needs `priority = \"Spot\"`."))
                },
            ));
        }
        problems
    }

    fn plan(&self, request: PlanRequest<'_>, planned: &mut Planned) -> Result<(), Diagnostics> {
        let (config, at) = (request.config, &Path::default());
        let Some(object) = request.prior else { return check_first_count(config, at) };
        let prior = &object.value;
        image::allow_change(prior, at, planned);
        let mut pool = spot::respell(plan_count(planned.value.clone(), prior, config), prior);

        let mut causes = planned.replace.iter().filter_map(|cause| cause.path.as_ref());
        let needs_new = ["name", "kubernetes_cluster_id", "priority"].map(Path::attribute);
        let may_rotate = !config.get(SPARE_NAME).is_null() || Notes::of(object).rotation.is_some();
        if may_rotate && !causes.any(|path| needs_new.contains(path)) {
            let must_rebuild = !std::mem::take(&mut planned.replace).is_empty();
            pool = rotation::plan(object, [prior, config], pool, must_rebuild, planned);
        }
        let changes = |name| pool.get(name) != prior.get(name);
        if changes("orchestrator_version") || changes(image::OS_SKU) || !planned.phases.is_empty() {
            forget(&mut pool, &Path::attribute("node_image_version"));
        }
        scaling::plan(prior, config, planned);
        planned.value = pool;
        Ok(())
    }

    /// Midway through a rotation the pool may be missing, but its spare must not be forgotten.
    async fn refresh(
        &self,
        arm: &Arm,
        ty: &ResourceType,
        route: &Route,
        stored: &Object,
    ) -> Result<Option<Object>> {
        if let Some(rotation) = Notes::of(stored).rotation.filter(Rotation::is_midway)
            && arm.get(&rotation.spare(&route.parent()?)?).await?.is_some()
        {
            return Ok(Some(stored.clone()));
        }
        let found = ty.read(arm, route, stored).await?;
        Ok(found.map(|pool| excusing_count(pool, Path::default())))
    }

    async fn describe(
        &self,
        _arm: &Arm,
        ty: &ResourceType,
        _route: &Route,
        document: Json,
        like: &Value,
    ) -> Result<Value> {
        Ok(spot::respell(ty.file.fields.from_json(&document, like), like))
    }

    async fn apply(&self, job: &Job<'_>, request: ApplyRequest<'_>) -> Result<Applied> {
        let (Some(phase), Operation::Update { prior, config, planned }) =
            (request.phase.filter(|phase| *phase != scaling::RESIZE), request.operation)
        else {
            return job.run(request).await;
        };
        if phase == scaling::STOP {
            let uncounted = config.clone().with(COUNT, Value::NULL);
            job.limit(config, "update", self.update(job, &uncounted)).await?;
            return midway(job, prior).await;
        }
        let marked = spot::with_marks(config, &prior.value);
        let turn = Turn {
            job,
            cluster: job.route.parent()?,
            prior: &prior.value,
            edit: edit(job, &marked),
        };
        turn.run(request, prior, config, planned).await
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        job.put_new(&job.new_document(&for_create(config.clone()))).await
    }

    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        let config = spot::with_marks(config, job.prior.map_or(config, |prior| &prior.value));
        edit(job, &config).update(job, &job.route).await
    }

    async fn delete(&self, job: &Job<'_>) -> Result<()> {
        if let Some(rotation) = job.prior.and_then(|prior| Notes::of(prior).rotation) {
            job.delete_at(&rotation.spare(&job.route.parent()?)?).await?;
        }
        job.delete().await
    }

    async fn await_turn(&self, job: &Job<'_>) -> Result<()> {
        await_cluster(job, &job.route.parent()?).await
    }
}

fn edit<'a>(job: &'a Job<'_>, config: &'a Value) -> PoolEdit<'a> {
    PoolEdit { fields: &job.fields, is_profile: false, base: job.ty.file.base.clone(), config }
}

/// A pool's configuration, and how to write it into the pool's own document.
pub(super) struct PoolEdit<'a> {
    pub fields: &'a Fields,
    /// Whether the fields' paths are those of an entry in a cluster's list of pools.
    pub is_profile: bool,
    /// The document of a pool for which nothing is written.
    pub base: Json,
    pub config: &'a Value,
}

impl PoolEdit<'_> {
    pub(super) async fn update(&self, job: &Job<'_>, pool: &Route) -> Result<()> {
        // The count is ours to set only once the autoscaler is off, which may take a write of its own.
        let uncounted = self.config.clone().with(COUNT, Value::NULL);
        let edit = |document: &mut Json| {
            let is_autoscaled =
                autoscales(self.config) || document["properties"]["enableAutoScaling"] == true;
            self.overlay(if is_autoscaled { &uncounted } else { self.config }, document);
            if autoscales(self.config) {
                keep_count_within_bounds(document);
            }
        };
        job.modify(pool, edit).await?;
        job.modify(pool, edit).await
    }

    fn overlay(&self, config: &Value, document: &mut Json) {
        let config = &with_surge(config.clone());
        if self.is_profile {
            self.fields.overlay(config, at("properties").entry(document));
            at("properties.name").remove(document);
        } else {
            self.fields.overlay(config, document);
        }
    }
}

/// AKS refuses bounds that leave out the count which comes with them.
fn keep_count_within_bounds(pool: &mut Json) {
    let number = |key| pool["properties"][key].as_i64();
    if let (Some(count), Some(min), Some(max)) =
        (number("count"), number("minCount"), number("maxCount"))
    {
        *at("properties.count").entry(pool) = count.max(min).min(max).into();
    }
}

pub(crate) fn autoscales(pool: &Value) -> bool {
    pool.get(AUTOSCALING).as_bool() == Some(true)
}

pub(super) fn validate(pool: &Value, at: &Path) -> Vec<Diagnostic> {
    let mut problems = validate_scaling(pool, at);
    if pool.get(SPARE_NAME).as_str().is_some_and(|spare| pool.get("name").as_str() == Some(spare)) {
        let detail = format!("`{SPARE_NAME}` must differ from `name`.");
        problems.push(invalid(at.clone().key(SPARE_NAME), detail));
    }
    problems
}

fn validate_scaling(pool: &Value, at: &Path) -> Vec<Diagnostic> {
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
    bounds.chain(out_of_order(pool, at, ["min_count", "max_count"])).collect()
}

/// The count that is written matters only to a new pool. Later the bounds may leave it behind.
pub(super) fn check_first_count(pool: &Value, at: &Path) -> Result<(), Diagnostics> {
    let pairs = [["min_count", COUNT], [COUNT, "max_count"]].into_iter();
    Diagnostics::from_iter(pairs.filter_map(|pair| out_of_order(pool, at, pair))).into_result(())
}

fn out_of_order(pool: &Value, at: &Path, [low, high]: [&str; 2]) -> Option<Diagnostic> {
    let is_wrong = pool.get(low).as_i64()? > pool.get(high).as_i64()?;
    is_wrong.then(|| invalid(at.clone().key(low), format!("`{low}` must not exceed `{high}`.")))
}

pub(super) fn plan_count(planned: Value, prior: &Value, config: &Value) -> Value {
    let keeps_autoscalers_count = autoscales(prior) && config.get(COUNT).is_null();
    if prior.is_null() {
        planned
    } else if autoscales(&planned) {
        planned.with(COUNT, prior.get(COUNT).clone())
    } else if keeps_autoscalers_count || planned.get(AUTOSCALING).is_unknown() {
        planned.with(COUNT, Value::unknown(Type::Number))
    } else {
        planned
    }
}

/// What the autoscaler does is not drift.
pub(super) fn excusing_count(mut found: Object, pool: Path) -> Object {
    if autoscales(found.value.at(&pool)) {
        found.findings.not_drift.push(pool.key(COUNT));
    }
    found
}

/// Azure wants a count even of a pool that autoscales.
pub(super) fn for_create(pool: Value) -> Value {
    let count = pool.get(COUNT).as_i64().or(pool.get("min_count").as_i64());
    with_surge(pool.with(COUNT, count.unwrap_or(1)))
}

/// An upgrade either adds nodes or takes some down: exactly one of the two must be zero.
fn with_surge(pool: Value) -> Value {
    pool.update_at(&Path::attribute("upgrade_settings").index(0).0, |settings| {
        match (settings.get("max_surge").is_null(), settings.get("max_unavailable").as_str()) {
            (true, Some("0" | "0%")) => settings.with("max_surge", "10%"),
            (true, Some(_)) => settings.with("max_surge", "0"),
            _ => settings,
        }
    })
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
