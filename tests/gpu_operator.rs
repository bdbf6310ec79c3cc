//! `examples/gpu-operator`, from an empty subscription and back to one.
//!
//! With `HULLFORM_CHART_MIRROR` set, the same test runs on the published chart.

use serde_json::json;

use crate::support::{Folder, Rehearsal, Run};

const SMOKE_TEST: &str = "kubernetes_smoke_test.cuda[0]";
const RERUN: [&str; 3] = [
    "data.kubernetes_nodes.gpu: read",
    "kubernetes_smoke_test.cuda[0]: delete, create",
    "terraform_data.gpus_per_node: delete, create",
];
const CRDS: [&str; 5] = [
    "clusterpolicies.nvidia.com",
    "nvidiadrivers.nvidia.com",
    "nodefeatures.nfd.k8s-sigs.io",
    "nodefeaturegroups.nfd.k8s-sigs.io",
    "nodefeaturerules.nfd.k8s-sigs.io",
];
const SETTINGS: &str = r#"
gpu_vm_size = "Standard_NC48ads_A100_v4"
gpu_taint   = { key = "sku", value = "gpu" }
"#;

/// A failure that is awaited needs only the time for the scheduler to speak.
const IMPATIENT: [&str; 3] = ["apply", "-auto-approve", "-var=cuda_test_timeout=3s"];

#[track_caller]
fn kubectl(run: &Rehearsal, line: &str) -> String {
    run.kubectl(&line.split(' ').collect::<Vec<_>>()).exits_with(0).stdout
}

#[track_caller]
fn await_field(run: &Rehearsal, objects: &str, path: &str, value: &str) {
    kubectl(run, &format!("wait {objects} --timeout=60s --for=jsonpath={{{path}}}={value}"));
}

fn offered_gpus(run: &Rehearsal) -> String {
    kubectl(run, r"get nodes -o=jsonpath={.items[*].status.allocatable.nvidia\.com/gpu}")
}

fn waive(run: &Rehearsal, rule: &str) {
    let waiver = format!("lifecycle {{ waive = [\"{rule}\"] }}\n  helm_major_version");
    run.edit("operator.tf", "helm_major_version", &waiver);
}

#[test]
fn gpus_appear_only_when_everything_that_they_need_is_there() {
    let run = Rehearsal::start(Folder::example("gpu-operator"));
    run.write("settings.auto.tfvars", SETTINGS);
    let pristine = std::fs::read(run.path("operator.tf")).unwrap();
    one_apply_scales_from_zero_and_proves_the_gpus(&run);
    the_smoke_pod_runs_once_per_trigger(&run);
    for story in [each_toleration_is_needed, a_node_needs_exactly_one_driver] {
        story(&run);
        run.write("operator.tf", &pristine);
    }
    destroy_keeps_the_crds(&run);
}

fn one_apply_scales_from_zero_and_proves_the_gpus(run: &Rehearsal) {
    assert!(run.changes(&[]).contains(&format!("{SMOKE_TEST}: create")));
    run.ok(&["show", "plan.out"]).says(&CRDS);
    run.ok(&["apply", "plan.out"]).says(&["Insufficient nvidia.com/gpu"]);
    run.assert_converged(&[]);
    run.ok(&["drift"]);

    run.use_cluster("azurerm_kubernetes_cluster.main");
    let node =
        kubectl(run, "get nodes -l=nvidia.com/gpu.present=true -o=jsonpath={..metadata.name}");
    assert_eq!(run.ok(&["output", "-json", "gpus_per_node"]).json(), json!({node: 2}));
    run.ok(&["output", "-raw", "cuda_test_log"]).says(&["GPU 0"]).never_says("GPU 1");
    assert_eq!(kubectl(run, "get pods -o=name"), "");
    await_field(run, "clusterpolicy/cluster-policy", ".status.state", "ready");
    let switches = "-o=jsonpath={.spec.cdi.enabled},{.spec.driver.enabled}";
    assert_eq!(kubectl(run, &format!("get clusterpolicy/cluster-policy {switches}")), "true,false");
}

fn the_smoke_pod_runs_once_per_trigger(run: &Rehearsal) {
    assert_eq!(run.changes(&["-var=cuda_test_trigger=2"]), RERUN);
    run.ok(&["apply", "plan.out"]);
    run.assert_converged(&["-var=cuda_test_trigger=2"]);

    let limit = "resources = { limits = { \"nvidia.com/gpu\" = 1 } }";
    run.edit("operator.tf", limit, "resources = {}");
    let failure = ["the smoke test failed", "exited with code 127", "nvidia-smi: not found"];
    run.fails(&["apply", "-auto-approve"]).says(&failure);
    run.edit("operator.tf", "resources = {}", limit);
    assert!(run.changes(&[]).contains(&format!("{SMOKE_TEST}: create")));
}

/// Changes the release, waits until the node has lost its GPUs, and lets the smoke test fail.
fn apply_without_gpus(run: &Rehearsal) -> Run {
    run.apply(&["-target=helm_release.gpu_operator"]);
    // Pods that are there already may stay on a tainted node, so these start afresh.
    kubectl(run, "delete pods -n=gpu-operator --all --wait=false");
    let mut looks = 0..600;
    while !offered_gpus(run).is_empty() {
        assert!(looks.next().is_some(), "the node keeps its GPUs");
        std::thread::sleep(std::time::Duration::from_millis(100));
    }
    run.fails(&IMPATIENT).says(&[SMOKE_TEST, "did not pass in time", "Insufficient nvidia.com/gpu"])
}

fn each_toleration_is_needed(run: &Rehearsal) {
    waive(run, "gpu-taint-not-tolerated");
    let present = || kubectl(run, "get nodes -l=nvidia.com/gpu.present=true -o=name");
    run.edit("operator.tf", "= { tolerations = local.tolerations }\n", "= {}\n");
    apply_without_gpus(run);

    run.edit("operator.tf", "= {}\n", "= { tolerations = local.tolerations }\n");
    run.edit("operator.tf", "{ worker = { tolerations = local.tolerations } }", "{}");
    run.apply(&["-target=helm_release.gpu_operator"]);
    await_field(
        run,
        "nodes -l=agentpool=gpu",
        r".metadata.labels.nvidia\.com/gpu\.present",
        "false",
    );
    apply_without_gpus(run);
    assert_eq!(present(), "");
}

fn a_node_needs_exactly_one_driver(run: &Rehearsal) {
    waive(run, "gpu-driver-sources");
    let (by_source, by_operator) = ("var.driver_source == \"operator\"", "/* forced */ true");
    run.edit("operator.tf", by_source, by_operator);
    run.edit("operator.tf", "20 * 60", "8");
    run.fails(&["apply", "-auto-approve"]).says(&["nvidia-driver-daemonset"]);
    run.edit("operator.tf", "= 8", "= 20 * 60");
    let driver = "-n=gpu-operator pods -l=app=nvidia-driver-daemonset";
    await_field(run, driver, ".status.initContainerStatuses[0].state.terminated.exitCode", "1");
    assert!(kubectl(run, &format!("get {driver}")).contains("Init:Error"));
    await_field(run, "clusterpolicy/cluster-policy", ".status.state", "notReady");

    run.write("settings.auto.tfvars", format!("{SETTINGS}driver_source = \"operator\""));
    run.edit("operator.tf", by_operator, "/* forced */ false");
    run.fails(&IMPATIENT).says(&["did not pass in time", "Insufficient nvidia.com/gpu"]);
    let plugin = "-n=gpu-operator pods -l=app=nvidia-device-plugin-daemonset";
    await_field(
        run,
        "-n=gpu-operator daemonset/nvidia-device-plugin-daemonset",
        ".status.currentNumberScheduled",
        "1",
    );
    await_field(run, plugin, ".status.initContainerStatuses[0].state.terminated.exitCode", "1");
    assert_eq!(offered_gpus(run), "");

    run.edit("operator.tf", "/* forced */ false", by_source);
    run.apply(&[]);
    assert_eq!(offered_gpus(run), "2");
    run.assert_converged(&[]);
}

fn destroy_keeps_the_crds(run: &Rehearsal) {
    run.ok(&["destroy", "-auto-approve", "-target=helm_release.gpu_operator"]);
    assert_eq!(kubectl(run, "get clusterpolicies -o=name"), "");
    kubectl(run, &format!("get crd {}", CRDS.join(" ")));

    run.ok(&["destroy", "-auto-approve"]);
    assert_eq!(run.names("resourcegroups?api-version=2023-07-01"), [""; 0]);
    assert_eq!(run.ok(&["state", "list"]).stdout, "");
}
