//! Checks against data that others made, in the folder that `HULLFORM_AZURE_DATA` names.

mod bodies;
mod coverage;
mod recordings;

use std::path::PathBuf;

use hullform_model::Json;

/// Each JSON file of a subfolder, by its name.
fn files(folder: &str) -> Vec<(String, Json)> {
    let data = std::env::var_os("HULLFORM_AZURE_DATA").expect("HULLFORM_AZURE_DATA is not set");
    let folder = PathBuf::from(data).join(folder);
    let entries = folder.read_dir().unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let read = |path: PathBuf| {
        let name = path.file_stem().unwrap().to_string_lossy().into_owned();
        (name, serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap())
    };
    entries.map(|entry| read(entry.unwrap().path())).collect()
}

/// The type of the resource or action at `path`, in lower case.
fn type_at(path: &str) -> String {
    let path = path.to_lowercase();
    let Some((_, rest)) = path.rsplit_once("/providers/") else {
        return "microsoft.resources/resourcegroups".to_owned();
    };
    let (namespace, rest) = rest.split_once('/').unwrap_or((rest, ""));
    [namespace].into_iter().chain(rest.split('/').step_by(2)).collect::<Vec<_>>().join("/")
}
