//! One connected cluster. Objects are plain JSON, whatever their kind.

mod api;
mod catalog;
mod error;
mod log;
mod overview;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use http::Method;
use hullform_crd::Definition;
use hullform_model::provider::{ManagedClusters, NodePool, Target};
use hullform_model::{Diagnostic, Json, Value};
use serde_json::json;
use tokio::sync::{Mutex, OnceCell};

use self::api::{Api, Endpoint, escape};
pub use self::catalog::ServedKind;
pub use self::error::ApiError;
use self::overview::Overview;
use crate::text::credentials_in;
use crate::{ObjectRef, Poll};

/// The field manager of everything that is written, unless the user names another.
pub const MANAGER: &str = "hullform";
/// For how long an edit is tried again while others keep writing to the object.
const EDIT_PATIENCE: Duration = Duration::from_secs(30);

pub struct Cluster {
    api: Api,
    target: Target,
    kubeconfig: String,
    /// Only for a managed cluster.
    cloud: Option<Cloud>,
    kinds: OnceCell<Vec<ServedKind>>,
    overview: Overview,
    /// By `group/Kind`.
    definitions: Mutex<HashMap<String, Arc<Definition>>>,
}

/// The cloud that manages clusters, and the configuration to ask it with.
#[derive(Clone)]
pub(crate) struct Cloud {
    pub(crate) clusters: Arc<dyn ManagedClusters>,
    pub(crate) config: Value,
}

#[derive(Clone, Copy, Debug)]
pub struct ApplyOptions<'a> {
    pub manager: &'a str,
    pub force: bool,
    pub dry_run: bool,
}

impl Cluster {
    /// Makes first contact, to learn which incarnation of `host` answers. That stays empty for an
    /// identity that may not read the kube-system namespace.
    pub(crate) async fn open(
        client: kube::Client,
        kubeconfig: String,
        host: String,
        cloud: Option<Cloud>,
    ) -> Result<Self, ApiError> {
        let api = Api::new(client, credentials_in(&kubeconfig));
        let incarnation = match api.get("/api/v1/namespaces/kube-system").await {
            Err(error) if error.has_code(403) => String::new(),
            system => {
                let system = system?.unwrap_or_default();
                system["metadata"]["uid"].as_str().map(str::to_owned).ok_or_else(|| {
                    ApiError::Unreachable("the server has no kube-system namespace".to_owned())
                })?
            }
        };
        let target = Target { host, incarnation };
        Ok(Self {
            api,
            target,
            kubeconfig,
            cloud,
            kinds: OnceCell::new(),
            overview: Overview::default(),
            definitions: Mutex::default(),
        })
    }

    /// Whether this is the cluster of `target`. Where an incarnation is unknown, the host decides.
    pub fn is(&self, target: &Target) -> bool {
        match (self.target.incarnation.as_str(), target.incarnation.as_str()) {
            ("", _) | (_, "") => self.target.host == target.host,
            (ours, theirs) => ours == theirs,
        }
    }

    /// What to record of an object here that had the `earlier` target, so that no incarnation is
    /// forgotten only because this identity cannot see it.
    pub fn target_after(&self, earlier: Option<&Target>) -> Target {
        let earlier =
            earlier.filter(|earlier| self.target.incarnation.is_empty() && self.is(earlier));
        earlier.unwrap_or(&self.target).clone()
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

    /// The value of `tag` on each of the cloud's single machines that has it, by ID. Likewise.
    pub async fn machines(&self, tag: &str) -> Result<BTreeMap<String, String>, Diagnostic> {
        let Some(Cloud { clusters, config }) = &self.cloud else { return Ok(BTreeMap::new()) };
        clusters.machines(config, &self.target.host, tag).await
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
        self.list_where(api_version, kind, namespace, selector, "").await
    }

    /// Like [`Self::list`], with a field selector too. Each object says what kind it is.
    pub async fn list_where(
        &self,
        api_version: &str,
        kind: &str,
        namespace: Option<&str>,
        labels: &str,
        fields: &str,
    ) -> Result<Vec<Json>, ApiError> {
        let Some(endpoint) = self.api.any_endpoint(api_version, kind).await? else {
            return Ok(Vec::new());
        };
        let (path, labels, fields) =
            (endpoint.collection(namespace)?, escape(labels), escape(fields));
        let path = format!("{path}?labelSelector={labels}&fieldSelector={fields}");
        Ok(items_of(self.api.get(&path).await?.unwrap_or_default(), kind))
    }

    /// Fails with 409 if the object exists.
    pub async fn create(
        &self,
        object: &ObjectRef,
        body: &Json,
        manager: &str,
    ) -> Result<Json, ApiError> {
        let path = self.served(object).await?.collection(Some(object.namespace_or_default()))?;
        self.api
            .send(Method::POST, &format!("{path}?fieldManager={}", escape(manager)), Some(body))
            .await
    }

    /// A dry run of [`Self::create`].
    pub(crate) async fn try_create(
        &self,
        object: &ObjectRef,
        body: &Json,
    ) -> Result<Json, ApiError> {
        let path = self.served(object).await?.collection(Some(object.namespace_or_default()))?;
        self.api.send(Method::POST, &format!("{path}?dryRun=All"), Some(body)).await
    }

    pub(crate) async fn serves(&self, api_version: &str, kind: &str) -> Result<bool, ApiError> {
        Ok(self.api.endpoint(api_version, kind).await?.is_some())
    }

    /// False for a kind that is not served.
    pub(crate) async fn is_cluster_scoped(&self, object: &ObjectRef) -> Result<bool, ApiError> {
        let endpoint = self.api.any_endpoint(&object.api_version, &object.kind).await?;
        Ok(endpoint.is_some_and(|endpoint| !endpoint.namespaced))
    }

    /// Fails with 409 if the object has changed since `body` was read.
    pub async fn replace(
        &self,
        object: &ObjectRef,
        body: &Json,
        manager: &str,
    ) -> Result<Json, ApiError> {
        let path = self.served(object).await?.object(object)?;
        self.api
            .send(Method::PUT, &format!("{path}?fieldManager={}", escape(manager)), Some(body))
            .await
    }

    /// Reads an object, changes it, and writes it back if it differs. `None` if there is none.
    pub async fn edit(
        &self,
        object: &ObjectRef,
        manager: &str,
        change: impl Fn(&mut Json),
    ) -> Result<Option<Json>, ApiError> {
        let poll = Poll::new(EDIT_PATIENCE);
        loop {
            let Some(live) = self.get(object).await? else { return Ok(None) };
            let mut edited = live.clone();
            change(&mut edited);
            if edited == live {
                return Ok(Some(live));
            }
            // It may have been read in another version than the one that was asked for.
            let object = ObjectRef::of(&live).unwrap_or_else(|| object.clone());
            match self.replace(&object, &edited, manager).await {
                Err(error)
                    if (error.has_code(409) || error.is_transient()) && poll.again().await => {}
                written => return written.map(Some),
            }
        }
    }

    /// Server-side apply.
    pub async fn apply(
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
    pub async fn delete(&self, object: &ObjectRef) -> Result<(), ApiError> {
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

/// The objects in a list, which leaves out what kind they are.
fn items_of(mut list: Json, kind: &str) -> Vec<Json> {
    let Some(Json::Array(mut items)) = list.get_mut("items").map(Json::take) else {
        return Vec::new();
    };
    for item in items.iter_mut().filter_map(Json::as_object_mut) {
        item.insert("apiVersion".to_owned(), list["apiVersion"].clone());
        item.insert("kind".to_owned(), kind.into());
    }
    items
}
