//! The description of one argument, attribute or nested block.

use std::collections::BTreeMap;

use hullform_model::schema::{Attribute, Block, NestedBlock, Presence};
use hullform_model::{Json, Type, Value};
use serde::Deserialize;

use crate::{Comparison, JsonPath, Spelling, load};

/// What a block that is not there is read as.
pub(crate) static NOTHING: Value = Value::NULL;

/// The contents of a resource or of a nested block.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<Json>")]
pub struct Fields(pub Vec<Field>);

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Field {
    pub name: String,
    #[serde(rename = "type")]
    pub shape: Shape,
    #[serde(default = "optional", with = "WrittenPresence")]
    pub presence: Presence,
    pub default: Option<Json>,
    #[serde(default)]
    pub sensitive: bool,
    #[serde(default)]
    pub transient: bool,
    pub description: String,
    /// Relative to the enclosing block's. An attribute with none is not in the document, and a
    /// block with none shares the place of the block around it.
    pub path: Option<JsonPath>,
    #[serde(default)]
    pub one_of: Vec<String>,
    /// A regular expression that the whole of each string must match.
    pub pattern: Option<String>,
    /// Bounds on a number, or on how many items a collection has.
    pub min: Option<i64>,
    pub max: Option<i64>,
    #[serde(default)]
    pub change: Change,
    #[serde(default)]
    pub compare: Comparison,
    #[serde(default)]
    pub fields: Fields,
    pub sent_as: Option<Spelling>,
    /// Where a list's only item goes instead.
    pub single_path: Option<JsonPath>,
    /// The bool inside a block's object that says whether the block is there.
    pub switch: Option<JsonPath>,
    /// The object that a block's arguments are written over.
    pub base: Option<Json>,
    /// The field by which `blocks` are told apart.
    pub key: Option<String>,
    /// Others add `blocks` of their own, which are no drift.
    #[serde(default)]
    pub shared: bool,
    /// Until it is first written, it is not sent, and whatever the server has is kept.
    #[serde(default)]
    pub sticky: bool,
    /// What removing an `optional_computed` argument sets it to. With none, it keeps its value.
    pub reset: Option<Json>,
    /// The server chooses this anew when one of these neighbours changes.
    #[serde(default)]
    pub follows: Vec<String>,
    /// Neighbours that cannot be written together with it.
    #[serde(default)]
    pub conflicts: Vec<String>,
    /// Its name in an earlier version of Terraform's provider.
    pub formerly: Option<String>,
    /// Arguments that a block no longer has, each with what to do instead.
    #[serde(default)]
    pub retired: BTreeMap<String, String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Shape {
    Attribute(Type),
    /// A number with no fraction.
    Integer,
    /// At most one nested block: a list in HCL, and an object in the document.
    Block,
    /// Any number of nested blocks: an array in the document.
    Blocks,
}

/// What a new value does to an existing object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    #[default]
    Update,
    Replace,
}

#[derive(Deserialize)]
#[serde(remote = "Presence", rename_all = "snake_case")]
enum WrittenPresence {
    Required,
    Optional,
    OptionalComputed,
    Computed,
}

fn optional() -> Presence {
    Presence::Optional
}

impl Fields {
    pub fn iter(&self) -> impl Iterator<Item = &Field> {
        self.0.iter()
    }

    pub fn get(&self, name: &str) -> Option<&Field> {
        self.iter().find(|field| field.name == name)
    }

    /// Just the field of this name.
    pub fn only(&self, name: &str) -> Self {
        Self(self.get(name).into_iter().cloned().collect())
    }

    /// These fields, less those of the given names at any depth.
    pub fn without(&self, names: &[&str]) -> Self {
        let kept = self.iter().filter(|field| !names.contains(&field.name.as_str()));
        Self(
            kept.map(|field| Field { fields: field.fields.without(names), ..field.clone() })
                .collect(),
        )
    }

    /// The schema that the engine checks a configuration against.
    pub fn block(&self) -> Block {
        let renamed = self.iter().filter_map(|field| {
            Some((field.formerly.clone()?, format!("it is now called `{}`", field.name)))
        });
        let block = Block { renamed: renamed.collect(), ..Block::new() };
        self.iter().fold(block, |block, field| match field.nested_block() {
            Some(nested) => block.block(&field.name, nested),
            None => block.attribute(&field.name, field.attribute()),
        })
    }
}

impl Field {
    pub fn ty(&self) -> Type {
        match &self.shape {
            Shape::Attribute(ty) => ty.clone(),
            Shape::Integer => Type::Number,
            Shape::Block | Shape::Blocks => Type::list(self.fields.block().ty()),
        }
    }

    pub fn is_block(&self) -> bool {
        matches!(self.shape, Shape::Block | Shape::Blocks)
    }

    /// Whether the server decides the value when the user does not.
    pub fn is_computed(&self) -> bool {
        matches!(self.presence, Presence::Computed | Presence::OptionalComputed)
    }

    pub fn default_value(&self) -> Option<Value> {
        Value::from_json(self.default.as_ref()?).convert(&self.ty()).ok()
    }

    fn attribute(&self) -> Attribute {
        Attribute {
            default: self.default_value().filter(|_| !self.is_computed()),
            sensitive: self.sensitive,
            transient: self.transient,
            ..Attribute::new(self.ty(), self.presence)
        }
    }

    /// A block that nobody may write is an attribute to the engine.
    fn nested_block(&self) -> Option<NestedBlock> {
        let mut nested = match self.shape {
            Shape::Block => NestedBlock::at_most_one(self.fields.block()),
            Shape::Blocks => NestedBlock::list(self.fields.block()),
            Shape::Attribute(_) | Shape::Integer => return None,
        };
        nested.block.renamed.extend(self.retired.clone());
        match self.presence {
            Presence::Required => Some(nested.required()),
            Presence::Optional => Some(nested),
            Presence::OptionalComputed => Some(nested.computed()),
            Presence::Computed => None,
        }
    }
}

impl TryFrom<Vec<Json>> for Fields {
    type Error = String;

    fn try_from(entries: Vec<Json>) -> Result<Self, String> {
        let mut fields = Vec::new();
        for entry in &entries {
            let named = |error| format!("field {}: {error}", entry["name"]);
            match entry.get("include") {
                Some(_) => fields.extend(load::included(entry)?.0),
                None => fields.push(Field::deserialize(entry).map_err(named)?),
            }
        }
        Ok(Self(fields))
    }
}

impl TryFrom<String> for Shape {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.as_str() {
            "block" => Ok(Self::Block),
            "blocks" => Ok(Self::Blocks),
            "integer" => Ok(Self::Integer),
            _ => parse_type(&text).map(Self::Attribute).ok_or(format!("`{text}` is not a type")),
        }
    }
}

fn parse_type(text: &str) -> Option<Type> {
    match text {
        "string" => Some(Type::String),
        "number" => Some(Type::Number),
        "bool" => Some(Type::Bool),
        "any" => Some(Type::Dynamic),
        _ => match text.strip_suffix(')')?.split_once('(')? {
            ("list", element) => parse_type(element).map(Type::list),
            ("set", element) => parse_type(element).map(Type::set),
            ("map", element) => parse_type(element).map(Type::map),
            _ => None,
        },
    }
}
