//! Installing the CRDs in a chart's `crds/` folders.
//!
//! Left to helm, two releases that ship one CRD race: Helm 3 may go on before it is served, and
//! Helm 4 overwrites it. A plain create has exactly one winner, and everyone waits for the result.

use hullform_kubernetes::readiness::{Readiness, established};
use hullform_kubernetes::{Cluster, Poll};
use hullform_model::provider::StepContext;
use hullform_model::{Diagnostic, Json};

use crate::rendering::named;

/// Creates those that are missing, and leaves those that exist as they are.
pub(super) async fn install(
    cluster: &Cluster,
    crds: &[Json],
    poll: Poll,
    context: &dyn StepContext,
) -> Result<(), Diagnostic> {
    for (crd, manifest) in named(crds) {
        if cluster.get(&crd).await?.is_some() {
            continue;
        }
        context.progress(&format!("installing {crd}"));
        while let Err(error) = cluster.create(&crd, manifest, hullform_kubernetes::MANAGER).await {
            if error.has_code(409) {
                break;
            }
            if !(error.is_transient() && poll.again().await) {
                return Err(error.into());
            }
        }
    }
    for (crd, _) in named(crds).filter(|(object, _)| object.is_crd()) {
        loop {
            match established(&cluster.get(&crd).await?.unwrap_or_default()) {
                Readiness::Ready => break,
                Readiness::Pending(_) if poll.again().await => {}
                Readiness::Pending(why) | Readiness::Failed(why) => {
                    return Err(
                        Diagnostic::error("a CRD is not served").detail(format!("{crd}: {why}"))
                    );
                }
            }
        }
    }
    Ok(())
}
