//! The resource types: each a schema file, and perhaps some quirks.

use std::collections::BTreeMap;

use hullform_model::provider::Object;
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, Json, Type, Value};
use hullform_schemas::azure::{self, AzureType};
use serde_json::json;

use crate::arm::{Arm, Result, Route, provisioning_state};
use crate::id::{ResourceId, Template};
use crate::quirks::{self, Quirks};
use crate::timeouts;

/// The key in [`Object::private`] of the provisioning state that was last seen.
pub(crate) const STATE: &str = "provisioning_state";

pub(crate) struct Catalog(BTreeMap<String, ResourceType>);

pub(crate) struct ResourceType {
    pub name: String,
    pub file: AzureType,
    pub quirks: &'static dyn Quirks,
}

impl Catalog {
    pub(crate) fn load() -> Result<Self, Diagnostic> {
        let types = azure::load()?.into_iter().map(|(name, file)| {
            (name.clone(), ResourceType { quirks: quirks::of(&name), name, file })
        });
        Ok(Self(types.collect()))
    }

    pub(crate) fn types(&self) -> impl Iterator<Item = &ResourceType> {
        self.0.values()
    }

    pub(crate) fn get(&self, name: &str) -> Result<&ResourceType, Diagnostic> {
        self.0.get(name).ok_or_else(|| {
            Diagnostic::error("unknown resource type").detail(format!("`{name}` is none."))
        })
    }
}

impl ResourceType {
    pub(crate) fn block(&self) -> Block {
        let block = self.file.fields.block().attribute("id", Attribute::computed(Type::String));
        block.block(timeouts::BLOCK, timeouts::block(&timeouts::ALL_ACTIONS))
    }

    pub(crate) fn validate(&self, config: &Value) -> Diagnostics {
        let mut problems = self.file.fields.validate(config);
        problems.extend(timeouts::validate(config));
        problems.extend(self.quirks.validate(config));
        problems
    }

    pub(crate) fn template(&self) -> Template<'_> {
        Template(&self.file.id)
    }

    /// Checks that `text` is an ID of this type, and spells it as a create would have.
    pub(crate) fn parse_id(&self, text: &str) -> Result<ResourceId, Diagnostic> {
        let arguments = ResourceId::parse(text).ok().and_then(|id| self.template().arguments(&id));
        let arguments = arguments.ok_or_else(|| {
            Diagnostic::error("invalid Azure ID")
                .detail(format!("{text:?} is not the ID of an `{}`.", self.name))
                .hint(format!("the form is {}", self.file.id))
        })?;
        self.template().render(None, &arguments)
    }

    pub(crate) fn at(&self, id: ResourceId) -> Route {
        Route { id, api_version: self.file.api_version.clone() }
    }

    pub(crate) fn route_of(&self, object: &Object) -> Result<Route, Diagnostic> {
        Ok(self.at(ResourceId::parse(object.value.get("id").as_str().unwrap_or_default())?))
    }

    /// The locks that a write to the object `value` takes.
    pub(crate) fn locks(&self, value: &Value) -> Vec<String> {
        let names = self.file.lock.iter().filter_map(|attribute| value.get(attribute).as_str());
        names.map(str::to_lowercase).collect()
    }

    /// The object as it is now, spelt as `like`.
    pub(crate) async fn read(
        &self,
        arm: &Arm,
        route: &Route,
        like: &Value,
    ) -> Result<Option<Object>> {
        let Some(document) = arm.get(route).await? else { return Ok(None) };
        let private = provisioning_state(&document).map_or(Json::Null, |s| json!({ STATE: s }));
        let like = self.with_id_arguments(like, &route.id);
        let value = self.quirks.describe(arm, self, &route.id, document, &like).await?;
        let limits = match like.get(timeouts::BLOCK) {
            limits if limits.is_null() => timeouts::block(&timeouts::ALL_ACTIONS).collect([]),
            limits => limits.clone(),
        };
        let value = value.with("id", route.id.as_str()).with(timeouts::BLOCK, limits);
        Ok(Some(Object { value, private, identity: Some(route.id.identity()), target: None }))
    }

    /// Adds what only the ID says, for an object that is being imported.
    fn with_id_arguments(&self, like: &Value, id: &ResourceId) -> Value {
        let arguments = self.template().arguments(id).unwrap_or(Value::NULL);
        let written = like.entries().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let entries = arguments.entries().into_iter().flatten().chain(written);
        Value::object(entries.map(|(name, value)| (name, value.clone())))
    }
}
