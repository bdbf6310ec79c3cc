//! What a change does to a cluster, where that depends on more than which argument changed.

use hullform_model::provider::{Note, NoteKind, Object, Planned, Replacement};
use hullform_model::{Diagnostic, Diagnostics, InstanceAddress, Path, Value};

use super::{
    AUTO_PROVISIONING, ENTRA, ISSUER, migration, mode_path, network_path, pool_path, rules,
};
use crate::notes::Notes;
use crate::quirks::pool::{self, rotation};
use crate::quirks::{forget, is_word};

/// The network settings that Azure can move to in place, though never back.
const MIGRATIONS: [(&str, &str); 3] = [
    ("network_plugin_mode", "overlay"),
    ("network_data_plane", "cilium"),
    ("network_policy", "cilium"),
];

pub(super) fn update(
    address: &InstanceAddress,
    object: &Object,
    config: &Value,
    planned: &mut Planned,
) -> Result<(), Diagnostics> {
    let (prior, pool) = (&object.value, pool_path());
    check_imported_pool(object, config)?;
    pool::image::allow_change(prior, &pool, planned);
    let count = |planned| pool::plan_count(planned, prior.at(&pool), config.at(&pool));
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
    if !prior.get(ENTRA).item(0).is_null() && planned.value.get(ENTRA).items() == Some(&[]) {
        let reason = "sign-in through Entra ID cannot be turned off".to_owned();
        planned.replace.push(Replacement { path: Some(Path::attribute(ENTRA)), reason });
    }
    let defaults = Path::attribute(AUTO_PROVISIONING).index(0).key("default_node_pools");
    let was_on = is_word(prior.at(&mode_path()), "Auto");
    if was_on && changes(planned, &defaults) && is_word(planned.value.at(&defaults), "None") {
        let text = "AKS may delete its own NodePools, and drain their nodes.";
        planned.notes.push(Note::new(NoteKind::Warning, text));
    }
    allow_migrations(prior, config, planned);

    // Nobody who resizes a pool means to lose the cluster.
    let is_of_pool =
        |cause: &Replacement| cause.path.as_ref().is_some_and(|path| path.0.starts_with(&pool.0));
    if planned.replace.iter().all(is_of_pool) {
        let must_rebuild = !std::mem::take(&mut planned.replace).is_empty();
        let (values, wanted) =
            ([prior.at(&pool), config.at(&pool)], planned.value.at(&pool).clone());
        let rotated = rotation::plan(object, values, wanted, must_rebuild, planned);
        planned.value = planned.value.clone().update_at(&pool.0, |_| rotated);
        migration::plan(address, [prior, config], planned);
        return Diagnostics::from_iter(rules::update(object, config, &planned.value))
            .into_result(());
    }
    planned.replace.retain(|cause| !is_of_pool(cause));
    Ok(())
}

/// An import does not see the configuration. A wrong guess must not look like a renaming.
fn check_imported_pool(object: &Object, config: &Value) -> Result<(), Diagnostic> {
    let (notes, path) = (Notes::of(object), pool_path().key("name"));
    let [taken, wanted] =
        [&object.value, config].map(|it| it.at(&path).as_str().unwrap_or_default());
    if !notes.written.is_null() || !notes.rival_pools.iter().any(|pool| pool == wanted) {
        return Ok(());
    }
    let id = object.value.get("id").as_str().unwrap_or_default();
    Err(Diagnostic::error("the cluster has several system pools")
        .detail(format!("Its import took `{taken}` for the default one, not `{wanted}`."))
        .hint(format!("import it with the ID {id}/agentPools/{wanted}"))
        .path(path))
}

fn allow_migrations(prior: &Value, config: &Value, planned: &mut Planned) {
    let network = network_path;
    let is = |value: &Value, name: &str, word: &str| is_word(value.at(&network(name)), word);
    let moves = MIGRATIONS.into_iter().filter(|(name, word)| is(config, name, word));
    let mut allowed: Vec<Path> = moves.map(|(name, _)| network(name)).collect();
    if is(config, "network_plugin_mode", "overlay") && is(prior, "network_plugin", "kubenet") {
        allowed.push(network("network_plugin"));
    }
    if is(config, "network_plugin_mode", "overlay") && prior.at(&network("pod_cidr")).is_null() {
        allowed.push(network("pod_cidr"));
    }
    if prior.at(&network("network_policy")).is_null() || is(prior, "network_policy", "none") {
        allowed.push(network("network_policy"));
    }
    let before = planned.replace.len();
    planned.replace.retain(|cause| !cause.path.as_ref().is_some_and(|path| allowed.contains(path)));
    if planned.replace.len() < before {
        let text = "Changing the network reimages every node, and cannot be undone.";
        planned.notes.push(Note::new(NoteKind::Warning, text));
        // A migration lets Azure choose these anew.
        for path in ["network_policy", "network_data_plane", "pod_cidr", "pod_cidrs"].map(network) {
            if config.at(&path).is_null() {
                forget(&mut planned.value, &path);
            }
        }
    }
}
