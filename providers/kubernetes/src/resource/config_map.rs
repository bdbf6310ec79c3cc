//! `kubernetes_config_map`.

use base64::prelude::{BASE64_STANDARD, Engine};
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Type, Value};

use super::core::Body;
use super::metadata::{entries, text_map};

pub(super) struct ConfigMap;

impl Body for ConfigMap {
    fn kind(&self) -> &'static str {
        "ConfigMap"
    }

    fn block(&self) -> Block {
        Block::new()
            .attribute("data", Attribute::optional(Type::map(Type::String)))
            .attribute("binary_data", Attribute::optional(Type::map(Type::String)))
            .attribute("immutable", Attribute::optional(Type::Bool))
    }

    fn fields(&self) -> &'static [(&'static str, &'static str)] {
        &[("data", "data"), ("binary_data", "binaryData"), ("immutable", "immutable")]
    }

    fn with_manifest(&self, value: Value, manifest: &Json) -> Value {
        let data = text_map(entries(&manifest["data"]), value.get("data"));
        let binary = text_map(entries(&manifest["binaryData"]), value.get("binary_data"));
        let immutable = Value::from_json(&manifest["immutable"]);
        value.with("data", data).with("binary_data", binary).with("immutable", immutable)
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        validate_binary_data(config)
    }
}

pub(super) fn validate_binary_data(config: &Value) -> Diagnostics {
    let check = |(key, encoded): (&String, &Value)| {
        let problem = if !config.get("data").get(key).may_be_null() {
            Diagnostic::error("a key is in both `data` and `binary_data`")
        } else if encoded.as_str().is_some_and(|text| BASE64_STANDARD.decode(text).is_err()) {
            Diagnostic::error("`binary_data` holds a value that is not Base64")
                .hint("use `base64encode` or `filebase64`, or put text in `data`")
        } else {
            return None;
        };
        Some(problem.path(Path::attribute("binary_data").key(key)))
    };
    config.get("binary_data").entries().into_iter().flatten().filter_map(check).collect()
}
