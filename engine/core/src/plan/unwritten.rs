//! Reading the objects whose blocks are to be generated.

use hullform_model::provider::Transcript;
use hullform_model::store::State;
use hullform_model::{
    BlockAddress, Diagnostic, Diagnostics, InstanceAddress, InstanceKey, ModulePath, Value,
};

use super::{Extras, PlanOptions, Planner, SweptAlong, with_planner};
use crate::site::Site;
use crate::{Project, Variables};

pub(crate) struct Unwritten<'a> {
    pub(crate) site: Site<'a>,
    pub(crate) value: Value,
    pub(crate) transcript: Transcript,
    /// What its provider and its ID are made from.
    pub(crate) dependencies: Vec<BlockAddress>,
}

/// The whole configuration is visited, since a provider may be configured from any of it.
pub(crate) async fn read<'a>(
    project: &'a Project,
    variables: &Variables,
    state: &State,
    options: &PlanOptions,
) -> (Option<Vec<Unwritten<'a>>>, Diagnostics) {
    let extras = Extras { swept: &SweptAlong::new(), also_open: None, despite_errors: false };
    with_planner(project, variables, state, options, extras, async |planner| {
        let (config, root) = (&project.config, ModulePath::root());
        let targets = config.root().imports.iter().filter_map(|it| it.to.as_instance());
        let sites = targets.filter_map(|target| Site::new(config, &target.block));
        let mut found = Vec::new();
        for site in sites.filter(|site| site.block.is_unwritten) {
            let address = site.address.instance(InstanceKey::None);
            let prior = planner.priors.borrow().get(&address.current()).cloned();
            let Some(object) = prior.and_then(|prior| prior.object) else { continue };
            let session = planner.sessions.get(&site.provider, Some(site.block.span)).await?;
            let dependencies = planner.world.dependencies(&site.node, &root);
            found.push(Unwritten {
                site,
                transcript: session.transcribe(address.type_name(), &object),
                value: object.value,
                dependencies: dependencies.iter().map(|it| it.block.clone()).collect(),
            });
        }
        Ok(found)
    })
    .await
}

impl Planner<'_> {
    pub(super) async fn read_unwritten(
        &self,
        site: &Site<'_>,
        address: &InstanceAddress,
        import_id: Option<&String>,
    ) -> Result<Value, Diagnostics> {
        let session = self.sessions.get(&site.provider, Some(site.block.span)).await?;
        let id = import_id.ok_or_else(|| Diagnostic::error("nothing to import"))?;
        let found = self.limited(session.import(address.type_name(), id)).await;
        self.enter(site, address, found.map_err(|error| site.locate(error, []))?);
        let read = self.refresh(&address.current()).await?.and_then(|prior| prior.exposed);
        Ok(read.unwrap_or_else(|| Value::unknown(site.block.ty.clone())))
    }
}
