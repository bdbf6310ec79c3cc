//! A state as one JSON document, for `state pull` and `state push`. It is never encrypted.

use std::collections::BTreeMap;

use hullform_model::store::{State, StateVersion};
use hullform_model::{Diagnostic, Json, ObjectAddress};
use serde::{Deserialize, Serialize};

use crate::format::parse;
use crate::format::state::{Intent, Object, Output, Record};

const KIND: &str = "hullform-state";
const VERSION: u64 = 1;
/// What every reader of JSON can count to. It also leaves room to count on.
const HIGHEST_SERIAL: u64 = 1 << 53;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    kind: String,
    format_version: u64,
    lineage: String,
    serial: u64,
    objects: BTreeMap<ObjectAddress, Box<Object>>,
    outputs: BTreeMap<String, Output>,
    unfinished: BTreeMap<ObjectAddress, Intent>,
}

pub fn write(state: &State) -> String {
    let State { version: StateVersion { lineage, serial }, objects, outputs, intents } =
        state.clone();
    let document = Document {
        kind: KIND.to_owned(),
        format_version: VERSION,
        lineage,
        serial,
        objects: objects.into_iter().map(|(k, v)| (k, Box::new((*v).clone().into()))).collect(),
        outputs: outputs.into_iter().map(|(k, v)| (k, v.into())).collect(),
        unfinished: intents.into_iter().map(|(k, v)| (k, v.into())).collect(),
    };
    // By way of a tree, since the attributes are compact text.
    let tree = serde_json::to_vec(&document).and_then(|text| parse::<Json>(&text));
    format!("{:#}\n", tree.expect("the maps all have text for keys"))
}

/// `name` says where the bytes are from. No error quotes them, since they hold secrets.
pub fn read(name: &str, bytes: &[u8]) -> Result<State, Diagnostic> {
    let refusal = Diagnostic::error(format!("cannot read a state from {name}"));
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) {
        return Err(refusal.detail("It is in UTF-16.").hint("save it as UTF-8"));
    }
    let malformed = |what: &str, error: serde_json::Error| {
        let (line, column) = (error.line(), error.column());
        refusal.clone().detail(format!("It is {what} at line {line}, column {column}."))
    };
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let json: Json = parse(bytes).map_err(|error| malformed("not JSON", error))?;
    let hint = "`hullform state pull` writes one";
    match json["format_version"].as_u64().filter(|_| json["kind"] == KIND) {
        Some(VERSION) => {}
        Some(newer @ VERSION..) => {
            let detail = format!(
                "It is from a newer Hullform: it has format {newer}, and this one reads up to \
                 {VERSION}."
            );
            return Err(refusal.detail(detail).hint("upgrade Hullform"));
        }
        _ if is_terraforms(&json) => {
            let hint = "adopt its objects with `hullform state import-terraform`";
            return Err(refusal.detail("It is Terraform's state, not Hullform's.").hint(hint));
        }
        _ => return Err(refusal.detail("It is not a Hullform state.").hint(hint)),
    }
    let Document { lineage, serial, objects, outputs, unfinished, .. } =
        parse(bytes).map_err(|error| malformed("not in the documented form", error))?;
    if serial > HIGHEST_SERIAL {
        return Err(refusal.detail("Its serial is out of range."));
    }
    let mut state = State { version: StateVersion { lineage, serial }, ..State::default() };
    (objects.into_iter().map(|(k, v)| Record::Object(k, Some(v))))
        .chain(outputs.into_iter().map(|(k, v)| Record::Output(k, Some(v))))
        .chain(unfinished.into_iter().map(|(k, v)| Record::Intent(k, Some(v))))
        .for_each(|record| state.record(record.into()));
    Ok(state)
}

/// OpenTofu's too, encrypted or not.
pub(crate) fn is_terraforms(json: &Json) -> bool {
    let has = |name| json.get(name).is_some();
    has("terraform_version") || has("encrypted_data") || (has("version") && has("lineage"))
}
