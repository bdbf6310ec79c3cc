//! Karpenter on Azure: self-hosted, as AKS's node auto-provisioning, or as HyperShift's AutoNode.

pub(crate) mod claims;
pub(crate) mod node_class;
pub(crate) mod node_pool;
pub(crate) mod requirements;

use async_trait::async_trait;
use hullform_kubernetes::readiness::{Readiness, pod_trouble};
use hullform_kubernetes::{Cluster, Facility, Footprint, KindRules, ObjectRef, Platform, Sketch};
use hullform_model::{Diagnostic, Json};

use self::claims::Owner;
use crate::manifest::{is_controller, sketch};

pub(crate) const NODE_POOL: &str = "karpenter.sh/NodePool";
pub(crate) const NODE_CLASS: &str = "karpenter.azure.com/AKSNodeClass";
/// The name of its chart, and of its controller.
pub(crate) const PROGRAM: &str = "karpenter";
const POOL_LABEL: &str = "karpenter.sh/nodepool";

pub(crate) struct Karpenter;

#[async_trait]
impl Platform for Karpenter {
    fn rules(&self, group: &str, kind: &str) -> Option<&dyn KindRules> {
        match format!("{group}/{kind}").as_str() {
            NODE_POOL => Some(&node_pool::NodePool),
            NODE_CLASS => Some(&node_class::NodeClass),
            _ => None,
        }
    }

    fn trace(&self, manifest: &Json, footprint: &mut Footprint) {
        let Some(object) = ObjectRef::of(manifest) else { return };
        let Footprint { provides, needs, .. } = footprint;
        match object.group_kind().as_str() {
            NODE_POOL => {
                let class = manifest["spec"]["template"]["spec"]["nodeClassRef"]["name"].as_str();
                needs.extend(class.map(|name| Facility::NodeClass(name.to_owned())));
                needs.insert(Facility::Karpenter);
                provides.extend([Facility::NodePool(object.name), Facility::NodeSupply]);
            }
            NODE_CLASS => {
                needs.insert(Facility::Karpenter);
                provides.insert(Facility::NodeClass(object.name));
            }
            _ if is_controller(manifest, PROGRAM) => provides.extend([Facility::Karpenter]),
            _ => needs
                .extend(selected_pool(manifest).map(|name| Facility::NodePool(name.to_owned()))),
        }
    }

    fn chart_home(&self, chart: &str, _version: &str) -> Option<String> {
        (chart == "karpenter").then(|| "oci://mcr.microsoft.com/aks/karpenter".to_owned())
    }

    fn sketch(&self, chart: &str, values: &Json) -> Option<Sketch> {
        let kinds = [NODE_POOL, NODE_CLASS, "karpenter.sh/NodeClaim"];
        let crds = kinds
            .iter()
            .filter_map(|it| it.split_once('/'))
            .map(|(group, kind)| sketch::crd(group, kind));
        let account = &values["serviceAccount"];
        let client_id = &account["annotations"]["azure.workload.identity/client-id"];
        (chart == PROGRAM).then(|| Sketch {
            crds: crds.collect(),
            templated: vec![
                sketch::workload("Deployment", PROGRAM, &[], &Json::Null),
                sketch::account(account["name"].as_str().unwrap_or(PROGRAM), client_id),
            ],
        })
    }

    async fn machine_owners(&self, cluster: &Cluster) -> Result<Vec<ObjectRef>, Diagnostic> {
        claims::pools(cluster).await
    }

    async fn obstacle(&self, cluster: &Cluster, live: &Json) -> Option<Readiness> {
        let object = ObjectRef::of(live)?;
        if self.rules(object.group(), &object.kind).is_some() {
            return controller_trouble(cluster).await.map(Readiness::Pending);
        }
        // Karpenter may yet find another size for a workload, so no refusal is final.
        let pool = selected_pool(live)?;
        match Owner::pool(pool).obstacle(cluster, live).await {
            Some(Readiness::Failed(reason)) => Some(Readiness::Pending(reason)),
            None => within_limits(cluster, pool, live).await.map(Readiness::Pending),
            other => other,
        }
    }
}

/// The scheduler does not know of the limit that may be why a pod gets no node.
async fn within_limits(cluster: &Cluster, pool: &str, workload: &Json) -> Option<String> {
    let trouble = pod_trouble(cluster, workload).await.filter(|it| it.contains("Unschedulable"))?;
    let live =
        cluster.get(&ObjectRef::new("karpenter.sh/v1", "NodePool", None, pool)).await.ok()??;
    let number = |json: &Json| {
        json.as_str().map_or_else(|| json.as_u64().unwrap_or(0).to_string(), str::to_owned)
    };
    let usage = |(name, limit)| {
        format!("{} of {} {name}", number(&live["status"]["resources"][name]), number(limit))
    };
    let usages: Vec<_> = live["spec"]["limits"].as_object()?.iter().map(usage).collect();
    Some(format!("NodePool {pool} uses {} that its limits allow; {trouble}", usages.join(", ")))
}

/// Why a self-hosted Karpenter is not running. Its objects then say nothing at all.
async fn controller_trouble(cluster: &Cluster) -> Option<String> {
    let selector = format!("app.kubernetes.io/name={PROGRAM}");
    let controller = cluster.list("apps/v1", "Deployment", None, &selector).await.ok()?.pop()?;
    if controller["status"]["availableReplicas"].as_u64() > Some(0) {
        return None;
    }
    let trouble = pod_trouble(cluster, &controller).await.map(|it| format!(": {it}"));
    Some(format!("Karpenter is not running{}", trouble.unwrap_or_default()))
}

/// The NodePool that a Pod, or a workload's pods, must run in.
fn selected_pool(manifest: &Json) -> Option<&str> {
    let spec = &manifest["spec"];
    [spec, &spec["template"]["spec"]]
        .into_iter()
        .find_map(|pod| pod["nodeSelector"][POOL_LABEL].as_str())
}
