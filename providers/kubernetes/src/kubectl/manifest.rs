//! `kubectl_manifest`: any object, written in YAML.
//!
//! The text is never shown. The computed `manifest` is what plans show, and where drift appears.

use hullform_model::schema::{Attribute, Block, NestedBlock};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, Type, Value};

use super::document::{missing_fields, self_link, split};
use super::wait_for;
use crate::cluster::MANAGER;
use crate::field::find_field;
use crate::readiness::{self, Readiness};
use crate::resource::{Deletion, Handling, secret_places, with_secret_data_marked};
use crate::{ObjectRef, ResourceType, field_path};

const BODY: &str = "yaml_body";

/// The attributes that say which object it is, and their fields. These are never masked.
const IDENTIFYING: [(&str, &str); 4] = [
    ("api_version", "apiVersion"),
    ("kind", "kind"),
    ("name", "metadata.name"),
    ("namespace", "metadata.namespace"),
];

pub(crate) struct YamlManifest;

impl ResourceType for YamlManifest {
    fn name(&self) -> &str {
        "kubectl_manifest"
    }

    fn block(&self) -> Block {
        let flag = || Attribute::optional(Type::Bool);
        let paths = || Attribute::optional(Type::list(Type::String));
        let parsed = Attribute { restates_arguments: true, ..Attribute::computed(Type::Dynamic) };
        let computed =
            |block: Block, name| block.attribute(name, Attribute::computed(Type::String));
        ["id", "uid", "live_uid", "api_version", "kind", "name", "namespace"]
            .into_iter()
            .fold(Block::new(), computed)
            // The schema does not call it sensitive, or there would be no telling if the user does.
            .attribute(BODY, Attribute::required(Type::String))
            .attribute("manifest", parsed)
            .attribute("override_namespace", Attribute::optional(Type::String))
            .attribute("sensitive_fields", paths())
            .attribute("ignore_fields", paths())
            .attribute("field_manager", Attribute::optional(Type::String).assuming("kubectl"))
            .attribute("force_conflicts", flag())
            .attribute("force_new", flag())
            .attribute("server_side_apply", flag())
            .attribute("apply_only", flag())
            .attribute("validate_schema", flag().assuming(true))
            .attribute("wait", flag())
            .attribute("wait_for_rollout", flag().assuming(true))
            .block("wait_for", NestedBlock::at_most_one(wait_for::block()))
    }

    fn kind(&self) -> Option<(&str, &str)> {
        None
    }

    fn completed(&self, config: &Value, proposed: Value) -> Result<Value, Diagnostic> {
        let mut manifest = parse(config.get(BODY))?;
        let namespace = config.get("override_namespace");
        if !namespace.is_null() {
            let within = |metadata: Value| metadata.with("namespace", namespace.clone());
            manifest = manifest.update_at(&field_path("metadata").0, within);
        }
        if config.get(BODY).is_sensitive() || !config.get("sensitive_fields").is_wholly_known() {
            manifest = masked(&manifest, &Path::default());
        }
        Ok(identified(proposed.with("manifest", manifest)))
    }

    fn manifest(&self, value: &Value) -> Value {
        value.get("manifest").clone()
    }

    fn argument(&self, _field: &Path) -> Option<Path> {
        Some(Path::attribute(BODY))
    }

    fn shown_in(&self, field: &Path) -> Option<Path> {
        Some(field.0.iter().cloned().fold(Path::attribute("manifest"), Path::then))
    }

    fn with_manifest(&self, value: Value, manifest: &Json) -> Value {
        let secrets = secret_places(value.get("manifest"));
        // An import has no text of its own, and JSON is YAML.
        let value =
            if value.get(BODY).is_null() { value.with(BODY, manifest.to_string()) } else { value };
        identified(
            value.with("manifest", Value::from_json(manifest).with_sensitive_paths(&secrets)),
        )
    }

    fn with_live(&self, value: Value, live: &Json) -> Value {
        let uid = Value::from_json(&live["metadata"]["uid"]);
        value.with("uid", uid.clone()).with("live_uid", uid)
    }

    fn unsettled(&self, value: Value) -> Value {
        value
    }

    fn marked(&self, value: Value) -> Value {
        let manifest = value.get("manifest");
        let named = Handling::paths(value.get("sensitive_fields"));
        let named: Vec<_> = named.iter().filter_map(|text| find_field(manifest, text)).collect();
        let manifest = with_secret_data_marked(manifest.clone().with_sensitive_paths(&named));
        value.with("manifest", manifest).with_sensitive_paths(&[Path::attribute(BODY)])
    }

    fn handling(&self, value: &Value) -> Handling {
        let flag = |name: &str| value.get(name).as_bool();
        Handling {
            manager: value.get("field_manager").as_str().unwrap_or(MANAGER).to_owned(),
            force: flag("force_conflicts") == Some(true),
            force_argument: "force_conflicts = true",
            ceded: Handling::paths(value.get("ignore_fields")),
            replaced_by: (flag("force_new") == Some(true)).then_some(BODY),
            validates: flag("validate_schema") != Some(false),
            deletion: match (flag("apply_only"), flag("wait")) {
                (Some(true), _) => Deletion::Never,
                (_, Some(false)) => Deletion::Requested,
                _ => Deletion::Awaited,
            },
        }
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        let mut problems = wait_for::validate(config.get("wait_for").item(0));
        problems.extend(Handling::validate_paths(config, "sensitive_fields"));
        problems.extend(Handling::validate_paths(config, "ignore_fields"));
        if config.get("server_side_apply").as_bool() == Some(false) {
            problems.push(
                Diagnostic::error("client-side apply is not supported")
                    .hint("remove the argument; `force_conflicts = true` overwrites others' fields")
                    .argument("server_side_apply"),
            );
        }
        problems
    }

    fn readiness(&self, value: &Value, live: &Json) -> Readiness {
        let rollout = match (live["apiVersion"].as_str(), live["kind"].as_str()) {
            _ if value.get("wait_for_rollout").as_bool() == Some(false) => Readiness::Ready,
            (Some("apps/v1"), Some(kind)) if readiness::has_rollout(kind) => {
                readiness::rollout(live)
            }
            (_, Some("APIService")) => readiness::condition(live, "Available", "True"),
            _ => Readiness::Ready,
        };
        rollout.and(|| wait_for::readiness(value.get("wait_for").item(0), live))
    }

    fn import_id(&self, object: &ObjectRef) -> String {
        let ObjectRef { api_version, kind, namespace, name } = object;
        let parts = [api_version, kind, name].into_iter().chain(namespace);
        parts.map(String::as_str).collect::<Vec<_>>().join("//")
    }

    fn parse_import_id(&self, id: &str) -> Result<ObjectRef, Diagnostic> {
        match id.split("//").collect::<Vec<_>>()[..] {
            [version, kind, name] => Ok(ObjectRef::new(version, kind, None, name)),
            [version, kind, name, within] => Ok(ObjectRef::new(version, kind, Some(within), name)),
            _ => Err(Diagnostic::error("invalid import ID")
                .hint("write it like \"v1//ConfigMap//settings//default\", the namespace last")),
        }
    }
}

fn parse(body: &Value) -> Result<Value, Diagnostic> {
    let invalid = |why: &str| Diagnostic::error("invalid manifest").detail(why).argument(BODY);
    let several = |why: &str| invalid(why).hint("split it with `kubectl_file_documents`");
    let documents = split(body).map_err(|why| invalid(&format!("In `{BODY}`, {why}.")))?;
    match documents.as_slice() {
        [] => Err(invalid("The text holds no document.")),
        [only] if only.object.get("kind").as_str() == Some("List") => {
            Err(several("A `List` is several objects, and this resource manages one."))
        }
        [only] => match missing_fields(&only.object) {
            Some(lack) => Err(invalid(&format!("The document {lack}."))),
            None => Ok(only.object.clone()),
        },
        [_, second, ..] => {
            Err(several(&format!("A second document starts on line {}.", second.line)))
        }
    }
}

/// `part`, which is at `place`, with everything sensitive but what identifies the object.
fn masked(part: &Value, place: &Path) -> Value {
    let identifies = IDENTIFYING.iter().any(|(_, field)| field_path(field).0.starts_with(&place.0));
    if !identifies {
        return part.clone().sensitive();
    }
    part.map_children(|step, child| masked(child, &place.clone().then(step)))
}

/// `value` with the attributes that repeat parts of its manifest.
fn identified(value: Value) -> Value {
    let manifest = value.get("manifest").clone();
    let id = self_link(&manifest).map_or(Value::unknown(Type::String), Value::from);
    IDENTIFYING.iter().fold(value.with("id", id), |value, (attribute, field)| {
        let text = manifest.at(&field_path(field)).convert(&Type::String);
        value.with(attribute, text.unwrap_or(Value::null(Type::String)))
    })
}
