//! `hullform plan`.

use std::process::ExitCode;

use hullform_core::{PlanOptions, Project, Variables};
use hullform_model::plan::{Action, Goal, Plan};
use hullform_model::store::State;
use hullform_model::{Diagnostic, Diagnostics};
use hullform_state::plan_file::{self, SavedPlan};

use super::{Outcome, accept, guards, import, secrecy, terraform_state};
use crate::args::{DEFAULT_PARALLELISM, GoalArgs, PlanArgs, PlanningArgs};
use crate::backend::Backend;
use crate::render::{self, digest::Digest};
use crate::terminal::{emit, note, print};
use crate::workspace::Workspace;

pub(super) async fn run(workspace: &Workspace<'_>, args: PlanArgs) -> Outcome<ExitCode> {
    let backend = match args.offline && workspace.backends.is_named()? {
        true => None,
        false => Some(workspace.backends.current().await?),
    };
    let options = PlanOptions {
        offline: args.offline,
        gives_basis: args.out.is_some(),
        ..options(args.goal, &args.planning)
    };
    if let Some((path, backend)) = args.generate_config_out.as_ref().zip(backend.as_ref()) {
        let (state, variables) = (backend.store.read().await?, &args.planning.variables);
        import::generate_config(workspace, &state, variables, &options, path).await?;
    }
    let reading = backend.as_ref().map(Backend::start_reading);
    let (project, variables) = workspace.load_with(args.planning.variables.0.iter().cloned());
    let state = match reading {
        Some(reading) => reading.await?,
        None => {
            let warning = Diagnostic::warning("this plan starts from an empty state")
                .detail("With -offline, the backend is not read.");
            workspace.terminal.diagnose(&[warning]);
            State::default()
        }
    };
    let (mut plan, mut warnings) = make(workspace, &project, &variables, &state, &options).await?;
    // The reviewer had better hear now what apply is going to refuse.
    let verdict = backend.as_ref().and_then(|it| secrecy::of_plan(workspace, it, &plan, &state));
    let refusal: Diagnostics = verdict.filter(Diagnostic::is_error).into_iter().collect();
    let refusal = refusal.into_warnings();
    workspace.terminal.diagnose(&refusal);
    warnings.extend(refusal);
    show(workspace, &plan)?;
    let status = if args.detailed_exitcode && plan.has_changes() {
        ExitCode::from(2)
    } else {
        ExitCode::SUCCESS
    };
    // A plan that fails a guard is saved all the same, so that it can be shown.
    let guarded = guards::check(&plan, &args.guards);
    if let Some(path) = args.out {
        plan.digest = Some(Digest::of(&plan, &workspace.providers).to_string());
        workspace.terminal.diagnose(&project.config.credentials_in_plan());
        hullform_lang::backend::conceal_secrets(&mut plan.files);
        let backend = backend.map(|backend| backend.record_for_plan()).unwrap_or_default();
        // A rule's warning is among the notes of its change already.
        let warnings = warnings.into_iter().filter(|warning| warning.rule.is_none());
        let warnings =
            warnings.map(|it| render::diagnostic::sentence(&it, &project.config.sources)).collect();
        let writes = plan.changes.iter().filter(|it| it.action != Action::Keep && !plan.offline);
        let charts = workspace.helm.pack(writes.filter_map(|it| it.fingerprint().as_str())).await?;
        plan_file::write(
            &path,
            SavedPlan { plan, backend, charts, warnings },
            workspace.backends.passphrase.as_ref(),
        )?;
        note(&format!("Saved the plan to {}.", path.display()));
    } else {
        leave_to_exit(plan);
    }
    leave_to_exit((project, state));
    guarded.map(|()| status)
}

/// The process is about to end, and freeing a large plan piece by piece takes a tenth of its run.
fn leave_to_exit<T>(data: T) {
    std::mem::forget(data);
}

pub(super) fn show(workspace: &Workspace<'_>, plan: &Plan) -> Result<(), Diagnostic> {
    if !workspace.terminal.streams_json() {
        return render::plan::pages(plan, &workspace.providers, print);
    }
    render::events::plan(plan).iter().for_each(emit);
    Ok(())
}

/// The warnings have been printed.
pub(super) async fn make(
    workspace: &Workspace<'_>,
    project: &Project,
    variables: &Variables,
    state: &State,
    options: &PlanOptions,
) -> Outcome<(Plan, Diagnostics)> {
    if !options.offline {
        terraform_state::check_none_is_overlooked(state)?;
    }
    let (plan, warnings) = hullform_core::plan(project, variables, state, options).await;
    let plan = accept(workspace, (plan, warnings.clone()))?;
    Ok((Plan { environment: workspace.environment(), ..plan }, warnings))
}

pub(super) fn options(goal: GoalArgs, args: &PlanningArgs) -> PlanOptions {
    PlanOptions {
        goal: match goal {
            GoalArgs { destroy: true, .. } => Goal::Destroy,
            GoalArgs { refresh_only: true, .. } => Goal::Refresh,
            _ => Goal::Converge,
        },
        refresh: args.refresh,
        targets: args.target.clone(),
        replace: goal.replace,
        parallelism: args.parallelism.unwrap_or(DEFAULT_PARALLELISM),
        ..default_options()
    }
}

pub(super) fn default_options() -> PlanOptions {
    PlanOptions {
        goal: Goal::Converge,
        refresh: true,
        offline: false,
        gives_basis: false,
        targets: Vec::new(),
        replace: Vec::new(),
        parallelism: DEFAULT_PARALLELISM,
        time: format!("{:.0}", jiff::Timestamp::now()),
    }
}
