//! Gives a Workspace its NodeClaims, then its pods.

use serde_json::{Value, json};
use uuid::Uuid;

use super::status::Progress;
use super::{IMAGE_FAMILY, NAMESPACE_LABEL, Settings, WORKSPACE_LABEL, image_family};
use crate::control_plane::api::{Api, ApiError};
use crate::json::{Json, merged};
use crate::machines::Size;
use crate::simulators::Snapshot;
use crate::simulators::kinds::{NODE_CLAIM, POD, WORKSPACE};
use crate::simulators::nodes::{GPU, INSTANCE_TYPE_LABEL};
use crate::simulators::object::{Object, add_finalizer, remove_finalizer, set_status};

const FINALIZER: &str = "workspace.finalizer.kaito.sh";
const NODE_POOL_LABEL: &str = "karpenter.sh/nodepool";

/// Stops a slip of the keyboard from swamping the user's machine.
const MOST_NODES: usize = 100;

pub(super) async fn reconcile(
    api: &Api,
    snapshot: &Snapshot,
    settings: Settings,
    workspace: &Value,
) -> Result<(), ApiError> {
    let claims = snapshot.claims.iter().filter(|claim| {
        claim.label(WORKSPACE_LABEL) == workspace.name()
            && claim.label(NAMESPACE_LABEL) == workspace.namespace()
            && !claim.is_terminating()
    });
    let claims: Vec<_> = claims.collect();
    let owned = |pod: &&Value| pod["metadata"]["ownerReferences"][0]["uid"] == workspace.uid();
    let pods: Vec<_> = snapshot.pods.iter().filter(owned).collect();
    match (workspace.is_terminating(), workspace.has_finalizer(FINALIZER)) {
        (false, false) => return add_finalizer(api, WORKSPACE, workspace, FINALIZER).await,
        (true, true) => return finalize(api, workspace, &claims, &pods).await,
        (true, false) => return Ok(()),
        (false, true) => {}
    }

    let size = workspace["resource"]["instanceType"].text();
    let sizable = !workspace["inference"]["preset"].is_object()
        || Size::of(size).is_some_and(|size| size.known_to_kaito);
    let count = workspace["resource"]["count"].as_u64().and_then(|it| usize::try_from(it).ok());
    let progress = Progress {
        target: count.unwrap_or(1).clamp(1, MOST_NODES),
        obstacle: (settings.provisions && !sizable)
            .then(|| format!("cannot estimate the node count: {size} is not a supported GPU size")),
        nodes: snapshot
            .nodes
            .iter()
            .filter(|node| suits(node, workspace, &claims, settings))
            .collect(),
        claims: settings.provisions.then_some(claims),
        pods,
    };
    if let (Some(claims), None) = (&progress.claims, &progress.obstacle) {
        for _ in claims.len()..progress.target {
            api.create(NODE_CLAIM, &claim(workspace, settings)).await?;
        }
    }
    if progress.has_nodes() {
        for (index, node) in progress.nodes.iter().take(progress.target).enumerate() {
            let pod = pod(workspace, node, index);
            if progress.pods.iter().all(|live| live.name() != pod.name()) {
                api.create(POD, &pod).await?;
            }
        }
    }
    set_status(api, WORKSPACE, workspace, progress.status(workspace)).await
}

/// Only asks for the claims to go: the Workspace vanishes while its machines still run.
async fn finalize(
    api: &Api,
    workspace: &Value,
    claims: &[&Value],
    pods: &[&Value],
) -> Result<(), ApiError> {
    for claim in claims {
        api.delete(NODE_CLAIM, claim).await?;
    }
    // The garbage collector may take half a minute to learn of a new kind of owner.
    for pod in pods {
        api.delete(POD, pod).await?;
    }
    remove_finalizer(api, WORKSPACE, workspace, FINALIZER).await
}

fn suits(node: &Value, workspace: &Value, claims: &[&Value], settings: Settings) -> bool {
    if settings.provisions {
        return claims.iter().any(|claim| claim["status"]["nodeName"] == node.name());
    }
    selector(workspace).fields().all(|(key, value)| value == node.label(key))
}

/// The label selector as plain labels.
fn selector(workspace: &Value) -> Value {
    let selector = &workspace["resource"]["labelSelector"];
    let labels = selector["matchLabels"].fields().map(|(key, value)| (key.as_str(), value.clone()));
    let expressions = selector["matchExpressions"].items().iter();
    labels.chain(expressions.map(|it| (it["key"].text(), it["values"][0].clone()))).collect()
}

fn claim(workspace: &Value, settings: Settings) -> Value {
    // The name becomes an agent pool's, so it has at most 12 characters.
    let name = format!("ws{:.9}", Uuid::new_v4().simple().to_string());
    let labels = json!({
        NODE_POOL_LABEL: "kaito",
        WORKSPACE_LABEL: workspace.name(),
        NAMESPACE_LABEL: workspace.namespace(),
    });
    let family = image_family(workspace.annotation(IMAGE_FAMILY)).unwrap_or(settings.image_family);
    let requirements = [
        (NODE_POOL_LABEL, "kaito"),
        (INSTANCE_TYPE_LABEL, workspace["resource"]["instanceType"].text()),
        ("kubernetes.io/os", "linux"),
    ]
    .map(|(key, value)| json!({"key": key, "operator": "In", "values": [value]}));
    json!({
        "apiVersion": "karpenter.sh/v1",
        "kind": "NodeClaim",
        "metadata": {
            "name": name,
            "labels": merged(selector(workspace), labels),
            "annotations": {"karpenter.sh/do-not-disrupt": "true", IMAGE_FAMILY: family},
        },
        "spec": {
            "nodeClassRef": {"group": "kaito.sh", "kind": "KaitoNodeClass", "name": "default"},
            "requirements": requirements,
            "taints": [{"key": "sku", "value": "gpu", "effect": "NoSchedule"}],
        },
    })
}

/// Asks for all the GPUs of a node like `sample`, and leaves the choice to the scheduler.
fn pod(workspace: &Value, sample: &Value, index: usize) -> Value {
    let mut nodes = selector(workspace);
    if !sample.label(WORKSPACE_LABEL).is_empty() {
        let own =
            json!({WORKSPACE_LABEL: workspace.name(), NAMESPACE_LABEL: workspace.namespace()});
        nodes = merged(nodes, own);
    }
    let preset = workspace["inference"]["preset"].is_object() || workspace["tuning"].is_object();
    let gpus = sample["status"]["allocatable"][GPU].as_str().or(preset.then_some("1"));
    json!({
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": {
            "name": format!("{}-{index}", workspace.name()),
            "namespace": workspace.namespace(),
            "labels": {WORKSPACE_LABEL: workspace.name()},
            "ownerReferences": [{
                "apiVersion": "kaito.sh/v1beta1", "kind": "Workspace", "controller": true,
                "name": workspace.name(), "uid": workspace.uid(),
            }],
        },
        "spec": {
            "restartPolicy": if workspace["tuning"].is_object() { "Never" } else { "Always" },
            "nodeSelector": nodes,
            "tolerations": [
                {"key": "sku", "value": "gpu", "effect": "NoSchedule"},
                {"key": GPU, "operator": "Exists", "effect": "NoSchedule"},
            ],
            "containers": [{
                "name": "model",
                "image": "stand-in.invalid/kaito/model",
                "resources": {"limits": {GPU: gpus.unwrap_or("0")}},
            }],
        },
    })
}
