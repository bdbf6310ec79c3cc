//! Comparing two copies of a definition.

use hullform_crd::{Definition, Maturity};
use hullform_model::Json;
use serde_json::json;

use crate::support::*;

fn summary(before: &Json, after: &Json) -> Option<String> {
    Definition::parse(after).unwrap().changes_from(&Definition::parse(before).unwrap())
}

#[test]
fn what_the_server_fills_in_is_no_change() {
    let file = crd(
        json!({"type": "object", "nullable": false, "required": ["a", "b"], "maxProperties": 2.0}),
    );
    let mut stored = crd(json!({"type": "object", "required": ["b", "a"], "maxProperties": 2}));
    stored["spec"]["conversion"] = json!({"strategy": "None"});
    stored["spec"]["names"]["listKind"] = "WidgetList".into();
    stored["spec"]["names"]["singular"] = "widget".into();
    assert_eq!(summary(&stored, &file), None);
    stored["spec"]["names"]["shortNames"] = json!(["w"]);
    assert_eq!(summary(&stored, &file).unwrap(), "changes its names");
}

#[test]
fn a_summary_names_what_goes() {
    let (text, number) = (json!({"type": "string"}), json!({"type": "integer"}));
    let before = crd(object(json!({"old": object(json!({"inner": text})), "count": number})));
    let mut after = crd(object(json!({
        "new": {"type": "array", "items": object(json!({"inner": text}))},
        "count": {"type": "integer", "minimum": 0},
    })));
    after["spec"]["versions"].as_array_mut().unwrap().push(json!({"name": "v2", "served": true}));
    assert_eq!(
        summary(&before, &after).unwrap(),
        "adds version v2; removes 1 field (spec.old), adds 2, changes 1"
    );
}

#[test]
fn new_wording_is_told_from_a_field_called_description() {
    let described = |text| crd(json!({"type": "object", "description": text}));
    assert_eq!(summary(&described("a"), &described("b")).unwrap(), "changes only descriptions");
    let field = crd(object(json!({"description": {"type": "string"}})));
    assert_eq!(summary(&described("a"), &field).unwrap(), "adds 1 field");
}

#[test]
fn maturity_goes_by_version_and_then_by_fields() {
    let maturity = |(version, fields): (&str, usize)| {
        let mut crd = crd(object((0..fields).map(|n| (n.to_string(), json!({}))).collect()));
        crd["spec"]["versions"][0]["name"] = version.into();
        Definition::parse(&crd).unwrap().maturity()
    };
    let rising = [
        ("odd", 9),
        ("v2alpha1", 8),
        ("v1beta2", 7),
        ("v1beta10", 6),
        ("v1", 1),
        ("v1", 2),
        ("v2", 0),
    ]
    .map(maturity);
    assert!(Maturity::default() < rising[0] && rising.is_sorted_by(|a, b| a < b));
    assert_eq!(serde_json::from_value::<Maturity>(json!(rising[4])).unwrap(), rising[4]);
}
