//! Server-side apply's merge: what the live object keeps of the fields that a manifest omits.

use hullform_model::Json;

use crate::node::{Data, Node};
use crate::schema::{ListType, Schema};

/// Who owns the parts of one value, as subtrees of `metadata.managedFields`.
#[derive(Default)]
pub(crate) struct Owners<'a> {
    ours: Vec<&'a Json>,
    others: Vec<&'a Json>,
}

impl<'a> Owners<'a> {
    /// `None` if the object does not record its managers.
    pub(crate) fn of(live: &'a Json, manager: &str) -> Option<Self> {
        let mut owners = Self::default();
        for entry in live["metadata"]["managedFields"].as_array()? {
            let is_ours = entry["manager"] == manager
                && entry["operation"] == "Apply"
                && entry["subresource"].as_str().is_none_or(str::is_empty);
            if is_ours { &mut owners.ours } else { &mut owners.others }.push(&entry["fieldsV1"]);
        }
        Some(owners)
    }

    pub(crate) fn include_us(&self) -> bool {
        !self.ours.is_empty()
    }

    /// Whether the value goes once we no longer declare it.
    fn only_us(&self) -> bool {
        self.include_us() && self.others.is_empty()
    }

    fn narrow(&self, part: impl Fn(&'a Json) -> Option<&'a Json>) -> Self {
        let narrow = |sets: &[&'a Json]| sets.iter().copied().filter_map(&part).collect();
        Self { ours: narrow(&self.ours), others: narrow(&self.others) }
    }

    fn field(&self, name: &str) -> Self {
        let key = format!("f:{name}");
        self.narrow(|set| set.get(&key))
    }

    fn item(&self, identity: &Json) -> Self {
        let names_it = |key: &str| {
            let text = key.strip_prefix("k:").or_else(|| key.strip_prefix("v:"));
            text.and_then(|text| serde_json::from_str::<Json>(text).ok()).as_ref() == Some(identity)
        };
        self.narrow(|set| Some(set.as_object()?.iter().find(|(key, _)| names_it(key))?.1))
    }
}

/// Adds to `applied` what stays of `live`.
pub(crate) fn keep_undeclared(applied: &mut Node, live: &Node, schema: &Schema, owners: &Owners) {
    let free_form = Schema::default();
    match &mut applied.data {
        Data::Object(fields) if !schema.atomic_map => {
            for (name, live) in live.fields() {
                let is_named = schema.properties.contains_key(name);
                let (schema, owners) =
                    (schema.field(name).unwrap_or(&free_form), owners.field(name));
                match fields.get_mut(name) {
                    Some(field)
                        if is_named && owners.only_us() && claims_nothing(field, schema) =>
                    {
                        fields.remove(name);
                    }
                    Some(field) => keep_undeclared(field, live, schema, &owners),
                    None => fields
                        .extend(remainder(live, schema, &owners).map(|kept| (name.clone(), kept))),
                }
            }
        }
        Data::List(items) if schema.list_type != ListType::Atomic => {
            let declared: Vec<_> = items.iter().map(|item| schema.identity(item)).collect();
            let item_schema = schema.items.as_deref().unwrap_or(&free_form);
            for live in live.items() {
                let Some(identity) = schema.identity(live) else { continue };
                let owners = owners.item(&identity);
                match declared.iter().position(|other| other.as_ref() == Some(&identity)) {
                    Some(index) => keep_undeclared(&mut items[index], live, item_schema, &owners),
                    // An item whose identity is unknown may turn out to be this one.
                    None if declared.contains(&None) => {}
                    None if owners.only_us() => {}
                    None => items.push(live.clone()),
                }
            }
        }
        _ => return,
    }
    // The server leaves null where an apply takes away the last field or item.
    let is_empty = |node: &Node| node.items().is_empty() && node.fields().next().is_none();
    if is_empty(applied) && !is_empty(live) {
        applied.data = Data::Null;
    }
}

/// An empty set or map list gives its manager nothing to own, so it is as good as omitted.
fn claims_nothing(node: &Node, schema: &Schema) -> bool {
    match &node.data {
        Data::List(items) => items.is_empty() && schema.list_type != ListType::Atomic,
        Data::Object(fields) if !fields.is_empty() && !schema.atomic_map => {
            fields.iter().all(|(name, field)| {
                schema.properties.get(name).is_some_and(|schema| claims_nothing(field, schema))
            })
        }
        _ => false,
    }
}

/// What stays of a value that the manifest does not mention.
fn remainder(live: &Node, schema: &Schema, owners: &Owners) -> Option<Node> {
    let data = match &live.data {
        _ if owners.only_us() => return None,
        Data::Object(_) if !schema.atomic_map => Data::Object(Default::default()),
        Data::List(_) if schema.list_type != ListType::Atomic => Data::List(Vec::new()),
        _ => return Some(live.clone()),
    };
    let mut kept = Node { data, sensitive: false };
    keep_undeclared(&mut kept, live, schema, owners);
    Some(kept)
}
