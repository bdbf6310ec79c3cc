//! Adopting what exists: `state import-terraform`, `import` and `plan -generate-config-out`.

use std::fs;
use std::io::Write;
use std::path::{Component, Path};
use std::sync::Arc;

use hullform_core::{Inheritance, PlanOptions};
use hullform_model::plan::Plan;
use hullform_model::store::{Entry, Journal, State};
use hullform_model::{Diagnostic, Diagnostics, InstanceAddress, Json, Mode, ObjectAddress};

use super::locking::Locking;
use super::plan::default_options;
use super::state::edit;
use super::whole_state::read_input;
use super::{Outcome, accept, secrecy};
use crate::args::{LockArgs, VariableArgs};
use crate::backend::Backend;
use crate::terminal::{note, print};
use crate::workspace::Workspace;

const LOCAL_STATE: &str = "terraform.tfstate";
/// Where `terraform init` notes a backend.
const BACKEND_NOTE: &str = ".terraform/terraform.tfstate";

/// Returns the report.
pub(super) async fn terraform_state(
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
        admit(workspace, backend, &entries)?;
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

pub(super) async fn object(
    workspace: &Workspace<'_>,
    address: &InstanceAddress,
    id: &str,
    variables: VariableArgs,
    lock: &LockArgs,
) -> Outcome {
    let locking = Locking::new(workspace, "import", lock)?;
    let backend = &workspace.backends.current().await?;
    let (mut project, variables) = workspace.load_with(variables.0);
    project.problems().into_result(())?;
    project.config.import_only(address, id)?;
    let imported = locking.run(backend, async |lock| {
        let (state, place) = (lock.state().await, address.current());
        if state.occupied().any(|taken| *taken == place) {
            let error = Diagnostic::error("the state already has an object there").about(address);
            return Err(error
                .hint("to put another in its place, first use `hullform state rm`")
                .into());
        }
        let options = PlanOptions { targets: vec![address.clone().into()], ..default_options() };
        let plan = hullform_core::plan(&project, &variables, &state, &options).await;
        let entries = vec![imported_by(accept(workspace, plan)?, &state, place)?];
        admit(workspace, backend, &entries)?;
        Ok(lock.append(entries).await?)
    });
    imported.await?;
    Ok(print(&format!("Imported {address}. Check with `hullform plan`.\n"))?)
}

/// The entry that records the object that `plan` imports at `place`.
fn imported_by(plan: Plan, state: &State, place: ObjectAddress) -> Result<Entry, Diagnostic> {
    let object = plan.refreshed.into_iter().find_map(|entry| match entry {
        Entry::Object(address, object) if address == place => object,
        _ => None,
    });
    let change = plan.changes.into_iter().find(|it| it.address == place && it.import_id.is_some());
    let (mut object, change) = object.zip(change).ok_or_else(|| {
        Diagnostic::error("nothing was imported").detail(format!("{place} cannot take an object."))
    })?;
    let mut others = state.objects.iter().filter(|(at, _)| at.instance.mode() == Mode::Managed);
    if let Some((other, _)) =
        others.find(|(_, it)| it.identity.is_some() && it.identity == object.identity)
    {
        return Err(Diagnostic::error(format!("the state has this object already, as {other}")));
    }
    Arc::make_mut(&mut object).dependencies = change.dependencies;
    Ok(Entry::Object(place, Some(object)))
}

/// Writes nothing if every `import` block has its resource.
pub(super) async fn generate_config(
    workspace: &Workspace<'_>,
    state: &State,
    variables: &VariableArgs,
    options: &PlanOptions,
    path: &Path,
) -> Outcome {
    let unfit = Diagnostic::error(format!("cannot generate {}", path.display()));
    let is_here = path.components().filter(|part| *part != Component::CurDir).count() == 1
        || path
            .parent()
            .is_some_and(|folder| fs::canonicalize(folder).ok() == fs::canonicalize(".").ok());
    if path.exists() {
        return Err(unfit
            .detail("It exists, and is never overwritten.")
            .hint("name a new file")
            .into());
    } else if !is_here || path.extension().is_none_or(|it| it != "tf" && it != "hcl") {
        let detail = "The plan reads it, so it must be a configuration file in this folder.";
        return Err(unfit.detail(detail).hint("name one such as generated.tf").into());
    }
    check_for_terraform(state)?;
    let (project, variables) = workspace.load_with(variables.0.iter().cloned());
    let blocks = hullform_core::generate(project, &variables, state, options).await?;
    if blocks.is_empty() {
        note("No `import` block lacks its resource, so nothing was generated.");
        return Ok(());
    }
    let text = format!(
        "# Generated from what exists. Review it, and move the blocks where they belong.\n\n{blocks}"
    );
    let written = fs::File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
    written.map_err(|error| unfit.caused_by(&error))?;
    note(&format!("Wrote {}.", path.display()));
    Ok(())
}

fn parse(bytes: &[u8]) -> serde_json::Result<Json> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

fn admit(
    workspace: &Workspace<'_>,
    backend: &Backend,
    entries: &[Entry],
) -> Result<(), Diagnostic> {
    let mut added = State::default();
    entries.iter().for_each(|entry| added.record(entry.clone()));
    secrecy::admit_state(workspace, backend, &added)
}

/// Fails if Hullform has never had a state here and Terraform has, since a plan would then create
/// everything a second time.
pub(super) fn check_for_terraform(state: &State) -> Result<(), Diagnostic> {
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
