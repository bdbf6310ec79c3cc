//! Custom resources that would go with a CRD or a namespace, though nothing of ours owns them.

use hullform_model::{Diagnostic, Json};

use crate::{Cluster, ObjectRef};

/// Fails if deleting `holder` would now destroy more than the plan said. `reviewed` is the
/// change's private data. An object that is neither a CRD nor a namespace always passes.
pub async fn guard(
    cluster: &Cluster,
    holder: &ObjectRef,
    reviewed: &Json,
) -> Result<(), Diagnostic> {
    let allowed = &reviewed["forfeited"];
    let mut held = if *allowed == "all" { Vec::new() } else { cluster.held_by(holder).await? };
    held.retain(|object| {
        let metadata = &object["metadata"];
        metadata["ownerReferences"].is_null()
            && metadata["deletionTimestamp"].is_null()
            && !crate::field::items(allowed).contains(&metadata["uid"])
    });
    let names: Vec<_> = held.iter().filter_map(ObjectRef::of).map(|it| it.to_string()).collect();
    if names.is_empty() {
        return Ok(());
    }
    Err(Diagnostic::error("this step would go beyond the plan")
        .detail(format!("Deleting {holder} would also delete {}.", crate::text::listed(&names)))
        .hint("nothing was changed for it; plan again, with the right to list them"))
}
