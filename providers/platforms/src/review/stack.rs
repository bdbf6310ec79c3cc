//! A plan's facts, sorted by cluster.

use std::collections::HashMap;

use hullform_kubernetes::facts::{Resident, Source};
use hullform_model::diagnostic::Severity;
use hullform_model::plan::Action;
use hullform_model::provider::machines::{PlannedCluster, PlannedPool};
use hullform_model::provider::{Aliases, Proposal, Subject};
use hullform_model::{Diagnostic, Json, Value};

use super::{Finding, disruption};
use crate::hypershift::HOSTED_CLUSTER;
use crate::karpenter::claims;
use crate::manifest::Manifest;

/// A fact, and the change that states it.
pub(super) struct Stated<'a, T> {
    pub position: usize,
    pub proposal: &'a Proposal,
    pub fact: &'a T,
}

/// All that the plan has in one cluster.
#[derive(Default)]
pub(super) struct Stack<'a> {
    pub cluster: Option<Stated<'a, PlannedCluster>>,
    pub pools: Vec<Stated<'a, PlannedPool>>,
    pub residents: Vec<Stated<'a, Resident>>,
    /// If it is a hosted cluster, the HostedClusters of the plan that it may be.
    pub hosts: Vec<&'a Value>,
    /// `None` where they cannot be read, or need not be.
    pub claims: Option<Vec<Json>>,
}

/// An object that will exist.
#[derive(Clone, Copy)]
pub(super) struct Object<'a> {
    pub by: Stated<'a, Resident>,
    pub manifest: &'a Value,
}

impl<'a> Stack<'a> {
    /// In the order of their first changes, so that a plan always reads the same.
    pub(super) fn all(proposals: &'a [Proposal], aliases: &Aliases) -> Vec<Self> {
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
        let hosted: Vec<_> =
            stacks.values().flat_map(|(_, stack)| stack.hosted_clusters()).collect();
        for (subject, (_, stack)) in &mut stacks {
            stack.hosts = hosted
                .iter()
                .filter(|(host, _)| may_be(subject, host))
                .map(|(_, it)| *it)
                .collect();
        }
        let mut stacks = Vec::from_iter(stacks.into_values());
        stacks.sort_by_key(|(first, _)| *first);
        stacks.into_iter().map(|(_, stack)| stack).collect()
    }

    /// Those that will exist, and those that the plan deletes.
    pub(super) fn hosted_clusters(&self) -> impl Iterator<Item = (&'a Proposal, &'a Value)> {
        let all = self.residents.iter().filter_map(|it| {
            Some((it.proposal, it.fact.after.as_ref().or(it.fact.before.as_ref())?))
        });
        all.filter(|(_, manifest)| manifest.is(HOSTED_CLUSTER))
    }

    pub(super) async fn read_claims(&mut self) {
        let mut existing = self
            .residents
            .iter()
            .filter(|it| it.fact.before.as_ref().is_some_and(disruption::has_claims));
        if let Some(cluster) = existing.find_map(|it| it.fact.venue.cluster.as_ref()) {
            self.claims = claims::all(cluster).await.ok();
        }
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = Object<'a>> {
        self.residents
            .iter()
            .filter_map(|by| Some(Object { by: *by, manifest: by.fact.after.as_ref()? }))
    }

    pub(super) fn of_kind(&self, group_kind: &str) -> impl Iterator<Item = Object<'a>> {
        self.objects().filter(move |object| object.manifest.is(group_kind))
    }

    /// The workloads of a kind that pass `test`.
    pub(super) fn running(&self, kind: &str, test: impl Fn(&Json) -> bool) -> Vec<Object<'a>> {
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
    pub(super) fn changes(self) -> bool {
        self.proposal.action != Action::Keep
    }

    /// A `problem` between this and `other`. One that the plan does not touch must not hold it up.
    pub(super) fn against(self, other: &Proposal, mut problem: Diagnostic) -> (usize, Finding) {
        if problem.rule.is_some_and(|rule| other.waived.contains(&rule)) {
            return (self.position, Finding::Waived);
        } else if !self.changes() && other.action == Action::Keep {
            problem.severity = Severity::Warning;
        }
        (self.position, Finding::Problem(problem))
    }
}

impl Object<'_> {
    /// `problem`, whose path leads into the manifest, at the argument that sets that field.
    pub(super) fn blamed(self, problem: Diagnostic) -> (usize, Finding) {
        self.against(self.by.proposal, problem)
    }

    pub(super) fn against(self, other: &Proposal, mut problem: Diagnostic) -> (usize, Finding) {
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

/// A guest goes by its HostedCluster's identity. Until that exists, all that is known of it is that
/// its kubeconfig will be read from a Secret.
fn may_be(cluster: &Subject, hosted_cluster: &Proposal) -> bool {
    match cluster {
        Subject::Named(name) => {
            hosted_cluster.prior_identity.as_ref().is_some_and(|it| it.eq_ignore_ascii_case(name))
        }
        Subject::Instance(source) => source.type_name().starts_with("kubernetes_secret"),
    }
}
