//! One connected cluster. Objects are plain JSON, whatever their kind.

mod api;
mod error;

use std::sync::Arc;

use http::Method;
use hullform_model::provider::{ManagedClusters, NodePool, Target};
use hullform_model::{Diagnostic, Json, Value};
use serde_json::json;

use self::api::{Api, Endpoint, escape};
pub use self::error::ApiError;
use crate::ObjectRef;

/// The field manager of everything that is written, unless the user names another.
pub(crate) const MANAGER: &str = "hullform";

pub struct Cluster {
    api: Api,
    target: Target,
    kubeconfig: String,
    /// Only for a managed cluster.
    cloud: Option<Cloud>,
}

/// The cloud that manages clusters, and the configuration to ask it with.
#[derive(Clone)]
pub(crate) struct Cloud {
    pub(crate) clusters: Arc<dyn ManagedClusters>,
    pub(crate) config: Value,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ApplyOptions<'a> {
    pub(crate) manager: &'a str,
    pub(crate) force: bool,
    pub(crate) dry_run: bool,
}

impl Cluster {
    /// Makes first contact, to learn which incarnation of `host` answers.
    pub(crate) async fn open(
        client: kube::Client,
        kubeconfig: String,
        host: String,
        cloud: Option<Cloud>,
    ) -> Result<Self, ApiError> {
        let api = Api::new(client);
        let system = api.get("/api/v1/namespaces/kube-system").await?.unwrap_or_default();
        let incarnation =
            system["metadata"]["uid"].as_str().map(str::to_owned).ok_or_else(|| {
                ApiError::Unreachable("the server has no kube-system namespace".to_owned())
            })?;
        Ok(Self { api, target: Target { host, incarnation }, kubeconfig, cloud })
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    /// For a program that must reach the same cluster. It holds credentials.
    pub fn kubeconfig(&self) -> &str {
        &self.kubeconfig
    }

    /// Such as `v1.34.3`.
    pub async fn version(&self) -> Result<Option<String>, ApiError> {
        let version = self.api.get("/version").await?.unwrap_or_default();
        Ok(version["gitVersion"].as_str().map(str::to_owned))
    }

    /// The cloud's pools of machines. A cluster that was not named by its ID has none to show.
    pub async fn node_pools(&self) -> Result<Vec<NodePool>, Diagnostic> {
        match &self.cloud {
            Some(cloud) => cloud.clusters.node_pools(&cloud.config, &self.target.host).await,
            None => Ok(Vec::new()),
        }
    }

    /// `None` if the object, or its whole kind, does not exist.
    pub async fn get(&self, object: &ObjectRef) -> Result<Option<Json>, ApiError> {
        match self.api.any_endpoint(&object.api_version, &object.kind).await? {
            Some(endpoint) => self.api.get(&endpoint.object(object)?).await,
            None => Ok(None),
        }
    }

    /// The objects whose labels match `selector`. A kind that does not exist has none.
    pub async fn list(
        &self,
        api_version: &str,
        kind: &str,
        namespace: Option<&str>,
        selector: &str,
    ) -> Result<Vec<Json>, ApiError> {
        let Some(endpoint) = self.api.any_endpoint(api_version, kind).await? else {
            return Ok(Vec::new());
        };
        let path =
            format!("{}?labelSelector={}", endpoint.collection(namespace)?, escape(selector));
        let mut list = self.api.get(&path).await?.unwrap_or_default();
        match list.get_mut("items").map(Json::take) {
            Some(Json::Array(items)) => Ok(items),
            _ => Ok(Vec::new()),
        }
    }

    /// Fails with 409 if the object exists.
    pub async fn create(&self, object: &ObjectRef, body: &Json) -> Result<Json, ApiError> {
        let path = self.served(object).await?.collection(Some(object.namespace_or_default()))?;
        self.api.send(Method::POST, &format!("{path}?fieldManager={MANAGER}"), Some(body)).await
    }

    /// Fails with 409 if the object has changed since `body` was read.
    pub async fn replace(&self, object: &ObjectRef, body: &Json) -> Result<Json, ApiError> {
        let path = self.served(object).await?.object(object)?;
        self.api.send(Method::PUT, &format!("{path}?fieldManager={MANAGER}"), Some(body)).await
    }

    /// Server-side apply.
    pub(crate) async fn apply(
        &self,
        object: &ObjectRef,
        body: &Json,
        options: ApplyOptions<'_>,
    ) -> Result<Json, ApiError> {
        let path = format!(
            "{}?fieldValidation=Strict&fieldManager={}&force={}{}",
            self.served(object).await?.object(object)?,
            escape(options.manager),
            options.force,
            if options.dry_run { "&dryRun=All" } else { "" },
        );
        self.api.send(Method::PATCH, &path, Some(body)).await
    }

    /// Asks for deletion, and does not wait for it.
    pub(crate) async fn delete(&self, object: &ObjectRef) -> Result<(), ApiError> {
        let Some(endpoint) = self.api.any_endpoint(&object.api_version, &object.kind).await? else {
            return Ok(());
        };
        // Left to its default, a Job would orphan its pods.
        let options = json!({"propagationPolicy": "Background"});
        match self.api.send(Method::DELETE, &endpoint.object(object)?, Some(&options)).await {
            Err(error) if !error.has_code(404) => Err(error),
            _ => Ok(()),
        }
    }

    async fn served(&self, object: &ObjectRef) -> Result<Endpoint, ApiError> {
        let ObjectRef { api_version, kind, .. } = object;
        let missing =
            || ApiError::NotServed { api_version: api_version.clone(), kind: kind.clone() };
        self.api.endpoint(api_version, kind).await?.ok_or_else(missing)
    }
}
