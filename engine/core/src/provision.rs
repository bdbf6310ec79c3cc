//! The commands of provisioners, as plan and apply both see them. The caller runs them.

use std::collections::BTreeMap;

use async_trait::async_trait;
use hullform_lang::config::{ModuleId, Provisioner, When};
use hullform_lang::{Config, Instance, Scope, World};
use hullform_model::store::Caveats;
use hullform_model::{Diagnostic, Diagnostics, InstanceAddress, ObjectAddress, Path, Value};

/// Runs commands for [`crate::apply`].
#[async_trait]
pub trait Shell: Sync {
    /// Hands `output` each line that the command prints. What is returned must not quote it.
    /// A warning says that it was not run, which the engine passes on and takes for success.
    async fn run(
        &self,
        command: &Command,
        output: &(dyn for<'a> Fn(&'a str) + Sync),
    ) -> Result<(), Diagnostic>;
}

/// Not `Debug`: it may hold secrets.
pub struct Command {
    pub text: String,
    /// The program and its first arguments. With none, the system's shell.
    pub interpreter: Vec<String>,
    pub working_dir: Option<String>,
    pub environment: BTreeMap<String, String>,
}

impl Command {
    /// Leaves out what is null, as Terraform does.
    pub(crate) fn of(arguments: &Value) -> Self {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let variables = arguments.get("environment").entries().into_iter().flatten();
        Self {
            text: text(arguments.get("command")).unwrap_or_default(),
            interpreter: arguments.get("interpreter").children().filter_map(text).collect(),
            working_dir: text(arguments.get("working_dir")).filter(|dir| !dir.is_empty()),
            environment: variables
                .filter_map(|(name, value)| Some((name.to_string(), text(value)?)))
                .collect(),
        }
    }
}

/// The provisioners that run at one moment in the life of one instance.
pub(crate) struct Provisioning<'a> {
    pub(crate) provisioners: Vec<&'a Provisioner>,
    /// Where they are written.
    module: ModuleId,
}

impl<'a> Provisioning<'a> {
    pub(crate) fn at_create(config: &'a Config, address: &InstanceAddress) -> Option<Self> {
        let module = config.module_at(&address.block.module)?;
        let block = config.resource(module, &address.block.resource)?;
        Self::of(&block.provisioners, When::Create, module)
    }

    /// As in Terraform, there are none for an object that never was whole or has been replaced.
    pub(crate) fn at_destroy(
        config: &'a Config,
        address: &ObjectAddress,
        caveats: Caveats,
    ) -> Option<Self> {
        if address.deposed.is_some() || caveats.tainted || caveats.unprovisioned {
            return None;
        }
        let block = &address.instance.block;
        if let Some(declared) = config.block(block) {
            let module = config.module_at(&block.module)?;
            return Self::of(&declared.provisioners, When::Destroy, module);
        }
        config.modules().find_map(|(module, called)| {
            let mut removals = called.module.removals.iter();
            let removal = removals.find(|it| it.from.below(&called.path).overlaps(block))?;
            Self::of(&removal.provisioners, When::Destroy, module)
        })
    }

    fn of(written: &'a [Provisioner], when: When, module: ModuleId) -> Option<Self> {
        let provisioners: Vec<_> = written.iter().filter(|it| it.when == when).collect();
        (!provisioners.is_empty()).then_some(Self { provisioners, module })
    }

    /// The scope of an instance that the configuration may no longer ask for.
    pub(crate) fn parting_scope<'w>(
        &self,
        world: &'w World<'_>,
        address: &InstanceAddress,
    ) -> Scope<'w> {
        let path = address.block.module.truncated(world.config[self.module].path.steps().len());
        world.scope(self.module, &path).within(Instance::keyed(address.key.clone()))
    }
}

pub(crate) fn arguments(
    provisioner: &Provisioner,
    scope: &Scope<'_>,
) -> Result<Value, Diagnostics> {
    let arguments = scope.arguments(&provisioner.arguments, Provisioner::schema())?;
    if arguments.get("command").as_str() == Some("") {
        let span = provisioner.arguments.span_of(&Path::attribute("command"));
        return Err(Diagnostic::error("the command is empty").or_at(span).into());
    }
    Ok(arguments)
}
