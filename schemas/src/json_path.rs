//! Places in a JSON document.

use hullform_model::Json;
use serde::Deserialize;

/// Object keys, outermost first. Written `a.b`, or `[a, b.c/d]` where a key holds a dot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(from = "Written")]
pub struct JsonPath(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged)]
enum Written {
    Dotted(String),
    Keys(Vec<String>),
}

impl From<Written> for JsonPath {
    fn from(written: Written) -> Self {
        match written {
            Written::Dotted(text) => text.as_str().into(),
            Written::Keys(keys) => Self(keys),
        }
    }
}

impl From<&str> for JsonPath {
    fn from(dotted: &str) -> Self {
        Self(dotted.split('.').map(str::to_owned).collect())
    }
}

impl JsonPath {
    /// What is at this place, or null.
    pub fn get<'a>(&self, document: &'a Json) -> &'a Json {
        self.0.iter().fold(document, |json, key| &json[key])
    }

    /// This place, after making an object of everything on the way that is none.
    pub fn entry<'a>(&self, document: &'a mut Json) -> &'a mut Json {
        self.0.iter().fold(document, |json, key| {
            if !json.is_object() {
                *json = Json::Object(serde_json::Map::new());
            }
            &mut json[key]
        })
    }

    /// Takes out what is at this place.
    pub fn remove(&self, document: &mut Json) -> Option<Json> {
        let (last, parents) = self.0.split_last()?;
        let parent = parents.iter().try_fold(document, |json, key| json.get_mut(key))?;
        parent.as_object_mut()?.remove(last)
    }
}
