//! A NodeClaim's life: launched, registered and initialized; then drained and terminated.

use std::time::Duration;

use serde_json::{Value, json};

use super::machine::Machine;
use super::offers::Shortages;
use super::{FINALIZER, Pass, Timers, disruption, owner};
use crate::control_plane::api::ApiError;
use crate::json::Json;
use crate::simulators::events::Warning;
use crate::simulators::kinds::{NODE, NODE_CLAIM, POD};
use crate::simulators::nodes::GPU;
use crate::simulators::object::{
    Object, add_finalizer, condition, remove_finalizer, set_condition, set_status,
};
use crate::simulators::scheduling::{self, quantity};

/// Long enough that a client which does not wait for it removes the controller first.
const DRAIN: Duration = Duration::from_millis(1500);

const STAGES: [&str; 4] = ["Launched", "Registered", "Initialized", "Ready"];
const AWAITING: &str = "AwaitingReconciliation";

struct Claim<'a> {
    pass: &'a Pass<'a>,
    object: &'a Value,
    machine: Machine<'a>,
    node: Option<&'a Value>,
}

pub(super) async fn tend(
    pass: &Pass<'_>,
    object: &Value,
    draining: &mut Timers,
    shortages: &mut Shortages,
) -> Result<(), ApiError> {
    let api = &pass.cluster.api;
    let claim =
        Claim { pass, object, machine: Machine::of(pass, object), node: pass.node_of(object) };
    match (object.is_terminating(), object.has_finalizer(FINALIZER)) {
        (true, false) => Ok(()),
        (true, true) => claim.terminate(draining).await,
        (false, false) => add_finalizer(api, NODE_CLAIM, object, FINALIZER).await,
        (false, true) if claim.is_abandoned() => api.delete(NODE_CLAIM, object).await,
        (false, true) if claim.machine.state().is_none() => claim.launch(shortages).await,
        (false, true) => claim.register().await,
    }
}

impl Claim<'_> {
    /// Its pool, its machine or its Node has been deleted. The first is the garbage collector's
    /// business, but that may take half a minute to learn of a new kind.
    fn is_abandoned(&self) -> bool {
        let owns = |pool: &Value| {
            pool.uid() == owner(self.object)
                && (!pool.is_terminating() || pool.has_finalizer("orphan"))
        };
        !owner(self.object).is_empty() && !self.pass.pools.iter().any(owns)
            || self.object.is("Launched") && self.machine.state().is_none()
            || self.node.is_some_and(Object::is_terminating)
    }

    async fn launch(&self, shortages: &mut Shortages) -> Result<(), ApiError> {
        let Err(fault) = self.machine.launch() else { return self.register().await };
        let shortage = match fault.code {
            "QuotaExceeded" => "SubscriptionQuotaReached",
            "SkuNotAvailable" => "SKUNotAvailable",
            _ => {
                let message = format!("could not create the machine: {fault}");
                return self.report("Launched", "LaunchFailed", &message).await;
            }
        };
        shortages.note(&self.object["metadata"]["labels"]);
        let message = &format!("NodeClaim {} event: {shortage}: {fault}", self.object.name());
        let warning = Warning { source: "karpenter", reason: "InsufficientCapacityError", message };
        warning.about(&self.pass.cluster.api, self.object).await?;
        self.pass.cluster.api.delete(NODE_CLAIM, self.object).await
    }

    async fn register(&self) -> Result<(), ApiError> {
        let Some(node) = self.node else {
            if self.machine.state().is_some_and(|state| state == "Succeeded") {
                self.pass.cluster.api.create(NODE, &self.machine.node()).await?;
                self.pass.cluster.wake_in(Duration::ZERO);
            }
            return self.report("Registered", "NodeNotFound", "the machine is starting").await;
        };
        let (spec, taints) = (&self.object["spec"], node["spec"]["taints"].items());
        let mut startup_taints = spec["startupTaints"].items().iter().map(|taint| &taint["key"]);
        if let Some(key) = startup_taints.find(|key| taints.iter().any(|it| it["key"] == **key)) {
            let message = format!("the startup taint {key} has not been removed");
            return self.report("Initialized", "StartupTaintsExist", &message).await;
        }
        let wants_gpus = quantity(&spec["resources"]["requests"][GPU]) > 0.0;
        if wants_gpus && quantity(&node["status"]["allocatable"][GPU]) == 0.0 {
            let message = format!("{GPU} was requested, but no device plugin has registered it");
            return self.report("Initialized", "ResourceNotRegistered", &message).await;
        }
        self.report("", "", "").await
    }

    /// The stages before `awaited` have passed. The rest are Unknown, even after a failure.
    async fn report(&self, awaited: &str, reason: &str, message: &str) -> Result<(), ApiError> {
        let passed = STAGES.iter().take_while(|stage| **stage != awaited).count();
        let conditions = STAGES.iter().enumerate().map(|(index, stage)| match index {
            _ if index < passed => condition(self.object, stage, "True", stage, ""),
            _ if index == passed => condition(self.object, stage, "Unknown", reason, message),
            _ => condition(self.object, stage, "Unknown", AWAITING, &format!("{awaited}=Unknown")),
        });
        let node = self.node.unwrap_or(&Value::Null);
        let status = json!({
            "conditions": conditions.collect::<Vec<_>>(),
            "providerID": (passed > 0).then(|| self.machine.provider_id()),
            "nodeName": node["metadata"]["name"],
            "capacity": node["status"]["capacity"],
            "allocatable": node["status"]["allocatable"],
        });
        set_status(&self.pass.cluster.api, NODE_CLAIM, self.object, status).await
    }

    async fn terminate(&self, draining: &mut Timers) -> Result<(), ApiError> {
        let api = &self.pass.cluster.api;
        let Some(state) = self.machine.state() else {
            let Some(node) = self.node else {
                return remove_finalizer(api, NODE_CLAIM, self.object, FINALIZER).await;
            };
            remove_finalizer(api, NODE, node, FINALIZER).await?;
            self.pass.cluster.wake_in(Duration::ZERO);
            return api.delete(NODE, node).await;
        };
        if let Some(node) = self.node {
            self.drain(node).await?;
        }
        if disruption::holds_protected_pod(self.pass, self.object) {
            let message = "a pod on the node is annotated karpenter.sh/do-not-disrupt";
            return self.note("Drained", "Unknown", "Draining", message).await;
        }
        if !draining.has_waited(self.pass.cluster, self.object, DRAIN) || state.ends_with("ing") {
            return Ok(());
        }
        let kind = "InstanceTerminating";
        match self.machine.delete() {
            Ok(()) => self.note(kind, "True", kind, "").await,
            Err(fault) => {
                let message = format!("could not delete the machine: {fault}");
                self.note(kind, "Unknown", "TerminationFailed", &message).await
            }
        }
    }

    async fn drain(&self, node: &Value) -> Result<(), ApiError> {
        let (api, taints) = (&self.pass.cluster.api, node["spec"]["taints"].items());
        let disrupted = json!({"key": "karpenter.sh/disrupted", "effect": "NoSchedule"});
        if !taints.contains(&disrupted) {
            api.patch(NODE, node, json!({"spec": {"taints": ([taints, &[disrupted]].concat())}}))
                .await?;
            let pods = scheduling::pods_on(&self.pass.snapshot.pods, node.name());
            let evictable = |pod: &&Value| {
                scheduling::is_work(pod) && pod.annotation(super::DO_NOT_DISRUPT) != "true"
            };
            for pod in pods.filter(evictable).collect::<Vec<_>>() {
                api.delete(POD, pod).await?;
            }
        }
        Ok(())
    }

    async fn note(
        &self,
        kind: &str,
        status: &str,
        reason: &str,
        text: &str,
    ) -> Result<(), ApiError> {
        let new = condition(self.object, kind, status, reason, text);
        set_condition(&self.pass.cluster.api, NODE_CLAIM, self.object, new).await
    }
}
