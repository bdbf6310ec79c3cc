//! `hullform drift`.

use std::process::ExitCode;

use hullform_core::PlanOptions;

use super::{Outcome, accept, plan};
use crate::args::DriftArgs;
use crate::render::{self, drift::Verdict};
use crate::terminal::{print, print_exactly, print_json};
use crate::workspace::Workspace;

pub(super) async fn run(workspace: &Workspace<'_>, args: DriftArgs) -> Outcome<ExitCode> {
    let (project, variables) = workspace.load_leniently(args.variables.0);
    let options = PlanOptions { parallelism: args.parallelism, ..plan::default_options() };
    let read = async { Ok(workspace.backends.current().await?.store.read().await?) };
    let (survey, problems) = match read.await {
        Ok(state) => hullform_core::survey(&project, &variables, &state, &options).await,
        Err(problems) => (None, problems),
    };
    let has_drift = survey.as_ref().is_some_and(|survey| !survey.drift.is_empty());
    let verdict = match (problems.has_errors(), has_drift) {
        (true, _) => Verdict::Incomplete,
        (false, false) => Verdict::Clean,
        (false, true) => Verdict::Drifted,
    };
    let providers = &workspace.providers;
    if args.markdown.markdown {
        let (found, sources) =
            (survey.as_ref().zip(Some(verdict)), workspace.terminal.sources.borrow());
        let limit = args.markdown.max_bytes;
        print_exactly(&render::markdown::drift(found, (&problems, &sources), providers, limit)?)?;
    }
    let survey = accept(workspace, (survey, problems))?;
    if args.json {
        print_json(&render::json::survey(&survey, verdict, providers))?;
    } else if !args.markdown.markdown {
        print(&render::drift::text(&survey, verdict, providers))?;
    }
    Ok(match verdict {
        Verdict::Clean => ExitCode::SUCCESS,
        Verdict::Drifted => ExitCode::from(2),
        Verdict::Incomplete => ExitCode::FAILURE,
    })
}
