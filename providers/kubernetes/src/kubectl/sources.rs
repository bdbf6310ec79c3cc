//! The data sources that find YAML files and split them into documents. None needs a cluster.

use std::collections::{BTreeMap, HashMap};

use hullform_model::provider::Functions;
use hullform_model::schema::{Attribute, Block, ResourceSchema};
use hullform_model::value::Unknown;
use hullform_model::{Diagnostic, Path, Type, Value};

use super::document::{Document, missing_fields, self_link, split};
use crate::text::digest;

const FILE_DOCUMENTS: &str = "kubectl_file_documents";
const PATH_DOCUMENTS: &str = "kubectl_path_documents";
const FILENAME_LIST: &str = "kubectl_filename_list";

pub(crate) fn schemas() -> BTreeMap<String, ResourceSchema> {
    let names = [FILE_DOCUMENTS, PATH_DOCUMENTS, FILENAME_LIST].into_iter();
    names.map(|name| (name.to_owned(), block(name).into())).collect()
}

fn block(type_name: &str) -> Block {
    let texts = || Attribute::computed(Type::list(Type::String));
    let variables = || Attribute::optional(Type::map(Type::String));
    let block = Block::new().attribute("id", Attribute::computed(Type::String));
    let documents = (block.clone().attribute("documents", texts()))
        .attribute("manifests", Attribute::computed(Type::map(Type::String)));
    match type_name {
        FILE_DOCUMENTS => documents.attribute("content", Attribute::required(Type::String)),
        PATH_DOCUMENTS => documents
            .attribute("pattern", Attribute::required(Type::String))
            .attribute("vars", variables())
            .attribute("sensitive_vars", variables().sensitive())
            .attribute("disable_template", Attribute::optional(Type::Bool)),
        _ => block
            .attribute("pattern", Attribute::required(Type::String))
            .attribute("matches", texts())
            .attribute("basenames", texts()),
    }
}

pub(crate) fn derive(
    type_name: &str,
    config: &Value,
    functions: &dyn Functions,
) -> Result<Value, Diagnostic> {
    let proposed = block(type_name).propose(config, None);
    if type_name == FILE_DOCUMENTS {
        let content = config.get("content");
        let found = entries("`content`", content, |_| content.is_sensitive(), functions);
        let value = found.and_then(|found| with_documents(proposed, &found));
        let value = value.map_err(|error| error.argument("content"))?;
        let has_secret = value.get("documents").has_sensitive();
        return Ok(
            value.with_sensitive_paths(has_secret.then(|| Path::attribute("content")).as_slice())
        );
    }
    let is_open = |name: &str| config.get(name).is_unknown();
    if ["pattern", "vars", "sensitive_vars", "disable_template"].into_iter().any(is_open) {
        return Ok(proposed);
    }
    let from_files = || {
        let files = matches(config.get("pattern").as_str().unwrap_or_default(), functions)?;
        if type_name == FILENAME_LIST {
            return Ok(with_names(proposed, &files));
        }
        let found = files.iter().map(|file| read(file, config, functions));
        let found = found.collect::<Result<Vec<_>, _>>()?;
        with_documents(proposed, &found.into_iter().flatten().collect::<Vec<_>>())
    };
    from_files().map_err(|error: Diagnostic| error.argument("pattern"))
}

/// The files that `pattern` matches, sorted, and starting as it does.
fn matches(pattern: &str, functions: &dyn Functions) -> Result<Vec<String>, Diagnostic> {
    let literal = &pattern[..pattern.find(['*', '?', '[', '{']).unwrap_or(pattern.len())];
    let (folder, rest) = pattern.split_at(literal.rfind('/').map_or(0, |slash| slash + 1));
    let start = if folder.is_empty() { "." } else { folder };
    let found = functions.call("fileset", vec![start.into(), rest.into()])?;
    Ok(found.children().filter_map(Value::as_str).map(|name| format!("{folder}{name}")).collect())
}

fn with_names(value: Value, files: &[String]) -> Value {
    let paths = Value::list(Type::String, files.iter().map(Value::string));
    let names = files.iter().filter_map(|file| file.rsplit('/').next()).map(Value::string);
    value
        .with("id", digest(&paths.to_json()))
        .with("matches", paths)
        .with("basenames", Value::list(Type::String, names))
}

/// One object of a text.
struct Entry {
    place: String,
    text: Value,
    object: Value,
}

fn read(file: &str, config: &Value, functions: &dyn Functions) -> Result<Vec<Entry>, Diagnostic> {
    let template = functions.call("file", vec![file.into()])?;
    if config.get("disable_template").as_bool() == Some(true) {
        return entries(file, &template, |_| false, functions);
    }
    let render = |change: fn(Value) -> Value| {
        let variables = ["vars", "sensitive_vars"].map(|name| config.get(name));
        let variables = variables.into_iter().flat_map(|map| {
            let written = map.entries().into_iter().flatten();
            written.map(|(name, text)| (name.clone(), change(text.clone().marked(map.marks()))))
        });
        functions.call("templatestring", vec![template.clone(), Value::object(variables)])
    };
    let text = render(|variable| variable).map_err(|error| {
        Diagnostic::error("invalid template")
            .detail(error.detail.replace("<template>", file))
            .hint("write a literal `${` as `$${`, or set `disable_template = true`")
    })?;
    if !text.is_sensitive() {
        return entries(file, &text, |_| false, functions);
    }
    // A document that comes out the same with the secrets withheld has none in it.
    let withheld = render(|v| if v.is_sensitive() { Value::unknown(Type::String) } else { v });
    let public = withheld.ok().filter(|text| !text.is_sensitive());
    let public = public.and_then(|text| split(&text).ok()).unwrap_or_default();
    let is_secret = |document: &Document| {
        let pieces = |of: &Document| of.text.as_unknown().map(Unknown::pieces).map(<[_]>::to_vec);
        let is_same =
            |other: &Document| other.text == document.text && pieces(other) == pieces(document);
        // Holes look alike, whether they stand for a secret or not.
        let hides_secret = document.text.is_unknown()
            && config.any(&|value| value.is_sensitive() && !value.is_wholly_known());
        hides_secret || !public.iter().any(is_same)
    };
    entries(file, &text, is_secret, functions)
}

/// The objects in `text`, with each item of a `List` as one.
fn entries(
    source: &str,
    text: &Value,
    is_secret: impl Fn(&Document) -> bool,
    functions: &dyn Functions,
) -> Result<Vec<Entry>, Diagnostic> {
    let invalid = |detail: String| Diagnostic::error("invalid manifest").detail(detail);
    let mut entries = Vec::new();
    for document in split(text).map_err(|why| invalid(format!("In {source}, {why}.")))? {
        let place = format!("line {} of {source}", document.line);
        let mut objects = vec![(document.text.clone(), &document.object)];
        if document.object.get("kind").as_str() == Some("List") {
            let items = document.object.get("items");
            let items = if items.is_unknown() { vec![items] } else { items.children().collect() };
            let encoded =
                |item| Ok((functions.call("yamlencode", vec![Value::clone(item)])?, item));
            objects = items.into_iter().map(encoded).collect::<Result<_, Diagnostic>>()?;
        }
        for (text, object) in objects {
            if let Some(lack) = missing_fields(object) {
                return Err(invalid(format!("The document on {place} {lack}.")));
            }
            let is_secret = is_secret(&document) || object.get("kind").as_str() == Some("Secret");
            let text = if is_secret { text.sensitive() } else { text };
            entries.push(Entry { place: place.clone(), text, object: object.clone() });
        }
    }
    Ok(entries)
}

/// `value` keeps its unknown `manifests` unless every key is known.
fn with_documents(mut value: Value, entries: &[Entry]) -> Result<Value, Diagnostic> {
    // An unknown document may turn out to be any number of them.
    if entries.iter().any(|entry| entry.object.is_unknown()) {
        let secrets = entries.iter().any(|entry| entry.text.is_sensitive());
        let hidden = secrets.then(|| Path::attribute("documents"));
        return Ok(value.with_sensitive_paths(hidden.as_slice()));
    }
    let (mut places, mut manifests) = (HashMap::new(), Vec::new());
    for entry in entries {
        let Some(key) = self_link(&entry.object) else { continue };
        if let Some(first) = places.insert(key.clone(), &entry.place) {
            return Err(Diagnostic::error("an object is written twice")
                .detail(format!("{key} is on {first}, and on {}.", entry.place)));
        }
        manifests.push((key, entry.text.clone()));
    }
    if manifests.len() == entries.len() {
        // Of the keys alone: a digest of the texts would let a short secret be guessed.
        let keys = manifests.iter().map(|(key, _)| key.as_str()).collect();
        value =
            value.with("id", digest(&keys)).with("manifests", Value::map(Type::String, manifests));
    }
    let texts = entries.iter().map(|entry| entry.text.clone());
    Ok(value.with("documents", Value::list(Type::String, texts)))
}
