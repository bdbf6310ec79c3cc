//! Rules and definitions that no server would accept, or that only a server can evaluate.

use hullform_crd::Definition;
use hullform_model::{Json, Type, Value};
use serde_json::json;

use crate::support::*;

#[test]
fn a_rule_that_cannot_be_evaluated_is_unchecked() {
    let rules = [
        "self.sortBy(x, x) == self".to_owned(),
        "self.all(index, item, item > index)".to_owned(),
        "self ==".to_owned(),
        "'\\u12' == \"".to_owned(),
        "Message{field: 1} == self".to_owned(),
        "size()".to_owned(),
        "1".to_owned(),
        "-(-9223372036854775807 - 1) == 'a'.nothing()".to_owned(),
        format!("{}false{}", "(".repeat(3000), ")".repeat(3000)),
        format!("{}false{}", "[".repeat(3000), "]".repeat(3000)),
        format!("{}1 < 0", "1+".repeat(4000)),
        format!("self{}", ".a".repeat(4000)),
        format!("{}true{}", "self.all(x, ".repeat(6), ")".repeat(6)),
    ];
    for rule in rules {
        let schema = ruled(json!({"type": "array", "items": {"type": "integer"}}), &[&rule]);
        let verdict = definition(schema).check(&widget((0..100).collect()), None);
        assert_faults(&verdict, &[]);
        assert_eq!(
            verdict.unchecked,
            ["rules on spec that only the server can evaluate"],
            "{rule:.40}"
        );
    }
}

#[test]
fn any_value_of_any_keyword_gives_a_verdict() {
    let values = [
        json!(null),
        json!(true),
        json!(-1),
        json!(1e300),
        json!("[("),
        json!([]),
        json!([1, {"rule": 1}]),
        json!({"a": 1}),
    ];
    let keywords = "type properties items additionalProperties required enum default pattern format \
        multipleOf minimum maxLength oneOf not x-kubernetes-validations x-kubernetes-list-type \
        x-kubernetes-embedded-resource";
    let plain = definition(json!({}));
    for (keyword, setting) in keywords.split(' ').flat_map(|k| values.iter().map(move |v| (k, v))) {
        let definition = definition(json!({keyword: setting}));
        assert_eq!(definition.changes_from(&definition), None);
        definition.changes_from(&plain);
        for value in &values {
            definition.check(&widget(value.clone()), Some(&live(setting.clone())));
            assert!(!definition.check(&Value::from_json(value), Some(value)).violations.is_empty());
        }
    }
    assert_faults(&plain.check(&Value::unknown(Type::Dynamic), None), &[]);
    assert!(values.iter().chain([&live(Json::Null)]).all(|json| Definition::parse(json).is_none()));
}
