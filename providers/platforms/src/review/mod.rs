//! What only the whole plan can tell: which stacks share a cluster, and what becomes of their machines.

mod abandonment;
mod coexistence;
mod demand;
mod disruption;
mod gpus;
mod stack;
mod workspaces;

use async_trait::async_trait;
use hullform_kubernetes::Platforms;
use hullform_model::Diagnostic;
use hullform_model::plan::Action;
use hullform_model::provider::machines::Demand;
use hullform_model::provider::{Aliases, Docket, Note, Review, Stage};

use self::stack::{Object, Stack, Stated};

pub(crate) struct Stacks(pub(crate) Platforms);

/// What to add to the change at a position.
enum Finding {
    Problem(Diagnostic),
    /// A problem between two changes, which the other one has waived.
    Waived,
    Note(Note),
    Demand(Box<Demand>),
}

type Findings = Vec<(usize, Finding)>;

#[async_trait]
impl Review for Stacks {
    fn stage(&self) -> Stage {
        Stage::Infer
    }

    async fn review(&self, docket: &mut Docket) {
        let changes_anything = docket.proposals.iter().any(|it| it.action != Action::Keep);
        let aliases = Aliases::new(docket.proposals.iter().map(|it| (&it.address, &it.links)));
        let mut stacks = Stack::all(&docket.proposals, &aliases);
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
            findings.extend(disruption::stale_images(stack));
            findings.extend(disruption::held_classes(stack));
            findings.extend(abandonment::check(stack, &docket.proposals, &aliases));
            findings.extend(demand::of(stack));
        }
        for (position, finding) in findings {
            let proposal = &mut docket.proposals[position];
            match finding {
                Finding::Problem(problem) => proposal.problems.push(problem),
                Finding::Waived => {}
                Finding::Note(note) => proposal.notes.push(note),
                Finding::Demand(demand) => proposal.facts.add(*demand),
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
