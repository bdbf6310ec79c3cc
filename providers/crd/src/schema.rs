//! A structural OpenAPI schema. A keyword that is malformed counts as absent.

use std::collections::BTreeMap;

use hullform_model::Json;

use crate::metadata;
use crate::node::{Data, Node};
use crate::pattern::Pattern;
use crate::rules::Rule;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Kind {
    #[default]
    Any,
    Boolean,
    Integer,
    Number,
    String,
    IntOrString,
    List,
    Object,
}

#[derive(Default, PartialEq, Eq)]
pub(crate) enum ListType {
    #[default]
    Atomic,
    Set,
    /// Items are identified by these fields.
    Map(Vec<String>),
}

/// Limits on a count of characters, items or fields.
#[derive(Default)]
pub(crate) struct Size {
    pub(crate) min: Option<u64>,
    pub(crate) max: Option<u64>,
}

pub(crate) struct Bound {
    pub(crate) limit: f64,
    pub(crate) exclusive: bool,
}

#[derive(Default)]
pub(crate) struct Schema {
    pub(crate) kind: Kind,
    pub(crate) nullable: bool,
    pub(crate) default: Option<Node>,
    pub(crate) properties: BTreeMap<String, Schema>,
    pub(crate) additional: Option<Box<Schema>>,
    pub(crate) items: Option<Box<Schema>>,
    pub(crate) preserves_unknown: bool,
    /// Something around it preserves unknown fields.
    pub(crate) inside_free_form: bool,
    /// A whole Kubernetes object inside another.
    pub(crate) embedded: bool,
    pub(crate) atomic_map: bool,
    pub(crate) list_type: ListType,
    pub(crate) required: Vec<String>,
    pub(crate) allowed: Vec<Json>,
    pub(crate) pattern: Option<Pattern>,
    pub(crate) format: String,
    pub(crate) minimum: Option<Bound>,
    pub(crate) maximum: Option<Bound>,
    pub(crate) multiple_of: Option<f64>,
    pub(crate) length: Size,
    pub(crate) item_count: Size,
    pub(crate) field_count: Size,
    pub(crate) all_of: Vec<Schema>,
    pub(crate) any_of: Vec<Schema>,
    pub(crate) one_of: Vec<Schema>,
    pub(crate) not: Option<Box<Schema>>,
    pub(crate) rules: Vec<Rule>,
}

impl Schema {
    /// The schema of a whole object, with the fields that every object has.
    pub(crate) fn of_resource(json: &Json) -> Self {
        let mut schema = Self::parse(json);
        schema.embedded = false;
        metadata::add_standard_fields(&mut schema);
        schema
    }

    pub(crate) fn parse(json: &Json) -> Self {
        let flag = |name: &str| json[name] == true;
        let list = |name: &str| json[name].as_array().into_iter().flatten();
        let names = |name| list(name).filter_map(Json::as_str).map(str::to_owned).collect();
        let schemas = |name| list(name).map(Self::parse).collect();
        let child = |name: &str| json[name].is_object().then(|| Box::new(Self::parse(&json[name])));
        let size = |min: &str, max: &str| Size { min: json[min].as_u64(), max: json[max].as_u64() };
        let bound = |name: &str, exclusive| {
            json[name].as_f64().map(|limit| Bound { limit, exclusive: flag(exclusive) })
        };
        let properties = json["properties"].as_object().into_iter().flatten();
        let mut schema = Self {
            kind: match json["type"].as_str() {
                _ if flag("x-kubernetes-int-or-string") => Kind::IntOrString,
                Some("boolean") => Kind::Boolean,
                Some("integer") => Kind::Integer,
                Some("number") => Kind::Number,
                Some("string") => Kind::String,
                Some("array") => Kind::List,
                Some("object") => Kind::Object,
                _ => Kind::Any,
            },
            nullable: flag("nullable"),
            default: (!json["default"].is_null()).then(|| Node::from_json(&json["default"])),
            properties: properties.map(|(name, json)| (name.clone(), Self::parse(json))).collect(),
            additional: child("additionalProperties"),
            items: child("items"),
            preserves_unknown: flag("x-kubernetes-preserve-unknown-fields")
                || flag("additionalProperties"),
            inside_free_form: false,
            embedded: flag("x-kubernetes-embedded-resource"),
            atomic_map: json["x-kubernetes-map-type"] == "atomic",
            list_type: match json["x-kubernetes-list-type"].as_str() {
                Some("set") => ListType::Set,
                Some("map") => ListType::Map(names("x-kubernetes-list-map-keys")),
                _ => ListType::Atomic,
            },
            required: names("required"),
            allowed: list("enum").filter_map(|json| Node::from_json(json).to_json()).collect(),
            pattern: json["pattern"].as_str().map(Pattern::new),
            format: json["format"].as_str().unwrap_or_default().to_owned(),
            minimum: bound("minimum", "exclusiveMinimum"),
            maximum: bound("maximum", "exclusiveMaximum"),
            multiple_of: json["multipleOf"].as_f64().filter(|factor| *factor > 0.0),
            length: size("minLength", "maxLength"),
            item_count: size("minItems", "maxItems"),
            field_count: size("minProperties", "maxProperties"),
            all_of: schemas("allOf"),
            any_of: schemas("anyOf"),
            one_of: schemas("oneOf"),
            not: child("not"),
            rules: list("x-kubernetes-validations").filter_map(Rule::parse).collect(),
        };
        if schema.preserves_unknown {
            schema.mark_descendants();
        }
        if schema.embedded {
            metadata::add_standard_fields(&mut schema);
            schema.required.extend(["apiVersion", "kind"].map(str::to_owned));
        }
        schema
    }

    fn mark_descendants(&mut self) {
        let repeated = self.items.iter_mut().chain(&mut self.additional).map(Box::as_mut);
        for child in self.properties.values_mut().chain(repeated) {
            child.inside_free_form = true;
            child.mark_descendants();
        }
    }

    pub(crate) fn field(&self, name: &str) -> Option<&Self> {
        self.properties.get(name).or(self.additional.as_deref())
    }

    /// What identifies `item` in this list: itself in a set, and its keys in a map list.
    /// `None` if nothing does, or if that is unknown.
    pub(crate) fn identity(&self, item: &Node) -> Option<Json> {
        match &self.list_type {
            ListType::Atomic => None,
            ListType::Set => item.to_json(),
            ListType::Map(_) if !matches!(item.data, Data::Object(_)) => None,
            ListType::Map(keys) => {
                let present = keys.iter().filter_map(|key| Some((key, self.key_of(item, key)?)));
                let known = present.map(|(key, node)| Some((key.clone(), node.to_json()?)));
                known.collect::<Option<_>>().map(Json::Object)
            }
        }
    }

    /// One key of an item of this map list, which may be left to its default.
    pub(crate) fn key_of<'a>(&'a self, item: &'a Node, key: &str) -> Option<&'a Node> {
        item.get(key).or_else(|| self.items.as_ref()?.properties.get(key)?.default.as_ref())
    }
}

impl Kind {
    pub(crate) fn admits(self, data: &Data) -> bool {
        matches!(
            (self, data),
            (Self::Any, _)
                | (_, Data::Unknown { .. })
                | (Self::Boolean, Data::Bool(_))
                | (Self::Integer | Self::Number | Self::IntOrString, Data::Integer(_))
                | (Self::Number, Data::Float(_))
                | (Self::String | Self::IntOrString, Data::String(_))
                | (Self::List, Data::List(_))
                | (Self::Object, Data::Object(_))
        )
    }

    pub(crate) fn mismatch(self, node: &Node) -> String {
        let wanted = match self {
            Self::Any => "a value",
            Self::Boolean => "a boolean",
            Self::Integer => "an integer",
            Self::Number => "a number",
            Self::String => "a string",
            Self::IntOrString => "an integer or a string",
            Self::List => "a list",
            Self::Object => "an object",
        };
        format!("must be {wanted}, not {}", node.type_name())
    }
}
