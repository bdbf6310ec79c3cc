//! The names and values of `set`, which are those of helm's `--set`.

use hullform_model::Json;
use serde_json::json;

/// helm's own limits. They keep a slip from filling the memory or the stack.
const LARGEST_INDEX: usize = 65_536;
const DEEPEST_NESTING: usize = 30;

/// The place that a name such as `a.b[0].c\.d` means. What is missing on the way is made.
pub(super) fn place<'a>(root: &'a mut Json, name: &str) -> Result<&'a mut Json, String> {
    let invalid = || "`name` must be a path such as `a.b[0].c`".to_owned();
    let parts = split_unescaped(name, '.');
    if parts.len() + name.matches('[').count() > DEEPEST_NESTING {
        return Err(invalid());
    }
    let mut place = root;
    for part in parts {
        let mut pieces = split_unescaped(part, '[').into_iter();
        let key = pieces.next().filter(|key| !key.is_empty()).ok_or_else(invalid)?;
        if !place.is_object() {
            *place = json!({});
        }
        place = &mut place[unescape(key)];
        for piece in pieces {
            let index = piece.strip_suffix(']').and_then(|digits| digits.parse::<usize>().ok());
            let index = index.filter(|index| *index <= LARGEST_INDEX).ok_or_else(invalid)?;
            let mut items = if let Json::Array(items) = place.take() { items } else { Vec::new() };
            items.resize(items.len().max(index + 1), Json::Null);
            *place = items.into();
            place = &mut place[index];
        }
    }
    Ok(place)
}

/// `{a,b}` is a list, unless the type is `literal`.
pub(super) fn value(text: &str, ty: Option<&str>) -> Result<Json, String> {
    let scalar: fn(&str) -> Json = match ty.unwrap_or_default() {
        "" | "auto" => |text| typed(Some(&unescape(text))),
        "string" => |text| unescape(text).into(),
        "literal" => return Ok(text.into()),
        _ => return Err("`type` must be `auto`, `string` or `literal`".to_owned()),
    };
    Ok(match text.strip_prefix('{').and_then(|text| text.strip_suffix('}')) {
        Some("") => json!([]),
        Some(items) => split_unescaped(items, ',').into_iter().map(scalar).collect(),
        None => scalar(text),
    })
}

/// Booleans, null and whole numbers with no leading zero are read as such.
pub(super) fn typed(text: Option<&str>) -> Json {
    let Some(text) = text else { return Json::Null };
    match (text.to_ascii_lowercase().as_str(), text.parse::<i64>()) {
        ("true", _) => true.into(),
        ("false", _) => false.into(),
        ("null", _) => Json::Null,
        (_, Ok(number)) if text == "0" || !text.starts_with('0') => number.into(),
        _ => text.into(),
    }
}

/// Leaves the backslashes in.
fn split_unescaped(text: &str, separator: char) -> Vec<&str> {
    let mut escaped = false;
    let splits = |c: char| {
        let splits = c == separator && !escaped;
        escaped = c == '\\' && !escaped;
        splits
    };
    text.split(splits).collect()
}

fn unescape(text: &str) -> String {
    let mut chars = text.chars();
    std::iter::from_fn(|| {
        chars.next().map(|c| if c == '\\' { chars.next().unwrap_or(c) } else { c })
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names() {
        let mut root = json!({"env": [{"name": "a"}]});
        for name in [r"labels.a\.b/c", "env[0].value", "grid[1][0]"] {
            *place(&mut root, name).unwrap() = 1.into();
        }
        let expected = json!({"labels": {"a.b/c": 1}, "env": [{"name": "a", "value": 1}], "grid": [null, [1]]});
        assert_eq!(root, expected);
        for bad in ["", "a..b", "a[x]", "a[1", "[0]", "a[99999999]"] {
            assert!(place(&mut root, bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn values() {
        let auto = |text| value(text, None).unwrap();
        assert_eq!(auto(r"{1,True,a\,b,010,1.5}"), json!([1, true, "a,b", "010", "1.5"]));
        assert_eq!(value("true", Some("string")).unwrap(), "true");
        assert_eq!(value(r"{a\b}", Some("literal")).unwrap(), r"{a\b}");
    }
}
