//! Immutable fields, invalid values and finalizers.

use crate::support::Tenant;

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
