//! Data sources: the caller, a subscription, and each type whose file has a `lookup`.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use hullform_model::provider::Object;
use hullform_model::schema::{Attribute, Block, Presence, ResourceSchema};
use hullform_model::{Diagnostic, Json, Type, Value};

use crate::arm::{Arm, ArmError, Result, Route};
use crate::catalog::{Catalog, ResourceType};
use crate::id::Template;
use crate::timeouts;

const CLIENT_CONFIG: &str = "azurerm_client_config";
const SUBSCRIPTION: &str = "azurerm_subscription";

/// Attributes, each with the JSON pointer to its text.
const SUBSCRIPTION_TEXTS: [(&str, &str); 6] = [
    ("display_name", "/displayName"),
    ("state", "/state"),
    ("tenant_id", "/tenantId"),
    ("location_placement_id", "/subscriptionPolicies/locationPlacementId"),
    ("quota_id", "/subscriptionPolicies/quotaId"),
    ("spending_limit", "/subscriptionPolicies/spendingLimit"),
];

pub(crate) fn schemas(catalog: &Catalog) -> BTreeMap<String, ResourceSchema> {
    let client = computed_texts(["client_id", "object_id", "subscription_id", "tenant_id"]);
    let subscription = computed_texts(SUBSCRIPTION_TEXTS.map(|(name, _)| name))
        .attribute("subscription_id", Attribute::optional_computed(Type::String))
        .attribute("tags", Attribute::computed(Type::map(Type::String)));
    let lookups = catalog.types().filter(|ty| !ty.file.lookup.is_empty());
    let lookups = lookups.map(|ty| (ty.name.as_str(), lookup_block(ty)));
    let complete = |(name, block): (&str, Block)| {
        let block = block.attribute("id", Attribute::computed(Type::String));
        (name.to_owned(), block.block(timeouts::BLOCK, timeouts::block(&["read"])).into())
    };
    lookups.chain([(CLIENT_CONFIG, client), (SUBSCRIPTION, subscription)]).map(complete).collect()
}

fn computed_texts(names: impl IntoIterator<Item = &'static str>) -> Block {
    let add = |block: Block, name| block.attribute(name, Attribute::computed(Type::String));
    names.into_iter().fold(Block::new(), add)
}

fn lookup_block(ty: &ResourceType) -> Block {
    let mut fields = ty.file.fields.clone();
    for field in &mut fields.0 {
        let is_key = ty.file.lookup.contains(&field.name);
        field.presence = if is_key { Presence::Required } else { Presence::Computed };
        field.default = None;
    }
    fields.block()
}

pub(crate) async fn read(
    arm: &Arm,
    catalog: &Catalog,
    name: &str,
    config: &Value,
) -> Result<Object> {
    let object = match name {
        CLIENT_CONFIG => client_config(arm).await?.into(),
        SUBSCRIPTION => subscription(arm, config).await?.into(),
        _ => {
            let ty = catalog.get(name)?;
            let route = ty.at(ty.template().render(Some(&arm.subscription_id), config)?);
            ty.read(arm, &route, config).await?.ok_or_else(|| not_found(&route))?
        }
    };
    let value = object.value.with(timeouts::BLOCK, config.get(timeouts::BLOCK).clone());
    Ok(Object { value, ..object })
}

pub(crate) fn not_found(route: &Route) -> Diagnostic {
    Diagnostic::error("resource not found").detail(format!("Azure has no {}.", route.id))
}

/// The caller's own token says who it is, which spares it a permission in Microsoft Graph.
async fn client_config(arm: &Arm) -> Result<Value> {
    let claims = claims(arm.token().await?.secret())
        .ok_or_else(|| ArmError::garbled("The access token does not say whom it is for."))?;
    let client_id = claims.get("appid").or(claims.get("azp"));
    Ok(Value::object([
        ("id", text(claims.get("oid"))),
        ("object_id", text(claims.get("oid"))),
        ("client_id", text(client_id)),
        ("tenant_id", text(claims.get("tid"))),
        ("subscription_id", arm.subscription_id.as_str().into()),
    ]))
}

fn claims(token: &str) -> Option<Json> {
    let payload = token.split('.').nth(1)?.trim_end_matches('=');
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(payload).ok()?).ok()
}

async fn subscription(arm: &Arm, config: &Value) -> Result<Value> {
    let id =
        Template("/subscriptions/{subscription_id}").render(Some(&arm.subscription_id), config)?;
    let route = Route { id, api_version: "2022-12-01".to_owned() };
    let found = arm.get(&route).await?.ok_or_else(|| not_found(&route))?;
    let tags = found["tags"].as_object().into_iter().flatten();
    let texts = SUBSCRIPTION_TEXTS.map(|(name, pointer)| (name, text(found.pointer(pointer))));
    Ok(Value::object(texts)
        .with("id", route.id.as_str())
        .with("subscription_id", route.id.name_in("subscriptions").unwrap_or_default())
        .with("tags", Value::map(Type::String, tags.map(|(key, tag)| (key, text(Some(tag)))))))
}

pub(crate) fn text(json: Option<&Json>) -> Value {
    json.and_then(Json::as_str).map_or(Value::null(Type::String), Value::string)
}
