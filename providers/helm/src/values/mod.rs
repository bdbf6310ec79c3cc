//! Merging `values` and the `set` blocks into the one document that helm is given.

mod set;

use hullform_model::value::Holes;
use hullform_model::{Diagnostic, Json, Path, Value};
use serde_json::{Map, json};

use crate::yaml;

/// Not `Debug`: it holds secrets.
pub(crate) struct Values {
    /// An object, with a placeholder for each unknown.
    pub(crate) json: Json,
    pub(crate) holes: Holes,
    /// False if something was left out because not even its keys are known.
    pub(crate) is_complete: bool,
}

impl Values {
    /// Later sources win: each of `values` in turn, then `set`, `set_list` and `set_sensitive`.
    pub(crate) fn of(release: &Value) -> Result<Self, Diagnostic> {
        let mut values = Self { json: json!({}), holes: Holes::new(), is_complete: true };
        let layers = release.get("values");
        if layers.items().is_none() && !layers.is_null() && !layers.is_unknown() {
            return Err(Diagnostic::error("invalid values")
                .detail("`values` must be a list of objects or YAML strings.")
                .hint("put it in brackets: `values = [ … ]`")
                .argument("values"));
        }
        for argument in ["values", "set", "set_list", "set_sensitive"] {
            values.is_complete &= !release.get(argument).is_unknown();
            for (index, source) in release.get(argument).children().enumerate() {
                let added = if argument == "values" {
                    values.add_layer(source)
                } else {
                    values.add_set(source)
                };
                match added {
                    Ok(()) => {}
                    Err(_) if !source.is_wholly_known() => values.is_complete = false,
                    Err(why) => {
                        return Err(Diagnostic::error("invalid values")
                            .detail(format!("In `{argument}[{index}]`, {why}."))
                            .path(Path::attribute(argument).index(index)));
                    }
                }
            }
        }
        Ok(values)
    }

    /// These values on top of those of an `earlier` revision.
    #[must_use]
    pub(crate) fn over(mut self, earlier: &Json) -> Self {
        if earlier.is_object() {
            let own = std::mem::replace(&mut self.json, earlier.clone());
            merge(&mut self.json, own);
        }
        self
    }

    pub(crate) fn is_known(&self) -> bool {
        self.is_complete && self.holes.is_empty()
    }

    fn add_layer(&mut self, layer: &Value) -> Result<(), String> {
        let layer = match self.holes.fill(layer).to_json() {
            Json::String(text) => yaml::parse(&text)?,
            other => other,
        };
        match layer {
            Json::Null => {}
            Json::Object(_) => merge(&mut self.json, layer),
            _ => return Err("an object, or the YAML of one, is expected".to_owned()),
        }
        Ok(())
    }

    fn add_set(&mut self, block: &Value) -> Result<(), String> {
        let name = block.get("name").as_str().ok_or("`name` is missing")?;
        let value = match self.holes.fill(block.get("value")).to_json() {
            Json::Array(items) => items.iter().map(|item| set::typed(item.as_str())).collect(),
            scalar => set::value(scalar.as_str().unwrap_or_default(), block.get("type").as_str())?,
        };
        *set::place(&mut self.json, name)? = value;
        Ok(())
    }
}

/// What `set` makes of a secret: its text without escapes, or the items of a list.
pub(crate) fn as_set(secret: &str) -> Json {
    set::value(secret, Some("string")).unwrap_or_default()
}

/// Objects merge. Anything else replaces, a list or a null too.
fn merge(base: &mut Json, layer: Json) {
    match (base, layer) {
        (Json::Object(base), Json::Object(layer)) => {
            for (key, value) in layer {
                merge(base.entry(key).or_insert(Json::Null), value);
            }
        }
        (base, layer) => *base = layer,
    }
}

/// What is left of values once helm has stored them: it has only floats, and may drop what is empty.
pub(crate) fn essence(values: &Json) -> Json {
    match values {
        Json::Object(fields) => {
            let fields = fields.iter().map(|(key, field)| (key.clone(), essence(field)));
            let kept: Map<_, _> = fields.filter(|(_, field)| !field.is_null()).collect();
            if kept.is_empty() { Json::Null } else { kept.into() }
        }
        Json::Array(items) => items.iter().map(essence).collect(),
        Json::Number(number) => json!(number.as_f64()),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use hullform_model::Type;
    use hullform_model::value::Piece;

    use super::*;

    fn merged(release: Json) -> Result<Json, Diagnostic> {
        Values::of(&Value::from_json(&release)).map(|values| values.json)
    }

    #[test]
    fn later_sources_win_and_only_objects_merge() {
        let release = json!({
            "values": ["a: {x: 1, list: [1, 2], gone: 1}\nmode: 0644", "", "# nothing", {"a": {"list": [3], "gone": null}}],
            "set": [{"name": "a.x", "value": "2"}, {"name": "b", "value": "open"}],
            "set_list": [{"name": "c", "value": ["1", "x,y"]}],
            "set_sensitive": [{"name": "b", "value": "007", "type": "string"}],
        });
        let expected = json!({"a": {"x": 2, "list": [3], "gone": null}, "mode": 420, "b": "007", "c": [1, "x,y"]});
        assert_eq!(merged(release).unwrap(), expected);
    }

    #[test]
    fn broken_yaml_is_located_and_not_quoted() {
        let error = merged(json!({"values": [{}, "token: [hunter2"]})).unwrap_err();
        assert_eq!(error.path, Some(Path::attribute("values").index(1)));
        assert!(error.detail.contains("line") && !error.detail.contains("hunter2"), "{error}");
    }

    #[test]
    fn an_unknown_leaf_hides_nothing_else() {
        let of = |layer| Values::of(&Value::object([("values", Value::tuple([layer]))])).unwrap();
        let text =
            [Piece::Text("a: 1\nid: \"".into()), Piece::Hole(None), Piece::Text("\"".into())];
        let values = of(Value::from_pieces(text));
        assert!(values.is_complete);
        assert_eq!(values.json["a"], 1);
        assert!(values.holes.restore(values.json["id"].as_str().unwrap()).is_unknown());

        assert!(!of(Value::unknown(Type::String)).is_complete);
    }
}
