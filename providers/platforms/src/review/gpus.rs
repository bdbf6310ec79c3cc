//! Whether the GPU Operator can make the GPUs of each group of nodes usable.

use std::collections::BTreeMap;

use hullform_kubernetes::field_path;
use hullform_model::plan::Action;
use hullform_model::provider::Proposal;
use hullform_model::{Path, Value};
use hullform_schemas::sizes::{GpuSize, SizeName};

use super::{Finding, Findings, Object, Stack};
use crate::gpu_operator::{CLUSTER_POLICY, NFD};
use crate::karpenter::node_class::GPU_MODE;
use crate::karpenter::requirements::{Requirement, ask_for_gpus};
use crate::manifest::{Manifest, runs};
use crate::rules::{GPU_DRIVER_SOURCES, GPU_TAINT_NOT_TOLERATED};
use crate::{kaito, karpenter};

/// With `false`, it keeps the operator's driver off a node.
const DRIVER_LABEL: &str = "nvidia.com/gpu.deploy.driver";
/// With `false`, it keeps the whole operator off.
const OPERANDS_LABEL: &str = "nvidia.com/gpu.deploy.operands";

/// Nodes with NVIDIA GPUs that are alike.
struct Nodes<'a> {
    position: usize,
    proposal: &'a Proposal,
    taints: Vec<Taint>,
    /// Whether they start with a driver, if that is known.
    has_driver: Option<bool>,
    labels: BTreeMap<&'a str, &'a str>,
}

struct Taint {
    key: String,
    value: String,
    effect: String,
}

pub(super) fn check(stack: &Stack<'_>, is_partial: bool) -> Findings {
    let mut groups = gpu_nodes(stack);
    groups.retain(|nodes| nodes.labels.get(OPERANDS_LABEL) != Some(&"false"));
    let Some(policy) = stack.of_kind(CLUSTER_POLICY).next() else {
        return groups.iter().filter(|_| !is_partial).filter_map(lacks_operator).collect();
    };
    let workers = stack.running("DaemonSet", |it| runs(it, NFD));
    let tolerant = workers.iter().map(|it| {
        (
            *it,
            "spec.template.spec.tolerations",
            "Node Feature Discovery",
            "node-feature-discovery.worker",
        )
    });
    let tolerant: Vec<_> = tolerant
        .chain([(policy, "spec.daemonsets.tolerations", "the GPU Operator", "daemonsets")])
        .collect();
    let mut findings =
        Findings::from_iter(groups.iter().filter_map(|nodes| drivers(policy, nodes)));
    for (nodes, taint) in
        groups.iter().flat_map(|nodes| nodes.taints.iter().map(move |it| (nodes, it)))
    {
        for &(object, field, who, values) in &tolerant {
            if taint.repels(object.manifest.field(field)) {
                let Taint { key, value, effect } = taint;
                let fix = format!(
                    "add {{key: {key}, operator: Exists}} to `{values}.tolerations`, and keep the one for nvidia.com/gpu"
                );
                let error = GPU_TAINT_NOT_TOLERATED
                    .error(
                        field_path(field),
                        format!("{who} does not tolerate {key}={value}:{effect}"),
                        fix,
                    )
                    .detail(format!(
                        "The nodes of {} would bill, and never offer a GPU.",
                        nodes.proposal.address
                    ));
                findings.push(object.against(nodes.proposal, error));
            }
        }
    }
    findings
}

fn drivers(policy: Object<'_>, nodes: &Nodes<'_>) -> Option<(usize, Finding)> {
    const ENABLED: &str = "spec.driver.enabled";
    // NVIDIADriver objects then choose the nodes, each by a selector of its own.
    if policy.manifest.field("spec.driver.useNvidiaDriverCRD").as_bool() == Some(true) {
        return None;
    }
    let enabled = policy.manifest.field(ENABLED);
    let from_operator = (enabled.is_null() || enabled.as_bool()?)
        && nodes.labels.get(DRIVER_LABEL) != Some(&"false");
    let address = &nodes.proposal.address;
    let (summary, fix) = match (nodes.has_driver?, from_operator) {
        (true, true) => (
            format!("the nodes of {address} would get two GPU drivers"),
            "set `driver.enabled` to false, or turn Azure's off: a pool's `gpu_driver`, or a node class's GPU mode, to `None`",
        ),
        (false, false) => (
            format!("the nodes of {address} would get no GPU driver"),
            "set `driver.enabled` to true, or a pool's `gpu_driver` to `Install`, or a node class's GPU mode to `Driver`",
        ),
        _ => return None,
    };
    Some(
        policy.against(nodes.proposal, GPU_DRIVER_SOURCES.error(field_path(ENABLED), summary, fix)),
    )
}

/// The operator may be installed by other means, so this only warns, and only once.
fn lacks_operator(nodes: &Nodes<'_>) -> Option<(usize, Finding)> {
    let summary = "nothing in this plan installs a GPU driver on its nodes";
    let warning = GPU_DRIVER_SOURCES.warning(
        Path::default(),
        summary,
        "let Azure install one, or add the GPU Operator",
    );
    (nodes.has_driver == Some(false) && nodes.proposal.action == Action::Create)
        .then_some((nodes.position, Finding::Problem(warning)))
}

fn gpu_nodes<'a>(stack: &Stack<'a>) -> Vec<Nodes<'a>> {
    let pools = stack.pools.iter().filter(|pool| pool.fact.size.as_deref().is_some_and(is_nvidia));
    let pools = pools.filter(|pool| !pool.fact.is_windows).map(|pool| Nodes {
        position: pool.position,
        proposal: pool.proposal,
        taints: pool.fact.taints.iter().filter_map(|text| Taint::parse(text)).collect(),
        has_driver: pool.fact.installs_gpu_driver,
        labels: pool
            .fact
            .labels
            .iter()
            .map(|(key, value)| (key.as_str(), value.as_str()))
            .collect(),
    });
    let on_demand = stack.of_kind(karpenter::NODE_POOL);
    let on_demand = on_demand
        .filter(|pool| Requirement::all(pool.manifest).is_some_and(|all| ask_for_gpus(&all)));
    let on_demand = on_demand.map(|Object { by, manifest }| {
        let labels =
            manifest.field("spec.template.metadata.labels").entries().into_iter().flatten();
        let name = manifest.field(karpenter::node_pool::CLASS).text("name");
        let class =
            stack.of_kind(karpenter::NODE_CLASS).find(|class| class.manifest.name() == name);
        let mode =
            class.map(|class| class.manifest.field(GPU_MODE)).filter(|mode| !mode.is_unknown());
        Nodes {
            position: by.position,
            proposal: by.proposal,
            taints: manifest
                .field("spec.template.spec.taints")
                .children()
                .filter_map(Taint::of)
                .collect(),
            has_driver: mode.map(|mode| mode.as_str() != Some("None")),
            labels: labels
                .filter_map(|(key, value)| Some((key.as_str(), value.as_str()?)))
                .collect(),
        }
    });
    let workspaces = stack
        .of_kind(kaito::WORKSPACE)
        .filter(|it| it.manifest.text(kaito::sizing::SIZE).is_some_and(is_nvidia));
    let workspaces = workspaces.map(|Object { by, .. }| Nodes {
        position: by.position,
        proposal: by.proposal,
        taints: Taint::parse("sku=gpu:NoSchedule").into_iter().collect(),
        has_driver: Some(true),
        labels: BTreeMap::new(),
    });
    pools.chain(on_demand).chain(workspaces).collect()
}

/// A size of the N family that is newer than our table is taken for NVIDIA's. `NP` has FPGAs.
fn is_nvidia(size: &str) -> bool {
    let is_gpu = || {
        SizeName::parse(size).is_some_and(|name| name.family == 'N' && name.accelerator.is_some())
    };
    GpuSize::named(size).map_or_else(is_gpu, |size| size.capability.is_some())
}

impl Taint {
    /// From `key=value:Effect`.
    fn parse(text: &str) -> Option<Self> {
        let (pair, effect) = text.rsplit_once(':')?;
        let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
        Some(Self { key: key.to_owned(), value: value.to_owned(), effect: effect.to_owned() })
    }

    fn of(taint: &Value) -> Option<Self> {
        let text = |field| Some(taint.text(field)?.to_owned());
        let value = text("value").or(taint.lacks("value").then(String::new))?;
        Some(Self { key: text("key")?, value, effect: text("effect")? })
    }

    /// Whether it is certain to keep away pods that have `tolerations`.
    fn repels(&self, tolerations: &Value) -> bool {
        let tolerates = |toleration: &Value| {
            let text = |field| toleration.text(field).unwrap_or_default();
            let is_any_value = text("operator") == "Exists";
            [&self.effect, ""].contains(&text("effect"))
                && (text("key") == self.key || (is_any_value && text("key").is_empty()))
                && (is_any_value || text("value") == self.value)
        };
        self.effect != "PreferNoSchedule"
            && tolerations.is_wholly_known()
            && !tolerations.children().any(tolerates)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_toleration_is_read_as_the_scheduler_reads_it() {
        let repels = |toleration| {
            Taint::parse("sku=gpu:NoSchedule")
                .unwrap()
                .repels(&Value::from_json(&json!([toleration])))
        };
        assert!(!repels(json!({"operator": "Exists"})));
        assert!(!repels(json!({"key": "sku", "operator": "Exists"})));
        assert!(!repels(json!({"key": "sku", "value": "gpu", "effect": "NoSchedule"})));
        assert!(repels(json!({"key": "sku"})));
        assert!(repels(json!({"key": "sku", "value": "gpu", "effect": "NoExecute"})));
        assert!(repels(json!({"key": "nvidia.com/gpu", "operator": "Exists"})));
    }
}
