//! The machines of a Workspace. Each is a NodeClaim in the cluster and an agent pool in Azure.

use hullform_kubernetes::readiness::Condition;
use hullform_kubernetes::{ApiError, Cluster, ObjectRef};
use hullform_model::{Diagnostic, Json};

/// KAITO puts these on a claim, and gpu-provisioner copies them to its pool.
fn labels(workspace: &ObjectRef) -> [(&str, &str); 2] {
    [
        ("kaito.sh/workspace", &workspace.name),
        ("kaito.sh/workspacenamespace", workspace.namespace_or_default()),
    ]
}

async fn claims(cluster: &Cluster, workspace: &ObjectRef) -> Result<Vec<Json>, ApiError> {
    let selector = labels(workspace).map(|(key, value)| format!("{key}={value}")).join(",");
    cluster.list("karpenter.sh/v1", "NodeClaim", None, &selector).await
}

/// Why a machine cannot be had, such as a spent quota. The Workspace only says that it waits.
pub(super) async fn launch_failure(cluster: &Cluster, workspace: &ObjectRef) -> Option<String> {
    claims(cluster, workspace).await.ok()?.iter().find_map(failure_of)
}

/// A claim that failed to launch stays `Unknown`, like one still trying: only the reason differs.
fn failure_of(claim: &Json) -> Option<String> {
    let launched = Condition::find(claim, "Launched")?;
    let failed =
        !launched.is("True") && !matches!(launched.reason(), "" | "AwaitingReconciliation");
    let claim = ObjectRef::of(claim).filter(|_| failed)?;
    Some(format!("{claim}: {}", launched.describe()))
}

/// The claims and pools that still exist. KAITO lets a Workspace go before either has.
pub(super) async fn survivors(
    cluster: &Cluster,
    workspace: &ObjectRef,
) -> Result<Vec<String>, Diagnostic> {
    let claims = claims(cluster, workspace).await?;
    let claims = claims.iter().filter_map(ObjectRef::of).map(|claim| claim.to_string());
    let pools = cluster.node_pools().await?.into_iter().filter(|pool| {
        let has =
            |(key, value): (&str, &str)| pool.node_labels.get(key).is_some_and(|v| v == value);
        labels(workspace).into_iter().all(has)
    });
    Ok(claims.chain(pools.map(|pool| format!("agent pool {}", pool.id))).collect())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_claim_that_is_still_trying_has_not_failed() {
        let failure = |reason: &str| {
            failure_of(&json!({"apiVersion": "karpenter.sh/v1", "kind": "NodeClaim",
                "metadata": {"name": "ws1"}, "status": {"conditions": [
                    {"type": "Launched", "status": "Unknown", "reason": reason, "message": "no quota"},
            ]}}))
        };
        assert_eq!(failure("AwaitingReconciliation"), None);
        assert_eq!(
            failure("LaunchFailed").unwrap(),
            "NodeClaim ws1: Launched is Unknown: LaunchFailed: no quota"
        );
    }
}
