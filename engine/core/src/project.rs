//! A loaded configuration, and what every command needs beside it.

use std::collections::BTreeMap;
use std::rc::Rc;

use hullform_lang::config::ModuleId;
use hullform_lang::inputs::{self, Input};
use hullform_lang::{Config, Files, Setting, Stage, World};
use hullform_model::host::Places;
use hullform_model::provider::Providers;
use hullform_model::{Diagnostics, ProviderAddress, Value};

use crate::blocks::BlockGraph;
use crate::sessions::Sessions;

/// The root module's variables.
pub type Variables = BTreeMap<String, Value>;

pub struct Project {
    pub config: Config,
    pub(crate) graph: BlockGraph,
    pub(crate) files: Rc<Files>,
    places: Places,
    /// What was wrong so far. [`crate::validate`] and [`crate::plan`] report it with their own.
    pub(crate) problems: Diagnostics,
    /// Blocks that only an `import` names are about to be written, and so are no error.
    pub(crate) is_generating: bool,
}

impl Project {
    pub fn load(files: Files, providers: Providers, places: Places) -> Self {
        let (config, mut problems) = Config::load(&files, providers);
        let graph = BlockGraph::new(&config, &mut problems);
        Self { config, graph, files: Rc::new(files), places, problems, is_generating: false }
    }

    /// A variable whose value is missing or wrong is unknown, and the project then has an error.
    pub fn variables(&mut self, inputs: &[Input]) -> Variables {
        let (values, problems) = inputs::resolve(&mut self.config, &self.files, inputs);
        self.problems.extend(problems);
        values
    }

    /// Completes the variables of a saved plan. See [`inputs::resupply`].
    pub fn resupply(&mut self, saved: &mut Variables, ambient: &[Input], explicit: &[Input]) {
        let problems = inputs::resupply(&mut self.config, &self.files, saved, ambient, explicit);
        self.problems.extend(problems);
    }

    /// What loading found, without evaluating anything.
    pub fn problems(&self) -> Diagnostics {
        self.problems.clone().sorted()
    }

    /// The arguments of the root module's blocks for a provider. Resources are unknown.
    pub fn provider_settings(
        &self,
        variables: &Variables,
        provider: &str,
    ) -> Vec<(ProviderAddress, Result<Value, Diagnostics>)> {
        let setting = self.setting(Stage::Plan, None);
        let world = self.world(&setting, variables);
        let sessions = Sessions::desired(&world, true);
        let names = self.config.root().providers.keys().filter(|it| &*it.name == provider);
        let addresses = names.filter_map(|name| self.config.provider_for(ModuleId::ROOT, name));
        let settings = |address: &_| sessions.configuration(address).map(|it| it.config);
        addresses.map(|address| (address.clone(), settings(&address))).collect()
    }

    pub(crate) fn setting(&self, stage: Stage, plan_time: Option<&str>) -> Setting {
        let (files, places) = (self.files.clone(), self.places.clone());
        Setting { files, places, plan_time: plan_time.map(str::to_owned), stage, trail: None }
    }

    pub(crate) fn world<'a>(&'a self, setting: &'a Setting, variables: &'a Variables) -> World<'a> {
        World::new(&self.config, setting, variables, self.graph.cyclic.clone())
    }
}
