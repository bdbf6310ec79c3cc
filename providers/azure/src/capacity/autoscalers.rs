//! Autoscaled pools that a configuration does not manage. AKS refuses node auto-provisioning beside
//! one, and says so only after the steps that cannot be undone.

use hullform_model::provider::machines::NAP_AND_AUTOSCALER;
use hullform_model::provider::{Docket, Note, NoteKind};
use hullform_model::{Diagnostic, Path, Value};

use super::pools::{Home, StartsAutoProvisioning};
use crate::provider::Shared;
use crate::quirks::AUTO_PROVISIONING;
use crate::timeouts;

pub(super) async fn check(shared: &Shared, docket: &mut Docket) {
    for at in 0..docket.proposals.len() {
        let facts = &docket.proposals[at].facts;
        let Some((StartsAutoProvisioning { default_pool }, Home { id: Some(id), place })) =
            facts.get().zip(facts.get())
        else {
            continue;
        };
        let Some(connection) = place.connection.as_ref().filter(|_| !docket.is_offline) else {
            continue;
        };
        let list = async {
            connection.arm().await?.list(&shared.cluster(id)?.child("agentPools")?, None).await
        };
        let is_managed = |name: &str| {
            let pool = format!("{id}/agentpools/{name}");
            name == default_pool
                || docket.proposals.iter().any(|it| it.prior_identity.as_ref() == Some(&pool))
        };
        match timeouts::reading(&Value::NULL, list).await {
            Ok(pools) => {
                let autoscaled =
                    pools.iter().filter(|pool| pool["properties"]["enableAutoScaling"] == true);
                let strays: Vec<_> = autoscaled
                    .filter_map(|pool| pool["name"].as_str())
                    .filter(|name| !is_managed(name))
                    .map(refusal)
                    .collect();
                docket.proposals[at].problems.extend(strays);
            }
            Err(error) => docket.proposals[at]
                .notes
                .push(Note::new(NoteKind::Unchecked, format!("its other pools: {error}"))),
        }
    }
}

fn refusal(pool: &str) -> Diagnostic {
    Diagnostic::error(format!("the pool `{pool}` is autoscaled, and this plan does not manage it"))
        .detail("AKS allows node auto-provisioning beside it only with the feature AllowClusterAutoscalerAndNAP.")
        .hint("import it with `auto_scaling_enabled = false`, or turn its autoscaler off first")
        .path(Path::attribute(AUTO_PROVISIONING))
        .rule(NAP_AND_AUTOSCALER)
}
