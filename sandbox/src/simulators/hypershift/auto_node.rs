//! AutoNode: Karpenter in a hosted cluster, with OpenShift's node classes in front of its own.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;

use super::identities::KARPENTER;
use super::node_classes::{self, DEFAULT, OPENSHIFT_CLASS};
use super::{azure, machines_group};
use crate::control_plane::SIMULATORS_USER;
use crate::control_plane::api::{Api, ApiError, Kind};
use crate::json::Json;
use crate::simulators::karpenter::{self, Karpenter, NODE_CLASS, NODE_POOL, Site};
use crate::simulators::kinds::{CRD, NODE_CLAIM};
use crate::simulators::object::Object;
use crate::simulators::{Cluster, Controllers, Snapshot, report};

const ADMISSION: &str = "/apis/admissionregistration.k8s.io/v1";
const POLICY: Kind = Kind { root: ADMISSION, plural: "validatingadmissionpolicies" };
const BINDING: Kind = Kind { root: ADMISSION, plural: "validatingadmissionpolicybindings" };

/// About how long the API server takes to establish a CRD.
const ESTABLISHING: Duration = Duration::from_millis(100);

pub(super) struct AutoNode {
    /// The HostedCluster while AutoNode is on, and otherwise null.
    hosted: watch::Receiver<Value>,
    is_installed: bool,
    karpenter: Karpenter,
}

impl Controllers for AutoNode {
    fn watched() -> Vec<Kind> {
        vec![NODE_CLAIM, NODE_POOL, NODE_CLASS, OPENSHIFT_CLASS]
    }

    async fn reconcile(&mut self, cluster: &Cluster, snapshot: &Snapshot) {
        let hosted = self.hosted.borrow().clone();
        if !hosted.is_null() {
            report(self.pass(cluster, snapshot, &hosted).await);
        }
    }
}

impl AutoNode {
    pub(super) fn new(hosted: watch::Receiver<Value>) -> Self {
        Self { hosted, is_installed: false, karpenter: Karpenter::default() }
    }

    async fn pass(
        &mut self,
        cluster: &Cluster,
        snapshot: &Snapshot,
        hosted: &Value,
    ) -> Result<(), ApiError> {
        self.is_installed = self.is_installed || install(&cluster.api).await?;
        if !self.is_installed {
            cluster.wake_in(ESTABLISHING);
            return Ok(());
        }
        report(node_classes::reconcile(&cluster.api, hosted).await);
        // The HostedCluster's status tells why it cannot sign in.
        if let Ok(principal) = KARPENTER.sign_in(&cluster.cloud, hosted) {
            let site = Site {
                principal: Some(principal),
                resource_group_id: machines_group(hosted),
                subnet_id: azure(hosted, "subnetID").to_owned(),
                location: azure(hosted, "location").to_owned(),
                cluster_name: hosted["spec"]["infraID"]
                    .as_str()
                    .unwrap_or(hosted.name())
                    .to_owned(),
                ..Site::default()
            };
            self.karpenter.reconcile(cluster, snapshot, &site).await;
        }
        Ok(())
    }
}

pub(super) async fn is_serving(guest: &Api) -> Result<bool, ApiError> {
    Ok(guest.get(OPENSHIFT_CLASS, "", DEFAULT).await?.is("Ready"))
}

/// Asks for every machine of Karpenter's to go. Returns whether all have.
pub(super) async fn release_machines(guest: &Api) -> Result<bool, ApiError> {
    for kind in [NODE_POOL, NODE_CLAIM] {
        for object in guest.list(kind).await?.iter().filter(|it| !it.is_terminating()) {
            guest.delete(kind, object).await?;
        }
    }
    Ok(guest.list(NODE_CLAIM).await?.is_empty())
}

/// Returns whether the new kinds are served yet.
async fn install(api: &Api) -> Result<bool, ApiError> {
    karpenter::install_crds(api).await?;
    // The API server refuses an empty definition, and the pass reports that.
    let crd: Value =
        serde_saphyr::from_str(include_str!("node_class_crd.yaml")).unwrap_or_default();
    let [policy, binding] = guard();
    for (kind, object) in [(CRD, &crd), (POLICY, &policy), (BINDING, &binding)] {
        if api.get(kind, "", object["metadata"]["name"].text()).await?.is_null() {
            api.create(kind, object).await?;
        }
    }
    Ok(karpenter::missing_crd(api).await?.is_none()
        && api.get(CRD, "", crd.name()).await?.is("Established"))
}

/// An admission policy, and its binding, that leave AKSNodeClasses to the platform.
fn guard() -> [Value; 2] {
    let name = "generated-aks-node-classes";
    let rule = json!({
        "apiGroups": ["karpenter.azure.com"],
        "apiVersions": ["*"],
        "resources": ["aksnodeclasses"],
        "operations": ["CREATE", "UPDATE", "DELETE"],
    });
    let allowed = format!(
        "request.userInfo.username == '{SIMULATORS_USER}' \
         || request.operation == 'UPDATE' && object.spec == oldObject.spec"
    );
    let message = "AKSNodeClasses are generated here: write an OpenShiftAzureNodeClass instead";
    let policy = json!({
        "matchConstraints": {"resourceRules": [rule]},
        "validations": [{"expression": allowed, "message": message}],
    });
    let binding = json!({"policyName": name, "validationActions": ["Deny"]});
    [policy, binding].map(|spec| json!({"metadata": {"name": name}, "spec": spec}))
}
