//! What the change of a cluster or a pool tells the reviews about machines.

use std::sync::Arc;

use hullform_model::forecast::Amount;
use hullform_model::provider::machines::{
    Demand, Fleet, PlannedCluster, PlannedPool, Priority, Sizes,
};
use hullform_model::provider::{Aliases, Note, NoteKind, Planned, Proposal, Subject};
use hullform_model::{InstanceAddress, Path, Value};
use hullform_schemas::sizes::SizeName;

use super::Place;
use crate::connection::Connection;
use crate::quirks::{AUTO_PROVISIONING, CLUSTER, autoscales, is_word, spot};

const POOL: &str = "azurerm_kubernetes_cluster_node_pool";
const MACHINE_KINDS: [&str; 4] = [
    "Microsoft.Compute/virtualMachines",
    "Microsoft.Compute/virtualMachineScaleSets",
    "Microsoft.ContainerService/managedClusters",
    "Microsoft.ContainerService/managedClusters/agentPools",
];
/// A change of any of these has AKS make each node of the pool anew.
const ROLLING: [&str; 2] = ["orchestrator_version", "os_sku"];
/// A change of any of these does so to all the nodes of a cluster at once.
const NETWORK: [&str; 4] =
    ["network_plugin", "network_plugin_mode", "network_data_plane", "network_policy"];

/// Where a cluster is.
pub(super) struct Home {
    /// In lower case, if it exists.
    pub id: Option<String>,
    pub place: Place,
}

struct Reimaging;

pub(super) struct StartsAutoProvisioning {
    pub default_pool: String,
}

/// `before` is null for a create, and `planned.value` for a delete, which has no `address`.
pub(crate) fn describe(
    type_name: &str,
    address: Option<&InstanceAddress>,
    before: &Value,
    connection: &Arc<Connection>,
    planned: &mut Planned,
) {
    let after = planned.value.clone();
    let either = if after.is_null() { before } else { &after };
    let (cluster, at) = match type_name {
        POOL => (Subject::of(either.get("kubernetes_cluster_id")), Path::default()),
        CLUSTER => {
            let id = before.get("id").as_str().map(str::to_lowercase);
            let place = Place::of(Some(connection.clone()), either.get("location").as_str());
            planned.facts.add(Home { id: id.clone(), place });
            describe_cluster(before, &after, planned);
            (
                address.cloned().map(Subject::Instance).or(id.map(Subject::Named)),
                Path::attribute("default_node_pool").index(0),
            )
        }
        _ => return describe_opaque(type_name, [before, &after], planned),
    };
    let cluster = cluster.unwrap_or_else(|| Subject::Named("an unknown cluster".to_owned()));
    let [old, new] = [before, &after].map(|side| Some(side.at(&at)).filter(|pool| !pool.is_null()));
    planned.notes.extend(old.and_then(|old| disruption(old, new, planned)));
    new.iter().for_each(|pool| planned.facts.add(planned_pool(cluster.clone(), pool, &at)));

    let running = |pool: &Value| count(pool, "node_count");
    let surging = match old.zip(new) {
        Some((_, new)) if has_phase(planned, "rebuild-pool") => fleet(new).least.known,
        Some((old, new)) if rolling_edit(old, new).is_some() => {
            surge(new, running(old).unwrap_or(0))
        }
        _ => 0,
    };
    planned.facts.add(Demand {
        held: old.and_then(|pool| fleet(pool).machines(running(pool)?)).into_iter().collect(),
        starting: new.filter(|_| old.is_none()).and_then(running).unwrap_or(0),
        surging,
        ..Demand::new(
            cluster.clone(),
            Some(at.key("vm_size")),
            [old.map(fleet), new.map(|new| with_count(new, old))],
        )
    });
    let defaults = [before, &after].map(default_node_pools);
    if defaults.iter().any(Option::is_some) {
        planned.facts.add(Demand::new(cluster, Some(Path::attribute(AUTO_PROVISIONING)), defaults));
    }
}

/// Machines that are written as a raw body have no known cost, which is not the same as none.
fn describe_opaque(type_name: &str, sides: [&Value; 2], planned: &mut Planned) {
    let has_machines = |side: &Value| {
        let kind = side.get("type").as_str().and_then(|text| text.split('@').next());
        let is_kind = |name: &&str| kind.is_some_and(|kind| kind.eq_ignore_ascii_case(name));
        type_name.starts_with("azapi_") && MACHINE_KINDS.iter().any(is_kind)
    };
    if sides.into_iter().any(has_machines) {
        let fleet =
            |side| has_machines(side).then(|| Fleet::of(None, Amount::UNKNOWN, Amount::UNKNOWN));
        let cluster = Subject::Named("an unknown cluster".to_owned());
        let location = sides.iter().find_map(|side| side.get("location").as_str());
        let demand = Demand::new(cluster, Some(Path::attribute("body")), sides.map(fleet));
        planned.facts.add(Demand { region: location.map(str::to_owned), ..demand });
    }
}

/// A pool that stops autoscaling, and is given no count, stays wherever the autoscaler left it.
fn with_count(new: &Value, old: Option<&Value>) -> Fleet {
    let is_left_alone = new.get("node_count").as_unknown().is_some_and(|it| it.origin().is_none());
    match old.filter(|old| is_left_alone && autoscales(old) && !autoscales(new)).map(fleet) {
        Some(Fleet { least, most, .. }) => Fleet { least, most, ..fleet(new) },
        None => fleet(new),
    }
}

/// Node auto-provisioning brings NodePools of its own unless it is told not to, and they have no limit.
fn default_node_pools(cluster: &Value) -> Option<Fleet> {
    let profile = cluster.get(AUTO_PROVISIONING).item(0);
    let is_general = |size: &str| SizeName::parse(size).is_some_and(|name| name.family == 'D');
    (is_word(profile.get("mode"), "Auto") && !is_word(profile.get("default_node_pools"), "None"))
        .then(|| Fleet {
            sizes: Sizes::Matching(Arc::new(is_general)),
            ..Fleet::of(None, 0.into(), Amount::UNBOUNDED)
        })
}

fn describe_cluster(before: &Value, after: &Value, planned: &mut Planned) {
    if after.is_null() {
        return;
    }
    let mode = Path::attribute(AUTO_PROVISIONING).index(0).key("mode");
    let add_on = Path::attribute("ai_toolchain_operator_enabled");
    let [was_on, is_on] = [before, after].map(|cluster| is_word(cluster.at(&mode), "Auto"));
    if let Some(name) =
        before.get("default_node_pool").item(0).get("name").as_str().filter(|_| is_on && !was_on)
    {
        planned.facts.add(StartsAutoProvisioning { default_pool: name.to_owned() });
    }
    planned.facts.add(PlannedCluster {
        stops_auto_provisioning: was_on && !is_on && !after.at(&mode).is_unknown(),
        auto_provisioning: is_on.then_some(mode),
        kaito_add_on: (after.at(&add_on).as_bool() == Some(true)).then_some(add_on),
    });
    let [old, new] = [before, after].map(|cluster| cluster.get("network_profile").item(0));
    if !before.is_null()
        && NETWORK
            .iter()
            .any(|name| new.get(name).as_str().is_some() && old.get(name) != new.get(name))
    {
        planned.facts.add(Reimaging);
    }
}

fn planned_pool(cluster: Subject, pool: &Value, at: &Path) -> PlannedPool {
    let texts =
        |list: &Value| Vec::from_iter(list.children().filter_map(Value::as_str).map(str::to_owned));
    let mut taints = texts(pool.get("node_taints"));
    if spot::is_spot(pool) && !taints.iter().any(|taint| taint == spot::TAINT) {
        taints.push(spot::TAINT.to_owned());
    }
    let labels = pool.get("node_labels").entries().into_iter().flatten();
    // An unknown that comes from nowhere is Azure's to choose, and it chooses to install.
    let driver = pool.get("gpu_driver");
    let is_awaited = driver.as_unknown().is_some_and(|unknown| unknown.origin().is_some());
    PlannedPool {
        cluster,
        size: pool.get("vm_size").as_str().map(str::to_owned),
        is_windows: is_word(pool.get("os_type"), "Windows"),
        most_nodes: fleet(pool).most.exact(),
        taints,
        labels: labels
            .filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned())))
            .collect(),
        installs_gpu_driver: (!is_awaited).then(|| !is_word(driver, "None")),
        autoscaler: autoscales(pool).then(|| at.clone().key("auto_scaling_enabled")),
    }
}

fn count(pool: &Value, name: &str) -> Option<u64> {
    pool.get(name).as_i64()?.try_into().ok()
}

fn fleet(pool: &Value) -> Fleet {
    let (least, most) =
        if autoscales(pool) { ("min_count", "max_count") } else { ("node_count", "node_count") };
    let least = count(pool, least).or(pool.get(least).is_null().then_some(0));
    Fleet {
        priority: if spot::is_spot(pool) { Priority::Spot } else { Priority::Regular },
        is_windows: is_word(pool.get("os_type"), "Windows"),
        zones: pool.get("zones").children().filter_map(Value::as_str).map(str::to_owned).collect(),
        surge: surge(pool, count(pool, most).or(least).unwrap_or(1)),
        ..Fleet::of(pool.get("vm_size").as_str(), least.into(), count(pool, most).into())
    }
}

/// AKS rounds a percentage up, and its default is 10%. Spot pools do not surge.
fn surge(pool: &Value, nodes: u64) -> u64 {
    if spot::is_spot(pool) {
        return 0;
    }
    let written = pool.get("upgrade_settings").item(0).get("max_surge").as_str().unwrap_or("10%");
    match written.strip_suffix('%') {
        Some(percent) => percent.parse::<u64>().unwrap_or(0).saturating_mul(nodes).div_ceil(100),
        None => written.parse().unwrap_or(0).min(nodes),
    }
}

/// `1.34` and `1.34.3` may be one version.
fn rolling_edit(old: &Value, new: &Value) -> Option<&'static str> {
    let differ = |(old, new): (&str, &str)| old.split('.').zip(new.split('.')).any(|(a, b)| a != b);
    ROLLING
        .into_iter()
        .find(|name| old.get(name).as_str().zip(new.get(name).as_str()).is_some_and(differ))
}

fn has_phase(planned: &Planned, name: &str) -> bool {
    planned.phases.iter().any(|phase| phase.name == name)
}

fn disruption(old: &Value, new: Option<&Value>, planned: &Planned) -> Option<Note> {
    let running = count(old, "node_count").filter(|running| *running > 0)?;
    let pool = old.get("name").as_str().unwrap_or_default();
    let text = match new {
        None => format!("it deletes {} of pool `{pool}`", nodes(running)),
        Some(_) if has_phase(planned, "remove-old-pool") => {
            format!("it replaces {} of pool `{pool}`", nodes(running))
        }
        Some(new) => match (rolling_edit(old, new), fleet(new).most.exact()) {
            (Some(argument), _) => {
                format!("changing {argument} rolls {} of pool `{pool}`", nodes(running))
            }
            (None, Some(most)) if most < running => {
                format!("it drains {} of pool `{pool}`", nodes(running - most))
            }
            _ => return None,
        },
    };
    Some(Note::new(NoteKind::Disruption, text))
}

/// A cluster's own plan does not know of its other pools.
pub(super) fn count_reimaged(proposals: &mut [Proposal], aliases: &Aliases) {
    for at in 0..proposals.len() {
        if proposals[at].facts.get::<Reimaging>().is_some() {
            let cluster = Subject::Instance(proposals[at].address.clone());
            let demands = proposals.iter().flat_map(|it| it.facts.all::<Demand>());
            let held = demands
                .filter(|it| aliases.resolve(&it.cluster) == cluster)
                .flat_map(|it| &it.held);
            let known = nodes(held.map(|machine| machine.count).sum());
            let text = format!(
                "changing the network reimages {known} at once, and any that this configuration does not manage"
            );
            proposals[at].notes.push(Note::new(NoteKind::Disruption, text));
        }
    }
}

fn nodes(count: u64) -> String {
    format!("{count} node{}", if count == 1 { "" } else { "s" })
}
