//! `examples/nap`, from an empty subscription and back to one.

use crate::support::{Folder, Rehearsal};

const EVERYTHING: [&str; 5] = [
    "azurerm_kubernetes_cluster.main: create",
    "azurerm_resource_group.main: create",
    "karpenter_aks_node_class.general: create",
    "karpenter_node_pool.general: create",
    "kubernetes_manifest.inflate: create",
];

#[test]
fn a_workload_gets_a_node_that_follows_its_pool_and_goes_with_it() {
    let run = Rehearsal::start(Folder::example("nap"));
    assert_eq!(run.changes(&[]), EVERYTHING);
    run.ok(&["apply", "plan.out"]).never_says("warning").reports_in_order(&[
        "cluster.main: created",
        "node_class.general: created",
        "node_pool.general: created",
        "inflate: creating",
    ]);
    run.assert_converged(&[]);
    run.use_cluster("azurerm_kubernetes_cluster.main");
    run.assert_pods_run_on_machines("app=inflate", 2);
    let [machine] = &run.machines()[..] else { panic!("two small pods need one machine") };
    assert_eq!(machine["tags"]["karpenter.sh_nodepool"], "general");
    assert_eq!(run.each("nodepools", ".metadata.name"), ["general"]);

    // An edit of the class drifts the node, and its pods move to a new one.
    let claim = format!("nodeclaim/{}", run.each("nodeclaims", ".metadata.name")[0]);
    run.edit("nodes.tf", r#"image_family = "Ubuntu""#, r#"image_family = "AzureLinux""#);
    run.apply(&[]);
    run.kubectl(&["wait", "--for=delete", &claim, "--timeout=60s"]).exits_with(0);
    run.kubectl(&["rollout", "status", "deployment/inflate", "--timeout=60s"]).exits_with(0);
    run.assert_pods_run_on_machines("app=inflate", 2);
    let system = r".metadata.labels.kubernetes\.azure\.com/os-sku";
    assert_eq!(run.each("nodes -l karpenter.sh/nodepool", system), ["AzureLinux"]);

    // The cluster stays for now, so a machine that was left behind would show.
    run.ok(&["destroy", "-auto-approve", "-target=karpenter_aks_node_class.general"])
        .reports_in_order(&[
            "inflate: destroyed",
            "node_pool.general: destroyed",
            "node_class.general: destroying",
        ]);
    assert_eq!(run.machines().len(), 0);
    run.ok(&["destroy", "-auto-approve"]);
    run.assert_nothing_is_left();
}
