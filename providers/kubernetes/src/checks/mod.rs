//! Resources that prove something about a cluster, and leave nothing in it.
//!
//! What is stored is the fact that the check passed. So a refresh has nothing to compare, and a
//! change of arguments replaces the record, which runs the check again.

mod log;
mod smoke_test;
mod wait;
mod workload;

use std::time::Duration;

use hullform_model::provider::{
    Applied, ApplyRequest, Leftover, Object, Operation, PlanRequest, Planned, RecoverRequest,
    Replacement, StepContext,
};
use hullform_model::schema::{Attribute, Block, NestedBlock, ResourceSchema};
use hullform_model::value::Holes;
use hullform_model::{Diagnostic, Diagnostics, Path, Type, Value};

use self::wait::Wait;
use crate::text::is_dns_label;
use crate::{Connector, Footprint, ObjectRef, Platforms, Poll, written_timeout};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(20 * 60);
/// The private data of a smoke test that was killed while its pod ran.
const HAS_POD: &str = "has a pod";

#[derive(Clone, Copy)]
pub(crate) enum Check {
    SmokeTest,
    Workload,
}

const CHECKS: [(&str, Check); 2] =
    [("kubernetes_smoke_test", Check::SmokeTest), ("kubernetes_workload_check", Check::Workload)];

pub(crate) fn schemas() -> impl Iterator<Item = (String, ResourceSchema)> {
    CHECKS.into_iter().map(|(name, check)| (name.to_owned(), check.block().into()))
}

impl Check {
    pub(crate) fn named(type_name: &str) -> Option<Self> {
        CHECKS.into_iter().find(|(name, _)| *name == type_name).map(|(_, check)| check)
    }

    fn block(self) -> Block {
        let own = match self {
            Self::SmokeTest => smoke_test::block(),
            Self::Workload => workload::block(),
        };
        let timeouts = Block::new().attribute("create", Attribute::optional(Type::String));
        own.attribute("name", Attribute::required(Type::String))
            .attribute("namespace", Attribute::defaulted("default"))
            .attribute("triggers", Attribute::optional(Type::map(Type::String)))
            .attribute("id", Attribute::computed(Type::String))
            .block("timeouts", NestedBlock::single(timeouts))
    }

    pub(crate) fn validate(self, config: &Value) -> Diagnostics {
        let mut problems = match self {
            Self::SmokeTest => smoke_test::validate(config),
            Self::Workload => workload::validate(config),
        };
        problems.keep(written_timeout(config, "create"));
        let text = |argument: &str| config.get(argument).as_str();
        let verdicts = [
            ("name", text("name").is_none_or(|name| name.split('.').all(is_dns_label))),
            ("namespace", text("namespace").is_none_or(is_dns_label)),
        ];
        for (argument, _) in verdicts.into_iter().filter(|(_, is_valid)| !is_valid) {
            let invalid = Diagnostic::error(format!("invalid `{argument}`")).argument(argument);
            problems.push(invalid.detail("It must be of lower-case letters, digits and `-`."));
        }
        problems
    }

    pub(crate) async fn plan(
        self,
        connector: &Connector,
        platforms: &Platforms,
        request: PlanRequest<'_>,
    ) -> Result<Planned, Diagnostic> {
        let value = request.proposed;
        let mut planned = Planned::from(value.clone());
        if value.get("pod_spec").has_sensitive() {
            planned.value = planned.value.with("log", value.get("log").clone().sensitive());
        }
        let pod = match self {
            Self::SmokeTest => pod(value, value.get("pod_spec").clone()),
            Self::Workload => pod(value, workload::placement(value)),
        };
        let (mut holes, mut footprint) = (Holes::new(), Footprint::default());
        footprint.add(&holes.fill(&pod).to_json(), "default", platforms);
        planned.links = footprint.links(&connector.subject()?, &holes);

        match (request.prior, request.reviewed) {
            (Some(prior), _) => {
                let changed = self.block().attributes.into_keys();
                let changed = changed.filter(|name| prior.value.get(name) != value.get(name));
                planned.replace = changed.map(runs_again).collect();
                planned.replace.extend(connector.relocation(prior).await);
            }
            (None, Some(reviewed)) => connector.check_pin(reviewed).await?,
            (None, None) => connector.pin(&mut planned.private).await,
        }
        planned.identity = connector.host().and_then(|host| self.identity(value, &host));
        Ok(planned)
    }

    /// Two smoke tests must not share a pod. Any number of checks may look at one workload.
    fn identity(self, value: &Value, host: &str) -> Option<String> {
        let (namespace, name) = (value.get("namespace").as_str()?, value.get("name").as_str()?);
        matches!(self, Self::SmokeTest)
            .then(|| ObjectRef::new("v1", "Pod", Some(namespace), name).identity(host))
    }

    /// A check holds for as long as the cluster that it was made in.
    pub(crate) async fn read(
        connector: &Connector,
        stored: &Object,
    ) -> Result<Option<Object>, Diagnostic> {
        Ok(connector.holder(stored).await?.map(|_| stored.clone()))
    }

    /// Only a smoke test makes a checkpoint.
    pub(crate) async fn recover(
        connector: &Connector,
        RecoverRequest { draft, checkpoint, .. }: RecoverRequest<'_>,
    ) -> Result<Leftover, Diagnostic> {
        let Some(cluster) = connector.holder(draft).await? else { return Ok(Leftover::Nothing) };
        Ok(match cluster.get(&pod_of(&draft.value)).await? {
            Some(pod) if smoke_test::owner(&pod) == checkpoint => {
                Object { private: HAS_POD.into(), ..draft.clone() }.into()
            }
            _ => Leftover::Nothing,
        })
    }

    pub(crate) async fn apply(
        self,
        connector: &Connector,
        request: ApplyRequest<'_>,
        context: &dyn StepContext,
    ) -> Result<Applied, Diagnostic> {
        let value = match request.operation {
            Operation::Create { planned, .. } => &planned.value,
            Operation::Update { prior, planned, .. } => {
                return Ok(Applied::Written(Object {
                    value: planned.value.clone(),
                    ..prior.clone()
                }));
            }
            Operation::Delete { prior, .. } => {
                if prior.private == HAS_POD
                    && let Some(cluster) = connector.holder(prior).await?
                {
                    cluster.delete(&pod_of(&prior.value)).await?;
                }
                return Ok(Applied::Deleted);
            }
        };
        let cluster = connector.current().await?;
        let text = |name: &str| value.get(name).as_str().unwrap_or_default();
        let (api_version, kind) = match self {
            Self::SmokeTest => ("v1", "Pod"),
            Self::Workload => ("apps/v1", text("kind")),
        };
        let object = ObjectRef::new(api_version, kind, Some(text("namespace")), text("name"));
        let poll = Poll::new(written_timeout(value, "create")?.unwrap_or(DEFAULT_TIMEOUT));
        let wait = Wait { cluster: &cluster, object: &object, context, poll };
        let passed = match self {
            Self::SmokeTest => smoke_test::run(wait, value, request).await?,
            Self::Workload => workload::run(wait, value).await?,
        };
        Ok(Applied::Written(Object {
            identity: self.identity(value, &cluster.target().host),
            target: Some(cluster.target().clone()),
            ..passed.with("id", object.qualified_name()).into()
        }))
    }
}

fn pod_of(smoke_test: &Value) -> ObjectRef {
    let text = |name: &str| smoke_test.get(name).as_str();
    ObjectRef::new("v1", "Pod", text("namespace"), text("name").unwrap_or_default())
}

/// The Pod with a check's name. A check comes after whatever that would.
fn pod(value: &Value, spec: Value) -> Value {
    let metadata = ["name", "namespace"].map(|name| (name, value.get(name).clone()));
    Value::object([
        ("apiVersion", "v1".into()),
        ("kind", "Pod".into()),
        ("metadata", Value::object(metadata)),
        ("spec", spec),
    ])
}

fn runs_again(argument: String) -> Replacement {
    let reason = format!("{argument} changes, so it runs again");
    Replacement { path: Some(Path::attribute(&argument)), reason }
}
