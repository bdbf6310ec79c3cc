//! A definition of Widgets around any schema.

use hullform_crd::{Definition, Fault, Verdict};
use hullform_model::{Json, Value};
use serde_json::json;

pub(crate) fn crd(spec: Json) -> Json {
    let schema = json!({"type": "object", "properties": {"spec": spec}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}

pub(crate) fn definition(spec: Json) -> Definition {
    Definition::parse(&crd(spec)).unwrap()
}

pub(crate) fn object(properties: Json) -> Json {
    json!({"type": "object", "properties": properties})
}

pub(crate) fn ruled(mut schema: Json, rules: &[&str]) -> Json {
    schema["x-kubernetes-validations"] = rules.iter().map(|rule| json!({"rule": rule})).collect();
    schema
}

pub(crate) fn live(spec: Json) -> Json {
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "one"}, "spec": spec})
}

pub(crate) fn widget(spec: Json) -> Value {
    Value::from_json(&live(spec))
}

pub(crate) fn widget_of(spec: Value) -> Value {
    widget(Json::Null).with("spec", spec)
}

#[track_caller]
pub(crate) fn assert_faults(verdict: &Verdict, expected: &[(&str, Fault)]) {
    let found: Vec<_> = verdict.violations.iter().map(|v| (v.path.to_string(), v.fault)).collect();
    let found: Vec<_> = found.iter().map(|(path, fault)| (path.as_str(), *fault)).collect();
    assert_eq!(found, expected, "{verdict:#?}");
}
