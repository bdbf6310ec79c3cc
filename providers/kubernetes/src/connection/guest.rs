//! Clusters that are objects in another cluster.
//!
//! A guest goes by that object's [identity](ObjectRef::identity), as a managed cluster goes by its
//! ID. That is how the engine sees that what is in the guest goes when the object does.

use hullform_model::Json;

use crate::{Cluster, ObjectRef, items};

/// The kinds whose objects are clusters, and own the Secrets that open them.
const CLUSTER_KINDS: [&str; 1] = ["hypershift.openshift.io/HostedCluster"];

/// The name of the guest that owns `secret`, which is in `host`.
pub(crate) fn opened_by(host: &Cluster, secret: &Json) -> Option<String> {
    let metadata = &secret["metadata"];
    items(&metadata["ownerReferences"]).iter().find_map(|owner| {
        let text = |field: &str| owner[field].as_str();
        let namespace = metadata["namespace"].as_str();
        let owner = ObjectRef::new(text("apiVersion")?, text("kind")?, namespace, text("name")?);
        CLUSTER_KINDS.contains(&&*owner.group_kind()).then(|| owner.identity(&host.target().host))
    })
}

/// Neither a cloud's ID nor a server's address has a `#`.
pub(super) fn is_guest(cluster_name: &str) -> bool {
    cluster_name.contains('#')
}
