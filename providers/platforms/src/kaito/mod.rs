//! KAITO, and gpu-provisioner, which makes its nodes.

mod machines;
mod workspace;

use hullform_kubernetes::{Facility, Footprint, KindRules, Platform};
use hullform_model::Json;

const WORKSPACE_CONTROLLER: &str = "KAITO's controller and webhook";
const NODE_PROVISIONER: &str = "its node provisioner";

pub(crate) struct Kaito;

impl Platform for Kaito {
    fn rules(&self, group: &str, kind: &str) -> Option<&dyn KindRules> {
        ((group, kind) == ("kaito.sh", "Workspace")).then_some(&workspace::Workspace)
    }

    /// By label or by image, since users override the one and mirror the other under new names.
    fn controller(&self, deployment: &Json) -> Option<Facility> {
        let label = deployment["metadata"]["labels"]["app.kubernetes.io/name"].as_str();
        let containers = deployment["spec"]["template"]["spec"]["containers"].as_array();
        let images = containers.into_iter().flatten().filter_map(|container| {
            container["image"].as_str()?.rsplit('/').next()?.split([':', '@']).next()
        });
        label.into_iter().chain(images).find_map(controller_named)
    }

    fn controller_of(&self, group_kind: &str) -> Option<Facility> {
        controller_named("karpenter").filter(|_| group_kind == "karpenter.sh/NodeClaim")
    }

    fn chart(&self, name: &str, values: &Json) -> Option<Footprint> {
        let mut footprint = Footprint::default();
        footprint.provides.insert(controller_named(name)?);
        footprint.provides.insert(Facility::Crd("karpenter.sh/NodeClaim".to_owned()));
        if name == "workspace" {
            footprint.provides.insert(Facility::Crd("kaito.sh/Workspace".to_owned()));
        } else {
            footprint.add_identity(&values["workloadIdentity"]["clientId"]);
        }
        Some(footprint)
    }
}

/// Each controller's chart, image and label have the same name.
fn controller_named(name: &str) -> Option<Facility> {
    match name {
        "workspace" => Some(Facility::Controller(WORKSPACE_CONTROLLER.to_owned())),
        "gpu-provisioner" | "karpenter" => Some(Facility::Controller(NODE_PROVISIONER.to_owned())),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_two_charts_bring_what_a_workspace_needs() {
        let platforms = crate::all().unwrap();
        let mut workspace = Footprint::default();
        let manifest = json!({"apiVersion": "kaito.sh/v1beta1", "kind": "Workspace", "metadata": {"name": "a"}});
        workspace.add(&manifest, "default", &platforms);
        workspace.needs.retain(|need| !matches!(need, Facility::Webhook(_)));

        let values = json!({"workloadIdentity": {"clientId": "abc"}});
        let kaito = platforms.chart("workspace", &values).unwrap();
        let provisioner = platforms.chart("gpu-provisioner", &values).unwrap();
        assert!(!workspace.needs.is_subset(&kaito.provides));
        assert!(workspace.needs.is_subset(&(&kaito.provides | &provisioner.provides)));
        assert_eq!(Vec::from_iter(provisioner.identities), ["abc"]);
    }

    #[test]
    fn a_renamed_provisioner_is_known_by_its_image() {
        let running = |image: &str| {
            Kaito.controller(
                &json!({"spec": {"template": {"spec": {"containers": [{"image": image}]}}}}),
            )
        };
        assert_eq!(running("mirror:5000/a/gpu-provisioner:1"), controller_named("gpu-provisioner"));
        assert_eq!(running("gpu-provisioner/other:1"), None);
    }
}
