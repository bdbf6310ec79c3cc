//! One running check.

use hullform_model::provider::StepContext;
use hullform_model::{Diagnostic, Json};

use crate::{ApiError, Cluster, ObjectRef, Poll};

#[derive(Clone, Copy)]
pub(super) struct Wait<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) object: &'a ObjectRef,
    pub(super) context: &'a dyn StepContext,
    pub(super) poll: Poll,
}

impl Wait<'_> {
    /// Says what the check waits for, and pauses. Fails once time is up.
    pub(super) async fn because(&self, reason: &str) -> Result<(), Diagnostic> {
        self.context.progress(reason);
        if self.poll.again().await {
            return Ok(());
        }
        Err(Diagnostic::error("the check did not pass in time")
            .detail(format!("{}: {reason}", self.object))
            .hint("the next apply runs it again; to wait longer, raise `timeouts.create`"))
    }

    /// Like [`Self::because`], if `error` may pass.
    pub(super) async fn despite(&self, error: ApiError) -> Result<(), Diagnostic> {
        if !error.is_transient() {
            return Err(error.into());
        }
        self.because(&format!("retrying: {error}")).await
    }

    /// The object as it is now.
    pub(super) async fn look(&self) -> Result<Option<Json>, Diagnostic> {
        loop {
            match self.cluster.get(self.object).await {
                Ok(live) => return Ok(live),
                Err(error) => self.despite(error).await?,
            }
        }
    }
}
