//! What a schema file cannot say about a type. Each hook's default is what a plain type does.

mod cluster;
mod federated_credential;
mod node_pool;
mod resource_group;
mod role_assignment;

use async_trait::async_trait;
use hullform_model::provider::{Capability, PlanRequest, Planned, Subject};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Value};

use crate::arm::{Arm, Result, Route};
use crate::catalog::ResourceType;
use crate::id::ResourceId;
use crate::job::Job;
pub(crate) use node_pool::node_pools;

pub(crate) const CLUSTER: &str = "azurerm_kubernetes_cluster";

pub(crate) fn of(type_name: &str) -> &'static dyn Quirks {
    match type_name {
        CLUSTER => &cluster::Cluster,
        "azurerm_federated_identity_credential" => &federated_credential::FederatedCredential,
        "azurerm_kubernetes_cluster_node_pool" => &node_pool::Pool,
        "azurerm_resource_group" => &resource_group::ResourceGroup,
        "azurerm_role_assignment" => &role_assignment::RoleAssignment,
        _ => &Plain,
    }
}

#[async_trait]
pub(crate) trait Quirks: Send + Sync {
    /// Checks that span several arguments. Any of them may be unknown.
    fn validate(&self, _config: &Value) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Amends the plan that the schema gave.
    fn plan(&self, _request: PlanRequest<'_>, _planned: &mut Planned) -> Result<(), Diagnostics> {
        Ok(())
    }

    /// The fields' values for a document that Azure sent, spelt as `like`.
    async fn describe(
        &self,
        _arm: &Arm,
        ty: &ResourceType,
        _id: &ResourceId,
        document: Json,
        like: &Value,
    ) -> Result<Value> {
        Ok(ty.file.fields.from_json(&document, like))
    }

    /// The transient attributes.
    async fn open(&self, _arm: &Arm, _ty: &ResourceType, _route: &Route) -> Result<Value> {
        Ok(Value::object::<String>([]))
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        job.put_new(&job.new_document(config)).await
    }

    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        job.modify(&job.route, |document| job.ty.file.fields.overlay(config, document)).await
    }

    async fn delete(&self, job: &Job<'_>) -> Result<()> {
        job.delete().await
    }

    /// After a conflict, waits until the write is worth trying again.
    async fn await_turn(&self, job: &Job<'_>) -> Result<()> {
        job.arm.settled(&job.route, job.context).await.map(drop)
    }
}

struct Plain;

impl Quirks for Plain {}

fn invalid(path: Path, detail: impl Into<String>) -> Diagnostic {
    Diagnostic::error("invalid combination of arguments").detail(detail).path(path)
}

/// An unknown argument may yet turn out to be null, so it counts either way.
fn exactly_one(config: &Value, first: &str, second: &str) -> Option<Diagnostic> {
    let (a, b) = (config.get(first), config.get(second));
    let is_wrong = !a.is_unknown() && !b.is_unknown() && a.is_null() == b.is_null();
    let detail = format!("Exactly one of `{first}` and `{second}` must be set.");
    is_wrong.then(|| invalid(Path::attribute(first), detail))
}

/// Leaves the part of `value` at `path` for apply to tell.
fn forget(value: &mut Value, path: &Path) {
    *value = value.clone().update_at(&path.0, |known| Value::unknown(known.ty()));
}

fn provide(planned: &mut Planned, kind: &'static str, subject: &Value) {
    let capability = Subject::of(subject).map(|subject| Capability { kind, subject, within: None });
    planned.links.provides.extend(capability);
}
