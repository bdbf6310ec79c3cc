//! A subnet's security group, which to Azure is only a property of the subnet.

use async_trait::async_trait;
use hullform_model::{Json, Value};

use super::Quirks;
use crate::arm::{Arm, Result, Route};
use crate::document::at;
use crate::id::ResourceId;
use crate::job::Job;

pub(super) struct Association;

#[async_trait]
impl Quirks for Association {
    fn identity(&self, subnet: &ResourceId) -> Option<String> {
        Some(format!("{}#networksecuritygroup", subnet.identity()))
    }

    fn locks(&self, _: Option<&ResourceId>, value: &Value) -> Vec<String> {
        Vec::from_iter(value.get("network_security_group_id").as_str().map(str::to_lowercase))
    }

    async fn fetch(&self, arm: &Arm, subnet: &Route) -> Result<Option<Json>> {
        let has_group = |subnet: &Json| subnet["properties"]["networkSecurityGroup"].is_object();
        Ok(arm.get(subnet).await?.filter(has_group))
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        self.update(job, config).await
    }

    async fn delete(&self, job: &Job<'_>) -> Result<()> {
        if self.fetch(job.arm, &job.route).await?.is_none() {
            return Ok(());
        }
        job.modify(&job.route, |subnet| drop(at("properties.networkSecurityGroup").remove(subnet)))
            .await
    }
}
