//! Combinations of a cluster's arguments that AKS is certain to refuse.

use hullform_model::provider::Object;
use hullform_model::{Diagnostic, Path, Value};

use super::{ENTRA, ISSUER, maintenance, mode_path, network_path, pool_path};
use crate::notes::Notes;
use crate::quirks::{exactly_one, invalid, is_word, pool};

pub(super) fn validate(config: &Value) -> Vec<Diagnostic> {
    let mut problems = pool::validate(config.at(&pool_path()), &pool_path());
    problems.extend(exactly_one(config, "dns_prefix", "dns_prefix_private_cluster"));
    problems.extend(prerequisites(config));
    problems.extend(identities(config));
    problems.extend(maintenance::validate(config));
    problems.extend(auto_provisioning(config, config));
    problems
}

fn prerequisites(config: &Value) -> impl Iterator<Item = Diagnostic> {
    let is_off = |name| {
        let value = config.get(name);
        value.is_null() || value.as_bool() == Some(false) || value.items() == Some(&[])
    };
    let is_on = move |name| !is_off(name) && !config.get(name).is_unknown();
    let needs = [
        ("workload_identity_enabled", ISSUER, "`oidc_issuer_enabled = true`"),
        ("local_account_disabled", ENTRA, "a block for sign-in through Entra ID"),
        ("dns_prefix_private_cluster", "private_cluster_enabled", "`private_cluster_enabled`"),
    ];
    needs.into_iter().filter(move |(name, needed, _)| is_on(name) && is_off(needed)).map(
        |(name, _, needed)| invalid(Path::attribute(name), format!("`{name}` needs {needed}.")),
    )
}

fn identities(config: &Value) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let path = Path::attribute("identity").index(0);
    let (kind, ids) = (config.at(&path).get("type"), config.at(&path).get("identity_ids"));
    if kind.as_str().is_some()
        && !ids.is_unknown()
        && is_word(kind, "UserAssigned") != ids.children().next().is_some()
    {
        let detail = "`identity_ids` must be set if, and only if, `type` is `UserAssigned`.";
        problems.push(invalid(path.key("type"), detail));
    }
    let kubelet = || config.get("kubelet_identity").item(0).children();
    if kubelet().any(Value::is_null) && !kubelet().all(Value::is_null) {
        let detail = "`kubelet_identity` takes all three of its arguments or none.";
        problems.push(invalid(Path::attribute("kubelet_identity"), detail));
    }
    problems
}

/// The checks that need to know the cluster as it stands.
pub(super) fn update(object: &Object, config: &Value, planned: &Value) -> Vec<Diagnostic> {
    let mut problems = auto_provisioning(config, planned);
    let has = |cluster: &Value, path: &Path, word| is_word(cluster.at(path), word);
    let (prior, data_plane) = (&object.value, network_path("network_data_plane"));
    if has(prior, &mode_path(), "Auto") {
        if has(planned, &data_plane, "cilium") && !has(prior, &data_plane, "cilium") {
            let detail = "Cilium cannot be switched on while node auto-provisioning is on.";
            let hint = "remove its nodes and set `mode = \"Manual\"` in an earlier apply";
            problems.push(invalid(data_plane, detail).hint(hint));
        }
    } else if has(planned, &mode_path(), "Auto") {
        if prior.get("identity").items() == Some(&[]) {
            let detail = "Node auto-provisioning does not work with a service principal.";
            let hint = "move the cluster to a managed identity in an earlier apply";
            problems.push(invalid(mode_path(), detail).hint(hint));
        }
        let of_pools = Notes::of(object).against_auto_provisioning.into_iter();
        problems.extend(of_pools.map(|reason| {
            invalid(mode_path(), format!("Node auto-provisioning cannot come on while {reason}."))
                .hint("replace or delete that pool in an earlier apply")
        }));
    }
    problems
}

/// `cluster` may be a planned value, which also has what the user left to Azure. What is not
/// written has no place in the source, so `mode` takes the blame.
fn auto_provisioning(config: &Value, cluster: &Value) -> Vec<Diagnostic> {
    if !is_word(cluster.at(&mode_path()), "Auto") {
        return Vec::new();
    }
    let is = |name, word| (network_path(name), is_word(cluster.at(&network_path(name)), word));
    let (versions, pods) = (network_path("ip_versions"), pool_path().key("pod_subnet_id"));
    let ipv6 = cluster.at(&versions).children().any(|version| is_word(version, "IPv6"));
    let pod_subnet = cluster.at(&pods).as_str().is_some();
    let unsupported = [
        (is("network_plugin", "kubenet"), "`kubenet`", "move to Azure CNI Overlay as well"),
        (is("network_policy", "calico"), "`calico`", "move to Cilium as well"),
        (is("load_balancer_sku", "basic"), "`basic`", "use a Standard load balancer"),
        ((versions, ipv6), "IPv6", "use a cluster that has only IPv4"),
        ((pods, pod_subnet), "a pod subnet", "use Azure CNI Overlay"),
    ];
    let found = unsupported.into_iter().filter(|((_, applies), ..)| *applies);
    let problem = |((path, _), what, hint): ((Path, bool), &str, &str)| {
        let place = if config.at(&path).is_null() { mode_path() } else { path };
        invalid(place, format!("Node auto-provisioning does not work with {what}.")).hint(hint)
    };
    found.map(problem).collect()
}
