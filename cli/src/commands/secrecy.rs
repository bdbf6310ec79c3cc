//! Secrets that would be stored with no passphrase: a warning locally, and a refusal elsewhere.

use hullform_model::Diagnostic;
use hullform_model::plan::Plan;
use hullform_model::store::{Entry, State};

use crate::backend::{ALLOW_SECRETS, Backend};
use crate::workspace::Workspace;

const MOST_NAMED: usize = 5;

/// What is to be said before `plan` is applied to `state`, if anything.
pub(super) fn of_plan(
    workspace: &Workspace<'_>,
    backend: &Backend,
    plan: &Plan,
    state: &State,
) -> Option<Diagnostic> {
    let exposed = || hullform_core::secrets_stored_by(plan, state, &workspace.providers);
    verdict(backend, workspace.backends.passphrase.is_none().then(exposed)?)
}

/// Call this before all of `state` is written.
pub(super) fn admit_state(
    workspace: &Workspace<'_>,
    backend: &Backend,
    state: &State,
) -> Result<(), Diagnostic> {
    let exposed = || hullform_core::secrets_in(state, &workspace.providers);
    let exposed = workspace.backends.passphrase.is_none().then(exposed).unwrap_or_default();
    heed(workspace, verdict(backend, exposed))
}

/// Call this before `entries` are appended by anything but an apply.
pub(super) fn admit_entries(
    workspace: &Workspace<'_>,
    backend: &Backend,
    entries: &[Entry],
) -> Result<(), Diagnostic> {
    let mut added = State::default();
    entries.iter().for_each(|entry| added.record(entry.clone()));
    admit_state(workspace, backend, &added)
}

/// Fails with an error, and prints a warning.
pub(super) fn heed(
    workspace: &Workspace<'_>,
    verdict: Option<Diagnostic>,
) -> Result<(), Diagnostic> {
    match verdict {
        Some(error) if error.is_error() => return Err(error),
        warning => workspace.terminal.diagnose(warning.as_slice()),
    }
    Ok(())
}

/// `exposed` names what holds the secrets.
pub(super) fn verdict(backend: &Backend, exposed: Vec<String>) -> Option<Diagnostic> {
    let mut names = exposed.iter().take(MOST_NAMED).cloned().collect::<Vec<_>>().join(", ");
    if exposed.len() > MOST_NAMED {
        names += &format!(" and {} more", exposed.len() - MOST_NAMED);
    }
    let place = backend.store.place();
    if exposed.is_empty() {
        None
    } else if !backend.is_remote() {
        let warning = Diagnostic::warning("secrets are stored unencrypted")
            .detail(format!("Whoever can read {place} can read those of {names}."));
        Some(warning.hint("set HULLFORM_PASSPHRASE to encrypt the state"))
    } else if !backend.allows_unencrypted_secrets() {
        let error = Diagnostic::error("the backend takes no unencrypted secrets")
            .detail(format!("Whoever can read {place} could read those of {names}."));
        Some(error.hint(format!(
            "set HULLFORM_PASSPHRASE, or write `{ALLOW_SECRETS} = true` in the backend block"
        )))
    } else {
        None
    }
}
