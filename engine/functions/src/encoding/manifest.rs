//! The `kubernetes` provider's functions. Text that is partly unknown keeps its known fields.

use hullform_model::value::Holes;
use hullform_model::{Type, Value};

use super::{keeping_shape, yaml};
use crate::Function;
use crate::call::{Call, Fault, Outcome};
use crate::signature::{ANY, Kind, Parameter, STRING, Sees};

const TEXT: &[Parameter] = &[STRING.unknowns(Sees::Anywhere)];
const OBJECTS: &[Parameter] = &[ANY.unknowns(Sees::Inside)];

pub(crate) const FUNCTIONS: &[Function] = &[
    Function::new("provider::kubernetes::manifest_decode", TEXT, Kind::Any, decode_one),
    Function::new("provider::kubernetes::manifest_decode_multi", TEXT, Kind::Any, decode_all),
    Function::new("provider::kubernetes::manifest_encode", OBJECTS, Kind::String, encode),
];

fn decode_one(call: &Call) -> Outcome {
    let manifests = decode_all(call)?;
    match manifests.items() {
        None => Ok(manifests),
        Some([only]) => Ok(only.clone()),
        Some([]) => Err(Fault::at(0, "the YAML text holds no manifest")),
        Some(_) => Err(Fault::at(0, "it holds several manifests; use `manifest_decode_multi`")),
    }
}

fn decode_all(call: &Call) -> Outcome {
    let mut holes = Holes::new();
    let text = holes.fill(&call[0]);
    let documents = holes.decode_yaml(text.as_str().unwrap_or_default(), yaml::decode_stream)?;
    let mut manifests = Vec::new();
    for (position, document) in documents.children().filter(|one| !one.is_null()).enumerate() {
        let is_list = document.get("kind").as_str() == Some("List");
        let items =
            if is_list { document.get("items").clone() } else { Value::tuple([document.clone()]) };
        // An unknown document may turn out to be any number of them.
        if document.is_unknown() || items.is_unknown() {
            return Ok(Value::unknown(Type::Dynamic));
        }
        items.children().try_for_each(|manifest| check(manifest, position))?;
        manifests.extend(items.children().cloned());
    }
    Ok(if documents.is_unknown() { documents } else { Value::tuple(manifests) })
}

fn encode(call: &Call) -> Outcome {
    let manifests = call[0].items().unwrap_or(std::slice::from_ref(&call[0]));
    manifests.iter().enumerate().try_for_each(|(position, manifest)| check(manifest, position))?;
    if manifests.iter().any(Value::is_unknown) {
        return Ok(Value::unknown(Type::String).never_null());
    }
    keeping_shape(&Value::tuple(manifests.iter().cloned()), |filled| {
        Ok(filled.children().map(yaml::encode).collect::<Vec<_>>().join("---\n"))
    })
}

fn check(manifest: &Value, position: usize) -> Outcome<()> {
    let is_missing = |name: &&str| {
        let field = manifest.get(name);
        !field.is_unknown() && field.as_str().is_none_or(str::is_empty)
    };
    match ["apiVersion", "kind"].into_iter().find(is_missing) {
        Some(name) => Err(Fault::at(0, format!("manifest {} has no `{name}`", position + 1))),
        None => Ok(()),
    }
}
