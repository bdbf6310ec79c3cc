//! Rendering a chart without touching the cluster.

use hullform_kubernetes::Cluster;
use hullform_kubernetes::text::scrub;
use hullform_model::Json;

use super::{Release, Releases};
use crate::chart::Chart;
use crate::program::{Invocation, Scratch};
use crate::rendering::Rendering;

/// What a chart is rendered with.
pub(super) struct Inputs<'a> {
    /// With placeholders for its unknowns.
    pub(super) release: Release<'a>,
    pub(super) values: &'a Json,
    pub(super) cluster: Option<&'a Cluster>,
    pub(super) is_upgrade: bool,
}

impl Releases {
    /// Fails with a reason that is fit to show.
    pub(super) async fn render(
        &self,
        chart: &Chart,
        inputs: Inputs<'_>,
    ) -> Result<Rendering, String> {
        let Inputs { release, values, cluster, is_upgrade } = inputs;
        let mut flags = vec![
            format!("--namespace={}", release.namespace()),
            "--values=-".into(),
            "--no-hooks".into(),
        ];
        flags.extend((!release.is_on("skip_crds")).then(|| "--include-crds".into()));
        flags.extend(is_upgrade.then(|| "--is-upgrade".into()));
        if let Some(cluster) = cluster
            && let Ok(Some(version)) = cluster.version().await
        {
            flags.push(format!("--kube-version={version}"));
        }
        let template = async {
            let scratch = Scratch::new()?;
            let operands = vec![release.name().into(), chart.stage(&scratch)?.into()];
            let stdin = values.to_string();
            self.program
                .run(Invocation { flags, operands, stdin, ..Invocation::new("template") })
                .await
        };
        let text = template.await.map_err(|error| scrub(&error.to_string(), &release.secrets()))?;
        Rendering::parse(&text)
    }
}
