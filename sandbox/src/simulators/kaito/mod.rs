//! Plays KAITO's workspace controller.

mod rules;
mod status;
mod webhook;
mod workspaces;

use serde_json::Value;

use self::webhook::Webhook;
use super::object::{Object, flag, variable};
use super::{Cluster, Snapshot, report};

const PROGRAM: &str = "workspace";
const WEBHOOK_SERVICE: &str = "WEBHOOK_SERVICE";

pub(super) const IMAGE_FAMILY: &str = "kaito.sh/node-image-family";
const WORKSPACE_LABEL: &str = "kaito.sh/workspace";
const NAMESPACE_LABEL: &str = "kaito.sh/workspacenamespace";

#[derive(Default)]
pub(super) struct Kaito {
    webhook: Option<Webhook>,
}

/// What the controller's flags say.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Settings {
    image_family: &'static str,
    /// False if users bring their own nodes.
    provisions: bool,
}

impl Kaito {
    pub(super) async fn reconcile(&mut self, cluster: &Cluster, snapshot: &Snapshot) {
        let running =
            snapshot.running(PROGRAM).and_then(|pod| Some((pod, Settings::of(pod)?.ok()?)));
        let Some((pod, settings)) = running else {
            self.webhook = None;
            return;
        };
        let webhook = self.webhook.get_or_insert_with(|| Webhook::new(cluster));
        report(webhook.serve(cluster, pod, settings).await);
        for workspace in &snapshot.workspaces {
            report(workspaces::reconcile(&cluster.api, snapshot, settings, workspace).await);
        }
    }
}

impl Settings {
    /// None if the pod is not KAITO's; an error if the controller would exit.
    pub(super) fn of(pod: &Value) -> Option<Result<Self, String>> {
        // The image has too common a name to go by alone.
        let container =
            pod.container(PROGRAM).filter(|it| !variable(it, WEBHOOK_SERVICE).is_empty())?;
        let provisioner = flag(container, "node-provisioner").unwrap_or("azure-gpu-provisioner");
        Some(Self::parse(provisioner, flag(container, "default-node-image-family")))
    }

    fn parse(provisioner: &str, family: Option<&str>) -> Result<Self, String> {
        let family = family.filter(|family| !family.is_empty()).unwrap_or("ubuntu");
        let image_family = image_family(family).ok_or_else(|| {
            format!("--default-node-image-family must be ubuntu or azurelinux, not '{family}'")
        })?;
        let provisions = match provisioner {
            "azure-gpu-provisioner" => true,
            "byo" => false,
            other => {
                return Err(format!("the sandbox does not simulate --node-provisioner={other}"));
            }
        };
        Ok(Self { image_family, provisions })
    }
}

pub(super) fn is_its_claim(claim: &Value) -> bool {
    !claim.label(WORKSPACE_LABEL).is_empty()
}

fn image_family(name: &str) -> Option<&'static str> {
    ["ubuntu", "azurelinux"].into_iter().find(|family| family.eq_ignore_ascii_case(name.trim()))
}
