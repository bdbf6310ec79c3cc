//! What we send, against Azure's API schemas in the form of Bicep types.

use std::collections::BTreeSet;

use hullform_model::Json;
use serde_json::json;

use super::{files, type_at};
use crate::every_type::exercise_all;

const REQUIRED: u64 = 1;
const READ_ONLY: u64 = 2;
/// The data has no schema for these.
const UNCHECKED: [&str; 1] =
    ["microsoft.containerservice/managedclusters/maintenanceconfigurations"];

/// One file, in which types refer to each other by position.
struct Types(Json);

impl Types {
    fn resolve(&self, reference: &Json) -> &Json {
        let position: usize = reference["$ref"].as_str().unwrap()[2..].parse().unwrap();
        &self.0[position]
    }

    /// The type of a request's body.
    fn body(&self, kind: &str, version: &str) -> Option<&Json> {
        let text = |json: &Json| json.as_str().unwrap_or_default().to_lowercase();
        self.0.as_array()?.iter().find_map(|ty| match ty["$type"].as_str()? {
            "ResourceType" if text(&ty["name"]) == format!("{kind}@{version}") => {
                Some(self.resolve(&ty["body"]))
            }
            "ResourceFunctionType" if ty["apiVersion"] == version => {
                let action = format!("{}/{}", text(&ty["resourceType"]), text(&ty["name"]));
                (action == kind).then(|| self.resolve(&ty["input"]))
            }
            _ => None,
        })
    }

    /// `is_whole` is false for a PATCH, which may leave out or clear anything.
    fn problems(&self, ty: &Json, json: &Json, at: &str, is_whole: bool) -> Vec<String> {
        let within = |ty, json, key: &str| {
            self.problems(self.resolve(ty), json, &format!("{at}.{key}"), is_whole)
        };
        let fits = match (ty["$type"].as_str().unwrap(), json) {
            (_, Json::Null) => !is_whole,
            ("ObjectType", Json::Object(entries)) => {
                let flags = |key: &str| ty["properties"][key]["flags"].as_u64().unwrap_or(0);
                // A resource's name is in its URL.
                let missing = ty["properties"].as_object().unwrap().keys().filter(|key| {
                    let is_in_url = at.is_empty() && *key == "name";
                    is_whole
                        && flags(key) & REQUIRED != 0
                        && !entries.contains_key(*key)
                        && !is_in_url
                });
                let wrong = entries.iter().flat_map(|(key, part)| {
                    match (ty["properties"].get(key), ty.get("additionalProperties")) {
                        _ if flags(key) & READ_ONLY != 0 => {
                            vec![format!("{at}.{key} is read-only")]
                        }
                        (Some(property), _) => within(&property["type"], part, key),
                        (None, Some(any)) => within(any, part, key),
                        (None, None) => vec![format!("{at}.{key} is unknown")],
                    }
                });
                return missing.map(|key| format!("{at}.{key} is missing")).chain(wrong).collect();
            }
            ("ArrayType", Json::Array(items)) => {
                return items.iter().flat_map(|item| within(&ty["itemType"], item, "*")).collect();
            }
            // Azure's lists of words are open, but any word that we chose must be a listed one.
            ("UnionType", Json::String(text)) => {
                let mut words = ty["elements"].as_array().unwrap().iter();
                text.starts_with("sample") || words.any(|word| self.resolve(word)["value"] == *json)
            }
            ("IntegerType", Json::Number(number)) => number.as_i64().is_some_and(|number| {
                ty["minValue"].as_i64().is_none_or(|min| number >= min)
                    && ty["maxValue"].as_i64().is_none_or(|max| number <= max)
            }),
            ("StringLiteralType", _) => ty["value"] == *json,
            ("StringType", Json::String(_)) | ("BooleanType", Json::Bool(_)) | ("AnyType", _) => {
                true
            }
            _ => false,
        };
        Vec::from_iter((!fits).then(|| format!("{at} cannot be {json}")))
    }
}

fn check(all: &[Types], method: &str, uri: &str, body: &Json) -> Vec<String> {
    let (path, version) = uri.split_once("?api-version=").unwrap();
    let kind = type_at(path);
    let found = all.iter().find_map(|types| Some((types, types.body(&kind, version)?)));
    let problems = match found {
        Some((types, ty)) => types.problems(ty, body, "", method != "PATCH"),
        None if UNCHECKED.contains(&kind.as_str()) => Vec::new(),
        None => vec![format!("no schema for {version}")],
    };
    problems.into_iter().map(|problem| format!("{method} {kind}: {problem}")).collect()
}

fn load() -> Vec<Types> {
    files("bicep-types").into_iter().map(|(_, types)| Types(types)).collect()
}

#[tokio::test]
async fn every_body_that_we_send_fits_the_api_schema() {
    let (all, mut sent) = (load(), exercise_all().await);
    sent.retain(|seen| !seen.body.is_null());
    let problems =
        sent.iter().flat_map(|seen| check(&all, seen.method.as_str(), &seen.uri, &seen.body));
    // Azure ignores a delegation's actions, but azurerm takes and sends them, and so do we.
    let is_known =
        |problem: &String| problem.ends_with("delegations.*.properties.actions is read-only");
    let problems: BTreeSet<_> = problems.filter(|problem| !is_known(problem)).collect();
    assert!(problems.is_empty(), "{problems:#?}");
    println!("{} bodies", sent.len());
}

#[test]
fn the_check_finds_each_kind_of_mistake() {
    let uri = "/providers/Microsoft.ContainerService/managedClusters/a?api-version=2025-10-01";
    let body = json!({"sku": {"tier": "Gold"}, "properties": {"fqdn": "", "enableRbac": true, "dnsPrefix": 1}});
    assert_eq!(check(&load(), "PUT", uri, &body).len(), 5);
}
