//! What would run on a cluster's nodes: kubelets and controllers.
//!
//! One loop per cluster reads a [`Snapshot`] whenever the cluster or Azure changes, and lets each
//! simulator take one step towards what it wants. To add a controller, write its `reconcile`,
//! call it from [`Aks`], and tell [`kubelet`] when its program would crash.

mod autoscaler;
mod bootstrap;
mod environment;
mod events;
mod gpu_operator;
mod hypershift;
mod kaito;
mod karpenter;
mod kinds;
mod kubelet;
mod nodes;
mod object;
mod provisioner;
mod provisioning;
mod scheduling;
mod workload_identity;

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Notify, watch};
use tokio::task::JoinSet;

use self::object::Object;
use crate::azure::Cloud;
use crate::control_plane::ControlPlane;
use crate::control_plane::api::{Api, ApiError, Kind};
use crate::control_plane::egress::Routes;
use crate::error;
use crate::pki::Authority;

/// A pass happens at least this often, for what is not watched and for retries.
const RESYNC: Duration = Duration::from_secs(2);
/// Lets a burst of changes share one pass.
const SETTLE: Duration = Duration::from_millis(40);
/// How soon a watch is tried again, which is also how soon a new CRD is noticed.
const REWATCH: Duration = Duration::from_millis(400);

/// The kinds whose changes bring a pass in any cluster.
const WATCHED: &[Kind] =
    &[kinds::POD, kinds::NODE, kinds::DEPLOYMENT, kinds::DAEMON_SET, gpu_operator::CLUSTER_POLICY];

/// The simulators stop when this is dropped.
pub(crate) struct Simulators {
    _tasks: JoinSet<()>,
}

/// What simulators can reach.
struct Cluster {
    id: String,
    cloud: Arc<Cloud>,
    api: Api,
    authority: Arc<Authority>,
    routes: Arc<watch::Sender<Routes>>,
    wake: Arc<Notify>,
}

struct Snapshot {
    pods: Vec<Value>,
    nodes: Vec<Value>,
    deployments: Vec<Value>,
    workspaces: Vec<Value>,
    claims: Vec<Value>,
}

/// The controllers that only one sort of cluster has, and what they remember between passes.
trait Controllers: Send + 'static {
    /// The kinds whose changes wake them.
    fn watched() -> Vec<Kind>;

    fn reconcile(
        &mut self,
        cluster: &Cluster,
        snapshot: &Snapshot,
    ) -> impl Future<Output = ()> + Send;
}

#[derive(Default)]
struct Aks {
    provisioning: provisioning::Provisioning,
    hypershift: hypershift::HyperShift,
}

impl Simulators {
    /// Those of an AKS cluster. Returns after a first pass, so the cluster has its nodes.
    pub(crate) async fn start(cloud: Arc<Cloud>, id: &str, control_plane: &ControlPlane) -> Self {
        Self::run(cloud, id, control_plane, Aks::default()).await
    }

    async fn run<C: Controllers>(
        cloud: Arc<Cloud>,
        id: &str,
        control_plane: &ControlPlane,
        mut controllers: C,
    ) -> Self {
        let mut azure = cloud.changes();
        let cluster = Cluster {
            id: id.to_owned(),
            cloud,
            api: control_plane.api.clone(),
            authority: Arc::clone(&control_plane.authority),
            routes: Arc::clone(&control_plane.egress.routes),
            wake: Arc::default(),
        };
        if let Err(problem) = kubelet::serve_logs(control_plane) {
            eprintln!("simulator: {}", error::chain(&problem));
        }
        report(pass(&cluster, &mut controllers).await);

        let mut tasks = JoinSet::new();
        for kind in WATCHED.iter().copied().chain(C::watched()) {
            tasks.spawn(wake_on_change(cluster.api.clone(), kind, Arc::clone(&cluster.wake)));
        }
        tasks.spawn(async move {
            loop {
                tokio::select! {
                    () = cluster.wake.notified() => {}
                    _ = azure.changed() => {}
                    () = tokio::time::sleep(RESYNC) => {}
                }
                tokio::time::sleep(SETTLE).await;
                report(pass(&cluster, &mut controllers).await);
            }
        });
        Self { _tasks: tasks }
    }
}

impl Controllers for Aks {
    fn watched() -> Vec<Kind> {
        [provisioning::WATCHED, &[hypershift::HOSTED_CLUSTER, hypershift::NODE_POOL]].concat()
    }

    async fn reconcile(&mut self, cluster: &Cluster, snapshot: &Snapshot) {
        nodes::reconcile(cluster, snapshot).await;
        self.provisioning.reconcile(cluster, snapshot).await;
        self.hypershift.reconcile(cluster, snapshot).await;
    }
}

async fn pass(cluster: &Cluster, controllers: &mut impl Controllers) -> Result<(), ApiError> {
    let snapshot = Snapshot::read(&cluster.api).await?;
    kubelet::reconcile(cluster, &snapshot).await;
    gpu_operator::reconcile(cluster, &snapshot).await;
    controllers.reconcile(cluster, &snapshot).await;
    Ok(())
}

impl Cluster {
    /// The cluster's document in Azure, or null once it is gone.
    fn document(&self) -> Value {
        self.cloud.state().get(&self.id).cloned().unwrap_or_default()
    }

    fn wake_in(&self, delay: Duration) {
        let wake = Arc::clone(&self.wake);
        tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            wake.notify_one();
        });
    }
}

impl Snapshot {
    async fn read(api: &Api) -> Result<Self, ApiError> {
        // Pods come first, so that a pod's node is missing only if it has really gone.
        let pods = api.list(kinds::POD).await?;
        let (nodes, deployments, workspaces, claims) = tokio::try_join!(
            api.list(kinds::NODE),
            api.list(kinds::DEPLOYMENT),
            api.list(kinds::WORKSPACE),
            api.list(kinds::NODE_CLAIM),
        )?;
        Ok(Self { pods, nodes, deployments, workspaces, claims })
    }

    fn ready_on(&self, node: &Value) -> impl Iterator<Item = &Value> {
        self.pods.iter().filter(move |pod| {
            pod["spec"]["nodeName"] == node.name() && pod.is("Ready") && !pod.is_terminating()
        })
    }

    /// A ready pod of a controller. Pods that have outlived their Deployment do not count, or
    /// the effect of an uninstall would depend on the garbage collector's speed.
    fn running(&self, program: &str) -> Option<&Value> {
        let deployed = |pod: &Value| {
            self.deployments.iter().any(|deployment| {
                deployment.namespace() == pod.namespace()
                    && !deployment.is_terminating()
                    && deployment["spec"]["template"].container(program).is_some()
            })
        };
        self.pods.iter().find(|pod| {
            pod.container(program).is_some()
                && pod.is("Ready")
                && !pod.is_terminating()
                && deployed(pod)
        })
    }
}

async fn wake_on_change(api: Api, kind: Kind, wake: Arc<Notify>) {
    loop {
        // A broken watch costs only latency, and passes report an API server that is unwell.
        let _ = api.watch(kind, || wake.notify_one()).await;
        tokio::time::sleep(REWATCH).await;
    }
}

/// A failure concerns one object, and the next pass tries again.
fn report(result: Result<(), ApiError>) {
    if let Err(problem) = result
        && !problem.is_stale()
    {
        eprintln!("simulator: {}", error::chain(&problem));
    }
}
