//! The defaults and rules that turn a request into an agent pool's document.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{check_unchanged, invalid, resolve_version};
use crate::azure::Fault;
use crate::json::{Json, merge, without_blanks};
use crate::machines::{Size, Taint};

const IMMUTABLE: [&str; 17] = [
    "vmSize",
    "maxPods",
    "osDiskSizeGB",
    "osDiskType",
    "osType",
    "availabilityZones",
    "vnetSubnetID",
    "podSubnetID",
    "scaleSetPriority",
    "scaleSetEvictionPolicy",
    "spotMaxPrice",
    "enableEncryptionAtHost",
    "enableNodePublicIP",
    "enableUltraSSD",
    "proximityPlacementGroupID",
    "gpuInstanceProfile",
    "gpuProfile.driver",
];

const SPOT_LABEL: &str = "kubernetes.azure.com/scalesetpriority";

/// Replaced whole when sent, and absent when empty.
const COLLECTIONS: [&str; 4] = ["tags", "nodeLabels", "nodeTaints", "availabilityZones"];

/// The pool's document after a PUT. What the request omits is kept, except for autoscaling.
pub(super) fn settle(
    cluster: &Value,
    name: &str,
    requested: &Value,
    before: Option<&Value>,
) -> Result<Value, Fault> {
    let mut requested = without_blanks(requested);
    requested.extract("name");
    if requested["osDiskSizeGB"] == 0 {
        requested.extract("osDiskSizeGB");
    }
    let before = before.map(|pool| &pool["properties"]);
    let mut after = before.cloned().unwrap_or_else(|| defaults(cluster, &requested));
    merge(&mut after, json!({"enableAutoScaling": null, "minCount": null, "maxCount": null}));
    for field in COLLECTIONS {
        if !requested[field].is_null() {
            after.extract(field);
        }
        if requested[field] == json!({}) || requested[field] == json!([]) {
            requested.extract(field);
        }
    }
    let counted = requested["count"].is_u64();
    if requested.is_object() {
        merge(&mut after, requested);
    }
    let priority = priority(&after);
    merge(&mut after, priority);
    let (_, version) = resolve_version(&after["orchestratorVersion"])?;
    merge(
        &mut after,
        json!({
            "currentOrchestratorVersion": version,
            "provisioningState": if before.is_some() { "Updating" } else { "Creating" },
            "eTag": Uuid::new_v4().to_string(),
        }),
    );

    check(name, &after, counted)
        .map_err(|problem| invalid(format!("Agent pool '{name}': {problem}.")))?;
    if let Some(before) = before {
        check_unchanged(&IMMUTABLE, before, &after)?;
    }
    Ok(json!({
        "id": format!("{}/agentPools/{name}", cluster["id"].text()),
        "name": name,
        "type": "Microsoft.ContainerService/managedClusters/agentPools",
        "properties": after,
    }))
}

/// A spot pool gains a label and a taint. A regular one does not say that it is regular.
fn priority(pool: &Value) -> Value {
    if pool["scaleSetPriority"] != "Spot" {
        return json!({"scaleSetPriority": null, "scaleSetEvictionPolicy": null, "spotMaxPrice": null});
    }
    let mut taints = pool["nodeTaints"].items().to_vec();
    let taint = Value::from(format!("{SPOT_LABEL}=spot:NoSchedule"));
    if !taints.contains(&taint) {
        taints.push(taint);
    }
    json!({
        "scaleSetEvictionPolicy": pool["scaleSetEvictionPolicy"].as_str().unwrap_or("Delete"),
        "spotMaxPrice": pool["spotMaxPrice"].as_f64().unwrap_or(-1.0),
        "nodeLabels": {SPOT_LABEL: "spot"},
        "nodeTaints": taints,
    })
}

fn defaults(cluster: &Value, requested: &Value) -> Value {
    let cluster = &cluster["properties"];
    let overlay = cluster["networkProfile"]["podCidr"].is_string();
    let mut defaults = json!({
        "count": 1,
        "vmSize": "Standard_D4s_v5",
        "osDiskSizeGB": 128,
        "osDiskType": "Managed",
        "kubeletDiskType": "OS",
        "maxPods": if overlay { 250 } else { 30 },
        "type": "VirtualMachineScaleSets",
        "scaleDownMode": "Delete",
        "powerState": {"code": "Running"},
        "orchestratorVersion": cluster["kubernetesVersion"],
        "mode": "User",
        "osType": "Linux",
        "osSKU": "Ubuntu",
        "nodeImageVersion": "AKSUbuntu-2204gen2containerd-202601.01.0",
        "enableFIPS": false,
        "upgradeSettings": {},
    });
    if Size::of(requested["vmSize"].text()).is_some_and(|size| size.gpus > 0) {
        merge(&mut defaults, json!({"gpuProfile": {"driver": "Install"}}));
    }
    defaults
}

fn check(name: &str, pool: &Value, counted: bool) -> Result<(), String> {
    let require = |holds: bool, rule: &str| if holds { Ok(()) } else { Err(rule.to_owned()) };
    require(
        name.len() <= 12
            && name.starts_with(|c: char| c.is_ascii_lowercase())
            && name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit()),
        "a name has up to 12 lower-case letters and digits, and starts with a letter",
    )?;
    let size = &pool["vmSize"];
    require(Size::of(size.text()).is_some(), &format!("{size} is not a VM size"))?;

    let system = pool["mode"] == "System";
    require(system || pool["mode"] == "User", "mode is System or User")?;
    require(!system || pool["scaleSetPriority"] != "Spot", "a System pool cannot be spot")?;
    let surges = !matches!(pool["upgradeSettings"]["maxSurge"].text(), "" | "0" | "0%");
    require(!surges || pool["scaleSetPriority"] != "Spot", "a spot pool cannot have maxSurge")?;
    let allowed = u64::from(system)..=1000;
    let number = |field: &str| pool[field].as_u64().filter(|count| allowed.contains(count));
    require(number("count").is_some(), &format!("count must be {} to 1000", allowed.start()))?;
    if pool["enableAutoScaling"] == true {
        require(counted, "count is required, with autoscaling too")?;
        let range = number("minCount").zip(number("maxCount"));
        require(
            range.is_some_and(|(min, max)| min <= max),
            "autoscaling needs minCount <= maxCount",
        )?;
    } else {
        let unbounded = pool["minCount"].is_null() && pool["maxCount"].is_null();
        require(unbounded, "minCount and maxCount need autoscaling")?;
    }
    pool["nodeTaints"].items().iter().try_for_each(|taint| {
        require(Taint::parse(taint.text()).is_some(), &format!("{taint} is not key=value:Effect"))
    })
}
