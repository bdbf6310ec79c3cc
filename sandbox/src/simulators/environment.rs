//! A container's environment as its program would see it, with Secrets and ConfigMaps read in.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;

use super::kinds::{CONFIG_MAP, SECRET};
use super::object::Object;
use crate::control_plane::api::{Api, ApiError, Kind};
use crate::json::Json;

/// A kind, and the fields that refer to a whole object and to one key of it.
const SOURCES: [(Kind, &str, &str); 2] =
    [(SECRET, "secretRef", "secretKeyRef"), (CONFIG_MAP, "configMapRef", "configMapKeyRef")];

#[derive(Default)]
pub(super) struct Environment(BTreeMap<String, String>);

impl Environment {
    /// The inner error says which key is missing.
    pub(super) async fn read(
        api: &Api,
        pod: &Value,
        container: &Value,
    ) -> Result<Result<Self, String>, ApiError> {
        let mut environment = Self::default();
        for source in container["envFrom"].items() {
            for (kind, whole, _) in SOURCES {
                let Some(name) = source[whole]["name"].as_str() else { continue };
                let object = api.get(kind, pod.namespace(), name).await?;
                let named = |(key, text)| (format!("{}{key}", source["prefix"].text()), text);
                environment.0.extend(data(&object).into_iter().map(named));
            }
        }
        for variable in container["env"].items() {
            let mut text = environment.expand(variable["value"].text());
            for (kind, _, single) in SOURCES {
                let reference = &variable["valueFrom"][single];
                let Some(name) = reference["name"].as_str() else { continue };
                let (object, key) =
                    (api.get(kind, pod.namespace(), name).await?, &reference["key"]);
                text = match data(&object).remove(key.text()) {
                    Some(found) => found,
                    None if reference["optional"] == true => String::new(),
                    None => return Ok(Err(format!("{}/{name} has no key {key}", kind.plural))),
                };
            }
            environment.0.insert(variable["name"].text().to_owned(), text);
        }
        Ok(Ok(environment))
    }

    pub(super) fn find(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// The value, or `""`.
    pub(super) fn get(&self, name: &str) -> &str {
        self.find(name).unwrap_or_default()
    }

    /// `$(NAME)` stands for an earlier variable.
    fn expand(&self, text: &str) -> String {
        let replace =
            |text: String, (name, value): (_, &String)| text.replace(&format!("$({name})"), value);
        self.0.iter().fold(text.to_owned(), replace)
    }
}

/// What a Secret or a ConfigMap holds. Only a Secret has a `type`.
pub(super) fn data(object: &Value) -> BTreeMap<String, String> {
    let decoded = |value: &Value| match object["type"].is_string() {
        true => String::from_utf8(BASE64_STANDARD.decode(value.text()).ok()?).ok(),
        false => Some(value.text().to_owned()),
    };
    object["data"]
        .fields()
        .filter_map(|(key, value)| Some((key.clone(), decoded(value)?)))
        .collect()
}
