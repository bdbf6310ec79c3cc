//! `examples/hypershift`, from its management cluster and back to that.

use std::fs;

use reqwest::Method;

use crate::support::{Folder, Rehearsal, Run, holds};

const HOSTED: &str = "hypershift_hosted_cluster.main";
const IN_THE_GUEST: [&str; 3] =
    ["karpenter_node_pool.main", "kubernetes_manifest.workload", "openshift_azure_node_class.main"];
const REPLACE: [&str; 2] =
    ["-replace=hypershift_hosted_cluster.main", "-allow-loss=hypershift_hosted_cluster.main"];
const SECRETS: [&str; 3] = ["not-a-real-password", "not-a-real-signing-key", "PRIVATE KEY"];

/// Only their links can order these.
const UNREFERENCED: &str = r#"
resource "kubernetes_namespace_v1" "team" {
  provider = kubernetes.guest
  metadata { name = "team" }
}
resource "kubernetes_config_map_v1" "team" {
  provider = kubernetes.guest
  metadata {
    name      = "team"
    namespace = "team"
  }
}
"#;

/// `cluster` is `management` or `guest`.
fn kubectl(run: &Rehearsal, cluster: &str, line: &str) -> Run {
    let kubeconfig = format!("--kubeconfig={cluster}.kubeconfig");
    run.kubectl(&[&*kubeconfig].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
}

#[track_caller]
fn in_guest(run: &Rehearsal, line: &str) -> String {
    kubectl(run, "guest", line).exits_with(0).stdout
}

/// The IDs of the subscription's resources that have `kind` in them.
fn resources(run: &Rehearsal, kind: &str) -> Vec<String> {
    let inventory = run.azure(Method::GET, "resources?api-version=2023-07-01");
    let ids = inventory["value"].as_array().unwrap().iter().map(|it| it["id"].as_str().unwrap());
    ids.filter(|id| id.contains(kind)).map(str::to_owned).collect()
}

fn machines(run: &Rehearsal) -> usize {
    resources(run, "/virtualMachines/").len()
}

/// What a plan does to the guest's objects.
fn guest_changes(run: &Rehearsal, flags: &[&str]) -> Vec<String> {
    let mut changes = run.changes(flags);
    changes.retain(|change| IN_THE_GUEST.iter().any(|address| change.starts_with(address)));
    changes
}

fn each(action: &str) -> [String; 3] {
    IN_THE_GUEST.map(|address| format!("{address}: {action}"))
}

fn keeps_secrets(shown: Run) -> Run {
    SECRETS.into_iter().fold(shown, Run::never_says)
}

#[test]
fn a_hosted_cluster_and_what_is_in_it_come_and_go_together() {
    let run = Rehearsal::start(Folder::example("hypershift"));
    run.ok(&["-chdir=given", "apply", "-auto-approve"]);
    let management = ["-chdir=given", "kubeconfig", "azurerm_kubernetes_cluster.management"];
    run.write("management.kubeconfig", run.ok(&management).stdout);
    let given = (resources(&run, ""), run.processes().len());

    one_plan_and_one_apply_reach_into_the_guest(&run);
    the_platform_owns_its_node_classes(&run);
    a_replacement_needs_every_credential_and_role(&run);
    the_guests_objects_are_lost_with_it(&run);

    keeps_secrets(run.ok(&["destroy", "-auto-approve"])).reports_in_order(&[
        "kubernetes_manifest.workload: destroyed",
        "karpenter_node_pool.main: destroyed",
        "openshift_azure_node_class.main: destroyed",
        "hypershift_node_pool.workers: destroyed",
        "hypershift_hosted_cluster.main: destroyed",
        "[\"karpenter-vm/main\"]: destroying",
    ]);
    assert_eq!((resources(&run, ""), run.processes().len()), given);
    assert_eq!(run.ok(&["state", "list"]).stdout, "");
}

fn one_plan_and_one_apply_reach_into_the_guest(run: &Rehearsal) {
    run.write("team.tf", UNREFERENCED);
    run.ok(&["plan"]).says(&["after kubernetes_namespace_v1.team: creates its namespace"]);
    fs::remove_file(run.path("team.tf")).unwrap();

    assert_eq!(guest_changes(run, &[]), each("create"));
    keeps_secrets(run.ok(&["show", "plan.out"])).says(&["after module.operator"]);
    let applied = keeps_secrets(run.ok(&["apply", "plan.out"]));
    run.assert_converged(&[]);

    run.write("guest.kubeconfig", run.ok(&["output", "-raw", "kubeconfig"]).stdout);
    let token = in_guest(run, "config view --raw -o=jsonpath={.users[0].user.token}");
    applied.never_says(&token);
    assert!(!holds(&run.state_dir(), &token));

    let nodes = |label: &str| in_guest(run, &format!("get nodes -l={label} -o=name"));
    let (fixed, bought) =
        (nodes("hypershift.openshift.io/nodePool"), nodes("karpenter.sh/nodepool"));
    assert_eq!(fixed.lines().count(), 2);
    assert_eq!(machines(run), 2 + bought.lines().count());
    let hosts = in_guest(run, "get pods -o=jsonpath={.items[*].spec.nodeName}");
    assert_eq!(hosts.split(' ').filter(|host| bought.contains(&format!("/{host}\n"))).count(), 3);

    run.edit("hosted_cluster.tf", "annotations = {", "annotations = { team = \"a\",");
    assert_eq!(guest_changes(run, &[]), [""; 0]);
    run.ok(&["apply", "plan.out"]).says(&[HOSTED]);
}

fn the_platform_owns_its_node_classes(run: &Rehearsal) {
    assert_eq!(in_guest(run, "get aksnodeclass autonode -o=jsonpath={.spec.osDiskSizeGB}"), "128");
    kubectl(run, "guest", "delete aksnodeclass autonode")
        .exits_with(1)
        .says(&["write an OpenShiftAzureNodeClass"]);

    let default = "openshiftazurenodeclass/default";
    in_guest(run, &format!(r#"patch {default} --type=merge -p={{"spec":{{"osDiskSizeGiB":64}}}}"#));
    in_guest(run, &format!("wait {default} --for=jsonpath={{.metadata.generation}}=3"));
    assert_eq!(in_guest(run, &format!("get {default} -o=jsonpath={{.spec}}")), "");
    in_guest(run, &format!("delete {default}"));
    in_guest(run, &format!("wait {default} --for=create"));
}

/// Applies with the line that has `removed` left out of `file`.
fn fails_without(run: &Rehearsal, file: &str, removed: &str, flags: &[&str]) -> Run {
    let text = fs::read_to_string(run.path(file)).unwrap();
    run.edit(file, removed, &format!("# {removed}"));
    let failure = run.fails(&[&["apply", "-auto-approve"], flags].concat());
    run.write(file, text);
    keeps_secrets(failure)
}

fn a_replacement_needs_every_credential_and_role(run: &Rehearsal) {
    assert_eq!(guest_changes(run, &REPLACE[..1]), each("delete, create"));
    run.fails(&["apply", "-auto-approve", REPLACE[0]])
        .says(&["the hosted cluster, with its nodes", REPLACE[1]]);
    let limits = "timeouts {\n create = \"3s\"\n update = \"3s\"\n}\n  auto_node {";
    run.edit("hosted_cluster.tf", "auto_node {", limits);

    fails_without(run, "modules/iam/main.tf", "disk-fed-id-node", &REPLACE).says(&[
        "PlatformCredentialsFound is False",
        "AADSTS700213",
        "azure-disk-csi-driver-node-sa",
    ]);
    assert_eq!(machines(run), 0);
    run.edit("modules/infrastructure/roles.tf", "karpenter-vm ", "# karpenter-vm ");
    let roles = ["-target=module.infrastructure", "-target=module.iam"];
    run.apply(&roles);
    kubectl(
        run,
        "management",
        "wait -n=clusters hc/autonode --for=condition=Available --timeout=120s",
    )
    .exits_with(0);
    run.fails(&["apply", "-auto-approve"])
        .says(&["AutoNodeEnabled is False", "karpenter has no role for Microsoft.Compute"]);

    run.edit("modules/infrastructure/roles.tf", "# karpenter-vm ", "karpenter-vm ");
    run.edit("hosted_cluster.tf", limits, "auto_node {");
    run.apply(&[]);
    run.assert_converged(&[]);
}

fn the_guests_objects_are_lost_with_it(run: &Rehearsal) {
    let manage = |line: &str| kubectl(run, "management", line).exits_with(0);
    let switch = "set env -n=hypershift deployment/operator ENABLE_STANDALONE_KARPENTER_OPERATOR";
    manage(&format!("{switch}=0"));
    manage("wait -n=clusters hc/autonode --for=condition=AutoNodeEnabled=False");
    manage(&format!("{switch}=1"));

    // Only a running operator lets it go.
    manage("scale -n=hypershift deployment/operator --replicas=0");
    manage("wait -n=hypershift pods --all --for=delete");
    let before = machines(run);
    kubectl(run, "management", "delete -n=clusters hc/autonode --timeout=3s").exits_with(1);
    assert_eq!(machines(run), before);
    manage("scale -n=hypershift deployment/operator --replicas=1");
    manage("wait -n=clusters hc/autonode --for=delete --timeout=120s");
    assert_eq!(machines(run), 0);
    run.ok(&["plan", "-destroy"]).never_says("kubernetes_manifest.workload will be destroyed");
    assert_eq!(guest_changes(run, &[]), each("create"));
    run.ok(&["apply", "plan.out"]);
    assert!(machines(run) > 2);
}
