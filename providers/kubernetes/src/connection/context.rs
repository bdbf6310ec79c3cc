//! Choosing among the entries of a kubeconfig.

use hullform_model::Diagnostic;
use kube::config::{Context, Kubeconfig, NamedContext};

/// The context that stands for a cluster and a user which no written context joins.
const JOINED: &str = "hullform";

/// Makes `context` the current one, with `cluster` and `user` in place of its own.
pub(super) fn choose(
    kubeconfig: &mut Kubeconfig,
    context: Option<&str>,
    cluster: Option<&str>,
    user: Option<&str>,
) -> Result<(), Diagnostic> {
    if let Some(context) = context {
        kubeconfig.current_context = Some(context.to_owned());
    }
    // The client would go on without credentials.
    let users = || kubeconfig.auth_infos.iter().map(|user| &user.name);
    if let Some(user) = user.filter(|user| users().all(|name| name != user)) {
        let problem =
            Diagnostic::error("unusable kubeconfig").detail(format!("It has no user {user:?}."));
        return Err(problem.suggest(user, users()).argument("config_context_auth_info"));
    }
    if cluster.is_some() && kubeconfig.current_context.as_deref().is_none_or(str::is_empty) {
        let joined = NamedContext {
            name: JOINED.to_owned(),
            context: Some(Context::default()),
            ..NamedContext::default()
        };
        kubeconfig.contexts.insert(0, joined);
        kubeconfig.current_context = Some(JOINED.to_owned());
    }
    let current = kubeconfig.current_context.as_deref();
    let chosen = kubeconfig.contexts.iter_mut().find(|named| Some(named.name.as_str()) == current);
    if let Some(chosen) = chosen.and_then(|named| named.context.as_mut()) {
        chosen.cluster = cluster.unwrap_or(&chosen.cluster).to_owned();
        chosen.user = user.map(str::to_owned).or(chosen.user.take());
    }
    Ok(())
}
