//! Seeing a live object through the fields that were declared, so that only edits differ.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use hullform_model::Json;
use serde_json::{Map, json};

use crate::field::items;
use crate::quantity::{holds_quantities, same_quantity};

/// `declared`, with the live value wherever that really differs.
pub(crate) fn project(declared: &Json, live: &Json) -> Json {
    let managers = items(&live["metadata"]["managedFields"]);
    let place = Place { owned: managers.iter().map(|m| &m["fieldsV1"]).collect(), quantity: false };
    place.project(declared, &as_written(declared, live))
}

/// `live` with the fields that can be written but never read back as they were.
fn as_written(declared: &Json, live: &Json) -> Json {
    let mut seen = live.as_object().cloned().unwrap_or_default();
    for field in ["apiVersion", "status"] {
        seen.insert(field.to_owned(), declared[field].clone());
    }
    // The server drops a namespace from an object that has none.
    if let Some(Json::Object(metadata)) = seen.get_mut("metadata") {
        metadata.insert("namespace".to_owned(), declared["metadata"]["namespace"].clone());
    }
    if declared["kind"] == "Secret" && declared["stringData"].is_object() {
        let decode = |(key, encoded): (&String, &Json)| {
            let bytes = BASE64_STANDARD.decode(encoded.as_str()?).ok()?;
            Some((key.clone(), json!(String::from_utf8_lossy(&bytes))))
        };
        let data = live["data"].as_object().into_iter().flatten();
        seen.insert("stringData".to_owned(), data.filter_map(decode).collect());
    }
    Json::Object(seen)
}

/// What is known about one place in an object.
struct Place<'a> {
    /// Each manager's `managedFields` here. They tell, with no schema, how a list is merged.
    owned: Vec<&'a Json>,
    quantity: bool,
}

impl Place<'_> {
    fn project(&self, declared: &Json, live: &Json) -> Json {
        match (declared, live) {
            (Json::Object(fields), Json::Object(_) | Json::Null) => self.object(fields, live),
            (Json::Array(declared), Json::Array(_) | Json::Null) => {
                self.list(declared, items(live))
            }
            _ if self.same(declared, live) => declared.clone(),
            _ => live.clone(),
        }
    }

    fn same(&self, declared: &Json, live: &Json) -> bool {
        match (declared, live) {
            (Json::Null, _) => true,
            // The server leaves out the zero values of built-in kinds.
            (_, Json::Null) => *declared == false || *declared == "" || *declared == 0,
            (Json::Number(a), Json::Number(b)) => a.as_f64() == b.as_f64(),
            _ => declared == live || (self.quantity && same_quantity(declared, live)),
        }
    }

    fn object(&self, declared: &Map<String, Json>, live: &Json) -> Json {
        let field = |(name, declared): (&String, &Json)| {
            let key = format!("f:{name}");
            let place = Place {
                owned: self.owned.iter().filter_map(|owned| owned.get(&key)).collect(),
                quantity: self.quantity || holds_quantities(name),
            };
            let projected = place.project(declared, &live[name]);
            let removed = live[name].is_null() && projected != *declared;
            (!removed).then(|| (name.clone(), projected))
        };
        declared.iter().filter_map(field).collect()
    }

    /// Items that others add to a keyed list or a set are theirs. Any other list is one value.
    fn list(&self, declared: &[Json], live: &[Json]) -> Json {
        let members = || self.owned.iter().filter_map(|owned| owned.as_object()).flatten();
        let keyed = members().filter(|(member, _)| member.starts_with("k:"));
        let place =
            Place { owned: keyed.map(|(_, owned)| owned).collect(), quantity: self.quantity };
        let key = members().find_map(|(member, _)| {
            serde_json::from_str::<Map<String, Json>>(member.strip_prefix("k:")?).ok()
        });
        if let Some(key) = key {
            let paired = |item: &Json| {
                let is_it = |other: &&Json| key.keys().all(|k| place.same(&item[k], &other[k]));
                Some(place.project(item, live.iter().find(is_it)?))
            };
            declared.iter().filter_map(paired).collect()
        } else if members().any(|(member, _)| member.starts_with("v:")) {
            declared.iter().filter(|item| live.contains(item)).cloned().collect()
        } else {
            let paired = |(index, item): (usize, &Json)| match declared.get(index) {
                Some(declared) => place.project(declared, item),
                None => item.clone(),
            };
            live.iter().enumerate().map(paired).collect()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn unchanged(declared: Json, live: Json) {
        assert_eq!(project(&declared, &live), declared);
    }

    #[test]
    fn defaults_and_omitted_zero_values_are_no_edits() {
        unchanged(
            json!({"spec": {"a": 1, "off": false, "none": null, "empty": {"list": []}}}),
            json!({"spec": {"a": 1, "none": "defaulted", "extra": 2}, "status": {}}),
        );
    }

    #[test]
    fn edits_and_removals_show() {
        let declared = json!({"data": {"a": "1", "b": "2", "c": "3"}});
        let live = json!({"data": {"a": "1", "b": "edited", "d": "4"}});
        assert_eq!(project(&declared, &live), json!({"data": {"a": "1", "b": "edited"}}));
    }

    #[test]
    fn only_quantities_are_compared_as_quantities() {
        unchanged(
            json!({"limits": {"cpu": 0.5, "memory": "1024Mi", "gpu": 1, "x": "0.1"}}),
            json!({"limits": {"cpu": "500m", "memory": "1Gi", "gpu": "1", "x": "100m"}}),
        );
        for live in [json!({"limits": {"x": "2"}}), json!({"data": {"x": "1000m"}})] {
            let field = live.as_object().unwrap().keys().next().unwrap();
            assert_eq!(project(&json!({field: {"x": "1"}}), &live), live);
        }
    }

    #[test]
    fn string_data_is_read_back_from_data() {
        let declared = json!({"kind": "Secret", "stringData": {"a": "one"}});
        unchanged(declared.clone(), json!({"kind": "Secret", "data": {"a": "b25l"}}));
        let edited = json!({"kind": "Secret", "data": {"a": "dHdv"}});
        assert_eq!(project(&declared, &edited)["stringData"], json!({"a": "two"}));
    }

    #[test]
    fn an_added_item_is_an_edit_unless_the_list_is_keyed() {
        let declared = json!({"env": [{"name": "a", "value": "1"}]});
        let mut live = json!({"env": [{"name": "theirs"}, {"name": "a", "value": "1"}]});
        assert_eq!(project(&declared, &live), live);

        live["metadata"] =
            json!({"managedFields": [{"fieldsV1": {"f:env": {r#"k:{"name":"a"}"#: {}}}}]});
        unchanged(declared, live);
    }
}
