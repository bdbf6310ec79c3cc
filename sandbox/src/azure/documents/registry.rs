//! Container registries, their scope maps and tokens. No registry is served behind them.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use super::{Place, Service, Type, UNLISTED, kept_or, require};
use crate::azure::address::is_within;
use crate::azure::reply::{Fault, Outcome, Reply};
use crate::azure::{Address, Call, State, kind};
use crate::json::{Json, merged, now};

const CHILD: Type = Type { service: Service::Registry, place: Place::Child, ..UNLISTED };

pub(super) const TYPES: &[Type] = &[
    Type {
        name: "Microsoft.ContainerRegistry/registries",
        service: Service::Registry,
        place: Place::Regional,
        defaults: || {
            json!({"tags": {}, "properties": {
                "adminUserEnabled": false,
                "anonymousPullEnabled": false,
                "dataEndpointEnabled": false,
                "encryption": {"status": "disabled"},
                "networkRuleBypassOptions": "AzureServices",
                "publicNetworkAccess": "Enabled",
                "zoneRedundancy": "Disabled",
                "policies": {
                    "exportPolicy": {"status": "enabled"},
                    "quarantinePolicy": {"status": "disabled"},
                    "retentionPolicy": {"days": 7, "status": "disabled"},
                    "trustPolicy": {"type": "Notary", "status": "disabled"},
                },
            }})
        },
        computed: |registry, before| {
            let server = format!("{}.azurecr.io", registry["name"].text().to_lowercase());
            merged(created(before), json!({"loginServer": server}))
        },
        fixed: &["properties.zoneRedundancy"],
        born_with: || {
            let map = |actions| json!({"properties": {"actions": actions}});
            let (read, write) = ("repositories/*/content/read", "repositories/*/content/write");
            vec![
                ("scopeMaps/_repositories_pull", map(json!([read]))),
                ("scopeMaps/_repositories_push", map(json!([read, write]))),
            ]
        },
        check: check_registry,
        ..UNLISTED
    },
    Type {
        name: "Microsoft.ContainerRegistry/registries/scopeMaps",
        computed: |map, before| {
            let built_in = map["name"].text().starts_with('_');
            let origin = if built_in { "SystemDefined" } else { "UserDefined" };
            merged(created(before), json!({"type": origin}))
        },
        in_use: Some("ScopeMapInUse"),
        check: |map, _| {
            let has_actions = !map["properties"]["actions"].items().is_empty();
            require(has_actions, "InvalidScopeMap", "A scope map needs at least one action.")
        },
        ..CHILD
    },
    Type {
        name: "Microsoft.ContainerRegistry/registries/tokens",
        defaults: || json!({"properties": {"status": "enabled"}}),
        computed: |token, before| {
            let credentials = match &token["properties"]["credentials"] {
                Value::Null => kept_or(before, "credentials", json!({"passwords": []})),
                sent => sent.clone(),
            };
            merged(created(before), json!({"credentials": credentials}))
        },
        check: |token, state| {
            let map = token["properties"]["scopeMapId"].text();
            require(
                state.get(map).is_some()
                    && is_within(map, &Address::parse(token["id"].text()).parent),
                "InvalidScopeMapId",
                format!("The registry has no scope map '{map}'."),
            )
        },
        ..CHILD
    },
];

pub(in crate::azure) fn check_name(call: &Call<'_>, state: &mut State) -> Outcome {
    Ok(Reply::ok(match namesakes(state, call.body["name"].text()) {
        0 => json!({"nameAvailable": true}),
        _ => json!({"nameAvailable": false, "reason": "AlreadyExists", "message": "It is taken."}),
    }))
}

/// The administrator's passwords, which last as long as the sandbox.
pub(in crate::azure) fn list_credentials(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = &call.address.parent;
    let registry = state.get(id).ok_or_else(|| Fault::no_resource(id))?;
    let enabled = registry["properties"]["adminUserEnabled"] == true;
    require(enabled, "UnAuthorizedForCredentialOperations", "The admin user is disabled.")?;
    let passwords = ["password", "password2"].map(|name| {
        let seed = format!("{}{}{name}", call.cloud.owner_secret, registry["id"]);
        json!({"name": name, "value": hex::encode(Sha256::digest(seed))})
    });
    Ok(Reply::ok(json!({"username": registry["name"], "passwords": passwords})))
}

/// Renews one of a token's passwords, or both. Their values are in this answer and nowhere else.
pub(in crate::azure) fn generate_credentials(call: &Call<'_>, state: &mut State) -> Outcome {
    let id = call.body["tokenId"].text();
    let token = state.get(id).filter(|_| is_within(id, &call.address.parent)).ok_or_else(|| {
        Fault::bad_request("InvalidTokenId", format!("The registry has no token '{id}'."))
    })?;
    let mut names = vec!["password1", "password2"];
    names.retain(|name| call.body["name"].as_str().is_none_or(|asked| asked == *name));
    require(!names.is_empty(), "InvalidParameter", "A password is password1 or password2.")?;

    let mut stored = token["properties"]["credentials"]["passwords"].items().to_vec();
    stored.retain(|old| !names.contains(&old["name"].text()));
    let renewed = names.iter().map(|name| json!({"name": name, "creationTime": now()}));
    stored.extend(renewed.map(|it| merged(it, json!({"expiry": call.body["expiry"]}))));
    stored.sort_by(|a, b| a["name"].text().cmp(b["name"].text()));
    // The other password is listed too, without its value: azurerm goes by position.
    let reveal = |password: &Value| {
        let value = names.contains(&password["name"].text()).then(|| Uuid::new_v4().to_string());
        merged(password.clone(), json!({"value": value}))
    };
    let revealed: Vec<_> = stored.iter().map(reveal).collect();
    let reply = Reply::ok(json!({"username": token["name"], "passwords": revealed}));
    state.patch(id, json!({"properties": {"credentials": {"passwords": stored}}}));
    Ok(reply)
}

fn created(before: &Value) -> Value {
    json!({"creationDate": kept_or(before, "creationDate", now())})
}

fn check_registry(registry: &Value, state: &State) -> Result<(), Fault> {
    let (name, properties) = (registry["name"].text(), &registry["properties"]);
    require(
        (5..=50).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric()),
        "ResourceNameInvalid",
        "A registry's name has 5 to 50 letters and digits.",
    )?;
    if namesakes(state, name) > 1 {
        return Err(Fault::conflict("AlreadyInUse", format!("Another registry is named {name}.")));
    }
    let sku = registry["sku"]["name"].text();
    let known = matches!(sku, "Basic" | "Standard" | "Premium");
    require(known, "InvalidSku", "sku.name is Basic, Standard or Premium.")?;
    let needs_premium = properties["publicNetworkAccess"] == "Disabled"
        || properties["dataEndpointEnabled"] == true
        || properties["policies"]["retentionPolicy"]["status"] == "enabled";
    require(
        sku == "Premium" || !needs_premium,
        "SkuNotSupported",
        "Private access, data endpoints and retention need the Premium SKU.",
    )
}

fn namesakes(state: &State, name: &str) -> usize {
    let registries = state.list(kind::REGISTRY, "").into_iter();
    registries.filter(|registry| registry["name"].text().eq_ignore_ascii_case(name)).count()
}
