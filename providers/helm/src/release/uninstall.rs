//! Uninstalling a release.

use hullform_model::Diagnostic;
use hullform_model::provider::{Applied, Object, StepContext};

use super::install::{explain, hang_limit};
use super::{Release, Releases, flags};
use crate::program::Invocation;
use crate::record::Record;

impl Releases {
    pub(crate) async fn uninstall(
        &self,
        prior: &Object,
        context: &dyn StepContext,
    ) -> Result<Applied, Diagnostic> {
        let release = Release(&prior.value);
        let Some(cluster) = self.connector.holder(prior).await? else {
            return Ok(Applied::Deleted);
        };
        if Record::latest(&cluster, release.namespace(), release.name()).await?.is_some() {
            context.progress("running helm uninstall");
            let uninstall = Invocation {
                flags: flags::uninstall(release, self.program.version().await?),
                operands: vec![release.name().into()],
                kubeconfig: Some(cluster.kubeconfig()),
                limit: hang_limit(release),
                ..Invocation::new("uninstall")
            };
            self.program.run(uninstall).await.map_err(|error| explain(error, None, release))?;
        }
        Ok(Applied::Deleted)
    }
}
