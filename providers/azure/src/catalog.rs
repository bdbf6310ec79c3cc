//! The resource types and data sources: each a schema file, and perhaps some quirks.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hullform_model::provider::{Findings, Object};
use hullform_model::schema::{Attribute, Block, ProviderSchema};
use hullform_model::{Diagnostic, Diagnostics, Mode, Path, Type, Value};
use hullform_schemas::azure::{self, AzureType};
use serde_json::json;

use crate::arm::{Arm, Result, Route, provisioning_state};
use crate::document::{at, last_writer, says};
use crate::id::{ResourceId, Template};
use crate::notes::Notes;
use crate::quirks::{self, Quirks};
use crate::{lacking, timeouts};

pub(crate) struct Catalog {
    resources: BTreeMap<String, ResourceType>,
    data_sources: BTreeMap<String, ResourceType>,
}

pub(crate) struct ResourceType {
    pub name: String,
    pub file: AzureType,
    pub block: Block,
    pub quirks: &'static dyn Quirks,
}

impl Catalog {
    pub(crate) fn embedded() -> Result<&'static Self, Diagnostic> {
        static CATALOG: LazyLock<Result<Catalog, Diagnostic>> = LazyLock::new(Catalog::load);
        CATALOG.as_ref().map_err(Clone::clone)
    }

    fn load() -> Result<Self, Diagnostic> {
        let resources = azure::load()?;
        let data_sources = azure::data_sources(&resources)?;
        let complete = |files: BTreeMap<String, AzureType>, actions| {
            let entry =
                |(name, file): (String, _)| (name.clone(), ResourceType::new(name, file, actions));
            files.into_iter().map(entry).collect()
        };
        Ok(Self {
            resources: complete(resources, &timeouts::ALL_ACTIONS[..]),
            data_sources: complete(data_sources, &["read"]),
        })
    }

    /// The types whose names start with the provider's.
    pub(crate) fn schema(&self, provider: &str, config: Block) -> ProviderSchema {
        let served = |mode| {
            let types = self.types(mode).values().filter(|ty| ty.name.starts_with(provider));
            types.map(|ty| (ty.name.clone(), ty.block.clone().into())).collect()
        };
        ProviderSchema {
            config,
            resources: served(Mode::Managed),
            data_sources: served(Mode::Data),
        }
    }

    pub(crate) fn get(&self, mode: Mode, name: &str) -> Result<&ResourceType, Diagnostic> {
        self.types(mode).get(name).ok_or_else(|| {
            Diagnostic::error("unknown resource type").detail(format!("`{name}` is none."))
        })
    }

    pub(crate) fn validate(&self, mode: Mode, name: &str, config: &Value) -> Diagnostics {
        match self.get(mode, name) {
            Ok(ty) if mode == Mode::Managed => ty.validate(config),
            Ok(ty) => ty.validate_fields(config),
            Err(problem) => problem.into(),
        }
    }

    fn types(&self, mode: Mode) -> &BTreeMap<String, ResourceType> {
        match mode {
            Mode::Managed => &self.resources,
            Mode::Data => &self.data_sources,
        }
    }
}

impl ResourceType {
    fn new(name: String, file: AzureType, actions: &[&str]) -> Self {
        let block = file.fields.block().attribute("id", Attribute::computed(Type::String));
        let mut block = block.block(timeouts::BLOCK, timeouts::block(actions));
        block.renamed.extend(file.retired.clone());
        lacking::note_arguments(&name, &mut block);
        Self { quirks: quirks::of(&name), name, file, block }
    }

    pub(crate) fn validate(&self, config: &Value) -> Diagnostics {
        let mut problems = self.validate_fields(config);
        problems.extend(self.quirks.validate(config));
        problems
    }

    fn validate_fields(&self, config: &Value) -> Diagnostics {
        let mut problems = self.file.fields.validate(config);
        problems.extend(timeouts::validate(config));
        problems
    }

    /// Azure reports some things twice, and some that may not be written together or at all.
    pub(crate) fn transcribed(&self, imported: Value) -> Value {
        let mut config = self.block.written(&self.quirks.transcribed(imported));
        loop {
            let problems = self.validate(&config).into_iter().filter(Diagnostic::is_error);
            let mut blamed = problems.filter_map(|problem| problem.path.clone());
            let Some(path) = blamed.find(|path| !config.at(path).is_null()) else { return config };
            config = config.update_at(&path.0, |refused| Value::null(refused.ty()));
        }
    }

    pub(crate) fn template(&self) -> Template<'_> {
        Template(&self.file.id)
    }

    /// Checks that `text` is an ID of this type, and spells it as a create would have.
    pub(crate) fn parse_id(&self, text: &str) -> Result<ResourceId, Diagnostic> {
        let arguments = ResourceId::parse(text).ok().and_then(|id| self.template().arguments(&id));
        self.template().render(None, &arguments.ok_or_else(|| self.invalid_id(text))?)
    }

    pub(crate) fn invalid_id(&self, text: &str) -> Diagnostic {
        Diagnostic::error("invalid Azure ID")
            .detail(format!("{text:?} is not the ID of an `{}`.", self.name))
            .hint(format!("the form is {}", self.file.id))
    }

    pub(crate) fn at(&self, id: ResourceId) -> Route {
        Route { id, api_version: self.file.api_version.clone() }
    }

    /// Where the object `value` is, or will be.
    pub(crate) fn route(
        &self,
        subscription_id: Option<&str>,
        value: &Value,
    ) -> Result<Route, Diagnostic> {
        let id = match value.get("id").as_str() {
            Some(id) => ResourceId::parse(id)?,
            None => self.quirks.id(self, subscription_id, value)?,
        };
        Ok(Route { id, api_version: self.quirks.api_version(self, value) })
    }

    /// The locks that a write to the object `value` takes.
    pub(crate) fn locks(&self, id: Option<&ResourceId>, value: &Value) -> Vec<String> {
        let named = match self.file.lock.as_deref() {
            Some("id") => id.map(ResourceId::identity),
            Some("parent") => id.and_then(ResourceId::parent).map(|parent| parent.identity()),
            Some(attribute) => value.get(attribute).as_str().map(str::to_lowercase),
            None => None,
        };
        named.into_iter().chain(self.quirks.locks(id, value)).collect()
    }

    /// The object as it is now, spelt as `like` and with its notes.
    pub(crate) async fn read(
        &self,
        arm: &Arm,
        route: &Route,
        like: &Object,
    ) -> Result<Option<Object>> {
        let Some(mut document) = self.quirks.fetch(arm, route).await? else { return Ok(None) };
        if says(&document["identity"]["type"], "None") {
            at("identity").remove(&mut document);
        }
        arm.principals.note(&document);
        let mut notes = Notes::of(like);
        notes.provisioning_state = provisioning_state(&document).map(str::to_owned);
        let writer = last_writer(&document);
        let seen_before = notes.modified_at.take();
        notes.modified_at = writer.as_ref().and_then(|writer| writer.time.clone());
        // A change made through a child, such as a pool, need not count as a write to its parent.
        let writer = writer.filter(|writer| writer.time != seen_before);
        let authors = Vec::from_iter(writer.map(|writer| (Path::default(), writer)));
        self.quirks.note(&document, &like.value, &mut notes);
        let spelling = self.with_id_arguments(&like.value, &route.id);
        let value = self.quirks.describe(arm, self, route, document, &spelling).await?;
        let limits = match like.value.get(timeouts::BLOCK) {
            limits if limits.is_null() => self.block.empty().get(timeouts::BLOCK).clone(),
            limits => limits.clone(),
        };
        let id = value.get("id").as_str().unwrap_or(route.id.as_str()).to_owned();
        Ok(Some(Object {
            value: value.with("id", id).with(timeouts::BLOCK, limits),
            identity: self.quirks.identity(&route.id),
            private: json!(notes),
            target: like.target.clone(),
            findings: Findings { authors, ..Findings::default() },
        }))
    }

    /// Adds what only the ID says, for an object that is being imported.
    fn with_id_arguments(&self, like: &Value, id: &ResourceId) -> Value {
        let arguments = self.template().arguments(id).unwrap_or(Value::NULL);
        let written = like.entries().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let entries = arguments.entries().into_iter().flatten().chain(written);
        Value::object(entries.map(|(name, value)| (name, value.clone())))
    }
}

pub(crate) fn not_found(route: &Route) -> Diagnostic {
    Diagnostic::error("resource not found").detail(format!("Azure has no {}.", route.id))
}
