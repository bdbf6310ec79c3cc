//! Corners of the language that show only in a whole plan. OpenTofu does the same.

use super::Bench;

#[test]
fn a_slip_in_an_attribute_is_found_where_nothing_evaluates_it() {
    for (expr, error) in [
        ("try(fake_thing.one.sise, 1)", "no attribute `sise`"),
        ("true ? 1 : fake_thing.many[0].sise", "no attribute `sise`"),
        ("try(fake_thing.many.size, 1)", "missing instance key"),
    ] {
        let bench = Bench::new(&format!(
            r#"resource "fake_thing" "one" {{}}
            resource "fake_thing" "many" {{ count = 1 }}
            output "it" {{ value = {expr} }}"#
        ));
        assert!(bench.refusal().contains(error), "{expr}: {}", bench.refusal());
    }
}

#[test]
fn a_module_with_no_instance_is_not_evaluated_with_its_arguments() {
    let mut bench = Bench::new(r#"module "m" {; source = "./child"; count = 0; sizes = []; }"#);
    assert_eq!(bench.changes(), [""; 0]);
    assert!(bench.edit("count = 0", "count = 1").refusal().contains("index"));
}

#[test]
fn a_module_keeps_its_objects_when_it_gains_or_loses_count() {
    let mut bench = Bench::applied(r#"module "m" {; source = "./child"; }"#);
    assert_eq!(bench.edit("; }", "; count = 1; }").converge(), [""; 0]);
    assert_eq!(bench.addresses(), ["module.m[0].fake_thing.a"]);
    assert_eq!(bench.edit("count = 1;", "").converge(), [""; 0]);
    assert_eq!(bench.addresses(), ["module.m.fake_thing.a"]);
}

#[test]
fn a_target_updates_only_the_outputs_that_it_alone_feeds() {
    let mut bench = Bench::applied(
        r#"
        resource "fake_thing" "a" { size = 1 }
        resource "fake_thing" "b" { size = 1 }
        output "a" { value = fake_thing.a.size }
        output "both" { value = fake_thing.a.size + fake_thing.b.size }"#,
    );
    bench.edit("size = 1", "size = 2").options.targets = vec!["fake_thing.a".parse().unwrap()];
    assert_eq!(bench.converge(), ["update fake_thing.a"]);
    let outputs = bench.state().outputs;
    let stored = |name: &str| crate::decode_output(name, &outputs[name]).unwrap().unwrap().as_i64();
    assert_eq!([stored("a"), stored("both")], [Some(2), Some(2)]);
}

#[test]
fn what_cannot_be_stored_or_checks_nothing_is_refused() {
    for (text, error) in [
        (r#"resource "fake_thing" "a" { size = 1 / 0 }"#, "infinite"),
        (r#"output "a" { value = [1 / 0] }"#, "infinite"),
        (
            r#"output "a" {; value = 1; precondition {; condition = true; error_message = "x"; }; }"#,
            "checks nothing",
        ),
    ] {
        assert!(Bench::new(text).refusal().contains(error), "{text}");
    }
}
