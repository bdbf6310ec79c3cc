//! Random bytes in their spellings: `random_bytes`, `random_id` and `random_uuid`.

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use hullform_model::provider::Planned;
use hullform_model::schema::{Attribute, Block};
use hullform_model::{Diagnostic, Diagnostics, Type, Value};
use num_bigint::BigUint;

use super::{check_count, count, plan_with_keepers, schema_with_keepers};
use crate::resource::{Resource, invalid_id, text};

pub(super) struct Bytes;

impl Resource for Bytes {
    fn name(&self) -> &'static str {
        "random_bytes"
    }

    fn schema(&self) -> Block {
        schema_with_keepers()
            .attribute("length", Attribute::required(Type::Number))
            .attribute("base64", Attribute::computed(Type::String).sensitive())
            .attribute("hex", Attribute::computed(Type::String).sensitive())
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        check_count(config, "length", 1).into_iter().collect()
    }

    fn plan(&self, prior: Option<&Value>, _config: &Value, proposed: Value) -> Planned {
        plan_with_keepers(prior, proposed)
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        let bytes = draw(count(&planned, "length"));
        Ok(Self::spell(planned, &bytes))
    }

    fn import(&self, id: &str, blank: Value) -> Result<Value, Diagnostic> {
        let bytes = BASE64_STANDARD.decode(id).map_err(|_| invalid_id("the bytes in Base64"))?;
        Ok(Self::spell(blank.with("length", bytes.len()), &bytes))
    }
}

impl Bytes {
    fn spell(object: Value, bytes: &[u8]) -> Value {
        object.with("base64", BASE64_STANDARD.encode(bytes)).with("hex", hex::encode(bytes))
    }
}

pub(super) struct Id;

impl Resource for Id {
    fn name(&self) -> &'static str {
        "random_id"
    }

    fn schema(&self) -> Block {
        let arguments = schema_with_keepers()
            .attribute("byte_length", Attribute::required(Type::Number))
            .attribute("prefix", Attribute::optional(Type::String));
        (["id", "b64_url", "b64_std", "hex", "dec"].iter())
            .fold(arguments, |block, name| block.attribute(name, Attribute::computed(Type::String)))
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        check_count(config, "byte_length", 1).into_iter().collect()
    }

    fn plan(&self, prior: Option<&Value>, _config: &Value, proposed: Value) -> Planned {
        plan_with_keepers(prior, proposed)
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        let bytes = draw(count(&planned, "byte_length"));
        Ok(Self::spell(planned, &bytes))
    }

    fn import(&self, id: &str, blank: Value) -> Result<Value, Diagnostic> {
        let (prefix, encoded) = id.rsplit_once(',').unwrap_or(("", id));
        let bytes = (BASE64_URL_SAFE_NO_PAD.decode(encoded))
            .map_err(|_| invalid_id("the `id` attribute, or PREFIX,ID"))?;
        let object = if prefix.is_empty() { blank } else { blank.with("prefix", prefix) };
        Ok(Self::spell(object.with("byte_length", bytes.len()), &bytes))
    }
}

impl Id {
    fn spell(object: Value, bytes: &[u8]) -> Value {
        let prefix = text(&object, "prefix").to_owned();
        let id = BASE64_URL_SAFE_NO_PAD.encode(bytes);
        object
            .with("b64_url", format!("{prefix}{id}"))
            .with("b64_std", format!("{prefix}{}", BASE64_STANDARD.encode(bytes)))
            .with("hex", format!("{prefix}{}", hex::encode(bytes)))
            .with("dec", format!("{prefix}{}", BigUint::from_bytes_be(bytes)))
            .with("id", id)
    }
}

pub(super) struct Uuid;

impl Resource for Uuid {
    fn name(&self) -> &'static str {
        "random_uuid"
    }

    fn schema(&self) -> Block {
        schema_with_keepers()
            .attribute("result", Attribute::computed(Type::String))
            .attribute("id", Attribute::computed(Type::String))
    }

    fn plan(&self, prior: Option<&Value>, _config: &Value, proposed: Value) -> Planned {
        plan_with_keepers(prior, proposed)
    }

    fn create(&self, planned: Value) -> Result<Value, Diagnostic> {
        Ok(Self::spell(planned, uuid::Uuid::new_v4()))
    }

    fn import(&self, id: &str, blank: Value) -> Result<Value, Diagnostic> {
        Ok(Self::spell(blank, id.parse().map_err(|_| invalid_id("a UUID"))?))
    }
}

impl Uuid {
    fn spell(object: Value, uuid: uuid::Uuid) -> Value {
        object.with("result", uuid.to_string()).with("id", uuid.to_string())
    }
}

fn draw(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rand::fill(bytes.as_mut_slice());
    bytes
}
