//! Configured providers, made on first use from the values of one world.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use hullform_lang::World;
use hullform_model::provider::{Configuration, Session};
use hullform_model::schema::Block;
use hullform_model::{Diagnostic, Diagnostics, ProviderAddress, Span, Type, Value};
use tokio::sync::OnceCell;

use crate::secrets::Secrets;

type Connected = Result<Arc<dyn Session>, Diagnostics>;

pub(crate) struct Sessions<'a> {
    world: &'a World<'a>,
    offline: bool,
    /// The values are those of an older configuration, so what fails to evaluate is unknown.
    lenient: bool,
    made: RefCell<HashMap<ProviderAddress, Rc<OnceCell<Connected>>>>,
}

impl<'a> Sessions<'a> {
    /// For making objects, from the values that they will have.
    pub(crate) fn desired(world: &'a World<'a>, offline: bool) -> Self {
        Self { world, offline, lenient: false, made: RefCell::default() }
    }

    /// For reading and deleting objects, from the values that the state has.
    pub(crate) fn prior(world: &'a World<'a>) -> Self {
        Self { lenient: true, ..Self::desired(world, false) }
    }

    /// `user` is blamed for an error if the provider has no block of its own.
    pub(crate) async fn get(&self, address: &ProviderAddress, user: Option<Span>) -> Connected {
        let cell = self.made.borrow_mut().entry(address.clone()).or_default().clone();
        cell.get_or_init(|| Box::pin(self.connect(address, user))).await.clone()
    }

    async fn connect(&self, address: &ProviderAddress, user: Option<Span>) -> Connected {
        let configuration = self.configuration(address)?;
        let secrets = Secrets::of(configuration.borrowed.values().chain([&configuration.config]));
        let locate = |error: Diagnostic| {
            let arguments =
                self.world.config.provider_block(address).map(|(_, block)| &block.arguments);
            let span = arguments
                .and_then(|arguments| arguments.span_of(&error.path.clone().unwrap_or_default()));
            secrets.scrubbed(error).or_at(span.or(user)).about(address)
        };
        let session = self
            .world
            .config
            .providers
            .named(&address.name)?
            .configure(configuration)
            .map_err(locate)?;
        if !self.offline {
            session.ready().await.map_err(locate)?;
        }
        Ok(session)
    }

    pub(crate) fn configuration(
        &self,
        address: &ProviderAddress,
    ) -> Result<Configuration, Diagnostics> {
        let config = self.evaluate(address)?;
        let mut borrowed = BTreeMap::new();
        if let Some((node, block)) = self.world.config.provider_block(address) {
            for name in &block.borrows {
                if let Some(lender) = self.world.config.provider_for(node.module, name) {
                    borrowed.insert(name.name.to_string(), self.evaluate(&lender)?);
                }
            }
        }
        Ok(Configuration { config, borrowed, offline: self.offline })
    }

    fn evaluate(&self, address: &ProviderAddress) -> Result<Value, Diagnostics> {
        let schema = &self.world.config.providers.named(&address.name)?.schema().config;
        let (node, block) = self.world.config.provider_block(address).ok_or_else(|| {
            Diagnostic::error("provider configuration is gone")
                .detail(format!("The state has objects that were made with {address}."))
                .hint("keep its `provider` block until they are deleted")
        })?;
        match self.world.scope(node.module, &address.module).arguments(&block.arguments, schema) {
            Ok(config) => Ok(schema.mark_sensitive(config)),
            Err(_) if self.lenient => Ok(all_unknown(schema, &block.arguments.names())),
            Err(problems) => Err(problems),
        }
    }
}

fn all_unknown(schema: &Block, written: &[&str]) -> Value {
    written.iter().fold(schema.empty(), |config, name| {
        let ty: Type = config.get(name).ty();
        config.with(name, Value::unknown(ty))
    })
}

/// Whether nothing in a provider's configuration waits for apply.
pub(crate) fn is_settled(configuration: &Configuration) -> bool {
    configuration.borrowed.values().chain([&configuration.config]).all(Value::is_wholly_known)
}
