//! A hosted cluster's control plane, and the simulators that run in it.

use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use serde_json::Value;
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::Verdict;
use super::auto_node::AutoNode;
use crate::azure::Cloud;
use crate::control_plane::ControlPlane;
use crate::control_plane::api::Api;
use crate::simulators::object::Object;
use crate::simulators::{Cluster, Simulators};
use crate::{Error, error, files};

const DEFAULT_ISSUER: &str = "https://kubernetes.default.svc";

/// Dropping it ends its processes, even while they start.
#[derive(Default)]
pub(super) struct Guest {
    /// The HostedCluster while AutoNode is on, and otherwise null.
    auto_node: watch::Sender<Value>,
    starting: JoinSet<Result<Running, Error>>,
    running: Option<Running>,
    failure: Option<String>,
    folder: Option<Folder>,
}

struct Running {
    simulators: Simulators,
    control_plane: ControlPlane,
}

/// Is removed when dropped, since a rehearsal may contact every server that has a folder.
struct Folder(PathBuf);

impl Guest {
    pub(super) fn api(&self) -> Option<&Api> {
        Some(&self.running.as_ref()?.control_plane.api)
    }

    /// The administrator's.
    pub(super) fn kubeconfig(&self, name: &str) -> Option<String> {
        let ControlPlane { api, credentials, .. } = &self.running.as_ref()?.control_plane;
        Some(credentials.kubeconfig(api.server(), name, "admin", &credentials.local_account()))
    }

    pub(super) fn set_auto_node(&self, hosted: Option<&Value>) {
        self.auto_node.send_replace(hosted.cloned().unwrap_or_default());
    }

    /// Passes once the control plane runs. The first call begins that, and none waits for it.
    pub(super) fn start(&mut self, host: &Cluster, hosted: &Value) -> Verdict {
        if self.folder.is_none() {
            let (cloud, wake) = (Arc::clone(&host.cloud), Arc::clone(&host.wake));
            let dir = cloud.clusters_dir.join(hosted.uid());
            let issuer = hosted["spec"]["issuerURL"].as_str().unwrap_or(DEFAULT_ISSUER).to_owned();
            let auto_node = AutoNode::new(self.auto_node.subscribe());
            self.folder = Some(Folder(dir.clone()));
            self.starting.spawn(async move {
                let outcome = launch(cloud, dir, issuer, auto_node).await;
                wake.notify_one();
                outcome
            });
        }
        match self.starting.try_join_next() {
            Some(Ok(Ok(running))) => self.running = Some(running),
            Some(Ok(Err(problem))) => self.failure = Some(error::chain(&problem)),
            Some(Err(problem)) => self.failure = Some(error::chain(&problem)),
            None => {}
        }
        match (&self.running, &self.failure) {
            (Some(_), _) => Ok(()),
            (None, Some(failure)) => Err(("ControlPlaneFailed", failure.clone())),
            (None, None) => {
                Err(("WaitingForAvailable", "the control plane is starting".to_owned()))
            }
        }
    }

    /// Also waits for its processes to end.
    pub(super) async fn stop(&mut self) {
        self.starting.shutdown().await;
        if let Some(Running { simulators, control_plane }) = self.running.take() {
            drop(simulators);
            control_plane.stop().await;
        }
    }
}

async fn launch(
    cloud: Arc<Cloud>,
    dir: PathBuf,
    issuer: String,
    auto_node: AutoNode,
) -> Result<Running, Error> {
    let no_reviewer = Router::new();
    let control_plane = ControlPlane::start(&cloud.programs, &dir, &issuer, no_reviewer).await?;
    // Resource Manager does not know it, so it has no ID.
    let simulators = Simulators::run(cloud, "", &control_plane, auto_node).await;
    Ok(Running { simulators, control_plane })
}

impl Drop for Folder {
    fn drop(&mut self) {
        if let Err(problem) = files::remove(&self.0) {
            eprintln!("{}", error::chain(&problem));
        }
    }
}
