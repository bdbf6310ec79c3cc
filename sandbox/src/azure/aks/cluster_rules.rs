//! Which cluster settings go together, and which may change.

use std::net::IpAddr;

use ipnet::IpNet;
use serde_json::Value;

use super::{check_unchanged, invalid, is_name, resolve_version};
use crate::azure::address::{group_id, prefixes};
use crate::azure::{Fault, State, kind, registration};
use crate::json::{Json, at};

const IMMUTABLE: [&str; 10] = [
    "dnsPrefix",
    "fqdnSubdomain",
    "nodeResourceGroup",
    "enableRBAC",
    "diskEncryptionSetID",
    "apiServerAccessProfile.enablePrivateCluster",
    "apiServerAccessProfile.privateDNSZone",
    "networkProfile.serviceCidr",
    "networkProfile.dnsServiceIP",
    "networkProfile.loadBalancerSku",
];

/// Settings that cannot be left once they have this value.
const ONE_WAY: [(&str, &str); 6] = [
    ("oidcIssuerProfile.enabled", "true"),
    ("aadProfile.managed", "true"),
    ("networkProfile.networkPlugin", "azure"),
    ("networkProfile.networkPluginMode", "overlay"),
    ("networkProfile.networkDataplane", "cilium"),
    ("networkProfile.networkPolicy", "cilium"),
];

/// A setting with a value, and another that must then have one.
#[rustfmt::skip]
const NEEDS: [[(&str, &str); 2]; 12] = [
    [("securityProfile.workloadIdentity.enabled", "true"), ("oidcIssuerProfile.enabled", "true")],
    [("aiToolchainOperatorProfile.enabled", "true"), ("oidcIssuerProfile.enabled", "true")],
    [("disableLocalAccounts", "true"), ("aadProfile.managed", "true")],
    [("aadProfile.managed", "true"), ("enableRBAC", "true")],
    [("networkProfile.networkPluginMode", "overlay"), ("networkProfile.networkPlugin", "azure")],
    [("networkProfile.networkDataplane", "cilium"), ("networkProfile.networkPlugin", "azure")],
    [("networkProfile.networkPolicy", "cilium"), ("networkProfile.networkDataplane", "cilium")],
    [("networkProfile.networkPolicy", "azure"), ("networkProfile.networkPlugin", "azure")],
    [("networkProfile.advancedNetworking.security.enabled", "true"), ("networkProfile.networkDataplane", "cilium")],
    [NAP, ("networkProfile.networkPlugin", "azure")],
    [NAP, ("networkProfile.loadBalancerSku", "standard")],
    [NAP, ("enableRBAC", "true")],
];

const NAP: (&str, &str) = ("nodeProvisioningProfile.mode", "Auto");

/// The rules for a cluster's own document.
pub(super) fn check(cluster: &Value) -> Result<(), Fault> {
    let settings = &cluster["properties"];
    for [(setting, value), (other, needed)] in NEEDS {
        if has(settings, (setting, value)) && !has(settings, (other, needed)) {
            return Err(invalid(format!("{setting} = {value} needs {other} = {needed}.")));
        }
    }
    let (access, network) = (&settings["apiServerAccessProfile"], &settings["networkProfile"]);
    let node_group = settings["nodeResourceGroup"].text();
    let service_range = network["serviceCidr"].text().parse::<IpNet>().ok();
    let dns_address = network["dnsServiceIP"].text().parse::<IpAddr>().ok();
    let outbound_addresses = &network["loadBalancerProfile"]["managedOutboundIPs"]["count"];
    first_broken([
        (
            is_name(host_prefix(settings), 54, "-"),
            "dnsPrefix must have 1 to 54 letters, digits and inner hyphens.",
        ),
        (
            (1..=80).contains(&node_group.chars().count()) && !node_group.contains('/'),
            "nodeResourceGroup must have 1 to 80 characters and no slash.",
        ),
        (
            service_range.zip(dns_address).is_some_and(|(range, dns)| range.contains(&dns)),
            "dnsServiceIP must lie within serviceCidr.",
        ),
        (
            outbound_addresses.as_u64().is_none_or(|count| (1..=100).contains(&count)),
            "A cluster has 1 to 100 managed outbound addresses.",
        ),
        (
            access["enablePrivateCluster"] != true
                || access["authorizedIPRanges"].items().is_empty(),
            "A private cluster cannot have authorizedIPRanges.",
        ),
        (
            !access["privateDNSZone"].text().starts_with('/')
                || cluster["identity"]["type"] == "UserAssigned",
            "A private DNS zone of your own needs a user-assigned identity.",
        ),
        (
            !has(settings, ("metricsProfile.costAnalysis.enabled", "true"))
                || cluster["sku"]["tier"] != "Free",
            "Cost analysis needs the Standard or Premium tier.",
        ),
        (
            settings["supportPlan"] != "AKSLongTermSupport" || cluster["sku"]["tier"] == "Premium",
            "Long-term support needs the Premium tier.",
        ),
        (
            !has(settings, NAP) || network["networkPolicy"] != "calico",
            "Node auto-provisioning does not work with Calico.",
        ),
        (
            !has(settings, NAP) || !network["ipFamilies"].items().contains(&"IPv6".into()),
            "Node auto-provisioning does not work with IPv6.",
        ),
    ])
}

/// The rules for an update, on the cluster's `properties`.
pub(super) fn check_change(before: &Value, after: &Value) -> Result<(), Fault> {
    check_unchanged(&IMMUTABLE, before, after)?;
    let reached = ONE_WAY.into_iter().filter(|setting| has(before, *setting));
    let mut frozen: Vec<_> = reached.map(|(path, _)| path).collect();
    if before["networkProfile"]["podCidr"].is_string() {
        frozen.push("networkProfile.podCidr");
    }
    if has(before, NAP) {
        frozen.extend(["networkProfile.outboundType", "networkProfile.networkDataplane"]);
    }
    check_unchanged(&frozen, before, after)?;

    let gains = |setting| has(after, setting) && !has(before, setting);
    if gains(("networkProfile.networkPluginMode", "overlay"))
        && gains(("networkProfile.networkDataplane", "cilium"))
    {
        return Err(invalid("Move to overlay first, and to Cilium in a later update."));
    }
    let (from, _) = resolve_version(&before["kubernetesVersion"])?;
    let (to, _) = resolve_version(&after["kubernetesVersion"])?;
    if !matches!(to.checked_sub(from), Some(0 | 1)) {
        let message =
            format!("Kubernetes 1.{from} can go to the next minor version, not to 1.{to}.");
        return Err(Fault::bad_request("OperationNotAllowed", message));
    }
    Ok(())
}

/// Node auto-provisioning stays on for as long as machines that it made are left.
pub(super) fn check_machines(state: &State, before: &Value, after: &Value) -> Result<(), Fault> {
    let machines = state.list(kind::MACHINE, &group_id(after["nodeResourceGroup"].text()));
    let left = machines.iter().any(|machine| machine["tags"]["karpenter.sh_nodepool"].is_string());
    first_broken([(
        !(left && has(before, NAP)) || has(after, NAP),
        "Node auto-provisioning cannot be turned off while it has nodes.",
    )])
}

/// The rules that join a pool to its cluster and its subnets.
pub(super) fn check_pool(state: &State, cluster: &Value, pool: &Value) -> Result<(), Fault> {
    let (name, pool, settings) = (&pool["name"], &pool["properties"], &cluster["properties"]);
    let services = settings["networkProfile"]["serviceCidr"].text().parse::<IpNet>().ok();
    for id in ["vnetSubnetID", "podSubnetID"].iter().filter_map(|field| pool[field].as_str()) {
        let subnet = state.get(id).ok_or_else(|| invalid(format!("There is no subnet '{id}'.")))?;
        let overlaps = |a: &IpNet| services.is_some_and(|b| a.contains(&b) || b.contains(a));
        if prefixes(&subnet["properties"])?.iter().any(overlaps) {
            let message = format!("serviceCidr overlaps the subnet '{id}'.");
            return Err(Fault::bad_request("ServiceCidrOverlapExistingSubnetsCidr", message));
        }
    }
    let nap = has(settings, NAP);
    let may_mix = registration::is_in_effect(
        state,
        "Microsoft.ContainerService",
        "AllowClusterAutoscalerAndNAP",
    );
    let (minor, _) = resolve_version(&pool["orchestratorVersion"])?;
    let (control_plane_minor, _) = resolve_version(&settings["kubernetesVersion"])?;
    first_broken([
        (minor <= control_plane_minor, "its version cannot be newer than the control plane's"),
        (
            pool["podSubnetID"].is_null() || settings["networkProfile"]["podCidr"].is_null(),
            "a pod subnet does not go with overlay or kubenet",
        ),
        (
            !nap || may_mix || pool["enableAutoScaling"] != true,
            "the cluster autoscaler must be off while node auto-provisioning is on",
        ),
        (
            !nap || pool["osType"] == "Linux" && pool["podSubnetID"].is_null(),
            "node auto-provisioning works with neither Windows nor a pod subnet",
        ),
    ])
    .map_err(|fault| invalid(format!("Agent pool {name}: {}.", fault.message)))
}

/// A private cluster may have a subdomain instead of a prefix.
pub(super) fn host_prefix(settings: &Value) -> &str {
    settings["dnsPrefix"].as_str().unwrap_or(settings["fqdnSubdomain"].text())
}

fn has(settings: &Value, (path, value): (&str, &str)) -> bool {
    at(settings, path).to_string().trim_matches('"').eq_ignore_ascii_case(value)
}

fn first_broken<const N: usize>(rules: [(bool, &str); N]) -> Result<(), Fault> {
    rules.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, rule)| Err(invalid(rule)))
}
