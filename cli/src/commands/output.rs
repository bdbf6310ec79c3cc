//! `hullform output` and `hullform kubeconfig`. Both may fetch what the state never holds.

use std::collections::BTreeMap;

use hullform_core::{Observed, decode_output};
use hullform_model::store::State;
use hullform_model::{Diagnostic, InstanceAddress, Type, Value};

use super::{Outcome, accept, plan};
use crate::args::{OutputArgs, VariableArgs};
use crate::render;
use crate::terminal::{print, print_exactly, print_json};
use crate::workspace::Workspace;

pub(super) async fn run(workspace: &Workspace<'_>, args: OutputArgs) -> Outcome {
    let state = workspace.backends.current().await?.store.read().await?;
    let mut outputs = stored(&state)?;
    if let Some(name) = &args.name {
        if !outputs.contains_key(name) {
            let error = Diagnostic::error(format!("the state has no output `{name}`"));
            return Err(error
                .hint("an output appears with the next apply")
                .suggest(name, outputs.keys())
                .into());
        }
        outputs.retain(|other, _| other == name);
    }
    if (args.json || args.raw) && outputs.values().any(Value::is_unknown) {
        let mut fetched = observe(workspace, &state, args.variables, None).await?.outputs;
        for (name, value) in outputs.iter_mut().filter(|(_, value)| value.is_unknown()) {
            *value = fetched
                .remove(name)
                .filter(Value::is_wholly_known)
                .ok_or_else(|| unavailable(name))?;
        }
    }
    let printed = match args.name.and_then(|name| outputs.get(&name)) {
        None if args.json => print_json(&render::json::outputs(&outputs)),
        None => print(&render::state::outputs(&outputs)),
        Some(value) if args.json => print_json(&(value.to_json_text() + "\n")),
        Some(value) if args.raw => print_exactly(&raw(value)?),
        Some(value) => print(&(render::value::text(value, 0) + "\n")),
    };
    Ok(printed?)
}

pub(super) async fn kubeconfig(
    workspace: &Workspace<'_>,
    address: &InstanceAddress,
    variables: VariableArgs,
) -> Outcome {
    const ATTRIBUTE: &str = "kube_config_raw";
    let state = workspace.backends.current().await?.store.read().await?;
    super::state::require(&state, address)?;
    let (_, schema) = workspace.providers.serving(&address.block.resource)?;
    if !schema.block.attributes.contains_key(ATTRIBUTE) {
        return Err(Diagnostic::error(format!("{address} is not a cluster")).into());
    }
    let cluster = observe(workspace, &state, variables, Some(address)).await?.object;
    let kubeconfig = cluster.as_ref().and_then(|cluster| cluster.get(ATTRIBUTE).as_str());
    Ok(print_exactly(kubeconfig.ok_or_else(|| unavailable(&address.to_string()))?)?)
}

/// The outputs in the state. A transient one is unknown.
pub(super) fn stored(state: &State) -> Result<BTreeMap<String, Value>, Diagnostic> {
    let transient = || Value::unknown(Type::Dynamic).sensitive();
    let decode = |(name, output): (&String, _)| {
        Ok((name.clone(), decode_output(name, output)?.unwrap_or_else(transient)))
    };
    state.outputs.iter().map(decode).collect()
}

async fn observe(
    workspace: &Workspace<'_>,
    state: &State,
    variables: VariableArgs,
    object: Option<&InstanceAddress>,
) -> Outcome<Observed> {
    let (project, variables) = workspace.load_leniently(variables.0);
    accept(
        workspace,
        hullform_core::observe(&project, &variables, state, &plan::default_options(), object).await,
    )
}

fn unavailable(name: &str) -> Diagnostic {
    Diagnostic::error(format!("cannot fetch the credentials of `{name}`"))
        .detail("They are never stored, so the configuration must still declare them.")
        .hint("pass the variables that it needs, with -var or -var-file")
}

fn raw(value: &Value) -> Result<String, Diagnostic> {
    let text = value.convert(&Type::String).ok().and_then(|text| text.as_str().map(str::to_owned));
    text.ok_or_else(|| {
        Diagnostic::error(format!("-raw cannot print a {}", value.ty())).hint("use -json")
    })
}
