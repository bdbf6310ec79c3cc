//! `kubernetes_service_account`.

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Json, Type, Value};

use super::core::Body;
use crate::field::items;

const AUTOMOUNT: (&str, &str) = ("automount_service_account_token", "automountServiceAccountToken");
const PULL_SECRETS: (&str, &str) = ("image_pull_secret", "imagePullSecrets");
const SECRETS: (&str, &str) = ("secret", "secrets");

pub(super) struct ServiceAccount;

fn references() -> NestedBlock {
    NestedBlock::list(Block::new().attribute("name", Attribute::required(Type::String)))
}

impl Body for ServiceAccount {
    fn kind(&self) -> &'static str {
        "ServiceAccount"
    }

    fn block(&self) -> Block {
        Block::new()
            .attribute(AUTOMOUNT.0, Attribute::defaulted(true))
            .block(PULL_SECRETS.0, references())
            .block(SECRETS.0, references())
    }

    fn fields(&self) -> &'static [(&'static str, &'static str)] {
        &[AUTOMOUNT, PULL_SECRETS, SECRETS]
    }

    /// With no blocks written, the list is left to others.
    fn field(&self, value: &Value, argument: &str) -> Value {
        let written = value.get(argument);
        if written.items().is_some_and(<[_]>::is_empty) { Value::NULL } else { written.clone() }
    }

    fn with_manifest(&self, value: Value, manifest: &Json) -> Value {
        let reference = |item: &Json| Value::object([("name", Value::from_json(&item["name"]))]);
        let read = |value: Value, (argument, field): (&str, &str)| {
            value
                .with(argument, references().collect(items(&manifest[field]).iter().map(reference)))
        };
        let value = value.with(AUTOMOUNT.0, manifest[AUTOMOUNT.1] != false);
        [PULL_SECRETS, SECRETS].into_iter().fold(value, read)
    }
}
