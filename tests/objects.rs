//! The typed resources and the data sources, on a real API server.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::{Tenant, holds};

const TYPED: &str = r#"
resource "kubernetes_namespace_v1" "team" {
  metadata { name = "team" }
  wait_for_default_service_account = true
}
resource "kubernetes_config_map" "settings" {
  metadata {
    generate_name = "settings-"
    namespace     = "team"
    labels        = {}
  }
  data        = { mode = "fast", spare = "x" }
  binary_data = { blob = "/w==" }
}
resource "kubernetes_secret_v1" "login" {
  metadata { name = "login" }
  data        = { password = "canary-one" }
  binary_data = { blob = "/w==" }
}
resource "kubernetes_service_account" "robot" {
  metadata { name = "robot" }
  image_pull_secret { name = "login" }
}
resource "kubernetes_secret" "token" {
  metadata {
    name        = "robot-token"
    annotations = { "kubernetes.io/service-account.name" = kubernetes_service_account.robot.metadata[0].name }
  }
  type = "kubernetes.io/service-account-token"
}
output "settings" { value = kubernetes_config_map.settings.metadata[0].name }
output "token" {
  value     = kubernetes_secret.token.data.token
  sensitive = true
}
"#;

const SOURCES: &str = r#"
data "kubernetes_secret" "theirs" {
  metadata { name = "theirs" }
}
data "kubernetes_config_map_v1" "absent" {
  metadata { name = "absent" }
}
data "kubernetes_config_map" "settings" {
  metadata {
    name      = kubernetes_config_map.settings.metadata[0].name
    namespace = "team"
  }
}
data "kubernetes_service" "api" {
  metadata { name = "kubernetes" }
}
data "kubernetes_namespace" "system" {
  metadata { name = "kube-system" }
}
data "kubernetes_nodes" "system" {
  metadata { labels = { agentpool = "system" } }
}
data "kubernetes_resources" "namespaces" {
  api_version    = "v1"
  kind           = "Namespace"
  field_selector = "metadata.name=team"
}
output "password" {
  value     = data.kubernetes_secret.theirs.data.password
  sensitive = true
}
output "found" {
  value = join(" ", [
    data.kubernetes_config_map_v1.absent.data == null,
    data.kubernetes_config_map.settings.data.mode,
    data.kubernetes_service.api.spec[0].port[0].port,
    data.kubernetes_service.api.spec[0].cluster_ip == data.kubernetes_service.api.spec[0].cluster_ips[0],
    data.kubernetes_namespace.system.spec[0].finalizers[0],
    length(data.kubernetes_nodes.system.nodes),
    data.kubernetes_nodes.system.nodes[0].metadata[0].labels.agentpool,
    join(",", data.kubernetes_resources.namespaces.objects[*].metadata.name),
  ])
}
"#;

#[test]
fn typed_objects_are_written_read_and_imported() {
    let run = Tenant::start(TYPED);
    run.apply(&[]).never_says("canary-one").never_says("differs from the plan");
    run.assert_converged(&[]);
    let output = |name: &str| run.ok(&["output", "-raw", name]).stdout;
    let settings = format!("-n=team configmap/{}", output("settings"));
    assert_eq!(run.field(&settings, ".binaryData.blob"), "/w==");
    assert_eq!(
        run.field("secret/login", ".data"),
        r#"{"blob":"/w==","password":"Y2FuYXJ5LW9uZQ=="}"#
    );
    let issued = run.kubectl("get secret robot-token -o=go-template={{.data.token|base64decode}}");
    assert_eq!(output("token"), issued);

    // A new resource version is no drift, but a new value is.
    run.kubectl(&format!("annotate {settings} theirs=1"));
    run.assert_converged(&[]);
    run.patch("secret/login", "kubectl-edit", r#"{"stringData":{"password":"canary-two"}}"#);
    run.edit("main.tf", ", spare = \"x\"", "");
    run.apply(&[])
        .says(&["login has changed"])
        .never_says("canary")
        .never_says("differs from the plan");
    assert_eq!(run.field("secret/login", ".data.password"), "Y2FuYXJ5LW9uZQ==");
    assert_eq!(run.field(&settings, ".data"), r#"{"mode":"fast"}"#);

    run.owner.write("theirs.yaml", "---\n{apiVersion: v1, kind: Secret, metadata: {name: theirs}, stringData: {password: canary-three}}");
    run.kubectl("apply -f theirs.yaml");
    run.write("sources.tf", SOURCES);
    run.changes(&[]);
    run.ok(&["apply", "plan.out"]).never_says("canary");
    assert_eq!(output("found"), "true fast 443 true kubernetes 1 system team");
    assert_eq!(output("password"), "canary-three");
    for stored in ["hullform.state", "plan.out"].map(|name| run.path(name)) {
        assert!(!holds(&stored, "canary-three") && !holds(&stored, "Y2FuYXJ5LXRocmVl"));
    }
    let raw = |part: &str| {
        let source = "data \"kubernetes_resource\" \"raw\" {\n api_version = \"v1\"\n kind = \"Secret\"\n metadata { name = \"theirs\" }\n}";
        run.write(
            "sources.tf",
            format!(
                "{source}\noutput \"raw\" {{ value = data.kubernetes_resource.raw.object.{part} }}"
            ),
        );
        run.run(&["plan"]).never_says("canary")
    };
    raw("type").exits_with(0).says(&["Opaque"]);
    raw("data").exits_with(1).says(&["refers to sensitive values"]);
    raw("metadata.annotations").exits_with(1).says(&["refers to sensitive values"]);
    run.edit("sources.tf", "metadata.annotations }", "data.password }");
    run.edit("sources.tf", "{ value = data", "{\nsensitive = true\nvalue = data");
    run.edit("sources.tf", "password }", "password\n}");
    run.changes(&[]);
    run.ok(&["apply", "plan.out"]);
    let encoded = run.ok(&["output", "-raw", "raw"]).stdout;
    assert_eq!(encoded, run.field("secret/theirs", ".data.password"));
    assert!(
        !holds(&run.path("hullform.state"), &encoded) && !holds(&run.path("plan.out"), &encoded)
    );

    // Imports, into a state that has forgotten everything.
    let imports = [
        ("kubernetes_namespace_v1.team", "team".to_owned()),
        ("kubernetes_config_map.settings", format!("team/{}", output("settings"))),
        ("kubernetes_secret_v1.login", "default/login".to_owned()),
        ("kubernetes_service_account.robot", "default/robot".to_owned()),
        ("kubernetes_secret.token", "default/robot-token".to_owned()),
        ("kubernetes_secret.theirs", "default/theirs".to_owned()),
        ("kubernetes_manifest.raw", "apiVersion=v1,kind=ConfigMap,name=raw".to_owned()),
        ("kubectl_manifest.text", "v1//ConfigMap//text//default".to_owned()),
    ];
    run.kubectl("create configmap raw --from-literal=a=1 --from-literal=undeclared=2");
    run.kubectl("create configmap text --from-literal=a=1");
    std::fs::remove_dir_all(run.path("hullform.state")).unwrap();
    let blocks = imports.map(|(to, id)| format!("import {{\n to = {to}\n id = \"{id}\"\n}}\n"));
    run.write("sources.tf", blocks.concat() + ADOPTED);
    assert_eq!(run.changes(&[]), [""; 0]);
    run.edit("sources.tf", "a = \"1\"", "a = \"3\"");
    assert_eq!(run.changes(&[]), ["kubernetes_manifest.raw: update"]);
    run.ok(&["apply", "plan.out"]);
    run.assert_converged(&[]);
    assert_eq!(run.field("configmap/raw", ".data"), r#"{"a":"3","undeclared":"2"}"#);
    assert_eq!(run.field("secret/theirs", ".data.password"), "Y2FuYXJ5LXRocmVl");

    // A policy's refusal is only a warning. This one also keeps a new namespace waiting.
    run.owner.write("policy.yaml", NO_ACCOUNTS);
    run.kubectl("apply -f policy.yaml");
    run.write(
        "slow.tf",
        "resource \"kubernetes_service_account\" \"a\" {\n metadata { name = \"a\" }\n}",
    );
    let is_enforced = |_| run.ok(&["plan"]).all().contains("the cluster would refuse this now");
    assert!((0..100).any(is_enforced));

    // Killed while it waits, a create with a generated name finds its object again.
    run.write("slow.tf", SLOW);
    kill_at(&run, "waiting for ServiceAccount");
    run.edit("slow.tf", "account = true", "account = false");
    run.apply(&[]);
    assert_eq!(run.kubectl("get namespaces -o=name").matches("namespace/slow-").count(), 1);
}

const ADOPTED: &str = r#"
resource "kubernetes_secret" "theirs" {
  metadata { name = "theirs" }
}
resource "kubernetes_manifest" "raw" {
  manifest = { apiVersion = "v1", kind = "ConfigMap", metadata = { name = "raw" }, data = { a = "1" } }
  timeouts { create = "1m" }
}
resource "kubectl_manifest" "text" {
  yaml_body = "{apiVersion: v1, kind: ConfigMap, metadata: {name: text}, data: {a: '1'}}"
}
"#;

const SLOW: &str = r#"
resource "kubernetes_namespace" "slow" {
  metadata { generate_name = "slow-" }
  wait_for_default_service_account = true
}
"#;

const NO_ACCOUNTS: &str = r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: { name: no-accounts }
spec:
  matchConstraints:
    resourceRules: [{ apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts] }]
  validations: [{ expression: "false" }]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: { name: no-accounts }
spec: { policyName: no-accounts, validationActions: [Deny] }
"#;

fn kill_at(run: &Tenant, cue: &str) {
    let mut apply = run.hullform(&["apply", "-auto-approve"]);
    let mut child = apply.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().contains(cue)), "no {cue:?}");
    child.kill().unwrap();
    child.wait().unwrap();
}
