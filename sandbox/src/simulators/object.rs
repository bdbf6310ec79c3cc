//! The parts that Kubernetes objects have in common.

use serde_json::{Value, json};

use crate::control_plane::api::{Api, ApiError, Kind};
use crate::json::{Json, merged, now};

pub(super) trait Object {
    fn name(&self) -> &str;
    fn namespace(&self) -> &str;
    fn uid(&self) -> &str;
    fn label(&self, key: &str) -> &str;
    fn annotation(&self, key: &str) -> &str;
    fn is_terminating(&self) -> bool;
    fn has_finalizer(&self, finalizer: &str) -> bool;
    /// The condition of this type, or null.
    fn condition(&self, kind: &str) -> &Value;
    /// Whether the condition of this type is true.
    fn is(&self, kind: &str) -> bool;
    /// Of a pod or pod template: the container whose image has this last name, in any registry.
    fn container(&self, program: &str) -> Option<&Value>;
}

impl Object for Value {
    fn name(&self) -> &str {
        self["metadata"]["name"].text()
    }

    fn namespace(&self) -> &str {
        self["metadata"]["namespace"].text()
    }

    fn uid(&self) -> &str {
        self["metadata"]["uid"].text()
    }

    fn label(&self, key: &str) -> &str {
        self["metadata"]["labels"][key].text()
    }

    fn annotation(&self, key: &str) -> &str {
        self["metadata"]["annotations"][key].text()
    }

    fn is_terminating(&self) -> bool {
        self["metadata"]["deletionTimestamp"].is_string()
    }

    fn has_finalizer(&self, finalizer: &str) -> bool {
        self["metadata"]["finalizers"].items().iter().any(|held| held == finalizer)
    }

    fn condition(&self, kind: &str) -> &Value {
        let mut conditions = self["status"]["conditions"].items().iter();
        conditions.find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
    }

    fn is(&self, kind: &str) -> bool {
        self.condition(kind)["status"] == "True"
    }

    fn container(&self, program: &str) -> Option<&Value> {
        self["spec"]["containers"].items().iter().find(|container| {
            let name_and_tag = container["image"].text().rsplit('/').next().unwrap_or_default();
            name_and_tag.split([':', '@']).next() == Some(program)
        })
    }
}

/// A container's literal environment variable, or `""`.
pub(super) fn variable<'a>(container: &'a Value, name: &str) -> &'a str {
    let found = container["env"].items().iter().rfind(|variable| variable["name"] == name);
    found.map_or("", |variable| variable["value"].text())
}

/// A container's `--name=value` argument.
pub(super) fn flag<'a>(container: &'a Value, name: &str) -> Option<&'a str> {
    let mut arguments = container["args"].items().iter().rev();
    arguments.find_map(|it| it.text().strip_prefix("--")?.strip_prefix(name)?.strip_prefix('='))
}

/// A condition for `object`, which keeps its transition time while its status stays the same.
pub(super) fn condition(
    object: &Value,
    kind: &str,
    status: &str,
    reason: &str,
    message: &str,
) -> Value {
    let current = object.condition(kind);
    let since = current["lastTransitionTime"].as_str().filter(|_| current["status"] == status);
    json!({
        "type": kind,
        "status": status,
        "reason": reason,
        "message": message,
        "observedGeneration": object["metadata"]["generation"],
        "lastTransitionTime": since.map_or_else(now, str::to_owned),
    })
}

/// Passed, or a reason and a message.
pub(super) type Verdict = Result<(), (&'static str, String)>;

/// A condition that is true, for the reason `passed`, if `verdict` is a pass.
pub(super) fn judged(object: &Value, kind: &str, passed: &str, verdict: &Verdict) -> Value {
    match verdict {
        Ok(()) => condition(object, kind, "True", passed, ""),
        Err((reason, message)) => condition(object, kind, "False", reason, message),
    }
}

/// Sets one condition and keeps the others.
pub(super) async fn set_condition(
    api: &Api,
    kind: Kind,
    object: &Value,
    new: Value,
) -> Result<(), ApiError> {
    let current = object["status"]["conditions"].items().iter();
    let conditions: Vec<_> = current.filter(|it| it["type"] != new["type"]).chain([&new]).collect();
    set_status(api, kind, object, json!({"conditions": conditions})).await
}

/// Writes nothing if nothing would change, since every write brings another pass.
pub(super) async fn set_status(
    api: &Api,
    kind: Kind,
    object: &Value,
    status: Value,
) -> Result<(), ApiError> {
    if merged(object["status"].clone(), status.clone()) == object["status"] {
        return Ok(());
    }
    api.patch_status(kind, object, status).await
}

/// Like [`set_status`], for a Node's labels. A null removes one.
pub(super) async fn set_labels(api: &Api, node: &Value, labels: Value) -> Result<(), ApiError> {
    if labels.fields().all(|(key, value)| node["metadata"]["labels"][key] == *value) {
        return Ok(());
    }
    api.patch(super::kinds::NODE, node, json!({"metadata": {"labels": labels}})).await
}

/// The `ownerReferences` of something that goes when `owner`, a custom resource, does.
pub(super) fn owned_by(owner: &Value) -> Value {
    json!([{
        "apiVersion": owner["apiVersion"], "kind": owner["kind"], "controller": true,
        "name": owner.name(), "uid": owner.uid(),
    }])
}

pub(super) async fn add_finalizer(
    api: &Api,
    kind: Kind,
    object: &Value,
    finalizer: &str,
) -> Result<(), ApiError> {
    let finalizers = [object["metadata"]["finalizers"].items(), &[json!(finalizer)]].concat();
    api.patch(kind, object, json!({"metadata": {"finalizers": finalizers}})).await
}

pub(super) async fn remove_finalizer(
    api: &Api,
    kind: Kind,
    object: &Value,
    finalizer: &str,
) -> Result<(), ApiError> {
    let mut finalizers = object["metadata"]["finalizers"].items().to_vec();
    finalizers.retain(|held| held != finalizer);
    api.patch(kind, object, json!({"metadata": {"finalizers": finalizers}})).await
}
