//! `hullform apply` and `hullform destroy`.

use std::path::Path;

use hullform_core::{ApplyOptions, Brake, PlanOptions, Project, Report, check_applicable};
use hullform_model::plan::{Goal, Plan};
use hullform_model::store::State;
use hullform_model::{Diagnostic, Diagnostics};
use hullform_state::Lock;
use hullform_state::plan_file::{self, SavedPlan};

use super::locking::Locking;
use super::{Outcome, guards, plan, secrecy};
use crate::args::{ApplyArgs, DEFAULT_PARALLELISM, GoalArgs};
use crate::backend::Backend;
use crate::interrupts;
use crate::render::progress::Progress;
use crate::render::summary::Summary;
use crate::render::{self, events};
use crate::terminal::{emit, print};
use crate::workspace::Workspace;

/// Plans under the lock, so that a run which has waited for it plans on what the last one left.
pub(super) async fn fresh(workspace: &Workspace<'_>, goal: GoalArgs, args: ApplyArgs) -> Outcome {
    let command = if goal.destroy { "destroy" } else { "apply" };
    let locking = Locking::new(workspace, command, &args.planning.lock)?;
    let backend = workspace.backends.current().await?;
    let applied = locking.run_watching(&backend, async |lock, watch| {
        let state = lock.state().await;
        let review = review(workspace, &backend, &state, goal, &args);
        let (project, plan) = watch.unless_signalled(review).await??;
        match plan.has_changes() || !plan.refreshed.is_empty() {
            true => carry_out(workspace, &project, &plan, lock, &args).await,
            false => print_outputs(workspace, &state),
        }
    });
    applied.await
}

/// A plan that has been shown, and may be applied.
async fn review(
    workspace: &Workspace<'_>,
    backend: &Backend,
    state: &State,
    goal: GoalArgs,
    args: &ApplyArgs,
) -> Outcome<(Project, Plan)> {
    let options =
        PlanOptions { gives_basis: args.expect.is_some(), ..plan::options(goal, &args.planning) };
    let (project, variables) = workspace.load_with(args.planning.variables.0.iter().cloned());
    let (plan, _) = plan::make(workspace, &project, &variables, state, &options).await?;
    plan::show(workspace, &plan)?;
    admit(workspace, backend, state, &plan, args)?;
    if plan.has_changes() && !args.auto_approve && args.expect.is_none() {
        let question =
            if plan.goal == Goal::Destroy { "Destroy all of this?" } else { "Make these changes?" };
        let way_out = "pass -auto-approve, or apply a plan saved with `plan -out`";
        workspace.approve("the plan", question, way_out).await?;
    }
    Ok((project, plan))
}

pub(super) async fn saved(workspace: &Workspace<'_>, path: &Path, args: &ApplyArgs) -> Outcome {
    let locking = Locking::new(workspace, "apply", &args.planning.lock)?;
    let SavedPlan { mut plan, backend, charts, .. } =
        plan_file::read(path, workspace.backends.passphrase.as_ref())?;
    if plan.environment != workspace.environment() && !plan.offline {
        let name = |environment: &Option<String>| {
            environment.clone().unwrap_or("the real systems".to_owned())
        };
        let (then, now) = (name(&plan.environment), name(&workspace.environment()));
        let error = Diagnostic::error("the plan was made somewhere else").hint("plan again");
        return Err(error
            .detail(format!("It was made against {then}, and this run is against {now}."))
            .into());
    }
    // What is wrong with the plan itself is no reason to wait for the lock.
    check_applicable(&plan, &plan.state, &args.allow_loss)?;
    let backend = workspace.backends.of_plan(&backend, &plan.files).await?;
    workspace.helm.bring(charts);
    let mut project = workspace.load(plan.files.clone());
    project.resupply(&mut plan.variables, &workspace.ambient_inputs(), &args.planning.variables.0);
    workspace.terminal.use_sources(&project.config.sources);
    project.problems().into_result(())?;
    let applied = locking.run_watching(&backend, async |lock, watch| {
        let admitted = async { admit(workspace, &backend, &lock.state().await, &plan, args) };
        watch.unless_signalled(admitted).await??;
        carry_out(workspace, &project, &plan, lock, args).await
    });
    applied.await
}

/// Every refusal comes before the first write, and none from failing to record a result.
fn admit(
    workspace: &Workspace<'_>,
    backend: &Backend,
    state: &State,
    plan: &Plan,
    args: &ApplyArgs,
) -> Outcome {
    args.expect
        .iter()
        .try_for_each(|digest| guards::expect(plan, &workspace.providers, *digest))?;
    guards::check(plan, &args.guards)?;
    check_applicable(plan, &state.version, &args.allow_loss)?;
    Ok(secrecy::heed(workspace, secrecy::of_plan(workspace, backend, plan, state))?)
}

async fn carry_out(
    workspace: &Workspace<'_>,
    project: &Project,
    plan: &Plan,
    lock: &Lock,
    args: &ApplyArgs,
) -> Outcome {
    let terminal = workspace.terminal;
    let (progress, brake) = (Progress::new(plan, terminal.streams_json()), Brake::default());
    let options = ApplyOptions {
        parallelism: args.planning.parallelism.unwrap_or(DEFAULT_PARALLELISM),
        counts_waiting: args.planning.parallelism.is_some(),
        allow_loss: &args.allow_loss,
        brake: &brake,
        shell: &*workspace.shell(),
        observer: &|event| progress.show(event),
    };
    let apply = hullform_core::apply(project, plan, lock.state().await, lock, &options);
    let apply = progress.with_heartbeat(apply);
    let Report { state, outcomes, diagnostics } =
        interrupts::heeding(&brake, |text| progress.say(text), apply).await?;
    let timeline = progress.into_timeline();

    terminal.diagnose(&diagnostics);
    let problems = diagnostics.map(|problem| terminal.sources.borrow().secrets.scrubbed(problem));
    let summary = Summary { plan, outcomes: &outcomes, problems: &problems, timeline };
    match terminal.streams_json() {
        true => emit(&events::summary(&summary)),
        false => print(&summary.text())?,
    }
    // They are printed already, so that the summary comes last.
    if problems.has_errors() { Err(Diagnostics::new()) } else { print_outputs(workspace, &state) }
}

fn print_outputs(workspace: &Workspace<'_>, state: &State) -> Outcome {
    let outputs = super::output::stored(state)?;
    if workspace.terminal.streams_json() {
        emit(&events::outputs(&outputs));
    } else if !outputs.is_empty() {
        print(&format!("\nOutputs:\n\n{}", render::state::outputs(&outputs)))?;
    }
    Ok(())
}
