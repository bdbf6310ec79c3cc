//! Checks over the whole plan.

use std::sync::Arc;

use async_trait::async_trait;
use hullform_model::Diagnostic;
use hullform_model::plan::Action;
use hullform_model::provider::{Docket, Note, NoteKind, Review};

use super::Bench;

struct Reviewer(fn(&mut Docket));

#[async_trait]
impl Review for Reviewer {
    async fn review(&self, docket: &mut Docket) {
        (self.0)(docket);
    }
}

fn reviewed(text: &str, review: fn(&mut Docket)) -> Bench {
    let bench = Bench::applied(text);
    bench.cloud().reviews.push(Arc::new(Reviewer(review)));
    bench
}

#[test]
fn a_review_sees_the_facts_of_kept_new_and_deleted_objects() {
    let text = r#"
        resource "fake_thing" "kept" { size = 1 }
        resource "fake_thing" "old" { size = 20 }
        resource "fake_thing" "replaced" {; size = 300; zone = "a"; }"#;
    let mut bench = reviewed(text, |docket| {
        let sizes = docket.proposals.iter().flat_map(|proposal| proposal.facts.all::<i64>());
        let total = Note::new(NoteKind::Info, sizes.sum::<i64>().to_string());
        docket.proposals[0].notes.push(total);
    });
    bench.edit(r#""old" { size = 20 }"#, r#""new" { size = 4000 }"#);
    let plan = bench.edit(r#"300; zone = "a""#, r#"50000; zone = "b""#).plan();
    assert_eq!(plan.changes[0].notes[0].text, "54321");
    let described = plan.changes.iter().filter(|change| !change.parts.is_empty());
    let described: Vec<_> = described.map(|change| change.action).collect();
    assert_eq!(described, [Action::Delete, Action::Replace]);
}

#[test]
fn a_reviews_problem_is_shown_at_its_argument_without_secrets() {
    let text = r#"resource "fake_thing" "a" {; size = 1; zone = sensitive("canary-zone"); }"#;
    let bench = reviewed(text, |docket| {
        let error = Diagnostic::error("too far").detail("canary-zone").argument("zone");
        docket.proposals[0].problems.push(error);
    });
    assert!(!bench.refusal().contains("canary"));
    let span = bench.try_plan().1[0].span.unwrap();
    assert!(text[span.start as usize..].starts_with("sensitive("));
}

#[test]
fn a_review_can_ask_for_an_update_and_for_consent() {
    let text = r#"resource "fake_thing" "a" {}"#;
    let bench = reviewed(text, |docket| docket.proposals[0].reason = Some("it is due".to_owned()));
    assert_eq!(bench.changes(), ["Update fake_thing.a"]);
    bench.apply(&bench.plan());
    assert_eq!(bench.log(), ["update fake_thing.a"]);

    let mut bench =
        reviewed(text, |docket| docket.proposals[0].loss = Some("its lodgers".to_owned()));
    assert!(bench.edit(text, "").failure().contains("its lodgers"));
    assert_eq!(bench.addresses(), ["fake_thing.a"]);
}
