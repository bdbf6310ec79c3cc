//! What the releases of a plan do to their clusters. One release's objects can depend on the kinds
//! that another brings, and several can ship one CRD, so they are worked out together.

mod describe;
mod kinds;
mod owners;
mod parts;
pub(super) mod residents;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use async_trait::async_trait;
use futures::future::join_all;
use hullform_kubernetes::Facility;
use hullform_kubernetes::facts::{CrdContent, PlannedCrd, Venue};
use hullform_model::provider::{Docket, Note, NoteKind, Object, Proposal, Review, Stage, Subject};
use hullform_model::{InstanceAddress, Json, Value};

use super::render::{Renderer, Sight};
use super::{Memo, Release, Releases};
use crate::chart::Chart;
use crate::rendering::Rendering;

/// A release that will exist, as a fact of its plan.
#[derive(Clone)]
pub(super) struct Draft {
    pub(super) releases: Releases,
    pub(super) venue: Venue,
    pub(super) value: Value,
    pub(super) prior: Option<Object>,
    /// `None` if helm is not to run. The error is why the plan must do without the chart.
    pub(super) chart: Option<Result<Arc<Chart>, String>>,
}

/// A release that is to be uninstalled, as `namespace/name`.
pub(super) struct Departing(pub(super) String);

/// One release under review.
struct Work<'a> {
    proposal: &'a mut Proposal,
    draft: Draft,
    memo: Memo,
    renderer: Option<Renderer>,
    outlook: Outlook,
    /// The CRDs that it waits for, though it may have no object of theirs.
    awaited: BTreeSet<Facility>,
    /// The CRDs that it ships and something else in the plan owns.
    ceded: BTreeSet<Facility>,
}

/// What is known of the objects that a release will have.
enum Outlook {
    /// Those that the state recorded.
    Unchanged,
    Rendered {
        rendering: Rendering,
        sight: Sight,
    },
    Unrendered(String),
}

/// A CRD that is a resource by itself.
struct DeclaredCrd {
    cluster: Subject,
    address: InstanceAddress,
    group_kind: String,
    manifest: Option<Arc<Json>>,
}

pub(crate) struct Releasing;

#[async_trait]
impl Review for Releasing {
    fn stage(&self) -> Stage {
        Stage::Describe
    }

    async fn review(&self, docket: &mut Docket) {
        let declared: Vec<_> = docket.proposals.iter().flat_map(declared_crds).collect();
        let departing = docket.proposals.iter().flat_map(|it| it.facts.all::<Departing>());
        let departing: Vec<_> = departing.map(|release| release.0.clone()).collect();
        let mut clusters: HashMap<Subject, Vec<Work<'_>>> = HashMap::new();
        let releases = docket.proposals.iter_mut().filter(|it| it.facts.get::<Draft>().is_some());
        for work in join_all(releases.map(Work::begin)).await.into_iter().flatten() {
            clusters.entry(work.draft.venue.subject.clone()).or_default().push(work);
        }
        for (cluster, mut works) in clusters {
            let declared: Vec<_> = declared.iter().filter(|crd| crd.cluster == cluster).collect();
            kinds::foresee(&mut works, &declared).await;
            owners::choose(&mut works, &declared, &departing).await;
            join_all(works.into_iter().map(Work::describe)).await;
        }
    }
}

fn declared_crds(proposal: &Proposal) -> impl Iterator<Item = DeclaredCrd> {
    proposal.facts.all::<PlannedCrd>().map(|crd| DeclaredCrd {
        cluster: crd.cluster.clone(),
        address: proposal.address.clone(),
        group_kind: crd.group_kind.clone(),
        manifest: match &crd.content {
            CrdContent::Known { manifest, .. } => Some(manifest.clone()),
            CrdContent::Unknown => None,
        },
    })
}

impl<'a> Work<'a> {
    async fn begin(proposal: &'a mut Proposal) -> Option<Self> {
        let draft = proposal.facts.get::<Draft>()?.clone();
        let memo = draft.prior.as_ref().map(Memo::of).unwrap_or_default();
        let (chart, (awaited, ceded)) = (draft.chart.clone(), Default::default());
        let outlook = Outlook::Unchanged;
        let mut work = Self { proposal, draft, memo, renderer: None, outlook, awaited, ceded };
        match chart {
            None => {}
            Some(Err(why)) => work.outlook = Outlook::Unrendered(why),
            Some(Ok(chart)) => {
                work.renderer = work.renderer_of(chart).await;
                work.render().await;
            }
        }
        Some(work)
    }

    async fn renderer_of(&mut self, chart: Arc<Chart>) -> Option<Renderer> {
        let Draft { releases, venue, value, prior, .. } = &self.draft;
        let made = Renderer::new(releases, value, chart, venue.cluster.clone(), prior.is_some());
        let made = made.await;
        self.proposal.problems.keep(made)
    }

    async fn render(&mut self) {
        let Some(renderer) = &self.renderer else { return };
        self.outlook = match renderer.values.is_complete {
            false => {
                Outlook::Unrendered("some of its values are known only after apply".to_owned())
            }
            true => match renderer.render().await {
                Ok((rendering, sight)) => Outlook::Rendered { rendering, sight },
                Err(why) => Outlook::Unrendered(why),
            },
        };
    }

    fn release(&self) -> Release<'_> {
        Release(&self.draft.value)
    }

    fn rendering(&self) -> Option<&Rendering> {
        if let Outlook::Rendered { rendering, .. } = &self.outlook { Some(rendering) } else { None }
    }

    /// Its templated objects: the next ones if they are known, and else the present ones.
    fn objects(&self) -> Vec<&Json> {
        match self.rendering() {
            Some(rendering) => rendering.templated.iter().collect(),
            None => super::inventory::manifests(self.memo.objects()),
        }
    }

    fn note(&mut self, kind: NoteKind, text: String) {
        self.proposal.notes.push(Note::new(kind, text));
    }
}
