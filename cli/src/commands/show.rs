//! `hullform show`.

use hullform_state::plan_file::{self, SavedPlan};

use super::{Outcome, output, state};
use crate::args::ShowArgs;
use crate::render::digest::Digest;
use crate::render::{self, json::Secrets};
use crate::terminal::{print, print_exactly, print_json};
use crate::workspace::Workspace;

pub(super) async fn run(workspace: &Workspace<'_>, args: ShowArgs) -> Outcome {
    let secrets = if args.show_sensitive { Secrets::Shown } else { Secrets::Masked };
    let providers = &workspace.providers;
    let printed = if let Some(path) = &args.plan {
        let SavedPlan { plan, warnings, .. } =
            &plan_file::read(path, workspace.backends.passphrase.as_ref())?;
        if args.json {
            print_json(&render::json::plan(plan, providers, secrets))
        } else if args.markdown.markdown {
            print_exactly(&render::markdown::plan(
                plan,
                warnings,
                providers,
                args.markdown.max_bytes,
            )?)
        } else if args.digest {
            print_exactly(&format!("{}\n", Digest::of(plan, providers)))
        } else {
            render::plan::pages(plan, providers, print)
        }
    } else {
        let state = workspace.backends.current().await?.store.read().await?;
        let (objects, outputs) =
            (state::decoded(workspace, &state, |_| true)?, output::stored(&state)?);
        match args.json {
            true => print_json(&render::json::state(&objects, &outputs, secrets)),
            false => print(&render::state::whole(&objects, &outputs, providers)),
        }
    };
    Ok(printed?)
}
