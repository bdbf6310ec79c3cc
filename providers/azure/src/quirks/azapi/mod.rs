//! The azapi types, in which the user gives the type, the API version and the document.

mod address;
mod body;
mod output;

use async_trait::async_trait;
use hullform_model::provider::{Object, PlanRequest, Planned, Replacement};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Type, Value};
use hullform_schemas::Comparison;
use serde_json::json;

use super::resource_group::ResourceGroup;
use super::{Quirks, exactly_one, forget, invalid};
use crate::arm::{Arm, Result, Route};
use crate::catalog::{ResourceType, not_found};
use crate::document::{at, merge, writable};
use crate::id::ResourceId;
use crate::job::Job;
use crate::notes::Notes;
use body::Rules;

const BODY: &str = "body";
const TRIGGER: &str = "replace_triggers_external_values";
const BODY_TRIGGERS: &str = "replace_triggers_refs";
/// The arguments that may also be written in `body`, though not in both places.
const OWN_PLACES: [&str; 3] = ["location", "tags", "identity"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Azapi {
    Whole,
    /// Some properties of a resource that is somebody else's to create and delete.
    Update,
}

impl Azapi {
    fn rules(self, value: &Value) -> Rules {
        Rules::of(value, self == Self::Whole)
    }
}

#[async_trait]
impl Quirks for Azapi {
    fn validate(&self, config: &Value) -> Vec<Diagnostic> {
        let mut problems = Vec::from_iter(output::validate(config));
        let mut refuse =
            |name, detail: String| problems.push(invalid(Path::attribute(name), detail));
        let body = config.get(BODY);
        if !body.is_null() && !body.is_unknown() && body.entries().is_none() {
            refuse(BODY, "`body` must be an object, not text from `jsonencode`.".to_owned());
        }
        for name in
            OWN_PLACES.into_iter().filter(|name| !body.is_unknown() && !body.get(name).is_null())
        {
            if !config.get(name).is_null() && config.get(name).items() != Some(&[]) {
                refuse(name, format!("`{name}` is also set in `body`."));
            }
        }
        let validation = "schema_validation_enabled";
        if config.get(validation).as_bool() == Some(true) {
            refuse(validation, "Hullform has no schemas to check `body` against.".to_owned());
        }
        let needs_parent = config.get("resource_id").is_null() && !address::is_group(config);
        if needs_parent && config.get("parent_id").is_null() && !config.get("type").is_unknown() {
            refuse("parent_id", "`parent_id` is needed with `name`.".to_owned());
        }
        if *self == Self::Update {
            problems.extend(exactly_one(config, "resource_id", "name"));
        }
        let queries = config.get(BODY_TRIGGERS).children().filter(|query| query.as_str().is_some());
        let wrong = queries.filter_map(|query| output::compile(&query.to_json()).err());
        problems.extend(wrong.map(|problem| problem.argument(BODY_TRIGGERS)));
        problems
    }

    fn plan(&self, request: PlanRequest<'_>, planned: &mut Planned) -> Result<(), Diagnostics> {
        let config = request.config;
        let Some(object) = request.prior else {
            let is_known = |name| !config.get(name).is_unknown();
            if ["type", "name", "parent_id", "resource_id"].into_iter().all(is_known)
                && !address::is_group(config)
            {
                address::compose(None, config)?;
            }
            return Ok(());
        };
        let prior = &object.value;
        let (old, new) = (prior.get(BODY).to_json(), config.get(BODY));
        // An import takes the whole document for its `body`, which says more than anyone writes.
        if Notes::of(object).written.is_null() && new.is_wholly_known() {
            let rules = Rules::of(&config.clone().with("ignore_missing_property", false), true);
            if new.is_null() || rules.project(&new.to_json(), &old) == new.to_json() {
                planned.value = planned.value.clone().with(BODY, prior.get(BODY).clone());
            }
        }
        planned.replace.extend(replacements(prior, &planned.value)?);
        if planned.value != *prior || planned.repair.is_some() {
            planned.value = planned.value.clone().with("output", Value::unknown(Type::Dynamic));
            if *self == Self::Whole
                && new.get("tags") != prior.get(BODY).get("tags")
                && config.get("tags").is_null()
            {
                forget(&mut planned.value, &Path::attribute("tags"));
            }
        }
        Ok(())
    }

    fn id(
        &self,
        _: &ResourceType,
        subscription_id: Option<&str>,
        value: &Value,
    ) -> Result<ResourceId, Diagnostic> {
        address::compose(subscription_id, value)
    }

    fn api_version(&self, _: &ResourceType, value: &Value) -> String {
        address::split_type(value).map_or("", |(_, version)| version).to_owned()
    }

    fn namespace<'a>(&self, _: &'a ResourceType, value: &'a Value) -> Option<&'a str> {
        value.get("type").as_str()?.split('/').next()
    }

    fn imported(&self, ty: &ResourceType, text: &str) -> Result<Value, Diagnostic> {
        let parse = || {
            let (id, version) = text.split_once("?api-version=")?;
            let kind = address::decompose(&ResourceId::parse(id).ok()?)?.kind;
            let fields = [("id", id.into()), ("type", format!("{kind}@{version}").into())];
            Some(Value::object(fields))
        };
        parse().ok_or_else(|| ty.invalid_id(text))
    }

    fn identity(&self, id: &ResourceId) -> Option<String> {
        (*self == Self::Whole).then(|| id.identity())
    }

    /// A resource and its children rarely take two writes at once.
    fn locks(&self, id: Option<&ResourceId>, value: &Value) -> Vec<String> {
        let family = std::iter::successors(id.cloned(), ResourceId::parent).take_while(|id| {
            id.name_in("providers").is_some_and(|namespace| namespace != id.name())
        });
        let written = value.get("locks").children().filter_map(Value::as_str);
        written.map(str::to_lowercase).chain(family.last().map(|id| id.identity())).collect()
    }

    async fn describe(
        &self,
        _: &Arm,
        ty: &ResourceType,
        route: &Route,
        document: Json,
        like: &Value,
    ) -> Result<Value> {
        let parent = address::decompose(&route.id).map(|parts| parts.parent);
        let derived = [
            ("name", route.id.name()),
            ("parent_id", parent.as_deref().unwrap_or_default()),
            ("resource_id", route.id.as_str()),
        ];
        let mut value = ty.file.fields.from_json(&document, like);
        for (name, text) in derived {
            if ty.file.fields.get(name).is_some() && value.get(name).is_null() {
                value = value.with(name, text);
            }
        }
        // Only an import lacks the arguments that have defaults.
        let is_import = like.get("ignore_casing").is_null() && ty.file.fields.get(BODY).is_some();
        let written = like.get(BODY).to_json();
        if is_import && *self == Self::Whole {
            let mut all = writable(document.clone());
            OWN_PLACES.iter().for_each(|name| drop(at(name).remove(&mut all)));
            value = value.with(BODY, Value::from_json(&all));
        } else if !written.is_null() {
            let mut found = self.rules(like).project(&written, &document);
            keep_location(&written, &mut found);
            if found != written {
                value = value.with(BODY, Value::from_json(&found));
            }
        }
        Ok(value.with("output", output::of(like, &document)?))
    }

    async fn look_up(&self, arm: &Arm, ty: &ResourceType, config: &Value) -> Result<Object> {
        let route = ty.route(Some(&arm.subscription_id), config)?;
        match ty.read(arm, &route, &config.clone().into()).await? {
            Some(found) => Ok(Object { value: found.value.clone().with("exists", true), ..found }),
            None if config.get("ignore_not_found").as_bool() == Some(true) => {
                Ok(config.clone().with("id", route.id.as_str()).with("exists", false).into())
            }
            None => Err(not_found(&route).into()),
        }
    }

    fn takes_its_name(&self) -> bool {
        *self == Self::Whole
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        if *self == Self::Update {
            return self.update(job, config).await;
        }
        let mut document = job.new_document(config);
        if !config.get(BODY).is_null() {
            merge(&mut document, config.get(BODY).to_json());
        }
        job.put_new(&writable(document)).await
    }

    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        let is_ours = |prior: &&Object| *self == Self::Whole && !Notes::of(prior).written.is_null();
        let before = job.prior.filter(is_ours).map(|prior| prior.value.get(BODY).to_json());
        let written = Some(config.get(BODY).to_json()).filter(Json::is_object).unwrap_or(json!({}));
        let edit = |document: &mut Json| {
            self.rules(config).overlay(before.as_ref().unwrap_or(&Json::Null), &written, document);
            job.overlay(config, document);
        };
        job.modify(&job.route, edit).await
    }

    async fn delete(&self, job: &Job<'_>) -> Result<()> {
        match self {
            Self::Update => Ok(()),
            Self::Whole if job.prior.is_some_and(|prior| address::is_group(&prior.value)) => {
                ResourceGroup.delete(job).await
            }
            Self::Whole => job.delete().await,
        }
    }
}

/// Azure answers `East US` with `eastus`.
fn keep_location(written: &Json, found: &mut Json) {
    let [a, b] = [written, &*found].map(|body| body["location"].as_str());
    let normalize = |text| Comparison::Location.normalize(text);
    if a.is_some() && a.map(normalize) == b.map(normalize) {
        *at("location").entry(found) = written["location"].clone();
    }
}

fn replacements(prior: &Value, planned: &Value) -> Result<Vec<Replacement>, Diagnostic> {
    let kind = |value| address::split_type(value).map(|(name, _)| name.to_lowercase());
    let (old, new) = (prior.get(TRIGGER), planned.get(TRIGGER));
    let mut body_triggers = false;
    for query in planned.get(BODY_TRIGGERS).children().filter(|query| query.as_str().is_some()) {
        let result = |value: &Value| output::query(&query.to_json(), &value.get(BODY).to_json());
        body_triggers |= result(prior)? != result(planned)?;
    }
    let causes = [
        ("type", kind(prior) != kind(planned)),
        (TRIGGER, !old.is_null() && !new.is_null() && old != new),
        (BODY, body_triggers),
    ];
    let causes = causes.into_iter().filter(|(_, changes)| *changes);
    Ok(causes.map(|(name, _)| Replacement::immutable(Path::attribute(name))).collect())
}
