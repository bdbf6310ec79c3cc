//! One running write or delete.

use hullform_model::Diagnostic;
use hullform_model::provider::StepContext;

use crate::{Cluster, ObjectRef, Poll};

/// What every part of a running step needs.
#[derive(Clone, Copy)]
pub(super) struct Step<'a> {
    pub(super) cluster: &'a Cluster,
    pub(super) object: &'a ObjectRef,
    pub(super) context: &'a dyn StepContext,
    /// `create`, `update` or `delete`.
    pub(super) operation: &'a str,
    pub(super) poll: Poll,
}

impl Step<'_> {
    /// Says what the step waits for, and pauses. Fails with `summary` once time is up.
    pub(super) async fn wait(&self, summary: &str, reason: &str) -> Result<(), Diagnostic> {
        self.context.progress(reason);
        self.pause(summary, reason).await
    }

    /// Like [`Self::wait`], for a wait that someone may have to end by hand, on that object.
    pub(super) async fn wait_naming(&self, summary: &str, reason: &str) -> Result<(), Diagnostic> {
        self.context.progress(&format!("{}: {reason}", self.object));
        self.pause(summary, reason).await
    }

    async fn pause(&self, summary: &str, reason: &str) -> Result<(), Diagnostic> {
        self.context.stand_by();
        if self.poll.again().await {
            return Ok(());
        }
        Err(Diagnostic::error(summary)
            .detail(format!("{}: {reason}", self.object))
            .hint(format!("run again to keep waiting, or raise `timeouts.{}`", self.operation)))
    }
}
