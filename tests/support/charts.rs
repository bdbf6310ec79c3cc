//! Small charts and CRDs, written as a test goes.

use serde_json::{Value as Json, json};

use super::Folder;

/// A CRD for `KIND.example.test` whose `spec` has these `fields`, as YAML.
pub(crate) fn crd(kind: &str, fields: Json) -> String {
    let plural = format!("{}s", kind.to_lowercase());
    let spec = json!({"type": "object", "properties": fields});
    let schema = json!({"type": "object", "properties": {"spec": spec}});
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    let crd = json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.example.test")},
        "spec": {"group": "example.test", "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural}, "versions": [version]},
    });
    // On many lines, as `}}` means something in a template.
    format!("{crd:#}\n")
}

impl Folder {
    /// Writes `files` into the chart in `folder`.
    pub(crate) fn chart(&self, folder: &str, files: &[(&str, &str)]) {
        let name = folder.rsplit('/').next().unwrap();
        let description = format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n");
        self.write(&format!("{folder}/Chart.yaml"), description);
        files.iter().for_each(|(path, text)| self.write(&format!("{folder}/{path}"), text));
    }
}
