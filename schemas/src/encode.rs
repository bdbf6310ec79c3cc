//! From a value to the document that a server takes.

use hullform_model::schema::Presence;
use hullform_model::{Json, Type, Value};
use serde_json::json;

use crate::compare::is_blank;
use crate::{Field, Fields, JsonPath, Shape, Spelling};

impl Fields {
    /// The document for `value`, with its unknowns and marks in their places. Defaults are filled
    /// in; nulls and what only the server sets are left out.
    ///
    /// Pass the configuration: a proposed value also holds what the server chose earlier.
    pub fn to_document(&self, value: &Value) -> Value {
        self.to_document_over(None, value)
    }

    /// [`Fields::to_document`], with what `base` has and the fields do not set.
    pub fn to_document_over(&self, base: Option<&Json>, value: &Value) -> Value {
        self.add_to(base.map_or(Value::object::<String>([]), Value::from_json), value)
    }

    /// [`Fields::to_document`] for a value that is wholly known.
    pub fn to_json(&self, value: &Value) -> Json {
        self.to_document(value).to_json()
    }

    /// Changes a server's `document` to say what the known `config` says. What it already says in
    /// other words stays, as does all that the fields do not describe or leave to the server.
    pub fn overlay(&self, config: &Value, document: &mut Json) {
        for field in self.writable() {
            let wanted = field.or_default(config.get(&field.name));
            if field.is_computed() && (wanted.is_null() || field.is_block() && is_blank(&wanted)) {
                continue;
            }
            match (&field.shape, &field.path) {
                (Shape::Block, None) => field.fields.overlay(wanted.item(0), document),
                (_, None) => {}
                (Shape::Block, Some(path)) if is_blank(&wanted) => field.turn_off(path, document),
                (Shape::Block, Some(path)) if field.is_present(path.get(document)) => {
                    field.fields.overlay(wanted.item(0), path.entry(document));
                }
                // A block that is new gets its defaults spelt out, as in a create.
                (Shape::Block, Some(path)) => {
                    *path.entry(document) = field.encode(&wanted).to_json()
                }
                (Shape::Blocks, Some(_)) if field.key.is_some() && is_blank(&wanted) => {}
                (Shape::Blocks, Some(path)) if field.key.is_some() => {
                    field.upsert(&wanted, path.entry(document));
                }
                _ if field.same(&wanted, &field.decode(document, &wanted)) => {}
                (_, Some(path)) => field.overwrite(path, &wanted, document),
            }
        }
    }

    fn add_to(&self, document: Value, value: &Value) -> Value {
        self.writable().fold(document, |document, field| {
            let written = field.or_default(value.get(&field.name));
            if written.is_null() || field.is_block() && is_blank(&written) {
                return document;
            }
            if let (Some(single), Some([only])) = (&field.single_path, written.items()) {
                return insert(document, &single.0, only.clone());
            }
            match (&field.path, &field.shape) {
                (Some(path), _) => insert(document, &path.0, field.encode(&written)),
                (None, Shape::Block) => field.fields.add_to(document, written.item(0)),
                (None, _) => document,
            }
        })
    }

    fn writable(&self) -> impl Iterator<Item = &Field> {
        self.iter().filter(|field| field.presence != Presence::Computed)
    }
}

impl Field {
    fn or_default(&self, written: &Value) -> Value {
        written.is_null().then(|| self.default_value()).flatten().unwrap_or_else(|| written.clone())
    }

    fn overwrite(&self, path: &JsonPath, wanted: &Value, document: &mut Json) {
        if let Some(single) = &self.single_path {
            single.remove(document);
            if let Some([only]) = wanted.items() {
                path.remove(document);
                *single.entry(document) = only.to_json();
                return;
            }
        }
        // A server may read a missing key as "keep", so clearing is spelt out.
        let json = match self.shape {
            _ if wanted.is_null() => cleared(&self.ty()),
            Shape::Block | Shape::Blocks => self.encode(wanted).to_json(),
            Shape::Attribute(_) | Shape::Integer => wanted.to_json(),
        };
        let place = path.entry(document);
        *place = match &self.sent_as {
            Some(spelling) => spelling.write(json, place),
            None => json,
        };
    }

    /// Removes a block's object, or if it has a switch, leaves only that and its bools, all off.
    fn turn_off(&self, path: &JsonPath, document: &mut Json) {
        let Some(switch) = &self.switch else { return drop(path.remove(document)) };
        if self.is_present(path.get(document)) {
            let bools = self.fields.iter().filter(|f| f.ty() == Type::Bool && f.sent_as.is_none());
            let object = path.entry(document);
            *object = Json::Null;
            for place in bools.filter_map(|field| field.path.as_ref()).chain([switch]) {
                *place.entry(object) = false.into();
            }
        }
    }

    fn encode(&self, value: &Value) -> Value {
        let document = |block| {
            let switched = |on, switch: &JsonPath| insert(on, &switch.0, true.into());
            self.switch
                .iter()
                .fold(self.fields.to_document_over(self.base.as_ref(), block), switched)
        };
        let spelt = |spelling: &Spelling| {
            Value::from_json(&spelling.write(value.to_json(), &Json::Null))
                .marked(&value.deep_marks())
        };
        match self.shape {
            Shape::Attribute(_) | Shape::Integer => match &self.sent_as {
                Some(spelling) if value.is_wholly_known() => spelt(spelling),
                _ => value.clone(),
            },
            _ if value.is_unknown() => Value::unknown_marked(Type::Dynamic, value.marks()),
            Shape::Block => document(value.item(0)).marked(value.marks()),
            Shape::Blocks => Value::tuple(value.children().map(document)).marked(value.marks()),
        }
    }
}

/// Puts `value` at `keys`. Objects merge, so that a map and one of its keys can both be fields.
fn insert(document: Value, keys: &[String], value: Value) -> Value {
    match (keys.split_first(), document.entries(), value.entries()) {
        _ if document.is_unknown() => document,
        (Some((key, rest)), entries, _) => {
            let child = insert(document.get(key).clone(), rest, value);
            let mut entries = entries.cloned().unwrap_or_default();
            entries.insert(key.clone(), child);
            Value::object(entries).marked(document.marks())
        }
        (None, Some(_), Some(added)) => {
            added.iter().fold(document.clone().marked(value.marks()), |merged, (key, entry)| {
                insert(merged, std::slice::from_ref(key), entry.clone())
            })
        }
        (None, ..) => value,
    }
}

fn cleared(ty: &Type) -> Json {
    match ty {
        Type::Bool => json!(false),
        Type::List(_) | Type::Set(_) => json!([]),
        Type::Map(_) => json!({}),
        _ => Json::Null,
    }
}
