//! The `object` of a manifest: what a plan knows of it, and what the server then makes of it.
//!
//! A result must have the keys that its plan had, so the plan settles them.

use std::collections::BTreeSet;

use hullform_model::{Json, Type, Value};
use serde_json::json;

use crate::ObjectRef;
use crate::compare::project;

/// What is known before `manifest` is written over `prior`: which object it is. Were that unknown,
/// any edit would replace whatever takes its name or namespace from here.
pub(super) fn planned(manifest: &Value, prior: &Value) -> Value {
    let unknown = || Value::unknown(Type::Dynamic);
    let text = |field: &str| manifest.get(field).as_str();
    let (Some(api_version), Some(kind), Some(declared)) =
        (text("apiVersion"), text("kind"), manifest.get("metadata").entries())
    else {
        return unknown();
    };
    let metadata = declared.iter().map(|(name, field)| match name.as_str() {
        "name" | "namespace" if field.is_unknown() => (name, field.clone()),
        "name" | "namespace" => (name, Value::from_json(&field.to_json())),
        _ => (name, unknown()),
    });
    let uid = prior.get("metadata").get("uid").as_str().map_or_else(unknown, Value::from);
    let mut fields = declared_fields(manifest);
    match prior.entries() {
        Some(stored) => fields.extend(stored.keys().map(String::as_str)),
        None => fields.extend(filled_in(&ObjectRef::new(api_version, kind, None, ""))),
    }
    Value::object(fields.into_iter().map(|name| (name, unknown())))
        .with("apiVersion", api_version)
        .with("kind", kind)
        .with("metadata", Value::object(metadata).with("uid", uid))
}

/// `live` without what controllers keep rewriting: the status, and most metadata.
/// `expected` is the planned `object`, or the stored one.
pub(super) fn found(manifest: &Value, expected: &Value, live: &Json) -> Value {
    let declared = json!({"metadata": manifest.get("metadata").to_json()});
    let seen = project(&declared, live, None);
    let metadata = keys(manifest.get("metadata")).map(|name| (name, &seen["metadata"][name]));
    let metadata = metadata.chain([("uid", &live["metadata"]["uid"])]);
    let metadata = Value::object(metadata.map(|(name, field)| (name, Value::from_json(field))));

    let mut fields = declared_fields(manifest);
    if expected.entries().is_some() && !expected.is_wholly_known() {
        fields.extend(keys(expected));
    } else {
        let stored = live.as_object().into_iter().flatten().map(|(name, _)| name.as_str());
        fields.extend(stored.filter(|name| *name != "status"));
    }
    Value::object(fields.into_iter().map(|name| (name, Value::from_json(&live[name]))))
        .with("metadata", metadata)
}

fn keys(value: &Value) -> impl Iterator<Item = &str> {
    value.entries().into_iter().flatten().map(|(name, _)| name.as_str())
}

/// The top-level fields of `manifest`, by the names that they are stored under.
fn declared_fields(manifest: &Value) -> BTreeSet<&str> {
    let is_secret = manifest.get("kind").as_str() == Some("Secret");
    let stored = |name| if is_secret && name == "stringData" { "data" } else { name };
    keys(manifest).filter(|name| *name != "status").map(stored).collect()
}

/// The top-level fields that a new object may have without declaring them.
fn filled_in(object: &ObjectRef) -> &'static [&'static str] {
    match object.group_kind().as_str() {
        "/Namespace" => &["spec"],
        "/Secret" => &["data", "type"],
        "/ServiceAccount" => &["imagePullSecrets", "secrets"],
        "rbac.authorization.k8s.io/ClusterRole" => &["rules"],
        "scheduling.k8s.io/PriorityClass" => &["preemptionPolicy", "value"],
        "storage.k8s.io/StorageClass" => &["reclaimPolicy", "volumeBindingMode"],
        _ if object.is_custom() => &["spec"],
        _ => &[],
    }
}
