//! NVIDIA's GPU Operator, and the Node Feature Discovery that comes with it.

use std::time::Duration;

use hullform_kubernetes::readiness::{Condition, Readiness};
use hullform_kubernetes::{Facility, Footprint, KindRules, Platform, Sketch};
use hullform_model::Json;
use serde_json::json;

use crate::manifest::{containers, is_controller, sketch};

pub(crate) const CLUSTER_POLICY: &str = "nvidia.com/ClusterPolicy";
pub(crate) const NFD: &str = "node-feature-discovery";
const PROGRAM: &str = "gpu-operator";

pub(crate) struct GpuOperator;

struct ClusterPolicy;

pub(crate) fn controller() -> Facility {
    Facility::Controller("the GPU Operator".to_owned())
}

impl Platform for GpuOperator {
    fn rules(&self, group: &str, kind: &str) -> Option<&dyn KindRules> {
        (CLUSTER_POLICY.split_once('/') == Some((group, kind))).then_some(&ClusterPolicy)
    }

    fn trace(&self, manifest: &Json, footprint: &mut Footprint) {
        let own_containers = hullform_kubernetes::items(&manifest["spec"]["containers"]);
        let takes_gpu =
            |container: &Json| !container["resources"]["limits"]["nvidia.com/gpu"].is_null();
        if is_controller(manifest, PROGRAM) {
            footprint.provides.insert(controller());
        } else if containers(manifest).chain(own_containers).any(takes_gpu) {
            footprint.needs.insert(controller());
        }
    }

    fn chart_home(&self, chart: &str, _version: &str) -> Option<String> {
        (chart == "gpu-operator").then(|| "https://helm.ngc.nvidia.com/nvidia".to_owned())
    }

    fn sketch(&self, chart: &str, values: &Json) -> Option<Sketch> {
        let tolerations = |written| {
            sketch::or(
                written,
                json!([{"key": "nvidia.com/gpu", "operator": "Exists", "effect": "NoSchedule"}]),
            )
        };
        let switch =
            |part: &str| json!({"enabled": sketch::or(&values[part]["enabled"], json!(true))});
        let policy = json!({
            "apiVersion": "nvidia.com/v1",
            "kind": "ClusterPolicy",
            "metadata": {"name": "cluster-policy"},
            "spec": {
                "driver": {
                    "enabled": switch("driver")["enabled"],
                    "useNvidiaDriverCRD": values["driver"]["nvidiaDriverCRD"]["enabled"],
                },
                "devicePlugin": switch("devicePlugin"),
                "daemonsets": {"tolerations": tolerations(&values["daemonsets"]["tolerations"])},
            },
        });
        let mut templated = vec![policy, sketch::workload("Deployment", PROGRAM, &[], &Json::Null)];
        if switch("nfd")["enabled"] == true {
            templated.push(sketch::workload(
                "DaemonSet",
                NFD,
                &[],
                &tolerations(&values[NFD]["worker"]["tolerations"]),
            ));
        }
        (chart == PROGRAM)
            .then(|| Sketch { crds: vec![sketch::crd("nvidia.com", "ClusterPolicy")], templated })
    }
}

impl KindRules for ClusterPolicy {
    /// A driver may have to be compiled.
    fn timeout(&self) -> Duration {
        Duration::from_secs(20 * 60)
    }

    /// It is also ready where there are no GPU nodes, which a pool that scales from zero needs.
    fn readiness(&self, live: &Json) -> Readiness {
        let error = Condition::find(live, "Error").filter(|error| error.is("True"));
        match live["status"]["state"].as_str() {
            Some("ready") => Readiness::Ready,
            Some("ignored") => Readiness::Failed(
                "the operator ignores it, as it has another ClusterPolicy".to_owned(),
            ),
            _ => Readiness::Pending(
                error.map_or("its operands are not ready".to_owned(), |it| it.describe()),
            ),
        }
    }

    fn holds_up_its_release(&self) -> bool {
        true
    }
}
