//! The objects in a release's manifest, and what a change does to them.

use std::collections::BTreeMap;

use hullform_kubernetes::ObjectRef;
use hullform_model::Json;
use hullform_model::provider::PartAction;

use crate::yaml;

/// Not `Debug`: it holds Secrets.
#[derive(Default)]
pub(crate) struct Rendering {
    /// From the `crds/` folders. They are no part of the release, and outlive it.
    pub(crate) crds: Vec<Json>,
    pub(crate) templated: Vec<Json>,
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
            let is_crd = source.contains("/crds/") && !source.contains("/templates/");
            let list = if is_crd { &mut rendering.crds } else { &mut rendering.templated };
            match object["items"].as_array() {
                Some(items) => list.extend(items.iter().cloned()),
                None if object.is_object() => list.push(object),
                None => {}
            }
        }
        Ok(rendering)
    }

    /// What installing these templates over those `before` does to each object.
    pub(crate) fn changes_from(&self, before: &Self) -> Vec<(PartAction, ObjectRef)> {
        let mut old: BTreeMap<_, _> = named(&before.templated)
            .map(|(name, json)| (name.identity(""), (name, json)))
            .collect();
        let mut changes = Vec::new();
        for (name, json) in named(&self.templated) {
            match old.remove(&name.identity("")) {
                None => changes.push((PartAction::Create, name)),
                Some((_, was)) if was != json => changes.push((PartAction::Update, name)),
                Some(_) => {}
            }
        }
        let dropped = old.into_values().filter(|(_, json)| !is_kept(json));
        changes.extend(dropped.map(|(name, _)| (PartAction::Delete, name)));
        changes
    }
}

pub(crate) fn is_kept(object: &Json) -> bool {
    object["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep"
}

pub(crate) fn named(objects: &[Json]) -> impl Iterator<Item = (ObjectRef, &Json)> {
    objects.iter().filter_map(|json| Some((ObjectRef::of(json)?, json)))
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
        ];
        let rendering = Rendering::parse(&text.concat()).unwrap();
        let names = |objects| named(objects).map(|(object, _)| object.name).collect::<Vec<_>>();
        assert_eq!(names(&rendering.crds), ["first", "second"]);
        assert_eq!(names(&rendering.templated), ["third"]);
    }

    #[test]
    fn only_what_changes_is_listed() {
        let parse = |objects: [(&str, &str); 3]| {
            Rendering::parse(&objects.map(|(name, rest)| document("", name, rest)).concat())
                .unwrap()
        };
        let before = parse([("same", "a: 1"), ("edited", "a: 1"), ("dropped", "")]);
        let after = parse([("same", "a:   1"), ("edited", "a: 2"), ("added", "")]);
        let changes =
            after.changes_from(&before).into_iter().map(|(a, o)| format!("{a:?} {}", o.name));
        assert_eq!(
            changes.collect::<Vec<_>>(),
            ["Update edited", "Create added", "Delete dropped"]
        );
    }
}
