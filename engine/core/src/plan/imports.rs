//! `import` blocks.

use std::collections::HashMap;

use hullform_lang::config::{Import, ModuleId};
use hullform_lang::{Expr, Scope};
use hullform_model::plan::Goal;
use hullform_model::provider::{Object, Session};
use hullform_model::store::{Caveats, Dependencies};
use hullform_model::{
    Diagnostic, Diagnostics, InstanceAddress, InstanceKey, ModulePath, Type, Value,
};

use super::Planner;
use super::refresh::Prior;
use crate::objects::{Standing, remarked};
use crate::site::Site;

impl Planner<'_> {
    /// The ID to import for each instance of a block that has one.
    pub(super) fn imports_for(
        &self,
        site: &Site<'_>,
    ) -> Result<HashMap<InstanceAddress, String>, Diagnostics> {
        let mut ids = HashMap::new();
        let imports = self
            .project
            .config
            .root()
            .imports
            .iter()
            .filter(|import| import.to.overlaps(&site.address));
        for import in imports.filter(|_| self.options.goal == Goal::Converge) {
            for scope in
                self.world.scope(ModuleId::ROOT, &ModulePath::root()).each_of(&import.repetition)?
            {
                let (address, id) = evaluate(import, &scope)?;
                let invalid = |detail: String| {
                    Diagnostic::error("invalid `import` block").detail(detail).at(import.span)
                };
                if address.block != site.address
                    && self.world.module_instances(site.node.module).contains(&address.block.module)
                {
                    continue;
                } else if !self.desired.borrow().contains(&address) {
                    return Err(
                        invalid(format!("The configuration has no instance {address}.")).into()
                    );
                } else if ids.insert(address.clone(), id).is_some() {
                    return Err(invalid(format!("{address} is imported twice.")).into());
                }
            }
        }
        Ok(ids)
    }

    /// Reads the object, and from then on treats it as if the state had it.
    pub(super) async fn import(
        &self,
        site: &Site<'_>,
        session: &dyn Session,
        address: &InstanceAddress,
        id: &str,
        config: &Value,
    ) -> Result<(), Diagnostic> {
        let found = self
            .limited(session.import(address.type_name(), id))
            .await
            .map_err(|e| site.locate(e, []))?;
        let config = &site.ignoring_changes(config, Some(&found));
        let proposed = site.schema.block.propose(config, Some(&found.value));
        let found = session.fit_import(address.type_name(), found, &proposed);
        let object = Object { value: remarked(&found.value, config, &site.schema.block), ..found };
        self.enter(site, address, object);
        Ok(())
    }

    pub(super) fn enter(&self, site: &Site<'_>, address: &InstanceAddress, object: Object) {
        let standing = Standing {
            provider: site.provider.clone(),
            dependencies: Dependencies::default(),
            create_before_destroy: false,
            caveats: Caveats::default(),
        };
        self.priors.borrow_mut().insert(address.current(), Prior::entering(object, standing));
    }
}

fn evaluate(import: &Import, scope: &Scope<'_>) -> Result<(InstanceAddress, String), Diagnostic> {
    let invalid = |expr: &Expr, detail: &str| {
        Diagnostic::error("invalid `import` block").detail(detail).at(expr.span)
    };
    let key = |expr: &Option<Expr>| {
        let Some(expr) = expr else { return Ok(InstanceKey::None) };
        let key = scope.eval(expr)?;
        key.as_instance_key().filter(|_| !key.is_sensitive()).ok_or_else(|| {
            invalid(expr, "A key must be a string or number that is known and not sensitive.")
        })
    };
    let keys = import.keys.iter().map(key).collect::<Result<Vec<_>, Diagnostic>>()?;
    let id = scope.eval(&import.id)?.convert(&Type::String).ok().filter(|id| !id.is_sensitive());
    let id = id.as_ref().and_then(|id| id.as_str()).filter(|id| !id.is_empty());
    let id = id.ok_or_else(|| {
        invalid(&import.id, "The ID must be a string that is known, not empty and not sensitive.")
    })?;
    let address = import.to.with_keys(keys).as_instance();
    Ok((address.ok_or_else(|| invalid(&import.id, "`to` must name a resource."))?, id.to_owned()))
}
