//! `kubernetes_secret`.

use base64::prelude::{BASE64_STANDARD, Engine};
use hullform_model::provider::Object;
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Type, Value};

use super::config_map::validate_binary_data;
use super::core::Body;
use super::metadata::{self, entries, text_map};
use crate::readiness::Readiness;
use crate::{Connector, ObjectRef};

const TOKEN_TYPE: &str = "kubernetes.io/service-account-token";
/// What the control plane adds to a Secret of that type. `data` shows them, and never sends them.
const ISSUED: [&str; 3] = ["ca.crt", "namespace", TOKEN];
/// It is a credential of the cluster, so it is fetched on use and not stored.
const TOKEN: &str = "token";
const WAIT: &str = "wait_for_service_account_token";

pub(super) struct Secret;

fn is_token(value: &Value) -> bool {
    value.get("type").as_str() == Some(TOKEN_TYPE)
}

/// The text that a value of a Secret's `data` stands for, unless it is binary.
pub(crate) fn decoded(encoded: &Value) -> Option<Value> {
    let text = String::from_utf8(BASE64_STANDARD.decode(encoded.as_str()?).ok()?).ok()?;
    Some(text.into())
}

fn issued(live: &Json, key: &str) -> Value {
    decoded(&Value::from_json(&live["data"][key])).unwrap_or("".into())
}

/// The token of a `stored` Secret, if it is a ServiceAccount's.
pub(crate) async fn open_token(
    connector: &Connector,
    stored: &Object,
) -> Result<Value, Diagnostic> {
    let nothing = Value::object::<String>([]);
    if !is_token(&stored.value) {
        return Ok(nothing);
    }
    let Some(cluster) = connector.holder(stored).await? else { return Ok(nothing) };
    let text = |name: &str| stored.value.at(&metadata::path()).get(name).as_str();
    let object =
        ObjectRef::new("v1", "Secret", text("namespace"), text("name").unwrap_or_default());
    let live = cluster.get(&object).await?.unwrap_or_default();
    Ok(nothing.with("data", Value::map(Type::String, [(TOKEN, issued(&live, TOKEN))])))
}

/// `value` with `declared` as its data, and with what `issued` gives for a token's keys.
fn with_data(value: Value, declared: &Value, issued: impl Fn(&str) -> Value) -> Value {
    if !is_token(&value) || declared.is_unknown() {
        return value.with("data", declared.clone());
    }
    let own = declared.entries().cloned().unwrap_or_default();
    let issued = ISSUED.map(|key| (key.to_owned(), issued(key)));
    value.with("data", Value::map(Type::String, own.into_iter().chain(issued)).sensitive())
}

impl Body for Secret {
    fn kind(&self) -> &'static str {
        "Secret"
    }

    fn block(&self) -> Block {
        Block::new()
            .attribute(
                "data",
                Attribute::optional_computed(Type::map(Type::String))
                    .sensitive()
                    .partly_transient(),
            )
            .attribute("binary_data", Attribute::optional(Type::map(Type::String)).sensitive())
            .attribute("type", Attribute::defaulted("Opaque"))
            .attribute("immutable", Attribute::optional(Type::Bool))
            .attribute(WAIT, Attribute::defaulted(true))
    }

    fn fields(&self) -> &'static [(&'static str, &'static str)] {
        &[
            ("data", "stringData"),
            ("binary_data", "data"),
            ("type", "type"),
            ("immutable", "immutable"),
        ]
    }

    fn field(&self, value: &Value, argument: &str) -> Value {
        let written = value.get(argument);
        match (argument, written.entries()) {
            ("data", Some(all)) if is_token(value) => {
                let own = all.clone().into_iter().filter(|(key, _)| !ISSUED.contains(&&**key));
                text_map(own, &Value::NULL).sensitive()
            }
            ("data" | "binary_data", _) => written.clone().sensitive(),
            _ => written.clone(),
        }
    }

    fn with_manifest(&self, value: Value, manifest: &Json) -> Value {
        let (mut text, mut binary) = (Vec::from_iter(entries(&manifest["stringData"])), Vec::new());
        for (key, encoded) in entries(&manifest["data"]) {
            match decoded(&encoded).filter(|_| value.get("binary_data").get(&key).is_null()) {
                Some(plain) => text.push((key, plain)),
                None => binary.push((key, encoded)),
            }
        }
        let data = text_map(text, value.get("data"));
        let binary = text_map(binary, value.get("binary_data"));
        value
            .with("data", data)
            .with("binary_data", binary)
            .with("type", Value::from_json(&manifest["type"]))
            .with("immutable", Value::from_json(&manifest["immutable"]))
    }

    fn completed(&self, config: &Value, proposed: Value) -> Value {
        // With no `data` written, the proposal has the stored one.
        let stored = proposed.get("data").clone();
        let issued = |key: &str| {
            let known = stored.entries().and_then(|entries| entries.get(key));
            known.cloned().unwrap_or(Value::unknown(Type::String))
        };
        with_data(proposed, config.get("data"), issued)
    }

    fn with_live(&self, value: Value, live: &Json) -> Value {
        let declared = value.get("data").clone();
        let issued = |key: &str| match key {
            TOKEN => Value::null(Type::String),
            _ => issued(live, key),
        };
        with_data(value, &declared, issued)
    }

    fn inherited(&self, value: Value) -> Value {
        let token = Path::attribute("data").key(TOKEN);
        match is_token(&value) {
            true => value.update_at(&token.0, |_| Value::null(Type::String)),
            false => value,
        }
    }

    fn volatile(&self, value: &Value) -> Vec<Path> {
        let issued = ISSUED.into_iter().filter(|_| is_token(value));
        issued.map(|key| Path::attribute("data").key(key)).collect()
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        validate_binary_data(config)
    }

    fn readiness(&self, value: &Value, live: &Json) -> Readiness {
        let waits = is_token(value) && value.get(WAIT).as_bool() != Some(false);
        if waits && live["data"]["token"].is_null() {
            Readiness::Pending("no token has been issued for its ServiceAccount yet".to_owned())
        } else {
            Readiness::Ready
        }
    }
}
