//! AKS adds expressions to each webhook's namespace selector, to shield its own namespaces.

use hullform_model::Json;

use super::place::Place;
use crate::field::{items, set_at};
use crate::field_path;

pub(super) const MANAGER: &str = "admissionsenforcer";
const EXPRESSIONS: &str = "matchExpressions";

fn is_addition(expression: &Json) -> bool {
    let key = expression["key"].as_str().unwrap_or_default();
    key == "control-plane" || key.starts_with("kubernetes.azure.com/")
}

/// The `live` selector at `place`, without what AKS has added to the `declared` one.
pub(super) fn without_additions(place: &Place<'_>, declared: &Json, live: &Json) -> Json {
    let mut own = live.clone();
    let is_enforced = place.holders().iter().any(|holder| holder.name == MANAGER);
    if let Some(Json::Array(expressions)) = own.get_mut(EXPRESSIONS)
        && place.path.starts_with("webhooks[")
    {
        expressions.retain(|expression| {
            items(&declared[EXPRESSIONS]).contains(expression)
                || !(is_enforced || is_addition(expression))
        });
        if expressions.is_empty() && declared[EXPRESSIONS].is_null() {
            own[EXPRESSIONS] = Json::Null;
        }
    }
    own
}

/// Copies AKS's additions into `body`, so that writing it leaves no moment without them.
pub fn keep_additions(body: &mut Json, live: &Json) {
    let path = field_path("namespaceSelector").key(EXPRESSIONS);
    let expressions = |webhook: &Json| items(&webhook["namespaceSelector"][EXPRESSIONS]).to_vec();
    let Some(Json::Array(webhooks)) = body.get_mut("webhooks") else { return };
    for webhook in webhooks.iter_mut().filter(|webhook| webhook["namespaceSelector"].is_object()) {
        let now = items(&live["webhooks"]).iter().find(|now| now["name"] == webhook["name"]);
        let (mut all, mut added) = (expressions(webhook), now.map(expressions).unwrap_or_default());
        added.retain(|it| is_addition(it) && all.iter().all(|own| own["key"] != it["key"]));
        if !added.is_empty() {
            all.extend(added);
            set_at(webhook, &path, all.into());
        }
    }
}
