//! Load balancers, and those of their parts that can be written only by writing the whole.

use async_trait::async_trait;
use hullform_model::{Json, Value};
use serde_json::json;

use super::Quirks;
use crate::arm::{Arm, Result, Route};
use crate::catalog::ResourceType;
use crate::document::{at, items, says};
use crate::id::last_segment;
use crate::job::Job;

const FRONTENDS: &str = "/properties/frontendIPConfigurations";

pub(super) struct LoadBalancer;

#[async_trait]
impl Quirks for LoadBalancer {
    async fn describe(
        &self,
        _: &Arm,
        ty: &ResourceType,
        _: &Route,
        mut document: Json,
        like: &Value,
    ) -> Result<Value> {
        let value = ty.file.fields.from_json(&document, like);
        let frontends = value.get("frontend_ip_configuration").children();
        let addresses: Vec<_> =
            frontends.filter_map(|frontend| frontend.get("private_ip_address").as_str()).collect();
        *at("privateAddress").entry(&mut document) = json!(addresses.first());
        *at("privateAddresses").entry(&mut document) = json!(addresses);
        Ok(ty.file.fields.from_json(&document, like))
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        job.put_new(&job.new_document(&with_allocations(config))).await
    }

    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        let config = with_allocations(config);
        job.modify(&job.route, |document| job.overlay(&config, document)).await
    }
}

/// Azure ignores a private address unless it is told that the address is static.
fn with_allocations(config: &Value) -> Value {
    let (frontends, allocation) = ("frontend_ip_configuration", "private_ip_address_allocation");
    let allocated = config.get(frontends).map_children(|_, frontend| {
        match !frontend.get("private_ip_address").is_null() && frontend.get(allocation).is_null() {
            true => frontend.clone().with(allocation, "Static"),
            false => frontend.clone(),
        }
    });
    config.clone().with(frontends, allocated)
}

/// An item of the load balancer's list of this name.
pub(super) struct Part(pub &'static str);

#[async_trait]
impl Quirks for Part {
    async fn fetch(&self, arm: &Arm, route: &Route) -> Result<Option<Json>> {
        let balancer = arm.get(&route.parent()?).await?.unwrap_or_default();
        let mut parts = items(&balancer["properties"][self.0]);
        let mut found = parts.find(|part| says(&part["name"], route.id.name())).cloned();
        found.iter_mut().for_each(name_frontends);
        Ok(found)
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        self.update(job, config).await
    }

    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        let balancer = job.route.parent()?;
        let edit = |document: &mut Json| {
            let list = at(&format!("properties.{}", self.0)).entry(document);
            let (mut parts, name) = (items(list).cloned().collect::<Vec<_>>(), job.route.id.name());
            if let Some(part) = parts.iter_mut().find(|part| says(&part["name"], name)) {
                name_frontends(part);
                job.overlay(config, part);
                refer_to_frontends(part, &balancer);
            } else {
                let mut part = job.new_document(config);
                *at("name").entry(&mut part) = name.into();
                refer_to_frontends(&mut part, &balancer);
                parts.push(part);
            }
            *list = parts.into();
        };
        job.modify(&balancer, edit).await
    }

    async fn delete(&self, job: &Job<'_>) -> Result<()> {
        if self.fetch(job.arm, &job.route).await?.is_none() {
            return Ok(());
        }
        let edit = |document: &mut Json| {
            if let Json::Array(parts) = at(&format!("properties.{}", self.0)).entry(document) {
                parts.retain(|part| !says(&part["name"], job.route.id.name()));
            }
        };
        job.modify(&job.route.parent()?, edit).await
    }

    async fn await_turn(&self, job: &Job<'_>) -> Result<()> {
        job.arm.settled(&job.route.parent()?, job.context).await.map(drop)
    }
}

/// A part refers to a frontend by its ID, where the user gives its name.
fn name_frontends(part: &mut Json) {
    for frontend in frontends(part) {
        let name = json!(frontend["id"].as_str().map(last_segment));
        *at("name").entry(frontend) = name;
    }
}

fn refer_to_frontends(part: &mut Json, balancer: &Route) {
    for frontend in frontends(part) {
        let name = frontend["name"].as_str().unwrap_or_default();
        let id = json!(format!("{}/frontendIPConfigurations/{name}", balancer.id));
        *frontend = json!({"id": frontend.get("id").unwrap_or(&id)});
    }
}

fn frontends(part: &mut Json) -> impl Iterator<Item = &mut Json> {
    part.pointer_mut(FRONTENDS).and_then(Json::as_array_mut).into_iter().flatten()
}
