//! A Workspace's status. As with the real KAITO, there is no `Ready` condition.

use serde_json::{Value, json};

use crate::json::Json;
use crate::simulators::object::{Object, Verdict, judged};

/// How far a Workspace has got.
pub(super) struct Progress<'a> {
    /// How many nodes it needs, or why that cannot be told.
    pub(super) target: Result<usize, String>,
    /// None if users bring their own nodes.
    pub(super) claims: Option<Vec<&'a Value>>,
    /// Those that have their GPUs.
    pub(super) nodes: Vec<&'a Value>,
    pub(super) pods: Vec<&'a Value>,
}

impl Progress<'_> {
    /// None until all its nodes are there.
    pub(super) fn pods_wanted(&self) -> usize {
        self.target.clone().ok().filter(|target| self.nodes.len() >= *target).unwrap_or(0)
    }

    pub(super) fn status(&self, workspace: &Value) -> Value {
        let tuning = workspace["tuning"].is_object();
        let claims = self.claims_ready();
        let nodes = self.count("NodeNotReady", "nodes with GPUs", self.nodes.len());
        let resources = claims.clone().and(nodes.clone());
        let workload = resources.clone().and_then(|()| self.workload_ready(tuning));
        let failed = self.pods.iter().any(|pod| pod["status"]["phase"] == "Failed");
        let state = match (workload.is_ok(), workspace["status"]["state"].text()) {
            (true, _) if tuning => "Succeeded",
            (true, _) => "Ready",
            (false, _) if tuning && failed => "Failed",
            (false, "Ready" | "NotReady") => "NotReady",
            (false, _) => "Pending",
        };

        let benchmarked = workspace["inference"]["preset"].is_object()
            && workspace.annotation("kaito.sh/disable-benchmark") != "true";
        let stages = [
            self.claims.is_some().then_some(("NodeClaimReady", &claims)),
            Some(("NodesReady", &nodes)),
            Some(("ResourceReady", &resources)),
            Some((if tuning { "JobStarted" } else { "InferenceReady" }, &workload)),
            (benchmarked && workload.is_ok()).then_some(("BenchmarkCompleted", &workload)),
            Some(("WorkspaceSucceeded", &workload)),
        ];
        let conditions =
            stages.into_iter().flatten().map(|(kind, stage)| judged(workspace, kind, kind, stage));
        let workers: Vec<_> = self.nodes.iter().map(|node| node.name()).collect();
        json!({
            "state": state,
            "conditions": conditions.collect::<Vec<_>>(),
            "targetNodeCount": self.target.as_ref().ok(),
            "workerNodes": (!workers.is_empty()).then_some(workers),
        })
    }

    /// Why a claim is stuck shows on the claim alone, as it really does.
    fn claims_ready(&self) -> Verdict {
        self.claims.as_ref().map_or(Ok(()), |claims| {
            let ready = claims.iter().filter(|claim| claim.is("Ready")).count();
            self.count("NodeClaimNotReady", "NodeClaims", ready)
        })
    }

    fn workload_ready(&self, tuning: bool) -> Verdict {
        let mut placements = self.pods.iter().map(|pod| pod.condition("PodScheduled"));
        if let Some(refusal) = placements.find(|it| it["reason"] == "Unschedulable") {
            return Err(("Unschedulable", refusal["message"].text().to_owned()));
        }
        let done = |pod: &Value| pod.is("Ready") || tuning && pod["status"]["phase"] == "Succeeded";
        self.count("WorkloadPending", "pods", self.pods.iter().filter(|pod| done(pod)).count())
    }

    fn count(&self, reason: &'static str, things: &str, ready: usize) -> Verdict {
        match &self.target {
            Ok(target) if ready >= *target => Ok(()),
            Ok(target) => Err((reason, format!("{ready} of {target} {things} are ready"))),
            Err(obstacle) => Err((reason, obstacle.clone())),
        }
    }
}
