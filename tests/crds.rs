//! CRDs in charts: checking resources against them, upgrading them, who owns them, what goes with them.

use serde_json::{Value as Json, json};

use crate::support::{Folder, Rehearsal, Tenant, clusters, crd};

fn size() -> Json {
    let rule = json!({"rule": "self % 2 == 1", "message": "must be odd"});
    json!({"size": {"type": "integer", "x-kubernetes-validations": [rule]}})
}

fn size_and_colour() -> Json {
    let mut fields = size();
    fields["colour"] = json!({"type": "string"});
    fields
}

fn release(name: &str) -> String {
    format!(
        "resource \"helm_release\" \"{name}\" {{\n  name = \"{name}\"\n  chart = \"./{name}\"\n}}\n"
    )
}

const WIDGET: &str = r#"resource "kubernetes_manifest" "widget" {
  manifest = {
    apiVersion = "example.test/v1"
    kind       = "Widget"
    metadata   = { name = "ours" }
    spec = {
      size = 1
    }
  }
}
"#;

const MONITOR: &str = r#"
{{- if not (.Capabilities.APIVersions.Has "example.test/v1/Widget") }}{{ fail "no Widgets" }}{{ end }}
apiVersion: example.test/v1
kind: Widget
metadata: { name: monitor }
spec: { size: {{ .Values.size | default 3 }} }
"#;

const ACCOUNT: &str = r#"
apiVersion: v1
kind: ServiceAccount
metadata: { name: operator, annotations: { azure.workload.identity/client-id: "{{ .Values.client }}" } }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: policy }
webhooks:
  - name: policy.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Ignore
    clientConfig: { service: { name: policy, namespace: default } }
    rules: [{ apiGroups: [example.test], apiVersions: [v1], operations: [CREATE], resources: [widgets] }]
"#;

const IDENTITY: &str = r#"
provider "kubernetes" { cluster_id = azurerm_kubernetes_cluster.main.id }
resource "azurerm_user_assigned_identity" "app" {
  name                = "app"
  location            = azurerm_resource_group.main.location
  resource_group_name = azurerm_resource_group.main.name
}
resource "azurerm_federated_identity_credential" "app" {
  name                      = "app"
  user_assigned_identity_id = azurerm_user_assigned_identity.app.id
  issuer                    = azurerm_kubernetes_cluster.main.oidc_issuer_url
  audience                  = ["api://AzureADTokenExchange"]
  subject                   = "system:serviceaccount:default:opperator"
}
resource "kubernetes_namespace" "team" {
  metadata { name = "team" }
}
resource "helm_release" "policy" {
  name   = "policy"
  chart  = "./policy"
  values = [{ client = azurerm_user_assigned_identity.app.client_id }]
}
"#;

#[test]
fn a_stack_is_checked_against_its_own_crds_before_its_cluster_exists() {
    let main = [clusters(&["main"]), release("monitor"), release("operator")];
    let run = Rehearsal::start(Folder::with(&main.concat()));
    run.edit("main.tf", "  identity {", "  oidc_issuer_enabled = true\n  identity {");
    run.write("identity.tf", IDENTITY);
    run.write("widget.tf", WIDGET);
    run.chart("operator", &[]);
    run.chart("operator/charts/sub", &[("crds/widgets.yaml", &crd("Widget", size()))]);
    run.chart("monitor", &[("templates/widget.yaml", MONITOR)]);
    run.chart("policy", &[("templates/all.yaml", ACCOUNT)]);

    for (right, wrong, said) in [
        ("size = 1", "sise = 1", ["widget.tf:7", "spec.sise", "did you mean `size`?"]),
        ("size = 1", "size = \"big\"", ["widget.tf:7", "spec.size", "integer"]),
        ("size = 1", "size = 2", ["widget.tf:7", "spec.size", "must be odd"]),
        ("test/v1", "test/v2", ["widget.tf:3", "v2", "helm_release.operator"]),
    ] {
        run.edit("widget.tf", right, wrong);
        run.fails(&["plan"]).says(&said);
        run.fails(&["plan", "-offline"]).says(&said);
        run.edit("widget.tf", wrong, right);
    }
    run.write("monitor/values.yaml", "size: 4");
    run.fails(&["plan"])
        .says(&["Widget monitor, from monitor/templates/widget.yaml", "must be odd"]);
    run.write("monitor/values.yaml", "");

    run.write("gadget.tf", WIDGET.replace("idget", "adget"));
    run.ok(&["plan"]).says(&[
        "not checked: the Wadget against its CRD",
        "its subject matches no ServiceAccount in this plan; system:serviceaccount:default:operator uses",
    ]);
    run.write("gadget.tf", "");
    run.edit("identity.tf", "opperator", "operator");
    run.apply(&[])
        .never_says("warning")
        .says(&["+ Widget monitor", "after helm_release.policy: serves its webhook"])
        .reports_in_order(&["operator: created", "monitor: creating"])
        .reports_in_order(&["operator: created", "widget: creating"])
        .reports_in_order(&[
            "credential.app: created",
            "policy: creating",
            "policy: created",
            "widget: creating",
        ]);
    run.assert_converged(&[]);

    // What is not ours goes with its cluster, and needs no consent besides that.
    run.use_cluster("azurerm_kubernetes_cluster.main");
    let theirs =
        json!({"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": "theirs"}});
    run.write("theirs.json", theirs.to_string());
    run.kubectl(&["create", "-f=theirs.json", "-n=team"]).exits_with(0);
    run.edit("main.tf", "main-first", "main-second");
    let changes = run.changes(&[]);
    assert_eq!(changes[0], "azurerm_federated_identity_credential.app: update");
    assert_eq!(changes.iter().filter(|change| change.ends_with("delete, create")).count(), 6);
    run.ok(&["apply", "-allow-loss=azurerm_kubernetes_cluster.main", "plan.out"]);
    run.assert_converged(&[]);
}

fn fields_of_widgets(run: &Tenant) -> Vec<String> {
    let path = ".spec.versions[0].schema.openAPIV3Schema.properties.spec.properties";
    let fields: Json = serde_json::from_str(&run.field("crd/widgets.example.test", path)).unwrap();
    fields.as_object().unwrap().keys().cloned().collect()
}

#[test]
fn crds_are_upgraded_with_their_chart_have_one_owner_and_outlive_it() {
    let run = Tenant::start(&[release("old"), WIDGET.to_owned()].concat());
    let (few, more) = (crd("Widget", size()), crd("Widget", size_and_colour()));
    run.chart("old", &[]);
    run.chart("old/charts/sub", &[("crds/widgets.yaml", &few)]);
    run.apply(&[]);

    run.edit("main.tf", "size = 1", "size = 1, colour = \"red\"");
    run.fails(&["plan"]).says(&["spec.colour"]);
    run.write("old/charts/sub/crds/widgets.yaml", &more);
    run.write("old/crds/gadgets.yaml", crd("Gadget", size()));
    run.apply(&[]).never_says("openAPIV3Schema").never_says("warning").says(&[
        "~ CustomResourceDefinition widgets.example.test",
        "adds 1 field",
        "+ CustomResourceDefinition gadgets.example.test",
    ]);
    run.assert_converged(&[]);
    assert_eq!(run.field("widget/ours", ".spec.colour"), "red");

    run.write("old/charts/sub/crds/widgets.yaml", &few);
    run.fails(&["plan"]).says(&["spec.colour", "helm_release.old will write"]);
    run.write("old/charts/sub/crds/widgets.yaml", few.replace("\"v1\",", "\"v2\","));
    run.fails(&["plan"]).says(&["a CRD would lose a version that is in use"]);
    run.write("old/charts/sub/crds/widgets.yaml", &few);
    run.write(
        "old/templates/widget.yaml",
        "{apiVersion: example.test/v1, kind: Widget, metadata: {name: b}, spec: {shade: 1} }",
    );
    run.edit("main.tf", ", colour = \"red\"", "");
    run.fails(&["plan"]).says(&["spec.shade", "the server would drop it"]);
    run.write("old/templates/widget.yaml", "");

    // The fuller copy wins, whichever comes first.
    run.write("rich.tf", release("rich"));
    run.chart("rich", &[("crds/widgets.yaml", &more)]);
    run.apply(&[])
        .says(&["the CRD widgets.example.test comes from helm_release.rich: its copy has"]);
    run.assert_converged(&[]);
    assert_eq!(fields_of_widgets(&run), ["colour", "size"]);

    run.edit("main.tf", "\"./old\"", "\"./old\"\n  own_crds = [\"widgets.example.test\"]");
    run.apply(&[]).says(&["comes from helm_release.old: `own_crds` names it", "removes 1"]);
    run.assert_converged(&[]);
    assert_eq!(fields_of_widgets(&run), ["size"]);

    // Another configuration's release does not fight over it.
    let mut other = Folder::with(&release("third"));
    other.env.insert("PATH", run.env["PATH"].clone());
    other.chart("third", &[("crds/widgets.yaml", &more)]);
    for file in ["provider.tf", "kubeconfig"] {
        std::fs::copy(run.path(file), other.path(file)).unwrap();
    }
    other.apply(&[]).says(&["comes from the release default/old"]);
    other.assert_converged(&[]);
    run.assert_converged(&[]);

    run.edit(
        "main.tf",
        &release("old").replace("\"./old\"", "\"./old\"\n  own_crds = [\"widgets.example.test\"]"),
        "",
    );
    run.apply(&[])
        .says(&["now belongs to helm_release.rich", "it leaves CustomResourceDefinition gadgets"]);
    run.assert_converged(&[]);
    assert_eq!(fields_of_widgets(&run), ["colour", "size"]);
    run.ok(&["destroy", "-auto-approve"]);
    assert_eq!(run.kubectl("get crd -o=name").lines().count(), 2);
}

#[test]
fn custom_resources_that_are_not_ours_are_deleted_only_with_consent() {
    let namespace =
        "resource \"kubernetes_namespace\" \"team\" {\n  metadata { name = \"team\" }\n}";
    let run = Tenant::start(&release("app"));
    run.write("widget.tf", WIDGET);
    run.write("team.tf", namespace);
    let (widgets, gadgets) = (crd("Widget", size()), crd("Gadget", size()));
    run.chart("app", &[("templates/widgets.yaml", &widgets), ("templates/gadgets.yaml", &gadgets)]);
    run.apply(&[]);
    let create = |kind: &str, metadata: Json| {
        let object = json!({"apiVersion": "example.test/v1", "kind": kind, "metadata": metadata});
        run.owner.write("object.json", object.to_string());
        run.kubectl("create -f=object.json");
    };
    let uid = run.field("widget/ours", ".metadata.uid");
    let owner =
        json!({"apiVersion": "example.test/v1", "kind": "Widget", "name": "ours", "uid": uid});
    create("Widget", json!({"name": "child", "ownerReferences": [owner]}));
    let unserved = json!({"apiVersion": "gone.test/v1", "kind": "Gone", "name": "a", "uid": "1"});
    create("Gadget", json!({"name": "tenant", "namespace": "team", "ownerReferences": [unserved]}));
    create("Gadget", json!({"name": "survivor"}));

    run.write("team.tf", "");
    run.fails(&["apply", "-auto-approve"])
        .says(&["Gadget team/tenant", "-allow-loss=kubernetes_namespace.team"]);
    run.apply(&["-allow-loss=kubernetes_namespace.team"]);

    // An upgrade that drops a template deletes its CRD, unless that moves to `crds/`.
    run.write("app/templates/widgets.yaml", "");
    run.fails(&["plan"])
        .says(&["Widget default/ours, of kubernetes_manifest.widget, would go with"]);
    run.write("app/templates/widgets.yaml", &widgets);
    run.write("app/templates/gadgets.yaml", "");
    run.fails(&["apply", "-auto-approve"])
        .says(&["- CustomResourceDefinition gadgets", "Gadget default/survivor"]);
    run.write("app/crds/gadgets.yaml", &gadgets);
    run.apply(&[]);
    run.assert_converged(&[]);
    run.kubectl("get gadget survivor");

    run.ok(&["plan", "-destroy", "-out=plan.out"])
        .says(&["- CustomResourceDefinition widgets.example.test"])
        .never_says("allow-loss");
    create("Widget", json!({"name": "late"}));
    run.fails(&["apply", "plan.out"]).says(&["would also delete Widget default/late"]);
    run.fails(&["destroy", "-auto-approve"]).says(&["not managed here: Widget default/late"]);
    run.kubectl("get widget late");
    run.ok(&["destroy", "-auto-approve", "-allow-loss=helm_release.app"]);
    assert_eq!(
        run.kubectl("get crd -o=name"),
        "customresourcedefinition.apiextensions.k8s.io/gadgets.example.test\n"
    );
}
