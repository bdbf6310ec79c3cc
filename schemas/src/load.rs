//! Reading the embedded files, which the build has turned into JSON.

use std::collections::BTreeMap;

use hullform_model::{Diagnostic, Json};
use include_dir::{Dir, include_dir};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Fields, JsonPath};

static SHARED: [Dir<'_>; 2] =
    [include_dir!("$OUT_DIR/azure/shared"), include_dir!("$OUT_DIR/kinds/shared")];

/// An entry among fields that stands for those of a shared file.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Include {
    include: String,
    /// Put before each of their paths.
    #[serde(default)]
    under: JsonPath,
}

pub(crate) fn included(entry: &Json) -> Result<Fields, String> {
    let Include { include, under } = Include::deserialize(entry).map_err(|e| e.to_string())?;
    let name = format!("{include}.yaml");
    let file = SHARED.iter().find_map(|folder| folder.get_file(format!("{include}.json")));
    let file = file.ok_or_else(|| format!("there is no shared {name}"))?;
    let mut fields: Fields =
        serde_json::from_slice(file.contents()).map_err(|error| format!("{name}: {error}"))?;
    for path in fields.0.iter_mut().filter_map(|field| field.path.as_mut()) {
        path.0.splice(..0, under.0.iter().cloned());
    }
    Ok(fields)
}

/// Every file of `folder`, by its name without the extension.
pub(crate) fn folder<T: DeserializeOwned>(
    folder: &Dir<'_>,
) -> Result<BTreeMap<String, T>, Diagnostic> {
    let files = folder.files().filter_map(|file| {
        Some((file.path().file_name()?.to_str()?.strip_suffix(".json")?, file.contents()))
    });
    files
        .map(|(name, text)| match serde_json::from_slice(text) {
            Ok(parsed) => Ok((name.to_owned(), parsed)),
            Err(error) => {
                Err(Diagnostic::error("invalid schema file")
                    .detail(format!("{name}.yaml: {error}")))
            }
        })
        .collect()
}
