//! Plays gpu-provisioner: one agent pool for each of KAITO's NodeClaims.
//!
//! It calls Resource Manager as its own identity, so it needs the roles that the real one needs.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use axum::http::{Method, StatusCode};
use serde_json::{Value, json};

use super::karpenter::FINALIZER;
use super::kinds::NODE_CLAIM;
use super::nodes::{INSTANCE_TYPE_LABEL, POOL_LABEL};
use super::object::{
    Object, add_finalizer, condition, remove_finalizer, set_condition, set_status, variable,
};
use super::workload_identity::{self, SignIn};
use super::{Cluster, Snapshot, kaito, report};
use crate::azure::{Address, Fault, SUBSCRIPTION};
use crate::control_plane::api::ApiError;
use crate::json::{Json, merged};

pub(super) const PROGRAM: &str = "gpu-provisioner";

/// Long enough that a client which does not wait for it removes the provisioner first.
const DRAIN: Duration = Duration::from_millis(1500);

#[derive(Default)]
pub(super) struct Provisioner {
    /// By claim UID: when its node will have drained.
    draining: HashMap<String, Instant>,
}

/// One claim, and the identity that works on it.
struct Job<'a> {
    cluster: &'a Cluster,
    principal: &'a str,
    claim: &'a Value,
}

/// What the program does on starting. It exits if this fails. Roles are not checked until later.
pub(super) async fn sign_in(cluster: &Cluster, pod: &Value) -> Result<SignIn, ApiError> {
    let container = pod.container(PROGRAM).unwrap_or(&Value::Null);
    let (address, document) = (Address::parse(&cluster.id), cluster.document());
    for (name, expected) in [
        ("ARM_SUBSCRIPTION_ID", SUBSCRIPTION),
        ("ARM_RESOURCE_GROUP", address.group.as_deref().unwrap_or_default()),
        ("AZURE_CLUSTER_NAME", &address.name),
        ("LOCATION", document["location"].text()),
    ] {
        let actual = variable(container, name);
        if actual.replace(' ', "").to_lowercase() != expected.to_lowercase() {
            return Ok(Err(format!("{name} is '{actual}', but this cluster's is '{expected}'")));
        }
    }
    let signed_in = workload_identity::sign_in(cluster, pod).await?;
    Ok(signed_in.map_err(|cause| format!("could not get an Azure token: {cause}")))
}

impl Provisioner {
    pub(super) async fn reconcile(&mut self, cluster: &Cluster, snapshot: &Snapshot) {
        let signed_in = match snapshot.running(PROGRAM) {
            Some(pod) => sign_in(cluster, pod).await,
            None => return self.draining.clear(),
        };
        let principal = match signed_in {
            Ok(Ok(principal)) => principal,
            Ok(Err(_)) => return self.draining.clear(),
            Err(problem) => return report(Err(problem)),
        };
        self.draining.retain(|uid, _| snapshot.claims.iter().any(|claim| claim.uid() == uid));
        for claim in snapshot.claims.iter().filter(|claim| kaito::is_its_claim(claim)) {
            let job = Job { cluster, principal: &principal, claim };
            report(match (claim.is_terminating(), claim.has_finalizer(FINALIZER)) {
                (false, false) => add_finalizer(&cluster.api, NODE_CLAIM, claim, FINALIZER).await,
                (false, true) => job.launch(snapshot).await,
                (true, true) if self.has_drained(cluster, claim) => job.terminate().await,
                (true, _) => Ok(()),
            });
        }
    }

    fn has_drained(&mut self, cluster: &Cluster, claim: &Value) -> bool {
        let drained = self.draining.entry(claim.uid().to_owned()).or_insert_with(|| {
            let drained = Instant::now() + DRAIN;
            cluster.wake_in(DRAIN);
            drained
        });
        *drained <= Instant::now()
    }
}

impl Job<'_> {
    async fn launch(&self, snapshot: &Snapshot) -> Result<(), ApiError> {
        let Self { cluster: Cluster { api, .. }, claim, .. } = self;
        let node = snapshot.nodes.iter().find(|node| node.label(POOL_LABEL) == claim.name());
        if claim.is("Launched") {
            // The real one collects claims whose machine somebody else has deleted.
            return if self.pool_exists() { Ok(()) } else { api.delete(NODE_CLAIM, claim).await };
        }
        let pool = match self.call(Method::GET, Value::Null) {
            Err(fault) if fault.status == StatusCode::NOT_FOUND => {
                self.call(Method::PUT, self.pool())
            }
            other => other,
        };
        let status = match (pool, node) {
            (Ok(pool), Some(node)) if pool["properties"]["provisioningState"] == "Succeeded" => {
                if claim.label(INSTANCE_TYPE_LABEL).is_empty() {
                    let labels = json!({INSTANCE_TYPE_LABEL: node.label(INSTANCE_TYPE_LABEL)});
                    return api
                        .patch(NODE_CLAIM, claim, json!({"metadata": {"labels": labels}}))
                        .await;
                }
                self.launched(node)
            }
            // A conflict means that the cluster is busy, and the next pass tries again.
            (Err(fault), _) if fault.status != StatusCode::CONFLICT => self
                .unlaunched("LaunchFailed", &format!("could not create the agent pool: {fault}")),
            _ => self.unlaunched("AwaitingReconciliation", "the agent pool is being created"),
        };
        set_status(api, NODE_CLAIM, claim, status).await
    }

    async fn terminate(&self) -> Result<(), ApiError> {
        let Self { cluster: Cluster { api, .. }, claim, .. } = self;
        if !self.pool_exists() {
            return remove_finalizer(api, NODE_CLAIM, claim, FINALIZER).await;
        }
        let kind = "InstanceTerminating";
        let terminating = match self.call(Method::DELETE, Value::Null) {
            Ok(_) => condition(claim, kind, "True", kind, ""),
            Err(fault) if fault.status == StatusCode::CONFLICT => return Ok(()),
            Err(fault) => {
                let message = format!("could not delete the agent pool: {fault}");
                condition(claim, kind, "Unknown", "TerminationFailed", &message)
            }
        };
        set_condition(api, NODE_CLAIM, claim, terminating).await
    }

    fn launched(&self, node: &Value) -> Value {
        let conditions = ["Launched", "Registered", "Initialized", "Ready"]
            .map(|kind| condition(self.claim, kind, "True", kind, ""));
        json!({
            "conditions": conditions,
            "nodeName": node.name(),
            "providerID": node["spec"]["providerID"],
            "capacity": node["status"]["capacity"],
            "allocatable": node["status"]["allocatable"],
        })
    }

    /// `Launched` stays Unknown even after a failure, never False.
    fn unlaunched(&self, reason: &str, message: &str) -> Value {
        let launched = condition(self.claim, "Launched", "Unknown", reason, message);
        let later = ["Registered", "Initialized", "Ready"].map(|kind| {
            condition(self.claim, kind, "Unknown", "AwaitingReconciliation", "not launched yet")
        });
        json!({"conditions": ([&[launched][..], &later].concat())})
    }

    fn pool(&self) -> Value {
        let (claim, spec) = (self.claim, &self.claim["spec"]);
        let size = spec["requirements"].items().iter().find(|it| it["key"] == INSTANCE_TYPE_LABEL);
        let taints = spec["taints"].items().iter().map(|taint| {
            format!("{}={}:{}", taint["key"].text(), taint["value"].text(), taint["effect"].text())
        });
        let azure_linux = claim.annotation(kaito::IMAGE_FAMILY) == "azurelinux";
        json!({"properties": {
            "count": 1,
            "mode": "User",
            "vmSize": size.map(|requirement| &requirement["values"][0]),
            "osSKU": if azure_linux { "AzureLinux" } else { "Ubuntu" },
            "nodeLabels": merged(claim["metadata"]["labels"].clone(), json!({"kaito.sh/machine-type": "gpu"})),
            "nodeTaints": taints.collect::<Vec<_>>(),
        }})
    }

    fn call(&self, method: Method, body: Value) -> Result<Value, Fault> {
        self.cluster.cloud.call_as(self.principal, method, &self.pool_id(), body)
    }

    fn pool_exists(&self) -> bool {
        self.cluster.cloud.state().get(&self.pool_id()).is_some()
    }

    fn pool_id(&self) -> String {
        format!("{}/agentPools/{}", self.cluster.id, self.claim.name())
    }
}
