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
    let document = parse(&bytes)
        .map_err(|error| Diagnostic::error(format!("{name} is not JSON")).caused_by(&error))?;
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
    let read = |path| fs::read(path).ok().and_then(|bytes| parse(&bytes).ok()).unwrap_or_default();
    let (local, note) = (read(LOCAL_STATE), read(BACKEND_NOTE));
    let mut resources = local["resources"].as_array().into_iter().flatten();
    let is_in_use =
        |resource: &Json| resource["mode"] == "managed" && resource["instances"][0].is_object();
    let (sign, command) = if resources.any(is_in_use) {
        (LOCAL_STATE, format!("hullform state import-terraform {LOCAL_STATE}"))
    } else {
        let pull = "terraform state pull | hullform state import-terraform -".to_owned();
        match (local["encrypted_data"].is_string(), note["backend"].is_object()) {
            (true, _) => (LOCAL_STATE, pull),
            (_, true) => (BACKEND_NOTE, pull),
            _ => return Ok(()),
        }
    };
    Err(Diagnostic::error("this folder has Terraform's state, and none of Hullform's")
        .detail("A plan would create everything a second time.")
        .hint(format!("adopt it with `{command}`, or move {sign} away to start afresh")))
}
