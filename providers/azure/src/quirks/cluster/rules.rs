//! Combinations of a cluster's arguments that AKS is certain to refuse.

use hullform_model::{Diagnostic, Path, Value};

use super::{ENTRA, ISSUER, maintenance, network_path, pool_path};
use crate::quirks::{exactly_one, invalid, is_word, pool};

pub(super) fn validate(config: &Value) -> Vec<Diagnostic> {
    let mut problems = pool::validate(config.at(&pool_path()), &pool_path());
    problems.extend(exactly_one(config, "dns_prefix", "dns_prefix_private_cluster"));
    problems.extend(prerequisites(config));
    problems.extend(identities(config));
    problems.extend(maintenance::validate(config));
    problems.extend(auto_provisioning(config));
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

/// `cluster` may be a planned value, which also has what the user left to Azure.
pub(super) fn auto_provisioning(cluster: &Value) -> Vec<Diagnostic> {
    if !is_word(cluster.get("node_provisioning_profile").item(0).get("mode"), "Auto") {
        return Vec::new();
    }
    let unsupported = [
        ("network_plugin", "kubenet"),
        ("network_policy", "calico"),
        ("load_balancer_sku", "basic"),
    ];
    let found = unsupported
        .into_iter()
        .filter(|(name, word)| is_word(cluster.at(&network_path(name)), word));
    let problem = |(name, word)| {
        invalid(network_path(name), format!("Node auto-provisioning does not work with `{word}`."))
    };
    found.map(problem).collect()
}
