//! `hullform state`.

use hullform_core::{decode_object, forget, rename};
use hullform_model::store::{Entry, Journal, State};
use hullform_model::{Diagnostic, Diagnostics, InstanceAddress, ObjectAddress};

use super::locking::Locking;
use super::{Outcome, terraform_state, whole_state};
use crate::args::{LockArgs, StateCommand};
use crate::backend::Backend;
use crate::render::{self, state::Listed};
use crate::terminal::print;
use crate::workspace::Workspace;

pub(super) async fn run(workspace: &Workspace<'_>, command: StateCommand) -> Outcome {
    let backend = &workspace.backends.current().await?;
    let text: String = match command {
        StateCommand::List { addresses } => (backend.store.read().await?.objects.keys())
            .filter(|found| {
                addresses.is_empty()
                    || addresses.iter().any(|wanted| wanted.contains(&found.instance))
            })
            .map(|address| format!("{address}\n"))
            .collect(),
        StateCommand::Show { address } => {
            let state = backend.store.read().await?;
            require(&state, &address)?;
            let objects = decoded(workspace, &state, |found| found.instance == address)?;
            render::state::objects(&objects, &workspace.providers)
        }
        StateCommand::Mv { from, to, dry_run, lock } => {
            let change = |state: &State| rename(state, &from, &to);
            let moves = edit(workspace, backend, "state mv", dry_run, &lock, change).await?;
            let verb = if dry_run { "Would move" } else { "Moved" };
            moves.iter().map(|(from, to)| format!("{verb} {from} to {to}\n")).collect()
        }
        StateCommand::Rm { addresses, dry_run, lock } => {
            let change = |state: &State| forget(state, &addresses);
            let dropped = edit(workspace, backend, "state rm", dry_run, &lock, change).await?;
            let verb = if dry_run { "Would forget" } else { "Forgot" };
            dropped.iter().map(|address| format!("{verb} {address}\n")).collect()
        }
        StateCommand::ImportTerraform { file, dry_run, lock } => {
            terraform_state::import(workspace, backend, &file, dry_run, &lock).await?
        }
        StateCommand::Pull => return whole_state::pull(backend).await,
        StateCommand::Push { file, force, lock } => {
            return whole_state::push(workspace, backend, &file, force, &lock).await;
        }
        StateCommand::History => return whole_state::history(backend).await,
        StateCommand::Restore { version, lock } => {
            return whole_state::restore(workspace, backend, version, &lock).await;
        }
        StateCommand::Rekey { decrypt, lock } => {
            return whole_state::rekey(workspace, backend, decrypt, &lock).await;
        }
    };
    Ok(print(&text)?)
}

pub(super) async fn untaint(
    workspace: &Workspace<'_>,
    address: &InstanceAddress,
    lock: &LockArgs,
) -> Outcome {
    let backend = &workspace.backends.current().await?;
    let change = |state: &State| hullform_core::untaint(state, address).map(|it| (vec![it], ()));
    edit(workspace, backend, "untaint", false, lock, change).await?;
    Ok(print(&format!("{address} is no longer tainted.\n"))?)
}

/// Records the entries that `change` gives, and returns the rest of what it gives.
pub(super) async fn edit<T, E: Into<Diagnostics>>(
    workspace: &Workspace<'_>,
    backend: &Backend,
    command: &str,
    dry_run: bool,
    lock: &LockArgs,
    change: impl FnOnce(&State) -> Result<(Vec<Entry>, T), E>,
) -> Outcome<T> {
    if dry_run {
        return Ok(change(&backend.store.read().await?).map_err(E::into)?.1);
    }
    let locking = Locking::new(workspace, command, lock)?;
    let edited = locking.run(backend, async |lock| {
        let (entries, report) = change(&lock.state().await).map_err(E::into)?;
        if !entries.is_empty() {
            lock.append(entries).await?;
        }
        Ok(report)
    });
    edited.await
}

pub(super) fn require(state: &State, address: &InstanceAddress) -> Result<(), Diagnostic> {
    let is_there = state.objects.keys().any(|found| found.instance == *address);
    if is_there { Ok(()) } else { Err(hullform_core::nothing_at(state, &address.clone().into())) }
}

pub(super) fn decoded<'a>(
    workspace: &Workspace<'_>,
    state: &'a State,
    wanted: impl Fn(&ObjectAddress) -> bool,
) -> Result<Vec<Listed<'a>>, Diagnostic> {
    // The others say which secrets its IDs are made of.
    let mut listed = Vec::new();
    for (address, stored) in &state.objects {
        match decode_object(&workspace.providers, address, stored) {
            Ok(object) => listed.push(Listed { address, stored, value: object.value }),
            Err(error) if wanted(address) => return Err(error),
            Err(_) => {}
        }
    }
    render::conceal::state(&mut listed, &workspace.providers);
    listed.retain(|object| wanted(object.address));
    Ok(listed)
}
