//! What a schema file cannot say about a type. Each hook's default is what a plain type does.

mod association;
mod azapi;
mod cluster;
mod federated_credential;
mod load_balancer;
mod lookups;
mod pool;
mod registration;
mod registry;
mod resource_group;
mod role_assignment;

use async_trait::async_trait;
use hullform_model::provider::{
    Applied, ApplyRequest, Capability, Links, Object, Phase, PlanRequest, Planned, Subject,
};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Type, Value};

use crate::arm::{Arm, Result, Route};
use crate::catalog::{ResourceType, not_found};
use crate::id::{ResourceId, namespace_in};
use crate::job::Job;
use crate::notes::Notes;
use crate::timeouts;
pub(crate) use cluster::AUTO_PROVISIONING;
pub(crate) use pool::{Rotation, autoscales, node_pools, spot};
pub(crate) use registration::need_registered;

pub(crate) const CLUSTER: &str = "azurerm_kubernetes_cluster";

pub(crate) fn of(type_name: &str) -> &'static dyn Quirks {
    match type_name {
        CLUSTER => &cluster::Cluster,
        "azapi_resource" => &azapi::Azapi::Whole,
        "azapi_update_resource" => &azapi::Azapi::Update,
        "azurerm_client_config" => &lookups::ClientConfig,
        "azurerm_container_registry" => &registry::Registry,
        "azurerm_container_registry_token_password" => &registry::TokenPassword,
        "azurerm_dns_zone" => &lookups::Zone("Microsoft.Network/dnsZones"),
        "azurerm_federated_identity_credential" => &federated_credential::FederatedCredential,
        "azurerm_kubernetes_cluster_node_pool" => &pool::Pool,
        "azurerm_lb" => &load_balancer::LoadBalancer,
        "azurerm_lb_outbound_rule" => &load_balancer::Part("outboundRules"),
        "azurerm_lb_probe" => &load_balancer::Part("probes"),
        "azurerm_network_security_group" => &Parent("security_rule"),
        "azurerm_private_dns_zone" => &lookups::Zone("Microsoft.Network/privateDnsZones"),
        "azurerm_resource_group" => &resource_group::ResourceGroup,
        "azurerm_resource_provider_registration" => &registration::Registration,
        "azurerm_resources" => &lookups::Resources,
        "azurerm_role_assignment" => &role_assignment::RoleAssignment,
        "azurerm_subnet_network_security_group_association" => &association::Association,
        "azurerm_virtual_network" => &Parent("subnet"),
        _ => &Plain,
    }
}

#[async_trait]
pub(crate) trait Quirks: Send + Sync {
    /// What an identity loses when the object is deleted: a capability's kind, and the argument
    /// that names the identity.
    fn grant(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    /// Checks that span several arguments. Any of them may be unknown.
    fn validate(&self, _config: &Value) -> Vec<Diagnostic> {
        Vec::new()
    }

    /// Amends the plan that the schema gave.
    fn plan(&self, _request: PlanRequest<'_>, _planned: &mut Planned) -> Result<(), Diagnostics> {
        Ok(())
    }

    /// The ID that the arguments in `value` describe.
    fn id(
        &self,
        ty: &ResourceType,
        subscription_id: Option<&str>,
        value: &Value,
    ) -> Result<ResourceId, Diagnostic> {
        ty.template().render(subscription_id, value)
    }

    fn api_version(&self, ty: &ResourceType, _value: &Value) -> String {
        ty.file.api_version.clone()
    }

    /// The namespace that must be registered before the object can be written.
    fn namespace<'a>(&self, ty: &'a ResourceType, _value: &'a Value) -> Option<&'a str> {
        namespace_in(&ty.file.id)
    }

    /// What the ID that a user gave for an import says, its `id` at least.
    fn imported(&self, ty: &ResourceType, text: &str) -> Result<Value, Diagnostic> {
        Ok(Value::object([("id", ty.parse_id(text)?.as_str().into())]))
    }

    /// An imported object, less what a person would not write of it.
    fn transcribed(&self, imported: Value) -> Value {
        imported
    }

    /// What no two objects may share. One that owns nothing has none.
    fn identity(&self, id: &ResourceId) -> Option<String> {
        Some(id.identity())
    }

    /// Whether a create needs its ID to be free.
    fn takes_its_name(&self) -> bool {
        true
    }

    /// Locks besides the one that the schema file names.
    fn locks(&self, _id: Option<&ResourceId>, _value: &Value) -> Vec<String> {
        Vec::new()
    }

    /// The object's document, or `None` if it does not exist.
    async fn fetch(&self, arm: &Arm, route: &Route) -> Result<Option<Json>> {
        arm.get(route).await
    }

    async fn refresh(
        &self,
        arm: &Arm,
        ty: &ResourceType,
        route: &Route,
        stored: &Object,
    ) -> Result<Option<Object>> {
        ty.read(arm, route, stored).await
    }

    /// Reads a data source.
    async fn look_up(&self, arm: &Arm, ty: &ResourceType, config: &Value) -> Result<Object> {
        look_up(arm, ty, config).await
    }

    /// The fields' values for a document that Azure sent, spelt as `like`.
    async fn describe(
        &self,
        _arm: &Arm,
        ty: &ResourceType,
        _route: &Route,
        document: Json,
        like: &Value,
    ) -> Result<Value> {
        Ok(ty.file.fields.from_json(&document, like))
    }

    /// Remembers what a document says that the value has no place for.
    fn note(&self, _document: &Json, _like: &Value, _notes: &mut Notes) {}

    /// The transient attributes.
    async fn open(&self, _arm: &Arm, _ty: &ResourceType, _value: &Value) -> Result<Value> {
        Ok(Value::object::<String>([]))
    }

    /// A whole step. The hooks that follow are the parts of the usual one.
    async fn apply(&self, job: &Job<'_>, request: ApplyRequest<'_>) -> Result<Applied> {
        job.run(request).await
    }

    async fn create(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        job.put_new(&job.new_document(config)).await
    }

    async fn update(&self, job: &Job<'_>, config: &Value) -> Result<()> {
        job.modify(&job.route, |document| job.overlay(config, document)).await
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

/// A type with blocks that can be resources of their own. Writing the blocks lays claim to all.
struct Parent(&'static str);

impl Quirks for Parent {
    fn transcribed(&self, imported: Value) -> Value {
        imported.with(self.0, Value::NULL)
    }
}

async fn look_up(arm: &Arm, ty: &ResourceType, config: &Value) -> Result<Object> {
    let route = ty.route(Some(&arm.subscription_id), config)?;
    Ok(ty.read(arm, &route, &config.clone().into()).await?.ok_or_else(|| not_found(&route))?)
}

pub(crate) fn text(json: &Json) -> Value {
    json.as_str().map_or(Value::null(Type::String), Value::string)
}

pub(crate) fn is_word(value: &Value, word: &str) -> bool {
    value.as_str().is_some_and(|text| text.eq_ignore_ascii_case(word))
}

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

fn phase(name: &str) -> Phase {
    Phase { name: name.to_owned(), links: Links::default(), yields: Vec::new() }
}

/// The end of a phase that is not the last: the object as it now stands, not as it is planned.
async fn midway(job: &Job<'_>, prior: &Object) -> Result<Applied> {
    let read = job.ty.read(job.arm, &job.route, prior);
    let found = timeouts::reading(&prior.value, read).await?;
    Ok(Applied::Written(found.ok_or_else(|| not_found(&job.route))?))
}

fn provide(planned: &mut Planned, kind: &'static str, subject: &Value) {
    let capability = Subject::of(subject).map(|subject| Capability { kind, subject, within: None });
    planned.links.provides.extend(capability);
}
