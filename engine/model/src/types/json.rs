//! Types in the form that Terraform's JSON has, such as `["list", "string"]`.

use std::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Type;
use crate::Json;

impl Type {
    pub fn to_json(&self) -> Json {
        serde_json::json!(self)
    }

    pub fn from_json(json: &Json) -> Option<Self> {
        Self::deserialize(json).ok()
    }
}

impl Serialize for Type {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        struct Attributes<'a>(&'a crate::Named<Type>);
        impl Serialize for Attributes<'_> {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_map(self.0)
            }
        }
        match self {
            Self::Dynamic => "dynamic".serialize(serializer),
            Self::Bool => "bool".serialize(serializer),
            Self::Number => "number".serialize(serializer),
            Self::String => "string".serialize(serializer),
            Self::List(element) => ("list", element).serialize(serializer),
            Self::Set(element) => ("set", element).serialize(serializer),
            Self::Map(element) => ("map", element).serialize(serializer),
            Self::Tuple(elements) => ("tuple", elements).serialize(serializer),
            Self::Object(attributes) => ("object", Attributes(attributes)).serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Type {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyType)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    List,
    Set,
    Map,
    Tuple,
    Object,
}

struct AnyType;

impl<'de> Visitor<'de> for AnyType {
    type Value = Type;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a type")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Type, E> {
        match name {
            "dynamic" => Ok(Type::Dynamic),
            "bool" => Ok(Type::Bool),
            "number" => Ok(Type::Number),
            "string" => Ok(Type::String),
            _ => Err(invalid()),
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut pair: A) -> Result<Type, A::Error> {
        let ty = match pair.next_element()?.ok_or_else(invalid)? {
            Kind::List => pair.next_element()?.map(Type::list),
            Kind::Set => pair.next_element()?.map(Type::set),
            Kind::Map => pair.next_element()?.map(Type::map),
            Kind::Tuple => pair.next_element::<Vec<Type>>()?.map(Type::tuple),
            Kind::Object => pair.next_element()?.map(|Attributes(all)| Type::object(all)),
        };
        ty.ok_or_else(invalid)
    }
}

fn invalid<E: Error>() -> E {
    E::custom("invalid type")
}

struct Attributes(Vec<(String, Type)>);

impl<'de> Deserialize<'de> for Attributes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Attributes {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the types of attributes")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(attribute) = map.next_entry()? {
            self.0.push(attribute);
        }
        Ok(self)
    }
}
