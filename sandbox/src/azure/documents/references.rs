//! References between documents, which are any strings in `properties` that are resource IDs.

use serde_json::Value;

use super::{Type, require};
use crate::azure::address::is_within;
use crate::azure::{Address, Fault, State};
use crate::json::Json;

/// The documents that refer to `id`. A role assignment holds nothing in place.
pub(super) fn users<'a>(state: &'a State, id: &str) -> impl Iterator<Item = &'a Value> {
    state.within("").filter(move |document| {
        document["type"] != "Microsoft.Authorization/roleAssignments"
            && mentions(&document["properties"], id)
    })
}

/// Refuses to delete `scope` while something outside it needs something inside it.
pub(in crate::azure) fn check_unused(state: &State, scope: &str) -> Result<(), Fault> {
    state.within(scope).try_for_each(|document| check_deletable(state, document, scope))
}

/// Users within `doomed` are about to go too, and do not count.
pub(super) fn check_deletable(state: &State, document: &Value, doomed: &str) -> Result<(), Fault> {
    let id = document["id"].text();
    let Some(code) = Type::of(&Address::parse(id)).in_use else { return Ok(()) };
    let mut users = users(state, id).map(|user| user["id"].text());
    users.find(|user| !is_within(user, doomed)).map_or(Ok(()), |user| {
        Err(Fault::bad_request(code, format!("'{id}' cannot be deleted while '{user}' uses it.")))
    })
}

/// Each `{"id": …}` must name something that exists.
pub(super) fn check_targets(state: &State, value: &Value) -> Result<(), Fault> {
    if let Some(id) = value["id"].as_str().filter(|_| value.fields().count() == 1) {
        let problem = format!("The referenced resource '{id}' does not exist.");
        return require(state.get(id).is_some(), "InvalidResourceReference", problem);
    }
    inner(value).try_for_each(|value| check_targets(state, value))
}

fn mentions(value: &Value, id: &str) -> bool {
    value.text().eq_ignore_ascii_case(id) || inner(value).any(|value| mentions(value, id))
}

fn inner(value: &Value) -> impl Iterator<Item = &Value> {
    value.items().iter().chain(value.fields().map(|(_, value)| value))
}
