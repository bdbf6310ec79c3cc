//! Values as HCL.

use std::borrow::Cow;

use hullform_model::address::{is_identifier, quote};
use hullform_model::{Data, Value};

use super::printable;

pub(super) const SENSITIVE: &str = "(sensitive value)";
const LONGEST_BRIEF: usize = 160;

/// Lines after the first are indented by `indent` spaces.
pub(crate) fn text(value: &Value, indent: usize) -> String {
    if let Some(text) = inline(value) {
        return text;
    }
    let (outer, inner) = (" ".repeat(indent), " ".repeat(indent + 2));
    let nested = |value| text(value, indent + 2);
    if let Some(entries) = value.entries() {
        let width = entries.keys().map(|name| key(name).chars().count()).max().unwrap_or(0);
        let lines = entries
            .iter()
            .map(|(name, value)| format!("{inner}{:width$} = {}\n", key(name), nested(value)));
        format!("{{\n{}{outer}}}", lines.collect::<String>())
    } else if let Some(text) = value.as_str() {
        let lines = text.lines().map(|line| format!("{inner}{}\n", printable(line)));
        format!("<<-EOT\n{}{outer}EOT", lines.collect::<String>())
    } else {
        format!(
            "[\n{}{outer}]",
            value.children().map(|item| format!("{inner}{},\n", nested(item))).collect::<String>()
        )
    }
}

/// Like [`text`], but a small collection stays on one line.
pub(super) fn brief(value: &Value, indent: usize) -> String {
    fn flat(value: &Value) -> Option<String> {
        let entry = |(name, value): (&String, _)| Some(format!("{} = {}", key(name), flat(value)?));
        inline(value).or_else(|| match (value.entries(), value.items()) {
            (Some(entries), _) => Some(format!(
                "{{ {} }}",
                entries.iter().map(entry).collect::<Option<Vec<_>>>()?.join(", ")
            )),
            (_, items) => Some(format!(
                "[{}]",
                items?.iter().map(flat).collect::<Option<Vec<_>>>()?.join(", ")
            )),
        })
    }
    flat(value).filter(|line| line.len() <= LONGEST_BRIEF).unwrap_or_else(|| text(value, indent))
}

/// The value's text, if it belongs on one line.
pub(super) fn inline(value: &Value) -> Option<String> {
    Some(match value.data() {
        Data::Null(_) => "null".to_owned(),
        _ if value.is_sensitive() => SENSITIVE.to_owned(),
        Data::Unknown(_) => "(known after apply)".to_owned(),
        Data::Bool(truth) => truth.to_string(),
        Data::Number(number) => number.to_string(),
        Data::String(text) if is_multiline(text) => return None,
        Data::String(text) => quote(text),
        _ if value.children().next().is_some() => return None,
        Data::Map(..) | Data::Object(_) => "{}".to_owned(),
        Data::List(..) | Data::Set(..) | Data::Tuple(_) => "[]".to_owned(),
    })
}

/// A heredoc is used only where it shows the text faithfully.
fn is_multiline(text: &str) -> bool {
    text.trim_end_matches('\n').contains('\n')
        && !text.contains(|c: char| c.is_control() && c != '\n')
}

pub(super) fn key(name: &str) -> Cow<'_, str> {
    if is_identifier(name) { name.into() } else { quote(name).into() }
}
