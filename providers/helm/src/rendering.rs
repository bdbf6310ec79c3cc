//! The objects in a release's manifest.

use hullform_kubernetes::compare::with_string_data_encoded;
use hullform_kubernetes::{ObjectRef, yaml};
use hullform_model::Json;

/// The annotation that asks helm never to delete an object.
pub(crate) const KEEP: (&str, &str) = ("helm.sh/resource-policy", "keep");

/// Not `Debug`: it holds Secrets.
#[derive(Default, PartialEq)]
pub(crate) struct Rendering {
    /// From the `crds/` folders. They are no part of the release, and outlive it.
    pub(crate) crds: Vec<Json>,
    pub(crate) templated: Vec<Json>,
    /// The file that each of `templated` comes from.
    pub(crate) files: Vec<String>,
    pub(crate) hooks: Vec<Json>,
}

impl Rendering {
    /// Reads what `helm template` prints, or the manifest in a release's record.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut rendering = Self::default();
        // Only the first document of a file in `crds/` says where it is from.
        let mut source = "";
        for document in yaml::documents(text) {
            let named = document.lines().find_map(|line| line.strip_prefix("# Source: "));
            source = named.unwrap_or(source);
            let object: Json =
                yaml::parse(document).map_err(|why| format!("in {source}, {why}"))?;
            let is_list = object["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
            match object["items"].as_array().filter(|_| is_list) {
                Some(items) => items.iter().for_each(|item| rendering.add(item.clone(), source)),
                None => rendering.add(object, source),
            }
        }
        Ok(rendering)
    }

    fn add(&mut self, object: Json, source: &str) {
        if hook_events(&object).is_some() {
            self.hooks.push(object);
        } else if ObjectRef::of(&object).is_none() {
        } else if source.contains("/crds/") && !source.contains("/templates/") {
            self.crds.push(object);
        } else {
            self.templated.push(with_string_data_encoded(object));
            self.files.push(source.to_owned());
        }
    }
}

/// Such as `pre-install,pre-upgrade`.
pub(crate) fn hook_events(object: &Json) -> Option<&str> {
    object["metadata"]["annotations"]["helm.sh/hook"].as_str()
}

pub(crate) fn is_kept(object: &Json) -> bool {
    object["metadata"]["annotations"][KEEP.0] == KEEP.1
}

pub(crate) fn named(objects: &[Json]) -> impl Iterator<Item = (ObjectRef, &Json)> {
    objects.iter().filter_map(|json| Some((ObjectRef::of(json)?, json)))
}

/// Where an object of a release in `namespace` is. The server ignores a namespace that a kind lacks.
pub(crate) fn placed(manifest: &Json, namespace: &str) -> Option<ObjectRef> {
    let mut object = ObjectRef::of(manifest)?;
    if !object.is_crd() && !object.is_namespace() {
        object.namespace.get_or_insert_with(|| namespace.to_owned());
    }
    Some(object)
}

/// The same for an object in every revision of a release in `namespace`.
pub(crate) fn key(manifest: &Json, namespace: &str) -> Option<String> {
    Some(placed(manifest, namespace)?.identity(""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn document(source: &str, name: &str, rest: &str) -> String {
        format!("---\n{source}\napiVersion: v1\nkind: A\nmetadata: {{name: {name}}}\n{rest}\n")
    }

    #[test]
    fn crds_are_told_from_templates_by_their_folder() {
        let text = [
            "---\n# Source: a/charts/b/crds/two.yaml\n# a licence\n".to_owned(),
            document("", "first", "text: |\n  ---\n  inside"),
            document("", "second", ""),
            document("# Source: a/templates/crds/one.yaml", "third", ""),
            "---\nmetadata: {name: job, annotations: {helm.sh/hook: pre-install}}".to_owned(),
        ];
        let rendering = Rendering::parse(&text.concat()).unwrap();
        let names = |objects| named(objects).map(|(object, _)| object.name).collect::<Vec<_>>();
        assert_eq!(names(&rendering.crds), ["first", "second"]);
        assert_eq!(names(&rendering.templated), ["third"]);
        assert_eq!(rendering.files, ["a/templates/crds/one.yaml"]);
        assert_eq!(rendering.hooks.len(), 1);
    }
}
