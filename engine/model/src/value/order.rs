//! The order of a set's elements. It shows in `for` and `tolist`, so it follows Terraform's.

use std::cmp::Ordering;

use super::{Data, Value};

pub(super) fn in_set(a: &Value, b: &Value) -> Ordering {
    let rank = |value: &Value| (value.is_null(), value.is_unknown());
    rank(a).cmp(&rank(b)).then_with(|| match (&a.data, &b.data) {
        (Data::Bool(a), Data::Bool(b)) => a.cmp(b),
        (Data::Number(a), Data::Number(b)) => a.cmp(b),
        (Data::String(a), Data::String(b)) => a.cmp(b),
        _ => sort_key(a).cmp(&sort_key(b)),
    })
}

/// Compound values are ordered by a text form, so `[10]` comes before `[1]`.
fn sort_key(value: &Value) -> String {
    let terminated = |part: &Value| sort_key(part) + ";";
    let parts = || value.children().map(terminated).collect::<String>();
    match &value.data {
        Data::Null(_) => "~".to_owned(),
        Data::Unknown(_) => "?".to_owned(),
        Data::Bool(true) => "T".to_owned(),
        Data::Bool(false) => "F".to_owned(),
        Data::Number(number) => number.to_string(),
        Data::String(text) => format!("{text:?}"),
        Data::List(..) | Data::Set(..) => format!("[{}]", parts()),
        Data::Tuple(_) | Data::Object(_) => format!("<{}>", parts()),
        Data::Map(_, entries) => {
            let entry = |(key, value): (&String, &Value)| format!("{key:?}:{}", terminated(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<String>())
        }
    }
}
