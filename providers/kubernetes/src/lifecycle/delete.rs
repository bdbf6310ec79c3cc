//! Deleting an object, and waiting until nothing of it is left.

use hullform_model::provider::{Object, StepContext};
use hullform_model::{Diagnostic, Json};

use super::step::Step;
use super::{Lifecycle, is_terminating};
use crate::field::items;
use crate::readiness::Condition;

const TIMED_OUT: &str = "not deleted in time";

impl Lifecycle<'_> {
    pub(crate) async fn delete(
        &self,
        prior: &Object,
        context: &dyn StepContext,
    ) -> Result<(), Diagnostic> {
        let Some(cluster) = self.connector.holder(prior).await? else { return Ok(()) };
        let object = self.stored_ref(prior)?;
        let poll = self.poll(&prior.value, &object, "delete")?;
        let step = Step { cluster: &cluster, object: &object, context, operation: "delete", poll };

        while let Err(error) = cluster.delete(&object).await {
            if !error.is_transient() {
                return Err(error.into());
            }
            step.wait(TIMED_OUT, &format!("retrying: {error}")).await?;
        }
        loop {
            match cluster.get(&object).await {
                // One that is not terminating was made afresh by someone else, and is theirs.
                Ok(Some(live)) if is_terminating(&live) => {
                    step.wait(TIMED_OUT, &blocker(&live)).await?
                }
                Ok(_) => break,
                Err(error) if error.is_transient() => {
                    step.wait(TIMED_OUT, &error.to_string()).await?
                }
                Err(error) => return Err(error.into()),
            }
        }
        loop {
            let remains = self.remains(&cluster, &object).await?;
            if remains.is_empty() {
                return Ok(());
            }
            step.wait(TIMED_OUT, &format!("waiting for the removal of {}", remains.join(", ")))
                .await?;
        }
    }
}

/// What keeps a terminating object in the cluster.
fn blocker(live: &Json) -> String {
    let finalizers = items(&live["metadata"]["finalizers"]).iter().filter_map(Json::as_str);
    let finalizers: Vec<_> = finalizers.collect();
    if !finalizers.is_empty() {
        return format!("held by finalizer {}", finalizers.join(", "));
    }
    ["NamespaceFinalizersRemaining", "NamespaceContentRemaining"]
        .into_iter()
        .find_map(|kind| Condition::find(live, kind).filter(|condition| condition.is("True")))
        .map_or_else(|| "terminating".to_owned(), |condition| condition.describe())
}
