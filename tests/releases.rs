//! What plans show of the objects in a release, and drift among them.

use serde_json::json;

use crate::support::{Run, Tenant, crd, holds};

const APP: &str = r#"
variable "token" {
  default   = "canary-one"
  sensitive = true
}
resource "helm_release" "app" {
  name   = "app"
  chart  = "./app"
  values = [{ image = "one", greeting = "hello", token = var.token }]
}
"#;

const WORKLOAD: &str = r#"
apiVersion: apps/v1
kind: Deployment
metadata: { name: app, labels: { chart: {{ .Chart.Version }} } }
spec:
  replicas: 1
  selector: { matchLabels: { app: app } }
  template:
    metadata: { labels: { app: app } }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: app
          image: {{ .Values.image }}
          resources: { limits: { cpu: 1000m, memory: 1024Mi } }
          env:
            - { name: DERIVED, value: {{ upper .Values.token }} }
            - { name: MODE, value: fast }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: app, labels: { chart: {{ .Chart.Version }} }, annotations: {} }
data: { greeting: {{ .Values.greeting }} }
---
apiVersion: v1
kind: Service
metadata: { name: app }
spec: { selector: { app: app }, ports: [{ port: 80 }] }
---
apiVersion: example.test/v1
kind: Widget
metadata: { name: app, labels: { chart: {{ .Chart.Version }} } }
spec: { size: 1 }
"#;

const SECRETS: &str = r#"
{{- $kept := (lookup "v1" "Secret" .Release.Namespace "kept").data | default dict }}
apiVersion: v1
kind: Secret
metadata: { name: kept }
data: { password: {{ $kept.password | default (randAlphaNum 20 | b64enc) }} }
---
apiVersion: v1
kind: Secret
metadata: { name: random }
stringData: { password: "{{ randAlphaNum 20 }}" }
---
apiVersion: v1
kind: Secret
metadata: { name: filled }
data: { certificate: "" }
"#;

const WEBHOOK: &str = r#"
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: { name: app }
webhooks:
  - name: app.example.test
    admissionReviewVersions: [v1]
    sideEffects: None
    clientConfig: { service: { name: app, namespace: default } }
    namespaceSelector: { matchExpressions: [{ key: team, operator: Exists }] }
"#;

fn installed() -> Tenant {
    let run = Tenant::start(APP);
    let widgets = crd("Widget", json!({"size": {"type": "integer"}}));
    run.chart(
        "app",
        &[
            ("crds/widgets.yaml", &widgets),
            ("templates/workload.yaml", WORKLOAD),
            ("templates/secrets.yaml", SECRETS),
            ("templates/webhook.yaml", WEBHOOK),
        ],
    );
    discreet(run.apply(&[]))
        .says(&["+ Deployment app", "+ CustomResourceDefinition widgets.example.test"]);
    run.assert_converged(&[]);
    run
}

#[track_caller]
fn discreet(run: Run) -> Run {
    run.never_says("canary").never_says("CANARY")
}

fn revision(run: &Tenant) -> i64 {
    run.helm("status app -o=json").json()["version"].as_i64().unwrap()
}

#[test]
fn drift_inside_a_release_is_named_and_undone_without_an_upgrade() {
    let run = installed();
    let password = run.field("secret/random", ".data.password");
    assert!(!holds(&run.path("hullform.state"), &password), "a Secret's data is in the state");

    // None of this is drift: an autoscaler, a controller's certificate, AKS's own selector.
    run.patch("deployment/app", "kube-controller-manager", r#"{"spec":{"replicas":2}}"#);
    run.patch("secret/filled", "controller", r#"{"data":{"certificate":"YQ=="}}"#);
    let added = r#"{"key":"kubernetes.azure.com/managedby","operator":"NotIn","values":["aks"]}"#;
    run.kubectl(&format!(
        r#"patch validatingwebhookconfiguration app --field-manager=admissionsenforcer --type=json -p=[{{"op":"add","path":"/webhooks/0/namespaceSelector/matchExpressions/-","value":{added}}}]"#
    ));
    run.kubectl("label configmap app theirs=1");
    run.ok(&["drift"]).says(&["No drift in 1 object."]);

    run.kubectl("scale deployment app --replicas=0");
    run.kubectl("set env deployment/app MODE- DERIVED=other");
    run.patch(
        "deployment/app",
        "portal",
        r#"{"spec":{"template":{"spec":{"automountServiceAccountToken":null}}}}"#,
    );
    run.patch("widget/app", "kubectl-edit", r#"{"spec":{"size":7}}"#);
    run.patch("secret/random", "kubectl-edit", r#"{"stringData":{"password":"canary-edit"}}"#);
    run.kubectl("delete configmap app");
    run.patch("service/app", "kubectl-edit", r#"{"spec":{"selector":{"narrower":"yes"}}}"#);
    discreet(run.run(&["drift"]).exits_with(2)).never_says("Y2FuYXJ5").says(&[
        "~ spec.replicas = 1 -> 0",
        "- spec.template.spec.automountServiceAccountToken = false",
        "containers[name=app].env[name=MODE]",
        "env[name=DERIVED].value = (sensitive value) -> (sensitive value)",
        "~ spec.size = 1 -> 7 # by kubectl-edit at 20",
        "~ data.password = (sensitive value) -> (sensitive value)",
        "- ConfigMap app",
        "narrower",
    ]);
    discreet(run.run(&["drift", "-json"]).exits_with(2)).says(&["spec.size", "kubectl-edit"]);
    discreet(run.apply(&[])).says(&["~ spec.size = 7 -> 1", "+ ConfigMap app"]);
    run.assert_converged(&[]);
    assert_eq!(revision(&run), 1);
    assert_eq!(run.field("service/app", ".spec.selector"), r#"{"app":"app"}"#);
    assert_eq!(run.field("secret/random", ".data.password"), password);
    assert_eq!(run.field("widget/app", ".spec.size"), "1");
    assert_eq!(run.field("deployment/app", ".status.availableReplicas"), "1");
    assert_eq!(run.field("deployment/app", "..env[*].value"), "CANARY-ONE fast");

    // An upgrade gets past AKS's edit, keeps the certificate, and restores a custom resource too.
    run.patch("widget/app", "kubectl-edit", r#"{"spec":{"size":8}}"#);
    run.edit("main.tf", "hello", "goodbye");
    run.apply(&[]);
    run.assert_converged(&[]);
    assert_eq!(run.field("configmap/app", ".data.greeting"), "goodbye");
    assert_eq!(run.field("widget/app", ".spec.size"), "1");
    assert_eq!(run.field("secret/filled", ".data.certificate"), "YQ==");

    run.kubectl("delete crd widgets.example.test");
    run.run(&["drift"]).exits_with(2).says(&["- CustomResourceDefinition widgets", "- Widget app"]);
    run.apply(&[]);
    run.assert_converged(&[]);
    assert_eq!(run.field("widget/app", ".spec.size"), "1");
}

#[test]
fn an_upgrade_lists_its_fields_and_a_rollback_is_seen() {
    let run = installed();
    let kept = run.field("secret/kept", ".data.password");
    run.edit("main.tf", "  chart ", "  timeout = 200\n  chart ");
    run.apply(&[]);
    assert_eq!(revision(&run), 1, "a new timeout needs no upgrade");

    run.edit("app/Chart.yaml", "1.0.0", "1.1.0");
    run.edit("main.tf", "canary-one", "canary-two");
    run.edit(
        "main.tf",
        r#""one", greeting = "hello""#,
        r#""two", greeting = terraform_data.late.id"#,
    );
    run.write("late.tf", r#"resource "terraform_data" "late" {}"#);
    discreet(run.apply(&[])).never_says("Secret kept").never_says("cpu").says(&[
        r#"~ spec.template.spec.containers[name=app].image = "one" -> "two""#,
        "env[name=DERIVED].value = (sensitive value) -> (sensitive value)",
        r#"~ data.greeting = "hello" -> (known after apply)"#,
        "~ Secret random",
        "~ the labels of 3 objects",
        r#"~ metadata.labels.chart = "1.0.0" -> "1.1.0""#,
    ]);
    run.assert_converged(&[]);
    assert_eq!(run.field("secret/kept", ".data.password"), kept);

    run.helm("rollback app 1");
    let differences = [
        "revision 3 has chart app 1.0.0 in place of app 1.1.0",
        r#"~ values.image = "two" -> "one""#,
        "~ values.token = (sensitive value) -> (sensitive value)",
    ];
    discreet(run.run(&["drift"]).exits_with(2)).says(&differences);
    discreet(run.apply(&[])).says(&differences).says(&[r#"image = "one" -> "two""#]);
    run.assert_converged(&[]);
    assert_eq!(run.field("deployment/app", "..image"), "two");

    run.helm("upgrade app app --reuse-values --set=password=canary-by-hand");
    discreet(run.apply(&[])).says(&["revision 5 has other values", "+ values.password"]);
    run.helm("get values app").never_says("by-hand");
}

#[test]
fn a_reader_without_helms_secrets_still_sees_drift() {
    let run = installed();
    let manifest = r#"{ apiVersion = "example.test/v1", kind = "Widget", metadata = { name = "own" }, spec = { size = 1 } }"#;
    run.write(
        "own.tf",
        format!("resource \"kubernetes_manifest\" \"own\" {{\n  manifest = {manifest}\n}}"),
    );
    run.apply(&[]);
    run.sign_in_as_reader(
        "deployments,services,configmaps,widgets,crds,validatingwebhookconfigurations",
    );
    let unchecked = ["not checked: the release's history", "not checked: Secret random"];
    run.ok(&["drift"]).says(&unchecked).says(&["No drift in what could be checked"]);
    run.ok(&["plan", "-detailed-exitcode"]).says(&unchecked);

    run.helm("upgrade app app --reuse-values --set=greeting=manual");
    run.run(&["drift"]).exits_with(2).says(&[r#"~ data.greeting = "hello" -> "manual" # by helm"#]);
    run.edit("own.tf", "size = 1", "sise = 2");
    run.fails(&["plan"]).says(&["own.tf:2", "did you mean `size`?"]);
    run.edit("own.tf", "sise", "size");
    run.ok(&["plan", "-out=plan.out"]).says(&[r#"~ data.greeting = "manual" -> "hello""#]);

    run.kubectl("create clusterrole secrets --verb=get,list --resource=secrets");
    run.kubectl(
        "create clusterrolebinding secrets --clusterrole=secrets --serviceaccount=default:reader",
    );
    run.run(&["drift"])
        .exits_with(2)
        .says(&["revision 2 has other values"])
        .never_says("not checked");
    run.kubectl("delete clusterrolebinding reader");
    run.fails(&["drift"]).says(&["helm_release.app could not be read", "forbidden"]);

    // The reader's plan is applied by someone who may write.
    std::fs::copy(run.owner.path("kubeconfig"), run.path("kubeconfig")).unwrap();
    run.ok(&["apply", "plan.out"]);
    run.assert_converged(&[]);
    assert_eq!(run.field("configmap/app", ".data.greeting"), "hello");
}
