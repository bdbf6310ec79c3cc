use super::*;

#[track_caller]
fn unchanged(declared: Json, live: Json) {
    assert_eq!(project(&declared, &live, None), declared);
}

fn paths(declared: &Json, live: &Json, baseline: Option<&Baseline>) -> Vec<String> {
    differences(declared, live, baseline).into_iter().map(|found| found.path).collect()
}

fn held(mut live: Json, managers: Json) -> Json {
    let entry = |(name, fields): (&String, &Json)| json!({"manager": name, "fieldsV1": fields});
    live["metadata"]["managedFields"] = managers.as_object().unwrap().iter().map(entry).collect();
    live
}

#[test]
fn defaults_and_omitted_zero_values_are_no_edits() {
    unchanged(
        json!({"spec": {"a": 1, "off": false, "none": null, "empty": {"list": []}}}),
        json!({"spec": {"a": 1, "none": "defaulted", "extra": 2}, "status": {}}),
    );
}

#[test]
fn a_zero_value_that_the_server_kept_can_be_removed() {
    let declared = json!({"spec": {"kept": false, "dropped": false, "emptyDir": {}}});
    let baseline = Baseline::of(&declared, &json!({"spec": {"kept": false, "emptyDir": {}}}));
    let removed = paths(&declared, &json!({"spec": {}}), Some(&baseline));
    assert_eq!(removed, ["spec.emptyDir", "spec.kept"]);
}

#[test]
fn a_webhooks_respelling_is_accepted_until_it_changes() {
    let image = |name: &str| json!({"spec": {"image": name}});
    let baseline = Baseline::of(&image("a"), &image("mirror/a"));
    assert!(paths(&image("a"), &image("mirror/a"), Some(&baseline)).is_empty());
    assert_eq!(paths(&image("a"), &image("b"), Some(&baseline)), ["spec.image"]);
}

#[test]
fn edits_and_removals_show() {
    let declared = json!({"data": {"a": "1", "b": "2", "c": "3"}});
    let live = json!({"data": {"a": "1", "b": "edited", "d": "4"}});
    assert_eq!(project(&declared, &live, None), json!({"data": {"a": "1", "b": "edited"}}));
}

#[test]
fn only_quantities_are_compared_as_quantities() {
    unchanged(
        json!({"limits": {"cpu": 0.5, "memory": "1024Gi", "gpu": 1, "x": "1000"}}),
        json!({"limits": {"cpu": "500m", "memory": "1Ti", "gpu": "1", "x": "1k"}}),
    );
    for (field, key) in [("limits", "x"), ("data", "x"), ("labels", "limits")] {
        let live = json!({field: {key: if field == "limits" { "2" } else { "1000m" }}});
        assert_eq!(project(&json!({field: {key: "1"}}), &live, None), live);
    }
}

#[test]
fn a_controller_may_respell_the_durations_of_a_custom_resource() {
    let object = |api_version: &str, after: &str| json!({"apiVersion": api_version, "kind": "A", "metadata": {"name": "a"}, "after": after});
    unchanged(object("a.b/v1", "720h"), object("a.b/v1", "720h0m0s"));
    assert_eq!(paths(&object("v1", "1m"), &object("v1", "60s"), None), ["after"]);
}

#[test]
fn a_secret_is_compared_in_either_spelling_or_by_its_seal() {
    let declared = json!({"kind": "Secret", "stringData": {"a": "one"}});
    let (same, edited) = (json!({"a": "b25l"}), json!({"a": "dHdv"}));
    let live = |data: &Json| json!({"kind": "Secret", "data": data});
    unchanged(declared.clone(), live(&same));
    assert_eq!(project(&declared, &live(&edited), None)["stringData"], json!({"a": "two"}));

    let sealed = json!({"data": {"a": seal(&same["a"])}});
    unchanged(sealed.clone(), live(&same));
    assert_eq!(paths(&sealed, &live(&edited), None), ["data.a"]);
}

#[test]
fn an_added_item_is_an_edit_unless_the_list_is_keyed() {
    let declared = json!({"env": [{"name": "a", "value": "1"}]});
    let live = json!({"env": [{"name": "theirs"}, {"name": "a", "value": "1"}]});
    assert_eq!(project(&declared, &live, None), live);
    unchanged(declared, held(live, json!({"m": {"f:env": {r#"k:{"name":"a"}"#: {}}}})));
}

#[test]
fn restoring_touches_only_what_was_declared_and_names_who_edited_it() {
    let declared = json!({"env": [{"name": "gone", "value": "0"}, {"name": "a", "value": "1"}]});
    let mut live = held(
        json!({"env": [{"name": "theirs"}, {"name": "a", "value": "2"}]}),
        json!({"helm": {"f:env": {r#"k:{"name":"a"}"#: {"f:name": {}}}},
            "kubectl-edit": {"f:env": {r#"k:{"name":"a"}"#: {"f:value": {}}}}}),
    );
    let found = differences(&declared, &live, None);
    assert_eq!([&found[0].path, &found[1].path], ["env[name=gone]", "env[name=a].value"]);
    assert_eq!(found[1].author().unwrap().name, "kubectl-edit");
    restore(&mut live, found);
    assert_eq!(live["env"], json!([declared["env"][0], {"name": "theirs"}, declared["env"][1]]));
}

#[test]
fn what_aks_adds_to_a_webhook_is_no_edit_and_is_kept() {
    let (own, added) = (json!({"key": "team"}), json!({"key": "kubernetes.azure.com/managedby"}));
    let config = |expressions: Json| json!({"webhooks": [{"name": "a", "namespaceSelector": {"matchExpressions": expressions}}]});
    let (mut declared, live) = (config(json!([own])), config(json!([own, added])));
    unchanged(declared.clone(), live.clone());
    assert_eq!(paths(&declared, &config(json!([added])), None), ["webhooks[0].namespaceSelector"]);
    keep_additions(&mut declared, &live);
    assert_eq!(declared, live);
}

#[test]
fn abandoning_a_map_of_labels_leaves_other_peoples_in_it() {
    let before =
        json!({"metadata": {"labels": {"ours": "1"}}, "spec": {"a": 1, "probe": {"b": 1}}});
    let mut live = json!({"metadata": {"labels": {"ours": "2", "theirs": "1"}},
        "spec": {"a": 1, "probe": {"b": 1, "defaulted": 2}}});
    let fields = abandoned(&before, &json!({"spec": {"a": 1}}), &live);
    remove(&mut live, fields);
    assert_eq!(live, json!({"metadata": {"labels": {"theirs": "1"}}, "spec": {"a": 1}}));
}

#[test]
fn an_addition_inside_one_value_is_an_edit_and_a_default_is_not() {
    let declared = json!({"spec": {"selector": {"a": "1"}, "ports": [{"port": 1}]}});
    let live = |selector: Json, port: Json| {
        let fields = json!({"helm": {"f:spec": {"f:selector": {}, "f:ports": {}}}});
        held(json!({"spec": {"selector": selector, "ports": [port]}}), fields)
    };
    let written = live(json!({"a": "1"}), json!({"port": 1, "protocol": "TCP"}));
    let mut edited =
        live(json!({"a": "1", "b": "2"}), json!({"port": 1, "protocol": "TCP", "end": 2}));
    let baseline = Baseline::of(&declared, &written);
    assert!(paths(&declared, &written, Some(&baseline)).is_empty());
    assert_eq!(paths(&declared, &edited, None), ["spec.selector.b"]);
    let found = differences(&declared, &edited, Some(&baseline));
    restore(&mut edited, found);
    assert_eq!(edited, written);
}

#[test]
fn a_controller_may_fill_in_a_value_of_a_custom_resource() {
    let object = |rule: Json| json!({"apiVersion": "a.b/v1", "kind": "A", "metadata": {"name": "a"}, "spec": {"rules": [rule]}});
    let added_by = |manager: &str| {
        let live =
            held(object(json!({"a": 1, "b": 2})), json!({manager: {"f:spec": {"f:rules": {}}}}));
        paths(&object(json!({"a": 1})), &live, Some(&Baseline::default()))
    };
    assert!(added_by("operator").is_empty());
    assert_eq!(added_by("kubectl-edit"), ["spec.rules[0].b"]);
}

#[test]
fn a_port_keeps_its_protocol_whatever_is_declared_around_it() {
    let (tcp, udp) =
        (json!({"port": 53, "protocol": "TCP"}), json!({"port": 53, "protocol": "UDP"}));
    let fields = json!({"m": {"f:ports": {format!("k:{tcp}"): {}, format!("k:{udp}"): {}}}});
    let (after, live) =
        (json!({"ports": [{"port": 53}, udp]}), held(json!({"ports": [udp, tcp]}), fields));
    unchanged(after.clone(), live.clone());
    for before in [json!({"ports": [udp]}), json!({"ports": [tcp, udp]})] {
        assert!(abandoned(&before, &after, &live).is_empty());
    }
}

#[test]
fn restoring_a_strategy_removes_the_defaults_of_the_other() {
    let app = |strategy: Json| json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "a"}, "spec": {"strategy": strategy}});
    let declared = app(json!({"type": "Recreate"}));
    let mut live = app(json!({"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 1}}));
    let found = differences(&declared, &live, None);
    restore(&mut live, found);
    assert_eq!(live, declared);
}
