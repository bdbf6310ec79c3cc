//! The `kubectl` provider: manifests that are written in YAML, and data sources that split it.

mod document;
mod manifest;
mod sources;
mod wait_for;

use std::sync::Arc;

use hullform_model::host::Host;
use hullform_model::provider::{Configuration, Functions, ManagedClusters, Provider, Session};
use hullform_model::schema::{Attribute, ProviderSchema};
use hullform_model::{Diagnostic, Diagnostics, Mode, Type, Value};

use crate::{Kubernetes, Platforms, ResourceType, connection_block};

const LENDER: &str = "kubernetes";
const LOAD_FILE: &str = "load_config_file";

/// The `kubernetes` provider's sessions, with other types. Its reviews cover these too.
pub struct Kubectl(Kubernetes);

impl Kubectl {
    pub fn new(host: Host, clusters: Arc<dyn ManagedClusters>, platforms: Platforms) -> Self {
        let manifest: Arc<dyn ResourceType> = Arc::new(manifest::YamlManifest);
        let schema = ProviderSchema {
            config: connection_block()
                .attribute(LOAD_FILE, Attribute::optional(Type::Bool))
                .needless(
                    "apply_retry_count",
                    "A write that may yet succeed is retried until its timeout",
                ),
            data_sources: sources::schemas(),
            ..ProviderSchema::default()
        };
        Self(Kubernetes::serving([manifest].into_iter(), schema, host, clusters, platforms))
    }
}

impl Provider for Kubectl {
    fn name(&self) -> &'static str {
        "kubectl"
    }

    fn schema(&self) -> &ProviderSchema {
        self.0.schema()
    }

    fn borrows(&self, written: &[&str]) -> Vec<&'static str> {
        let connection = written.iter().all(|name| *name == LOAD_FILE).then_some(LENDER);
        connection.into_iter().chain(self.0.borrows(written)).collect()
    }

    fn validate(&self, mode: Mode, type_name: &str, config: &Value) -> Diagnostics {
        self.0.validate(mode, type_name, config)
    }

    fn inherit(&self, type_name: &str, value: Value) -> Result<Value, Diagnostic> {
        self.0.inherit(type_name, value)
    }

    fn derives(&self, type_name: &str) -> bool {
        self.schema().data_sources.contains_key(type_name)
    }

    fn derive(
        &self,
        type_name: &str,
        config: &Value,
        functions: &dyn Functions,
    ) -> Result<Value, Diagnostic> {
        sources::derive(type_name, config, functions)
    }

    fn configure(&self, configuration: Configuration) -> Result<Arc<dyn Session>, Diagnostic> {
        let own = &configuration.config;
        let names_file = !own.get("config_path").is_null() || !own.get("config_paths").is_null();
        if names_file && own.get(LOAD_FILE).as_bool() == Some(false) {
            return Err(Diagnostic::error("conflicting connection arguments")
                .detail(format!("A kubeconfig file is named, and `{LOAD_FILE}` is false."))
                .argument(LOAD_FILE));
        }
        let borrowed = configuration.borrowed.get(LENDER).cloned();
        let config = borrowed.unwrap_or_else(|| own.clone().with(LOAD_FILE, Value::NULL));
        self.0.configure(Configuration { config, ..configuration })
    }
}
