//! The conditions of node classes and NodePools, and what holds them while claims remain.

use serde_json::{Value, json};

use super::{CAPACITY_TYPE_LABEL, NODE_CLASS, NODE_POOL, Pass, offers};
use crate::control_plane::api::ApiError;
use crate::json::Json;
use crate::simulators::nodes::GPU;
use crate::simulators::object::{
    Object, Verdict, add_finalizer, judged, remove_finalizer, set_status,
};

const CLASS_FINALIZER: &str = "karpenter.azure.com/termination";
const FOREGROUND: &str = "foregroundDeletion";

/// The labels whose values only the controller checks.
const ENUMERATED: [(&str, [&str; 2]); 4] = [
    (CAPACITY_TYPE_LABEL, ["on-demand", "spot"]),
    ("karpenter.azure.com/placement-scope", ["zonal", "regional"]),
    ("karpenter.azure.com/sku-gpu-manufacturer", ["nvidia", "amd"]),
    ("kubernetes.azure.com/mode", ["system", "user"]),
];

/// Whether the controller has found the present generation good.
pub(super) fn is_ready(object: &Value) -> bool {
    object.is("Ready")
        && object.condition("Ready")["observedGeneration"] == object["metadata"]["generation"]
        && !object.is_terminating()
}

pub(super) async fn tend_class(pass: &Pass<'_>, class: &Value) -> Result<(), ApiError> {
    let api = &pass.cluster.api;
    let used = pass.claims.iter().any(|claim| pass.class_of(claim) == Some(class));
    match (class.is_terminating(), class.has_finalizer(CLASS_FINALIZER)) {
        (false, false) => add_finalizer(api, NODE_CLASS, class, CLASS_FINALIZER).await,
        (true, true) if !used => remove_finalizer(api, NODE_CLASS, class, CLASS_FINALIZER).await,
        (true, _) => Ok(()),
        (false, true) => {
            let verdicts = [
                ("ImagesReady", Ok(())),
                ("KubernetesVersionReady", Ok(())),
                ("SubnetsReady", subnet(pass, class)),
                ("ValidationSucceeded", Ok(())),
                ("LocalDNSReady", Ok(())),
            ];
            let status = json!({"conditions": conditions(class, &verdicts)});
            set_status(api, NODE_CLASS, class, status).await
        }
    }
}

pub(super) async fn tend_pool(pass: &Pass<'_>, pool: &Value) -> Result<(), ApiError> {
    let api = &pass.cluster.api;
    if pool.is_terminating() {
        // The garbage collector's work, but it may take half a minute to learn of a new kind.
        if pool.has_finalizer(FOREGROUND) && pass.claims_of(pool).next().is_none() {
            return remove_finalizer(api, NODE_POOL, pool, FOREGROUND).await;
        }
        return Ok(());
    }
    let verdicts = [("ValidationSucceeded", values(pool)), ("NodeClassReady", class(pass, pool))];
    let (nodes, used) = offers::usage(pass, pool);
    let status = json!({
        "conditions": conditions(pool, &verdicts),
        "nodes": nodes,
        "resources": {
            "nodes": nodes.to_string(),
            "cpu": used.cpus.to_string(),
            "memory": used.bytes.to_string(),
            GPU: used.gpus.to_string(),
        },
    });
    set_status(api, NODE_POOL, pool, status).await
}

/// One for each verdict, and `Ready` for them all.
fn conditions(object: &Value, verdicts: &[(&str, Verdict)]) -> Vec<Value> {
    let failure = verdicts.iter().find_map(|(kind, verdict)| Some((kind, verdict.as_ref().err()?)));
    let ready = failure.map_or(Ok(()), |(kind, (_, message))| {
        Err(("UnhealthyDependents", format!("{kind}=False: {message}")))
    });
    let written = |(kind, verdict): &(&str, Verdict)| judged(object, kind, kind, verdict);
    verdicts.iter().chain([&("Ready", ready)]).map(written).collect()
}

fn subnet(pass: &Pass<'_>, class: &Value) -> Verdict {
    let Some(id) = class["spec"]["vnetSubnetID"].as_str() else { return Ok(()) };
    let network = |id: &str| Some(id.to_lowercase().rsplit_once("/subnets/")?.0.to_owned());
    if network(id) != network(&pass.site.subnet_id) {
        return Err(("SubnetIDInvalid", format!("'{id}' is not in the cluster's network")));
    }
    match pass.cluster.cloud.state().get(id) {
        Some(_) => Ok(()),
        None => Err(("SubnetNotFound", format!("there is no subnet '{id}'"))),
    }
}

fn class(pass: &Pass<'_>, pool: &Value) -> Verdict {
    let template = &pool["spec"]["template"];
    let reference = &template["spec"]["nodeClassRef"];
    let name = format!("{} {}", reference["kind"].text(), reference["name"]);
    match pass.class_of(template) {
        None => Err(("NodeClassNotFound", format!("there is no {name}"))),
        Some(class) if class.is_terminating() => {
            Err(("NodeClassTerminating", format!("{name} is being deleted")))
        }
        Some(class) if class.is("Ready") => Ok(()),
        Some(_) => Err(("NodeClassNotReady", format!("{name} is not ready"))),
    }
}

fn values(pool: &Value) -> Verdict {
    let requirements = pool["spec"]["template"]["spec"]["requirements"].items();
    for (key, known) in ENUMERATED {
        let demands = requirements.iter().filter(|it| it["key"] == key && it["operator"] == "In");
        let mut values = demands.flat_map(|requirement| requirement["values"].items());
        if let Some(value) = values.find(|value| !known.contains(&value.text())) {
            let message = format!("{key} is {}, not {value}", known.join(" or "));
            return Err(("NodePoolValidationFailed", message));
        }
    }
    Ok(())
}
