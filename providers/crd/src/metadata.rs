//! The fields that every object has, whatever its definition says.

use hullform_model::Json;
use serde_json::json;

use crate::formats::{is_dns_label, is_dns_subdomain, is_label_value, is_qualified_name};
use crate::node::Node;
use crate::schema::{Kind, Schema};
use crate::verdict::{Findings, Place};

const ANNOTATION_BYTES: usize = 256 << 10;
const SUBDOMAIN: &str = "must be at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end of each part";
const LABEL: &str =
    "must be at most 63 lower-case letters, digits and '-', with a letter or digit at each end";
const WORD: &str =
    "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end";

pub(crate) fn add_standard_fields(resource: &mut Schema) {
    for name in ["apiVersion", "kind"] {
        let text = || Schema { kind: Kind::String, ..Schema::default() };
        resource.properties.entry(name.to_owned()).or_insert_with(text);
    }
    let metadata = resource.properties.entry("metadata".to_owned()).or_default();
    metadata.kind = Kind::Object;
    metadata.preserves_unknown = false;
    metadata.inside_free_form = false;
    metadata.nullable = true;
    for (name, standard) in Schema::parse(&object_meta()).properties {
        metadata.properties.entry(name).or_insert(standard).nullable = true;
    }
}

fn object_meta() -> Json {
    let (text, integer) = (json!({"type": "string"}), json!({"type": "integer"}));
    let texts = json!({"type": "object", "additionalProperties": text});
    let word = json!({"type": "string", "minLength": 1});
    json!({"properties": {
        "name": text, "generateName": text, "namespace": text, "selfLink": text, "uid": text,
        "resourceVersion": text, "creationTimestamp": text, "deletionTimestamp": text,
        "generation": integer, "deletionGracePeriodSeconds": integer,
        "labels": texts, "annotations": texts,
        "finalizers": {"type": "array", "items": text, "x-kubernetes-list-type": "set"},
        "managedFields": {"type": "array"},
        "ownerReferences": {
            "type": "array", "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["uid"],
            "items": {
                "type": "object", "x-kubernetes-map-type": "atomic",
                "required": ["apiVersion", "kind", "name", "uid"],
                "properties": {
                    "apiVersion": word, "kind": word, "name": word, "uid": word,
                    "controller": {"type": "boolean"}, "blockOwnerDeletion": {"type": "boolean"},
                },
            },
        },
    }})
}

pub(crate) fn check_root(object: &Node, namespaced: bool, found: &mut Findings) {
    let at = Place::default().named("metadata");
    let Some(metadata) = object.get("metadata") else { return found.malformed(&at, "is required") };
    if metadata.get("name").is_none() && !metadata.is_unknown() {
        found.malformed(&at.named("name"), "is required");
    }
    check_text(metadata, "name", is_dns_subdomain, SUBDOMAIN, &at, found);
    if namespaced {
        check_namespace(metadata, &at, found);
    }
    check_collections(metadata, &at, found);
}

pub(crate) fn check_embedded(object: &Node, at: &Place, found: &mut Findings) {
    let is_version = |text: &str| !text.is_empty() && text.matches('/').count() <= 1;
    check_text(object, "apiVersion", is_version, "must be VERSION or GROUP/VERSION", at, found);
    let is_kind =
        |text: &str| text.starts_with(char::is_alphabetic) && is_dns_label(&text.to_lowercase());
    check_text(object, "kind", is_kind, "must be the name of a kind", at, found);
    let Some(metadata) = object.get("metadata") else { return };
    let at = at.named("metadata");
    let is_segment = |text: &str| !matches!(text, "." | "..") && !text.contains(['/', '%']);
    check_text(metadata, "name", is_segment, "must be usable as one segment of a path", &at, found);
    check_namespace(metadata, &at, found);
    check_collections(metadata, &at, found);
}

fn check_namespace(metadata: &Node, at: &Place, found: &mut Findings) {
    let is_valid = |text: &str| text.is_empty() || is_dns_label(text);
    check_text(metadata, "namespace", is_valid, LABEL, at, found);
}

fn check_text(
    parent: &Node,
    name: &str,
    is_valid: impl Fn(&str) -> bool,
    wanted: &str,
    at: &Place,
    found: &mut Findings,
) {
    if let Some(node) =
        parent.get(name).filter(|node| node.as_str().is_some_and(|text| !is_valid(text)))
    {
        found.invalid(&at.named(name), format!("{wanted}{}", node.instead()));
    }
}

fn check_collections(metadata: &Node, at: &Place, found: &mut Findings) {
    let qualified = format!("an optional DNS name and '/', then {WORD}");
    if let Some(labels) = metadata.get("labels") {
        for (key, value) in labels.fields().filter(|(_, value)| !value.may_be_absent()) {
            let at = at.named("labels").key_in(labels, key);
            if !is_qualified_name(key) {
                found.invalid(&at, format!("must have a key that is {qualified}"));
            }
            if value.as_str().is_some_and(|text| !is_label_value(text)) {
                found.invalid(&at, format!("must be {WORD}{}", value.instead()));
            }
        }
    }
    if let Some(annotations) = metadata.get("annotations") {
        let at = at.named("annotations");
        let mut bytes = 0;
        for (key, value) in annotations.fields().filter(|(_, value)| !value.may_be_absent()) {
            bytes += key.len() + value.as_str().map_or(0, str::len);
            if !is_qualified_name(&key.to_lowercase()) {
                found.invalid(
                    &at.key_in(annotations, key),
                    format!("must have a key that is {qualified}"),
                );
            }
        }
        if bytes > ANNOTATION_BYTES {
            found.malformed(&at, format!("must total at most {ANNOTATION_BYTES} bytes"));
        }
    }
    let finalizers = metadata.get("finalizers").map(Node::items).unwrap_or_default();
    for (index, finalizer) in finalizers.iter().enumerate() {
        if finalizer.as_str().is_some_and(|text| !is_qualified_name(text)) {
            found.invalid(
                &at.named("finalizers").item(index),
                format!("must be {qualified}{}", finalizer.instead()),
            );
        }
    }
    let has = |name| finalizers.iter().any(|finalizer| finalizer.as_str() == Some(name));
    if has("orphan") && has("foregroundDeletion") {
        found.invalid(
            &at.named("finalizers"),
            "must not ask both to orphan dependents and to delete them",
        );
    }
    let owners = metadata.get("ownerReferences").map(Node::items).unwrap_or_default();
    let controls =
        |owner: &&Node| owner.get("controller").and_then(Node::to_json) == Some(true.into());
    if owners.iter().filter(controls).count() > 1 {
        found.invalid(&at.named("ownerReferences"), "must name at most one controller");
    }
}
