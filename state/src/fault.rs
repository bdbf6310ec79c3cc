//! What can go wrong with a store, and how it is put to the user.

use std::io;

use hullform_model::Diagnostic;

use crate::cipher::KeyFault;
use crate::format::state::FORMAT;

#[derive(Clone, Debug)]
pub(crate) enum Fault {
    /// The disk or the server failed, which says nothing about the state.
    Unusable {
        why: String,
        hint: Option<&'static str>,
    },
    Damaged(String),
    /// Written in this later format.
    Newer(u32),
    /// The place holds this, and no state of ours.
    Foreign(&'static str),
    Key(KeyFault),
    /// By this holder.
    Locked(String),
    LockLost(&'static str),
    /// Somebody else has put it into words.
    Explained(Diagnostic),
}

impl Fault {
    pub(crate) fn damaged(why: impl Into<String>) -> Self {
        Self::Damaged(why.into())
    }

    /// `place` is a folder, or a URL with no secret in it.
    pub(crate) fn explain(self, place: &str) -> Diagnostic {
        match self {
            Self::Unusable { why, hint } => {
                let mut error = Diagnostic::error(format!("cannot use the state in {place}"));
                error.hint = hint.map(str::to_owned);
                error.detail(why)
            }
            Self::Damaged(why) => Diagnostic::error(format!("the state in {place} is damaged"))
                .detail(format!("It cannot be trusted: {why}."))
                .hint(
                    "`hullform state history` lists its versions, and `hullform state restore` \
                     brings one back; deleting it would forget every object",
                ),
            Self::Newer(format) => {
                Diagnostic::error(format!("the state in {place} is from a newer Hullform"))
                    .detail(format!("It has format {format}, and this one reads up to {FORMAT}."))
                    .hint("upgrade Hullform")
            }
            Self::Foreign(what) => Diagnostic::error(format!("{place} is not a Hullform state"))
                .detail(format!("It holds {what}, which Hullform never overwrites."))
                .hint("give the backend a `key` of its own; `hullform state import-terraform` adopts Terraform's objects"),
            Self::Key(fault) => fault.explain(&format!("the state in {place}")),
            Self::Locked(holder) => Diagnostic::error(format!("the state in {place} is locked"))
                .detail(format!("It is held by {holder}."))
                .hint("wait for that with -lock-timeout=10m; a dead process soon holds no lock"),
            Self::LockLost(why) => Diagnostic::error(format!("lost the lock on {place}"))
                .detail(format!("Another run may be at work: {why}."))
                .hint("run the command again to resume"),
            Self::Explained(diagnostic) => diagnostic,
        }
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        let is_full =
            matches!(error.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded);
        let hint = is_full.then_some("free some space, and run the command again to resume");
        Self::Unusable { why: error.to_string(), hint }
    }
}

impl From<KeyFault> for Fault {
    fn from(fault: KeyFault) -> Self {
        Self::Key(fault)
    }
}
