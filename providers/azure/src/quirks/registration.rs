//! A namespace and its features. They belong to the whole subscription, so they are never
//! anybody's to take over, and never ours to undo.

use async_trait::async_trait;
use hullform_model::provider::{Capability, Need, PlanRequest, Planned, Subject};
use hullform_model::{Diagnostic, Diagnostics, Json, Value};
use serde_json::json;

use super::{Quirks, provide};
use crate::arm::{Arm, Backoff, Result, Route};
use crate::catalog::{ResourceType, not_found};
use crate::document::{at, says};
use crate::id::ResourceId;
use crate::job::Job;

const FEATURES_VERSION: &str = "2021-07-01";
const REGISTERED: &str = "registered namespace";

pub(crate) fn need_registered(namespace: &str) -> Need {
    let subject = Subject::Named(namespace.to_lowercase());
    let capability = Capability { kind: REGISTERED, subject, within: None };
    Need { capability, reason: "registers its namespace".to_owned() }
}

pub(super) struct Registration;

#[async_trait]
impl Quirks for Registration {
    fn plan(&self, request: PlanRequest<'_>, planned: &mut Planned) -> Result<(), Diagnostics> {
        provide(planned, REGISTERED, request.config.get("name"));
        Ok(())
    }

    async fn fetch(&self, arm: &Arm, route: &Route) -> Result<Option<Json>> {
        let found = arm.get(route).await?;
        let is_off = |namespace: &Json| is_off(&namespace["registrationState"]);
        Ok(found.filter(|namespace| !is_off(namespace)))
    }

    async fn describe(
        &self,
        arm: &Arm,
        ty: &ResourceType,
        route: &Route,
        _: Json,
        like: &Value,
    ) -> Result<Value> {
        let mut features = Vec::new();
        for name in like.get("feature").children().filter_map(|f| f.get("name").as_str()) {
            let state = feature_state(arm, &feature(route, name)?).await?;
            features.push(json!({"name": name, "registered": says(&state, "Registered")}));
        }
        Ok(ty.file.fields.from_json(&json!({"features": features}), like))
    }

    fn takes_its_name(&self) -> bool {
        false
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        self.update(job, config).await
    }

    /// Registering the namespace again is what makes its features take effect.
    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        for wanted in config.get("feature").children() {
            let name = wanted.get("name").as_str().unwrap_or_default();
            let on = wanted.get("registered").as_bool() == Some(true);
            set_feature(job, &feature(&job.route, name)?, on).await?;
        }
        let register = job.route.child("register")?;
        let mut found = job.arm.post(&register).await?;
        let mut backoff = Backoff::new();
        while !says(&found.ok_or_else(|| not_found(&job.route))?["registrationState"], "Registered")
        {
            job.context.progress("waiting for the namespace to be registered");
            backoff.pause().await;
            found = job.arm.get(&job.route).await?;
        }
        Ok(())
    }

    async fn delete(&self, _: &Job<'_>) -> Result<()> {
        Ok(())
    }
}

fn feature(namespace: &Route, name: &str) -> Result<Route, Diagnostic> {
    let part = |collection| namespace.id.name_in(collection).unwrap_or_default();
    let id = ResourceId::parse(&format!(
        "/subscriptions/{}/providers/Microsoft.Features/providers/{}/features/{name}",
        part("subscriptions"),
        part("providers"),
    ))?;
    Ok(Route { id, api_version: FEATURES_VERSION.to_owned() })
}

/// Null for a feature that Azure does not have, as happens once one leaves preview.
async fn feature_state(arm: &Arm, feature: &Route) -> Result<Json> {
    Ok(at("properties.state").get(&arm.get(feature).await?.unwrap_or_default()).clone())
}

fn is_off(state: &Json) -> bool {
    says(state, "NotRegistered") || says(state, "Unregistered")
}

async fn set_feature(job: &Job<'_>, feature: &Route, on: bool) -> Result<()> {
    let is_done = |state: &Json| {
        if on { says(state, "Registered") } else { state.is_null() || is_off(state) }
    };
    if is_done(&feature_state(job.arm, feature).await?) {
        return Ok(());
    }
    let action = feature.child(if on { "register" } else { "unregister" })?;
    let reply = job.arm.post(&action).await?.ok_or_else(|| not_found(feature))?;
    let (mut state, mut backoff) = (reply["properties"]["state"].clone(), Backoff::new());
    let name = feature.id.name();
    while !is_done(&state) {
        if says(&state, "Pending") {
            return Err(Diagnostic::error("the feature needs Microsoft's approval")
                .detail(format!("`{name}` has been asked for, and is pending."))
                .hint("run again once it is approved")
                .argument("feature")
                .into());
        }
        job.context.progress(&format!("waiting for the feature {name}"));
        backoff.pause().await;
        state = feature_state(job.arm, feature).await?;
    }
    Ok(())
}
