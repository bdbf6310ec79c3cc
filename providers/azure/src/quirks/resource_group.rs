//! Deleting a resource group deletes all that is in it, ours or not.

use async_trait::async_trait;
use hullform_model::Diagnostic;

use super::Quirks;
use crate::arm::{Backoff, Result};
use crate::job::Job;

/// A group's listing can still show what was deleted a moment ago.
const LISTING_PAUSES: u32 = 6;

pub(super) struct ResourceGroup;

#[async_trait]
impl Quirks for ResourceGroup {
    async fn delete(&self, job: &Job<'_>) -> Result<()> {
        if job.features.keep_groups_in_use {
            require_empty(job).await?;
        }
        job.delete().await
    }
}

async fn require_empty(job: &Job<'_>) -> Result<()> {
    let contents = job.route.child("resources")?;
    let mut backoff = Backoff::limited(LISTING_PAUSES);
    loop {
        let left = job.arm.list(&contents, None).await?;
        if left.is_empty() {
            return Ok(());
        }
        job.context.progress("waiting for the group to be empty");
        if !backoff.pause().await {
            let ids: Vec<_> = left.iter().filter_map(|resource| resource["id"].as_str()).collect();
            return Err(Diagnostic::error("resource group is not empty")
                .detail(format!("Deleting it would also delete:\n  {}", ids.join("\n  ")))
                .hint(
                    "move or delete them, or set `prevent_deletion_if_contains_resources = false` \
                     in the provider's `features { resource_group { … } }`",
                )
                .into());
        }
    }
}
