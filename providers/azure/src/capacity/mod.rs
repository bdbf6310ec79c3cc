//! Adding up a plan's machines: against the subscription's quota, and in money.

mod autoscalers;
mod contents;
mod cost;
mod pools;
mod prices;
mod quota;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use hullform_model::forecast::{FleetLine, Forecast};
use hullform_model::plan::Action;
use hullform_model::provider::machines::Demand;
use hullform_model::provider::{Aliases, Docket, Proposal, Review, Subject};
use hullform_model::{Diagnostic, Value};

pub(crate) use self::contents::contents;
use self::pools::Home;
pub(crate) use self::pools::describe;
pub use self::prices::PRICES_VARIABLE;
use self::prices::Prices;
pub(crate) use self::quota::RULES;
use crate::connection::Connection;
use crate::provider::Shared;
use crate::timeouts;

/// The list of a region's sizes is long, and Azure is slow to make it.
const LOOKUP_LIMIT: Duration = Duration::from_secs(90);

pub(crate) struct Capacity(pub Arc<Shared>);

/// Where machines run and are paid for.
#[derive(Clone, Default)]
struct Place {
    region: Option<String>,
    subscription: Option<String>,
    connection: Option<Arc<Connection>>,
}

/// A demand, and the position of the change that states it.
struct Request {
    position: usize,
    demand: Demand,
    /// Whether the plan writes the object.
    is_written: bool,
    /// Whether the old object stays until its replacement exists.
    overlaps: bool,
}

#[async_trait]
impl Review for Capacity {
    async fn review(&self, docket: &mut Docket) {
        if docket.proposals.iter().all(|proposal| proposal.action == Action::Keep) {
            return;
        }
        let aliases = Aliases::new(docket.proposals.iter().map(|it| (&it.address, &it.links)));
        pools::count_reimaged(&mut docket.proposals, &aliases);
        autoscalers::check(&self.0, docket).await;
        let mut forecast = Forecast::default();
        for (place, requests) in self.by_place(docket, &aliases).await {
            let needs_quota = !docket.is_offline && requests.iter().any(Request::asks_for_more);
            let (prices, stock) = tokio::join!(
                Prices::look_up(
                    &self.0.host,
                    place.region.as_deref(),
                    &requests,
                    docket.is_offline
                ),
                async { if needs_quota { Some(place.stock().await) } else { None } },
            );
            let name = place.region.as_deref().unwrap_or("an unknown region");
            let mut doubt = |what: &str, why: &dyn std::fmt::Display| {
                forecast.unchecked.push(format!("{what} in {name}: {why}"))
            };
            let prices = prices.inspect_err(|error| doubt("prices", error)).unwrap_or_default();
            match stock {
                Some(Ok(stock)) => {
                    forecast.quotas.extend(stock.check(name, &requests, &mut docket.proposals))
                }
                Some(Err(error)) => doubt("quota", &error),
                None if docket.is_offline => doubt("quota", &"the plan is offline"),
                None => {}
            }
            add_lines(&mut forecast.fleets, &requests, &prices, &docket.proposals);
        }
        let deletes =
            docket.proposals.iter().any(|it| matches!(it.action, Action::Delete | Action::Replace));
        let gaps = [
            (docket.is_partial, "the machines of what the plan does not target"),
            (
                docket.is_offline && deletes,
                "the machines of what the plan deletes, as it is offline",
            ),
        ];
        forecast.unchecked.extend(
            gaps.into_iter().filter(|(applies, _)| *applies).map(|(_, gap)| gap.to_owned()),
        );
        forecast.fleets.sort_by(|a, b| a.address.cmp(&b.address));
        docket.forecast = Some(forecast).filter(|forecast| !forecast.fleets.is_empty());
    }
}

impl Capacity {
    async fn by_place(&self, docket: &Docket, aliases: &Aliases) -> Vec<(Place, Vec<Request>)> {
        let mut clusters: HashMap<Subject, Place> = HashMap::new();
        for proposal in &docket.proposals {
            for Home { id, place } in proposal.facts.all() {
                let names = id
                    .iter()
                    .cloned()
                    .map(Subject::Named)
                    .chain([Subject::Instance(proposal.address.clone())]);
                for name in names {
                    clusters.entry(name).or_insert_with(|| place.clone());
                }
            }
        }
        let mut groups: Vec<(Place, Vec<Request>)> = Vec::new();
        for (position, proposal) in docket.proposals.iter().enumerate() {
            for demand in proposal.facts.all::<Demand>() {
                let cluster = aliases.resolve(&demand.cluster);
                if !clusters.contains_key(&cluster) {
                    clusters
                        .insert(cluster.clone(), self.locate(&cluster, docket.is_offline).await);
                }
                let mut place = clusters.get(&cluster).cloned().unwrap_or_default();
                place.region = demand.region.as_deref().map(region_name).or(place.region);
                let request = Request {
                    position,
                    demand: Demand { cluster, ..demand.clone() },
                    overlaps: proposal.create_before_destroy && proposal.action == Action::Replace,
                    is_written: proposal.action != Action::Keep,
                };
                let is_same = |other: &Place| {
                    (&other.region, &other.subscription) == (&place.region, &place.subscription)
                };
                match groups.iter_mut().find(|(other, _)| is_same(other)) {
                    Some((_, requests)) => requests.push(request),
                    None => groups.push((place, vec![request])),
                }
            }
        }
        groups
    }

    /// For a cluster that the plan does not manage. Only Azure can tell its region, and only by its ID.
    async fn locate(&self, cluster: &Subject, is_offline: bool) -> Place {
        let route = match cluster {
            Subject::Named(id) => self.0.cluster(id).ok(),
            Subject::Instance(_) => None,
        };
        let subscription = route.as_ref().and_then(|route| route.id.name_in("subscriptions"));
        let mut place = Place::of(self.0.connection_to(subscription), None);
        place.subscription = subscription.map(str::to_lowercase).or(place.subscription);
        if let Some((route, connection)) =
            route.as_ref().zip(place.connection.clone()).filter(|_| !is_offline)
        {
            let found =
                timeouts::reading(&Value::NULL, async { connection.arm().await?.get(route).await })
                    .await;
            place.region =
                found.ok().flatten().and_then(|it| it["location"].as_str().map(region_name));
        }
        place
    }
}

impl Place {
    fn of(connection: Option<Arc<Connection>>, region: Option<&str>) -> Self {
        let subscription =
            connection.as_ref().and_then(|it| it.subscription_id()).map(str::to_lowercase);
        Self { region: region.map(region_name), subscription, connection }
    }

    async fn stock(&self) -> Result<quota::Stock, Diagnostic> {
        let Self {
            region: Some(region),
            subscription: Some(subscription),
            connection: Some(connection),
        } = self
        else {
            return Err(Diagnostic::error(
                "only a cluster that is named by its Azure ID can be placed",
            ));
        };
        let read =
            async { quota::Stock::read(connection.arm().await?, subscription, region).await };
        let late = |_| Diagnostic::error("Azure did not answer in time");
        Ok(tokio::time::timeout(LOOKUP_LIMIT, read).await.map_err(late)??)
    }
}

impl Request {
    fn asks_for_more(&self) -> bool {
        let Demand { before, after, surging, .. } = &self.demand;
        let is_new = |after| !before.as_ref().is_some_and(|before| before.is_like(after));
        self.is_written && after.as_ref().is_some_and(|after| *surging > 0 || is_new(after))
    }
}

/// `West Europe` as `westeurope`.
fn region_name(location: &str) -> String {
    location.replace(' ', "").to_lowercase()
}

/// The two halves of a replacement share a line.
fn add_lines(
    lines: &mut Vec<FleetLine>,
    requests: &[Request],
    prices: &Prices,
    proposals: &[Proposal],
) {
    for Request { position, demand, .. } in requests {
        let address = proposals[*position].address.clone();
        let [before, after] = [&demand.before, &demand.after]
            .map(|side| side.as_ref().map(|it| cost::estimate(it, prices)));
        let is_other_half = |line: &&mut FleetLine| {
            line.address == address
                && (line.before.is_none(), line.after.is_none())
                    == (before.is_some(), after.is_some())
        };
        match lines.iter_mut().find(is_other_half) {
            Some(line) => {
                (line.before, line.after) =
                    (line.before.take().or(before), line.after.take().or(after))
            }
            None => lines.push(FleetLine { address, before, after }),
        }
    }
}
