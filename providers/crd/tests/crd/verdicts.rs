//! Creating an object.

use hullform_crd::Fault::{Invalid, UnknownField, UnservedVersion};
use hullform_crd::{Definition, Verdict};
use hullform_model::{Type, Value};
use serde_json::json;

use crate::support::*;

#[test]
fn a_version_must_be_served() {
    let mut crd = crd(object(json!({})));
    crd["spec"]["versions"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "v1beta1", "served": false}));
    let definition = Definition::parse(&crd).unwrap();
    assert!(definition.has_version("v1beta1") && !definition.has_version("v2"));
    let verdict =
        definition.check(&widget(json!({})).with("apiVersion", "example.com/v1beta1"), None);
    assert_faults(&verdict, &[("apiVersion", UnservedVersion)]);
    assert!(verdict.violations[0].message.contains("(example.com/v1)"));
}

#[test]
fn every_mistake_is_reported_once_with_the_nearest_word() {
    let mut schema = object(json!({
        "replicas": {"type": "integer"},
        "policy": {"type": "string", "enum": ["Always", "Never"]},
        "port": {"type": "integer"},
        "name": {"type": "string"},
        "tags": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
    }));
    schema["required"] = json!(["name", "port"]);
    let manifest = widget(
        json!({"replica": 1, "policy": "always", "port": "80", "name": null, "tags": ["a", "a"]}),
    );
    let verdict = definition(ruled(schema, &["self.name != ''"])).check(&manifest, None);
    assert_faults(
        &verdict,
        &[
            ("spec.port", Invalid),
            ("spec.replica", UnknownField),
            ("spec.tags[1]", Invalid),
            ("spec.name", Invalid),
            ("spec.policy", Invalid),
        ],
    );
    let suggestions: Vec<_> = verdict.violations.iter().flat_map(|v| &v.suggestion).collect();
    assert_eq!(suggestions, ["replicas", "Always"]);
}

#[test]
fn defaults_come_before_required_fields_and_rules() {
    let mut schema =
        object(json!({"low": {"type": "integer"}, "high": {"type": "integer", "default": 5}}));
    schema["required"] = json!(["high"]);
    schema["x-kubernetes-validations"] = json!([
        {"rule": "self.low <= self.high", "fieldPath": ".low", "messageExpression": "'above ' + string(self.high)"},
    ]);
    let check = |spec| definition(schema.clone()).check(&widget(spec), None);
    assert_eq!(check(json!({"low": 5})), Verdict::default());
    let verdict = check(json!({"low": 6}));
    assert_faults(&verdict, &[("spec.low", Invalid)]);
    assert_eq!(verdict.violations[0].message, "above 5");
    assert!(check(json!({})).violations[0].message.ends_with("(low is not set)"));
}

#[test]
fn patterns_mean_what_they_do_in_go() {
    for (pattern, accepted, refused) in [
        (r"^\d\w\s$", "1a ", "٣a "),
        (r"^[\w-.]+$", "a-.", "é"),
        (r"^[[a&&b]+$", "[&", "c"),
        (r"^a{,2}{x}$", "a{,2}{x}", "aa"),
        (r"^\Qa.b\E\<$", "a.b<", "axb<"),
        (r"(?i)^[]k[:digit:]]\p{^L}\101$", "K1a", "kxA"),
    ] {
        let definition = definition(json!({"type": "string", "pattern": pattern}));
        assert_eq!(
            definition.check(&widget(json!(accepted)), None),
            Verdict::default(),
            "{pattern}"
        );
        assert_faults(&definition.check(&widget(json!(refused)), None), &[("spec", Invalid)]);
    }
}

#[test]
fn metadata_has_rules_of_its_own() {
    let metadata = json!({"name": "One", "label": {}, "labels": {"a b": "c", "d": "e f"}, "annotations": {"n": 1}, "finalizers": ["a/b/c"]});
    let manifest = widget(json!({})).with("metadata", Value::from_json(&metadata));
    assert_faults(
        &definition(object(json!({}))).check(&manifest, None),
        &[
            ("metadata.annotations.n", Invalid),
            ("metadata.label", UnknownField),
            ("metadata.name", Invalid),
            ("metadata.labels[\"a b\"]", Invalid),
            ("metadata.labels.d", Invalid),
            ("metadata.finalizers[0]", Invalid),
        ],
    );
}

#[test]
fn only_the_rules_that_read_an_unknown_value_go_unchecked() {
    let schema =
        object(json!({"id": {"type": "string", "pattern": "^x"}, "count": {"type": "integer"}}));
    let spec = Value::object([("id", Value::unknown(Type::String)), ("count", 3_i64.into())]);
    let check =
        |rule| definition(ruled(schema.clone(), &[rule])).check(&widget_of(spec.clone()), None);
    for rule in ["self.count < 3", "self.id == 'a' && self.count < 3"] {
        assert_faults(&check(rule), &[("spec", Invalid)]);
    }
    for (rule, gaps) in
        [("self.id == 'a' || self.count == 3", 1), ("self.id == 'a'", 2), ("!has(self.id)", 2)]
    {
        let verdict = check(rule);
        assert_faults(&verdict, &[]);
        assert_eq!(verdict.unchecked.len(), gaps, "{rule}");
        assert_eq!(verdict.unchecked[0], "spec.id, known only after apply");
    }
}

#[test]
fn nothing_sensitive_is_quoted() {
    let text = json!({"type": "string", "pattern": "^x", "x-kubernetes-validations": [
        {"rule": "self == 'x'", "messageExpression": "'bad: ' + self"},
        {"rule": "{'a': true}[self]"},
    ]});
    let definition = definition(object(json!({
        "text": text,
        "map": {"type": "object", "additionalProperties": text},
        "word": {"type": "string", "enum": ["hunter3"]},
    })));
    for spec in [
        json!({"text": "hunter2"}),
        json!({"map": {"hunter2": "y"}}),
        json!({"word": "hunter2"}),
        json!({"hunter2": 1}),
    ] {
        let open = definition.check(&widget(spec.clone()), None);
        let hidden = definition.check(&widget_of(Value::from_json(&spec).sensitive()), None);
        assert!(format!("{open:?}").contains("hunter2"));
        assert!(!format!("{hidden:?}").contains("hunter2"), "{hidden:?}");
        assert_eq!(hidden.violations.len(), open.violations.len());
    }
}
