//! What is lost with a cluster that is replaced, and that no resource will bring back.

use std::collections::HashSet;

use hullform_model::plan::Action;
use hullform_model::provider::{Note, NoteKind, Part, PartAction, Proposal};

use crate::facts::{Contents, Evicted};
use crate::{ApiError, Cluster, ObjectRef};

/// Enough to show a reviewer whose work, data and machines are in it.
const TELLING_KINDS: [(&str, &str); 5] = [
    ("v1", "Namespace"),
    ("v1", "PersistentVolumeClaim"),
    ("kaito.sh/v1beta1", "Workspace"),
    ("karpenter.sh/v1", "NodePool"),
    ("hypershift.openshift.io/v1beta1", "HostedCluster"),
];

pub(super) async fn list(proposals: &mut [Proposal]) {
    for at in 0..proposals.len() {
        let Proposal { action: Action::Replace, prior_identity: Some(host), .. } = &proposals[at]
        else {
            continue;
        };
        let inside = || {
            proposals
                .iter()
                .flat_map(|it| it.facts.all::<Evicted>())
                .filter(|it| it.cluster.target().host == *host)
        };
        let Some(cluster) = inside().next().map(|it| it.cluster.clone()) else { continue };
        let made_again = inside().filter_map(|it| it.namespace.as_deref());
        let made_again =
            made_again.map(|name| ObjectRef::new("v1", "Namespace", None, name).identity(host));
        let owned = proposals.iter().flat_map(|it| {
            it.facts.all::<Contents>().flat_map(|it| &it.0).chain(&it.prior_identity)
        });
        let managed = owned.cloned().chain(made_again).collect();
        match strangers(&cluster, &managed).await {
            Ok(found) => proposals[at].parts.extend(found),
            Err(error) => proposals[at]
                .notes
                .push(Note::new(NoteKind::Unchecked, format!("what else runs in it: {error}"))),
        }
    }
}

async fn strangers(cluster: &Cluster, managed: &HashSet<String>) -> Result<Vec<Part>, ApiError> {
    let mut parts = Vec::new();
    for (api_version, kind) in TELLING_KINDS {
        let objects = cluster.list(api_version, kind, None, "").await?;
        let is_builtin = |it: &ObjectRef| {
            it.is_namespace() && (it.name == "default" || it.name.starts_with("kube-"))
        };
        let is_stranger = |it: &ObjectRef| {
            !is_builtin(it) && !managed.contains(&it.identity(&cluster.target().host))
        };
        let part = |it: ObjectRef| {
            Part::new(PartAction::Delete, it.to_string()).summarised("not managed here")
        };
        parts.extend(objects.iter().filter_map(ObjectRef::of).filter(is_stranger).map(part));
    }
    Ok(parts)
}
