//! Plays KAITO's workspace controller.

mod estimate;
mod rules;
mod status;
mod supply;
mod webhook;
mod workspaces;

use serde_json::{Value, json};

use self::webhook::Webhook;
use super::karpenter::{NODE_CLASS, missing_crd};
use super::object::{Object, flag, variable};
use super::{Cluster, Snapshot, report};
use crate::control_plane::api::{Api, ApiError};
use crate::json::Json;

const PROGRAM: &str = "workspace";
const WEBHOOK_SERVICE: &str = "WEBHOOK_SERVICE";

pub(super) const IMAGE_FAMILY: &str = "kaito.sh/node-image-family";
const NODE_CLASS_NAME: &str = "kaito.sh/node-class-name";
const WORKSPACE_LABEL: &str = "kaito.sh/workspace";
const NAMESPACE_LABEL: &str = "kaito.sh/workspacenamespace";

#[derive(Default)]
pub(super) struct Kaito {
    webhook: Option<Webhook>,
    /// The flags that it last started with.
    mode: Option<Mode>,
}

/// Where the controller's flags say that nodes come from.
#[derive(Clone, PartialEq)]
enum Mode {
    GpuProvisioner {
        image_family: &'static str,
    },
    /// Each class has a `name` and a `spec`, and one is the `default`.
    Karpenter {
        classes: Vec<Value>,
    },
    OwnNodes,
}

impl Kaito {
    pub(super) async fn reconcile(&mut self, cluster: &Cluster, snapshot: &Snapshot) {
        let running = snapshot.running(PROGRAM).and_then(|pod| Some((pod, Mode::of(pod)?.ok()?)));
        let Some((pod, mode)) = running else {
            self.webhook = None;
            return;
        };
        if self.webhook.is_none() || self.mode.as_ref() != Some(&mode) {
            // The real one serves nothing until its default class is ready.
            match provide_classes(&cluster.api, &mode).await {
                Ok(true) => self.mode = Some(mode.clone()),
                waiting => return report(waiting.map(drop)),
            }
        }
        let webhook = self.webhook.get_or_insert_with(|| Webhook::new(cluster));
        report(webhook.serve(cluster, pod, &mode).await);
        for workspace in &snapshot.workspaces {
            report(workspaces::reconcile(&cluster.api, snapshot, &mode, workspace).await);
        }
    }
}

/// Why `pod` exits on starting, if it is KAITO's and does.
pub(super) async fn crash(cluster: &Cluster, pod: &Value) -> Result<Option<String>, ApiError> {
    let Some(Ok(Mode::Karpenter { .. })) = Mode::of(pod) else {
        return Ok(Mode::of(pod).and_then(Result::err));
    };
    let missing = missing_crd(&cluster.api).await?;
    Ok(missing.map(|crd| format!("there is no CRD {crd}: install Karpenter before KAITO")))
}

/// Creates the classes that are missing, and says whether the default one is ready.
async fn provide_classes(api: &Api, mode: &Mode) -> Result<bool, ApiError> {
    let Mode::Karpenter { classes } = mode else { return Ok(true) };
    let mut ready = true;
    for class in classes {
        let live = api.get(NODE_CLASS, "", class["name"].text()).await?;
        ready &= class["default"] != true || live.is("Ready");
        if live.is_null() {
            let object = json!({
                "apiVersion": "karpenter.azure.com/v1beta1",
                "kind": "AKSNodeClass",
                "metadata": {"name": class["name"], "labels": {supply::MANAGER_LABEL: "kaito"}},
                "spec": class["spec"],
            });
            api.create(NODE_CLASS, &object).await?;
        }
    }
    Ok(ready)
}

impl Mode {
    /// None if the pod is not KAITO's; an error if the controller would exit.
    fn of(pod: &Value) -> Option<Result<Self, String>> {
        // The image has too common a name to go by alone.
        pod.container(PROGRAM)
            .filter(|it| !variable(it, WEBHOOK_SERVICE).is_empty())
            .map(Self::parse)
    }

    fn parse(container: &Value) -> Result<Self, String> {
        let family = flag(container, "default-node-image-family").filter(|it| !it.is_empty());
        let family = family.unwrap_or("ubuntu");
        let image_family = image_family(family).ok_or_else(|| {
            format!("--default-node-image-family must be ubuntu or azurelinux, not '{family}'")
        })?;
        match flag(container, "node-provisioner").unwrap_or("azure-gpu-provisioner") {
            "azure-gpu-provisioner" => Ok(Self::GpuProvisioner { image_family }),
            "byo" => Ok(Self::OwnNodes),
            "karpenter" => {
                let listed = flag(container, "karpenter-node-classes").unwrap_or_default();
                let classes: Vec<Value> = serde_json::from_str(listed).unwrap_or_default();
                match classes.iter().filter(|class| class["default"] == true).count() {
                    1 => Ok(Self::Karpenter { classes }),
                    _ => Err("--karpenter-node-classes needs exactly one default".to_owned()),
                }
            }
            other => Err(format!(
                "--node-provisioner must be azure-gpu-provisioner, karpenter or byo, not '{other}'"
            )),
        }
    }

    fn provisions(&self) -> bool {
        *self != Self::OwnNodes
    }
}

pub(super) fn is_its_claim(claim: &Value) -> bool {
    !claim.label(WORKSPACE_LABEL).is_empty()
}

fn image_family(name: &str) -> Option<&'static str> {
    ["ubuntu", "azurelinux"].into_iter().find(|family| family.eq_ignore_ascii_case(name.trim()))
}

/// The class that a Workspace names, or else the default. None if it names another.
fn node_class<'a>(workspace: &Value, classes: &'a [Value]) -> Option<&'a str> {
    let chosen = |class: &&Value| match workspace.annotation(NODE_CLASS_NAME) {
        "" => class["default"] == true,
        name => class["name"] == name,
    };
    classes.iter().find(chosen)?["name"].as_str()
}
