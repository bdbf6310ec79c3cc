//! Resource providers and their preview features, which a subscription registers.

use serde_json::{Value, json};

use super::reply::{Fault, Outcome, Reply};
use super::{Address, Call, SUBSCRIPTION, State, kind};
use crate::json::{Json, merged};

/// The providers that are listed. Any other namespace counts as registered too.
const REGISTERED: &str = "Authorization Compute ContainerRegistry ContainerService Features \
    Insights KeyVault ManagedIdentity Network OperationalInsights Resources Storage";
const UNREGISTERED: &str = "Dashboard KubernetesConfiguration Monitor Quota RedHatOpenShift";

pub(super) fn providers(_: &Call<'_>, state: &mut State) -> Outcome {
    let listed: Value = listed().map(|namespace| provider_document(state, &namespace)).collect();
    Ok(Reply::ok(json!({"value": listed})))
}

pub(super) fn provider(call: &Call<'_>, state: &mut State) -> Outcome {
    check_namespace(&call.address.name)?;
    Ok(Reply::ok(provider_document(state, &call.address.name)))
}

/// `register` or `unregister`. Only registering a provider puts its features into effect.
pub(super) fn change_provider(call: &Call<'_>, state: &mut State) -> Outcome {
    let namespace = call.address.namespace();
    check_namespace(namespace)?;
    let scope = features_scope(namespace);
    let mut features = state.list(kind::FEATURE, &scope);
    features.retain(|feature| feature["properties"]["state"] == "Registered");
    let names = features.iter().map(|feature| feature["name"].text().to_lowercase()).collect();
    if call.address.kind.ends_with("/register") {
        state.features_in_effect.insert(namespace.to_lowercase(), names);
    }

    let provider = provider_document(state, namespace);
    change(call, state, provider, |it| json!({"registrationState": it}))
}

pub(super) fn features(call: &Call<'_>, state: &mut State) -> Outcome {
    let found = state.list(kind::FEATURE, &call.address.parent);
    Ok(Reply::paged(call, found.into_iter().cloned().collect()))
}

/// Every name is a feature.
pub(super) fn feature(call: &Call<'_>, state: &mut State) -> Outcome {
    Ok(Reply::ok(feature_document(state, &call.address)))
}

pub(super) fn change_feature(call: &Call<'_>, state: &mut State) -> Outcome {
    let feature = feature_document(state, &Address::parse(&call.address.parent));
    change(call, state, feature, |it| json!({"properties": {"state": it}}))
}

pub(super) fn is_in_effect(state: &State, namespace: &str, feature: &str) -> bool {
    let name = format!("{namespace}/{feature}").to_lowercase();
    state.features_in_effect.get(&namespace.to_lowercase()).is_some_and(|it| it.contains(&name))
}

pub(super) fn check_registered(state: &State, namespace: &str) -> Result<(), Fault> {
    if provider_document(state, namespace)["registrationState"] == "Registered" {
        return Ok(());
    }
    let message = format!("The subscription is not registered to use namespace '{namespace}'.");
    Err(Fault::conflict("MissingSubscriptionRegistration", message))
}

/// The answer says that it is under way, with no operation to poll. The next read finds it done,
/// or azurerm would sleep for minutes.
fn change(
    call: &Call<'_>,
    state: &mut State,
    document: Value,
    patch: fn(&str) -> Value,
) -> Outcome {
    let (passing, settled) = if call.address.kind.ends_with("/register") {
        ("Registering", "Registered")
    } else {
        ("Unregistering", "Unregistered")
    };
    state.put(merged(document.clone(), patch(settled)));
    Ok(Reply::ok(merged(document, patch(passing))))
}

fn listed() -> impl Iterator<Item = String> {
    REGISTERED.split(' ').chain(UNREGISTERED.split(' ')).map(|name| format!("Microsoft.{name}"))
}

fn check_namespace(namespace: &str) -> Result<(), Fault> {
    if namespace.contains('.') {
        return Ok(());
    }
    let message = format!("There is no provider '{namespace}'.");
    Err(Fault::not_found("InvalidResourceNamespace", message))
}

fn provider_document(state: &State, asked: &str) -> Value {
    let namespace = listed().find(|known| known.eq_ignore_ascii_case(asked));
    let namespace = namespace.as_deref().unwrap_or(asked);
    let id = format!("/subscriptions/{SUBSCRIPTION}/providers/{namespace}");
    state.get(&id).cloned().unwrap_or_else(|| {
        let fresh = UNREGISTERED.split(' ').any(|it| namespace == format!("Microsoft.{it}"));
        json!({
            "id": id,
            "namespace": namespace,
            "registrationPolicy": "RegistrationRequired",
            "registrationState": if fresh { "NotRegistered" } else { "Registered" },
            "resourceTypes": [],
        })
    })
}

fn features_scope(namespace: &str) -> String {
    format!("/subscriptions/{SUBSCRIPTION}/providers/Microsoft.Features/providers/{namespace}")
}

fn feature_document(state: &State, address: &Address) -> Value {
    state.get(&address.path).cloned().unwrap_or_else(|| {
        json!({
            "id": address.path,
            "name": format!("{}/{}", Address::parse(&address.parent).name, address.name),
            "type": "Microsoft.Features/providers/features",
            "properties": {"state": "NotRegistered"},
        })
    })
}
