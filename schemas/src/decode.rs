//! From a server's document to a value.

use hullform_model::schema::Presence;
use hullform_model::{Json, Type, Value};
use serde_json::json;

use crate::compare::is_blank;
use crate::{Field, Fields, Shape};

impl Fields {
    /// The wholly known value that `document` describes. It is spelt as `like` wherever they mean
    /// the same, and takes from `like` the fields that have no path. `like` may be null.
    pub fn from_json(&self, document: &Json, like: &Value) -> Value {
        let decode = |field: &Field| field.decode(document, like.get(&field.name));
        Value::object(self.iter().map(|field| (field.name.clone(), decode(field))))
    }

    fn any_is_in(&self, document: &Json) -> bool {
        let mut paths = self.iter().filter_map(|field| field.path.as_ref());
        paths.any(|path| !path.get(document).is_null())
    }
}

impl Field {
    pub(crate) fn decode(&self, document: &Json, like: &Value) -> Value {
        let json = self.path.as_ref().map(|path| path.get(document));
        let block = |(json, like)| self.fields.from_json(json, like);
        let blocks = |items: Vec<Value>| Value::list(self.fields.block().ty(), items);
        match (&self.shape, json) {
            _ if self.transient => Value::null(self.ty()),
            (Shape::Block, None) => {
                let found = block((document, like.item(0)));
                // Defaults are no reason to show an argument, but they are a result.
                let is_there = like.item(0).entries().is_some()
                    || found != self.fields.from_json(&Json::Null, &Value::NULL)
                    || self.presence == Presence::Computed && self.fields.any_is_in(document);
                blocks(if is_there { vec![found] } else { vec![] })
            }
            (Shape::Block, Some(json)) if !self.is_present(json) => blocks(vec![]),
            (Shape::Block, Some(json)) => blocks(vec![block((json, like.item(0)))]),
            (Shape::Blocks, Some(json)) => {
                blocks(self.pair(json, like).into_iter().map(block).collect())
            }
            (_, None) if like.is_wholly_known() && !like.is_null() => like.clone(),
            (_, None) => self.absent(),
            (_, Some(json)) => match (&self.sent_as, &self.single_path) {
                (Some(spelling), _) => self.decode_attribute(&spelling.read(json), like),
                (_, Some(single)) if json[0].is_null() && single.get(document).is_string() => {
                    self.decode_attribute(&json!([single.get(document)]), like)
                }
                _ => self.decode_attribute(json, like),
            },
        }
    }

    fn decode_attribute(&self, json: &Json, like: &Value) -> Value {
        let found = Value::from_json(json).convert(&self.ty()).ok();
        let found = found.filter(|found| !found.is_null() && found.as_str() != Some(""));
        let found = found.unwrap_or_else(|| self.absent());
        if !like.is_null() && self.same(&found, like) {
            return like.clone();
        }
        if is_blank(&found) && self.default.is_none() && self.presence == Presence::Optional {
            return Value::null(self.ty());
        }
        let listed = self.one_of.iter().map(Value::string).find(|word| self.same(word, &found));
        listed.unwrap_or(found)
    }

    /// Whether `object`, which is at a block's path, says that the block is there.
    pub(crate) fn is_present(&self, object: &Json) -> bool {
        !object.is_null() && self.switch.iter().all(|switch| switch.get(object) == true)
    }

    /// What it means that the server does not mention this field.
    fn absent(&self) -> Value {
        // Expressions index and loop over results, which they cannot do with null.
        let is_result = self.presence == Presence::Computed;
        self.default_value().unwrap_or_else(|| match self.ty() {
            Type::Bool if self.is_computed() => false.into(),
            Type::List(item) if is_result => Value::list((*item).clone(), []),
            Type::Set(item) if is_result => Value::set((*item).clone(), []),
            Type::Map(item) if is_result => Value::map::<String>((*item).clone(), []),
            ty => Value::null(ty),
        })
    }
}
