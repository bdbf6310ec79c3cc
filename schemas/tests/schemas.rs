//! The file format, through a made-up type, and the soundness of the embedded files.

use hullform_model::schema::Presence;
use hullform_model::{Json, Type, Value};
use hullform_schemas::{Change, Fields, azure, kinds, reference};
use serde_json::json;

const WIDGET: &str = "
- { name: region, description: d, type: string, path: location, change: replace, compare: location }
- { name: tier, description: d, type: string, path: sku.tier, default: Free, one_of: [Free, Paid], compare: ignore_case }
- { name: notes, description: d, type: map(string), path: meta.notes }
- { name: runtime, description: d, type: string, path: [meta, notes, a.io/runtime], pattern: '[a-z]+' }
- { name: ports, description: d, type: list(number), path: ports, compare: unordered }
- { name: url, description: d, type: string, presence: computed, path: status.url }
- name: disk
  description: d
  type: block
  path: spec.disk
  fields:
    - { name: size, description: d, type: integer, presence: optional_computed, path: gb, min: 1, change: replace }
";

fn widget() -> Fields {
    serde_saphyr::from_str(WIDGET).unwrap()
}

fn value(written: Json) -> Value {
    let fields = widget();
    written.as_object().unwrap().iter().fold(fields.block().empty(), |value, (name, json)| {
        value.with(name, Value::from_json(json).convert(&fields.get(name).unwrap().ty()).unwrap())
    })
}

#[test]
fn a_document_has_defaults_and_merged_maps_but_no_nulls() {
    let config = value(json!({"notes": {"a": "b"}, "runtime": "vllm", "disk": [{"size": 9}]}));
    let expected = json!({
        "sku": {"tier": "Free"},
        "meta": {"notes": {"a": "b", "a.io/runtime": "vllm"}},
        "spec": {"disk": {"gb": 9}},
    });
    assert_eq!(widget().to_json(&config), expected);
}

#[test]
fn unknowns_survive_in_a_document() {
    let config = value(json!({})).with("region", Value::unknown(Type::String));
    assert!(widget().to_document(&config).get("location").is_unknown());
}

#[test]
fn reading_keeps_the_users_spelling_and_sees_real_changes() {
    let like = value(json!({"region": "East US", "tier": "Free", "ports": [2, 1], "notes": {}}));
    let same = json!({"location": "eastus", "ports": [1, 2]});
    assert_eq!(widget().from_json(&same, &like), like);

    let changed = json!({"location": "westus", "sku": {"tier": "paid"}, "ports": []});
    let expected = value(json!({"region": "westus", "tier": "Paid", "notes": {}}));
    assert_eq!(widget().from_json(&changed, &like), expected);
}

#[test]
fn an_overlay_clears_what_was_removed_and_keeps_what_is_not_ours() {
    let mut live = json!({"location": "eastus", "ports": [1], "spec": {"disk": {"gb": 5}}, "x": 1});
    widget().overlay(&value(json!({"region": "East US", "disk": [{"size": null}]})), &mut live);
    assert_eq!(
        live,
        json!({"location": "eastus", "ports": [], "spec": {"disk": {"gb": 5}}, "x": 1})
    );
}

#[test]
fn only_a_real_or_possible_change_replaces() {
    let prior = value(json!({"region": "eastus", "disk": [{"size": 5}]}));
    let causes = |proposed: Value| -> Vec<String> {
        let found = widget().replacements(&prior, &proposed);
        found.into_iter().map(|cause| cause.path.unwrap().to_string()).collect()
    };
    assert!(causes(prior.clone().with("region", "East US").with("tier", "Paid")).is_empty());
    assert_eq!(causes(prior.clone().with("region", Value::unknown(Type::String))), ["region"]);
    assert_eq!(causes(value(json!({"region": "eastus", "disk": [{"size": 6}]}))), ["disk[0].size"]);
}

#[test]
fn validation_finds_every_problem_with_its_path() {
    let config = value(json!({"tier": "Fre", "runtime": "a1", "disk": [{"size": 0}]}));
    let problems = widget().validate(&config);
    let paths: Vec<_> = problems.iter().map(|p| p.path.as_ref().unwrap().to_string()).collect();
    assert_eq!(paths, ["tier", "runtime", "disk[0].size"]);
    assert_eq!(problems[0].hint.as_deref(), Some("did you mean `Free`?"));
}

#[test]
fn conflicting_arguments_are_refused_unless_one_is_zero() {
    let fields: Fields = serde_saphyr::from_str(
        "[{ name: a, description: d, type: string, conflicts: [b] }, { name: b, description: d, type: string }]",
    )
    .unwrap();
    let problems = |b: &str| fields.validate(&Value::object([("a", "1".into()), ("b", b.into())]));
    assert_eq!([problems("1").len(), problems("0").len()], [1, 0]);
}

#[test]
fn the_embedded_files_are_sound() {
    fn check(fields: &Fields) {
        for field in fields.iter() {
            let name = &field.name;
            assert_eq!(fields.iter().filter(|other| other.name == *name).count(), 1, "{name}");
            assert_eq!(field.default.is_some(), field.default_value().is_some(), "{name}");
            assert!(field.default.is_none() || field.presence == Presence::Optional, "{name}");
            assert_eq!(field.is_block(), !field.fields.0.is_empty(), "{name}");
            field.pattern.iter().for_each(|pattern| drop(regex::Regex::new(pattern).unwrap()));
            assert_eq!(field.reset.is_some(), field.reset_value().is_some(), "{name}");
            assert!(
                field.reset.is_none() || field.presence == Presence::OptionalComputed,
                "{name}"
            );
            for neighbour in field.follows.iter().chain(&field.conflicts) {
                assert!(fields.get(neighbour).is_some(), "{name}: {neighbour}");
            }
            assert!(field.key.iter().all(|key| field.fields.get(key).is_some()), "{name}");
            check(&field.fields);
        }
    }
    /// An argument that was never written must not be able to cause a replacement.
    fn check_replacements(fields: &Fields) {
        for field in fields.iter() {
            let is_plain = field.presence == Presence::Optional && !field.sticky;
            assert!(!(is_plain && field.change == Change::Replace), "{}", field.name);
            check_replacements(&field.fields);
        }
    }
    kinds::load().unwrap().values().for_each(|kind| check(&kind.fields));
    let resources = azure::load().unwrap();
    azure::data_sources(&resources).unwrap();
    for ty in resources.values() {
        check(&ty.fields);
        check_replacements(&ty.fields);
        for name in ty.lock.iter().chain(&ty.aliases).chain(&ty.lookup) {
            assert!(name == "id" || name == "parent" || ty.fields.get(name).is_some(), "{name}");
        }
    }
}

#[test]
fn the_reference_pages_are_up_to_date() {
    let folder = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/resources"));
    let pages = reference::pages().unwrap();
    for (name, text) in &pages {
        let found = std::fs::read_to_string(folder.join(name)).unwrap_or_default();
        assert!(found == *text, "docs/resources/{name} is stale: run scripts/generate-docs");
    }
    assert_eq!(folder.read_dir().unwrap().count(), pages.len(), "run scripts/generate-docs");
}
