//! Our verdict against the real API server's, on published definitions and on mutated objects.
//!
//! `HULLFORM_TEST_SEEDS` is the number of mutations for each definition and kind of request.

mod data;
mod mutate;
mod server;

use std::cell::RefCell;
use std::collections::BTreeMap;

use futures::future::join_all;
use hullform_crd::{Definition, Fault};
use hullform_model::{Json, Type, Value};
use serde_json::json;

use self::data::Case;
use self::mutate::Mutator;
use self::server::{Answer, Server};

/// A field that only the lenient form of a definition has.
const MARKER: &str = "lenientMarker";

#[derive(Default)]
struct Tally {
    counts: BTreeMap<String, usize>,
    disagreements: Vec<String>,
}

#[tokio::test]
async fn our_verdict_is_the_api_servers() {
    let rounds = std::env::var("HULLFORM_TEST_SEEDS").map_or(80, |count| count.parse().unwrap());
    let (server, cases) = (Server::start().await, data::cases());
    let tally = RefCell::default();
    let trials = cases.iter().zip(0..).map(|(case, seed)| {
        let definition = Definition::parse(&case.crd).unwrap();
        Trial { server: &server, case, definition, mutator: Mutator::new(seed), tally: &tally }
            .run(rounds)
    });
    join_all(trials).await;

    let Tally { counts, disagreements } = tally.into_inner();
    println!("{counts:#?}");
    assert!(
        disagreements.is_empty(),
        "{} disagreements:\n{}",
        disagreements.len(),
        disagreements.join("\n")
    );
    let count = |name: &str| counts.get(name).copied().unwrap_or_default();
    for request in ["create", "update"] {
        for outcome in ["accepted", "refused"] {
            let name = format!("{request} {outcome}");
            assert!(count(&name) * 5 > rounds * cases.len(), "too few: {name}");
        }
    }
    for name in [
        "example accepted",
        "example refused",
        "ratcheted",
        "Immutable",
        "UnknownField",
        "UnservedVersion",
    ] {
        assert!(count(name) >= 10, "too few: {name}");
    }
    assert!(count("unchecked") * 100 < count("compared"));
}

struct Trial<'a> {
    server: &'a Server,
    case: &'a Case,
    definition: Definition,
    mutator: Mutator,
    tally: &'a RefCell<Tally>,
}

impl Trial<'_> {
    async fn run(mut self, rounds: usize) {
        let legacy = self.install_over_legacy_objects(rounds / 4).await;
        let mut valid = Vec::new();
        for example in &self.case.examples {
            if self.compare("example", example, None).await {
                valid.push(example.clone());
            }
        }
        assert!(
            !valid.is_empty(),
            "{} accepts no example: {:?}",
            self.definition.name(),
            self.server.dry_run(&self.case.crd, self.case.examples.last().unwrap()).await
        );

        // What is accepted is mutated further, which leads deep into the schema.
        for _ in 0..rounds {
            let base = self.recent(&valid);
            let mutant = self.mutate(&base);
            if self.compare("create", &mutant, None).await {
                valid.push(mutant);
            }
        }
        for round in 0..rounds.div_ceil(4) {
            let manifest = named(self.recent(&valid), &format!("updated-{round}"));
            let live = self.create_with_another_manager(&manifest).await;
            for _ in 0..4 {
                let mutant = self.mutate(&manifest);
                self.compare("update", &mutant, Some(&live)).await;
            }
        }
        for (manifest, live) in &legacy {
            let mutant = self.mutate(manifest);
            let accepted = self.compare("legacy update", &mutant, Some(live)).await;
            if accepted
                && !self.definition.check(&Value::from_json(&mutant), None).violations.is_empty()
            {
                self.count("ratcheted");
            }
        }
    }

    /// Stores objects that the definition may refuse, under a form of it that has no limits.
    async fn install_over_legacy_objects(&mut self, count: usize) -> Vec<(Json, Json)> {
        let (server, case) = (self.server, self.case);
        let mut lenient = case.crd.clone();
        for version in lenient["spec"]["versions"].as_array_mut().unwrap() {
            let schema = &mut version["schema"]["openAPIV3Schema"];
            loosen(schema);
            schema["properties"][MARKER] = json!({"type": "boolean"});
        }
        let served = || case.examples.iter().filter(|example| case.schema_for(example).is_some());
        let example =
            served().next().unwrap_or_else(|| panic!("no example of {:?}", self.definition));
        let probe = json!({"apiVersion": example["apiVersion"], "kind": example["kind"], "metadata": {"name": "probe"}, MARKER: true});
        server.install(&lenient).await;
        server
            .wait_until(&case.crd, &probe, |answer| {
                answer.as_ref().err().is_none_or(|status| status["code"] == 422)
            })
            .await;

        let mut legacy = Vec::new();
        for round in 0..count {
            let mut manifest =
                named(self.mutator.pick(served()).unwrap().clone(), &format!("legacy-{round}"));
            for _ in 0..3 {
                let mutant = self.mutate(&manifest);
                if server.dry_run(&case.crd, &mutant).await.is_ok() {
                    manifest = mutant;
                }
            }
            if let Ok(live) = server.apply(&case.crd, &manifest, "hullform").await {
                legacy.push((manifest, live));
            }
        }
        server.install(&case.crd).await;
        let lacks_marker = |answer: &Answer| {
            answer.as_ref().is_err_and(|status| status.to_string().contains(MARKER))
        };
        server.wait_until(&case.crd, &probe, lacks_marker).await;
        legacy
    }

    /// Half of the time, another manager then shares some fields, and adds or changes others.
    async fn create_with_another_manager(&mut self, manifest: &Json) -> Json {
        let live = self.server.apply(&self.case.crd, manifest, "hullform").await.unwrap();
        if self.mutator.below(2) == 0 {
            return live;
        }
        let theirs = self.mutate(manifest);
        self.server.apply(&self.case.crd, &theirs, "other").await.unwrap_or(live)
    }

    /// Returns whether the server accepts it.
    async fn compare(&mut self, request: &str, manifest: &Json, live: Option<&Json>) -> bool {
        let answer = self.server.dry_run(&self.case.crd, manifest).await;
        let value = Value::from_json(manifest);
        let verdict = self.definition.check_as("hullform", &value, live);
        self.count("compared");
        self.count(&format!("{request} {}", if answer.is_ok() { "accepted" } else { "refused" }));
        verdict
            .violations
            .iter()
            .for_each(|violation| self.count(&format!("{:?}", violation.fault)));
        if !verdict.unchecked.is_empty() {
            self.count("unchecked");
        }
        let agrees = match &answer {
            Ok(_) => verdict.violations.is_empty(),
            Err(_) if verdict.violations.is_empty() => !verdict.unchecked.is_empty(),
            // A replacement rests on these, so they must be the server's own reasons.
            Err(status) => verdict.violations.iter().all(|violation| {
                !matches!(violation.fault, Fault::Immutable | Fault::Transition)
                    || gives_reason(status, &violation.message)
            }),
        };
        if !agrees {
            let theirs = answer.as_ref().map(|_| "accepted").map_err(|status| &status["message"]);
            self.disagree(format!("{request}: the server says {theirs:?}\n  we say {verdict:?}\n  of {manifest}\n  over {}", json!(live)));
        }
        if answer.is_ok() {
            let path = self.mutator.any_path(manifest);
            let hidden = value.update_at(&path.0, |_| Value::unknown(Type::Dynamic));
            let verdict = self.definition.check(&hidden, live);
            if !verdict.violations.is_empty() {
                self.disagree(format!(
                    "{request}: with {path} unknown we say {verdict:?}\n  of {manifest}\n  over {}",
                    json!(live)
                ));
            }
        }
        answer.is_ok()
    }

    fn mutate(&mut self, object: &Json) -> Json {
        self.mutator.mutate(object, self.case.schema_for(object).unwrap())
    }

    fn recent(&mut self, valid: &[Json]) -> Json {
        let window = if self.mutator.below(2) == 0 { 3 } else { valid.len() };
        self.mutator.pick(valid.iter().rev().take(window)).unwrap().clone()
    }

    fn count(&self, name: &str) {
        *self.tally.borrow_mut().counts.entry(name.to_owned()).or_default() += 1;
    }

    fn disagree(&self, report: String) {
        self.tally
            .borrow_mut()
            .disagreements
            .push(format!("* {}, {report}", self.definition.name()));
    }
}

/// Also true if the server stopped before it ran any rule.
fn gives_reason(status: &Json, ours: &str) -> bool {
    let theirs =
        status["message"].as_str().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    let reason = ours.trim_start_matches("must satisfy ").split(" (").next().unwrap();
    status["code"] != 422 || theirs.contains("rules were not checked") || theirs.contains(reason)
}

fn named(mut object: Json, name: &str) -> Json {
    object["metadata"]["name"] = name.into();
    object
}

fn loosen(schema: &mut Json) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, _| {
        let limits = ["description", "enum", "format", "pattern", "x-kubernetes-validations"];
        !limits.contains(&keyword.as_str())
            && !["min", "max", "exclusive"].iter().any(|start| keyword.starts_with(start))
    });
    for (keyword, inner) in keywords {
        match keyword.as_str() {
            "properties" => inner.as_object_mut().unwrap().values_mut().for_each(loosen),
            "items" | "additionalProperties" => loosen(inner),
            _ => {}
        }
    }
}
