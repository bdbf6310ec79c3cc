//! Data sources that are more than the reading of one ID.

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hullform_model::provider::Object;
use hullform_model::{Diagnostic, Json, Value};
use serde_json::json;

use super::{Quirks, look_up};
use crate::arm::{Arm, ArmError, Result, Route, odata_string};
use crate::catalog::ResourceType;
use crate::document::says;
use crate::id::{ResourceId, Template};

const GROUP: &str = "resource_group_name";

/// The caller's own token says who it is, which spares it a permission in Microsoft Graph.
pub(super) struct ClientConfig;

#[async_trait]
impl Quirks for ClientConfig {
    async fn fetch(&self, arm: &Arm, _: &Route) -> Result<Option<Json>> {
        let claims = claims(arm.token().await?.secret())
            .ok_or_else(|| ArmError::garbled("The access token does not say whom it is for."))?;
        let client_id = claims.get("appid").or(claims.get("azp"));
        Ok(Some(json!({"clientId": client_id, "oid": claims["oid"], "tid": claims["tid"]})))
    }

    async fn look_up(&self, arm: &Arm, ty: &ResourceType, config: &Value) -> Result<Object> {
        let found = look_up(arm, ty, config).await?;
        let id = found.value.get("object_id").clone();
        Ok(found.value.with("id", id).into())
    }
}

fn claims(token: &str) -> Option<Json> {
    let payload = token.split('.').nth(1)?.trim_end_matches('=');
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()
}

/// A zone can be found by its name alone, as long as only one has it.
pub(super) struct Zone(pub &'static str);

#[async_trait]
impl Quirks for Zone {
    async fn look_up(&self, arm: &Arm, ty: &ResourceType, config: &Value) -> Result<Object> {
        if !config.get(GROUP).is_null() {
            return look_up(arm, ty, config).await;
        }
        let name = config.get("name").as_str().unwrap_or_default();
        let all = format!("/subscriptions/{}/providers/{}", arm.subscription_id, self.0);
        let zones = arm.list(&ty.at(ResourceId::parse(&all)?), None).await?;
        let named = zones.iter().filter(|zone| says(&zone["name"], name));
        match named.filter_map(group_of).collect::<Vec<_>>().as_slice() {
            [group] => look_up(arm, ty, &config.clone().with(GROUP, group.as_str())).await,
            groups => Err(Diagnostic::error("cannot find the zone")
                .detail(format!("{} zones are called {name:?}.", groups.len()))
                .hint(format!("check the name, or set `{GROUP}`"))
                .argument("name")
                .into()),
        }
    }
}

pub(super) struct Resources;

#[async_trait]
impl Quirks for Resources {
    async fn look_up(&self, arm: &Arm, ty: &ResourceType, config: &Value) -> Result<Object> {
        let terms =
            [("name", "name"), ("type", "resourceType")].into_iter().filter_map(|(name, key)| {
                Some(format!("{key} eq {}", odata_string(config.get(name).as_str()?)))
            });
        let filter = Some(terms.collect::<Vec<_>>().join(" and ")).filter(|all| !all.is_empty());
        let template = match (config.get(GROUP).is_null(), &filter) {
            (false, _) => Template(
                "/subscriptions/{subscription_id}/resourceGroups/{resource_group_name}/resources",
            ),
            (true, Some(_)) => ty.template(),
            (true, None) => {
                let detail = format!("Set at least one of `name`, `type` and `{GROUP}`.");
                return Err(Diagnostic::error("the search is too wide").detail(detail).into());
            }
        };
        let route = ty.at(template.render(Some(&arm.subscription_id), config)?);
        let mut found = arm.list(&route, filter.as_deref()).await?;
        // Azure cannot combine a filter on tags with any other.
        let tags = || config.get("required_tags").entries().into_iter().flatten();
        found.retain(|resource| {
            resource.is_object()
                && tags().all(|(key, tag)| resource["tags"][key].as_str() == tag.as_str())
        });
        found.sort_by_cached_key(|resource| resource["id"].as_str().map(str::to_lowercase));
        for resource in &mut found {
            resource["resourceGroup"] = json!(group_of(resource));
        }
        let value = ty.file.fields.from_json(&json!({"value": found}), config);
        Ok(value.with("id", route.id.as_str()).into())
    }
}

fn group_of(resource: &Json) -> Option<String> {
    let id = ResourceId::parse(resource["id"].as_str()?).ok()?;
    id.name_in("resourceGroups").map(str::to_owned)
}
