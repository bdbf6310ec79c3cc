//! Manifests that are written in YAML, several to a file, with values that only apply can tell.

use crate::support::{Folder, Tenant};

const TEMPLATED: &str = r#"
terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}
provider "kubectl" { load_config_file = false }
resource "terraform_data" "later" { input = "first" }
data "kubectl_path_documents" "all" {
  pattern        = "${path.module}/manifests/*.yaml"
  vars           = { owner = terraform_data.later.output, name = "settings" }
  sensitive_vars = { password = "canary-one" }
}
resource "kubectl_manifest" "all" {
  for_each  = data.kubectl_path_documents.all.manifests
  yaml_body = each.value
}
"#;

const MANIFESTS: &str = r#"# Only a comment.
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: ${name}
  namespace: team
data:
  owner: ${owner}
  mode: shown-in-plan
--- # The order does not matter.
apiVersion: v1
kind: ConfigMap
metadata: { name: private, namespace: team }
data: { url: "db://${password}@host" }
---
apiVersion: v1
kind: List
items:
  - { apiVersion: v1, kind: Namespace, metadata: { name: team } }
  - apiVersion: v1
    kind: Secret
    metadata: { name: login, namespace: team }
    stringData: { key: canary-two }
"#;

const KEYS: [&str; 4] = [
    "/api/v1/namespaces/team",
    "/api/v1/namespaces/team/configmaps/private",
    "/api/v1/namespaces/team/configmaps/settings",
    "/api/v1/namespaces/team/secrets/login",
];

fn offline(main: &str) -> Folder {
    let run = Folder::with(main);
    run.write("provider.tf", r#"provider "kubernetes" { config_path = "absent" }"#);
    run
}

#[test]
fn an_unknown_value_leaves_the_keys_and_the_other_fields_known() {
    let run = offline(TEMPLATED);
    run.write("manifests/all.yaml", format!("\u{feff}{}", MANIFESTS.replace('\n', "\r\n")));
    let changes = run.changes(&["-offline"]);
    for key in KEYS {
        assert!(
            changes.contains(&format!("kubectl_manifest.all[\"{key}\"]: create")),
            "{changes:?}"
        );
    }
    let shown = ["mode  = \"shown-in-plan\"", "owner = (known after apply)"];
    run.ok(&["show", "plan.out"]).says(&shown).never_says("canary");
    run.ok(&["show", "-json", "plan.out"]).never_says("canary");

    run.edit("main.tf", "name = \"settings\"", "name = terraform_data.later.id");
    run.fails(&["plan", "-offline"]).says(&["instances are not known until apply", "main.tf:15"]);
}

#[test]
fn a_mistake_in_yaml_is_named_with_its_place_and_not_quoted() {
    let run = offline(TEMPLATED);
    let refused = |text: &str, says: &[&str]| {
        run.write("manifests/a.yaml", text);
        run.fails(&["plan", "-offline"]).says(says).never_says("canary");
    };
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\n";
    refused(&format!("{map}---\nkey: canary: two\n"), &["manifests/a.yaml", "invalid at line 5"]);
    refused(&format!("{map}---\n{map}"), &["written twice", "line 1 of", "line 5 of"]);
    refused(
        &format!("{map}---\nkind: Secret\n"),
        &["line 5 of", "no `apiVersion`, `metadata.name`"],
    );
    refused("a: ${absent}", &["invalid template", "manifests/a.yaml:1", "disable_template"]);

    run.write(
        "main.tf",
        format!("resource \"kubectl_manifest\" \"a\" {{\n yaml_body = <<-Y\n{map}---\n{map}Y\n}}"),
    );
    run.fails(&["validate"])
        .says(&["A second document starts on line 5", "kubectl_file_documents"]);
}

#[test]
fn the_helpers_need_no_cluster_and_a_saved_plan_keeps_their_files() {
    let run = Folder::with(
        r#"
        resource "terraform_data" "later" { input = "x" }
        data "kubectl_filename_list" "files" { pattern = "./manifests/*.y*ml" }
        data "kubectl_path_documents" "raw" {
          pattern          = "manifests/a.yaml"
          disable_template = true
        }
        data "kubectl_file_documents" "late" {
          content = "${data.kubectl_path_documents.raw.documents[0]}late: ${terraform_data.later.output}"
        }
        locals {
          decoded = provider::kubernetes::manifest_decode_multi("${data.kubectl_file_documents.late.documents[0]}\n---\n")
          again   = provider::kubernetes::manifest_decode(provider::kubernetes::manifest_encode(local.decoded))
        }
        resource "terraform_data" "each" {
          for_each = { for object in local.decoded : object.metadata.name => object }
          input    = each.value.late
        }
        output "files" { value = join(" ", concat(data.kubectl_filename_list.files.matches, data.kubectl_filename_list.files.basenames)) }
        output "again" { value = jsonencode([local.again.mode, local.again.day, local.again.text, local.again.late]) }
        "#,
    );
    let text = "apiVersion: v1\nkind: A\nmetadata: { name: a }\nmode: 0644\nday: 2024-01-02\ntext: ${HOME}\n";
    run.write("manifests/a.yaml", text);
    run.write("manifests/b.yml", "");
    assert!(run.changes(&[]).contains(&"terraform_data.each[\"a\"]: create".to_owned()));
    run.write("manifests/a.yaml", "edited: after the plan");
    run.ok(&["apply", "plan.out"]);
    let output = |name: &str| run.ok(&["output", "-raw", name]).stdout;
    assert_eq!(output("files"), "./manifests/a.yaml ./manifests/b.yml a.yaml b.yml");
    assert_eq!(output("again"), r#"[420,"2024-01-02","${HOME}","x"]"#);
}

const OPTIONS: &str = r#"
resource "kubectl_manifest" "app" {
  override_namespace = "team"
  ignore_fields      = ["metadata.annotations.example.test/revision"]
  sensitive_fields   = ["spec.template.spec.containers.0.args"]
  field_manager      = "ours"
  server_side_apply  = true
  wait_for {
    field {
      key        = "status.conditions.[0].status"
      value      = "^Tr"
      value_type = "regex"
    }
    condition {
      type   = "Available"
      status = "True"
    }
  }
  timeouts { update = "1s" }
  yaml_body = <<-YAML
    apiVersion: apps/v1
    kind: Deployment
    metadata: { name: app, namespace: elsewhere, annotations: { example.test/revision: "1" } }
    spec:
      selector: { matchLabels: { app: app } }
      template:
        metadata: { labels: { app: app } }
        spec:
          nodeSelector: { agentpool: system }
          containers: [{ name: app, image: one, args: [canary-three] }]
  YAML
}
resource "kubectl_manifest" "kept" {
  apply_only = true
  yaml_body  = "{apiVersion: v1, kind: ConfigMap, metadata: {name: kept}, data: {a: old}}"
  lifecycle { ignore_changes = [yaml_body] }
}
resource "kubectl_manifest" "fresh" {
  force_new = true
  wait      = false
  yaml_body = "{apiVersion: v1, kind: ConfigMap, metadata: {name: fresh, finalizers: []}, data: {a: old}}"
}
output "app" { value = join(" ", [for name in ["api_version", "kind", "namespace", "name", "uid"] : kubectl_manifest.app[name]]) }
"#;

#[test]
fn documents_are_applied_and_repaired_as_their_arguments_say() {
    let run = Tenant::start(TEMPLATED);
    run.write("manifests/all.yaml", MANIFESTS);
    run.write("options.tf", OPTIONS);
    run.apply(&[]).never_says("canary").never_says("differs from the plan");
    run.assert_converged(&[]);
    let (app, settings) = ("-n=team deployment/app", "-n=team configmap/settings");
    assert_eq!(run.field(app, ".status.availableReplicas"), "1");
    assert!(run.field(app, ".metadata.managedFields[*].manager").contains("ours"));
    let identity = format!("apps/v1 Deployment team app {}", run.field(app, ".metadata.uid"));
    assert_eq!(run.ok(&["output", "-raw", "app"]).stdout, identity);
    assert_eq!(run.field("-n=team configmap/private", ".data.url"), "db://canary-one@host");

    run.patch(app, "controller", r#"{"metadata":{"annotations":{"example.test/revision":"2"}}}"#);
    run.patch(settings, "kubectl-edit", r#"{"data":{"mode":"edited"}}"#);
    run.patch("-n=team secret/login", "kubectl-edit", r#"{"stringData":{"key":"canary-four"}}"#);
    run.edit("main.tf", "\"first\"", "\"second\"");
    run.edit("options.tf", "a: old", "a: new");
    let expected = [
        "data.kubectl_path_documents.all: read".to_owned(),
        format!("kubectl_manifest.all[\"{}\"]: update", KEYS[2]),
        format!("kubectl_manifest.all[\"{}\"]: update", KEYS[3]),
        "kubectl_manifest.fresh: delete, create".to_owned(),
        "terraform_data.later: update".to_owned(),
    ];
    let mut changes = run.changes(&[]);
    changes.sort();
    assert_eq!(changes, expected);
    run.ok(&["show", "plan.out"]).says(&[r#""edited" -> "shown-in-plan""#]).never_says("canary");
    run.ok(&["apply", "plan.out"]);
    run.assert_converged(&[]);
    assert_eq!(run.field(settings, ".data"), r#"{"mode":"shown-in-plan","owner":"second"}"#);

    run.edit("options.tf", "agentpool: system", "agentpool: absent");
    run.fails(&["apply", "-auto-approve"]).says(&["not ready in time"]).never_says("canary");
    run.edit("options.tf", "  timeouts {", "  wait_for_rollout = false\n  timeouts {");
    run.apply(&[]);

    run.edit("options.tf", "image: one", "image: one, imagePullPolicy: Sometimes");
    run.fails(&["plan"]).says(&["imagePullPolicy: Unsupported value"]);
    run.edit("options.tf", "  timeouts {", "  validate_schema = false\n  timeouts {");
    run.ok(&["plan"]).says(&["the cluster would refuse this now"]);

    run.patch(
        "configmap/fresh",
        "controller",
        r#"{"metadata":{"finalizers":["example.test/hold"]}}"#,
    );
    run.write("options.tf", "");
    run.apply(&[]).says(&["ConfigMap kept stays in the cluster"]);
    assert_eq!(run.field("configmap/kept", ".metadata.deletionTimestamp"), "");
    assert_ne!(run.field("configmap/fresh", ".metadata.deletionTimestamp"), "");
}
