//! Plays the engine's part towards the provider.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use hullform_azure::{Azure, Pinned};
use hullform_model::host::{AllowList, Host};
use hullform_model::provider::{
    Applied, ApplyRequest, Configuration, Object, Operation, PlanRequest, Planned, Provider,
    Session, StepContext,
};
use hullform_model::schema::Block;
use hullform_model::{Diagnostic, Diagnostics, InstanceAddress, Json, Value};
use serde_json::json;
use url::Url;

use crate::server::{SECRET, Server};

pub(crate) const GROUP: &str = "azurerm_resource_group";
pub(crate) const GROUP_ID: &str = "/subscriptions/sub/resourceGroups/rg";

pub(crate) struct Harness {
    pub azure: Azure,
    pub session: Arc<dyn Session>,
    pub checkpoints: Mutex<Vec<Json>>,
}

/// Keeps every test on its own servers.
struct Only(Vec<String>);

impl AllowList for Only {
    fn check(&self, url: &Url) -> Result<(), Diagnostic> {
        let allowed = self.0.contains(&url.origin().ascii_serialization());
        if allowed { Ok(()) } else { Err(Diagnostic::error("not allowed")) }
    }
}

pub(crate) fn host(servers: &[&Server]) -> Host {
    Host {
        extra_roots: servers.iter().map(|server| server.certificate.clone()).collect(),
        allow_list: Some(Arc::new(Only(servers.iter().map(|server| server.url.clone()).collect()))),
        ..Host::default()
    }
}

pub(crate) fn pinned(server: &Server) -> Pinned {
    Pinned {
        resource_manager: server.url.parse().unwrap(),
        authority: server.url.parse().unwrap(),
        subscription_id: "sub".into(),
        tenant_id: "tenant".into(),
        client_id: "client".into(),
        client_secret: SECRET.into(),
    }
}

pub(crate) async fn connected() -> (Server, Harness) {
    let server = Server::start().await;
    let harness = Harness::new(host(&[&server]), Some(pinned(&server)), json!({}));
    (server, harness)
}

/// The value of a block in which only `json` is written.
fn written(block: &Block, json: &Json) -> Value {
    json.as_object().unwrap().iter().fold(block.empty(), |value, (name, json)| {
        let part = match block.blocks.get(name) {
            Some(nested) => nested.collect([written(&nested.block, json)]),
            None => Value::from_json(json).convert(&block.attributes[name].ty).unwrap(),
        };
        value.with(name, part)
    })
}

fn address(ty: &str) -> InstanceAddress {
    format!("{ty}.it").parse().unwrap()
}

impl Harness {
    pub(crate) fn new(host: Host, pinned: Option<Pinned>, config: Json) -> Self {
        let azure = Azure::new(host, pinned).unwrap();
        let config = written(&azure.schema().config, &config);
        let configuration = Configuration { config, borrowed: BTreeMap::new(), offline: false };
        let session = azure.configure(configuration).unwrap();
        Self { azure, session, checkpoints: Mutex::default() }
    }

    pub(crate) fn config(&self, ty: &str, json: Json) -> Value {
        written(&self.azure.schema().resources[ty].block, &json)
    }

    pub(crate) async fn plan(
        &self,
        ty: &str,
        prior: Option<&Object>,
        config: &Value,
    ) -> Result<Planned, Diagnostics> {
        let block = &self.azure.schema().resources[ty].block;
        let proposed = &block.propose(config, prior.map(|prior| &prior.value));
        let address = &address(ty);
        self.session.plan(PlanRequest { address, prior, config, proposed, reviewed: None }).await
    }

    pub(crate) async fn create(&self, ty: &str, config: &Value, resume: Option<&Json>) -> Applied {
        let planned = &self.plan(ty, None, config).await.unwrap();
        self.apply(ty, Operation::Create { config, planned }, resume).await
    }

    pub(crate) async fn update(&self, ty: &str, prior: &Object, config: &Value) -> Applied {
        let planned = &self.plan(ty, Some(prior), config).await.unwrap();
        self.apply(ty, Operation::Update { prior, config, planned }, None).await
    }

    pub(crate) async fn delete(&self, ty: &str, prior: &Object) -> Applied {
        self.apply(ty, Operation::Delete { prior }, None).await
    }

    async fn apply(&self, ty: &str, operation: Operation<'_>, resume: Option<&Json>) -> Applied {
        let request = ApplyRequest { address: &address(ty), operation, phase: None, resume };
        self.session.apply(request, self).await
    }

    pub(crate) async fn assert_unchanged(&self, ty: &str, prior: &Object, config: &Value) {
        let planned = self.plan(ty, Some(prior), config).await.unwrap();
        assert_eq!(planned.value, prior.value);
        assert_eq!(prior.value.ty(), self.azure.schema().resources[ty].block.ty());
        assert!(planned.replace.is_empty() && planned.repair.is_none());
    }
}

#[async_trait]
impl StepContext for Harness {
    fn progress(&self, _status: &str) {}

    async fn checkpoint(&self, note: Json) -> Result<(), Diagnostic> {
        self.checkpoints.lock().unwrap().push(note);
        Ok(())
    }
}

#[track_caller]
pub(crate) fn succeeded(applied: Applied) -> Object {
    let Applied::Written(object) = applied else { panic!("{applied:?}") };
    assert!(object.value.is_wholly_known());
    object
}

#[track_caller]
pub(crate) fn failed(applied: Applied) -> Diagnostic {
    let Applied::Failed(problem) = applied else { panic!("{applied:?}") };
    problem
}

pub(crate) fn stored(id: &str) -> Object {
    Value::object([("id", id.into())]).into()
}
