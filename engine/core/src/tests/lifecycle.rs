//! What is planned, and what is refused.

use hullform_model::Value;
use hullform_model::plan::Goal;

use super::Bench;

fn only_thing(bench: &Bench) -> Value {
    bench.cloud().things.values().next().unwrap().clone()
}

#[test]
fn dynamic_blocks_nest_and_keep_their_place_among_static_ones() {
    let bench = Bench::applied(
        r#"
        resource "fake_thing" "a" {
          rule { port = 1 }
          dynamic "rule" {
            for_each = { 20 = [1, 2], 30 = [] }
            content {
              port = rule.key
              dynamic "peer" {; for_each = rule.value; iterator = p; content { port = rule.key + p.value }; }
            }
          }
          rule { port = 4 }
        }"#,
    );
    let rules = r#"[{"peer":[],"port":1},{"peer":[{"port":21},{"port":22}],"port":20},{"peer":[],"port":30},{"peer":[],"port":4}]"#;
    assert_eq!(only_thing(&bench).get("rule").to_json_text(), rules);
}

#[test]
fn dynamic_blocks_may_be_unknown_until_apply_and_are_still_checked() {
    let mut bench = Bench::new(
        r#"
        resource "fake_thing" "a" {}
        resource "fake_thing" "b" {
          dynamic "rule" {; for_each = split("", fake_thing.a.id); content { port = rule.key }; }
        }"#,
    );
    assert!(bench.plan().changes[1].after.get("rule").is_unknown());
    assert!(bench.edit("rule.key", "\"x\"").refusal().contains("invalid value for `port`"));
    bench.edit("\"x\"", "rule.key").converge();
    assert_eq!(bench.cloud().things["t2"].get("rule").children().count(), 2);
}

#[test]
fn a_data_source_waits_for_what_it_depends_on() {
    let mut bench = Bench::new(
        r#"
        resource "fake_thing" "a" { size = 1 }
        data "fake_thing" "a" { id = fake_thing.a.id }
        resource "fake_thing" "copy" { size = data.fake_thing.a.size }"#,
    );
    assert_eq!(
        bench.changes(),
        ["Read data.fake_thing.a", "Create fake_thing.a", "Create fake_thing.copy"]
    );
    bench.converge();
    bench.edit("size = 1", "size = 2");
    assert_eq!(
        bench.changes(),
        ["Read data.fake_thing.a", "Update fake_thing.a", "Update fake_thing.copy"]
    );
    bench.converge();
    assert_eq!(bench.cloud().things["t2"].get("size").as_i64(), Some(2));

    bench.options.goal = Goal::Destroy;
    assert_eq!(bench.converge(), ["delete fake_thing.copy", "delete fake_thing.a"]);
    assert_eq!(bench.addresses(), [""; 0]);
}

#[test]
fn a_failure_in_a_check_block_only_warns() {
    let bench = Bench::new(
        r#"
        check "there" {
          data "fake_thing" "a" { id = "absent" }
          assert {; condition = data.fake_thing.a.size > 0; error_message = "Empty."; }
        }"#,
    );
    let (plan, problems) = bench.try_plan();
    assert!(plan.is_some() && problems[0].summary == "no such thing");
}

#[test]
fn drift_is_repaired_or_ignored_or_only_recorded() {
    let mut bench = Bench::applied(r#"resource "fake_thing" "a" { size = 1 }"#);
    bench.tamper("t1", "size", 9_i64);
    assert_eq!(bench.changes(), ["Update fake_thing.a"]);

    bench.options.refresh = false;
    assert!(!bench.plan().has_changes());

    (bench.options.refresh, bench.options.goal) = (true, Goal::Refresh);
    assert_eq!(bench.plan().drift.len(), 1);
    assert_eq!(bench.converge(), [""; 0]);
    assert_eq!(bench.state().objects.values().next().unwrap().attributes.to_json()["size"], 9);

    bench.options.goal = Goal::Converge;
    bench.cloud().things.clear();
    assert_eq!(bench.converge(), ["create fake_thing.a"]);
}

#[test]
fn an_ignored_key_may_come_from_outside() {
    let mut bench = Bench::applied(
        r#"resource "fake_thing" "a" {; tags = { ours = "1" }; lifecycle { ignore_changes = [tags["theirs"]] }; }"#,
    );
    bench.tamper("t1", "tags", only_thing(&bench).get("tags").clone().with("theirs", "x"));
    assert_eq!(bench.changes(), [""; 0]);
    bench.edit("\"1\"", "\"2\"").converge();
    assert_eq!(only_thing(&bench).get("tags").to_json_text(), r#"{"ours":"2","theirs":"x"}"#);
}

#[test]
fn prevent_destroy_stops_every_way_of_deleting() {
    let text = r#"resource "fake_thing" "a" {; count = 1; zone = "a"; lifecycle { prevent_destroy = true }; }"#;
    let ways: [fn(&mut Bench); 4] = [
        |bench| bench.text = bench.text.replace("zone = \"a\"", "zone = \"b\""),
        |bench| bench.text = bench.text.replace("count = 1", "count = 0"),
        |bench| bench.options.goal = Goal::Destroy,
        |bench| bench.options.replace = vec!["fake_thing.a[0]".parse().unwrap()],
    ];
    for way in ways {
        let mut bench = Bench::applied(text);
        way(&mut bench);
        assert!(bench.refusal().contains("`prevent_destroy` forbids"));
    }
}

#[test]
fn no_object_has_two_owners() {
    let twice = Bench::new(r#"resource "fake_thing" "a" {; count = 2; name = "x"; }"#);
    assert!(twice.refusal().contains("two addresses claim one object"));

    let mut bench = Bench::applied(
        r#"resource "fake_thing" "a" {; name = "x"; zone = "1"; lifecycle { create_before_destroy = true }; }"#,
    );
    assert!(bench.edit("\"1\"", "\"2\"").refusal().contains("would delete the new object"));

    bench.text = r#"
        resource "fake_thing" "b" {; name = "x"; zone = "1"; }
        import {; to = fake_thing.b; id = "t1"; }"#
        .to_owned();
    assert!(bench.refusal().contains("would delete an object that it keeps"));
}

#[test]
fn a_step_that_goes_beyond_the_plan_is_refused() {
    let bench = Bench::new(r#"resource "fake_thing" "a" { size = 1 }"#);
    let plan = bench.plan();
    bench.cloud().skew = 1;
    let problems = bench.apply(&plan).diagnostics;
    assert_eq!(
        problems[0].to_string(),
        "this step would go beyond the plan: `size` is no longer what the plan showed."
    );
    assert_eq!(bench.log(), [""; 0]);
}

#[test]
fn a_step_may_turn_out_to_be_unneeded() {
    let mut bench = Bench::applied(
        r#"
        resource "fake_thing" "a" { zone = "a" }
        resource "fake_thing" "b" { size = length(fake_thing.a.id) }"#,
    );
    assert_eq!(
        bench.edit("zone = \"a\"", "zone = \"b\"").changes(),
        ["Replace fake_thing.a", "Update fake_thing.b"]
    );
    assert_eq!(bench.converge(), ["delete fake_thing.a", "create fake_thing.a"]);
}

#[test]
fn a_transient_value_is_stored_only_where_it_is_copied() {
    let mut bench = Bench::applied(
        r#"
        resource "fake_thing" "a" {}
        output "token" {; value = "<${fake_thing.a.token}>"; sensitive = true; }"#,
    );
    assert!(!format!("{:?}{:?}", bench.state(), bench.plan()).contains("token-of"));
    assert_eq!(bench.state().outputs["token"].value, None);

    bench.text += "\nresource \"fake_thing\" \"b\" { zone = fake_thing.a.token }";
    bench.converge();
    let copy = bench.state().objects.into_values().last().unwrap();
    assert_eq!(copy.attributes.to_json()["zone"], "token-of-t1");
    assert!(copy.sensitive.iter().any(|path| path.to_string() == "zone"));
}

#[test]
fn destroying_a_target_takes_its_dependents_and_nothing_else() {
    let mut bench = Bench::applied(
        r#"
        resource "fake_thing" "a" {}
        resource "fake_thing" "b" { uses = [fake_thing.a.id] }
        resource "fake_thing" "c" { uses = [fake_thing.b.id] }"#,
    );
    (bench.options.goal, bench.options.targets) =
        (Goal::Destroy, vec!["fake_thing.b".parse().unwrap()]);
    assert_eq!(bench.converge(), ["delete fake_thing.c", "delete fake_thing.b"]);
}

const HELD: &str = r#"
resource "fake_thing" "holder" {; name = "x"; provides = "namespace"; zone = "a"; }
resource "fake_thing" "inside" {; needs = "namespace"; depends_on = [fake_thing.holder]; }
resource "fake_thing" "user" { uses = [fake_thing.inside.id] }
"#;

#[test]
fn an_object_is_replaced_with_what_holds_it() {
    for (old, new, holders) in
        [("\"a\"", "\"b\"", ["holder", "holder"]), ("holder", "renamed", ["holder", "renamed"])]
    {
        let mut bench = Bench::applied(HELD);
        let [deleted, created] = holders.map(|name| format!("fake_thing.{name}"));
        let writes = bench.edit(old, new).converge().join(", ");
        let expected = format!(
            "delete fake_thing.inside, delete {deleted}, create {created}, create fake_thing.inside"
        );
        assert_eq!(writes, expected + ", update fake_thing.user");
    }
}

#[test]
fn deleting_what_a_kept_object_needs_is_refused_or_warned_of() {
    for (need, is_refused) in [("namespace", true), ("controller", false)] {
        let mut bench = Bench::applied(
            &HELD.replace("namespace", need).replace("depends_on = [fake_thing.holder]", ""),
        );
        bench.text = bench.text.lines().skip(2).collect::<Vec<_>>().join("\n");
        let (plan, problems) = bench.try_plan();
        assert_eq!(plan.is_none(), is_refused);
        assert!(
            problems[0].detail.contains("fake_thing.holder") && problems.len() == 1,
            "{problems:?}"
        );
    }
    let mut bench = Bench::applied(HELD);
    bench.options.targets = vec!["fake_thing.holder".parse().unwrap()];
    assert!(bench.edit("\"a\"", "\"b\"").refusal().contains("It would go with fake_thing.holder"));
}

#[test]
fn renaming_a_block_does_not_get_round_the_consent_to_a_loss() {
    let mut bench = Bench::applied(r#"resource "fake_thing" "old" { name = "cluster" }"#);
    assert!(bench.edit("old", "new").failure().contains("needs explicit consent"));
    assert_eq!(bench.log(), [""; 0]);
}
