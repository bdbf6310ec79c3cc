//! The rules of a Karpenter NodePool.

use std::time::Duration;

use async_trait::async_trait;
use hullform_kubernetes::readiness::{Condition, Readiness, condition};
use hullform_kubernetes::{Cluster, KindRules, ObjectRef, field_path};
use hullform_model::forecast::Amount;
use hullform_model::provider::machines::{Fleet, Priority, Sizes};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};

use super::claims::Owner;
use super::requirements::{self, Requirement};
use crate::manifest::{Manifest, changed, outside};
use crate::rules::{KARPENTER_NODE_POOL, KARPENTER_V1BETA1};

pub(crate) const CLASS: &str = "spec.template.spec.nodeClassRef";
const V1BETA1: &str = "karpenter.sh/v1beta1";

pub(super) struct NodePool;

#[async_trait]
impl KindRules for NodePool {
    fn validate(&self, pool: &Value) -> Diagnostics {
        let mut problems = Diagnostics::from_iter(requirements::check(pool));
        problems.extend(outside(KARPENTER_NODE_POOL, pool, "spec.weight", 1..=100));
        problems.extend(durations(pool).chain(budgets(pool)).chain(static_capacity(pool)));
        let steps = steps_to_v1(pool);
        if pool.text("apiVersion") == Some(V1BETA1) {
            let fix = "set `apiVersion` to `karpenter.sh/v1`".to_owned();
            let fix = steps.fold(fix, |fix, (_, step)| format!("{fix};\n{step}"));
            let error = KARPENTER_V1BETA1.error(
                field_path("apiVersion"),
                "v1beta1 NodePools are no longer served",
                fix,
            );
            problems.push(error.detail(
                "Karpenter for Azure 1.4 and later, and node auto-provisioning, serve only v1.",
            ));
        } else if pool.has("apiVersion") {
            let summary = "this is how v1beta1 spelt it";
            problems
                .extend(steps.map(|(field, step)| {
                    KARPENTER_V1BETA1.error(field_path(field), summary, step)
                }));
        }
        problems
    }

    fn immutable_changes(&self, before: &Value, after: &Value) -> Vec<Path> {
        let is_static = |pool: &Value| !pool.lacks("spec.replicas");
        let switch = (is_static(before) != is_static(after)).then(|| field_path("spec.replicas"));
        // A v1beta1 reference has no group, and the server works one out.
        let is_same_version = before.field("apiVersion") == after.field("apiVersion");
        let fixed =
            ["spec.template.spec.nodeClassRef.group", "spec.template.spec.nodeClassRef.kind"];
        changed([before, after], &fixed, &[])
            .into_iter()
            .filter(|_| is_same_version)
            .chain(switch)
            .collect()
    }

    /// Its nodes drain at the pace that their pods' budgets allow.
    fn timeout(&self) -> Duration {
        Duration::from_secs(30 * 60)
    }

    /// It says nothing about nodes, and v1beta1 says nothing at all.
    fn readiness(&self, live: &Json) -> Readiness {
        if live["apiVersion"] == V1BETA1 {
            return Readiness::Ready;
        }
        match Condition::find(live, "ValidationSucceeded") {
            Some(validation) if validation.is("False") => Readiness::Failed(validation.describe()),
            _ => condition(live, "Ready", "True"),
        }
    }

    /// It has no finalizer, and so goes before its machines do.
    async fn remains(
        &self,
        cluster: &Cluster,
        pool: &ObjectRef,
    ) -> Result<Vec<String>, Diagnostic> {
        Owner::pool(&pool.name).survivors(cluster).await
    }
}

/// What a v1 NodePool must spell otherwise, each with its field.
fn steps_to_v1(pool: &Value) -> impl Iterator<Item = (&'static str, &'static str)> {
    const POLICY: &str = "spec.disruption.consolidationPolicy";
    let class = pool.field(CLASS);
    let steps = [
        (
            pool.text(POLICY) == Some("WhenUnderutilized"),
            POLICY,
            "write `WhenEmptyOrUnderutilized` for `WhenUnderutilized`",
        ),
        (
            pool.has("spec.disruption.expireAfter"),
            "spec.disruption.expireAfter",
            "move `expireAfter` to `spec.template.spec`, or nodes are replaced every 720h",
        ),
        (
            pool.has("spec.disruption") && pool.lacks("spec.disruption.consolidateAfter"),
            "spec.disruption",
            "add `consolidateAfter` to `disruption`, where `0s` does as v1beta1 did",
        ),
        (
            pool.has(CLASS)
                && (class.lacks("group") || class.lacks("kind") || class.has("apiVersion")),
            CLASS,
            "give `nodeClassRef` the `group` karpenter.azure.com and the `kind` AKSNodeClass, and no `apiVersion`",
        ),
        (
            pool.has("spec.template.spec.kubelet"),
            "spec.template.spec.kubelet",
            "move `kubelet` to the AKSNodeClass",
        ),
    ];
    steps.into_iter().filter(|(applies, ..)| *applies).map(|(_, field, step)| (field, step))
}

fn durations(pool: &Value) -> impl Iterator<Item = Diagnostic> {
    let fields = [
        ("spec.template.spec.expireAfter", true),
        ("spec.template.spec.terminationGracePeriod", false),
        ("spec.disruption.consolidateAfter", true),
    ];
    fields.into_iter().filter_map(|(field, may_be_never)| {
        let text = pool.text(field).filter(|text| !(may_be_never && *text == "Never"))?;
        let is_term = |term: &str| {
            term.strip_suffix(['s', 'm', 'h'])
                .is_some_and(|n| !n.is_empty() && n.bytes().all(|c| c.is_ascii_digit()))
        };
        let is_valid = !text.is_empty() && text.split_inclusive(['s', 'm', 'h']).all(is_term);
        let fix = "use whole seconds, minutes and hours, as in `168h` for a week";
        (!is_valid).then(|| {
            KARPENTER_NODE_POOL.error(
                field_path(field),
                format!("`{text}` is no duration to Karpenter"),
                fix,
            )
        })
    })
}

fn budgets(pool: &Value) -> impl Iterator<Item = Diagnostic> {
    let is_half = |it: &Value| {
        (it.has("schedule") && it.lacks("duration")) || (it.has("duration") && it.lacks("schedule"))
    };
    let halves = pool
        .field("spec.disruption.budgets")
        .children()
        .enumerate()
        .filter(move |(_, it)| is_half(it));
    halves.map(|(index, _)| {
        let path = field_path("spec.disruption.budgets").index(index);
        KARPENTER_NODE_POOL.error(
            path,
            "a budget's `schedule` and `duration` go together",
            "set both, or neither",
        )
    })
}

fn static_capacity(pool: &Value) -> impl Iterator<Item = Diagnostic> {
    let limits = pool.field("spec.limits").entries();
    let clashes = [
        (pool.has("spec.weight"), "spec.weight", "remove `weight`"),
        (
            limits
                .is_some_and(|it| it.iter().any(|(key, limit)| key != "nodes" && !limit.is_null())),
            "spec.limits",
            "limit only `nodes`",
        ),
    ];
    let found = clashes.into_iter().filter(|(applies, ..)| *applies && pool.has("spec.replicas"));
    found.map(|(_, field, fix)| {
        KARPENTER_NODE_POOL.error(field_path(field), "a pool with `replicas` cannot have this", fix)
    })
}

/// The machines that a NodePool may have.
pub(crate) fn fleet(pool: &Value) -> Fleet {
    let requirements = Requirement::all(pool);
    let priority = requirements.as_deref().map_or(Priority::Either, requirements::priority);
    let gpus = requirements.as_deref().map_or(0, requirements::fewest_gpus);
    let sizes = requirements.map_or(Sizes::Unknown, requirements::sizes);
    let limits = pool.field("spec.limits");
    let limit =
        |name: &str| hullform_kubernetes::compare::whole_quantity(&limits.get(name).to_json());
    // A limit on GPUs bounds nothing where a machine may have none.
    let bounds = [limit("nodes"), limit("nvidia.com/gpu").and_then(|most| most.checked_div(gpus))];
    let is_limited = !limits.is_wholly_known() || limits.has("memory");
    let open = if is_limited { Amount::UNKNOWN } else { Amount::UNBOUNDED };
    let (least, most) = match pool.lacks("spec.replicas") {
        true => (0.into(), bounds.into_iter().flatten().fold(open, Amount::at_most)),
        false => (pool.count("spec.replicas").into(), pool.count("spec.replicas").into()),
    };
    Fleet { sizes, priority, most_vcpus: limit("cpu"), ..Fleet::of(None, least, most) }
}
