//! `hullform graph`.

use hullform_core::PlanOptions;
use hullform_model::store::State;

use super::{Outcome, accept, plan};
use crate::args::{GraphFormat, VariableArgs};
use crate::render::graph::Graph;
use crate::terminal::print_exactly;
use crate::workspace::Workspace;

/// Providers infer edges while they plan, so this makes an offline plan from nothing.
pub(super) async fn run(
    workspace: &Workspace<'_>,
    format: GraphFormat,
    variables: VariableArgs,
) -> Outcome {
    let (project, variables) = workspace.load_leniently(variables.0);
    let options = PlanOptions { offline: true, ..plan::default_options() };
    let plan = accept(
        workspace,
        hullform_core::plan(&project, &variables, &State::default(), &options).await,
    )?;
    let graph = Graph::of(&plan);
    Ok(print_exactly(&match format {
        GraphFormat::Dot => graph.dot(),
        GraphFormat::Mermaid => graph.mermaid(),
    })?)
}
