//! Which fields of an object count, and who holds them.

use crate::support::Tenant;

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
