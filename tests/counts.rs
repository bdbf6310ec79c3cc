//! What makes a run fast, counted: requests, processes, syncs and the size of the state.

use crate::support::{Folder, Run, Tenant};

const OBJECTS: &str = r#"
    resource "kubernetes_manifest" "setting" {
      count = 120
      manifest = {
        apiVersion = "v1"
        kind       = "ConfigMap"
        metadata   = { name = "setting-${count.index}", namespace = "default" }
        data       = { index = tostring(count.index) }
      }
    }"#;

const RELEASES: &str = r#"
    resource "helm_release" "app" {
      count = 3
      name  = "app-${count.index}"
      chart = "./app"
    }"#;

const TEMPLATE: &str = "{{ range until 10 }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: '{{ $.Release.Name }}-{{ . }}'}
{{ end }}";

fn traced(folder: &Folder, arguments: &[&str]) -> Run {
    let mut command = folder.hullform(arguments);
    command.env("HULLFORM_LOG", "names");
    Run::of(command)
}

/// How many lines of the trace have all of `words`.
fn count(run: &Run, words: &[&str]) -> usize {
    let trace = run.stderr.lines().filter(|line| line.starts_with('['));
    trace.filter(|line| words.iter().all(|word| line.contains(word))).count()
}

/// Lists of ConfigMaps, reads of single ones, and writes or dry runs.
fn requests(run: &Run) -> [usize; 3] {
    [["GET", "/configmaps?"], ["GET", "/configmaps/"], ["PATCH", "/configmaps/"]]
        .map(|words| count(run, &words))
}

#[test]
fn many_objects_are_read_with_one_list_and_no_helm() {
    let tenant = Tenant::start(OBJECTS);
    // A slow machine may let a few reads start before the list is worth making.
    let assert_one_list = |run: &Run, writes| {
        let [lists, reads, written] = requests(run);
        assert!(lists == 1 && reads < 20 && written == writes, "{}", run.stderr);
        assert_eq!(count(run, &["GET", "/api/v1 "]), 1, "discovery\n{}", run.stderr);
    };
    assert_one_list(&traced(&tenant, &["plan", "-out=plan"]).says(&["120 to add"]), 120);
    assert_eq!(requests(&traced(&tenant, &["apply", "plan"]).exits_with(0)), [0, 120, 120]);
    assert_one_list(&traced(&tenant, &["plan", "-detailed-exitcode"]).exits_with(0), 0);
    assert_one_list(&traced(&tenant, &["drift"]).exits_with(0), 0);

    // Neither an edit nor a deletion hides in the list, nor behind the lack of a right to list.
    tenant.patch("configmap/setting-70", "kubectl-edit", r#"{"data":{"index":"x"}}"#);
    tenant.kubectl("delete configmap setting-90");
    let found = ["setting[70]", "setting[90]"];
    let drift = traced(&tenant, &["drift"]).exits_with(2).says(&found);
    assert_eq!(count(&drift, &["GET", "/configmaps/setting-90", "404"]), 1);
    tenant.sign_in_as_reader("configmaps");
    tenant.kubectl(
        r#"patch clusterrole reader --type=json -p=[{"op":"remove","path":"/rules/0/verbs/1"}]"#,
    );
    tenant.kubectl("auth can-i get configmaps --as=system:serviceaccount:default:reader");
    assert_eq!(requests(&traced(&tenant, &["drift"]).exits_with(2).says(&found)), [1, 120, 0]);
    tenant.sign_in_as_owner();

    tenant.edit("main.tf", "120", "121");
    tenant.kubectl("create configmap setting-120");
    tenant.fails(&["plan"]).says(&["setting-120", "already exists"]);

    tenant.write("main.tf", RELEASES);
    tenant.chart("app", &[("templates/settings.yaml", TEMPLATE)]);
    let apply = traced(&tenant, &["apply", "-auto-approve"]).exits_with(0);
    assert!(count(&apply, &["] helm "]) >= 3, "{}", apply.stderr);
    for command in [&["plan", "-detailed-exitcode"][..], &["drift"]] {
        let run = traced(&tenant, command).exits_with(0);
        assert_eq!(count(&run, &["] helm "]), 0, "{}", run.stderr);
    }
}

#[test]
fn steps_that_wait_do_not_each_take_a_socket() {
    let wait = r#"count = 200
      wait { fields = { "data.ready" = "yes" } }
      timeouts { create = "5s" }"#;
    let tenant = Tenant::start(&OBJECTS.replace("count = 120", wait));
    let apply = tenant.hullform(&["apply", "-auto-approve"]);
    let mut limited = std::process::Command::new("/bin/sh");
    limited.args(["-c", r#"ulimit -n 110 && exec "$@""#, "sh"]);
    limited.arg(apply.get_program()).args(apply.get_args());
    limited.env_clear().envs(apply.get_envs().filter_map(|(name, value)| Some((name, value?))));
    limited.current_dir(tenant.path("."));
    Run::of(limited).exits_with(1).says(&["data.ready"]).never_says("Too many open files");
}

#[test]
fn steps_share_syncs_and_the_state_grows_with_its_objects() {
    let state_of = |instances: usize| {
        let folder = Folder::with(&format!(
            r#"
            module "first" {{
              source = "./part"
              count  = {instances}
            }}
            module "second" {{
              source = "./part"
              count  = {instances}
              input  = module.first[count.index].id
            }}"#
        ));
        let part = r#"
            variable "input" { default = "" }
            resource "terraform_data" "it" { input = var.input }
            output "id" { value = terraform_data.it.id }"#;
        folder.write("part/main.tf", part);
        // The larger plan is printed in several pages.
        let shown = folder.apply(&[]).stdout;
        assert_eq!(shown.matches(" will be created\n").count(), 2 * instances);
        folder.ok(&["state", "pull"])
    };
    let (small, large) = (state_of(30), state_of(300));
    assert!(large.stdout.len() < small.stdout.len() * 11);
    // Each sync raises the serial by one. By itself, each of the 600 steps would make two.
    let syncs = large.json()["serial"].as_u64().unwrap();
    assert!(syncs < 600, "{syncs}");
}
