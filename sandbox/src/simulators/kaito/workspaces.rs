//! Gives a Workspace its nodes, then its pods.

use serde_json::{Value, json};

use super::status::Progress;
use super::supply::Supply;
use super::{Mode, WORKSPACE_LABEL, estimate};
use crate::control_plane::api::{Api, ApiError};
use crate::json::Json;
use crate::machines::Size;
use crate::simulators::Snapshot;
use crate::simulators::kinds::{CONFIG_MAP, POD, WORKSPACE};
use crate::simulators::nodes::{GPU, INSTANCE_TYPE_LABEL};
use crate::simulators::object::{Object, add_finalizer, owned_by, remove_finalizer, set_status};
use crate::simulators::scheduling::quantity;

const FINALIZER: &str = "workspace.finalizer.kaito.sh";

/// Stops a slip of the keyboard from swamping the user's machine.
const MOST_NODES: usize = 100;

pub(super) async fn reconcile(
    api: &Api,
    snapshot: &Snapshot,
    mode: &Mode,
    workspace: &Value,
) -> Result<(), ApiError> {
    let supply = Supply { api, mode, workspace };
    let its_own = |it: &&Value| supply.has_labels(it) && !it.is_terminating();
    let claims: Vec<_> =
        snapshot.claims.iter().filter(|it| mode.provisions() && its_own(it)).collect();
    let owned = |pod: &&Value| pod["metadata"]["ownerReferences"][0]["uid"] == workspace.uid();
    let pods: Vec<_> = snapshot.pods.iter().filter(owned).collect();
    match (workspace.is_terminating(), workspace.has_finalizer(FINALIZER)) {
        (false, false) => return add_finalizer(api, WORKSPACE, workspace, FINALIZER).await,
        (true, true) => return finalize(&supply, &claims, &pods).await,
        (true, false) => return Ok(()),
        (false, true) => {}
    }

    let claimed = |node: &&Value| {
        !mode.provisions() || claims.iter().any(|claim| claim["status"]["nodeName"] == node.name())
    };
    let nodes: Vec<_> = snapshot.nodes.iter().filter(its_own).filter(claimed).collect();
    let size = match nodes.first() {
        Some(node) => node.label(INSTANCE_TYPE_LABEL),
        None => workspace["resource"]["instanceType"].text(),
    };
    let target = target(api, workspace, size).await?;
    if let Ok(target) = target {
        supply.request(target, &claims).await?;
    }
    let gpus = Size::of(size).map_or(0, |size| size.gpus);
    let equipped = |node: &&Value| gpus == 0 || quantity(&node["status"]["allocatable"][GPU]) > 0.0;
    let progress = Progress {
        target,
        nodes: nodes.into_iter().filter(equipped).collect(),
        claims: mode.provisions().then_some(claims),
        pods,
    };
    for index in 0..progress.pods_wanted() {
        let pod = pod(&supply, gpus, index);
        if progress.pods.iter().all(|live| live.name() != pod.name()) {
            api.create(POD, &pod).await?;
        }
    }
    set_status(api, WORKSPACE, workspace, progress.status(workspace)).await
}

/// How many nodes it needs, or why that cannot be told. The answer is worked out only once.
async fn target(
    api: &Api,
    workspace: &Value,
    size: &str,
) -> Result<Result<usize, String>, ApiError> {
    let number = |value: &Value| Some(usize::try_from(value.as_u64()?).ok()?.clamp(1, MOST_NODES));
    if let Some(stored) = number(&workspace["status"]["targetNodeCount"]) {
        return Ok(Ok(stored));
    }
    let count = number(&workspace["resource"]["count"]).unwrap_or(1);
    let vllm = workspace.annotation("kaito.sh/runtime") != "transformers";
    let Some(preset) = workspace["inference"]["preset"]["name"].as_str().filter(|_| vllm) else {
        return Ok(Ok(count));
    };
    let estimate = match Size::of(size).filter(|size| size.known_to_kaito) {
        Some(size) => {
            estimate::nodes(preset, size, context(api, workspace).await?).unwrap_or(Ok(count))
        }
        None if size.is_empty() => Err("no node matches resource.labelSelector".to_owned()),
        None => Err(format!("{size} is not a supported GPU size")),
    };
    Ok(match estimate {
        Ok(nodes) => Ok(nodes.min(MOST_NODES)),
        Err(cause) => Err(format!("cannot estimate the node count: {cause}")),
    })
}

/// The `max-model-len` in the Workspace's ConfigMap.
async fn context(api: &Api, workspace: &Value) -> Result<u32, ApiError> {
    let Some(name) = workspace["inference"]["config"].as_str() else {
        return Ok(estimate::DEFAULT_CONTEXT);
    };
    let map = api.get(CONFIG_MAP, workspace.namespace(), name).await?;
    let settings: Value =
        serde_saphyr::from_str(map["data"]["inference_config.yaml"].text()).unwrap_or_default();
    let length = settings["vllm"]["max-model-len"].as_u64().and_then(|it| it.try_into().ok());
    Ok(length.unwrap_or(estimate::DEFAULT_CONTEXT))
}

/// The Workspace vanishes while its machines still run.
async fn finalize(supply: &Supply<'_>, claims: &[&Value], pods: &[&Value]) -> Result<(), ApiError> {
    supply.release(claims).await?;
    // The garbage collector may take half a minute to learn of a new kind of owner.
    for pod in pods {
        supply.api.delete(POD, pod).await?;
    }
    remove_finalizer(supply.api, WORKSPACE, supply.workspace, FINALIZER).await
}

/// Asks for all the GPUs of a node, and leaves the choice of node to the scheduler.
fn pod(supply: &Supply<'_>, gpus: u32, index: usize) -> Value {
    let workspace = supply.workspace;
    let preset = workspace["inference"]["preset"].is_object() || workspace["tuning"].is_object();
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": format!("{}-{index}", workspace.name()),
            "namespace": workspace.namespace(),
            "labels": {WORKSPACE_LABEL: workspace.name()},
            "ownerReferences": owned_by(workspace),
        },
        "spec": {
            "restartPolicy": if workspace["tuning"].is_object() { "Never" } else { "Always" },
            "nodeSelector": supply.labels(),
            "tolerations": [
                {"key": "sku", "value": "gpu", "effect": "NoSchedule"},
                {"key": GPU, "operator": "Exists", "effect": "NoSchedule"},
            ],
            "containers": [{
                "name": "model",
                "image": "stand-in.invalid/kaito/model",
                "resources": {"limits": {GPU: gpus.max(preset.into()).to_string()}},
            }],
        },
    })
}
