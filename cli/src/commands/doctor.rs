//! `hullform doctor`: whether all that a run needs is in place, and how to mend what is not.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::ExitCode;

use hullform_core::{Project, Variables};
use hullform_model::secrets::Secrets;
use hullform_model::{Diagnostic, Diagnostics, Mode, Value};

use super::{Outcome, terraform_state};
use crate::args::VariableArgs;
use crate::render::checkup::{self, Finding};
use crate::terminal::print;
use crate::workspace::Workspace;

/// What a folder with no configuration is checked for.
const USUAL_TYPES: [&str; 5] = [
    "azurerm_resource_group",
    "azurerm_kubernetes_cluster",
    "azurerm_user_assigned_identity",
    "azurerm_role_assignment",
    "helm_release",
];

pub(super) async fn run(workspace: &Workspace<'_>, variables: VariableArgs) -> Outcome<ExitCode> {
    let (project, variables) = workspace.load_leniently(variables.0);
    let mut is_well = true;
    let mut report = |subject: &str, finding: Finding| {
        is_well &= !finding.as_ref().is_err_and(Diagnostics::has_errors);
        print(&checkup::line(subject, &finding, &workspace.terminal.sources.borrow()))
    };
    report("Configuration", configuration(&project))?;

    let uses = |prefix| types(&project).any(|(_, name)| name.starts_with(prefix));
    if uses("azurerm_") || uses("azapi_") {
        let managed = types(&project).filter(|(mode, _)| *mode == Mode::Managed);
        let managed = managed.map(|(_, name)| name).collect();
        for (suffix, settings) in azure_settings(&project, &variables) {
            let signed_in = sign_in(workspace, &settings).await;
            let may_go_on = signed_in.is_ok();
            report(&format!("Sign-in{suffix}"), signed_in)?;
            let rights = match &settings {
                Ok(settings) if may_go_on => rights(workspace, settings, &managed).await,
                _ => Err(Diagnostic::warning("not checked without a sign-in").into()),
            };
            report(&format!("Rights{suffix}"), rights)?;
        }
    } else {
        report("Sign-in", Ok("not needed, as the configuration has nothing in Azure".to_owned()))?;
    }
    report("Helm", helm(workspace, uses("helm_")).await)?;
    report("State", state(workspace).await)?;
    report("Sandbox", sandbox())?;
    Ok(if is_well { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn types(project: &Project) -> impl Iterator<Item = (Mode, &str)> {
    let resources = project.config.modules().flat_map(|(_, it)| it.module.resources.keys());
    let usual = USUAL_TYPES.into_iter().filter(|_| project.config.root().is_blank);
    resources.map(|it| (it.mode, &*it.type_name)).chain(usual.map(|name| (Mode::Managed, name)))
}

fn configuration(project: &Project) -> Finding {
    if project.config.root().is_blank {
        return Ok("none here, so the checks are for a usual stack".to_owned());
    }
    let errors = hullform_core::validate(project).into_iter().filter(Diagnostic::is_error);
    let first = errors.take(1).map(|error| error.hint("`hullform validate` shows every mistake"));
    Diagnostics::from_iter(first).into_result("valid".to_owned())
}

/// Each `azurerm` block, with what tells it from the others.
fn azure_settings(project: &Project, variables: &Variables) -> Vec<(String, Outcome<Value>)> {
    let mut all = project.provider_settings(variables, "azurerm");
    // Where no resource uses the default one, it need not be set up.
    let blocks = || project.config.root().resources.values().filter_map(|it| it.provider.as_ref());
    let only_aliases = blocks().all(|it| &*it.name != "azurerm" || it.alias.is_some());
    if all.len() > 1 && only_aliases && project.config.root().calls.is_empty() {
        all.retain(|(address, _)| address.alias.is_some());
    }
    let suffix = |alias: Option<_>| alias.map(|it| format!(" ({it})")).unwrap_or_default();
    all.into_iter().map(|(address, settings)| (suffix(address.alias), settings)).collect()
}

async fn sign_in(workspace: &Workspace<'_>, settings: &Outcome<Value>) -> Finding {
    let settings = settings.as_ref().map_err(Clone::clone)?;
    let secrets = Secrets::of([settings]);
    let mut caller = workspace.azure.sign_in(settings).await.map_err(|it| secrets.scrubbed(it))?;
    secrets.scrub(&mut caller);
    Ok(caller)
}

async fn rights(workspace: &Workspace<'_>, settings: &Value, types: &BTreeSet<&str>) -> Finding {
    let checked = workspace.azure.check_rights(settings, types).await;
    checked.map_err(|problem| Secrets::of([settings]).scrubbed(problem))?;
    Ok("enough to plan and apply, on the whole subscription".to_owned())
}

async fn helm(workspace: &Workspace<'_>, is_needed: bool) -> Finding {
    match workspace.helm.program().await {
        Ok((path, version)) => Ok(format!("{version}, at {}", path.display())),
        Err(_) if !is_needed => Ok("not needed, as the configuration has no release".to_owned()),
        Err(problem) => Err(problem.into()),
    }
}

async fn state(workspace: &Workspace<'_>) -> Finding {
    let backend = workspace.backends.current().await?;
    let state = backend.store.read().await?;
    terraform_state::check_none_is_overlooked(&state)?;
    let (place, objects) = (backend.store.place(), state.occupied().count());
    if backend.is_remote() {
        return Ok(format!("{place} can be read (objects: {objects}); writing is not tried"));
    }
    let folder = workspace.backends.local_dir.ancestors().find(|it| it.exists());
    let folder = folder.unwrap_or(Path::new("."));
    tempfile::tempfile_in(folder).map_err(|error| {
        Diagnostic::error(format!("cannot write to {}", folder.display()))
            .caused_by(&error)
            .hint("run as the folder's owner, or keep the state in a `backend`")
    })?;
    Ok(format!("{place} can be read and written (objects: {objects})"))
}

/// Only a rehearsal needs it, so nothing here is an error.
fn sandbox() -> Finding {
    let warning = match hullform_sandbox::missing_programs() {
        Ok(missing) if missing.is_empty() => return Ok("its programs are installed".to_owned()),
        Ok(missing) => Diagnostic::warning("its programs are not all installed")
            .detail(format!("Missing: {}.", missing.join(", ")))
            .hint("`hullform sandbox up` fetches them, or put them on the PATH"),
        Err(error) => Diagnostic::warning("it cannot run here").caused_by(&error),
    };
    Err(warning.into())
}
