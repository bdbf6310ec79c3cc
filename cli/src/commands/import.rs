//! `hullform import` and `plan -generate-config-out`.

use std::fs;
use std::io::Write;
use std::path::{Component, Path};
use std::sync::Arc;

use hullform_core::PlanOptions;
use hullform_model::plan::Plan;
use hullform_model::store::{Entry, Journal, State};
use hullform_model::{Diagnostic, InstanceAddress, Mode, ObjectAddress};

use super::locking::Locking;
use super::plan::default_options;
use super::{Outcome, accept, secrecy, terraform_state};
use crate::args::{LockArgs, VariableArgs};
use crate::terminal::{note, print};
use crate::workspace::Workspace;

pub(super) async fn run(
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
        terraform_state::check_none_is_overlooked(&state)?;
        if state.occupied().any(|taken| *taken == place) {
            let error = Diagnostic::error("the state already has an object there").about(address);
            return Err(error
                .hint("to put another in its place, first use `hullform state rm`")
                .into());
        }
        let options = PlanOptions { targets: vec![address.clone().into()], ..default_options() };
        let plan = hullform_core::plan(&project, &variables, &state, &options).await;
        let entries = vec![imported_by(accept(workspace, plan)?, &state, place)?];
        secrecy::admit_entries(workspace, backend, &entries)?;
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
    let (project, variables) = workspace.load_with(variables.0.iter().cloned());
    // A folder's .hcl files are read only while it has no .tf file.
    let is_hcl = project.config.sources.get(0).is_some_and(|file| file.name.ends_with(".hcl"));
    let ending = if is_hcl { "hcl" } else { "tf" };
    let is_here = path.components().filter(|part| *part != Component::CurDir).count() == 1
        || path
            .parent()
            .is_some_and(|folder| fs::canonicalize(folder).ok() == fs::canonicalize(".").ok());
    if path.exists() {
        return Err(unfit
            .detail("It exists, and is never overwritten.")
            .hint("name a new file")
            .into());
    } else if !is_here || path.extension().is_none_or(|it| it != ending) {
        let detail = "The plan reads it, so it must be a configuration file in this folder.";
        return Err(unfit
            .detail(detail)
            .hint(format!("name one such as generated.{ending}"))
            .into());
    }
    terraform_state::check_none_is_overlooked(state)?;
    let blocks = hullform_core::generate(project, &variables, state, options).await?;
    if blocks.is_empty() {
        note(
            "Nothing was generated: no `import` of a known type, with no key or module, lacks its block.",
        );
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
