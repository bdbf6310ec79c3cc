//! The definitions and objects to try: the published ones, and ours.

use std::path::{Path, PathBuf};
use std::{env, fs};

use hullform_model::Json;
use serde_json::json;

/// One definition, with every example of its kind.
pub(super) struct Case {
    pub(super) crd: Json,
    pub(super) examples: Vec<Json>,
}

pub(super) fn cases() -> Vec<Case> {
    let data = PathBuf::from(
        env::var_os("HULLFORM_KUBERNETES_DATA").expect("HULLFORM_KUBERNETES_DATA is not set"),
    );
    let published: Vec<Json> =
        entries(&data.join("examples")).iter().flat_map(|dir| documents_in(dir)).collect();
    let examples = [published, documents(include_str!("seeds.yaml"))].concat();
    let mut sets: Vec<Vec<Json>> =
        entries(&data.join("crds")).iter().map(|dir| documents_in(dir)).collect();
    sets.push(documents(include_str!("gadgets.yaml")));

    let crds = || sets.iter().flatten();
    for example in examples.iter().filter(|example| example["apiVersion"] != "v1") {
        assert!(crds().any(|crd| defines(crd, example)), "nothing defines {example}");
    }
    let numbered =
        sets.iter().enumerate().flat_map(|(set, crds)| crds.iter().map(move |crd| (set, crd)));
    numbered.map(|(set, crd)| Case::new(set, crd, &examples)).collect()
}

impl Case {
    /// Several sets define the same kind, so each gets API groups of its own on the one server.
    fn new(set: usize, original: &Json, examples: &[Json]) -> Self {
        let prefixed = |json: &Json| format!("set{set}.{}", json.as_str().unwrap());
        let (mut crd, group) = (original.clone(), prefixed(&original["spec"]["group"]));
        crd["metadata"] = json!({"name": format!("{}.{group}", crd["spec"]["names"]["plural"].as_str().unwrap())});
        crd["spec"]["group"] = group.into();
        crd.as_object_mut().unwrap().remove("status");

        let adapt = |example: &Json| {
            let mut example = example.clone();
            example["apiVersion"] = prefixed(&example["apiVersion"]).into();
            example["metadata"].as_object_mut().unwrap().remove("namespace");
            without_nulls(example)
        };
        Self {
            crd,
            examples: examples
                .iter()
                .filter(|example| defines(original, example))
                .map(adapt)
                .collect(),
        }
    }

    pub(super) fn schema_for(&self, object: &Json) -> Option<&Json> {
        let name = object["apiVersion"].as_str()?.split_once('/')?.1;
        let mut versions = self.crd["spec"]["versions"].as_array()?.iter();
        Some(&versions.find(|version| version["name"] == name)?["schema"]["openAPIV3Schema"])
    }
}

fn defines(crd: &Json, object: &Json) -> bool {
    let group = object["apiVersion"].as_str().unwrap().split('/').next().unwrap();
    crd["spec"]["group"] == group && crd["spec"]["names"]["kind"] == object["kind"]
}

fn without_nulls(json: Json) -> Json {
    match json {
        Json::Object(fields) => {
            let present = fields.into_iter().filter(|(_, value)| !value.is_null());
            Json::Object(present.map(|(key, value)| (key, without_nulls(value))).collect())
        }
        Json::Array(items) => items.into_iter().map(without_nulls).collect(),
        other => other,
    }
}

fn entries(dir: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn documents_in(dir: &Path) -> Vec<Json> {
    entries(dir).iter().flat_map(|file| documents(&fs::read_to_string(file).unwrap())).collect()
}

fn documents(text: &str) -> Vec<Json> {
    let options = serde_saphyr::options! { budget: None };
    let documents: Vec<Json> = serde_saphyr::from_multiple_with_options(text, options).unwrap();
    documents.into_iter().filter(Json::is_object).collect()
}
