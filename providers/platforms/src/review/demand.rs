//! The machines that Workspaces and NodePools ask for.

use hullform_kubernetes::facts::Resident;
use hullform_kubernetes::field_path;
use hullform_model::Value;
use hullform_model::forecast::Amount;
use hullform_model::provider::machines::{Demand, Fleet, Machine};
use hullform_schemas::sizes::SizeName;

use super::workspaces::context;
use super::{Finding, Findings, Stack, disruption};
use crate::kaito::sizing::{self, DEFAULT_CONTEXT};
use crate::karpenter::claims;
use crate::manifest::Manifest;
use crate::{hypershift, kaito, karpenter};

const LOCATION: &str = "spec.platform.azure.location";

/// Takes a manifest, and whether that is the one from before the change.
type FleetOf<'a> = &'a dyn Fn(&Value, bool) -> Fleet;

pub(super) fn of(stack: &Stack<'_>) -> Findings {
    let demands =
        stack.residents.iter().filter_map(|it| Some((it.position, demand(it.fact, stack)?)));
    demands.map(|(position, demand)| (position, Finding::Demand(Box::new(demand)))).collect()
}

fn demand(resident: &Resident, stack: &Stack<'_>) -> Option<Demand> {
    let Resident { venue, before, after, source } = resident;
    let manifest = after.iter().chain(before).find(|it| it.has("kind")).or(after.as_ref())?;
    let (field, fleet): (_, FleetOf<'_>) = if manifest.is(kaito::WORKSPACE)
        && !manifest.lacks(sizing::SIZE)
    {
        (sizing::SIZE, &|workspace, is_before| workspace_fleet(stack, workspace, is_before))
    } else if manifest.is(karpenter::NODE_POOL) {
        ("spec.limits", &|pool, _| karpenter::node_pool::fleet(pool))
    } else if manifest.is(hypershift::NODE_POOL) && !manifest.lacks(hypershift::node_pool::SIZE) {
        (hypershift::node_pool::SIZE, &|pool, _| hypershift::node_pool::fleet(pool))
    } else if manifest.get("kind").is_unknown() {
        ("kind", &|_, _| Fleet::of(None, 0.into(), Amount::UNKNOWN))
    } else {
        return None;
    };
    let (old, mut new) =
        (before.as_ref().map(|it| fleet(it, true)), after.as_ref().map(|it| fleet(it, false)));
    // KAITO counts once, whatever becomes of the configuration that it read.
    if manifest.is(kaito::WORKSPACE) && old.is_some() && new.is_some() {
        new.clone_from(&old);
    }
    let held: Vec<_> = match before.as_ref().and_then(|before| disruption::claims_of(stack, before))
    {
        Some(claims) => claims.into_iter().filter_map(claims::machine).collect(),
        None => old.iter().filter_map(|fleet| fleet.machines(fleet.least.known)).collect(),
    };
    let edits = before.as_ref().zip(after.as_ref()).filter(|_| manifest.is(hypershift::NODE_POOL));
    let rolls = edits.is_some_and(|(before, after)| {
        !hypershift::node_pool::rolling_edits(before, after).is_empty()
    });
    let surging =
        new.iter().filter(|_| rolls).map(|fleet| fleet.surge.min(fleet.least.known)).sum();
    let is_dynamic = manifest.is(karpenter::NODE_POOL) && manifest.lacks("spec.replicas");
    let sides = [old, new]
        .map(|side| side.map(|fleet| if is_dynamic { keeping(fleet, &held) } else { fleet }));
    let demand = Demand::new(venue.subject.clone(), source.argument(&field_path(field)), sides);
    Some(Demand { region: hosted_region(manifest, stack), held, surging, ..demand })
}

/// A limit stops a NodePool from growing, and takes no node away.
fn keeping(fleet: Fleet, held: &[Machine]) -> Fleet {
    let vcpus = held
        .iter()
        .filter_map(|it| Some(SizeName::parse(&it.size)?.vcpus.saturating_mul(it.count)))
        .sum();
    let most = fleet
        .most
        .exact()
        .map_or(fleet.most, |most| most.max(held.iter().map(|it| it.count).sum()).into());
    Fleet { most, most_vcpus: fleet.most_vcpus.map(|limit| limit.max(vcpus)), ..fleet }
}

/// A longer context only ever takes more nodes, so one that is not known leaves a lower bound.
fn workspace_fleet(stack: &Stack<'_>, workspace: &Value, is_before: bool) -> Fleet {
    let nodes = |context| sizing::node_count(workspace, context);
    let least = nodes(context(stack, workspace, is_before).or(Some(DEFAULT_CONTEXT))).unwrap_or(1);
    let most = match nodes(context(stack, workspace, is_before)) {
        Some(nodes) => nodes.into(),
        None => Amount::UNKNOWN + least.into(),
    };
    Fleet::of(workspace.text(sizing::SIZE), least.into(), most)
}

/// The region of the HostedCluster that `manifest` belongs to, or that it is in.
fn hosted_region(manifest: &Value, stack: &Stack<'_>) -> Option<String> {
    let place = (manifest.namespace(), manifest.text("spec.clusterName"));
    let named =
        stack.hosted_clusters().map(|(_, it)| it).filter(|it| (it.namespace(), it.name()) == place);
    let mut regions = named.chain(stack.hosts.iter().copied()).map(|it| it.text(LOCATION));
    let first = regions.next()??;
    regions.all(|other| other == Some(first)).then(|| first.to_owned())
}
