//! What a change does to a cluster, where that depends on more than which argument changed.

use hullform_model::provider::{Planned, Replacement};
use hullform_model::{Diagnostic, Diagnostics, Path, Value};

use super::{ISSUER, pool_path};
use crate::quirks::{forget, node_pool};

/// The network settings that Azure can move to in place, though never back.
const MIGRATIONS: [(&str, &str); 3] = [
    ("network_plugin_mode", "overlay"),
    ("network_data_plane", "cilium"),
    ("network_policy", "cilium"),
];

pub(super) fn update(
    prior: &Value,
    config: &Value,
    planned: &mut Planned,
) -> Result<(), Diagnostics> {
    let pool = pool_path();
    let count = |planned| node_pool::plan_count(planned, prior.at(&pool), config.at(&pool));
    planned.value = planned.value.clone().update_at(&pool.0, count);

    let changes = |planned: &Planned, path: &Path| planned.value.at(path) != prior.at(path);
    if changes(planned, &Path::attribute("kubernetes_version")) {
        forget(&mut planned.value, &Path::attribute("current_kubernetes_version"));
    }
    let identity = |name| Path::attribute("identity").index(0).key(name);
    if changes(planned, &identity("type")) {
        forget(&mut planned.value, &identity("principal_id"));
        forget(&mut planned.value, &identity("tenant_id"));
    }
    if changes(planned, &Path::attribute(ISSUER)) {
        forget(&mut planned.value, &Path::attribute("oidc_issuer_url"));
        if prior.get(ISSUER).as_bool() == Some(true) {
            let reason = "the OIDC issuer cannot be turned off".to_owned();
            planned.replace.push(Replacement { path: Some(Path::attribute(ISSUER)), reason });
        }
    }
    allow_migrations(prior, config, planned);
    planned.loss = Some("the cluster with everything that runs or is stored in it".to_owned());
    refuse_rotation(planned)
}

fn allow_migrations(prior: &Value, config: &Value, planned: &mut Planned) {
    let network = |name: &str| Path::attribute("network_profile").index(0).key(name);
    let is = |value: &Value, name: &str, word: &str| {
        value.at(&network(name)).as_str().is_some_and(|text| text.eq_ignore_ascii_case(word))
    };
    let moves = MIGRATIONS.into_iter().filter(|(name, word)| is(config, name, word));
    let mut allowed: Vec<Path> = moves.map(|(name, _)| network(name)).collect();
    if is(config, "network_plugin_mode", "overlay") && is(prior, "network_plugin", "kubenet") {
        allowed.push(network("network_plugin"));
    }
    if is(config, "network_plugin_mode", "overlay") && prior.at(&network("pod_cidr")).is_null() {
        allowed.push(network("pod_cidr"));
    }
    let before = planned.replace.len();
    planned.replace.retain(|cause| !cause.path.as_ref().is_some_and(|path| allowed.contains(path)));
    if planned.replace.len() < before {
        // A migration lets Azure choose these anew.
        for path in ["network_policy", "network_data_plane", "pod_cidr"].map(network) {
            if config.at(&path).is_null() {
                forget(&mut planned.value, &path);
            }
        }
    }
}

/// Nobody who resizes a pool means to lose the cluster. If it goes anyway, the pool may change.
fn refuse_rotation(planned: &Planned) -> Result<(), Diagnostics> {
    let paths = || planned.replace.iter().filter_map(|cause| cause.path.as_ref());
    if paths().any(|path| !path.0.starts_with(&pool_path().0)) {
        return Ok(());
    }
    let refusal = |path: &Path| {
        Diagnostic::error("the default node pool cannot be changed in this way")
            .detail(format!("A new `{path}` takes a new pool, and the default one is not rotated."))
            .hint("keep the old value, and add an `azurerm_kubernetes_cluster_node_pool`")
            .path(path.clone())
    };
    paths().map(refusal).collect::<Diagnostics>().into_result(())
}
