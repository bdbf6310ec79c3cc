//! The documents of a YAML text, which may be partly unknown.

use hullform_model::value::Holes;
use hullform_model::{Json, Value};

use crate::yaml;

/// One document that is not empty.
pub(super) struct Document {
    /// Where it starts, from 1.
    pub(super) line: usize,
    /// A string, with the holes of the whole text.
    pub(super) text: Value,
    pub(super) object: Value,
}

/// The results have no marks, and an error quotes nothing.
pub(super) fn split(text: &Value) -> Result<Vec<Document>, String> {
    let mut holes = Holes::new();
    let filled = holes.fill(text);
    // To YAML, each of these is one line break.
    let filled = filled.as_str().unwrap_or_default().replace("\r\n", "\n").replace('\r', "\n");
    let mut documents = Vec::new();
    for (line, chunk) in chunks(&filled) {
        let parse = |text: &str| yaml::parse::<Json>(text).map(|json| Value::from_json(&json));
        // With its leading lines put back, the error counts them too.
        let in_place = |_| parse(&format!("{}{chunk}", "\n".repeat(line - 1)));
        let object = holes.decode_yaml(&chunk, parse).or_else(in_place)?;
        if !object.is_null() {
            documents.push(Document { line, text: holes.restore(&chunk), object });
        }
    }
    Ok(documents)
}

/// A marker at the start of a line ends a document wherever it stands, so this needs no parser.
fn chunks(text: &str) -> Vec<(usize, String)> {
    let mut chunks = vec![(1, String::new())];
    for (index, line) in text.split_inclusive('\n').enumerate() {
        // Files that were joined keep their byte-order marks.
        let line = line.trim_start_matches('\u{feff}');
        let after_marker = (line.strip_prefix("---").or_else(|| line.strip_prefix("...")))
            .filter(|rest| rest.chars().next().is_none_or(|c| c.is_ascii_whitespace()));
        match (after_marker, chunks.last_mut()) {
            (Some(rest), _) if is_blank(rest) => chunks.push((index + 2, String::new())),
            (Some(rest), _) => chunks.push((index + 1, rest.trim_start().to_owned())),
            (None, Some((_, chunk))) => chunk.push_str(line),
            (None, None) => {}
        }
    }
    chunks.retain(|(_, chunk)| !chunk.lines().all(|line| is_blank(line) || line.starts_with('%')));
    chunks
}

fn is_blank(line: &str) -> bool {
    line.trim().is_empty() || line.trim().starts_with('#')
}

/// The `apiVersion`, `kind` and `metadata.name` that `object` certainly lacks.
pub(super) fn missing_fields(object: &Value) -> Option<String> {
    let missing = crate::resource::missing_fields(object);
    (!missing.is_empty()).then(|| format!("has no `{}`", missing.join("`, `")))
}

/// The key by which Terraform's `kubectl` provider knows an object, plurals and all.
pub(super) fn self_link(object: &Value) -> Option<String> {
    let (version, kind) = (object.get("apiVersion").as_str()?, object.get("kind").as_str()?);
    let (name, namespace) =
        (object.get("metadata").get("name"), object.get("metadata").get("namespace"));
    let within = match namespace.as_str() {
        None if namespace.is_unknown() => return None,
        None | Some("") => String::new(),
        Some(namespace) => format!("/namespaces/{namespace}"),
    };
    let root = if version == "v1" { "api" } else { "apis" };
    let ending = if kind.ends_with('s') { "es" } else { "s" };
    Some(format!("/{root}/{version}{within}/{}{ending}/{}", kind.to_lowercase(), name.as_str()?))
}

#[cfg(test)]
mod tests {
    use hullform_model::value::Piece;
    use serde_json::json;

    use super::*;

    /// Each `?` is a hole.
    fn objects(text: &str) -> Vec<Value> {
        let pieces = text.split('?').flat_map(|t| [Piece::Hole(None), Piece::Text(t.to_owned())]);
        let documents = split(&Value::from_pieces(pieces.skip(1))).unwrap();
        documents.into_iter().map(|document| document.object).collect()
    }

    #[test]
    fn only_a_marker_at_the_start_of_a_line_splits() {
        let text = "\u{feff}%YAML 1.1\r\n--- # one\r\na: |\r\n  ---\r\n...\r\n# none\r---\r\n--- {b: 1}\r\n";
        let found: Vec<_> = objects(text).iter().map(Value::to_json).collect();
        assert_eq!(found, [json!({"a": "---\n"}), json!({"b": 1})]);
    }

    #[test]
    fn an_error_counts_lines_from_the_start_of_the_text() {
        let error = split(&"a: 1\n---\nb: 1\nc: d: e\n".into()).err().unwrap();
        assert!(error.contains("line 4"), "{error}");
    }

    #[test]
    fn a_hole_hides_no_more_than_it_must() {
        let found = objects("a: x-?\nb: 1\nmore:\n  c: 1\n  ?\nkeyed:\n  ?: 1\n").remove(0);
        assert_eq!(found.get("a").as_unknown().unwrap().prefix(), "x-");
        assert_eq!(found.get("b").as_i64(), Some(1));
        assert!(found.get("more").is_unknown() && found.get("keyed").is_unknown());
    }
}
