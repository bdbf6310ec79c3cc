//! The order of steps.

use std::sync::Arc;

use hullform_model::store::State;
use std::num::NonZeroUsize;

use hullform_model::plan::Goal;

use super::Bench;

const PAIR: &str = r#"
resource "fake_thing" "user" {; uses = [fake_thing.base.id]; }
resource "fake_thing" "base" {; zone = "a"; }
"#;

#[test]
fn order_passes_through_values_unchanged_objects_and_empty_blocks() {
    let mut bench = Bench::applied(
        r#"
        resource "fake_thing" "a" {; size = 1; }
        locals {; id = fake_thing.a.id; }
        resource "fake_thing" "b" {; uses = [local.id]; }
        resource "fake_thing" "c" {; count = 0; depends_on = [fake_thing.b]; }
        resource "fake_thing" "d" {; size = 1; uses = fake_thing.c[*].id; }"#,
    );
    assert_eq!(
        bench.edit("size = 1", "size = 2").converge(),
        ["update fake_thing.a", "update fake_thing.d"]
    );
    assert_eq!(bench.cloud().most_at_once, 1);
    bench.text.clear();
    assert_eq!(
        bench.converge(),
        ["delete fake_thing.d", "delete fake_thing.b", "delete fake_thing.a"]
    );
    assert_eq!(bench.cloud().most_at_once, 1);
}

#[test]
fn independent_steps_run_together_within_the_limit_and_their_locks() {
    let at_once = |arguments: &str| {
        Bench::applied(&format!("resource \"fake_thing\" \"a\" {{; count = 20; {arguments}; }}"))
            .cloud()
            .most_at_once
    };
    assert_eq!(
        [at_once(""), at_once("lock = \"one\""), at_once("lock = count.index % 3")],
        [8, 1, 3]
    );
}

#[test]
fn a_step_that_waits_makes_room_unless_the_limit_is_to_count_it() {
    let at_once = |counts_waiting| {
        let text = r#"resource "fake_thing" "a" {; count = 20; zone = "slow"; }"#;
        let bench = Bench { counts_waiting, ..Bench::new(text) };
        bench.converge();
        bench.cloud().most_at_once
    };
    assert!(at_once(false) > 8);
    assert_eq!(at_once(true), 8);
}

#[test]
fn the_longest_path_starts_first() {
    for (alone, first) in [("a", "z"), ("z", "a")] {
        let mut bench = Bench::new(&format!(
            r#"
            resource "fake_thing" "{alone}" {{; count = 3; }}
            resource "fake_thing" "{first}" {{}}
            resource "fake_thing" "then" {{; uses = [fake_thing.{first}.id]; }}"#
        ));
        bench.options.parallelism = NonZeroUsize::MIN;
        assert_eq!(bench.converge()[0], format!("create fake_thing.{first}"));
    }
}

#[test]
fn one_stored_dependency_stands_for_every_instance_of_a_module() {
    let mut bench = Bench::applied(
        r#"
        module "m" {; source = "./child"; count = 3; }
        data "fake_thing" "late" {; id = "t1"; depends_on = [module.m]; }
        resource "fake_thing" "user" {; uses = module.m[*].id; }"#,
    );
    let user = &bench.state().objects[&"fake_thing.user".parse().unwrap()];
    assert_eq!(user.dependencies.written, ["module.m.fake_thing.a".parse().unwrap()]);

    bench.edit("count = 3", "count = 3; sizes = [count.index == 2 ? 5 : 1]");
    assert_eq!(bench.changes(), ["Read data.fake_thing.late", "Update module.m[2].fake_thing.a"]);

    bench.edit("module.m", "module.n").edit("\"m\"", "\"n\"");
    let moved = "\nmoved {; from = module.m; to = module.n; }";
    bench.text = format!("{}{moved}", bench.text.replace("5 : 1", "1 : 1"));
    bench.options.goal = Goal::Destroy;
    bench.options.targets = ["module.m", "module.n"].map(|it| it.parse().unwrap()).into();
    let deletes = bench.converge();
    assert_eq!((deletes.len(), deletes[0].as_str()), (4, "delete fake_thing.user"));
}

#[test]
fn a_move_makes_no_object_depend_on_another_instance_of_its_module() {
    let written_after = |user: &str, used: &str, on: &str, moves: &[(&str, &str)]| {
        let bench = Bench::applied(r#"resource "fake_thing" "it" {}"#);
        let stored = bench.state().objects.into_values().next().unwrap();
        let mut depending = stored.clone();
        Arc::make_mut(&mut depending).dependencies.written = vec![on.parse().unwrap()];
        let objects = [(user.parse().unwrap(), depending), (used.parse().unwrap(), stored)];
        let mut state = State { objects: objects.into(), ..State::default() };
        for (from, to) in moves {
            let moved = crate::rename(&state, &from.parse().unwrap(), &to.parse().unwrap());
            moved.unwrap().0.into_iter().for_each(|entry| state.record(entry));
        }
        let written = state.objects.values().flat_map(|it| &it.dependencies.written);
        written.map(ToString::to_string).collect::<Vec<_>>()
    };
    let (user, used) = ("module.env.t.user", "module.env.t.net");
    assert_eq!(
        written_after(user, used, used, &[("module.env", "module.env[1]")]),
        ["module.env[1].t.net"]
    );
    let (user, used) = ("module.env[1].t.user", "module.env[1].module.a[0].t.net");
    let rename = ("module.env[1].module.a", "module.env[1].module.b");
    assert_eq!(
        written_after(user, used, "module.env[1].module.a.t.net", &[rename]),
        ["module.env[1].module.a.t.net", "module.env[1].module.b[0].t.net"]
    );
}

#[test]
fn a_replacement_deletes_first_unless_asked_otherwise() {
    let mut bench = Bench::applied(PAIR);
    let writes = bench.edit("\"a\"", "\"b\"").converge();
    assert_eq!(
        writes,
        ["delete fake_thing.base", "create fake_thing.base", "update fake_thing.user"]
    );
    let writes =
        bench.edit("\"b\"", "\"c\"; lifecycle { create_before_destroy = true }").converge();
    assert_eq!(
        writes,
        ["create fake_thing.base", "update fake_thing.user", "delete fake_thing.base"]
    );
}

#[test]
fn a_user_moves_on_before_what_it_used_is_deleted() {
    let mut bench = Bench::applied(PAIR);
    bench.text = r#"resource "fake_thing" "user" {}"#.to_owned();
    assert_eq!(bench.converge(), ["update fake_thing.user", "delete fake_thing.base"]);
}

#[test]
fn a_user_is_deleted_before_what_it_used_is_updated() {
    let mut bench = Bench::applied(PAIR);
    bench.text = r#"resource "fake_thing" "base" {; zone = "a"; size = 2; }"#.to_owned();
    assert_eq!(bench.converge(), ["delete fake_thing.user", "update fake_thing.base"]);
    assert_eq!(bench.cloud().most_at_once, 1);
}

#[test]
fn a_name_is_freed_before_it_is_taken() {
    let mut bench = Bench::applied(r#"resource "fake_thing" "old" { name = "x" }"#);
    assert_eq!(
        bench.edit("old", "new").converge(),
        ["delete fake_thing.old", "create fake_thing.new"]
    );
    assert_eq!(bench.cloud().most_at_once, 1);
}

#[test]
fn an_inferred_edge_is_shown_and_is_kept_for_destroy() {
    let mut bench = Bench::new(
        r#"
        resource "fake_thing" "a" { needs = "crd" }
        resource "fake_thing" "b" { provides = "crd" }"#,
    );
    let edge = bench.plan().changes[0].dependencies.inferred[0].clone();
    assert_eq!(
        (edge.after.to_string(), edge.reason),
        ("fake_thing.b".into(), "provides crd".into())
    );
    assert_eq!(bench.converge(), ["create fake_thing.b", "create fake_thing.a"]);
    bench.text.clear();
    bench.options.goal = Goal::Destroy;
    assert_eq!(bench.converge(), ["delete fake_thing.a", "delete fake_thing.b"]);
    assert_eq!(bench.cloud().most_at_once, 1);
}

#[test]
fn an_inferred_edge_yields_to_a_written_one() {
    let bench = Bench::new(
        r#"
        resource "fake_thing" "a" { needs = "crd" }
        resource "fake_thing" "b" {; provides = "crd"; depends_on = [fake_thing.a]; }"#,
    );
    assert_eq!(bench.plan().changes[0].dependencies.inferred, []);
    assert_eq!(bench.converge(), ["create fake_thing.a", "create fake_thing.b"]);
}

#[test]
fn other_steps_run_between_the_phases_of_one_change() {
    let bench = Bench::new(
        r#"
        resource "fake_thing" "pool" {; size = 3; phases = ["open", "drain<successor"]; }
        resource "fake_thing" "successor" {; uses = [fake_thing.pool.id]; provides = "successor"; }
        resource "fake_thing" "report" { size = fake_thing.pool.size }"#,
    );
    let writes = [
        "create:open fake_thing.pool",
        "create fake_thing.successor",
        "update:drain fake_thing.pool",
        "create fake_thing.report",
    ];
    assert_eq!(bench.converge(), writes);
}

#[test]
fn objects_are_deleted_through_the_old_host_and_created_through_the_new() {
    let mut bench = Bench::applied(
        r#"
        resource "fake_thing" "host" { zone = "a" }
        provider "fake" {; alias = "inside"; host = fake_thing.host.id; }
        resource "fake_thing" "guest" {; provider = fake.inside; zone = "a"; }"#,
    );
    let writes = [
        "delete fake_thing.guest",
        "delete fake_thing.host",
        "create fake_thing.host",
        "create fake_thing.guest",
    ];
    assert_eq!(bench.edit("\"a\"", "\"b\"").converge(), writes);
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let locals: String = (1..3000).map(|n| format!("v{n} = local.v{} + 1;", n - 1)).collect();
    let bench = Bench::applied(&format!(
        r#"resource "fake_thing" "first" {{ size = 0 }}
        locals {{; v0 = fake_thing.first.id == "" ? 0 : 1; {locals} }}
        resource "fake_thing" "last" {{ size = local.v2999 }}"#
    ));
    assert_eq!(bench.cloud().things["t2"].get("size").as_i64(), Some(3000));
}
