//! KAITO, and gpu-provisioner, which makes its nodes.

pub(crate) mod machines;
pub(crate) mod shape;
pub(crate) mod sizing;
mod workspace;

use async_trait::async_trait;
use hullform_kubernetes::readiness::Readiness;
use hullform_kubernetes::{
    Cluster, Facility, Footprint, KindRules, ObjectRef, Platform, Sketch, items,
};
use hullform_model::{Diagnostic, Json};
use serde_json::json;

use crate::manifest::{containers, is_controller, sketch};

pub(crate) const WORKSPACE: &str = "kaito.sh/Workspace";
pub(crate) const GPU_PROVISIONER: &str = "gpu-provisioner";
/// The name of its chart, and of its controller's image.
const PROGRAM: &str = "workspace";
const SOURCE_FLAG: &str = "--node-provisioner=";
const FAMILY_FLAG: &str = "--default-node-image-family=";
const CONTROLLER: &str = "KAITO's controller and webhook";
const NODE_PROVISIONER: &str = "its node provisioner";

pub(crate) struct Kaito;

/// Where the controller gets the nodes of its Workspaces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum NodeSource {
    GpuProvisioner,
    Karpenter,
    Own,
}

#[async_trait]
impl Platform for Kaito {
    fn rules(&self, group: &str, kind: &str) -> Option<&dyn KindRules> {
        (WORKSPACE.split_once('/') == Some((group, kind))).then_some(&workspace::Workspace)
    }

    fn trace(&self, manifest: &Json, footprint: &mut Footprint) {
        if is_controller(manifest, PROGRAM) {
            footprint.provides.insert(controller(CONTROLLER));
            if node_source(manifest) == Some(NodeSource::Karpenter) {
                footprint.needs.insert(Facility::Karpenter);
            }
        } else if [GPU_PROVISIONER, "karpenter"].iter().any(|name| is_controller(manifest, name)) {
            footprint.provides.insert(controller(NODE_PROVISIONER));
        } else if ObjectRef::of(manifest).is_some_and(|object| object.group_kind() == WORKSPACE) {
            footprint.needs.extend([CONTROLLER, NODE_PROVISIONER].map(controller));
            footprint.needs.extend(workspace::inputs(manifest));
            footprint.needs.insert(crate::gpu_operator::controller());
        }
    }

    fn controller_of(&self, group_kind: &str) -> Option<Facility> {
        (group_kind == "karpenter.sh/NodeClaim").then(|| controller(NODE_PROVISIONER))
    }

    fn chart_home(&self, chart: &str, version: &str) -> Option<String> {
        match chart {
            "workspace" | "ragengine" => {
                Some("https://kaito-project.github.io/kaito/charts/kaito".into())
            }
            GPU_PROVISIONER => Some(format!(
                "https://github.com/Azure/gpu-provisioner/raw/gh-pages/charts/{chart}-{version}.tgz"
            )),
            _ => None,
        }
    }

    fn sketch(&self, chart: &str, values: &Json) -> Option<Sketch> {
        let deployment =
            |image, args: &[String]| sketch::workload("Deployment", image, args, &Json::Null);
        let templated = match chart {
            GPU_PROVISIONER => vec![
                deployment(GPU_PROVISIONER, &[]),
                sketch::account(GPU_PROVISIONER, &values["workloadIdentity"]["clientId"]),
            ],
            PROGRAM => {
                let source = values["nodeProvisioner"].as_str().unwrap_or("azure-gpu-provisioner");
                let has_plugin =
                    sketch::or(&values["nvidiaDevicePlugin"]["enabled"], json!(true)) == true;
                let has_nfd = values["featureGates"]["disableNodeAutoProvisioning"] == true
                    && sketch::or(&values["gpu-feature-discovery"]["nfd"]["enabled"], json!(true))
                        == true;
                let daemons =
                    [(has_plugin, "k8s-device-plugin"), (has_nfd, "node-feature-discovery")];
                let anywhere = json!([{"operator": "Exists"}]);
                let daemons = daemons.into_iter().filter(|(is_on, _)| *is_on);
                let daemons =
                    daemons.map(|(_, image)| sketch::workload("DaemonSet", image, &[], &anywhere));
                let family = values["defaultNodeImageFamily"].as_str().unwrap_or_default();
                let controller = deployment(
                    PROGRAM,
                    &[format!("{SOURCE_FLAG}{source}"), format!("{FAMILY_FLAG}{family}")],
                );
                daemons.chain([controller, sketch::crd("kaito.sh", "Workspace")]).collect()
            }
            _ => return None,
        };
        Some(Sketch { crds: vec![sketch::crd("karpenter.sh", "NodeClaim")], templated })
    }

    async fn machine_owners(&self, cluster: &Cluster) -> Result<Vec<ObjectRef>, Diagnostic> {
        machines::workspaces(cluster).await
    }

    async fn obstacle(&self, cluster: &Cluster, live: &Json) -> Option<Readiness> {
        let object = ObjectRef::of(live).filter(|object| object.group_kind() == WORKSPACE)?;
        machines::owner(object.namespace_or_default(), &object.name).obstacle(cluster, live).await
    }
}

fn controller(name: &str) -> Facility {
    Facility::Controller(name.to_owned())
}

fn arguments(deployment: &Json) -> impl Iterator<Item = &str> {
    containers(deployment).flat_map(|container| items(&container["args"])).filter_map(Json::as_str)
}

/// Its program's name is too common a word to go by alone.
pub(crate) fn is_its_controller(manifest: &Json) -> bool {
    let is_from_kaito =
        |it: &Json| it["image"].as_str().is_some_and(|image| image.contains("kaito"));
    is_controller(manifest, PROGRAM)
        && (containers(manifest).any(is_from_kaito)
            || arguments(manifest).any(|it| it.starts_with(SOURCE_FLAG)))
}

pub(crate) fn default_image_family(controller: &Json) -> Option<&str> {
    arguments(controller)
        .find_map(|argument| argument.strip_prefix(FAMILY_FLAG))
        .filter(|it| !it.trim().is_empty())
}

/// `None` if the controller does not say, as those before 0.11 do not.
pub(crate) fn node_source(controller: &Json) -> Option<NodeSource> {
    match arguments(controller).find_map(|argument| argument.strip_prefix(SOURCE_FLAG))? {
        "azure-gpu-provisioner" => Some(NodeSource::GpuProvisioner),
        "karpenter" => Some(NodeSource::Karpenter),
        "byo" => Some(NodeSource::Own),
        _ => None,
    }
}
