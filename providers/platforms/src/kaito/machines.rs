//! The machines of a Workspace. Each is a NodeClaim, and in Azure an agent pool or a single machine.

use hullform_kubernetes::{Cluster, ObjectRef};
use hullform_model::Diagnostic;

use crate::karpenter::claims::Owner;

/// KAITO labels the claims that it makes itself, and for Karpenter it makes a NodePool.
pub(crate) fn owner(namespace: &str, name: &str) -> Owner {
    let labels = [("kaito.sh/workspace", name), ("kaito.sh/workspacenamespace", namespace)];
    Owner {
        node_pool: format!("{namespace}-{name}"),
        labels: labels.map(|(key, value)| (key, value.to_owned())).into(),
    }
}

/// KAITO lets a Workspace go before its machines have. gpu-provisioner copies a claim's labels to its pool.
pub(super) async fn survivors(
    cluster: &Cluster,
    workspace: &ObjectRef,
) -> Result<Vec<String>, Diagnostic> {
    let owner = owner(workspace.namespace_or_default(), &workspace.name);
    let pools = cluster.node_pools().await?.into_iter().filter(|pool| {
        owner.labels.iter().all(|(key, value)| pool.node_labels.get(*key) == Some(value))
    });
    let pools: Vec<_> = pools.map(|pool| format!("agent pool {}", pool.id)).collect();
    Ok([owner.survivors(cluster).await?, pools].concat())
}
