//! Turning the sandbox on: what providers are handed in place of the real world.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use hullform_azure::{PRICES_VARIABLE, Pinned};
use hullform_core::{Command, Shell};
use hullform_helm::{ChartSubstitutes, HelmOptions, Substitute};
use hullform_model::Diagnostic;
use hullform_model::host::{AllowList, Host};
use hullform_sandbox::{Charts, Sandbox, UpOptions};
use url::Url;

use crate::terminal::note;

/// Where `-sandbox` keeps its sandbox, from the configuration's folder.
pub(crate) const DEFAULT_DIR: &str = ".hullform/sandbox";

pub(crate) async fn start(
    dir: PathBuf,
    allow: Vec<Url>,
    charts: Charts,
) -> Result<Sandbox, Diagnostic> {
    let program = std::env::current_exe().map_err(|error| failure(&error))?;
    let daemon = vec![program.into(), "sandbox".into(), "serve".into()];
    hullform_sandbox::up(UpOptions { dir, allow, charts, daemon }, &note)
        .await
        .map_err(|error| failure(&error))
}

/// The folder's own sandbox, which holds keys and a state, and so is kept out of git.
pub(crate) async fn start_in(root: &Path) -> Result<Sandbox, Diagnostic> {
    let dir = root.join(DEFAULT_DIR);
    let ignore_file = dir.with_file_name(".gitignore");
    let sandbox = start(dir, Vec::new(), Charts::StandIn).await?;
    if !ignore_file.exists() {
        std::fs::write(ignore_file, "/.gitignore\n/sandbox/\n").map_err(|error| failure(&error))?;
    }
    Ok(sandbox)
}

pub(crate) fn open(dir: &Path) -> Result<Sandbox, Diagnostic> {
    Sandbox::open(dir).map_err(|error| failure(&error))
}

pub(crate) fn failure(error: &dyn std::error::Error) -> Diagnostic {
    Diagnostic::error("cannot use the sandbox").caused_by(error)
}

/// Points the host and helm at the sandbox, and returns its credentials, which beat the user's.
pub(crate) fn confine(sandbox: &Sandbox, host: &mut Host, helm: &mut HelmOptions) -> Pinned {
    host.extra_roots.push(sandbox.ca_pem().to_owned());
    host.allow_list = Some(Arc::new(Confinement(sandbox.clone())));
    let others = host.var("NO_PROXY").or(host.var("no_proxy")).unwrap_or_default();
    let direct = format!("localhost,127.0.0.1,{others}");
    host.env.extend(["NO_PROXY", "no_proxy"].map(|name| (name.to_owned(), direct.clone())));
    let prices = format!("{}api/retail/prices", sandbox.resource_manager());
    host.env.insert(PRICES_VARIABLE.to_owned(), prices);
    helm.program = Some(sandbox.helm().to_owned());
    helm.substitutes = Some(Arc::new(StandIns));
    helm.downloads = matches!(sandbox.charts(), Charts::Upstream);
    Pinned {
        resource_manager: sandbox.resource_manager().clone(),
        authority: sandbox.authority().clone(),
        subscription_id: sandbox.subscription_id().to_owned(),
        tenant_id: sandbox.tenant_id().to_owned(),
        client_id: sandbox.client_id().to_owned(),
        client_secret: sandbox.client_secret().to_owned(),
    }
}

struct Confinement(Sandbox);

impl AllowList for Confinement {
    fn check(&self, url: &Url) -> Result<(), Diagnostic> {
        if self.0.permits(url) {
            return Ok(());
        }
        let origin = url.origin().ascii_serialization();
        Err(Diagnostic::error("a rehearsal may not leave the sandbox")
            .detail(format!("{origin} is not one of its endpoints."))
            .hint(format!("if that is safe, allow it with `hullform sandbox up -allow={origin}`")))
    }
}

/// A command could reach anything, whatever the allow-list says.
pub(crate) struct NoCommands;

#[async_trait]
impl Shell for NoCommands {
    async fn run(
        &self,
        _: &Command,
        _: &(dyn for<'a> Fn(&'a str) + Sync),
    ) -> Result<(), Diagnostic> {
        Err(Diagnostic::warning("`local-exec` is skipped in a rehearsal")
            .detail("The command could reach the real systems, so it was not run."))
    }
}

struct StandIns;

impl ChartSubstitutes for StandIns {
    fn find(&self, name: &str, version: Option<&str>) -> Option<Substitute> {
        let note =
            format!("the chart is the sandbox's stand-in for `{name}`, not the published one");
        Some(Substitute { archive: hullform_sandbox::stand_in_chart(name, version)?, note })
    }
}
