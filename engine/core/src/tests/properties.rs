//! Random graphs, random edits of them and random failures.
//!
//! `HULLFORM_TEST_SEEDS=N` runs more than the usual number.

use std::collections::BTreeSet;
use std::fmt::Write;

use fastrand::Rng;
use hullform_model::Value;
use hullform_model::plan::{Action, Goal, Plan};

use super::Bench;

const BLOCKS: usize = 7;

#[derive(Clone)]
struct Thing {
    name: usize,
    count: Option<usize>,
    size: u8,
    zone: u8,
    created_first: bool,
    /// Whether a new ID of what it uses replaces it.
    is_anchored: bool,
    uses: Vec<usize>,
}

impl Thing {
    fn random(name: usize, dice: &mut Rng) -> Self {
        Self {
            name,
            count: dice.bool().then(|| dice.usize(..3)),
            size: dice.u8(..2),
            zone: dice.u8(..2),
            created_first: dice.u8(..4) == 0,
            is_anchored: dice.u8(..3) == 0,
            uses: (0..BLOCKS).filter(|_| dice.u8(..3) == 0).collect(),
        }
    }
}

/// Adds, removes, changes and reorders blocks. A block may use only those before it, so
/// reordering reverses dependencies.
fn edit(things: &mut Vec<Thing>, dice: &mut Rng) {
    for _ in 0..dice.usize(1..=BLOCKS) {
        let fresh = Thing::random(dice.usize(..BLOCKS), dice);
        match (things.iter().position(|thing| thing.name == fresh.name), dice.u8(..6)) {
            (None, _) => things.insert(dice.usize(..=things.len()), fresh),
            (Some(at), 0) => drop(things.remove(at)),
            (Some(at), 1) => things.swap(at, 0),
            (Some(at), 2) => things[at].size += 1,
            (Some(at), 3) => things[at].zone += 1,
            (Some(at), _) => things[at] = fresh,
        }
    }
}

fn text(things: &[Thing]) -> String {
    let mut text = String::new();
    for (position, thing) in things.iter().enumerate() {
        let Thing { name, size, zone, created_first, .. } = thing;
        let used = things[..position].iter().filter(|other| thing.uses.contains(&other.name));
        let ids: String = used.map(|other| format!(", fake_thing.n{}[*].id", other.name)).collect();
        let count = thing.count.map_or(String::new(), |count| format!("count = {count}"));
        let anchor = if thing.is_anchored {
            format!("${{join(\"\", local.n{name})}}")
        } else {
            String::new()
        };
        writeln!(text, "locals {{ n{name} = concat([]{ids}) }}").unwrap();
        writeln!(
            text,
            "resource \"fake_thing\" \"n{name}\" {{; {count}; size = {size}; zone = \"{zone}{anchor}\"; uses = local.n{name}; \
             lifecycle {{ create_before_destroy = {created_first} }}; }}"
        )
        .unwrap();
    }
    text
}

fn id(thing: &Value) -> &str {
    thing.get("id").as_str().unwrap()
}

/// That writes respect dependencies is checked by the cloud as they happen.
fn check(bench: &Bench, plan: &Plan, was_converged: bool) {
    let (cloud, state) = (bench.cloud(), bench.state());
    let recorded: BTreeSet<&str> =
        state.objects.values().map(|object| object.attributes["id"].as_str().unwrap()).collect();
    assert_eq!(
        recorded,
        cloud.things.keys().map(String::as_str).collect(),
        "the state is not the cloud"
    );
    assert_eq!(recorded.len(), state.objects.len(), "an object is in the state twice");

    let mut seen = BTreeSet::new();
    for (position, write) in cloud.log.iter().enumerate() {
        assert!(seen.insert((&write.verb, id(&write.value))), "a write was repeated");
        let mut planned =
            plan.changes.iter().filter(|change| change.address.instance == write.address);
        let is_planned = planned.any(|change| match (write.verb.as_str(), change.action) {
            ("delete", Action::Delete | Action::Replace) => id(&change.before) == id(&write.value),
            ("create", Action::Create | Action::Replace) | ("update", Action::Update) => {
                let promised = change
                    .after
                    .entries()
                    .unwrap()
                    .iter()
                    .filter(|(_, value)| value.is_wholly_known());
                promised.into_iter().all(|(name, value)| write.value.get(name) == value)
            }
            _ => false,
        });
        assert!(is_planned, "{} {} was not planned", write.verb, write.address);

        // After a failure, old and new references can contradict each other.
        if write.verb == "delete" && was_converged {
            let uses_it = |other: &Value| {
                other.get("uses").children().any(|used| used.as_str() == Some(id(&write.value)))
            };
            let later = cloud.log[position..]
                .iter()
                .find(|later| later.verb == "delete" && uses_it(&later.value));
            assert!(
                later.is_none(),
                "{} was deleted before its user {}",
                write.address,
                later.unwrap().address
            );
        }
    }
}

#[test]
fn any_edit_with_any_failures_converges_and_loses_nothing() {
    let seeds = std::env::var("HULLFORM_TEST_SEEDS").map_or(40, |count| count.parse().unwrap());
    let (mut failures, mut deposed) = (0, 0);
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut dice = Rng::with_seed(seed);
        let (mut bench, mut things) = (Bench::new(""), Vec::new());
        bench.cloud().dice = Some(dice.fork());
        let mut is_converged = true;
        for round in 0..6 {
            edit(&mut things, &mut dice);
            bench.text = text(&things);
            bench.options.goal = if round == 5 { Goal::Destroy } else { Goal::Converge };
            bench.cloud().failure_rate = if dice.bool() { 0.25 } else { 0.0 };
            let plan = bench.plan();
            let failed = bench.apply(&plan).diagnostics.has_errors();
            check(&bench, &plan, is_converged);
            failures += usize::from(failed);
            deposed +=
                bench.state().objects.keys().filter(|address| address.deposed.is_some()).count();

            // Sometimes the next edit comes before the retry.
            is_converged = !failed || round == 5 || dice.bool();
            if is_converged {
                bench.cloud().failure_rate = 0.0;
                let plan = bench.plan();
                assert!(failed || !plan.has_changes(), "{:?}", bench.changes());
                bench.converge();
                check(&bench, &plan, false);
            }
        }
        assert!(bench.cloud().things.is_empty());
    }
    assert!(
        failures > 10 && deposed > 0,
        "the dice tried too little: {failures} failures, {deposed} deposed"
    );
}
