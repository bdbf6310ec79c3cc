//! Applying over a live object.

use hullform_crd::Fault::{Immutable, Invalid, Transition};
use hullform_crd::Verdict;
use hullform_model::{Json, Type, Value};
use serde_json::json;

use crate::support::*;

fn managed(spec: Json, managers: &[(&str, &str)]) -> Json {
    let entry = |(manager, field): &(&str, &str)| json!({"manager": manager, "operation": "Apply", "fieldsV1": {"f:spec": {format!("f:{field}"): {}}}});
    let mut live = live(spec);
    live["metadata"]["managedFields"] = managers.iter().map(entry).collect();
    live
}

#[test]
fn only_a_rule_against_any_change_means_immutable() {
    for (rule, fault) in [
        (json!({"rule": "self == oldSelf"}), Immutable),
        (json!({"rule": "oldSelf == 0 || oldSelf == self"}), Immutable),
        (json!({"rule": "self - oldSelf == 0", "message": "It cannot be changed"}), Immutable),
        (json!({"rule": "self >= oldSelf"}), Transition),
        (json!({"rule": "self == 2", "message": "immutable"}), Invalid),
    ] {
        let definition = definition(json!({"type": "integer", "x-kubernetes-validations": [rule]}));
        assert_faults(
            &definition.check(&widget(json!(1)), Some(&live(json!(2)))),
            &[("spec", fault)],
        );
        assert_faults(&definition.check(&widget(json!(2)), None), &[]);
    }
}

#[test]
fn items_are_paired_by_key_and_sets_have_no_order() {
    let fixed = |schema| ruled(schema, &["self == oldSelf"]);
    let port =
        object(json!({"name": {"type": "string"}, "number": fixed(json!({"type": "integer"}))}));
    let definition = definition(object(json!({
        "tags": fixed(json!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"})),
        "ports": {"type": "array", "items": port, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]},
    })));
    let before = live(
        json!({"tags": ["a", "b"], "ports": [{"name": "a", "number": 1}, {"name": "b", "number": 2}]}),
    );
    let after = widget(
        json!({"tags": ["b", "a"], "ports": [{"name": "b", "number": 2}, {"name": "a", "number": 3}]}),
    );
    assert_faults(&definition.check(&after, Some(&before)), &[("spec.ports[1].number", Immutable)]);
}

#[test]
fn an_invalid_value_may_stay_as_it_is() {
    let small = ruled(json!({"type": "integer", "maximum": 5}), &["self < 7"]);
    let definition = definition(object(json!({"a": small, "b": small})));
    let check = |spec| definition.check(&widget(spec), Some(&live(json!({"a": 9, "b": 1}))));
    assert_eq!(check(json!({"a": 9, "b": 2})), Verdict::default());
    assert_faults(&check(json!({"a": 8, "b": 1})), &[("spec.a", Invalid), ("spec.a", Invalid)]);
}

#[test]
fn an_undeclared_field_goes_only_if_it_is_ours_alone() {
    let text = json!({"type": "string"});
    let definition =
        definition(ruled(object(json!({"size": text, "zone": text})), &["self == oldSelf"]));
    let (spec, manifest) = (json!({"size": "s", "zone": "1"}), widget(json!({"size": "s"})));
    let check =
        |managers: &[_]| definition.check(&manifest, Some(&managed(spec.clone(), managers)));
    assert_faults(&check(&[("hullform", "zone")]), &[("spec", Immutable)]);
    assert_eq!(check(&[("hullform", "zone"), ("other", "zone")]), Verdict::default());
    assert_eq!(check(&[("hullform", "size")]), Verdict::default());

    let custom = managed(spec.clone(), &[("custom", "zone")]);
    assert_faults(&definition.check_as("custom", &manifest, Some(&custom)), &[("spec", Immutable)]);
    for before in [custom, live(spec)] {
        let verdict = definition.check(&manifest, Some(&before));
        assert_faults(&verdict, &[]);
        assert_eq!(verdict.unchecked.len(), 1);
    }
}

#[test]
fn a_known_change_beside_an_unknown_value_is_still_immutable() {
    let text = json!({"type": "string"});
    let definition =
        definition(ruled(object(json!({"id": text, "zone": text})), &["self == oldSelf"]));
    let check = |zone: &str| {
        let spec = Value::object([("id", Value::unknown(Type::String)), ("zone", zone.into())]);
        definition.check(&widget_of(spec), Some(&live(json!({"id": "x", "zone": "1"}))))
    };
    assert_faults(&check("1"), &[]);
    assert_faults(&check("2"), &[("spec", Immutable)]);
}

#[test]
fn an_object_with_a_free_form_field_may_not_stay_invalid() {
    let mut schema = ruled(object(json!({"count": {"type": "integer"}})), &["self.count < 5"]);
    schema["x-kubernetes-preserve-unknown-fields"] = true.into();
    let check =
        |spec: Json| definition(schema.clone()).check(&widget(spec.clone()), Some(&live(spec)));
    assert_faults(&check(json!({"count": 9})), &[]);
    assert_faults(&check(json!({"count": 9, "extra": 1})), &[("spec", Invalid)]);
}

#[test]
fn an_apply_can_empty_a_set_but_not_a_map() {
    let text = json!({"type": "string"});
    let definition = definition(object(json!({
        "size": text,
        "tags": {"type": "array", "items": text, "x-kubernetes-list-type": "set"},
        "labels": {"type": "object", "additionalProperties": text},
    })));
    let mut before = managed(json!({"tags": ["a"], "labels": {"a": "b"}}), &[("hullform", "size")]);
    before["metadata"]["managedFields"][0]["fieldsV1"]["f:spec"] =
        json!({"f:tags": {"v:\"a\"": {}}, "f:labels": {"f:a": {}}});
    let check = |spec| definition.check(&widget(spec), Some(&before));
    assert_faults(&check(json!({"size": "s", "tags": []})), &[]);
    assert_faults(&check(json!({"size": "s", "labels": {}})), &[("spec.labels", Invalid)]);
}
