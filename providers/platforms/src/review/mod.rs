//! What only the whole plan can tell: which stacks share a cluster, and what becomes of their machines.

mod coexistence;
mod demand;
mod disruption;
mod gpus;
mod workspaces;

use std::collections::HashMap;

use async_trait::async_trait;
use hullform_kubernetes::Platforms;
use hullform_kubernetes::facts::{Resident, Source};
use hullform_model::diagnostic::Severity;
use hullform_model::plan::Action;
use hullform_model::provider::machines::{Demand, PlannedCluster, PlannedPool};
use hullform_model::provider::{Aliases, Docket, Note, Proposal, Review, Stage, Subject};
use hullform_model::{Diagnostic, Json, Value};

use crate::karpenter::claims;
use crate::manifest::Manifest;

pub(crate) struct Stacks(pub(crate) Platforms);

/// A fact, and the change that states it.
struct Stated<'a, T> {
    position: usize,
    proposal: &'a Proposal,
    fact: &'a T,
}

/// All that the plan has in one cluster.
#[derive(Default)]
struct Stack<'a> {
    cluster: Option<Stated<'a, PlannedCluster>>,
    pools: Vec<Stated<'a, PlannedPool>>,
    residents: Vec<Stated<'a, Resident>>,
    /// `None` where they cannot be read, or need not be.
    claims: Option<Vec<Json>>,
}

/// An object that will exist.
#[derive(Clone, Copy)]
struct Object<'a> {
    by: Stated<'a, Resident>,
    manifest: &'a Value,
}

/// What to add to the change at a position.
enum Finding {
    Problem(Diagnostic),
    Note(Note),
    Demand(Demand),
}

type Findings = Vec<(usize, Finding)>;

#[async_trait]
impl Review for Stacks {
    fn stage(&self) -> Stage {
        Stage::Infer
    }

    async fn review(&self, docket: &mut Docket) {
        let changes_anything = docket.proposals.iter().any(|it| it.action != Action::Keep);
        let mut stacks = Stack::all(&docket.proposals);
        for stack in stacks.iter_mut().filter(|_| changes_anything) {
            stack.read_claims().await;
        }
        let mut findings = Findings::new();
        for stack in &stacks {
            findings.extend(stack.objects().flat_map(|object| self.check(object)));
            findings.extend(coexistence::check(stack));
            findings.extend(gpus::check(stack, docket.is_partial));
            findings.extend(workspaces::check(stack, docket.is_partial));
            findings.extend(disruption::notes(stack));
            findings.extend(demand::of(stack, &stacks));
        }
        for (position, finding) in findings {
            let proposal = &mut docket.proposals[position];
            match finding {
                Finding::Problem(problem) => proposal.problems.push(problem),
                Finding::Note(note) => proposal.notes.push(note),
                Finding::Demand(demand) => proposal.facts.add(demand),
            }
        }
    }
}

impl Stacks {
    /// The rules of its kind. A resource has met them already, but its warnings belong in the plan.
    fn check(&self, object: Object<'_>) -> impl Iterator<Item = (usize, Finding)> {
        let rules = self.0.rules_for(object.manifest).filter(|_| object.by.changes());
        rules
            .into_iter()
            .flat_map(|rules| rules.validate(object.manifest))
            .map(move |problem| object.blamed(problem))
    }
}

impl<'a> Stack<'a> {
    /// In the order of their first changes, so that a plan always reads the same.
    fn all(proposals: &'a [Proposal]) -> Vec<Self> {
        let aliases = Aliases::new(proposals.iter().map(|it| (&it.address, &it.links)));
        let mut stacks: HashMap<Subject, (usize, Self)> = HashMap::new();
        for (position, proposal) in proposals.iter().enumerate() {
            let mut join = |cluster: &Subject, add: &dyn Fn(&mut Self)| {
                add(&mut stacks
                    .entry(aliases.resolve(cluster))
                    .or_insert_with(|| (position, Self::default()))
                    .1);
            };
            if let Some(fact) = proposal.facts.get() {
                join(&Subject::Instance(proposal.address.clone()), &|it| {
                    it.cluster = Some(Stated { position, proposal, fact })
                });
            }
            for fact in proposal.facts.all::<PlannedPool>() {
                join(&fact.cluster, &|it| it.pools.push(Stated { position, proposal, fact }));
            }
            for fact in proposal.facts.all::<Resident>() {
                join(&fact.venue.subject, &|it| {
                    it.residents.push(Stated { position, proposal, fact })
                });
            }
        }
        let mut stacks = Vec::from_iter(stacks.into_values());
        stacks.sort_by_key(|(first, _)| *first);
        stacks.into_iter().map(|(_, stack)| stack).collect()
    }

    async fn read_claims(&mut self) {
        let mut existing = self
            .residents
            .iter()
            .filter(|it| it.fact.before.as_ref().is_some_and(disruption::has_claims));
        if let Some(cluster) = existing.find_map(|it| it.fact.venue.cluster.as_ref()) {
            self.claims = claims::all(cluster).await.ok();
        }
    }

    fn objects(&self) -> impl Iterator<Item = Object<'a>> {
        self.residents
            .iter()
            .filter_map(|by| Some(Object { by: *by, manifest: by.fact.after.as_ref()? }))
    }

    fn of_kind(&self, group_kind: &str) -> impl Iterator<Item = Object<'a>> {
        self.objects().filter(move |object| object.manifest.is(group_kind))
    }

    /// The workloads of a kind that pass `test`.
    fn running(&self, kind: &str, test: impl Fn(&Json) -> bool) -> Vec<Object<'a>> {
        let workloads = self.objects().filter(|object| object.manifest.text("kind") == Some(kind));
        workloads.filter(|object| test(&object.manifest.to_json())).collect()
    }
}

impl<T> Clone for Stated<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Stated<'_, T> {}

impl<T> Stated<'_, T> {
    fn changes(self) -> bool {
        self.proposal.action != Action::Keep
    }

    /// A `problem` between this and `other`. One that the plan does not touch must not hold it up.
    fn against(self, other: &Proposal, mut problem: Diagnostic) -> (usize, Finding) {
        if !self.changes() && other.action == Action::Keep {
            problem.severity = Severity::Warning;
        }
        (self.position, Finding::Problem(problem))
    }
}

impl Object<'_> {
    /// `problem`, whose path leads into the manifest, at the argument that sets that field.
    fn blamed(self, problem: Diagnostic) -> (usize, Finding) {
        self.against(self.by.proposal, problem)
    }

    fn against(self, other: &Proposal, mut problem: Diagnostic) -> (usize, Finding) {
        let source = &self.by.fact.source;
        problem.path = problem.path.as_ref().and_then(|field| source.argument(field));
        if let Source::Template { file, .. } = source {
            let [kind, name] = ["kind", "metadata.name"]
                .map(|field| self.manifest.text(field).unwrap_or_default());
            problem.detail = format!("{} It is about {kind} {name}, from {file}.", problem.detail)
                .trim_start()
                .to_owned();
        }
        self.by.against(other, problem)
    }
}
