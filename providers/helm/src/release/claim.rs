//! Telling the revisions that an interrupted run of ours wrote from another writer's.

use hullform_model::Json;
use serde::{Deserialize, Serialize};

/// The checkpoint made before helm starts.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Claim {
    /// The release, in one incarnation of its cluster.
    release: String,
    /// The revisions that our runs wrote or were about to write. There are several when a run
    /// that was mending an interruption is interrupted itself.
    first: i64,
    last: i64,
}

impl Claim {
    pub(super) fn resumed(checkpoint: Option<&Json>, release: &str) -> Option<Self> {
        Self::deserialize(checkpoint?).ok().filter(|claim| claim.release == release)
    }

    /// Claims `revision`, along with those of an `earlier` claim.
    pub(super) fn new(release: String, revision: i64, earlier: Option<&Self>) -> Self {
        Self { release, first: earlier.map_or(revision, |claim| claim.first), last: revision }
    }

    pub(super) fn covers(&self, revision: i64, status: &str) -> bool {
        // An atomic upgrade that fails goes on to write one revision more.
        let last = self.last + i64::from(status == "pending-rollback");
        (self.first..=last).contains(&revision)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_claim_covers_our_revisions_and_no_later_one() {
        let interrupted = Claim::new("a".into(), 3, None);
        let checkpoint = json!(Claim::new("a".into(), 4, Some(&interrupted)));
        let claim = Claim::resumed(Some(&checkpoint), "a").unwrap();
        let ours = [2, 3, 4, 5].map(|revision| claim.covers(revision, "pending-upgrade"));
        assert_eq!(ours, [false, true, true, false]);
        assert!(claim.covers(5, "pending-rollback"));
        assert_eq!(Claim::resumed(Some(&checkpoint), "b"), None);
    }
}
