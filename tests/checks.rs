//! Smoke tests and workload checks, and Secrets that are found by a search.

use std::process::Stdio;

use crate::support::{Folder, Run, Tenant, holds};

const APPLY: [&str; 2] = ["apply", "-auto-approve"];

const SMOKE_TEST: &str = r#"
resource "kubernetes_namespace" "team" {
  metadata { name = "team" }
}
resource "kubernetes_smoke_test" "hello" {
  name      = "hello"
  namespace = "team"
  triggers  = { round = "one" }
  pod_spec = {
    nodeSelector = { agentpool = "system" }
    containers = [{
      name    = "main"
      image   = "busybox"
      command = ["sh", "-c", "echo \u001b[2Jgreetings canary; exit 0"]
      env     = [{ name = "TOKEN", value = sensitive("canary") }]
    }]
  }
  timeouts { create = "60s" }
}
output "log" {
  value     = kubernetes_smoke_test.hello.log
  sensitive = true
}
output "node" { value = kubernetes_smoke_test.hello.node }
"#;

const WORKLOAD_CHECK: &str = r#"
resource "kubernetes_workload_check" "web" {
  name        = "web"
  node_labels = { agentpool = "*", tier = "new" }
  timeouts { create = "2s" }
}
output "nodes" { value = join(",", kubernetes_workload_check.web.nodes) }
"#;

const SEARCH: &str = r#"
data "kubernetes_resources" "tokens" {
  api_version    = "v1"
  kind           = "Secret"
  field_selector = "type=example.com/token"
}
data "kubernetes_resource" "token" {
  api_version = "v1"
  kind        = "Secret"
  metadata { name = data.kubernetes_resources.tokens.objects[0].metadata.name }
}
data "kubernetes_secret_v1" "token" {
  metadata { name = data.kubernetes_resource.token.object.metadata.name }
}
output "token" {
  value     = data.kubernetes_secret_v1.token.data.value
  sensitive = true
}
"#;

#[test]
fn checks_run_once_per_change_and_say_what_is_amiss() {
    let run = Tenant::start(SMOKE_TEST);
    a_smoke_test_runs_once_per_change(&run);
    a_smoke_test_replaces_only_its_own_pod(&run);
    a_workload_is_awaited_on_the_right_nodes(&run);
    a_secret_that_is_searched_for_is_not_stored(&run);
    run.ok(&["destroy", "-auto-approve"]);
    run.kubectl("get deployment web");
}

fn pods(run: &Tenant) -> String {
    run.kubectl("get pods -n=team -o=name")
}

fn a_smoke_test_runs_once_per_change(run: &Tenant) {
    run.apply(&[]).says(&["creates its namespace"]);
    let output = |name: &str| run.ok(&["output", "-raw", name]).stdout;
    assert_eq!(output("log"), "\\u{1b}[2Jgreetings (sensitive)\n");
    assert_eq!(output("node"), run.field("nodes", ".items[0].metadata.name"));
    assert_eq!(pods(run), "");
    run.assert_converged(&[]);
    run.ok(&["drift"]);

    run.edit("main.tf", "\"one\"", "\"two\"");
    assert_eq!(run.changes(&[]), ["kubernetes_smoke_test.hello: delete, create"]);
    run.edit("main.tf", "exit 0", "exit 3");
    let fails_with_its_log = || {
        run.fails(&APPLY)
            .says(&[
                "the smoke test failed",
                "container main exited with code 3",
                "[2Jgreetings (sensitive)",
            ])
            .never_says("\u{1b}");
        assert_eq!(pods(run), "");
    };
    fails_with_its_log();

    // With no right to `pods/log`, the termination message stands in.
    run.sign_in_as_reader("pods,namespaces");
    run.kubectl("create clusterrole runner --verb=create,patch,delete --resource=pods");
    run.kubectl(
        "create clusterrolebinding runner --clusterrole=runner --serviceaccount=default:reader",
    );
    fails_with_its_log();
    run.sign_in_as_owner();
    run.edit("main.tf", "exit 3", "exit 0");
}

fn a_smoke_test_replaces_only_its_own_pod(run: &Tenant) {
    run.edit("main.tf", "\"system\"", "\"absent\"");
    run.edit("main.tf", "60s", "3s");
    run.fails(&APPLY).says(&["did not pass in time", "Unschedulable"]);
    assert_eq!(pods(run), "");

    run.edit("main.tf", "3s", "60s");
    let mut killed = run.hullform(&APPLY);
    let mut killed = killed.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
    run.kubectl("wait --for=create pod/hello -n=team --timeout=60s");
    killed.kill().unwrap();
    killed.wait().unwrap();
    run.edit("main.tf", "\"absent\"", "\"system\"");
    run.apply(&[]);
    assert_eq!(pods(run), "");

    run.edit("main.tf", "60s", "61s");
    assert_eq!(run.changes(&[]), ["kubernetes_smoke_test.hello: update"]);
    run.kubectl("run hello -n=team --image=theirs");
    run.ok(&["apply", "plan.out"]);
    run.edit("main.tf", "\"two\"", "\"three\"");
    run.fails(&APPLY).says(&["already exists", "Pod team/hello"]);
    assert_eq!(run.field("-n=team pod/hello", ".spec.containers[0].image"), "theirs");
}

fn a_workload_is_awaited_on_the_right_nodes(run: &Tenant) {
    run.write("main.tf", WORKLOAD_CHECK);
    run.kubectl("create deployment web --image=web --replicas=2");
    run.kubectl("rollout status deployment web");
    run.kubectl("label nodes --all tier=old");
    run.fails(&[&APPLY[..], &["-target=kubernetes_workload_check.web"]].concat())
        .says(&["did not pass in time", "lacks the label tier=new"]);

    run.kubectl("label nodes --all --overwrite tier=new");
    run.write("namespace.tf", SMOKE_TEST.split("resource \"kubernetes_smoke").next().unwrap());
    run.apply(&[]);
    let nodes = run.ok(&["output", "-raw", "nodes"]).stdout;
    assert_eq!(nodes, run.field("nodes", ".items[0].metadata.name"));

    run.kubectl("scale deployment web --replicas=0");
    run.assert_converged(&[]);
    run.fails(&[&APPLY[..], &["-replace=kubernetes_workload_check.web"]].concat())
        .says(&["it asks for no pods"]);
}

fn a_secret_that_is_searched_for_is_not_stored(run: &Tenant) {
    let (plain, encoded) = ("canary-token", "Y2FuYXJ5LXRva2Vu");
    run.kubectl(&format!(
        "create secret generic found --type=example.com/token --from-literal=value={plain} --save-config"
    ));
    run.write("main.tf", SEARCH);
    run.changes(&[]);
    let applied = run.ok(&["apply", "plan.out"]);
    assert_eq!(run.ok(&["output", "-raw", "token"]).stdout, plain);
    let shown = [applied, run.ok(&["show", "-json"]), run.ok(&["show", "-json", "plan.out"])];
    for secret in [plain, encoded] {
        assert!(!shown.iter().map(Run::all).any(|text| text.contains(secret)));
        assert!(!holds(&run.path("hullform.state"), secret));
    }
}

#[test]
fn a_check_that_cannot_work_is_refused_at_once() {
    let refused = |kind: &str, arguments: &str, texts: &[&str]| {
        let block = format!("resource \"kubernetes_{kind}\" \"a\" {{\n{arguments}\n}}");
        Folder::with(&block).fails(&["validate"]).says(&["main.tf"]).says(texts);
    };
    refused("smoke_test", "name = \"a\"\npod_spec = \"b\"", &["a list of `containers`"]);
    refused(
        "smoke_test",
        "name = \"a/b\"\npod_spec = { restartPolicy = \"Always\", containers = [{}] }",
        &["invalid `name`", "can only be \"Never\""],
    );
    refused(
        "workload_check",
        "name = \"a\"\nkind = \"Job\"\ntimeouts { create = \"soon\" }",
        &["invalid `kind`", "invalid duration"],
    );
}
