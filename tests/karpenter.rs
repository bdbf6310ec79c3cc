//! `examples/karpenter`, from an empty subscription and back to one.
//!
//! With `HULLFORM_CHART_MIRROR` set, the same test runs on the published chart.

use std::fs;

use crate::support::{Folder, Rehearsal, holds};

const IDENTITY: &str = "modules/karpenter/identity.tf";
const RELEASE: &str = "modules/karpenter/main.tf";
const STORMFORGE_SECRET: &str = "a-secret-of-stormforge";

#[test]
fn it_needs_its_credential_and_roles_and_keeps_them_until_its_machines_are_gone() {
    let run = Rehearsal::start(Folder::example("karpenter"));
    let credentials = format!(r#"{{ client_id = "id", client_secret = "{STORMFORGE_SECRET}" }}"#);
    run.write("1.auto.tfvars", format!("stormforge_credentials = {credentials}"));

    let planned = run.ok(&["plan", "-out=first.out"]);
    let applied = run
        .ok(&["apply", "first.out"])
        .warns_only_of_secrets()
        .reports_in_order(&["credential.karpenter: created", "release.karpenter: creating"])
        .reports_in_order(&["Operator\"]: created", "release.karpenter: creating"])
        .reports_in_order(&[
            "release.karpenter: created",
            "node_class.general: creating",
            "node_pool.general: created",
            "inflate: creating",
        ]);
    run.assert_converged(&[]);
    run.use_cluster("azurerm_kubernetes_cluster.main");
    run.assert_pods_run_on_machines("app=inflate", 2);
    assert_eq!(run.helm(&["list", "-A", "-q"]).stdout, "karpenter\nstormforge-agent\n");
    let printed = planned.all() + &applied.all();
    assert!(!printed.contains(STORMFORGE_SECRET));
    the_bootstrap_token_stays_in_its_secret(&run, printed);

    // The cluster stays for now, so a machine that Karpenter had no time to delete would show.
    let access = ["federated_identity_credential.karpenter", "role_assignment.node_group"];
    let [credential, roles] = access.map(|it| format!("-target=module.karpenter.azurerm_{it}"));
    let teardown = ["node_pool.general: destroyed", "release.karpenter: destroying"];
    run.ok(&["destroy", "-auto-approve", &credential, &roles])
        .reports_in_order(&teardown)
        .reports_in_order(&["release.karpenter: destroyed", "credential.karpenter: destroying"])
        .reports_in_order(&["release.karpenter: destroyed", "Machine Contributor\"]: destroying"]);
    assert_eq!(run.machines().len(), 0);
    assert_eq!(run.each("nodeclaims", ".metadata.name"), [""; 0]);

    without_a_role_or_the_credential_it_fails_and_says_why(&run);
    // An optional setting may be empty.
    run.edit(RELEASE, "var.cluster.kubelet_identity[0].client_id", "\"\"");
    run.apply(&[]);
    run.ok(&["destroy", "-auto-approve"]).reports_in_order(&teardown);
    run.assert_nothing_is_left();
}

fn the_bootstrap_token_stays_in_its_secret(run: &Rehearsal, mut printed: String) {
    let tokens = "secrets -n kube-system --field-selector=type=bootstrap.kubernetes.io/token";
    let name = &run.each(tokens, ".metadata.name")[0];
    let field = |filter: &str| {
        let output = format!(r#"-o=go-template={{{{index .data "token-secret"{filter}}}}}"#);
        run.kubectl(&["get", "secret", "-n=kube-system", name, &output]).exits_with(0).stdout
    };
    run.ok(&["plan", "-out=second.out"]);
    for command in ["show -json second.out", "show -json", "output -json"] {
        printed += &run.ok(&command.split(' ').collect::<Vec<_>>()).all();
    }
    printed += &run.helm(&["get", "all", "karpenter", "-n=kube-system"]).exits_with(0).stdout;
    assert!(printed.contains(name) && holds(&run.state_dir(), name));
    for secret in [field(""), field(" | base64decode")] {
        assert!(secret.len() >= 16 && !printed.contains(&secret));
        assert!(!holds(&run.state_dir(), &secret) && !holds(&run.path(""), &secret));
    }
}

/// Leaves the files as they were.
fn without_a_role_or_the_credential_it_fails_and_says_why(run: &Rehearsal) {
    let originals = [IDENTITY, RELEASE].map(|name| (name, fs::read(run.path(name)).unwrap()));
    let fails = || run.fails(&["apply", "-auto-approve"]).never_says("node_pool.general: creating");
    run.edit(RELEASE, "  values = [{", "  timeout = 6\n  values = [{");

    let credential = r#"resource "azurerm_federated_identity_credential" "karpenter" {"#;
    run.edit(IDENTITY, "    \"Virtual Machine Contributor\",\n", "");
    run.edit(IDENTITY, credential, &format!("{credential}\n  count = 0"));
    fails().says(&["could not get an Azure token", "AADSTS700213"]);

    run.edit(IDENTITY, "\n  count = 0", "");
    fails().says(&["AuthorizationFailed", "Virtual Machine Contributor"]);
    originals.into_iter().for_each(|(name, text)| run.write(name, text));
}
