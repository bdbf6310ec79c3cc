//! The `state` commands that take the state as a whole: pull, push, history, restore and rekey.

use std::path::Path;

use hullform_model::Diagnostic;
use hullform_model::store::{State, StateVersion};
use hullform_state::{Version, export};

use super::locking::Locking;
use super::{Outcome, secrecy};
use crate::args::LockArgs;
use crate::backend::Backend;
use crate::render::counted;
use crate::terminal::{note, print, print_json, read_stdin};
use crate::workspace::{NEW_PASSPHRASE, Workspace, passphrase_in};

pub(super) async fn pull(backend: &Backend) -> Outcome {
    Ok(print_json(&export::write(&backend.store.read().await?))?)
}

pub(super) async fn push(
    workspace: &Workspace<'_>,
    backend: &Backend,
    path: &Path,
    force: bool,
    lock: &LockArgs,
) -> Outcome {
    let locking = Locking::new(workspace, "state push", lock)?;
    let locking = if force { locking.accepting_damage() } else { locking };
    let (name, bytes) = read_input(path)?;
    let state = export::read(&name, &bytes)?;
    for (address, object) in state.objects.iter().filter(|_| !force) {
        let decoded = hullform_core::decode_object(&workspace.providers, address, object);
        decoded.map_err(|error| error.hint("nothing was pushed; mend the document"))?;
    }
    secrecy::admit_state(workspace, backend, &state)?;
    let serial = locking.run(backend, async |lock| {
        let current = lock.state().await;
        if current != state || lock.is_damaged().await {
            if !force {
                check_succession(&current, &state.version)?;
            }
            lock.replace(state).await?;
        }
        Ok(lock.state().await.version.serial)
    });
    Ok(print(&format!("Pushed the state, as version {}.\n", serial.await?))?)
}

/// What to call the file, and its contents.
pub(super) fn read_input(path: &Path) -> Result<(String, Vec<u8>), Diagnostic> {
    let (name, bytes) = if path == "-" {
        ("standard input".to_owned(), read_stdin())
    } else {
        (path.display().to_string(), std::fs::read(path))
    };
    let unreadable = |error| Diagnostic::error(format!("cannot read {name}")).caused_by(&error);
    let bytes = bytes.map_err(unreadable)?;
    Ok((name, bytes))
}

/// A state may be followed by itself, edited, or by a later version of itself.
fn check_succession(current: &State, pushed: &StateVersion) -> Result<(), Diagnostic> {
    let StateVersion { lineage, serial } = &current.version;
    let why = if *serial == 0 {
        return Ok(());
    } else if *lineage != pushed.lineage {
        "It has another lineage, so it was not pulled from this state.".to_owned()
    } else if *serial > pushed.serial {
        format!("It has serial {}, and the state has moved on to {serial}.", pushed.serial)
    } else {
        return Ok(());
    };
    Err(Diagnostic::error("the push would overwrite a different state")
        .detail(why)
        .hint("pull again, or pass -force; what is replaced stays in `hullform state history`"))
}

pub(super) async fn history(backend: &Backend) -> Outcome {
    let versions = backend.store.history().await?;
    if versions.is_empty() {
        note("The state has no history yet.");
        return Ok(());
    }
    let mut text = format!("{:<9} {:<21} CONTENTS\n", "VERSION", "WRITTEN");
    for Version { serial, time, state } in versions {
        let contents = state.as_ref().map_or("damaged".to_owned(), describe);
        text += &format!("{serial:<9} {:<21} {contents}\n", format!("{time:.0}"));
    }
    Ok(print(&text)?)
}

pub(super) fn describe(state: &State) -> String {
    let mut parts =
        vec![counted(state.objects.len(), "object"), counted(state.outputs.len(), "output")];
    parts.extend(
        (!state.intents.is_empty()).then(|| counted(state.intents.len(), "unfinished step")),
    );
    parts.join(", ")
}

pub(super) async fn restore(
    workspace: &Workspace<'_>,
    backend: &Backend,
    serial: u64,
    lock: &LockArgs,
) -> Outcome {
    let locking = Locking::new(workspace, "state restore", lock)?.accepting_damage();
    let found = backend.store.history().await?.into_iter().find(|found| found.serial == serial);
    let refusal =
        |summary| Diagnostic::error(summary).hint("`hullform state history` lists the others");
    let found = found.ok_or_else(|| refusal(format!("the history has no version {serial}")))?;
    let state = found.state.ok_or_else(|| refusal(format!("version {serial} is damaged")))?;
    let restored = locking.run(backend, async |lock| {
        lock.replace(state).await?;
        Ok(lock.state().await)
    });
    let restored = restored.await?;
    Ok(print(&format!(
        "Restored version {serial} as version {}: {}.\n\
         Objects made since version {serial} are not in it. Check with `hullform plan`.\n",
        restored.version.serial,
        describe(&restored),
    ))?)
}

pub(super) async fn rekey(
    workspace: &Workspace<'_>,
    backend: &Backend,
    decrypt: bool,
    lock: &LockArgs,
) -> Outcome {
    let locking = Locking::new(workspace, "state rekey", lock)?;
    let new = passphrase_in(NEW_PASSPHRASE);
    if new.is_some() == decrypt {
        return Err(Diagnostic::error("which passphrase is the state to have?")
            .hint(format!("either set {NEW_PASSPHRASE}, or pass -decrypt"))
            .into());
    }
    let rekeyed = locking.run(backend, async |lock| {
        if decrypt {
            let earlier = backend.store.history().await?.into_iter().filter_map(|it| it.state);
            let mut exposed: Vec<_> = (earlier.chain([lock.state().await]))
                .flat_map(|state| hullform_core::secrets_in(&state, &workspace.providers))
                .collect();
            exposed.sort();
            exposed.dedup();
            secrecy::heed(workspace, secrecy::verdict(backend, exposed))?;
        }
        Ok(lock.rekey(new.as_ref()).await?)
    });
    rekeyed.await?;
    Ok(print(match decrypt {
        true => "Decrypted the state and its history. Unset HULLFORM_PASSPHRASE to keep them so.\n",
        false => {
            "The state and its history have the new passphrase. Set HULLFORM_PASSPHRASE to it.\n"
        }
    })?)
}
