//! What a failed or foreign revision leaves, and what it must not reveal or take along.

use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use crate::support::{Tenant, crd};

const APP: &str = r#"
variable "port" { default = "http" }
variable "word" { default = "one" }
resource "helm_release" "app" {
  name    = "app"
  chart   = "./app"
  timeout = 60
  values  = [{ port = var.port }]
  set_sensitive = [{ name = "password", value = "canary\\,${var.word}" }]
}
"#;

const OBJECTS: &str = r#"
apiVersion: v1
kind: Secret
metadata: { name: app }
stringData: { url: "pg://u:{{ .Values.password }}@h", port: {{ .Values.port }} }
---
apiVersion: v1
kind: ConfigMap
metadata: { name: app }
data:
  password: {{ .Values.password | default "none" | quote }}
  old: "{{ .Capabilities.APIVersions.Has "policy/v1beta1" }}"
  port: "{{ .Values.port }}"
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: app }
spec:
  replicas: 0
  selector: { matchLabels: { app: app } }
  template:
    metadata: { labels: { app: app } }
    spec:
      containers: [{ name: app, image: one, env: [{ name: port, value: fixed }] }]
{{- if ne (toString .Values.port) "http" }}
---
apiVersion: v1
kind: ConfigMap
metadata: { name: extra }
{{- end }}
"#;

#[test]
fn other_revisions_reveal_no_secret_and_leave_no_object() {
    let run = Tenant::start(APP);
    run.chart("app", &[("templates/all.yaml", OBJECTS)]);
    run.apply(&[]);
    run.ok(&["plan", "-var=word=two"])
        .says(&["~ data.password = (sensitive value) -> (sensitive value)"])
        .never_says("canary")
        .never_says("data.old");

    // A number in `stringData` makes the server quote the whole Secret.
    let url = run.field("secret/app", ".data.url");
    run.write("number.tfvars", "port = 5432");
    let failing = ["apply", "-auto-approve", "-var-file=number.tfvars"];
    run.fails(&failing).says(&["helm upgrade failed"]).never_says("canary").never_says(&url);
    run.kubectl("get configmap extra");
    run.apply(&[]).says(&["our revision 2 is failed", "- ConfigMap extra", "~ data.port"]);
    run.assert_converged(&[]);
    assert_eq!(run.kubectl("get configmap extra --ignore-not-found"), "");

    run.edit("main.tf", "  timeout", "  atomic = true\n  timeout");
    run.apply(&[]);
    run.fails(&failing).never_says(&url);
    run.ok(&["plan", "-detailed-exitcode"]).never_says("unfinished").never_says("Changed outside");

    let swap = r#"[{"op":"replace","path":"/spec/template/spec/containers/0/env/0","value":{"name":"port","valueFrom":{"fieldRef":{"fieldPath":"metadata.name"}}}}]"#;
    run.kubectl(&format!("patch deployment app --type=json -p={swap}"));
    run.apply(&[]).says(&["env[name=port].value"]);
    run.assert_converged(&[]);

    run.edit("main.tf", "  set_sensitive", "  # set_sensitive");
    run.apply(&[]);
    run.helm("rollback app 1");
    run.ok(&["plan"]).says(&["data.password"]).never_says("canary");
}

#[test]
fn no_road_leads_around_the_consent_to_lose_custom_resources() {
    let run = Tenant::start(
        "resource \"helm_release\" \"app\" {\n  name = \"app\"\n  chart = \"./app\"\n}\n",
    );
    let widgets = crd("Widget", json!({"size": {"type": "integer"}}));
    let put = |folder: &str, text: &str| {
        for place in ["crds", "templates"] {
            let path = format!("app/{place}/widgets.yaml");
            if place == folder {
                run.write(&path, text)
            } else {
                drop(std::fs::remove_file(run.path(&path)))
            }
        }
    };
    let set = |line: &str| run.edit("main.tf", "\"./app\"", &format!("\"./app\"\n  {line}"));
    let unset = |line: &str| run.edit("main.tf", &format!("\n  {line}"), "");
    let survives = || {
        run.apply(&[]);
        run.assert_converged(&[]);
        run.kubectl("get widget theirs");
    };
    run.chart(
        "app",
        &[("templates/a.yaml", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a} }")],
    );
    put("crds", &widgets);
    run.apply(&[]);
    let theirs =
        json!({"apiVersion": "example.test/v1", "kind": "Widget", "metadata": {"name": "theirs"}});
    run.owner.write("theirs.json", theirs.to_string());
    run.kubectl("create -f=theirs.json");

    put("templates", &widgets);
    set("atomic = true");
    run.fails(&["apply", "-auto-approve"])
        .says(&["warning: apply may be refused", "apply once without `atomic`"]);
    unset("atomic = true");
    survives();

    run.write("filter", "#!/bin/sh\n/bin/cat >/dev/null\necho '{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}'");
    std::fs::set_permissions(run.path("filter"), PermissionsExt::from_mode(0o700)).unwrap();
    let filter = r#"postrender = { binary_path = abspath("filter") }"#;
    set(filter);
    run.fails(&["apply", "-auto-approve"]).says(&["would also delete Widget default/theirs"]);
    unset(filter);

    // It moves to `crds/`, where a release that comes later is its owner.
    put("crds", &widgets);
    run.chart("early", &[("crds/widgets.yaml", &widgets)]);
    let owner = "resource \"helm_release\" \"a\" {\n  name = \"a\"\n  chart = \"./early\"\n  depends_on = [helm_release.app]\n}";
    run.write("owner.tf", owner);
    survives();

    run.write("owner.tf", "");
    survives();
    let keep = "\"metadata\": {\n\"annotations\": {\"helm.sh/resource-policy\": \"keep\"},";
    put("templates", &widgets.replace("\"metadata\": {", keep));
    survives();
    run.kubectl("annotate crd widgets.example.test helm.sh/resource-policy-");
    put("neither", "");
    survives();

    // Only someone else's revision has the CRD.
    run.kubectl("delete crd widgets.example.test");
    put("templates", &format!("{{{{ if .Values.crd }}}}\n{widgets}{{{{ end }}}}"));
    run.helm("upgrade app app --set=crd=true --wait");
    run.kubectl("wait crd/widgets.example.test --for=condition=Established");
    run.kubectl("create -f=theirs.json");
    run.fails(&["apply", "-auto-approve"]).says(&["not managed here: Widget default/theirs"]);
    run.apply(&["-allow-loss=helm_release.app"]);
    run.assert_converged(&[]);
}
