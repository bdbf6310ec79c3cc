//! Pairs each part of an updated object with what it was.

use crate::node::{Data, Node};
use crate::schema::{ListType, Schema};

#[derive(Clone, Copy, Default)]
pub(crate) struct History<'a> {
    pub(crate) old: Option<&'a Node>,
    /// This value, or one around it, may be as it was. The server lets such a value stay invalid.
    pub(crate) excused: bool,
}

impl<'a> History<'a> {
    pub(crate) fn of(new: &Node, old: Option<&'a Node>, schema: &Schema) -> Self {
        Self::default().then(new, old, schema)
    }

    pub(crate) fn field(self, name: &str, new: &Node, schema: &Schema) -> Self {
        self.then(new, self.old.and_then(|old| old.get(name)), schema)
    }

    /// Only an item of a map list has a past of its own.
    pub(crate) fn item(self, list: &Schema, new: &Node, schema: &Schema) -> Self {
        let candidates = self.old.map(Node::items).unwrap_or_default();
        if !matches!(list.list_type, ListType::Map(_)) {
            return Self { old: None, ..self };
        }
        match list.identity(new) {
            None => {
                let excused = candidates.iter().any(|old| may_equal(new, old, Some(schema)));
                Self { old: None, excused: self.excused || excused }
            }
            identity => {
                self.then(new, candidates.iter().find(|old| list.identity(old) == identity), schema)
            }
        }
    }

    fn then(self, new: &Node, old: Option<&'a Node>, schema: &Schema) -> Self {
        let excused = self.excused || old.is_some_and(|old| may_equal(new, old, Some(schema)));
        Self { old, excused }
    }
}

/// With no schema, the comparison is plain, as the server's is inside a list that has no keys.
fn may_equal(new: &Node, old: &Node, schema: Option<&Schema>) -> bool {
    match (&new.data, &old.data) {
        (Data::Unknown { .. }, _) => true,
        (Data::Object(fields), Data::Object(before)) => {
            before.keys().all(|name| fields.contains_key(name))
                && fields.iter().all(|(name, field)| {
                    match (before.get(name), schema.map(|schema| schema.field(name))) {
                        (None, _) => field.may_be_absent(),
                        // To the server, a field that the schema does not declare always changes.
                        (Some(_), Some(None)) => false,
                        (Some(old), inner) => may_equal(field, old, inner.flatten()),
                    }
                })
        }
        (Data::List(items), Data::List(before)) => {
            let keyed = schema.filter(|schema| matches!(schema.list_type, ListType::Map(_)));
            let same = |new, old| may_equal(new, old, keyed.and_then(|list| list.items.as_deref()));
            items.len() == before.len()
                && items.iter().zip(before).all(|(item, old)| {
                    same(item, old) || keyed.is_some() && before.iter().any(|old| same(item, old))
                })
        }
        (Data::Object(_) | Data::List(_), _) => false,
        _ => new.to_json() == old.to_json(),
    }
}
