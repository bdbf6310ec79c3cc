//! Reading the embedded files.

use std::collections::BTreeMap;

use hullform_model::Diagnostic;
use include_dir::Dir;
use serde::de::DeserializeOwned;

/// Every `*.yaml` file of `folder`, by its name without the extension.
pub(crate) fn folder<T: DeserializeOwned>(
    folder: &Dir<'_>,
) -> Result<BTreeMap<String, T>, Diagnostic> {
    let files = folder
        .files()
        .filter_map(|file| Some((file.path().to_str()?.strip_suffix(".yaml")?, file.contents())));
    files
        .map(|(name, text)| match serde_saphyr::from_slice(text) {
            Ok(parsed) => Ok((name.to_owned(), parsed)),
            Err(error) => {
                Err(Diagnostic::error("invalid schema file")
                    .detail(format!("{name}.yaml: {error}")))
            }
        })
        .collect()
}
