//! Types that are only a document and some rules, served from one table.
//!
//! A resource and everything below it form a family, which is checked as a whole after a write
//! to any member. A type that the table does not list is stored as it was sent.

mod dns;
pub(super) mod handlers;
mod maintenance;
mod network;
mod references;
pub(super) mod registry;
mod store;

use axum::http::StatusCode;
use serde_json::{Value, json};

pub(super) use self::references::check_unused;
pub(super) use self::store::provide;
use super::{Address, Fault, State};

/// One row of the table.
struct Type {
    /// As Azure spells it. Empty for a type that is not listed.
    name: &'static str,
    service: Service,
    place: Place,
    /// What a request is written over.
    defaults: fn() -> Value,
    /// The server's own `properties`, from the new document and the old one, if any.
    computed: fn(&Value, &Value) -> Value,
    /// Paths that cannot change.
    fixed: &'static [&'static str],
    /// Collections of children that are also read and written as lists in `properties`.
    inline: &'static [&'static str],
    /// From this API version on, a PUT that omits an inline list keeps those children.
    keeps_children_since: Option<&'static str>,
    /// Children that come with a new resource, by relative path.
    born_with: fn() -> Vec<(&'static str, Value)>,
    /// Read-only lists of those who refer to it: the property, and their type.
    backlinks: &'static [(&'static str, &'static str)],
    /// The error for deleting it while something refers to it, if that is refused.
    in_use: Option<&'static str>,
    /// The refusal of a write while an operation is running.
    when_busy: (StatusCode, &'static str),
    /// The rules for a document as a client would read it.
    check: fn(&Value, &State) -> Result<(), Fault>,
}

/// Whose habits the type has.
#[derive(Clone, Copy, PartialEq)]
enum Service {
    /// Done on answering, with no ETag.
    Plain,
    /// One operation per family at a time, one weak ETag for it, and checked references.
    Network,
    /// Answers a PUT with 202 and no body.
    PrivateDns,
    /// Done on answering, with an ETag.
    Dns,
    /// Begins an operation.
    Registry,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Regional,
    Global,
    /// Has no location.
    Child,
    /// A child that is written only through its parent.
    Part,
    /// Has a location if it is sent one.
    Anywhere,
}

const UNLISTED: Type = Type {
    name: "",
    service: Service::Plain,
    place: Place::Anywhere,
    defaults: || json!({}),
    computed: |_, _| json!({}),
    fixed: &[],
    inline: &[],
    keeps_children_since: None,
    born_with: Vec::new,
    backlinks: &[],
    in_use: None,
    when_busy: (StatusCode::CONFLICT, "AnotherOperationInProgress"),
    check: |_, _| Ok(()),
};

impl Type {
    fn of(address: &Address) -> &'static Self {
        let tables = [network::TYPES, dns::TYPES, registry::TYPES, maintenance::TYPES];
        let mut listed = tables.into_iter().flatten();
        listed.find(|it| it.name.eq_ignore_ascii_case(&address.kind)).unwrap_or(&UNLISTED)
    }

    /// The resource whose operations, ETag and rules cover `address`.
    fn head<'a>(&self, address: &'a Address) -> &'a str {
        let shares = self.service == Service::Network && self.place != Place::Regional;
        if shares { &address.parent } else { &address.path }
    }
}

/// Refuses with 400 unless the rule holds.
fn require(holds: bool, code: &'static str, rule: impl Into<String>) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::bad_request(code, rule)) }
}

/// A property that is chosen once, at creation.
fn kept_or(before: &Value, property: &str, first: impl Into<Value>) -> Value {
    let kept = &before["properties"][property];
    if kept.is_null() { first.into() } else { kept.clone() }
}
