//! Whether a region can supply what a plan asks for.

use std::collections::{BTreeMap, HashMap};

use hullform_model::Diagnostic;
use hullform_model::forecast::{Amount, QuotaLine, Range};
use hullform_model::plan::Action;
use hullform_model::provider::machines::{Fleet, Priority, Sizes};
use hullform_model::provider::{Capability, Note, NoteKind, Proposal, Subject};

use super::Request;
use crate::arm::{Arm, Result};
use crate::compute::{self, Offer, Quota};

const SHORTFALL: &str = "quota";
const HEADROOM: &str = "quota-headroom";
const RESTRICTED: &str = "size-restricted";
pub(crate) const RULES: [&str; 3] = [SHORTFALL, HEADROOM, RESTRICTED];

const REGIONAL: &str = "cores";
const SPOT: &str = "lowPriorityCores";

/// What one region offers to one subscription.
pub(super) struct Stock {
    offers: Vec<Offer>,
    quotas: Vec<Quota>,
}

/// What one demand takes of one quota, in vCPUs.
#[derive(Clone, Copy, Default)]
struct Draw {
    held: u64,
    needed: Range,
    /// On top of that, for a while.
    surge: Range,
}

impl Stock {
    pub(super) async fn read(arm: &Arm, subscription: &str, region: &str) -> Result<Self> {
        let (offers, quotas) = tokio::try_join!(
            compute::offers(arm, subscription, region),
            compute::quotas(arm, subscription, region)
        )?;
        // Azure lists none for a subscription that has never used Compute.
        if quotas.is_empty() {
            return Err(Diagnostic::error("Azure lists no quotas").into());
        }
        Ok(Self { offers, quotas })
    }

    /// Adds its problems to `proposals`, and returns the quotas that are drawn on further.
    pub(super) fn check(
        &self,
        region: &str,
        requests: &[Request],
        proposals: &mut [Proposal],
    ) -> Vec<QuotaLine> {
        for request in requests.iter().filter(|request| request.asks_for_more()) {
            let refusal =
                request.demand.after.as_ref().and_then(|fleet| self.refusal(region, fleet));
            request.blame(refusal, proposals);
        }
        let draws: Vec<_> = requests.iter().map(|request| (request, self.draws(request))).collect();
        let mut lines = Vec::new();
        for (at, quota) in self.quotas.iter().enumerate() {
            let users: Vec<_> = draws
                .iter()
                .filter_map(|(request, draws)| Some((*request, *draws.get(&at)?)))
                .collect();
            let Quota { name, used, limit } = quota;
            let line = QuotaLine {
                region: region.to_owned(),
                name: name.clone(),
                limit: *limit,
                used: *used,
                needed: total(*used, &users),
            };
            let growing = || {
                users.iter().filter(|(request, draw)| {
                    request.asks_for_more() && draw.total() != Range::default()
                })
            };
            growing().for_each(|(request, draw)| request.blame(verdict(&line, *draw), proposals));
            free_first(&line, &users, proposals);
            lines.extend(growing().next().map(|_| line));
        }
        lines
    }

    fn refusal(&self, region: &str, fleet: &Fleet) -> Option<Diagnostic> {
        let Sizes::Named(names) = &fleet.sizes else { return None };
        let offers: Vec<_> =
            self.offers.iter().filter(|offer| fleet.sizes.admit(&offer.name)).collect();
        let closed_zone = |offer: &Offer| {
            fleet.zones.iter().find(|zone| offer.closed_zones.contains(zone)).cloned()
        };
        let is_refused =
            |offer: &&Offer| offer.restriction.is_some() || closed_zone(offer).is_some();
        let problem = match offers.first() {
            None if names.is_empty() => {
                Diagnostic::warning("no size meets all of its requirements").hint("loosen one")
            }
            None => {
                Diagnostic::warning(format!("Azure lists no {} in {region}", names.join(" or ")))
                    .hint("check the size's name, or choose another region")
                    .suggest(&names[0], self.offers.iter().map(|offer| &offer.name))
            }
            Some(offer) if offers.iter().all(is_refused) => {
                let zone = closed_zone(offer)
                    .filter(|_| offer.restriction.is_none())
                    .map(|zone| format!("zone {zone} of "));
                Diagnostic::error(format!(
                    "the subscription may not use {} in {}{region}",
                    offer.name,
                    zone.unwrap_or_default()
                ))
                .detail(
                    offer
                        .restriction
                        .as_ref()
                        .map(|code| format!("Azure says {code}."))
                        .unwrap_or_default(),
                )
                .hint("choose another size, zone or region, or ask Azure's support for access")
            }
            Some(_) => return None,
        };
        Some(problem.rule(RESTRICTED))
    }

    /// By position among the quotas.
    fn draws(&self, Request { demand, overlaps, .. }: &Request) -> BTreeMap<usize, Draw> {
        let position = |name: &str| self.quotas.iter().position(|quota| quota.is_called(name));
        let mut draws: BTreeMap<usize, Draw> = BTreeMap::new();
        for machine in &demand.held {
            let Some(offer) =
                self.offers.iter().find(|it| it.name.eq_ignore_ascii_case(&machine.size))
            else {
                continue;
            };
            let names = if machine.is_spot { vec![SPOT] } else { vec![REGIONAL, &offer.family] };
            for at in names.into_iter().filter_map(position) {
                draws.entry(at).or_default().held += machine.count.saturating_mul(offer.vcpus);
            }
        }
        let Some(fleet) = &demand.after else {
            for draw in draws.values_mut().filter(|_| *overlaps) {
                draw.needed = Range { least: draw.held.into(), most: draw.held.into() };
            }
            return draws;
        };
        let offers: Vec<_> =
            self.offers.iter().filter(|offer| fleet.sizes.admit(&offer.name)).collect();
        let vcpus = || offers.iter().map(|offer| offer.vcpus);
        let Some((first, (smallest, largest))) =
            offers.first().zip(vcpus().min().zip(vcpus().max()))
        else {
            return draws;
        };

        // Whoever chooses among families will choose one that has room.
        let family = offers
            .iter()
            .all(|offer| offer.family == first.family)
            .then_some(first.family.as_str());
        let regular =
            family.into_iter().chain([REGIONAL]).filter(|_| fleet.priority != Priority::Spot);
        let names = regular.chain((fleet.priority != Priority::Regular).then_some(SPOT));
        let vcpus_of = |machines: u64, size: u64| Amount::from(machines).times(Some(size));
        let surge = Range {
            least: vcpus_of(demand.surging, smallest),
            most: vcpus_of(fleet.surge.max(demand.surging), largest),
        };
        let most =
            fleet.most_vcpus.into_iter().fold(fleet.most.times(Some(largest)), Amount::at_most);
        let is_certain = fleet.priority != Priority::Either;
        let least = if is_certain { fleet.least.times(Some(smallest)) } else { 0.into() };
        for at in names.filter_map(position) {
            let draw = draws.entry(at).or_default();
            // An autoscaler keeps what it has for now, within its bounds.
            let staying =
                most.at_most(draw.held).known.max(vcpus_of(demand.starting, smallest).known);
            draw.needed =
                Range { least: Amount { known: staying.max(least.known), ..least }, most };
            draw.surge = surge;
        }
        draws
    }
}

impl Draw {
    fn total(self) -> Range {
        self.needed + self.surge
    }
}

impl Request {
    fn blame(&self, problem: Option<Diagnostic>, proposals: &mut [Proposal]) {
        if let Some(mut problem) = problem {
            problem.path.clone_from(&self.demand.argument);
            proposals[self.position].problems.push(problem);
        }
    }
}

/// What will be in use of a quota of which `used` is now. A cluster upgrades one pool at a time.
fn total(used: u64, users: &[(&Request, Draw)]) -> Range {
    let others = Amount::from(used.saturating_sub(users.iter().map(|(_, draw)| draw.held).sum()));
    let mut surges: HashMap<&Subject, Range> = HashMap::new();
    for (request, Draw { surge, .. }) in users {
        let Range { least, most } = surges.entry(&request.demand.cluster).or_default();
        (least.known, most.known) =
            (least.known.max(surge.least.known), most.known.max(surge.most.known));
    }
    let needs = users.iter().map(|(_, draw)| draw.needed).chain(surges.into_values());
    Range { least: others, most: others } + needs.sum()
}

/// Where the plan fits only thanks to what it gives back, it has to give that back first.
fn free_first(line: &QuotaLine, users: &[(&Request, Draw)], proposals: &mut [Proposal]) {
    // A replacement deletes first by itself.
    let freed = |(request, draw): &(&Request, Draw)| match proposals[request.position].action {
        Action::Update | Action::Delete => draw.held.saturating_sub(draw.needed.least.known),
        _ => 0,
    };
    let givers: Vec<_> =
        users.iter().filter(|user| freed(user) > 0).map(|(request, _)| request.position).collect();
    if givers.is_empty()
        || line.needed.least.known.saturating_add(users.iter().map(freed).sum()) <= line.limit
    {
        return;
    }
    let room = Capability {
        kind: "quota",
        subject: Subject::Named(format!("{}/{}", line.region, line.name)),
        within: None,
    };
    let names: Vec<_> = givers.iter().map(|giver| proposals[*giver].address.to_string()).collect();
    let text = format!("it waits for {} to free the quota {}", names.join(" and "), line.name);
    for giver in givers {
        proposals[giver].links.provides.push(room.clone());
    }
    for (request, _) in users.iter().filter(|(_, draw)| draw.total().least.known > draw.held) {
        let taker = &mut proposals[request.position];
        taker.links.awaits.push(room.clone());
        taker.notes.push(Note::new(NoteKind::Info, &text));
    }
}

/// What a quota's state means for one of those that draw on it.
fn verdict(
    QuotaLine { region, name, limit, used, needed }: &QuotaLine,
    own: Draw,
) -> Option<Diagnostic> {
    let ceiling = *limit.max(used);
    let detail = |need: &str, total: u64| {
        format!("The limit is {limit} vCPUs, and {used} are in use. {need} {total}.")
    };
    let fix =
        |total: u64| format!("ask Azure to raise it to {total}, or choose another size or region");
    let (least, most) = (needed.least.known, needed.most.known);
    if least > ceiling && own.total().least.known > own.held {
        let error = Diagnostic::error(format!("the quota {name} in {region} is too small"));
        Some(
            error
                .detail(detail("With this plan, the need is", least))
                .hint(fix(least))
                .rule(SHORTFALL),
        )
    } else {
        (most > ceiling && own.total().most.known > own.total().least.known).then(|| {
            let warning = Diagnostic::warning(format!("the quota {name} in {region} may run out"));
            warning
                .detail(detail("At full scale, or during an upgrade, the need is", most))
                .hint(fix(most))
                .rule(HEADROOM)
        })
    }
}
