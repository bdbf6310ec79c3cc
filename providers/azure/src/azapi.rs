//! The `azapi` provider, which signs in as `azurerm` does unless it has settings of its own.

use std::sync::Arc;

use hullform_model::provider::{Configuration, Provider, Session};
use hullform_model::schema::ProviderSchema;
use hullform_model::{Diagnostic, Diagnostics, Mode, Path, Type, Value};

use crate::provider::Shared;
use crate::settings;

const LENDER: &str = "azurerm";

pub struct Azapi {
    shared: Arc<Shared>,
    schema: ProviderSchema,
}

impl Azapi {
    pub(crate) fn new(shared: Arc<Shared>) -> Self {
        Self { schema: shared.catalog.schema("azapi", settings::sign_in_block()), shared }
    }
}

impl Provider for Azapi {
    fn name(&self) -> &'static str {
        "azapi"
    }

    fn schema(&self) -> &ProviderSchema {
        &self.schema
    }

    fn borrows(&self, written: &[&str]) -> Vec<&'static str> {
        if written.is_empty() { vec![LENDER] } else { Vec::new() }
    }

    fn validate(&self, mode: Mode, type_name: &str, config: &Value) -> Diagnostics {
        self.shared.catalog.validate(mode, type_name, config)
    }

    fn follows(&self) -> Option<u64> {
        Some(2)
    }

    fn way_out(&self, _: Mode, type_name: &str) -> Option<String> {
        let advice = "an action that is a PUT or PATCH can be an `azapi_update_resource`, and an \
            SSH key a `tls_private_key`; for any other, run `az rest` in a `local-exec` provisioner";
        (type_name == "azapi_resource_action").then(|| advice.to_owned())
    }

    /// azapi stores its defaults for these two, and ours differ.
    fn inherit(&self, _type_name: &str, value: Value) -> Result<Value, Diagnostic> {
        let ours = [
            ("ignore_casing", true.into()),
            ("schema_validation_enabled", Value::null(Type::Bool)),
        ];
        Ok(ours.into_iter().fold(value, |value, (name, default)| {
            value.update_at(&Path::attribute(name).0, |_| default)
        }))
    }

    fn configure(&self, configuration: Configuration) -> Result<Arc<dyn Session>, Diagnostic> {
        self.shared.session(configuration.borrowed.get(LENDER).unwrap_or(&configuration.config))
    }
}
