//! Stacks that cannot share a cluster.

use hullform_kubernetes::{field_path, items};
use hullform_model::provider::Proposal;
use hullform_model::{Json, Path};

use super::{Findings, Object, Stack};
use crate::gpu_operator::{CLUSTER_POLICY, NFD};
use crate::manifest::{Manifest, containers, runs};
use crate::rules::{
    NAP_AND_AUTOSCALER, OPENSHIFT_GENERATED_CLASS, Rule, TWO_DEVICE_PLUGINS, TWO_KAITOS, TWO_NFDS,
    TWO_NODE_PROVISIONERS,
};
use crate::{hypershift, kaito, karpenter};

pub(super) fn check(stack: &Stack<'_>) -> Findings {
    let [provisioners, karpenters] = [kaito::GPU_PROVISIONER, karpenter::PROGRAM]
        .map(|program| stack.running("Deployment", |it| runs(it, program)));
    let managed =
        stack.cluster.filter(|it| it.fact.auto_provisioning.is_some()).map(|it| it.proposal);
    let add_on = stack.cluster.filter(|it| it.fact.kaito_add_on.is_some()).map(|it| it.proposal);
    let policies: Vec<_> = stack.of_kind(CLUSTER_POLICY).filter(|it| offers_gpus(*it)).collect();
    let workers =
        stack.running("DaemonSet", |it| runs(it, NFD) && !mentions(it, "nfd-topology-updater"));
    let (last_worker, other_workers) =
        workers.split_last().map_or((None, &[][..]), |(last, rest)| (Some(last), rest));
    let clashes = [
        Clash {
            rule: TWO_NODE_PROVISIONERS,
            these: &karpenters,
            other: managed,
            summary: "Karpenter cannot run beside node auto-provisioning",
            fix: "keep one: they are the same controller, and share their CRDs",
        },
        Clash {
            rule: TWO_NODE_PROVISIONERS,
            these: &provisioners,
            other: managed.or(first(&karpenters)),
            summary: "gpu-provisioner cannot run beside Karpenter or node auto-provisioning",
            fix: "remove gpu-provisioner, and set KAITO's `nodeProvisioner` to `karpenter`",
        },
        Clash {
            rule: TWO_DEVICE_PLUGINS,
            these: &stack.running("DaemonSet", is_device_plugin),
            other: first(&policies),
            summary: "two device plugins would offer the same GPUs",
            fix: "set KAITO's `nvidiaDevicePlugin.enabled`, or the GPU Operator's `devicePlugin.enabled`, to false",
        },
        Clash {
            rule: TWO_NFDS,
            these: other_workers,
            other: last_worker.map(|it| it.by.proposal),
            summary: "Node Feature Discovery would be installed twice",
            fix: "set KAITO's `gpu-feature-discovery.nfd.enabled`, or the GPU Operator's `nfd.enabled`, to false",
        },
        Clash {
            rule: TWO_KAITOS,
            these: &stack.running("Deployment", kaito::is_its_controller),
            other: add_on,
            summary: "KAITO cannot run beside the AI toolchain add-on, which is KAITO",
            fix: "remove the release, or set `ai_toolchain_operator_enabled` to false",
        },
    ];
    clashes
        .iter()
        .flat_map(Clash::findings)
        .chain(autoscalers(stack))
        .chain(generated_classes(stack))
        .collect()
}

struct Clash<'a> {
    rule: Rule,
    these: &'a [Object<'a>],
    other: Option<&'a Proposal>,
    summary: &'static str,
    fix: &'static str,
}

impl Clash<'_> {
    fn findings(&self) -> Findings {
        let Some(other) = self.other else { return Findings::new() };
        let error = self
            .rule
            .error(Path::default(), self.summary, self.fix)
            .detail(format!("The other is {}.", other.address));
        let apart = self.these.iter().filter(|it| it.by.proposal.address != other.address);
        apart.map(|object| object.against(other, error.clone())).collect()
    }
}

fn first<'a>(objects: &[Object<'a>]) -> Option<&'a Proposal> {
    objects.first().map(|object| object.by.proposal)
}

fn offers_gpus(policy: Object<'_>) -> bool {
    let enabled = policy.manifest.field("spec.devicePlugin.enabled");
    enabled.is_null() || enabled.as_bool() == Some(true)
}

/// Its image also holds other programs.
fn is_device_plugin(daemon: &Json) -> bool {
    ["k8s-device-plugin", "nvidia-device-plugin"].iter().any(|program| runs(daemon, program))
        && !["gpu-feature-discovery", "mps-control-daemon"]
            .iter()
            .any(|other| mentions(daemon, other))
}

fn mentions(workload: &Json, command: &str) -> bool {
    containers(workload).flat_map(|it| items(&it["command"])).any(|word| word == command)
}

fn autoscalers(stack: &Stack<'_>) -> Findings {
    let Some(cluster) = stack.cluster.filter(|it| it.fact.auto_provisioning.is_some()) else {
        return Findings::new();
    };
    let clash = |path| {
        NAP_AND_AUTOSCALER
            .error(path, "the cluster autoscaler cannot run beside node auto-provisioning", "set `auto_scaling_enabled` to false")
            .detail("AKS allows both only with the subscription's feature AllowClusterAutoscalerAndNAP.")
    };
    stack
        .pools
        .iter()
        .filter_map(|pool| {
            Some(pool.against(cluster.proposal, clash(pool.fact.autoscaler.clone()?)))
        })
        .collect()
}

fn generated_classes(stack: &Stack<'_>) -> Findings {
    let is_hosted =
        !stack.hosts.is_empty() || stack.of_kind(hypershift::NODE_CLASS).next().is_some();
    let fix =
        "declare an OpenShiftAzureNodeClass, and name it in the NodePool as the kind AKSNodeClass";
    let written = OPENSHIFT_GENERATED_CLASS.error(
        field_path("kind"),
        "in a hosted cluster, only the platform makes AKSNodeClasses",
        fix,
    );
    stack
        .of_kind(karpenter::NODE_CLASS)
        .filter(|_| is_hosted)
        .map(|class| class.blamed(written.clone()))
        .collect()
}
