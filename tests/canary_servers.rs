//! Secrets that go to Azure, to a cluster and through charts come back in nothing that is printed,
//! in no command line and in no temporary file.
//!
//! They are read from a file, because variables are also struck from every message as a last resort.

use std::collections::BTreeMap;

use serde_json::json;

use crate::canary::look_everywhere;
use crate::support::servers::{Response, WebServer};
use crate::support::{Folder, Run, Tenant, Watch, holds};

const MAIN: &str = r#"
locals {
  open   = jsondecode(file("secrets.json"))
  secret = { for path, text in local.open : path => sensitive(text) }
}
variable "unmarked" {}
variable "mishap" { default = "" }

resource "azurerm_resource_group" "tagged" {
  name     = local.secret.name
  location = var.mishap == "azure" ? local.secret.region : "eastus"
  tags     = { secret = local.secret.tag }
}
resource "kubernetes_namespace" "named" {
  metadata { name = local.secret.name }
}
resource "kubernetes_secret" "typed" {
  metadata {
    name      = "typed"
    namespace = local.secret.name
  }
  data        = { open = local.open.typed, variable = var.unmarked }
  binary_data = { encoded = base64encode(local.open.binary) }
  immutable   = true
}
resource "kubernetes_manifest" "secret" {
  manifest = {
    apiVersion = "v1", kind = "Secret", metadata = { name = "manifest" }
    data       = { open = base64encode(local.open.manifest-data), marked = base64encode(local.secret.manifest-marked) }
    stringData = { text = local.open.manifest-text, pin = var.mishap == "type" ? [local.open.manifest-text] : null }
  }
}
resource "kubectl_manifest" "open" {
  yaml_body = yamlencode({
    apiVersion = "v1", kind = "Secret", metadata = { name = "kubectl" }
    data = { encoded = base64encode(local.open.kubectl-data) }, stringData = { text = local.open.kubectl-text }
  })
}
resource "kubectl_manifest" "marked" {
  yaml_body = yamlencode({
    apiVersion = "v1", kind = "ConfigMap", data = { text = local.secret.kubectl-marked }
    metadata = { name = "kubectl", labels = { label = var.mishap == "kubectl" ? local.secret.odd : "fine" } }
  })
}
resource "kubernetes_config_map" "marked" {
  metadata {
    name   = "marked"
    labels = { label = var.mishap == "label" ? local.secret.odd : "fine" }
  }
  data = { text = local.secret.config-map, group = azurerm_resource_group.tagged.id }
}
resource "helm_release" "app" {
  name          = "app"
  chart         = "./app"
  timeout       = var.mishap == "wait" ? 6 : 60
  values        = [{ mishap = var.mishap, odd = local.secret.odd }, yamlencode({ lines = local.secret.lines, claim = local.secret.claim })]
  set_sensitive = [{ name = "password", value = local.open.set }]
}
data "kubernetes_secret" "read" {
  metadata { name = kubernetes_manifest.secret.object.metadata.name }
}
output "read" {
  value     = data.kubernetes_secret.read.data.text
  sensitive = true
}
"#;

const OBJECTS: &str = r#"
apiVersion: v1
kind: ConfigMap
metadata:
  name: app
  labels: { label: {{ if eq .Values.mishap "chart-label" }}{{ .Values.odd | quote }}{{ else }}fine{{ end }} }
data:
  raw: {{ .Values.password }}
  encoded: {{ .Values.password | b64enc }}
  quoted: {{ .Values.odd | toJson | quote }}
  indented: |
    {{- .Values.lines | nindent 4 }}
  {{- range list "a" "ab" "abc" }}
  {{ . }}: {{ printf "%s%s." . $.Values.password | b64enc }}
  {{- end }}
---
apiVersion: v1
kind: Secret
metadata: { name: app }
stringData: { password: {{ .Values.password }} }
{{- $forms := list .Values.password (toJson .Values.odd) (quote .Values.odd) (urlquery .Values.odd) (nindent 2 .Values.lines) }}
{{- range list "" "a" "ab" }}{{ $forms = append $forms (printf "%s%s." . $.Values.password | b64enc) }}{{ end }}
{{- if eq .Values.mishap "fail" }}{{ fail (printf "the chart says %s" (join " " $forms)) }}{{ end }}
{{- if eq .Values.mishap "syntax" }}
broken: *{{ .Values.password }}
{{- end }}
{{- if eq .Values.mishap "wait" }}
---
apiVersion: v1
kind: Pod
metadata: { name: waiting }
spec:
  containers: [{ name: waiting, image: one }]
  volumes: [{ name: data, persistentVolumeClaim: { claimName: {{ .Values.claim }} } }]
{{- end }}
{{- if eq .Values.mishap "hook" }}
---
apiVersion: v1
kind: Pod
metadata:
  name: hook
  annotations: { helm.sh/hook: pre-upgrade, helm.sh/hook-output-log-policy: hook-failed }
spec:
  restartPolicy: Never
  containers: [{ name: hook, image: one, command: [sh, -c, "echo {{ .Values.password }} {{ printf "a%s" .Values.password | b64enc }}; exit 1"] }]
{{- end }}
"#;

/// Notes the command line of each child of Hullform, and keeps what the temporary folder holds.
const HELM: &str = r#"
command -p cat /proc/$PPID/task/*/children | command -p tr ' ' '\n' | while read -r child; do
  command -p cat "/proc/$child/cmdline"
done >> "$HOME/arguments" 2> /dev/null
echo "$@" >> "$HOME/arguments"
command -p cp -R "$TMPDIR" "$HOME/kept" 2> /dev/null
exec "$REAL_HELM" "$@"
"#;

struct Stack {
    run: Tenant,
    watch: Watch,
}

impl Stack {
    fn start() -> Self {
        let mut run = Tenant::start(MAIN);
        run.reach_azure();
        let (helm, bin) = (run.owner.sandbox.helm().into(), run.path("../bin").into());
        let temporary = run.path("../tmp");
        std::fs::create_dir(&temporary).unwrap();
        run.env.extend([("REAL_HELM", helm), ("PATH", bin), ("TMPDIR", temporary.into())]);
        run.env.insert("TF_VAR_unmarked", "canarybird-unmarked".into());
        run.env.insert("HULLFORM_LOG", "trace".into());
        run.script("../bin/helm", HELM);
        let notes = "The password is {{ .Values.password }}.";
        run.chart("app", &[("templates/all.yaml", OBJECTS), ("templates/NOTES.txt", notes)]);
        let watch =
            Watch::for_canaries().and(&run.client_key()).and(run.owner.sandbox.client_secret());
        Self { run, watch }
    }

    fn choose_secrets(&self, round: &str) {
        let paths = "tag region claim typed binary manifest-data manifest-marked manifest-text \
                     kubectl-data kubectl-text kubectl-marked config-map set";
        let mut secrets: BTreeMap<_, _> =
            paths.split(' ').map(|path| (path, format!("canarybird-{path}-{round}"))).collect();
        secrets.extend([
            ("name", "canarybird-name".to_owned()),
            ("odd", format!("canarybird \"odd\" <é>\\'{round}'")),
            ("lines", format!("canarybird-first-{round}\n  canarybird-second-{round}\n")),
        ]);
        self.run.write("secrets.json", json!(secrets).to_string());
    }

    #[track_caller]
    fn run(&self, line: &str, code: i32) -> Run {
        self.watch.clears(self.run.run(&line.split(' ').collect::<Vec<_>>())).exits_with(code)
    }

    #[track_caller]
    fn plan_and_apply(&self, arguments: &str, expected: &[&str]) {
        self.run(&format!("plan -out=plan.out{arguments}"), 0).says(expected);
        self.run("apply plan.out", 0).says(&["] kubernetes GET ", "] helm "]);
        look_everywhere(&self.run, &self.watch);
    }

    fn change_every_secret_by_hand(&self) {
        let encoded = "Y2FuYXJ5YmlyZC1kcmlmdA==";
        for (object, key, text) in [
            ("secret/manifest", "open", encoded),
            ("secret/kubectl", "text", encoded),
            ("secret/app", "password", encoded),
            ("configmap/marked", "text", "canarybird-drift"),
            ("configmap/kubectl", "text", "canarybird-drift"),
            ("configmap/app", "ab", "canarybird-drift"),
        ] {
            self.run.patch(object, "kubectl-edit", &json!({"data": {key: text}}).to_string());
        }
        let group = format!(
            "/subscriptions/{}/resourceGroups/canarybird-name",
            self.run.owner.sandbox.subscription_id()
        );
        let edit = json!({"resource": {"azapi_update_resource": {"tag": {
            "type": "Microsoft.Resources/resourceGroups@2021-04-01",
            "resource_id": group, "body": {"tags": {"secret": "canarybird-drift"}},
        }}}});
        self.run.owner.write("edit.tf.json", edit.to_string());
        self.run.owner.apply(&[]);
    }
}

#[test]
fn no_canary_is_found_over_the_life_of_a_stack() {
    let stack = Stack::start();
    let Stack { run, watch } = &stack;
    stack.choose_secrets("old");
    stack.run("validate", 0);
    stack.run("graph", 0).says(&["style = dashed"]);
    stack
        .run("apply -auto-approve -var=mishap=azure -target=azurerm_resource_group.tagged", 1)
        .says(&["'(sensitive)' is not one of the regions"]);
    stack.plan_and_apply("", &["8 to add"]);
    assert_eq!(run.field("configmap/app", ".data.raw"), "canarybird-set-old");
    assert_eq!(run.ok(&["output", "-raw", "read"]).stdout, "canarybird-manifest-text-old");
    assert!(watch.find(&run.ok(&["show", "-json", "-show-sensitive"]).stdout).is_some());

    stack.choose_secrets("new");
    stack.plan_and_apply("", &["must be replaced", "~ data.indented", "~ data.abc"]);

    stack.change_every_secret_by_hand();
    stack.run("drift", 2).says(&["Drift in 6 of 8"]);
    stack.run("drift -json", 2);
    stack.plan_and_apply("", &["Changed outside Hullform"]);

    stack.choose_secrets("bad");
    for (mishap, target, said) in [
        ("label", "kubernetes_config_map.marked", "Invalid value"),
        ("kubectl", "kubectl_manifest.marked", "Invalid value"),
        ("type", "kubernetes_manifest.secret", "expected string"),
        ("fail", "helm_release.app", "the chart says (sensitive)"),
        ("syntax", "helm_release.app", "unknown anchor"),
        ("chart-label", "helm_release.app", "Invalid value"),
        ("wait", "helm_release.app", "persistentvolumeclaim \"(sensitive)\""),
        ("hook", "helm_release.app", "hook"),
    ] {
        let line = format!("apply -auto-approve -var=mishap={mishap} -target={target}");
        stack.run(&line, 1).says(&[said]);
    }

    // The old values stay secrets though their successors are none.
    run.edit("main.tf", "local.secret.config-map", "\"harmless\"");
    run.edit("main.tf", "set_sensitive", "set");
    run.edit("main.tf", "local.open.set", "\"harmless\"");
    stack.plan_and_apply("", &["~ data.raw"]);
    stack.plan_and_apply(" -destroy", &["8 to destroy"]);

    let home = run.path("..");
    assert!(holds(&home.join("arguments"), "upgrade"));
    assert!(home.join("kept").is_dir());
    watch.clears_files(&home, &["secrets.json", "kubeconfig", "plan.out", "hullform.state"]);
    watch.clears_files(&home.join("kept"), &[]);
}

#[test]
fn a_server_that_repeats_its_request_gives_no_credential_away() {
    let server = WebServer::start(None, |request| {
        Response::new(400, format!("refused {}", request.authorization.as_ref().unwrap()))
    });
    let folder = Folder::with(
        r#"
        provider "kubernetes" { config_path = "kubeconfig" }
        data "kubernetes_nodes" "all" {}"#,
    );
    for user in
        [json!({"token": "canarybird"}), json!({"username": "me", "password": "canarybird"})]
    {
        let kubeconfig = json!({
            "current-context": "a", "users": [{"name": "a", "user": user}],
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "clusters": [{"name": "a", "cluster": {"server": format!("http://{}", server.address)}}],
        });
        folder.write("kubeconfig", kubeconfig.to_string());
        Watch::for_canaries().clears(folder.fails(&["plan"])).says(&["refused B", "(sensitive)"]);
    }
}

#[test]
fn a_secret_that_only_a_command_line_could_carry_is_refused() {
    for argument in [
        "description = sensitive(\"a\")",
        "postrender = { binary_path = \"p\", args = [sensitive(\"a\")] }",
    ] {
        let main = format!(
            "resource \"helm_release\" \"a\" {{\nname = \"a\"\nchart = \"a\"\n{argument}\n}}"
        );
        Folder::with(&main).fails(&["validate"]).says(&["helm's command line"]);
    }
}
