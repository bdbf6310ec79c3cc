//! Writing a request into the state, and reading a document back out.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Place, Service, Type, references, require};
use crate::azure::{Address, Fault, State, identities};
use crate::json::{Json, first_change, merge, merged, without_blanks};

/// A PUT's body, and what else decides its meaning.
pub(super) struct Request<'a> {
    pub(super) body: &'a Value,
    pub(super) api_version: &'a str,
}

/// Creates a resource on behalf of Azure itself, with no operation.
pub(in crate::azure) fn provide(state: &mut State, id: &str, body: &Value) -> Result<(), Fault> {
    write(state, &Address::parse(id), &Request { body, api_version: "" })
}

/// Stores the resource and its inline children, or changes nothing.
pub(super) fn write(
    state: &mut State,
    address: &Address,
    request: &Request<'_>,
) -> Result<(), Fault> {
    let head = Type::of(address).head(address);
    let before: Vec<_> = state.within(head).cloned().collect();
    let written = place(state, address, request).and_then(|()| check(state, address, &before));
    if written.is_ok() {
        renew_etag(state, address);
    } else {
        state.remove(head);
        before.into_iter().for_each(|document| state.put(document));
    }
    written
}

/// The document with its inline children and backlinks.
pub(super) fn view(state: &State, document: &Value) -> Value {
    let address = Address::parse(document["id"].text());
    let row = Type::of(&address);
    let children = row.inline.iter().map(|collection| {
        let kind = format!("{}/{}", address.kind, collection.to_lowercase());
        let found = state.list(&kind, &address.path).into_iter();
        (*collection, found.map(|child| view(state, child)).collect())
    });
    let backlinks = row.backlinks.iter().filter_map(|(property, kind)| {
        let users = references::users(state, &address.path).filter(|user| user["type"] == *kind);
        let users: Vec<_> = users.map(|user| json!({"id": user["id"]})).collect();
        (!users.is_empty()).then(|| (*property, Value::from(users)))
    });
    let lists: Value = children.chain(backlinks).collect();
    merged(document.clone(), json!({"properties": lists}))
}

pub(super) fn renew_etag(state: &mut State, address: &Address) {
    let (row, unique) = (Type::of(address), Uuid::new_v4());
    match row.service {
        Service::Network => {
            let patch = json!({"etag": format!("W/\"{unique}\"")});
            state.patch_within(row.head(address), |it| it["etag"].is_string(), &patch);
        }
        Service::Dns | Service::PrivateDns => {
            state.patch(&address.path, json!({"etag": unique.to_string()}));
        }
        Service::Plain | Service::Registry => {}
    }
}

fn place(state: &mut State, address: &Address, request: &Request<'_>) -> Result<(), Fault> {
    let row = Type::of(address);
    let before = state.get(&address.path).cloned().unwrap_or_default();
    let mut document = settle(row, address, request.body, &before);
    if let Some(path) = first_change(row.fixed, &before, &document).filter(|_| before.is_object()) {
        let message = format!("'{path}' of '{}' cannot be changed.", address.name);
        return Err(Fault::bad_request("PropertyChangeNotAllowed", message));
    }
    let identity = identities::attach(state, &address.path, &document["identity"], &before)?;
    document.extract("identity");
    state.put(merged(document, json!({"identity": identity})));

    if before.is_null() {
        for (path, body) in (row.born_with)() {
            provide(state, &format!("{}/{path}", address.path), &body)?;
        }
    }
    let keeps_omitted = row.keeps_children_since.is_some_and(|since| request.api_version >= since);
    for collection in row.inline {
        let children = &request.body["properties"][collection];
        if !(children.is_null() && keeps_omitted) {
            let path = format!("{}/{collection}", address.path);
            replace_children(state, &path, children.items(), request.api_version)?;
        }
    }
    Ok(())
}

/// Children that the list does not name are deleted.
fn replace_children(
    state: &mut State,
    collection: &str,
    children: &[Value],
    api_version: &str,
) -> Result<(), Fault> {
    let Address { kind, parent, .. } = Address::parse(collection);
    let listed = |old: &Value| {
        children.iter().any(|new| new["name"].text().eq_ignore_ascii_case(old["name"].text()))
    };
    let unlisted = state.list(&kind, &parent).into_iter().filter(|old| !listed(old));
    for id in unlisted.map(|old| old["id"].text().to_owned()).collect::<Vec<_>>() {
        state.remove(&id);
    }
    children.iter().try_for_each(|body| {
        let name = body["name"].text();
        let named = !name.is_empty() && !name.contains('/');
        require(named, "InvalidResourceName", format!("Each item of {collection} needs a name."))?;
        let address = Address::parse(&format!("{collection}/{name}"));
        place(state, &address, &Request { body, api_version })
    })
}

/// A PUT replaces the whole document: what it omits goes back to the default.
fn settle(row: &Type, address: &Address, body: &Value, before: &Value) -> Value {
    let listed = !row.name.is_empty();
    let requested = if listed { without_blanks(body) } else { body.clone() };
    let mut document = merged((row.defaults)(), requested);
    let derived = row.inline.iter().chain(row.backlinks.iter().map(|(property, _)| property));
    let derived: Value = derived.map(|property| (*property, Value::Null)).collect();
    let frame = json!({
        "id": before["id"].as_str().unwrap_or(&address.path),
        "name": before["name"].as_str().unwrap_or(&address.name),
        "type": if listed { row.name } else { &address.spelled_kind },
        "properties": derived,
    });
    merge(&mut document, frame);
    if matches!(row.place, Place::Child | Place::Part) {
        document.extract("location");
    }
    if row.service == Service::Network {
        merge(&mut document, json!({"etag": ""}));
    }
    let computed = (row.computed)(&document, before);
    merge(&mut document, json!({"properties": computed}));
    merged(document, json!({"properties": {"provisioningState": "Succeeded"}}))
}

/// Checks the family as it now stands, and that nothing in use has gone from it.
fn check(state: &State, address: &Address, before: &[Value]) -> Result<(), Fault> {
    for gone in before.iter().filter(|old| state.get(old["id"].text()).is_none()) {
        references::check_deletable(state, gone, gone["id"].text())?;
    }
    state.within(Type::of(address).head(address)).try_for_each(|document| {
        let row = Type::of(&Address::parse(document["id"].text()));
        if row.service == Service::Network {
            references::check_targets(state, &document["properties"])?;
        }
        (row.check)(&view(state, document), state)
    })
}
