//! A NodePool's requirements: whether they are valid, and which machines meet them.

use std::sync::Arc;

use hullform_kubernetes::field_path;
use hullform_model::provider::machines::{Priority, Sizes};
use hullform_model::{Diagnostic, Path, Value};
use hullform_schemas::sizes::{GpuSize, SizeName};

use crate::manifest::{Manifest, unlisted};
use crate::rules::{KARPENTER_REQUIREMENT, KARPENTER_RESTRICTED_LABEL};

pub(crate) const FIELD: &str = "spec.template.spec.requirements";
const OPERATORS: [&str; 8] = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt", "Gte", "Lte"];
const MOST_GPUS: u64 = 16;
const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";
const SIZE_KEYS: [&str; 2] = ["node.kubernetes.io/instance-type", "karpenter.azure.com/sku-name"];

const RESERVED_KEYS: [&str; 5] =
    ["kubernetes.io/hostname", "agentpool", "storageprofile", "storagetier", "accelerator"];

/// Domains in which only these names may be used.
const RESERVED_DOMAINS: [(&str, &str); 3] = [
    ("karpenter.sh", "capacity-type"),
    (
        "karpenter.azure.com",
        "aksnodeclass placement-scope sku-name sku-family sku-series sku-version sku-cpu sku-memory \
         sku-networking-accelerated sku-gpu-name sku-gpu-manufacturer sku-gpu-count \
         sku-storage-premium-capable sku-storage-ultra-ssd sku-storage-ephemeralos-maxsize",
    ),
    (
        "kubernetes.azure.com",
        "mode scalesetpriority priority fips_enabled os-sku cluster sku-cpu sku-memory ebpf-dataplane \
         ebpf-host-routing network-policy hostedvm",
    ),
];

/// The server takes any value for these. The controller then finds no machine.
const FIXED_VALUES: [(&str, &[&str]); 4] = [
    (CAPACITY_TYPE, &["on-demand", "spot"]),
    ("karpenter.azure.com/placement-scope", &["zonal", "regional"]),
    ("karpenter.azure.com/sku-gpu-manufacturer", &["nvidia", "amd"]),
    ("kubernetes.azure.com/mode", &["system", "user"]),
];

#[derive(Clone)]
pub(crate) struct Requirement {
    key: String,
    operator: String,
    values: Vec<String>,
}

pub(super) fn check(pool: &Value) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    for (index, written) in pool.field(FIELD).children().enumerate() {
        let path = field_path(FIELD).index(index);
        let operator = written.text("operator").map(|word| (path.clone().key("operator"), word));
        problems.extend(
            operator.and_then(|it| unlisted(KARPENTER_REQUIREMENT, "operator", it, &OPERATORS)),
        );
        problems
            .extend(written.text("key").and_then(|key| restricted(path.clone().key("key"), key)));
        problems.extend(
            Requirement::of(written).and_then(|it| it.flaw(path, written.count("minValues"))),
        );
    }
    let labels = "spec.template.metadata.labels";
    let keys = pool.field(labels).entries().into_iter().flat_map(|labels| labels.keys());
    problems.extend(keys.filter_map(|key| restricted(field_path(labels).key(key), key)));
    problems
}

fn restricted(path: Path, key: &str) -> Option<Diagnostic> {
    let error = |fix: &str| {
        KARPENTER_RESTRICTED_LABEL.error(path, format!("the label `{key}` is restricted"), fix)
    };
    if RESERVED_KEYS.contains(&key) {
        return Some(error("use a label of your own: Kubernetes or AKS sets this one"));
    }
    let domain = key.split('/').next()?;
    let (domain, names) = RESERVED_DOMAINS.into_iter().find(|(it, _)| domain.ends_with(it))?;
    let allowed: Vec<_> = names.split(' ').map(|name| format!("{domain}/{name}")).collect();
    let detail = format!("In {domain}, a NodePool may use only: {}.", names.replace(' ', ", "));
    let is_allowed = allowed.iter().any(|it| it == key);
    let name = |key: &str| key.rsplit('/').next().unwrap_or_default().to_owned();
    (!is_allowed).then(|| {
        error("use one of those, or a domain of your own")
            .detail(detail)
            .suggest(&name(key), names.split(' '))
    })
}

impl Requirement {
    /// `None` if any of it is unknown.
    fn of(written: &Value) -> Option<Self> {
        let values = Some(written.get("values")).filter(|values| values.is_wholly_known())?;
        let text =
            |value: &Value| value.as_str().map_or_else(|| value.to_json_text(), str::to_owned);
        Some(Self {
            key: written.text("key")?.to_owned(),
            operator: written.text("operator")?.to_owned(),
            values: values.children().map(text).collect(),
        })
    }

    /// `None` if any of them is unknown.
    pub(crate) fn all(pool: &Value) -> Option<Vec<Self>> {
        Some(pool.field(FIELD)).filter(|all| !all.is_unknown())?.children().map(Self::of).collect()
    }

    fn flaw(&self, path: Path, min_values: Option<u64>) -> Option<Diagnostic> {
        let Self { key, operator, values } = self;
        let at = |field: &str| path.clone().key(field);
        let error = |field, summary: String, fix: &str| {
            Some(KARPENTER_REQUIREMENT.error(at(field), summary, fix))
        };
        match operator.as_str() {
            "In" if values.is_empty() => {
                error("values", "`In` needs a value".into(), "list some, or use `Exists`")
            }
            "Gt" | "Lt" | "Gte" | "Lte" if self.bound().is_none() => error(
                "values",
                format!("`{operator}` takes exactly one whole number, of 0 or more"),
                "write it like `[\"8\"]`",
            ),
            _ if min_values.is_some_and(|least| !(1..=50).contains(&least)) => {
                error("minValues", "`minValues` is out of range".into(), "choose from 1 to 50")
            }
            "In" if min_values > Some(values.len() as u64) => error(
                "minValues",
                "`minValues` is more than there are values".into(),
                "lower it, or list more",
            ),
            "In" | "NotIn" => {
                let (_, words) = FIXED_VALUES.into_iter().find(|(known, _)| known == key)?;
                values.iter().find_map(|value| {
                    unlisted(KARPENTER_REQUIREMENT, key, (at("values"), value), words)
                })
            }
            _ => None,
        }
    }

    fn bound(&self) -> Option<u64> {
        let [only] = self.values.as_slice() else { return None };
        only.parse().ok()
    }

    pub(crate) fn key(&self) -> &str {
        &self.key
    }

    /// `label` is the value that a node has for its key.
    pub(crate) fn admits(&self, label: Option<&str>) -> bool {
        let is_listed = label.is_some_and(|label| self.values.iter().any(|it| it == label));
        let order = label
            .and_then(|it| it.parse::<u64>().ok())
            .zip(self.bound())
            .map(|(own, bound)| own.cmp(&bound));
        match self.operator.as_str() {
            "In" => is_listed,
            "NotIn" => !is_listed,
            "Exists" => label.is_some(),
            "DoesNotExist" => label.is_none(),
            "Gt" => order.is_some_and(|it| it.is_gt()),
            "Lt" => order.is_some_and(|it| it.is_lt()),
            "Gte" => order.is_some_and(|it| it.is_ge()),
            _ => order.is_some_and(|it| it.is_le()),
        }
    }

    /// The fewest GPUs of each choice that it leaves. `None` if it says nothing of GPUs.
    fn gpus_per_node(&self) -> Option<impl Iterator<Item = u64>> {
        let of_size = |size: &String| match GpuSize::named(size) {
            Some(size) => size.gpus.unwrap_or(1),
            None => SizeName::parse(size).is_some_and(|name| name.family == 'N').into(),
        };
        let counts: Vec<u64> =
            match (self.key.strip_prefix("karpenter.azure.com/sku-"), self.operator.as_str()) {
                (_, "In") if SIZE_KEYS.contains(&self.key()) => {
                    self.values.iter().map(of_size).collect()
                }
                (Some("family"), "In") => {
                    self.values.iter().map(|family| (family == "N").into()).collect()
                }
                (Some("gpu-count"), _) => (0..=MOST_GPUS)
                    .find(|gpus| self.admits(Some(&gpus.to_string())))
                    .into_iter()
                    .collect(),
                (Some("gpu-name" | "gpu-manufacturer"), _) => vec![(!self.admits(None)).into()],
                _ => return None,
            };
        Some(counts.into_iter())
    }

    /// It errs towards yes, where the size's name and our tables do not tell.
    fn admits_size(&self, size: &str, name: SizeName<'_>) -> bool {
        let gpu = GpuSize::named(size);
        let label = match self.key.strip_prefix("karpenter.azure.com/sku-") {
            _ if SIZE_KEYS.contains(&self.key.as_str()) => Some(size.to_owned()),
            Some("family") => Some(name.family.to_string()),
            Some("version") => Some(name.version.to_string()),
            Some("cpu") => Some(name.vcpus.to_string()),
            Some("gpu-name" | "gpu-manufacturer" | "gpu-count") if name.family != 'N' => None,
            Some("gpu-name") => name.accelerator.map(str::to_owned),
            Some("gpu-manufacturer") if let Some(gpu) = gpu => {
                Some(gpu.capability.map_or("amd", |_| "nvidia").to_owned())
            }
            Some("gpu-count") if let Some(gpus) = gpu.and_then(|gpu| gpu.gpus) => {
                Some(gpus.to_string())
            }
            _ => return true,
        };
        // A machine with no GPU counts 0 of them.
        let zero = self.key.ends_with("/sku-gpu-count").then_some("0");
        self.admits(label.as_deref().or(zero))
    }
}

pub(crate) fn sizes(requirements: Vec<Requirement>) -> Sizes {
    let listing =
        requirements.iter().find(|it| it.operator == "In" && SIZE_KEYS.contains(&it.key()));
    let named = listing.map(|listing| listing.values.clone());
    let is_listed = named.is_some();
    let admits = move |size: &str| {
        let name = SizeName::parse(size).filter(|name| is_listed || !name.is_constrained);
        name.is_some_and(|name| requirements.iter().all(|it| it.admits_size(size, name)))
    };
    match named {
        Some(named) => Sizes::Named(named.into_iter().filter(|size| admits(size)).collect()),
        None => Sizes::Matching(Arc::new(admits)),
    }
}

pub(crate) fn priority(requirements: &[Requirement]) -> Priority {
    let admit = |word| {
        requirements.iter().filter(|it| it.key == CAPACITY_TYPE).all(|it| it.admits(Some(word)))
    };
    match (admit("on-demand"), admit("spot")) {
        (true, true) => Priority::Either,
        (false, true) => Priority::Spot,
        (_, false) => Priority::Regular,
    }
}

/// Whether they ask for GPUs, as opposed to merely not ruling them out.
pub(crate) fn ask_for_gpus(requirements: &[Requirement]) -> bool {
    requirements
        .iter()
        .any(|it| it.gpus_per_node().is_some_and(|mut counts| counts.any(|gpus| gpus > 0)))
}

/// The fewest GPUs that a node can have.
pub(crate) fn fewest_gpus(requirements: &[Requirement]) -> u64 {
    requirements.iter().filter_map(|it| it.gpus_per_node()?.min()).max().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn requiring(key: &str, operator: &str, values: &[&str]) -> Vec<Requirement> {
        let written = json!({"key": format!("karpenter.azure.com/sku-{key}"), "operator": operator, "values": values});
        vec![Requirement::of(&Value::from_json(&written)).unwrap()]
    }

    #[test]
    fn sizes_are_chosen_by_what_their_names_say() {
        let all = ["D4s_v5", "D16as_v6", "E16-4s_v5", "NC4as_T4_v3", "NC48ads_A100_v4"];
        let chosen = |requirements| {
            let sizes = sizes(requirements);
            Vec::from_iter(all.into_iter().filter(|size| sizes.admit(&format!("Standard_{size}"))))
        };
        assert_eq!(chosen(requiring("family", "In", &["D", "E"])), all[..2]);
        assert_eq!(chosen(requiring("cpu", "Lt", &["16"])), ["D4s_v5", "NC4as_T4_v3"]);
        assert_eq!(chosen(requiring("version", "Gte", &["6"])), ["D16as_v6"]);
        assert_eq!(chosen(requiring("gpu-name", "In", &["T4"])), ["NC4as_T4_v3"]);
        assert_eq!(chosen(requiring("gpu-count", "Gt", &["1"])), ["NC48ads_A100_v4"]);
        assert_eq!(chosen(requiring("gpu-manufacturer", "DoesNotExist", &[])), all[..2]);
        assert_eq!(chosen(requiring("memory", "Gt", &["1"])).len(), 4);
    }

    #[test]
    fn only_a_pool_that_names_gpus_asks_for_them() {
        assert!(ask_for_gpus(&requiring("family", "In", &["N"])));
        assert!(ask_for_gpus(&requiring("gpu-manufacturer", "Exists", &[])));
        assert!(!ask_for_gpus(&requiring("family", "NotIn", &["D"])));
        assert!(!ask_for_gpus(&requiring("gpu-count", "Lt", &["1"])));
    }
}
