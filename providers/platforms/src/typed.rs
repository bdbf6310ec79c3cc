//! The resource type that a file in `schemas/kinds` declares.

use std::sync::Arc;

use hullform_kubernetes::{ObjectRef, ResourceType};
use hullform_model::schema::{Block, Presence};
use hullform_model::{Diagnostic, Diagnostics, Json, Path, PathStep, Type, Value};
use hullform_schemas::kinds::Kind;
use hullform_schemas::{Field, Fields, Shape};

pub(crate) struct Typed {
    name: String,
    kind: Kind,
}

impl Typed {
    pub(crate) fn shared(name: String, kind: Kind) -> Arc<dyn ResourceType> {
        Arc::new(Self { name, kind })
    }

    /// Each field that has a place in the manifest, with that place.
    fn placed(&self) -> impl Iterator<Item = (&Field, &[String])> {
        self.kind.fields.iter().filter_map(|field| Some((field, field.path.as_ref()?.0.as_slice())))
    }

    /// Keys of a map argument that have an argument of their own: the map, the key and its owner.
    fn claimed_keys(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        self.placed().filter_map(|(owner, place)| {
            let (key, parent) = place.split_last()?;
            let (map, _) = self.placed().find(|(_, place)| *place == parent)?;
            Some((map.name.as_str(), key.as_str(), owner.name.as_str()))
        })
    }

    /// `value` with either its computed fields or its arguments read from `document`.
    fn decode(&self, value: Value, document: &Json, computed: bool) -> Value {
        let decoded = self.kind.fields.from_json(document, &value);
        self.placed()
            .filter(|(field, _)| (field.presence == Presence::Computed) == computed)
            .fold(value, |value, (field, _)| {
                value.with(&field.name, decoded.get(&field.name).clone())
            })
    }
}

impl ResourceType for Typed {
    fn name(&self) -> &str {
        &self.name
    }

    fn block(&self) -> Block {
        self.kind.fields.block()
    }

    fn kind(&self) -> Option<(&str, &str)> {
        Some((&self.kind.api_version, &self.kind.kind))
    }

    fn manifest(&self, value: &Value) -> Value {
        let document = self.kind.fields.to_document_over(self.kind.base.as_ref(), value);
        document
            .with("apiVersion", self.kind.api_version.as_str())
            .with("kind", self.kind.kind.as_str())
    }

    fn argument(&self, field: &Path) -> Option<Path> {
        argument_for(&self.kind.fields, &field.0)
    }

    fn with_manifest(&self, value: Value, manifest: &Json) -> Value {
        self.claimed_keys().fold(self.decode(value, manifest, false), |value, (map, key, _)| {
            let mut entries = value.get(map).entries().cloned().unwrap_or_default();
            match entries.remove(key) {
                None => value,
                Some(_) if entries.is_empty() => {
                    value.with(map, Value::null(Type::map(Type::String)))
                }
                Some(_) => value.with(map, Value::map(Type::String, entries)),
            }
        })
    }

    fn with_live(&self, value: Value, live: &Json) -> Value {
        let id = ObjectRef::of(live).map(|object| object.qualified_name()).unwrap_or_default();
        self.decode(value, live, true).with("id", id)
    }

    fn validate(&self, config: &Value) -> Diagnostics {
        let mut problems = self.kind.fields.validate(config);
        for (map, key, owner) in self.claimed_keys() {
            if config.get(map).entries().is_some_and(|entries| entries.contains_key(key)) {
                problems.push(
                    Diagnostic::error("this key has an argument of its own")
                        .hint(format!("set `{owner}` instead"))
                        .path(Path::attribute(map).key(key)),
                );
            }
        }
        problems
    }
}

/// The innermost argument that holds `field`, or else the first inside it.
fn argument_for(fields: &Fields, field: &[PathStep]) -> Option<Path> {
    let placed = || {
        fields.iter().filter_map(|field| {
            Some((field, field.path.as_ref()?.0.iter().fold(Path::default(), Path::key).0))
        })
    };
    let holders = placed().filter(|(_, place)| field.starts_with(place));
    let Some((holder, place)) = holders.max_by_key(|(_, place)| place.len()) else {
        let (inside, _) = placed().find(|(_, place)| place.starts_with(field))?;
        return Some(Path::attribute(&inside.name));
    };
    let mut path = Path::attribute(&holder.name);
    let (index, rest) = match (&holder.shape, &field[place.len()..]) {
        (Shape::Block, rest @ [_, ..]) => (0, rest),
        (Shape::Blocks, [PathStep::Index(index), rest @ ..]) => (*index, rest),
        _ => return Some(path),
    };
    path = path.index(index);
    let inner = argument_for(&holder.fields, rest).filter(|_| !rest.is_empty());
    path.0.extend(inner.into_iter().flat_map(|inner| inner.0));
    Some(path)
}

#[cfg(test)]
mod tests {
    use hullform_kubernetes::field_path;
    use serde_json::json;

    use super::*;

    fn workspace() -> Arc<dyn ResourceType> {
        crate::all()
            .unwrap()
            .resources
            .into_iter()
            .find(|ty| ty.name() == "kaito_workspace")
            .unwrap()
    }

    #[test]
    fn a_workspace_goes_to_its_manifest_and_back() {
        let manifest = json!({
            "apiVersion": "kaito.sh/v1beta1",
            "kind": "Workspace",
            "metadata": {"name": "phi", "namespace": "default",
                "annotations": {"kaito.sh/node-image-family": "ubuntu", "team": "a"}},
            "resource": {"instanceType": "Standard_N1", "labelSelector": {"matchLabels": {"a": "b"}}},
            "inference": {"preset": {"name": "phi-4"}},
        });
        let ty = workspace();
        let value = ty.with_manifest(ty.block().empty(), &manifest);
        assert_eq!(value.get("node_image_family").as_str(), Some("ubuntu"));
        assert_eq!(value.get("annotations").to_json(), json!({"team": "a"}));
        assert_eq!(ty.manifest(&value).to_json(), manifest);
    }

    #[test]
    fn a_field_is_traced_to_its_argument() {
        let argument = |field: Path| workspace().argument(&field).map(|path| path.to_string());
        let annotation = |key| field_path("metadata.annotations").key(key);
        assert_eq!(argument(field_path("resource.labelSelector")).unwrap(), "label_selector");
        assert_eq!(
            argument(annotation("kaito.sh/node-image-family")).unwrap(),
            "node_image_family"
        );
        assert_eq!(argument(annotation("team")).unwrap(), "annotations");
        assert_eq!(argument(field_path("tuning.input.urls")).unwrap(), "tuning[0].input[0].urls");
        assert_eq!(argument(field_path("spec")), None);
    }
}
