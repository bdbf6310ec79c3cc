//! Deleting an object, and waiting until nothing of it is left.

use hullform_model::provider::{Object, StepContext};
use hullform_model::{Diagnostic, Json};

use super::Lifecycle;
use super::step::Step;
use crate::facts::guard;
use crate::readiness::{blocker, is_terminating};
use crate::resource::Deletion;

const TIMED_OUT: &str = "not deleted in time";

impl Lifecycle<'_> {
    pub(crate) async fn delete(
        &self,
        prior: &Object,
        reviewed: &Json,
        context: &dyn StepContext,
    ) -> Result<(), Diagnostic> {
        let deletion = self.ty.handling(&prior.value).deletion;
        if deletion == Deletion::Never {
            return Ok(());
        }
        let Some(cluster) = self.connector.holder(prior).await? else { return Ok(()) };
        let object = self.stored_ref(prior)?;
        let poll = self.poll(&prior.value, &object, "delete")?;
        let step = Step { cluster: &cluster, object: &object, context, operation: "delete", poll };

        guard(&cluster, &object, reviewed).await?;
        while let Err(error) = cluster.delete(&object).await {
            if !error.is_transient() {
                return Err(error.into());
            }
            step.wait(TIMED_OUT, &format!("retrying: {error}")).await?;
        }
        if deletion == Deletion::Requested {
            return Ok(());
        }
        loop {
            match cluster.get(&object).await {
                // One that is not terminating was made afresh by someone else, and is theirs.
                Ok(Some(live)) if is_terminating(&live) => {
                    step.wait_naming(TIMED_OUT, &blocker(&cluster, &live).await).await?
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
            let fix =
                "check that their provisioner runs, with its credential and roles, and run again";
            let reason = format!("waiting for the removal of {}", remains.join(", "));
            step.wait(TIMED_OUT, &reason).await.map_err(|error| error.hint(fix))?;
        }
    }
}
