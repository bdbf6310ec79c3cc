//! The machines that a NodePool may launch, each as the labels that its node would have.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{CAPACITY_TYPE_LABEL, POOL_LABEL, Pass, Site};
use crate::azure::Address;
use crate::json::{Json, merged};
use crate::machines::{self, Size};
use crate::simulators::nodes::{INSTANCE_TYPE_LABEL, group_label};
use crate::simulators::object::Object;
use crate::simulators::scheduling::{Resources, Room, meets, quantity};

const SKU_NAME_LABEL: &str = "karpenter.azure.com/sku-name";

/// How long a size that Azure refused is left alone. The real one waits for minutes.
const BACK_OFF: Duration = Duration::from_secs(5);

/// The launches that Azure has lately refused for want of quota or capacity.
#[derive(Default)]
pub(super) struct Shortages(Vec<(Instant, Value)>);

impl Shortages {
    pub(super) fn note(&mut self, labels: &Value) {
        self.0.retain(|(when, _)| when.elapsed() < BACK_OFF);
        self.0.push((Instant::now(), labels.clone()));
    }

    fn rule_out(&self, size: &str, capacity_type: &str) -> bool {
        self.0.iter().any(|(when, refused)| {
            when.elapsed() < BACK_OFF
                && refused[INSTANCE_TYPE_LABEL] == size
                && refused[CAPACITY_TYPE_LABEL] == capacity_type
        })
    }
}

/// Cheapest first. A label that the pool demands and no size has takes its value from `selector`,
/// or else from the demand.
pub(super) fn of<'a>(
    pass: &Pass<'_>,
    pool: &Value,
    selector: &Value,
    shortages: &Shortages,
) -> Vec<Room<'a>> {
    let template = &pool["spec"]["template"];
    let Some(class) = pass.class_of(template) else { return Vec::new() };
    let requirements = template["spec"]["requirements"].items();
    let demands = |key: &'static str| requirements.iter().filter(move |it| it["key"] == key);
    let named = demands(INSTANCE_TYPE_LABEL).chain(demands(SKU_NAME_LABEL));
    let named = named.flat_map(|it| it["values"].items()).map(|name| name.text().to_owned());
    let sizes: BTreeSet<_> = machines::catalog().chain(named).collect();
    let may_be_spot = demands(CAPACITY_TYPE_LABEL).next().is_some();

    let mut choices = Vec::new();
    for (name, size) in sizes.iter().filter_map(|name| Some((name, Size::of(name)?))) {
        choices.extend(may_be_spot.then_some((size.spot_cents_per_hour(), name, size, "spot")));
        choices.push((size.cents_per_hour(), name, size, "on-demand"));
    }
    choices.retain(|(_, name, _, capacity_type)| !shortages.rule_out(name, capacity_type));
    choices.sort_by_key(|(price, ..)| *price);

    let shared = merged(pool_labels(pass.site, pool, class), own_labels(template));
    let labelled = choices.into_iter().flat_map(|(_, name, size, capacity_type)| {
        let labels = merged(shared.clone(), size_labels(name, size, capacity_type));
        placements(pass.site)
            .map(|place| complete(merged(labels.clone(), place), requirements, selector))
    });
    labelled
        .filter(|labels| requirements.iter().all(|requirement| meets(labels, requirement)))
        .filter_map(|labels| {
            Room::new(labels, template["spec"]["taints"].items().to_vec(), most_pods(class))
        })
        .collect()
}

pub(super) fn most_pods(class: &Value) -> f64 {
    class["spec"].get("maxPods").map_or(250.0, quantity)
}

/// How many claims the pool has, and what their machines hold.
pub(super) fn usage(pass: &Pass<'_>, pool: &Value) -> (usize, Resources) {
    let sizes = pass.live_claims_of(pool).filter_map(|it| Size::of(it.label(INSTANCE_TYPE_LABEL)));
    let machines: Vec<_> = sizes.map(Resources::of).collect();
    (machines.len(), machines.into_iter().sum())
}

fn own_labels(template: &Value) -> Value {
    template["metadata"]["labels"].fields().map(|(key, it)| (key.clone(), it.clone())).collect()
}

fn pool_labels(site: &Site, pool: &Value, class: &Value) -> Value {
    let group = group_label(&Address::parse(&site.resource_group_id).name);
    let azure_linux = class["spec"]["imageFamily"] == "AzureLinux";
    let labels = json!({
        POOL_LABEL: pool.name(),
        "karpenter.azure.com/aksnodeclass": class.name(),
        "kubernetes.azure.com/cluster": group.trim_matches(['-', '_', '.']),
        "kubernetes.azure.com/ebpf-dataplane": site.cilium.then_some("cilium"),
        "kubernetes.azure.com/mode": "user",
        "kubernetes.azure.com/os-sku": if azure_linux { "AzureLinux" } else { "Ubuntu" },
        "kubernetes.io/arch": "amd64",
        "kubernetes.io/os": "linux",
        "topology.kubernetes.io/region": site.location,
    });
    merged(json!({}), labels)
}

fn size_labels(name: &str, size: Size, capacity_type: &str) -> Value {
    let mut parts = name.split('_').skip(1);
    let series = parts.next().unwrap_or_default().replace(|c: char| c.is_ascii_digit(), "");
    let version = parts.last().and_then(|it| it.strip_prefix('v'));
    let priority = if capacity_type == "spot" { "spot" } else { "regular" };
    let maker = (size.gpus > 0).then_some("nvidia");
    json!({
        INSTANCE_TYPE_LABEL: name,
        SKU_NAME_LABEL: name,
        CAPACITY_TYPE_LABEL: capacity_type,
        "karpenter.azure.com/sku-family": series.get(..1),
        "karpenter.azure.com/sku-series": version.map_or(series.clone(), |it| format!("{series}_v{it}")),
        "karpenter.azure.com/sku-version": version.unwrap_or("1"),
        "karpenter.azure.com/sku-cpu": size.cpus.to_string(),
        "karpenter.azure.com/sku-memory": (size.memory_gib() * 1024).to_string(),
        "karpenter.azure.com/sku-gpu-count": size.gpus.to_string(),
        "karpenter.azure.com/sku-gpu-manufacturer": maker,
        "karpenter.azure.com/sku-gpu-name": size.gpu_model,
        "kubernetes.azure.com/accelerator": maker,
        "kubernetes.azure.com/scalesetpriority": priority,
        "kubernetes.azure.com/priority": priority,
    })
}

fn placements(site: &Site) -> [Value; 4] {
    let zonal = |number: u8| (format!("{}-{number}", site.location), "zonal");
    [zonal(1), zonal(2), zonal(3), ("0".to_owned(), "regional")].map(|(zone, scope)| {
        json!({"topology.kubernetes.io/zone": zone, "karpenter.azure.com/placement-scope": scope})
    })
}

fn complete(labels: Value, requirements: &[Value], selector: &Value) -> Value {
    let chosen = requirements.iter().filter_map(|requirement| {
        let key = requirement["key"].text();
        let open = labels[key].is_null() && !key.starts_with("karpenter.azure.com/sku-gpu");
        let first = requirement["values"].get(0).filter(|_| requirement["operator"] == "In");
        Some((key, selector.get(key).or(first).filter(|_| open)?.clone()))
    });
    let chosen = chosen.collect();
    merged(labels, chosen)
}
