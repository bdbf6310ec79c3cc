//! Failures, and running again.

use hullform_model::plan::Goal;

use super::Bench;
use super::cloud::Fault;

const THREE: &str = r#"
resource "fake_thing" "base" { zone = "a" }
resource "fake_thing" "user" { uses = [fake_thing.base.id] }
resource "fake_thing" "apart" {}
output "user" { value = fake_thing.user.id }
output "apart" { value = fake_thing.apart.id }
"#;

fn with_fault(bench: Bench, write: &str, fault: Fault) -> Bench {
    bench.cloud().faults.insert(write.to_owned(), fault);
    bench
}

#[test]
fn a_failure_stops_its_dependents_only() {
    let bench = with_fault(Bench::new(THREE), "create fake_thing.base", Fault::Refused);
    bench.failure();
    assert_eq!(bench.addresses(), ["fake_thing.apart"]);
    assert_eq!(Vec::from_iter(bench.state().outputs.into_keys()), ["apart"]);
    assert_eq!(bench.converge(), ["create fake_thing.base", "create fake_thing.user"]);
}

#[test]
fn an_object_that_never_became_ready_is_kept_and_repaired() {
    let bench = with_fault(Bench::new(THREE), "create fake_thing.base", Fault::Unready);
    bench.failure();
    assert_eq!(bench.converge(), ["update fake_thing.base", "create fake_thing.user"]);
}

#[test]
fn a_create_whose_answer_was_lost_is_resumed() {
    let bench = with_fault(Bench::new(THREE), "create fake_thing.base", Fault::Unanswered);
    bench.failure();
    assert!(bench.try_plan().1[0].summary.contains("unfinished"));
    bench.converge();
    assert_eq!((bench.cloud().things.len(), bench.state().intents.len()), (3, 0));
}

#[test]
fn a_deposed_object_survives_failures_until_it_is_deleted() {
    let mut bench = Bench::applied(&THREE.replace(
        "{ zone = \"a\" }",
        "{; zone = \"a\"; lifecycle { create_before_destroy = true }; }",
    ));
    bench.edit("\"a\"", "\"b\"");
    let before = bench.state().objects;
    let bench = with_fault(bench, "create fake_thing.base", Fault::Refused);
    bench.failure();
    assert_eq!(bench.state().objects, before);

    let bench = with_fault(bench, "update fake_thing.user", Fault::Refused);
    bench.failure();
    assert_eq!(bench.changes(), ["Delete fake_thing.base (deposed 1)", "Update fake_thing.user"]);
    assert_eq!(bench.converge(), ["update fake_thing.user", "delete fake_thing.base"]);
    assert_eq!(bench.cloud().things.len(), 3);
}

#[test]
fn an_interrupt_records_what_runs_and_starts_nothing() {
    let bench = with_fault(Bench::new(THREE), "create fake_thing.base", Fault::Interrupted);
    assert!(bench.failure().starts_with("interrupted"));
    assert_eq!(bench.addresses(), ["fake_thing.apart", "fake_thing.base"]);
    assert_eq!(bench.converge(), ["create fake_thing.user"]);
}

/// `base` is in the cloud, and the state has only the intent to create it.
fn unanswered(text: &str) -> Bench {
    let bench = with_fault(Bench::new(text), "create fake_thing.base", Fault::Unanswered);
    bench.failure();
    bench
}

const NAMED: &str = r#"resource "fake_thing" "base" {; name = "n"; zone = "a"; size = 1; }"#;

#[test]
fn an_unfinished_create_is_resumed_if_it_can_become_what_is_asked_for_now() {
    let mut bench = unanswered(NAMED);
    assert_eq!(bench.edit("size = 1", "size = 2").converge(), ["create fake_thing.base"]);
    assert_eq!(Vec::from_iter(bench.cloud().things.keys()), ["t1"]);

    let mut bench = unanswered(NAMED);
    let writes = bench.edit("\"a\"", "\"b\"").converge();
    assert_eq!(writes, ["delete fake_thing.base", "create fake_thing.base"]);
    bench.assert_tracked();
}

#[test]
fn an_unfinished_create_that_now_takes_phases_becomes_an_update() {
    let mut bench = unanswered(NAMED);
    let writes = bench.edit("size = 1", r#"phases = ["one", "two"]"#).converge();
    assert_eq!(writes, ["update:one fake_thing.base", "update:two fake_thing.base"]);
    bench.assert_tracked();
}

#[test]
fn an_object_with_an_unfinished_delete_is_read_even_with_no_refresh() {
    let mut bench = Bench::applied(NAMED);
    (bench.options.goal, *bench.journal.budget.lock().unwrap()) = (Goal::Destroy, Some(1));
    bench.failure();
    (bench.options.goal, *bench.journal.budget.lock().unwrap()) = (Goal::Converge, None);
    bench.options.refresh = false;
    assert_eq!(bench.converge(), ["create fake_thing.base"]);
}

#[test]
fn an_unfinished_create_follows_its_block() {
    let mut bench = unanswered(NAMED);
    bench.edit("\"base\"", "\"other\"").text +=
        "\nmoved {; from = fake_thing.base; to = fake_thing.other; }";
    assert_eq!(bench.converge(), ["create fake_thing.other"]);
    assert_eq!(Vec::from_iter(bench.cloud().things.keys()), ["t1"]);

    let mut bench = unanswered(NAMED);
    let [from, to] = ["fake_thing.base", "fake_thing.other"].map(|text| text.parse().unwrap());
    for entry in crate::rename(&bench.state(), &from, &to).unwrap().0 {
        bench.journal.state.lock().unwrap().record(entry);
    }
    assert_eq!(bench.edit("\"base\"", "\"other\"").converge(), ["create fake_thing.other"]);
    assert_eq!(Vec::from_iter(bench.cloud().things.keys()), ["t1"]);
}

#[test]
fn what_an_unfinished_create_made_is_spared_when_the_configuration_says_so() {
    let mut bench = unanswered(NAMED);
    bench.text = "removed {; from = fake_thing.base; lifecycle { destroy = false }; }".to_owned();
    assert!(bench.converge().is_empty());
    assert_eq!((bench.cloud().things.len(), bench.state().entries().count()), (1, 0));

    let mut bench = unanswered(NAMED);
    bench.text += "\nimport {; to = fake_thing.base; id = \"t1\"; }";
    assert!(bench.converge().is_empty());
    bench.assert_tracked();
    assert!(bench.state().intents.is_empty());

    let mut bench = unanswered(&NAMED.replace("size = 1", "lifecycle { prevent_destroy = true }"));
    bench.options.goal = Goal::Destroy;
    assert!(bench.refusal().contains("`prevent_destroy` forbids"));
}

#[test]
fn what_is_not_provably_ours_is_neither_adopted_nor_deleted() {
    let mut bench = unanswered(NAMED);
    let saved = bench.plan();
    bench.tamper("t1", "name", "theirs");
    assert!(bench.refusal().contains("somebody else's"));
    assert!(bench.apply(&saved).diagnostics[0].summary.contains("somebody else's"));
    assert!(bench.log().is_empty());

    bench.options.goal = Goal::Destroy;
    assert!(bench.try_plan().1.iter().any(|problem| problem.summary.contains("left alone")));
    assert!(bench.converge().is_empty());
    assert_eq!((bench.cloud().things.len(), bench.state().intents.len()), (1, 0));
}

#[test]
fn an_unfinished_update_is_seen_through_and_its_new_secret_stays_one() {
    for is_taken_back in [false, true] {
        let mut bench = Bench::applied(NAMED);
        bench.edit("size = 1", r#"tags = { key = sensitive("canary") }"#);
        *bench.journal.budget.lock().unwrap() = Some(1);
        bench.failure();
        *bench.journal.budget.lock().unwrap() = None;
        if is_taken_back {
            NAMED.clone_into(&mut bench.text);
        }
        let plan = bench.plan();
        bench.options.goal = Goal::Refresh;
        bench.converge();
        bench.options.goal = Goal::Converge;
        assert!(plan.drift.is_empty());
        assert_eq!(plan.changes[0].before.secrets(), ["canary"]);
        assert_eq!(bench.converge(), ["update fake_thing.base"]);
    }
}

#[test]
fn a_destroy_goes_on_after_it_has_deleted_what_a_data_source_looks_up() {
    let mut bench = Bench::applied(THREE);
    let id = bench.state().outputs["user"].value.clone().unwrap().to_json()["value"].clone();
    bench.text += &format!("data \"fake_thing\" \"user\" {{ id = {id} }}\n");
    bench.text += "provider \"fake\" {; alias = \"b\"; host = data.fake_thing.user.size; }\n";
    bench.text += "resource \"fake_thing\" \"guest\" { provider = fake.b }";
    bench.converge();
    bench.options.goal = Goal::Destroy;
    let bench = with_fault(bench, "delete fake_thing.base", Fault::Refused);
    bench.failure();
    assert!(bench.try_plan().1[0].summary.contains("no such thing"));
    bench.converge();
    assert!(bench.cloud().things.is_empty());
}

#[test]
fn a_full_disk_is_reported_once_and_nothing_is_written_after_it() {
    let bench = Bench::new(r#"resource "fake_thing" "many" { count = 20 }"#);
    *bench.journal.budget.lock().unwrap() = Some(3);
    assert_eq!(bench.failure(), "the disk is full\n");
    assert!(bench.log().is_empty());
}

#[test]
fn a_secret_that_a_server_echoes_is_hidden() {
    let bench = Bench::new(
        r#"resource "fake_thing" "a" {; zone = sensitive("can\"ary"); name = "plain"; }"#,
    );
    let message = with_fault(bench, "create fake_thing.a", Fault::Refused).failure();
    assert!(
        message.contains("plain") && message.contains("(sensitive)") && !message.contains("ary"),
        "{message}"
    );
}
