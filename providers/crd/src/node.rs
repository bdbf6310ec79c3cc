//! An object as the server would hold it, except that parts may be unknown.

use std::collections::BTreeMap;

use hullform_model::{self as model, Json, Value};

pub(crate) type Fields = BTreeMap<String, Node>;

#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) data: Data,
    /// Also set on everything inside a sensitive value.
    pub(crate) sensitive: bool,
}

#[derive(Clone)]
pub(crate) enum Data {
    /// An item of a list, or a field that a merge emptied. A manifest's null field is absent.
    Null,
    Unknown {
        maybe_null: bool,
    },
    Bool(bool),
    Integer(i64),
    Float(f64),
    String(String),
    List(Vec<Node>),
    Object(Fields),
}

impl Node {
    pub(crate) fn from_value(value: &Value, inside_sensitive: bool) -> Self {
        let sensitive = inside_sensitive || value.marks().sensitive;
        let convert = |part| Self::from_value(part, sensitive);
        let data = match value.data() {
            model::Data::Null(_) => Data::Null,
            model::Data::Unknown(unknown) => Data::Unknown { maybe_null: !unknown.never_null },
            model::Data::Bool(value) => Data::Bool(*value),
            model::Data::Number(number) => {
                number.to_i64().map_or_else(|| Data::Float(number.to_f64()), Data::Integer)
            }
            model::Data::String(text) => Data::String(text.to_string()),
            // Neither its length nor its order is settled.
            model::Data::Set(..) if !value.is_wholly_known() => Data::Unknown { maybe_null: false },
            model::Data::List(_, items)
            | model::Data::Set(_, items)
            | model::Data::Tuple(items) => Data::List(items.iter().map(convert).collect()),
            model::Data::Map(_, entries) | model::Data::Object(entries) => {
                let present = entries.iter().filter(|(_, value)| !value.is_null());
                Data::Object(present.map(|(key, value)| (key.clone(), convert(value))).collect())
            }
        };
        Self { data, sensitive }
    }

    pub(crate) fn from_json(json: &Json) -> Self {
        Self::from_value(&Value::from_json(json), false)
    }

    /// `None` unless all of it is known.
    pub(crate) fn to_json(&self) -> Option<Json> {
        Some(match &self.data {
            Data::Unknown { .. } => return None,
            Data::Null => Json::Null,
            Data::Bool(value) => (*value).into(),
            Data::Integer(number) => (*number).into(),
            Data::Float(number) => (*number).into(),
            Data::String(text) => text.as_str().into(),
            Data::List(items) => items.iter().map(Self::to_json).collect::<Option<_>>()?,
            Data::Object(fields) => {
                let field = |(key, node): (&String, &Self)| Some((key.clone(), node.to_json()?));
                Json::Object(fields.iter().map(field).collect::<Option<_>>()?)
            }
        })
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Data::String(text) = &self.data { Some(text) } else { None }
    }

    pub(crate) fn items(&self) -> &[Self] {
        if let Data::List(items) = &self.data { items } else { &[] }
    }

    pub(crate) fn fields(&self) -> impl Iterator<Item = (&String, &Self)> {
        if let Data::Object(fields) = &self.data { Some(fields) } else { None }
            .into_iter()
            .flatten()
    }

    pub(crate) fn fields_mut(&mut self) -> Option<&mut Fields> {
        if let Data::Object(fields) = &mut self.data { Some(fields) } else { None }
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        if let Data::Object(fields) = &self.data { fields.get(key) } else { None }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.data, Data::Unknown { .. })
    }

    pub(crate) fn may_be_absent(&self) -> bool {
        matches!(self.data, Data::Unknown { maybe_null: true })
    }

    /// Whether `test` holds for this node or for one inside it.
    pub(crate) fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || self.items().iter().any(|item| item.any(test))
            || self.fields().any(|(_, field)| field.any(test))
    }

    pub(crate) fn has_sensitive(&self) -> bool {
        self.any(&|node| node.sensitive)
    }

    pub(crate) fn type_name(&self) -> &'static str {
        match self.data {
            Data::Null => "null",
            Data::Unknown { .. } => "an unknown value",
            Data::Bool(_) => "a boolean",
            Data::Integer(_) => "an integer",
            Data::Float(_) => "a fractional or very large number",
            Data::String(_) => "a string",
            Data::List(_) => "a list",
            Data::Object(_) => "an object",
        }
    }

    /// ", not VALUE" to end a message with, if the value is short and may be shown.
    pub(crate) fn instead(&self) -> String {
        const LONGEST: usize = 80;
        let shown = self.to_json().filter(|_| !self.has_sensitive()).map(|json| json.to_string());
        shown
            .filter(|text| text.len() <= LONGEST)
            .map_or_else(String::new, |text| format!(", not {text}"))
    }
}
