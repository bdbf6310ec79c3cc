//! The difference between two specs of a definition, in one line.

use std::collections::{BTreeMap, BTreeSet};

use hullform_model::Json;
use serde_json::json;

use crate::node::Node;
use crate::verdict::first_few;

pub(crate) fn summarize(before: &Json, after: &Json) -> Option<String> {
    let (old, new) = (versions(before), versions(after));
    let mut parts = Vec::new();
    let mut list = |verb: &str, names: Vec<&&str>| {
        let names: Vec<String> = names.iter().map(ToString::to_string).collect();
        if !names.is_empty() {
            parts.push(format!("{verb} version{} {}", plural(names.len()), first_few(&names)));
        }
    };
    let shared = || new.keys().filter(|name| old.contains_key(*name));
    let turned = |flag: &str, on: bool| {
        shared()
            .filter(|name| (new[*name][flag] == true) == on && (old[*name][flag] == true) != on)
            .collect()
    };
    list("removes", old.keys().filter(|name| !new.contains_key(*name)).collect());
    list("stops serving", turned("served", false));
    list("adds", new.keys().filter(|name| !old.contains_key(*name)).collect());
    list("serves", turned("served", true));
    list("deprecates", turned("deprecated", true));
    let stores = |name: &&&str| {
        new[*name]["storage"] == true && old.get(*name).is_none_or(|old| old["storage"] != true)
    };
    list("stores", new.keys().filter(stores).collect());

    let mut fields = FieldChanges::default();
    shared().for_each(|name| fields.compare("", Some(schema(old[name])), Some(schema(new[name]))));
    parts.extend(fields.describe());

    let mut settings = BTreeSet::new();
    let mut compare = |old: Vec<(&'static str, Json)>, new: Vec<(&'static str, Json)>| {
        settings.extend(
            old.into_iter().zip(new).filter(|(old, new)| old != new).map(|((name, _), _)| name),
        );
    };
    compare(spec_settings(before), spec_settings(after));
    shared().for_each(|name| compare(version_settings(old[name]), version_settings(new[name])));
    if shared().any(|name| old[name]["deprecated"] == true && new[name]["deprecated"] != true) {
        settings.insert("deprecation");
    }
    if !settings.is_empty() {
        parts.push(format!("changes its {}", Vec::from_iter(settings).join(", ")));
    }
    if parts.is_empty() {
        return fields.reworded.then(|| "changes only descriptions".to_owned());
    }
    Some(parts.join("; "))
}

/// The distinct fields of all versions.
pub(crate) fn count_fields(spec: &Json) -> usize {
    let mut fields = FieldChanges::default();
    versions(spec).values().for_each(|version| fields.compare("", None, Some(schema(version))));
    fields.added.len()
}

fn versions(spec: &Json) -> BTreeMap<&str, &Json> {
    let versions = spec["versions"].as_array().into_iter().flatten();
    versions.filter_map(|version| Some((version["name"].as_str()?, version))).collect()
}

fn schema(version: &Json) -> &Json {
    &version["schema"]["openAPIV3Schema"]
}

fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}

/// With what the server defaults filled in.
fn spec_settings(spec: &Json) -> Vec<(&'static str, Json)> {
    let names = &spec["names"];
    let kind = names["kind"].as_str().unwrap_or_default();
    let or = |json: &Json, default: Json| canonical(json).unwrap_or(default);
    let webhook = &spec["conversion"]["webhook"];
    let (client, service) = (&webhook["clientConfig"], &webhook["clientConfig"]["service"]);
    let names = json!([
        kind,
        names["plural"],
        or(&names["singular"], kind.to_lowercase().into()),
        or(&names["listKind"], format!("{kind}List").into()),
        canonical(&names["shortNames"]),
        canonical(&names["categories"]),
    ]);
    // Without `caBundle`, which a controller usually fills in.
    let conversion = json!([
        or(&spec["conversion"]["strategy"], "None".into()),
        webhook["conversionReviewVersions"],
        client["url"],
        service["namespace"],
        service["name"],
        service["path"],
        or(&service["port"], 443.into()),
    ]);
    vec![
        ("group", spec["group"].clone()),
        ("scope", spec["scope"].clone()),
        ("names", names),
        ("conversion", conversion),
    ]
}

fn version_settings(version: &Json) -> Vec<(&'static str, Json)> {
    let subresources = &version["subresources"];
    vec![
        (
            "subresources",
            json!([subresources["status"].is_object(), canonical(&subresources["scale"])]),
        ),
        ("printer columns", json!(canonical(&version["additionalPrinterColumns"]))),
        ("selectable fields", json!(canonical(&version["selectableFields"]))),
        (
            "deprecation",
            json!(
                canonical(&version["deprecationWarning"]).filter(|_| version["deprecated"] == true)
            ),
        ),
    ]
}

/// Without the empty values that the server omits.
fn canonical(json: &Json) -> Option<Json> {
    let kept = match json {
        Json::Object(fields) => Json::Object(
            fields.iter().filter_map(|(key, json)| Some((key.clone(), canonical(json)?))).collect(),
        ),
        Json::Array(items) => {
            items.iter().map(|item| canonical(item).unwrap_or_default()).collect()
        }
        _ => Node::from_json(json).to_json()?,
    };
    (![Json::Null, json!(false), json!(0), json!(""), json!([]), json!({})].contains(&kept))
        .then_some(kept)
}

#[derive(Default)]
struct FieldChanges {
    added: BTreeSet<String>,
    /// Only the outermost of what goes.
    removed: BTreeSet<String>,
    changed: BTreeSet<String>,
    reworded: bool,
}

impl FieldChanges {
    fn compare(&mut self, path: &str, old: Option<&Json>, new: Option<&Json>) {
        let field = || path.trim_end_matches("[*]").to_owned();
        let Some(new) = new else {
            self.removed.insert(path.to_owned());
            return;
        };
        match old {
            None if path.is_empty() => {}
            None => drop(self.added.insert(field())),
            Some(old) => {
                if constraints(old) != constraints(new) {
                    self.changed.insert(field());
                }
                self.reworded |=
                    PROSE.iter().any(|key| canonical(&old[key]) != canonical(&new[key]));
            }
        }
        let (old, new) =
            (old.map(|old| children(path, old)).unwrap_or_default(), children(path, new));
        for path in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            self.compare(path, old.get(path).copied(), new.get(path).copied());
        }
    }

    fn describe(&self) -> Option<String> {
        let removed = format!(" ({})", first_few(&Vec::from_iter(self.removed.iter().cloned())));
        let counts = [
            ("removes", &self.removed, removed.as_str()),
            ("adds", &self.added, ""),
            ("changes", &self.changed, ""),
        ];
        let counts = counts.iter().filter(|(_, fields, _)| !fields.is_empty()).enumerate();
        let phrases = counts.map(|(position, (verb, fields, names))| {
            let noun = if position == 0 {
                format!(" field{}", plural(fields.len()))
            } else {
                String::new()
            };
            format!("{verb} {}{noun}{names}", fields.len())
        });
        Some(phrases.collect::<Vec<_>>().join(", ")).filter(|text| !text.is_empty())
    }
}

const PROSE: [&str; 4] = ["description", "title", "example", "externalDocs"];

fn children<'a>(path: &str, schema: &'a Json) -> BTreeMap<String, &'a Json> {
    let dot = if path.is_empty() { "" } else { "." };
    let named = schema["properties"].as_object().into_iter().flatten();
    let named = named.map(|(name, child)| (format!("{path}{dot}{name}"), child));
    let repeated = [&schema["items"], &schema["additionalProperties"]]
        .into_iter()
        .filter(|child| child.is_object());
    named.chain(repeated.map(|child| (format!("{path}[*]"), child))).collect()
}

/// What a schema says of its own value, leaving out its children and its prose.
fn constraints(schema: &Json) -> BTreeMap<&str, Json> {
    let keywords = schema.as_object().into_iter().flatten().filter_map(|(key, json)| {
        let meaning = match key.as_str() {
            key if PROSE.contains(&key) => None,
            "properties" | "items" => None,
            "additionalProperties" if json.is_object() => None,
            "required" | "enum" => {
                let members: BTreeSet<_> = json.as_array()?.iter().map(Json::to_string).collect();
                canonical(&json!(members))
            }
            // An empty value means something here.
            key if key == "default" || key.starts_with("min") || key.starts_with("max") => {
                Node::from_json(json).to_json().filter(|json| !json.is_null())
            }
            _ => canonical(json),
        };
        Some((key.as_str(), meaning?))
    });
    keywords.collect()
}
