//! A resource block, joined with its provider and schema. Plan and apply both work through it.

use hullform_lang::config::{Item, Node, ResourceBlock};
use hullform_lang::{Config, Scope, World};
use hullform_model::provider::{Object, PlanRequest, Planned, Provider, Session};
use hullform_model::schema::ResourceSchema;
use hullform_model::{
    BlockAddress, Data, Diagnostic, Diagnostics, InstanceAddress, Json, Mode, PathStep,
    ProviderAddress, Value,
};

use crate::objects::remarked;
use crate::secrets::Secrets;

pub(crate) struct Site<'a> {
    pub(crate) node: Node,
    pub(crate) address: BlockAddress,
    pub(crate) block: &'a ResourceBlock,
    pub(crate) schema: &'a ResourceSchema,
    pub(crate) provider: ProviderAddress,
    implementation: &'a dyn Provider,
}

/// What earlier work on an object has left for its provider. See [`PlanRequest`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Earlier<'a> {
    pub(crate) reviewed: Option<&'a Json>,
    pub(crate) resume: Option<&'a Json>,
}

impl<'a> Site<'a> {
    /// `None` if the block is not declared, or if loading has reported its type or provider.
    pub(crate) fn new(config: &'a Config, address: &BlockAddress) -> Option<Self> {
        let module = config.module_at(&address.module)?;
        let block = config.resource(module, &address.resource)?;
        let (implementation, schema) = config.providers.serving(&address.resource).ok()?;
        let provider = config.provider_for(module, block.provider.as_ref()?)?;
        let node = Node { module, item: Item::Resource(address.resource.clone()) };
        Some(Self { node, address: address.clone(), block, schema, provider, implementation })
    }

    /// The block's arguments, if neither they nor the provider's checks of them fail.
    pub(crate) fn configuration(
        &self,
        scope: &Scope<'_>,
        problems: &mut Diagnostics,
    ) -> Option<Value> {
        let config =
            problems.keep(scope.kept_arguments(&self.block.arguments, &self.schema.block))?;
        let config = self.schema.block.mark_sensitive(config);
        let resource = &self.address.resource;
        let found = self.implementation.validate(resource.mode, &resource.type_name, &config);
        let found = self.unwaived(found);
        let is_valid = !found.has_errors();
        problems.extend(found.map(|problem| self.locate(problem, [&config])));
        is_valid.then_some(config)
    }

    pub(crate) fn unwaived(&self, problems: Diagnostics) -> Diagnostics {
        let is_waived = |rule| self.block.lifecycle.waive.contains(&rule);
        problems.into_iter().filter(|problem| !problem.rule.is_some_and(is_waived)).collect()
    }

    /// Whether it is a data source that needs no session.
    pub(crate) fn is_derived(&self) -> bool {
        let resource = &self.address.resource;
        resource.mode == Mode::Data && self.implementation.derives(&resource.type_name)
    }

    pub(crate) fn derive(&self, world: &World<'_>, config: &Value) -> Result<Value, Diagnostic> {
        let type_name = &self.address.resource.type_name;
        let derived = self.implementation.derive(type_name, config, world.functions());
        derived.map_err(|error| self.locate(error, [config]))
    }

    pub(crate) fn preconditions(&self, scope: &Scope<'_>) -> Result<(), Diagnostics> {
        let failure = Diagnostic::error("precondition failed");
        scope.check(&self.block.lifecycle.preconditions, Some(&failure)).into_result(())
    }

    pub(crate) fn postconditions(&self, scope: Scope<'_>, value: Value) -> Result<(), Diagnostics> {
        let failure = Diagnostic::error("postcondition failed");
        scope.of(value).check(&self.block.lifecycle.postconditions, Some(&failure)).into_result(())
    }

    pub(crate) fn has_conditions(&self) -> bool {
        !self.block.lifecycle.preconditions.is_empty()
            || !self.block.lifecycle.postconditions.is_empty()
    }

    /// Points a provider's message at the argument that it blames, and hides secrets in it.
    pub(crate) fn locate<'v>(
        &self,
        problem: Diagnostic,
        given: impl IntoIterator<Item = &'v Value>,
    ) -> Diagnostic {
        let span = self.block.arguments.span_of(&problem.path.clone().unwrap_or_default());
        Secrets::of(given).scrubbed(problem).or_at(span).or_at(self.block.span)
    }

    /// `config` with the prior values of what `ignore_changes` names.
    pub(crate) fn ignoring_changes(&self, config: &Value, prior: Option<&Object>) -> Value {
        let ignored = self.block.lifecycle.ignore_changes.iter();
        let keep = |config, path: &hullform_model::Path| match prior {
            Some(prior) => keep_prior(config, &prior.value, &path.0),
            None => config,
        };
        ignored.fold(config.clone(), keep)
    }

    /// Asks the provider what the object will be.
    pub(crate) async fn plan(
        &self,
        session: &dyn Session,
        address: &InstanceAddress,
        prior: Option<&Object>,
        config: &Value,
        Earlier { reviewed, resume }: Earlier<'_>,
    ) -> Result<Planned, Diagnostics> {
        let prior_value = prior.map(|prior| &prior.value);
        let proposed = &self.schema.block.propose(config, prior_value);
        let given = || [config].into_iter().chain(prior_value);
        let ignored = &self.block.lifecycle.ignore_changes;
        let request = PlanRequest { address, prior, config, proposed, ignored, reviewed, resume };
        let planned = session.plan(request).await;
        let mut planned =
            planned.map_err(|problems| problems.map(|problem| self.locate(problem, given())))?;
        planned.value = remarked(&planned.value, config, &self.schema.block);

        // The rest is scrubbed after the reviews. Apply has none, and shows only this.
        for replacement in &mut planned.replace {
            Secrets::of(given()).scrub(&mut replacement.reason);
        }
        Ok(planned)
    }
}

/// A map's key is kept as it was even where that means adding or removing it.
fn keep_prior(config: Value, prior: &Value, path: &[PathStep]) -> Value {
    let Some((step, rest)) = path.split_first() else { return prior.clone() };
    if let (Data::Map(element, before), PathStep::Key(key), []) = (prior.data(), step, rest) {
        if config.is_unknown() || (config.is_null() && !before.contains_key(key)) {
            return config;
        } else if config.is_null() || matches!(config.data(), Data::Map(..)) {
            let others = config.entries().into_iter().flatten().filter(|(other, _)| *other != key);
            let entries =
                others.chain(Some(key).zip(before.get(key))).map(|(k, v)| (k.clone(), v.clone()));
            return Value::map(element.clone(), entries).marked(config.marks());
        }
    }
    let before = match step {
        PathStep::Key(key) => prior.entries().and_then(|entries| entries.get(key)),
        PathStep::Index(index) => prior.items().and_then(|items| items.get(*index)),
    };
    match (before, config.data(), step) {
        (Some(before), ..) => {
            let before = before.clone().marked(prior.marks());
            config.update_at(&path[..1], |part| keep_prior(part, &before, rest))
        }
        (None, Data::Map(element, entries), PathStep::Key(key)) if rest.is_empty() => {
            let others = entries.iter().filter(|(other, _)| *other != key);
            Value::map(element.clone(), others.map(|(k, v)| (k.clone(), v.clone())))
                .marked(config.marks())
        }
        _ => config,
    }
}
