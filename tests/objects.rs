//! Single objects on a real API server: their types, their fields' owners, and their deletion.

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

const SHARED: &str = r#"
resource "kubernetes_manifest" "app" {
  manifest = {
    apiVersion = "apps/v1", kind = "Deployment"
    metadata   = { name = "app", labels = { size = "1000", edited = "a", shared = "a", held = "a" } }
    spec = {
      replicas = 0
      selector = { matchLabels = { app = "one" } }
      template = {
        metadata = { labels = { app = "one" }, annotations = {} }
        spec = {
          tolerations = []
          volumes     = [{ name = "scratch", emptyDir = {} }]
          containers = [{
            name      = "app", image = "one", args = null
            resources = { limits = { cpu = 1000, memory = "1024Gi" }, requests = { cpu = "1000m" } }
            livenessProbe = { tcpSocket = { port = 80 } }
          }]
        }
      }
    }
  }
  # manager
}
resource "kubernetes_manifest" "hooks" {
  manifest = {
    apiVersion = "admissionregistration.k8s.io/v1", kind = "ValidatingWebhookConfiguration"
    metadata   = { name = "hooks" }
    webhooks = [{
      name = "a.example.test", sideEffects = "None", admissionReviewVersions = ["v1"], timeoutSeconds = 5
      clientConfig      = { service = { name = "absent", namespace = "default" } }
      namespaceSelector = { matchExpressions = [{ key = "team", operator = "Exists" }] }
    }]
  }
}
"#;

#[test]
fn only_declared_fields_count_and_other_managers_keep_theirs() {
    let run = Tenant::start(SHARED);
    let app = "deployment/app";
    let container =
        |field: &str| run.field(app, &format!(".spec.template.spec.containers[0].{field}"));
    run.apply(&[]);
    assert_eq!(
        container("resources"),
        r#"{"limits":{"cpu":"1k","memory":"1Ti"},"requests":{"cpu":"1"}}"#
    );
    assert_eq!(run.field(app, ".spec.template.spec.volumes[0].emptyDir"), "{}");
    run.assert_converged(&[]);
    run.kubectl("label deployment/app --overwrite size=1k");
    run.run(&["drift"]).exits_with(2).says(&[r#""1000" -> "1k""#]);

    let hooks = "validatingwebhookconfiguration/hooks";
    let added = r#"{"key":"kubernetes.azure.com/managedby","operator":"NotIn","values":["aks"]}"#;
    let patch = format!(
        r#"[{{"op":"add","path":"/webhooks/0/namespaceSelector/matchExpressions/-","value":{added}}}]"#
    );
    run.kubectl(&format!(
        "patch {hooks} --type=json --field-manager=admissionsenforcer -p={patch}"
    ));
    assert_eq!(run.changes(&[]), ["kubernetes_manifest.app: update"]);
    run.edit("main.tf", "timeoutSeconds = 5", "timeoutSeconds = 6");

    // Fields that are dropped from the configuration: one edited, one co-owned, one a controller's.
    run.kubectl("label deployment/app --overwrite edited=b");
    run.owner.write(
        "shared.yaml",
        "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: app, labels: {shared: a}}}",
    );
    run.kubectl("apply --server-side -f shared.yaml");
    run.patch(app, "operator", r#"{"metadata":{"labels":{"held":"b","theirs":"b"}}}"#);
    run.kubectl(r#"patch deployment/app --type=json -p=[{"op":"replace","path":"/spec/template/spec/containers/0/livenessProbe/tcpSocket/port","value":81}]"#);
    run.edit("main.tf", r#", edited = "a", shared = "a", held = "a""#, "");
    run.edit("main.tf", "tcpSocket", "httpGet");
    run.apply(&[])
        .says(&["metadata.labels.held is no longer declared, and stays: operator holds it"]);
    assert_eq!(run.field(app, ".metadata.labels"), r#"{"held":"b","size":"1000","theirs":"b"}"#);
    assert_eq!(
        [container("livenessProbe.tcpSocket"), container("livenessProbe.httpGet.port")],
        ["", "80"]
    );
    assert_eq!(run.field(hooks, ".webhooks[0].namespaceSelector.matchExpressions[1]"), added);
    run.assert_converged(&[]);

    run.patch(app, "autoscaler", r#"{"spec":{"replicas":2}}"#);
    let warning = "spec.replicas is held by autoscaler, so apply will be refused";
    run.sign_in_as_reader("deployments,validatingwebhookconfigurations");
    run.ok(&["plan"]).says(&[warning, "not checked"]);
    run.sign_in_as_owner();
    run.fails(&["apply", "-auto-approve"]).says(&[warning, "force_conflicts = true"]);
    assert_eq!(run.field(app, ".spec.replicas"), "2");

    run.edit(
        "main.tf",
        "# manager",
        "field_manager {\n name = \"renamed\"\n force_conflicts = true\n}",
    );
    run.apply(&[]).says(&["spec.replicas is taken from autoscaler"]);
    assert_eq!(run.field(app, ".spec.replicas"), "0");
    let managers = run.field(app, ".metadata.managedFields[*].manager");
    assert!(managers.contains("renamed") && !managers.contains("hullform"), "{managers}");

    run.edit("main.tf", " force_conflicts = true\n}", "}\n computed_fields = [\"spec.replicas\"]");
    run.apply(&[]);
    run.patch(app, "autoscaler", r#"{"spec":{"replicas":3}}"#);
    run.assert_converged(&[]);
    run.edit("main.tf", "image = \"one\"", "image = \"two\"");
    run.apply(&[]).never_says("held by");
    assert_eq!([run.field(app, ".spec.replicas"), container("image")], ["3", "two"]);
    run.assert_converged(&[]);
}

const FIXED: &str = r#"
resource "terraform_data" "later" { input = "first" }
resource "kubernetes_manifest" "app" {
  manifest = {
    apiVersion = "apps/v1", kind = "Deployment", metadata = { name = "app" }
    spec = {
      replicas = 0
      selector = { matchLabels = { app = "one" } }
      template = {
        metadata = { labels = { app = "one", } }
        spec     = { containers = [{ name = "app", image = "a" }] }
      }
    }
  }
}
resource "kubernetes_config_map" "sealed" {
  metadata { name = "sealed" }
  immutable = true
  data      = { a = terraform_data.later.output }
}
resource "kubectl_manifest" "binding" {
  yaml_body = <<-YAML
    apiVersion: rbac.authorization.k8s.io/v1
    kind: RoleBinding
    metadata: { name: binding }
    roleRef: { apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view }
  YAML
}
resource "kubectl_manifest" "crd" {
  yaml_body = <<-YAML
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: { name: pools.example.test }
    spec:
      group: example.test
      scope: Cluster
      names: { kind: Pool, plural: pools }
      versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  properties:
                    size: { type: integer }
                    limits:
                      type: object
                      additionalProperties: { x-kubernetes-int-or-string: true }
                    zone:
                      type: string
                      enum: [east, west]
                      x-kubernetes-validations: [{ rule: self == oldSelf }]
  YAML
}
resource "kubernetes_manifest" "pool" {
  manifest = {
    apiVersion = "example.test/v1", kind = "Pool", metadata = { name = "pool" }
    spec       = { zone = "east", size = 1, limits = { cpu = 1000 } }
  }
  timeouts { delete = "2s" }
}
"#;

/// One fixed field of each of these kinds depends on `var.b`.
const KINDS: &str = r#"
variable "b" { default = false }
locals {
  word = var.b ? "b" : "a"
  pod  = { restartPolicy = "Never", containers = [{ name = "a", image = "a", args = [local.word] }] }
  kinds = {
    "batch/v1 Job" = { spec = { suspend = true, template = { spec = local.pod } } }
    "v1 Pod"       = { spec = merge(local.pod, { schedulingGates = [{ name = "example.test/never" }] }) }
    "v1 Service"   = { spec = { clusterIP = var.b ? "None" : "10.0.0.77", ports = [{ port = 80 }] } }
    "v1 Secret"    = { type = "example.test/${local.word}" }
    "v1 PersistentVolumeClaim" = {
      spec = { storageClassName = local.word, accessModes = ["ReadWriteOnce"], resources = { requests = { storage = "1Gi" } } }
    }
    "storage.k8s.io/v1 StorageClass"     = { provisioner = "example.test/a", parameters = { a = local.word } }
    "scheduling.k8s.io/v1 PriorityClass" = { value = var.b ? 2 : 1 }
    "apps/v1 StatefulSet" = { spec = {
      replicas = 0, serviceName = local.word, selector = { matchLabels = { a = "a" } }
      template = { metadata = { labels = { a = "a" } }, spec = { containers = [{ name = "a", image = "a" }] } }
    } }
  }
}
resource "kubernetes_manifest" "kinds" {
  for_each = local.kinds
  manifest = merge(each.value, { apiVersion = split(" ", each.key)[0], kind = split(" ", each.key)[1], metadata = { name = "fixed" } })
}
"#;

#[test]
fn an_immutable_field_replaces_an_invalid_value_does_not_and_a_finalizer_is_respected() {
    let run = Tenant::start(FIXED);
    run.write("kinds.tf", KINDS);
    run.apply(&[]);
    // The table that an offline plan goes by agrees with the server.
    let by_server = run.changes(&["-var=b=true"]);
    assert_eq!(
        by_server.iter().filter(|change| change.ends_with("delete, create")).count(),
        8,
        "{by_server:?}"
    );
    run.fails(&["apply", "plan.out"]).says(&["the data on its volume"]);
    assert_eq!(run.changes(&["-var=b=true", "-offline"]), by_server);
    run.write("kinds.tf", "");
    run.apply(&[]);

    let refused = |old: &str, new: &str, says: &[&str]| {
        run.edit("main.tf", old, new);
        run.fails(&["plan"]).says(says).never_says("replaced");
        run.edit("main.tf", new, old);
    };
    refused("replicas = 0", "replicas = -1", &["main.tf:7", "spec.replicas: Invalid value"]);
    refused("replicas = 0", "replicaz = 0", &["main.tf:7", "field not declared"]);
    refused("app = \"one\" }", "app = \"lone\" }", &["does not match template"]);
    refused("kind: ClusterRole", "kind: Group", &["roleRef.kind: Unsupported value"]);

    // A controller that respells a quantity, and so comes to hold it, is no rival.
    run.patch("pool/pool", "controller", r#"{"spec":{"limits":{"cpu":"1k"}}}"#);
    run.assert_converged(&[]);
    run.edit("main.tf", "size = 1", "size = 2");
    run.apply(&[]).never_says("warning");
    assert_eq!(run.field("pool/pool", ".spec.size"), "2");

    run.edit("main.tf", "\"one\"", "\"two\"");
    run.edit("main.tf", "\"first\"", "\"second\"");
    run.edit("main.tf", "name: view", "name: edit");
    let expected = [
        "kubectl_manifest.binding: delete, create",
        "kubernetes_config_map.sealed: delete, create",
        "kubernetes_manifest.app: delete, create",
        "terraform_data.later: update",
    ];
    assert_eq!(run.changes(&["-offline"]), expected);
    run.sign_in_as_reader("deployments,configmaps,rolebindings,pools,customresourcedefinitions");
    assert_eq!(run.changes(&[]), expected);
    run.sign_in_as_owner();
    assert_eq!(run.changes(&[]), expected);
    run.ok(&["show", "plan.out"]).says(&["roleRef cannot be changed in place"]);
    run.ok(&["apply", "plan.out"]);
    run.assert_converged(&[]);
    assert_eq!(run.field("configmap/sealed", ".data.a"), "second");

    refused("zone = \"east\"", "zone = \"north\"", &["spec.zone"]);
    run.edit("main.tf", "zone = \"east\"", "zone = \"west\"");
    assert_eq!(run.changes(&[]), ["kubernetes_manifest.pool: delete, create"]);
    run.ok(&["apply", "plan.out"]);

    run.patch("pool/pool", "controller", r#"{"metadata":{"finalizers":["example.test/hold"]}}"#);
    let blocker = "Pool pool: held by finalizer example.test/hold";
    let destroy = || run.run(&["destroy", "-auto-approve"]);
    for _ in 0..2 {
        destroy().exits_with(1).reports_in_order(&[blocker, "not deleted in time", blocker]);
        assert_eq!(run.field("pool/pool", ".metadata.finalizers[0]"), "example.test/hold");
    }
    run.patch("pool/pool", "controller", r#"{"metadata":{"finalizers":null}}"#);
    destroy().exits_with(0);
    assert_eq!(run.ok(&["state", "list"]).stdout, "");
}
