//! The two spellings of a Secret's data, and comparing with a value that is not kept.

use base64::prelude::{BASE64_STANDARD, Engine};
use hullform_model::Json;
use serde_json::{Map, json};

use crate::text::digest;

const SEAL: &str = "hullform-digest:";

/// Stands for `json` among declared fields: it equals that value and does not reveal it.
pub fn seal(json: &Json) -> Json {
    format!("{SEAL}{}", digest(json)).into()
}

pub fn is_sealed(json: &Json) -> bool {
    json.as_str().is_some_and(|text| text.starts_with(SEAL))
}

/// Applying `stringData` owns nothing in `data`, so a key that is dropped would stay for ever.
pub fn with_string_data_encoded(mut manifest: Json) -> Json {
    let is_text = |entries: &Map<String, Json>| entries.values().all(Json::is_string);
    let is_well_formed = manifest["kind"] == "Secret"
        && manifest["stringData"].as_object().is_some_and(is_text)
        && (manifest["data"].is_null() || manifest["data"].is_object());
    let fields = manifest.as_object_mut().filter(|_| is_well_formed);
    if let Some(Json::Object(plain)) = fields.and_then(|fields| fields.remove("stringData")) {
        for (key, text) in plain {
            manifest["data"][key] =
                BASE64_STANDARD.encode(text.as_str().unwrap_or_default()).into();
        }
    }
    manifest
}

/// The data of the `live` Secret as text, if that is how it was `declared`.
pub(super) fn string_data(declared: &Json, live: &Json) -> Json {
    let decode = |(key, encoded): (&String, &Json)| {
        let bytes = BASE64_STANDARD.decode(encoded.as_str()?).ok()?;
        Some((key.clone(), json!(String::from_utf8_lossy(&bytes))))
    };
    let data = live["data"].as_object().filter(|_| declared["stringData"].is_object());
    data.into_iter().flatten().filter_map(decode).collect()
}
