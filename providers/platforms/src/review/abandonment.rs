//! A controller, its credential and its roles must outlive every machine that it made.

use hullform_kubernetes::text::listed;
use hullform_model::Path;
use hullform_model::plan::Action;
use hullform_model::provider::{Aliases, Capability, Proposal, Revocation};

use super::{Findings, Stack, disruption};
use crate::manifest::{Manifest, is_controller};
use crate::rules::ABANDONED_MACHINES;
use crate::{kaito, karpenter};

pub(super) fn check(stack: &Stack<'_>, proposals: &[Proposal], aliases: &Aliases) -> Findings {
    if stack.claims.as_ref().is_none_or(Vec::is_empty) {
        return Findings::new();
    }
    let causes = causes(stack, proposals, aliases);
    let Some((cause, what)) = causes.first() else { return Findings::new() };
    let kinds = [kaito::WORKSPACE, karpenter::NODE_POOL];
    let staying = stack
        .objects()
        .filter(|it| it.by.fact.before.is_some() && kinds.iter().any(|kind| it.manifest.is(kind)));
    let abandoned = staying.filter_map(|owner| {
        let own = disruption::claims_of(stack, owner.manifest)?;
        let ids: Vec<_> = own.iter().filter_map(|claim| karpenter::claims::azure_id(claim)).map(str::to_owned).collect();
        let fix = "first remove this, so that its machines are deleted, or replace it in the same plan with -replace";
        let error = ABANDONED_MACHINES
            .error(Path::default(), "the plan would leave its machines with nothing that can delete them", fix)
            .detail(format!("It {what}, while these run: {}.", listed(&ids)));
        (!ids.is_empty()).then(|| owner.against(cause, error))
    });
    abandoned.collect()
}

/// Each change that takes away a provisioner, or its access to Azure, and what that change does.
fn causes<'a>(
    stack: &Stack<'a>,
    proposals: &'a [Proposal],
    aliases: &Aliases,
) -> Vec<(&'a Proposal, String)> {
    let stopped = stack.cluster.filter(|it| it.fact.stops_auto_provisioning);
    let mut causes = Vec::from_iter(
        stopped.map(|it| (it.proposal, "turns node auto-provisioning off".to_owned())),
    );
    let is_same = |a: &Capability, b: &Capability| {
        a.kind == b.kind && aliases.resolve(&a.subject) == aliases.resolve(&b.subject)
    };
    for program in [kaito::GPU_PROVISIONER, karpenter::PROGRAM] {
        let running = stack.running("Deployment", |it| is_controller(it, program));
        let leaving = stack.residents.iter().filter(|it| {
            running.is_empty()
                && it.fact.before.as_ref().is_some_and(|it| is_controller(&it.to_json(), program))
        });
        causes.extend(
            leaving
                .map(|it| (it.proposal, format!("removes {program}, of {}", it.proposal.address))),
        );

        let needs = || running.iter().flat_map(|it| &it.by.proposal.links.needs);
        for proposal in proposals.iter().filter(|it| it.action == Action::Delete) {
            let Some(Revocation(grant)) = proposal.facts.get() else { continue };
            // One that is made in the same plan may well be its successor.
            let mut granted = proposals
                .iter()
                .filter(|it| it.action == Action::Create)
                .flat_map(|it| &it.links.provides);
            if needs().any(|need| is_same(&need.capability, grant))
                && !granted.any(|it| is_same(it, grant))
            {
                causes.push((
                    proposal,
                    format!("deletes {}, a {} of {program}", proposal.address, grant.kind),
                ));
            }
        }
    }
    causes
}
