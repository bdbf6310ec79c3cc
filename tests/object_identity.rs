//! Which edits make another object, and what is lost when they do.

use crate::support::{Folder, Tenant};

const SCOPES: &str = r#"
variable "namespace" { default = null }
variable "label" { default = "a" }
variable "claim" { default = "data" }
resource "kubectl_manifest" "crd" {
  override_namespace = var.namespace
  yaml_body          = <<-YAML
    apiVersion: apiextensions.k8s.io/v1
    kind: CustomResourceDefinition
    metadata: { name: pools.example.test }
    spec:
      group: example.test
      scope: Cluster
      names: { kind: Pool, plural: pools }
      versions: [{ name: v1, served: true, storage: true, schema: { openAPIV3Schema: { type: object } } }]
  YAML
}
resource "kubernetes_manifest" "pool" {
  manifest = { apiVersion = "example.test/v1", kind = "Pool", metadata = { name = "pool", namespace = var.namespace } }
}
resource "kubernetes_manifest" "team" {
  manifest = {
    apiVersion = "v1", kind = "Namespace"
    metadata   = { name = "team", namespace = var.namespace, labels = { a = var.label } }
  }
}
resource "kubectl_manifest" "claim" {
  force_new          = true
  override_namespace = kubernetes_manifest.team.object.metadata.name
  yaml_body          = <<-YAML
    apiVersion: v1
    kind: PersistentVolumeClaim
    metadata: { name: ${var.claim}, labels: { a: one } }
    spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
  YAML
}
resource "kubernetes_manifest" "plain" {
  manifest = {
    apiVersion = "v1", kind = "ConfigMap", metadata = { name = "plain", namespace = var.namespace == null ? null : "" }
    immutable  = true
    data       = { uid = kubernetes_manifest.team.object.metadata.uid }
  }
}
resource "kubernetes_secret" "login" {
  metadata { name = "login" }
}
output "finalizer" { value = kubernetes_manifest.team.object.spec.finalizers[0] }
"#;

#[test]
fn only_a_new_name_or_a_namespace_that_counts_makes_another_object() {
    let run = Tenant::start(SCOPES);
    run.apply(&[]).never_says("differs from the plan");
    assert_eq!(run.ok(&["output", "-raw", "finalizer"]).stdout, "kubernetes");

    let placed = ["-var=namespace=default", "-var=label=b"];
    let updates = [
        "kubectl_manifest.crd: update",
        "kubernetes_manifest.plain: update",
        "kubernetes_manifest.pool: update",
        "kubernetes_manifest.team: update",
    ];
    assert_eq!(run.changes(&placed), updates);
    run.apply(&placed).never_says("differs from the plan");
    run.assert_converged(&placed);
    assert_eq!(run.changes(&["-var=namespace=team", "-offline"]).len(), 3);
    run.apply(&["-var=namespace=team"]).never_says("replace");

    // Another spelling of an object is not another object to manage.
    let twin = r#"resource "kubectl_manifest" "twin" {
      yaml_body = "{apiVersion: example.test/v1, kind: Pool, metadata: {name: pool, namespace: other}}"
    }"#;
    run.write("twin.tf", twin);
    run.fails(&["plan"]).says(&["kubernetes_manifest.pool", "kubectl_manifest.twin"]);

    run.write(
        "twin.tf",
        "moved {\n from = kubernetes_secret.login\n to = kubernetes_secret_v1.login\n}",
    );
    run.edit("main.tf", "\"kubernetes_secret\"", "\"kubernetes_secret_v1\"");
    let uid = run.field("secret/login", ".metadata.uid");
    run.apply(&[]);
    run.assert_converged(&[]);
    assert_eq!(run.field("secret/login", ".metadata.uid"), uid);

    run.fails(&["apply", "-auto-approve", "-var=claim=other"]).says(&["the data on its volume"]);
    run.edit("main.tf", "a: one", "a: two");
    run.fails(&["apply", "-auto-approve"]).says(&["force_new", "the data on its volume"]);
}

#[test]
fn an_object_cannot_be_moved_to_another_type() {
    let moved = "moved {\n from = kubernetes_secret.a\n to = kubernetes_config_map_v1.a\n}";
    Folder::with(moved).fails(&["validate"]).says(&["resources of one type"]);
}

#[test]
fn a_needless_setting_says_why_it_is() {
    let settings = r#"
provider "kubernetes" {
  ignore_annotations = ["a"]
  ignore_labels      = ["a"]
  experiments { manifest_resource = true }
}
provider "kubectl" { apply_retry_count = 3 }
"#;
    let reasons =
        ["Annotations that", "Labels that", "always available", "is retried", "remove it"];
    Folder::with(settings).fails(&["validate"]).says(&reasons);
}
