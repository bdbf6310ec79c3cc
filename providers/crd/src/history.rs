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

fn may_equal(new: &Node, old: &Node, schema: Option<&Schema>) -> bool {
    match (&new.data, &old.data) {
        (Data::Unknown { .. }, _) => true,
        (Data::Object(fields), Data::Object(before)) => {
            before.keys().all(|name| fields.contains_key(name))
                && fields.iter().all(|(name, field)| match before.get(name) {
                    Some(old) => {
                        may_equal(field, old, schema.and_then(|schema| schema.field(name)))
                    }
                    None => field.may_be_absent(),
                })
        }
        (Data::List(items), Data::List(before)) => {
            let item_schema = schema.and_then(|schema| schema.items.as_deref());
            let same = |new, old| may_equal(new, old, item_schema);
            let keyed = schema.is_some_and(|schema| matches!(schema.list_type, ListType::Map(_)));
            items.len() == before.len()
                && items.iter().zip(before).all(|(item, old)| {
                    same(item, old) || keyed && before.iter().any(|old| same(item, old))
                })
        }
        (Data::Object(_) | Data::List(_), _) => false,
        _ => new.to_json() == old.to_json(),
    }
}
