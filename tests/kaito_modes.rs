//! `examples/kaito` with nodes from Karpenter, and with a pool of the user's own.
//!
//! With `HULLFORM_CHART_MIRROR` set, the same tests run on the published charts.

use crate::support::{Folder, Rehearsal};

const OS: &str = r".metadata.labels.kubernetes\.azure\.com/os-sku";
const GPUS: &str = r".status.allocatable.nvidia\.com/gpu";
const GPU_NODES: &str = "nodes -l apps=phi-4-mini";

const TUNING: &str = r#"
resource "kaito_workspace" "tuning" {
  name           = "tuning"
  instance_type  = "Standard_NC24ads_A100_v4"
  label_selector = { apps = "tuning" }

  tuning {
    preset = "phi-4-mini-instruct"
    method = "qlora"
    input { urls = ["https://example.com/data.parquet"] }
    output {
      image             = "example.com/adapter:1"
      image_push_secret = "registry"
    }
  }
}"#;

fn applied(variables: &str) -> Rehearsal {
    let run = Rehearsal::start(Folder::example("kaito"));
    run.write("mode.auto.tfvars", variables);
    run.ok(&["plan", "-out=plan.out"]);
    run.ok(&["apply", "plan.out"]).never_says("warning");
    run.assert_converged(&[]);
    run.use_cluster("azurerm_kubernetes_cluster.main");
    assert_eq!(run.each("workspaces", ".status.state"), ["Ready"]);
    run
}

#[test]
fn karpenter_gives_a_model_the_nodes_that_it_needs_and_outlives_them() {
    let run = applied(
        r#"
        node_provisioner            = "karpenter"
        preset                      = "phi-4"
        instance_type               = "Standard_NV36ads_A10_v5"
        workspace_node_image_family = "azurelinux"
        "#,
    );
    assert_eq!(run.each("workspaces", ".status.targetNodeCount"), ["2"]);
    assert_eq!(run.each("nodepools", ".metadata.name"), ["default-workspace-phi-4-mini"]);
    assert_eq!(run.each(GPU_NODES, OS), ["AzureLinux"; 2]);
    assert_eq!(run.each(GPU_NODES, GPUS), ["1"; 2]);
    run.assert_pods_run_on_machines("kaito.sh/workspace", 2);

    // The quota goes after the plan has checked it, and Karpenter leaves only an event.
    run.write("tuning.tf", TUNING);
    run.ok(&["plan", "-out=plan.out"]);
    run.ok(&["sandbox", "set", "-quota=StandardNCADSA100v4Family=0"]);
    run.fails(&["apply", "plan.out"]).says(&["kaito_workspace.tuning", "SubscriptionQuotaReached"]);
    run.ok(&["sandbox", "set", "-reset"]);
    run.apply(&[]);
    assert_eq!(run.each("workspaces", ".status.state"), ["Ready", "Succeeded"]);
    assert_eq!(run.each("nodes -l apps=tuning", OS), ["Ubuntu"]);
    assert_eq!(run.machines().len(), 3);

    // The cluster stays for now, so a machine that Karpenter had no time to delete would show.
    let roles = "-target=module.karpenter[0].azurerm_role_assignment.node_group";
    run.ok(&["destroy", "-auto-approve", roles]).reports_in_order(&[
        "phi: destroyed",
        "release.karpenter: destroying",
        "Machine Contributor\"]: destroying",
    ]);
    assert_eq!(run.machines().len(), 0);
    run.ok(&["destroy", "-auto-approve"]);
    run.assert_nothing_is_left();
}

#[test]
fn a_pool_of_ones_own_serves_the_model() {
    let run = applied("node_provisioner = \"byo\"\nnode_image_family = \"azurelinux\"");
    assert_eq!(run.each(GPU_NODES, OS), ["AzureLinux"]);
    let placed = run.each("pods -l kaito.sh/workspace", ".spec.nodeName");
    assert_eq!(placed, run.each("nodes -l agentpool=gpu", ".metadata.name"));
    assert_eq!(run.each("nodeclaims", ".metadata.name"), [""; 0]);

    run.ok(&["destroy", "-auto-approve"])
        .reports_in_order(&["phi: destroyed", "gpu[0]: destroying"]);
    run.assert_nothing_is_left();
}

#[test]
fn a_change_of_provisioner_leaves_no_machine_of_the_old_one() {
    let run = Rehearsal::start(Folder::example("kaito"));
    run.apply(&[]);
    run.write("1.auto.tfvars", "node_provisioner = \"karpenter\"");
    run.edit("main.tf", "  preset ", "  timeouts { create = \"2m\" }\n  preset ");
    run.apply(&["-replace=kaito_workspace.phi"]).reports_in_order(&[
        "phi: destroyed",
        "gpu_provisioner[0]: destroying",
        "phi: created",
    ]);
    run.assert_converged(&[]);
    assert_eq!(run.machines().len(), 1);
    let resources = run.ok(&["sandbox", "show"]).json()["resources"].to_string();
    assert!(resources.contains("/agentPools/") && !resources.contains("/agentPools/ws"));
}
