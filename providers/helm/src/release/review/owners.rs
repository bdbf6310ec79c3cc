//! Choosing one owner for each CRD that charts ship in `crds/`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use hullform_kubernetes::{Facility, ObjectRef};
use hullform_model::plan::Action;
use hullform_model::provider::NoteKind;
use hullform_model::{Diagnostic, Json};
use serde_json::json;

use super::{DeclaredCrd, Outlook, Work};
use crate::release::Pin;
use crate::release::crds::{self, OWNED, Shipped};

/// The copies of one CRD, each with the position of its release.
type Copies = Vec<(usize, Shipped)>;

enum Owner {
    Copy(usize),
    /// Something that writes the CRD whatever we choose, or that is beyond this configuration.
    Other {
        who: String,
        is_planned: bool,
    },
}

/// `works` are the releases of one cluster. `departing` are those that the plan uninstalls.
pub(super) async fn choose(
    works: &mut [Work<'_>],
    declared: &[&DeclaredCrd],
    departing: &[String],
) {
    let mut by_name: BTreeMap<String, Copies> = BTreeMap::new();
    for (at, work) in works.iter_mut().enumerate() {
        let shipped = work.shipped();
        work.check_claims(&shipped);
        shipped
            .into_iter()
            .for_each(|it| by_name.entry(it.name.clone()).or_default().push((at, it)));
        if !matches!(work.outlook, Outlook::Unrendered(_)) {
            work.proposal.private[OWNED] = json!([]);
        }
    }
    for copies in by_name.values() {
        let (owner, why) = match inevitable(works, declared, &copies[0].1) {
            Some(owner) => (owner, "it is declared there"),
            None => best(works, copies, departing).await,
        };
        settle(works, copies, &owner, why).await;
    }
}

/// A manifest, or a chart that has the CRD among its templates.
fn inevitable(works: &[Work<'_>], declared: &[&DeclaredCrd], crd: &Shipped) -> Option<Owner> {
    let is_it =
        |object: &Json| ObjectRef::of(object).is_some_and(|it| it.is_crd() && it.name == crd.name);
    let templated = || works.iter().find(|work| work.objects().into_iter().any(is_it));
    let manifest = declared.iter().find(|it| it.group_kind == crd.group_kind).map(|it| &it.address);
    let who = manifest.or_else(|| Some(&templated()?.proposal.address))?.to_string();
    Some(Owner::Other { who, is_planned: true })
}

async fn best(works: &[Work<'_>], copies: &Copies, departing: &[String]) -> (Owner, &'static str) {
    let rank = |(at, copy): &(usize, Shipped)| {
        let work = &works[*at];
        let controller = work.draft.releases.platforms.controller_of(&copy.group_kind);
        let runs_it = controller.is_some_and(|it| work.footprint().provides.contains(&it));
        (work.release().claims_crd(&copy.name), runs_it, copy.maturity.clone(), Reverse(*at))
    };
    let mut ranks: Vec<_> = copies.iter().map(rank).collect();
    ranks.sort_by(|a, b| b.cmp(a));
    let (is_claimed, runs_it, maturity, Reverse(at)) = ranks[0].clone();
    let why = match ranks.get(1) {
        _ if is_claimed => "`own_crds` names it",
        Some(next) if runs_it && !next.1 => "it runs the controller",
        Some(next) if maturity > next.2 => "its copy has the newest version, or the most fields",
        _ => "its address comes first",
    };

    let (work, name) = (&works[at], &copies[0].1.name);
    let stays = work.proposal.action == Action::Keep;
    if is_claimed || (stays && work.owns_now(name)) {
        return (Owner::Copy(at), why);
    }
    let is_ours = |keeper: &String| {
        departing.contains(keeper)
            || works.iter().any(|work| work.release().qualified_name().as_ref() == Some(keeper))
    };
    let is_unowned = !copies.iter().any(|(at, _)| works[*at].owns_now(name));
    let keeper = match work.live_crd(name).await {
        Ok(live) => live.as_ref().and_then(crds::keeper).filter(|keeper| !is_ours(keeper)),
        // It had another owner when it could last be seen.
        Err(_) => (stays && is_unowned).then(|| "elsewhere".to_owned()),
    };
    match keeper {
        Some(keeper) => {
            let owner = Owner::Other { who: format!("the release {keeper}"), is_planned: false };
            (owner, "it is not part of this plan")
        }
        None => (Owner::Copy(at), why),
    }
}

/// Tells each release what the choice means for it.
async fn settle(works: &mut [Work<'_>], copies: &Copies, owner: &Owner, why: &str) {
    let (who, winning) = match owner {
        Owner::Other { who, .. } => (who.clone(), None),
        Owner::Copy(at) => {
            let copy = copies.iter().find(|(position, _)| position == at);
            (works[*at].proposal.address.to_string(), copy.map(|(_, copy)| &copy.digest))
        }
    };
    let is_contested = copies.iter().any(|(_, copy)| Some(&copy.digest) != winning);
    for (at, Shipped { name, group_kind, digest, .. }) in copies {
        let (work, owns) = (&mut works[*at], matches!(owner, Owner::Copy(owner) if owner == at));
        if work.release().claims_crd(name) && !owns {
            let error = Diagnostic::error("two owners for one CRD").argument("own_crds");
            work.proposal.problems.push(error.detail(format!("{name} belongs to {who}: {why}.")));
        }
        if is_contested {
            let text =
                format!("the CRD {name} comes from {who}: {why}; `own_crds` chooses another");
            work.note(NoteKind::Info, text);
        }
        if matches!(work.outlook, Outlook::Unchanged) && owns != work.owns_now(name) {
            work.proposal.reason.get_or_insert(format!("the CRD {name} now belongs to {who}"));
        }
        if owns {
            work.own(name).await;
        } else if !matches!(owner, Owner::Other { is_planned: false, .. }) {
            let crd = Facility::Crd(group_kind.clone());
            // Its own copy, made first, might store a version that the owner's lacks.
            work.awaited.extend((Some(digest) != winning).then(|| crd.clone()));
            work.ceded.insert(crd);
        }
    }
}

impl Work<'_> {
    fn shipped(&self) -> Vec<Shipped> {
        match self.rendering() {
            Some(rendering) => crds::shipped(&rendering.crds).into_iter().map(|it| it.0).collect(),
            None => self.memo.crds.clone(),
        }
    }

    fn owns_now(&self, name: &str) -> bool {
        self.memo.crds.iter().any(|crd| crd.name == name && crd.owned.is_some())
    }

    fn check_claims(&mut self, shipped: &[Shipped]) {
        let names: BTreeSet<_> = shipped.iter().map(|crd| crd.name.as_str()).collect();
        let is_known = self.rendering().is_some() || !shipped.is_empty();
        let claims = self.draft.value.get("own_crds").children().filter_map(|it| it.as_str());
        for claim in claims.filter(|claim| is_known && !names.contains(claim)) {
            let error = Diagnostic::error("the chart has no such CRD").argument("own_crds");
            let error = error.detail(format!("{claim} is in none of its `crds/` folders."));
            self.proposal.problems.push(error.suggest(claim, &names));
        }
    }

    /// Records that it is to own a CRD, and shows what that writes.
    async fn own(&mut self, name: &str) {
        if let Some(owned) = self.proposal.private[OWNED].as_array_mut() {
            owned.push(name.into());
        }
        let part = ObjectRef::crd(name).to_string();
        let has_drifted = self.drift().iter().any(|drift| drift.name == part);
        let crds = match &self.outlook {
            Outlook::Rendered { rendering, .. } => rendering.crds.clone(),
            Outlook::Unchanged if has_drifted || !self.owns_now(name) => {
                self.unchanged_crds().await
            }
            _ => return,
        };
        match crds::shipped(&crds).into_iter().find(|(copy, _)| copy.name == name) {
            Some((copy, manifest)) => {
                let same =
                    self.memo.crds.iter().any(|it| it.name == name && it.digest == copy.digest);
                self.show_crd(manifest, same).await;
            }
            None => self.note(NoteKind::Unchecked, format!("how the CRD {name} changes")),
        }
    }

    /// The state has only the digests of a chart's CRDs.
    async fn unchanged_crds(&mut self) -> Vec<Json> {
        if self.renderer.is_none() {
            let pin = Pin::from_json(&self.proposal.private);
            let chart = self.draft.releases.pinned_chart(self.release(), pin).await;
            let Ok(chart) = chart else { return Vec::new() };
            self.renderer = self.renderer_of(chart).await;
        }
        let Some(renderer) = &self.renderer else { return Vec::new() };
        renderer.render().await.map(|(rendering, _)| rendering.crds).unwrap_or_default()
    }
}
