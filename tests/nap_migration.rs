//! `examples/nap-migration`, on the cluster that its `given/` makes.

use reqwest::Method;
use serde_json::json;

use crate::support::{Folder, Rehearsal};

const CLUSTER: &str = "resourceGroups/migration-rg/providers/Microsoft.ContainerService\
                       /managedClusters/migration-cluster";
const USER_POOL: &str = r#"azurerm_kubernetes_cluster_node_pool.user["user"]"#;

/// Each pool as `name count`, with `auto` added if it autoscales.
fn pools(run: &Rehearsal) -> Vec<String> {
    let pools = run.azure(Method::GET, &format!("{CLUSTER}/agentPools?api-version=2025-10-01"));
    let described = pools["value"].as_array().unwrap().iter().map(|pool| {
        let (name, settings) = (pool["name"].as_str().unwrap(), &pool["properties"]);
        let auto = if settings["enableAutoScaling"] == true { " auto" } else { "" };
        format!("{name} {}{auto}", settings["count"])
    });
    described.collect()
}

#[test]
fn one_apply_moves_a_running_workload_to_auto_provisioned_nodes() {
    let run = Rehearsal::start(Folder::example("nap-migration"));
    run.apply(&["-chdir=given"]);
    assert_eq!(pools(&run), ["system 2", "user 2 auto"]);

    run.write("1.auto.tfvars", "overlay_and_cilium = true");
    run.fails(&["plan", "-var=user_pools=[]"])
        .says(&["error[nap-and-autoscaler]", "the pool `user` is autoscaled"]);
    run.ok(&["plan", "-out=plan.out"]).says(&[
        "in phases: settings, then overlay, then cilium, then auto-provisioning",
        "in phases: autoscaler-off, then resize",
    ]);
    run.ok(&["apply", "plan.out"]).never_says("warning").reports_in_order(&[
        "main (overlay): updated",
        "main (cilium): updating",
        "main (cilium): updated",
        "(autoscaler-off): updating",
        "(autoscaler-off): updated",
        "main (auto-provisioning): updating",
        "main (auto-provisioning): updated",
        "node_class.general: creating",
        "node_pool.general: created",
        "(resize): updating",
        "(resize): updated",
        r#"inflate"]: creating"#,
    ]);
    run.assert_converged(&[]);

    let cluster = run.azure(Method::GET, &format!("{CLUSTER}?api-version=2025-10-01"));
    let (settings, network) = (&cluster["properties"], &cluster["properties"]["networkProfile"]);
    let mode = &settings["nodeProvisioningProfile"]["mode"];
    assert_eq!(
        json!([network["networkPluginMode"], network["networkDataplane"], mode]),
        json!(["overlay", "cilium", "Auto"])
    );
    assert_eq!(pools(&run), ["system 2", "user 0"]);
    run.use_cluster("azurerm_kubernetes_cluster.main");
    run.assert_pods_run_on_machines("app=inflate", 3);

    // The cluster once waited for the pool, and the pool for the NodePool. Neither goes with it.
    assert_eq!(
        run.changes(&["-destroy", &format!("-target={USER_POOL}")]),
        [
            format!("{USER_POOL}: delete"),
            r#"kubernetes_workload_check.moved["default/Deployment/inflate"]: delete"#.to_owned()
        ]
    );
    run.write("2.auto.tfvars", "delete_user_pools = true");
    assert_eq!(run.changes(&[]), [format!("{USER_POOL}: delete")]);

    // A check that is still to pass comes first.
    run.ok(&["state", "rm", "kubernetes_workload_check.moved"]);
    run.apply(&[]).reports_in_order(&[r#"inflate"]: created"#, r#"user"]: destroying"#]);
    run.assert_converged(&[]);
    assert_eq!(pools(&run), ["system 2"]);

    run.ok(&["destroy", "-auto-approve"])
        .reports_in_order(&["node_pool.general: destroyed", "cluster.main: destroying"]);
    assert_eq!(run.machines().len(), 0);
    run.ok(&["destroy", "-auto-approve", "-chdir=given"]);
    run.assert_nothing_is_left();
}

#[test]
fn a_network_that_cannot_take_it_fails_the_plan() {
    let run = Rehearsal::start(Folder::example("nap-migration"));
    run.ok(&["sandbox", "set", "-hollow-clusters=true"]);
    run.edit("given/main.tf", r#"network_plugin = "azure""#, r#"network_plugin = "kubenet""#);
    run.apply(&["-chdir=given", "-target=azurerm_kubernetes_cluster_node_pool.user"]);
    run.fails(&["plan"]).says(&["does not work with `kubenet`", "main.tf", r#"= "Auto""#]);
    assert_eq!(pools(&run), ["system 2", "user 2 auto"]);
}
