//! Reading, planning, writing and deleting an object, the same way for every resource type.

mod delete;
mod facts;
mod immutable;
mod import;
mod name;
mod plan;
mod read;
mod recover;
mod step;
mod submission;
mod trial;
mod write;

use std::sync::Arc;
use std::time::Duration;

use hullform_model::provider::{Findings, Object, Part, PartAction, Target};
use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Diagnostics, Json, Type, Value};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::compare::Baseline;
use crate::readiness::{self, Readiness};
use crate::{
    Cluster, Connector, KindRules, ObjectRef, Platforms, Poll, ResourceType, written_timeout,
};

const OPERATIONS: [&str; 3] = ["create", "update", "delete"];
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10 * 60);

pub(crate) struct Lifecycle<'a> {
    pub(crate) ty: &'a Arc<dyn ResourceType>,
    pub(crate) connector: &'a Connector,
    pub(crate) platforms: &'a Platforms,
}

/// What [`Object::private`] holds.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Memo {
    /// How the server and its webhooks respelt our last write, which is not drift.
    baseline: Option<Baseline>,
    /// What older state has for `baseline`: a digest of the declared fields as they came back.
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<String>,
    /// The whole object, between its import and the fitting of that. It is never stored.
    #[serde(skip_serializing_if = "Option::is_none")]
    imported: Option<Json>,
    /// The server keeps it in no namespace, whatever its manifest says.
    is_cluster_scoped: bool,
    /// It was written and has never been ready.
    unready: bool,
    /// Completes "replaced because …" for an object that is partly deleted.
    departing: Option<String>,
}

impl Memo {
    fn of(object: &Object) -> Self {
        Self::deserialize(&object.private).unwrap_or_default()
    }

    fn about(live: &Json) -> Self {
        Self { is_cluster_scoped: live["metadata"]["namespace"].is_null(), ..Self::default() }
    }
}

/// The type's own block, and what every type has.
pub(crate) fn block(ty: &dyn ResourceType) -> Block {
    let timeout = |block: Block, name| block.attribute(name, Attribute::optional(Type::String));
    let field_manager = Block::new()
        .attribute("name", Attribute::optional(Type::String))
        .attribute("force_conflicts", Attribute::optional(Type::Bool));
    let timeouts = OPERATIONS.into_iter().fold(Block::new(), timeout);
    let block = ty.block().block("timeouts", NestedBlock::single(timeouts));
    if block.attributes.contains_key("field_manager") {
        return block;
    }
    block.block("field_manager", NestedBlock::at_most_one(field_manager))
}

pub(crate) fn validate(
    ty: &dyn ResourceType,
    platforms: &Platforms,
    config: &Value,
) -> Diagnostics {
    let mut problems = ty.validate(config);
    for operation in OPERATIONS {
        problems.keep(written_timeout(config, operation));
    }
    let Some(value) = problems.keep(ty.completed(config, config.clone())) else { return problems };
    let manifest = ty.manifest(&value);
    if let Some(rules) = platforms.rules_for(&manifest) {
        problems.extend(rules.validate(&manifest).map(|problem| at_argument(ty, problem)));
    }
    problems
}

/// `problem`, which blames a field of the manifest, blaming the argument that sets it.
fn at_argument(ty: &dyn ResourceType, mut problem: Diagnostic) -> Diagnostic {
    problem.path = problem.path.as_ref().and_then(|field| ty.argument(field));
    problem
}

fn incomplete() -> Diagnostic {
    Diagnostic::error("incomplete manifest")
        .detail("It needs an `apiVersion`, a `kind` and a `metadata.name`.")
}

impl Lifecycle<'_> {
    fn rules(&self, object: &ObjectRef) -> Option<&dyn KindRules> {
        self.platforms.rules(&object.api_version, &object.kind)
    }

    fn stored_ref(&self, stored: &Object) -> Result<ObjectRef, Diagnostic> {
        ObjectRef::of(&self.ty.manifest(&stored.value).to_json()).ok_or_else(incomplete)
    }

    fn poll(&self, value: &Value, object: &ObjectRef, operation: &str) -> Result<Poll, Diagnostic> {
        let default = || self.rules(object).map_or(DEFAULT_TIMEOUT, KindRules::timeout);
        Ok(Poll::new(written_timeout(value, operation)?.unwrap_or_else(default)))
    }

    fn readiness(&self, value: &Value, object: &ObjectRef, live: &Json) -> Readiness {
        let by_kind = match self.rules(object) {
            Some(rules) => rules.readiness(live),
            None if object.is_crd() => readiness::established(live),
            None => Readiness::Ready,
        };
        by_kind.and(|| self.ty.readiness(value, live))
    }

    async fn remains(
        &self,
        cluster: &Cluster,
        object: &ObjectRef,
    ) -> Result<Vec<String>, Diagnostic> {
        match self.rules(object) {
            Some(rules) => rules.remains(cluster, object).await,
            None => Ok(Vec::new()),
        }
    }

    /// The other object that `value` asks to wait for, while that does not exist.
    async fn missing_companion(
        &self,
        cluster: &Cluster,
        value: &Value,
    ) -> Result<Option<ObjectRef>, Diagnostic> {
        let Some(companion) = self.ty.companion(value) else { return Ok(None) };
        Ok(cluster.get(&companion).await?.is_none().then_some(companion))
    }

    fn record(&self, target: Target, object: &ObjectRef, value: Value, memo: Memo) -> Object {
        let departure = memo
            .departing
            .iter()
            .map(|how| Part::new(PartAction::Delete, object.to_string()).summarised(how));
        let not_drift = self.ty.volatile(&value);
        Object {
            value: self.ty.marked(value),
            private: json!(memo),
            identity: Some(object.scoped(memo.is_cluster_scoped).identity(&target.host)),
            target: Some(target),
            findings: Findings { drift: departure.collect(), not_drift, ..Findings::default() },
        }
    }
}
