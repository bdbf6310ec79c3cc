//! `hullform state import-terraform`, and the advice to run it.

use std::fs;
use std::path::Path;

use hullform_core::Inheritance;
use hullform_model::store::State;
use hullform_model::{Diagnostic, Diagnostics, Json};

use super::state::edit;
use super::whole_state::read_input;
use super::{Outcome, secrecy};
use crate::args::LockArgs;
use crate::backend::Backend;
use crate::workspace::Workspace;

const LOCAL_STATE: &str = "terraform.tfstate";
/// Where `terraform init` notes a backend.
const BACKEND_NOTE: &str = ".terraform/terraform.tfstate";
const WORKSPACES: &str = "terraform.tfstate.d";
const PULL: &str = "terraform state pull | hullform state import-terraform -";

/// Returns the report.
pub(super) async fn import(
    workspace: &Workspace<'_>,
    backend: &Backend,
    path: &Path,
    dry_run: bool,
    lock: &LockArgs,
) -> Outcome<String> {
    let (name, bytes) = read_input(path)?;
    // The parser's message gives a position, and quotes nothing.
    let document = parse(&bytes).map_err(|error| {
        let refusal = Diagnostic::error(format!("{name} is not JSON"));
        match bytes[..] {
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
                refusal.detail("It is in UTF-16.").hint("save it as UTF-8")
            }
            _ => refusal.caused_by(&error),
        }
    })?;
    let change = |state: &State| {
        let Inheritance { entries, taken, left } =
            hullform_core::inherit(&workspace.providers, state, &document)?;
        secrecy::admit_entries(workspace, backend, &entries)?;
        Ok::<_, Diagnostic>((entries, (taken, left)))
    };
    let (taken, left) =
        edit(workspace, backend, "state import-terraform", dry_run, lock, change).await?;

    let verb = if dry_run { "Would adopt" } else { "Adopted" };
    let mut report: String = taken.iter().map(|address| format!("{verb} {address}\n")).collect();
    report
        .extend(left.iter().map(|(address, why)| format!("Left out {address}: {}\n", why.summary)));
    report += &format!("\n{verb} {} of {} objects.", taken.len(), taken.len() + left.len());
    if !dry_run && !taken.is_empty() {
        report += " Check with `hullform plan`, and from now on apply only with Hullform.";
        if !backend.is_remote() {
            report += "\nKeep hullform.state/ out of version control: it holds the same secrets.";
        }
    }
    let reasons: Diagnostics = left.into_iter().map(|(address, why)| why.about(address)).collect();
    workspace.terminal.diagnose(&reasons.into_warnings());
    Ok(report + "\n")
}

fn parse(bytes: &[u8]) -> serde_json::Result<Json> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

/// Fails if Hullform has never had a state here and Terraform has, since a plan would then create
/// everything a second time.
pub(super) fn check_none_is_overlooked(state: &State) -> Result<(), Diagnostic> {
    if state.version.serial > 0 {
        return Ok(());
    }
    let workspaces = fs::read_dir(WORKSPACES).into_iter().flatten().flatten();
    let mut files: Vec<_> = workspaces.map(|folder| folder.path().join(LOCAL_STATE)).collect();
    files.sort();
    files.insert(0, LOCAL_STATE.into());
    let has_backend = || read(BACKEND_NOTE.as_ref()).is_some_and(|it| it["backend"].is_object());
    let found = files.into_iter().find_map(|file| Some((way_to_adopt(&file)?, file)));
    let Some((command, sign)) =
        found.or_else(|| has_backend().then(|| (PULL.to_owned(), BACKEND_NOTE.into())))
    else {
        return Ok(());
    };
    Err(Diagnostic::error("this folder has Terraform's state, and none of Hullform's")
        .detail("A plan would create everything a second time.")
        .hint(format!(
            "adopt it with `{command}`, or move {} away to start afresh",
            sign.display()
        )))
}

/// `None` only if the file is certain to hold no object.
fn way_to_adopt(file: &Path) -> Option<String> {
    let document = read(file)?;
    let Some(resources) = document["resources"].as_array() else { return Some(PULL.to_owned()) };
    let is_in_use = |it: &Json| it["mode"] == "managed" && it["instances"][0].is_object();
    let command = || format!("hullform state import-terraform {}", file.display());
    resources.iter().any(is_in_use).then(command)
}

/// `None` if it is absent or empty, and null if it is unreadable.
fn read(file: &Path) -> Option<Json> {
    match fs::read(file) {
        Err(_) if !file.exists() => None,
        Ok(bytes) if bytes.trim_ascii().is_empty() => None,
        bytes => Some(bytes.ok().and_then(|bytes| parse(&bytes).ok()).unwrap_or_default()),
    }
}
